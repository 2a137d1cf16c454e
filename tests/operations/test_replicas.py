"""What a lost write does to the ids that were issued, and waiting for a replica."""

import time
from copy import copy
from functools import partial
from statistics import median

import pytest

from tests.operations.traffic import patiently
from tests.store.rig import Rig
from tests.support.api import Api, assert_problem, samples
from tests.support.programs import timed, wait_until
from tests.support.server import Server
from tests.support.topologies import Clear, await_replica, follow
from upperhand.engine.engine import Engine
from upperhand.settings import Settings
from upperhand.store.connect import open_store


@pytest.fixture
def pair(tmp_path):
    with Clear().node(tmp_path / "one") as primary, Clear().node(tmp_path / "two") as replica:
        follow(replica, primary)
        yield primary, replica


def claims(decisions):
    return [{"decision_id": decision.decision_id} for decision in decisions]


def by_restart(primary, replica):
    wait_until(lambda: not primary.client.info()["rdb_bgsave_in_progress"], "the sync has ended")
    primary.client.save()
    yield
    primary.kill()
    primary.start()


def by_failing_over_and_back(primary, replica):
    """The process is the same one, but its data is not."""
    await_replica(replica, primary)
    replica.client.replicaof("NO", "ONE")
    yield
    follow(primary, replica)
    primary.client.replicaof("NO", "ONE")


@pytest.mark.parametrize("lose", [by_restart, by_failing_over_and_back])
def test_the_id_of_a_lost_decision_is_not_taken_for_a_new_one(pair, lose):
    rig, loss = Rig(pair[0]), lose(*pair)
    kept = claims(rig.choose([{}] * 5))
    next(loss)
    lost = claims(rig.choose([{}] * 5))
    next(loss, None)
    assert rig.reward(lost) == ["ignored"] * 5
    new = claims(rig.choose([{}] * 5))
    assert rig.reward(lost) == ["ignored"] * 5
    assert rig.reward(kept + new) == ["accepted"] * 10


def test_ids_that_an_old_primary_issues_after_a_failover_are_ignored(pair):
    primary, replica = pair
    old = Rig(primary)
    new = copy(old)
    settings = Settings(redis_url=replica.url, key_prefix=old.store.prefix, store_timeout=10)
    new.engines = [Engine(open_store(settings))]
    kept = claims(old.choose([{}] * 5))
    await_replica(replica, primary)
    time.sleep(0.01)  # breaks.lua relies on no failover being quicker than this.
    replica.client.replicaof("NO", "ONE")

    kept += claims(new.choose([{}] * 10))
    lost = claims(old.choose([{}] * 5))
    old.put(holdout=0.1)  # Starts a period that the new primary does not have.
    lost += claims(old.choose([{}] * 5))
    assert new.reward(lost[:5]) == new.reward(lost[5:]) == ["ignored"] * 5
    assert new.reward(kept) == ["accepted"] * 15


def test_a_stalled_replica_holds_up_rewards_but_not_decisions(pair, tmp_path):
    primary, replica = pair
    settings = {"redis_url": primary.url, "store_timeout": 1, "wait_replicas": 1, "workers": 1}
    with Server(tmp_path, **settings) as service:
        patiently((api := Api(service.http, "e")).create)
        replica.freeze()
        seconds = []
        for _ in range(7):
            decision = api.choose()
            claim = {"decision_id": decision["decision_id"]}
            taken, reply = timed(partial(service.http.post, "/reward", json=claim))
            seconds.append(taken)
            assert decision["reason"] == "policy"
            assert_problem(reply, 503, "replicas")
        assert median(seconds) < 0.4, "Each reward keeps the worker waiting for the replica"
        assert_problem(service.http.get("/readyz"), 503, "replicas")
        assert samples(service.http)["upperhand_store_errors_total", ("kind", "replicas")] >= 7

        replica.thaw()
        assert patiently(lambda: api.reward(decision)) in ("accepted", "duplicate")
        patiently(lambda: service.http.get("/readyz").raise_for_status())
