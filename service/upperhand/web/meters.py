"""What this process counts for Prometheus. Every label takes one of a fixed set of values."""

import os
from functools import cache
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from upperhand.contract.serving import Decision, Reason, Receipt, Status
from upperhand.store.failures import ERROR_KINDS
from upperhand.web.endpoints import ENDPOINTS
from upperhand.web.ofrep import ONE_FLAG

METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"})
SERVING_STATUSES = (200, 400, 401, 403, 404, 408, 413, 500, 503)
BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Meters:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"upperhand_{name}", text, labels, registry=registry)

        requests = counter("requests", "HTTP requests answered.", "route", "method", "status")
        durations = Histogram(
            "upperhand_request_duration_seconds",
            "Time from a request's headers to its reply.",
            ["route"],
            buckets=BUCKETS,
            registry=registry,
        )
        self._requests, self._durations = cache(requests.labels), cache(durations.labels)

        # These series start at 0, as Prometheus sees no increase in a series' first sample.
        for endpoint in (*ENDPOINTS, ONE_FLAG):
            self._durations(endpoint.route)
            for code in SERVING_STATUSES:
                self._requests(endpoint.route, "POST", code)
        self._durations("/metrics")
        self._requests("/metrics", "GET", 200)
        decisions = counter("decisions", "Decisions answered.", "reason")
        self._decisions = {reason: decisions.labels(reason) for reason in get_args(Reason)}
        rewards = counter("rewards", "Rewards answered.", "status")
        self._rewards = {status: rewards.labels(status) for status in get_args(Status)}
        errors = counter("store_errors", "Calls to Redis that failed.", "kind")
        self._errors = {kind: errors.labels(kind) for kind in ERROR_KINDS}

    def count_request(self, route: str, method: str, status: int, seconds: float) -> None:
        self._requests(route, method if method in METHODS else "other", status).inc()
        self._durations(route).observe(seconds)

    def count_results(self, results: list[object]) -> None:
        reasons = [result.reason for result in results if isinstance(result, Decision)]
        for reason in set(reasons):
            self._decisions[reason].inc(reasons.count(reason))
        statuses = [result.status for result in results if isinstance(result, Receipt)]
        for status in set(statuses):
            self._rewards[status].inc(statuses.count(status))

    def count_store_error(self, kind: str) -> None:
        self._errors[kind].inc()

    def collector(self) -> Collector:
        """The counts of all workers, if the server has given them a folder to share."""
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return self._registry
        return MultiProcessCollector(None)  # type: ignore[no-untyped-call]
