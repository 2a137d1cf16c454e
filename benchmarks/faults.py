"""`python -m benchmarks.faults`: the long fault run, and how quickly /choose falls back."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.bench import table
from tests.operations.fault_run import FaultRun
from tests.operations.sicknesses import DURABLE, SICKNESSES, real_decision
from tests.support.api import Api
from tests.support.programs import timed
from tests.support.redis_server import RedisServer
from tests.support.server import Server


def outages(folder, rounds):
    title = f"`/choose` with a sick Redis, in ms, over {rounds} outages of each kind"
    row = table(title, "Redis is", "slowest", "median", "recovered after")
    with (
        RedisServer(folder / "redis", **DURABLE) as redis,
        Server(folder, redis_url=redis.url, store_timeout=None) as service,
    ):
        (api := Api(service.http, "e")).create()
        real_decision(api)
        well = [timed(api.choose)[0] for _ in range(200 * rounds)]
        row("well", f"{max(well) * 1000:.0f}", f"{median(well) * 1000:.1f}", "")
        for sickness in SICKNESSES:
            seconds, recoveries = [], []
            for _ in range(rounds):
                with sickness(redis):
                    calls = [timed(api.choose) for _ in range(200)]
                recoveries.append(timed(lambda: real_decision(api))[0])
                assert {decision["reason"] for _, decision in calls} == {"fallback"}
                seconds += [taken for taken, _ in calls]
            row(
                sickness.__name__.replace("_", " "),
                f"{max(seconds) * 1000:.0f}",
                f"{median(seconds) * 1000:.1f}",
                f"{max(recoveries) * 1000:.0f}",
            )


def fault_run(folder, seed, decisions):
    began = time.monotonic()
    with FaultRun(folder, seed) as faults:
        traffic = faults.run(decisions, clients=8)
        disagreements = traffic.audit()
    row = table(f"The fault run, seed {seed}", "what", "count")
    for what, count in {
        "seconds": round(time.monotonic() - began),
        "decisions": len(traffic.arms),
        "acknowledged rewards": len(traffic.rewards),
        "retried calls": len(traffic.retries),
        **{fault.replace("_", " "): count for fault, count in sorted(faults.injected.items())},
        "replies dropped": faults.before_redis.dropped + faults.before_service.dropped,
        "disagreements": len(disagreements),
    }.items():
        row(what, f"{count:,}")
    if disagreements:
        raise click.ClickException(str(disagreements))


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(["outages", "run"]))
@click.option("--seed", default=1, help="Fixes the visits, the rewards and the order of faults.")
@click.option("--decisions", default=200_000, help="The least length of the fault run.")
@click.option("--rounds", default=5, help="Outages of each kind.")
def main(sections, seed, decisions, rounds):
    """Measure the named sections, or both. Fails if any count is wrong."""
    with TemporaryDirectory() as scratch:
        if "outages" in sections or not sections:
            outages(Path(scratch) / "outages", rounds)
        if "run" in sections or not sections:
            fault_run(Path(scratch) / "run", seed, decisions)


if __name__ == "__main__":
    main()
