"""Three primaries, behind TLS and the manual's ACL."""

import pytest

from tests.operations.sicknesses import hung, real_decision
from tests.operations.traffic import Traffic, patiently
from tests.support.api import Api, assert_problem
from tests.support.programs import wait_until
from tests.support.server import Server
from tests.support.topologies import Cluster, await_replica
from upperhand.settings import Settings
from upperhand.store.connect import open_store
from upperhand.store.link import Call


@pytest.fixture(scope="module")
def service(tmp_path_factory, cluster, secured):
    """Given one node under a plain URL, which it must find to be a cluster's."""
    settings = {"redis_url": secured.url(cluster.nodes[:1]), "store_timeout": 1}
    with Server(tmp_path_factory.mktemp("service"), **settings) as server:
        yield server


def on_each_shard(cluster, http, name):
    """An experiment's name that falls to each of the three, by node."""
    names = (f"{name}-{number}" for number in range(60))
    return {cluster.primary(name): Api(http, name) for name in names}


def test_one_batch_reaches_every_shard(cluster, service, name):
    apis = list(on_each_shard(cluster, service.http, name).values())
    for api in apis:
        patiently(api.create)
    decisions = apis[0].batch("choose", [{"experiment": api.name} for api in apis] * 5)
    assert [decision["experiment"] for decision in decisions] == [api.name for api in apis] * 5
    assert apis[0].reward_many(decisions) == {"accepted": 15}
    assert [api.totals() for api in apis] == [(5, 5)] * 3
    listed = service.http.get("/experiments").json()["experiments"]
    assert {experiment["name"] for experiment in listed} >= {api.name for api in apis}
    for api in apis:
        assert service.http.delete(api.path).status_code == 204
    assert not any(node.client.keys(f"*{name}*") for node in cluster.nodes)


def test_slot_migration_under_load_loses_nothing(cluster, service, name):
    with patiently(lambda: Traffic(Api(service.http, name), pause=0.005)) as traffic:
        owners = set()
        for _ in range(3):
            traffic.advance()
            cluster.migrate(name)
            owners.add(cluster.primary(name))
        traffic.advance()
    assert len(owners) == 3
    assert traffic.audit() == {}


def test_a_worker_that_starts_during_an_outage_finds_the_cluster_later(cluster, secured):
    link = open_store(Settings(redis_url=secured.url(cluster.nodes[:1], "+cluster"))).link
    calls = [Call(b"upperhand:none", ("EXISTS", b"upperhand:none"))]
    with hung(cluster.nodes[0]):
        assert link.run(calls)[0].status == 503
    wait_until(lambda: link.run(calls) == [0], "it has found the cluster")


def test_a_dead_shard_spares_the_others_and_its_replica_takes_over(tmp_path, secured):
    with Cluster(tmp_path, secured) as cluster:
        settings = {"redis_url": secured.url(cluster.nodes[:1]), "store_timeout": 1, "workers": 1}
        with Server(tmp_path, **settings) as service:
            apis = on_each_shard(cluster, service.http, "e")
            doomed, spared = apis[cluster.nodes[0]], apis[cluster.nodes[1]]
            for node in cluster.nodes:
                node.client.config_set("cluster-require-full-coverage", "no")
            replica = cluster.add_replica(cluster.nodes[0])
            patiently(spared.create)
            patiently(doomed.create)
            decision = real_decision(doomed)
            await_replica(replica, cluster.nodes[0])

            replica.client.config_set("cluster-replica-no-failover", "yes")
            cluster.nodes[0].kill()
            assert doomed.choose()["reason"] == "fallback"
            assert real_decision(spared)["reason"] == "policy"
            assert_problem(service.http.get("/readyz"), 503)

            replica.client.config_set("cluster-replica-no-failover", "no")
            assert patiently(lambda: doomed.reward(decision)) in ("accepted", "duplicate")
            patiently(lambda: service.http.get("/readyz").raise_for_status())
