"""Latency at a fixed arrival rate, and beside heavy administration."""

import multiprocessing
import time
from contextlib import contextmanager
from statistics import median

import httpx
import numpy as np
import psutil

from benchmarks import paths
from benchmarks.arrivals import latencies
from benchmarks.bench import BASELINE_REQUESTS, table

RATES = (1000, 4000)
SECONDS = 5


def at_fixed_rates(bench):
    row = table("Latency at a fixed rate, ms", "traffic", "a second", "p50", "p99", "p99.9")
    sides = {
        "the baseline": (bench.baseline_url, lambda: BASELINE_REQUESTS),
        "choose": (bench.service.url, paths.anonymous(bench)),
        "nine chooses to one reward": (bench.service.url, paths.mixed(bench)),
    }
    for rate in RATES:
        taken = {title: [] for title in sides}
        for _ in range(bench.rounds):
            for title, (url, requests) in sides.items():
                taken[title].extend(latencies(url, requests(), rate, SECONDS))
        for title, values in taken.items():
            row(title, f"{rate:,}", *(f"{ms:.2f}" for ms in np.percentile(values, [50, 99, 99.9])))
    resident = [
        psutil.Process(pid).memory_info().rss / 2**20 for pid in bench.service.worker_pids()
    ]
    print(f"\nResident memory of a worker: {max(resident):.0f} MiB")
    bench.delete_experiments()


def _fetch_until(stop, url, key, durations):
    """A new connection each time, so that both workers get their turn."""
    while not stop.is_set():
        began = time.perf_counter()
        httpx.get(
            url, headers={"X-API-Key": key}, timeout=60, trust_env=False, verify=False
        ).raise_for_status()
        durations.put(time.perf_counter() - began)


@contextmanager
def _repeating(service, path, durations):
    stop, queue = multiprocessing.Event(), multiprocessing.SimpleQueue()
    process = multiprocessing.Process(
        target=_fetch_until, args=(stop, service.url + path, service.admin_key, queue)
    )
    process.start()
    try:
        yield
    finally:
        stop.set()
        process.join()
    assert process.exitcode == 0
    while not queue.empty():
        durations.append(queue.get())


def beside_administration(bench):
    for _ in range(999):
        bench.experiment(history=1000)
    name = bench.experiment(history=100_000).name
    requests = [("/choose", {"experiment": name})]
    row = table(
        "`/choose` with 1,000 experiments, while one call repeats without a pause",
        "call",
        "alone, s",
        "at full load, s",
        "p99 at full load, × without",
        f"p99 at {RATES[-1]:,} a second, × without",
    )
    calls = {
        "the list": "/experiments?limit=1000",
        "a scrape": "/metrics",
        "an export of 100,000 events": f"/experiments/{name}/decisions?limit=100000",
    }

    def p99s():
        steady = latencies(bench.service.url, requests, RATES[-1], bench.seconds)
        return bench.wrk(bench.service.url, requests).p99_ms, np.percentile(steady, 99)

    for title, path in calls.items():
        alone, loaded, ratios = [], [], []
        for _ in range(bench.rounds):
            began = time.perf_counter()
            bench.service.http.get(path).raise_for_status()
            alone.append(time.perf_counter() - began)
            without = p99s()
            with _repeating(bench.service, path, loaded):
                ratios.append(np.divide(p99s(), without))
        row(
            title,
            f"{median(alone):.2f}",
            f"{max(loaded):.2f}",
            *(f"{r:.1f}" for r in np.median(ratios, axis=0)),
        )
    bench.delete_experiments()
