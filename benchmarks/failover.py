"""`python -m benchmarks.failover`: the gap and the loss when a primary changes under load."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.bench import table
from tests.operations.traffic import Traffic, patiently
from tests.support.api import Api
from tests.support.programs import timed, wait_until
from tests.support.server import Server
from tests.support.topologies import Cluster, Sentinels

NAME = "e"
SETTLING_SECONDS = 2
"""Longer than workers take to hear of a new primary, so that all of the loss is seen."""


def kill_the_primary(deployment):
    deployment.primary(NAME).kill()


def freeze_the_primary(deployment):
    (primary := deployment.primary(NAME)).freeze()
    wait_until(lambda: deployment.primary(NAME) is not primary, "it is replaced", 90)
    primary.thaw()


def ask_for_a_failover(sentinels):
    primary = sentinels.primary(NAME)
    sentinels.sentinels[0].client.execute_command("SENTINEL FAILOVER", "main")
    wait_until(lambda: sentinels.primary(NAME) is not primary, "it is replaced", 90)


def pause_writes_and_ask_for_a_failover(sentinels):
    sentinels.primary(NAME).client.client_pause(10_000, all=False)
    ask_for_a_failover(sentinels)


def migrate_the_slot(cluster):
    cluster.migrate(NAME)


# The deployment, what befalls it, --wait-replicas, and the users that the experiment starts with.
CASES = [
    (Sentinels, kill_the_primary, 0, 0),
    (Sentinels, kill_the_primary, 1, 0),
    (Sentinels, freeze_the_primary, 0, 0),
    (Sentinels, ask_for_a_failover, 0, 0),
    (Sentinels, ask_for_a_failover, 1, 0),
    (Sentinels, ask_for_a_failover, 2, 0),
    (Sentinels, pause_writes_and_ask_for_a_failover, 0, 0),
    (Cluster, kill_the_primary, 0, 0),
    (Cluster, migrate_the_slot, 0, 0),
    (Cluster, migrate_the_slot, 0, 1_000_000),
]


def measure(folder, kind, event, replicas, users):
    """Rewards a second before it, the longest gap, and the decisions and rewards lost."""
    with kind(folder) as deployment:
        if kind is Cluster and event is kill_the_primary:
            deployment.add_replica(deployment.primary(NAME))
        settings = {"redis_url": deployment.url, "wait_replicas": replicas, "store_timeout": None}
        with Server(folder, **settings) as service:
            traffic = patiently(lambda: Traffic(Api(service.http, NAME)))
            traffic.enrol(users)
            with traffic:
                rate = 1000 / timed(lambda: traffic.advance(1000))[0]
                event(deployment)
                traffic.advance(300)
                time.sleep(SETTLING_SECONDS)
                traffic.advance(300)
            gap = max(traffic.gap("choose"), traffic.gap("reward"))
            found = traffic.audit()
    assert not found.keys() & {"decisions counted twice", "reward in excess on an arm"}, found
    return rate, gap, found.get("decisions lost", 0), found.get("rewards lost", 0)


def _span(values, style=","):
    return " to ".join(dict.fromkeys(format(end, style) for end in (min(values), max(values))))


@click.command()
@click.option("--rounds", default=3, help="Runs of each case; the range is shown.")
def main(rounds):
    """Four retrying clients, and servers that take a second's silence for death."""
    columns = "event", "replicas", "rewards a second", "gap, s", "decisions lost", "rewards lost"
    row = table(f"Over {rounds} runs of each", *columns)
    for kind, event, replicas, users in CASES:
        runs = []
        for _ in range(rounds):
            with TemporaryDirectory() as scratch:
                runs.append(measure(Path(scratch), kind, event, replicas, users))
        rates, gaps, *losses = zip(*runs, strict=True)
        what = f"{kind.__name__}: {event.__name__.replace('_', ' ')}"
        what += f", with {users:,} users" * bool(users)
        row(what, replicas, f"{median(rates):,.0f}", _span(gaps, ".2f"), *map(_span, losses))


if __name__ == "__main__":
    main()
