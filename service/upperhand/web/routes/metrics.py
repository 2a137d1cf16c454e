"""/metrics: the workers' counters, and gauges read from Redis at each scrape."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from upperhand.admin.experiments import Experiments
from upperhand.admin.pacing import paced
from upperhand.admin.report import indices_and_shares
from upperhand.admin.warnings import warnings
from upperhand.contract.problems import Problem
from upperhand.store import health, snapshot
from upperhand.store.link import Link
from upperhand.web import context

blueprint = Blueprint("metrics", __name__)
blueprint.before_request(context.needs("metrics"))

MOST_ARMS = 10_000
"""Arms beyond this many get no series, so that a scrape stays bounded."""

_ARM_GAUGES = {
    "pulls": "Counted decisions for the arm in this run.",
    "reward": "The rewards of those decisions, added up.",
    "index": "The arm's upper confidence bound, if it has one.",
    "share": "The arm's probability of being chosen next.",
}


def _gauge(name: str, text: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"upperhand_{name}", text, labels=labels)


def _single(name: str, text: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"upperhand_{name}", text, value)


def _store_gauges(link: Link) -> Iterator[Metric]:
    up = 0
    with suppress(Problem):
        used, limit = health.memory(link)
        yield _single("store_memory_bytes", "Memory in use by the fullest Redis primary.", used)
        yield _single("store_memory_limit_bytes", "That primary's maxmemory; 0 if none.", limit)
        health.check_writable(link)
        up = 1
    yield _single("store_up", "1 if every Redis primary takes writes.", up)


def _experiment_gauges(experiments: Experiments) -> Iterator[Metric]:
    by_arm = [
        _gauge(f"arm_{name}", text, "experiment", "arm") for name, text in _ARM_GAUGES.items()
    ]
    warned = _gauge("experiment_warning", "1 while the warning stands.", "experiment", "code")
    shown = omitted = 0
    with suppress(Problem):
        for view in experiments.views(experiments.store.all_names(), snapshot.PERIODS):
            name, arms = view.experiment.name, view.experiment.names
            for notice in warnings(view):
                warned.add_metric([name, notice.code], 1)
            if shown + len(arms) > MOST_ARMS:
                omitted += len(arms)
                continue
            shown += len(arms)
            stats = view.statistics()
            indices, shares = indices_and_shares(view, stats)
            columns: list[list[Any]] = [stats.pulls.tolist(), stats.sums.tolist(), indices, shares]
            for gauge, values in zip(by_arm, columns, strict=True):
                for arm, value in zip(arms, values, strict=True):
                    if value is not None:
                        gauge.add_metric([name, arm], value)
    for gauge in by_arm:
        gauge.samples = paced(gauge.samples)  # type: ignore[assignment]
        yield gauge
    yield warned
    yield _single("arms_omitted", "Arms left out of the upperhand_arm_ gauges.", omitted)


class _Scrape:
    def collect(self) -> Iterator[Metric]:
        service = context.service()
        yield from service.meters.collector().collect()
        yield from _store_gauges(service.store.link)
        yield from _experiment_gauges(service.experiments)


@blueprint.get("/metrics")
def metrics() -> Response:
    return Response(generate_latest(_Scrape()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
