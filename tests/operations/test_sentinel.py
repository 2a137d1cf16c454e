"""A primary, two replicas and three sentinels, behind TLS and the manual's ACL."""

import pytest

from tests.operations.traffic import Traffic, patiently
from tests.support.api import Api
from tests.support.programs import wait_until
from tests.support.server import Server
from tests.support.topologies import Sentinels


@pytest.fixture
def deployment(tmp_path, secured):
    # With only a second, sentinels sometimes take the new primary for dead as well.
    with Sentinels(tmp_path, secured, patience_ms=2500) as sentinels:
        yield sentinels


def test_failover_under_load_loses_no_reward_that_a_replica_confirmed(deployment, tmp_path):
    for node in deployment.nodes:
        node.client.execute_command("ACL", "SETUSER", "upperhand", "+select")
    url = deployment.url.replace("/main?", "/main/1?")
    settings = {"redis_url": url, "store_timeout": 1, "wait_replicas": 1}
    with Server(tmp_path, **settings) as service:
        api, first = Api(service.http, "e"), deployment.primary()
        with patiently(lambda: Traffic(api, pause=0.01)) as traffic:
            traffic.advance()
            first.kill()
            wait_until(lambda: deployment.primary() is not first, "a replica is promoted", 90)
            traffic.advance(300)
        # Decisions do not wait for a replica, so the newest may be lost. Their ids are ignored.
        assert set(traffic.audit()) <= {"decisions lost", "users reassigned", "rewards ignored"}

        assert list(deployment.primary().client.info("keyspace")) == ["db1"]
        totals = api.totals()
        service.run("backup", tmp_path / "backup").check_returncode()
        service.http.delete(api.path)
        service.run("restore", tmp_path / "backup").check_returncode()
        assert api.totals() == totals

        # The sentinels are needed only to find a new primary.
        for sentinel in deployment.sentinels:
            sentinel.kill()
        for node in set(deployment.nodes) - {first}:
            node.client.client_kill_filter(user="upperhand")
        wait_until(lambda: api.choose()["reason"] == "policy", "it reconnects", 10)
        assert "secret" not in service.log_path.read_text()
