"""The `backup` and `restore` commands between topologies, TLS, the ACL and the key prefix."""

import pytest

from tests.operations.stored_format import shown
from tests.operations.traffic import Traffic
from tests.support.api import Api
from tests.support.programs import wait_until
from tests.support.server import Server
from upperhand.runtime.errors import CannotStart
from upperhand.runtime.storage import storage
from upperhand.settings import Settings


@pytest.fixture
def guarded(tmp_path, secured):
    with secured.node(tmp_path / "guarded") as redis:
        yield redis


def succeed(server, *arguments):
    result = server.run(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_from_a_serving_private_redis_through_a_cluster_and_back(tmp_path, cluster):
    file, clustered = tmp_path / "backup", ["--redis-url", cluster.url]
    clustered += ["--key-prefix", "upperhand:moved"]
    with Server(tmp_path / "old", workers=1) as old:
        with Traffic(Api(old.http, "busy"), pause=0.005) as traffic:
            traffic.advance()
            before = dict(traffic.rewards)
            for number in range(5):
                Api(old.http, f"idle-{number}").create()
            assert "Saved 6 experiments" in succeed(old, "backup", file)
        assert traffic.audit() == {}
    new = Server(tmp_path / "new", workers=1)
    succeed(new, "restore", file, *clustered)
    assert all(node.client.keys("upperhand:moved:{*") for node in cluster.nodes)
    succeed(new, "backup", file, *clustered)
    assert "Restored 6 experiments" in succeed(new, "restore", file)

    with new:
        # Each reward is in the copy's sums exactly if it is marked there as counted.
        api = Api(new.http, "busy")
        _, total = api.totals()
        claims = [{"decision_id": id_, "reward": value} for id_, value in traffic.rewards.items()]
        receipts = zip(traffic.rewards, api.batch("reward", claims), strict=True)
        counted = {id_ for id_, receipt in receipts if receipt["status"] == "duplicate"}
        assert set(before) <= counted
        assert total == sum(traffic.rewards[id_] for id_ in counted)


def test_a_backup_needs_something_to_save(tmp_path):
    result = Server(tmp_path).run("backup", tmp_path / "backup")
    assert result.returncode == 1
    assert "There is no data in" in result.stderr


def test_the_manuals_acl_allows_everything_and_no_more(tmp_path, guarded, secured):
    guarded.client.config_set("appendonly", "yes")
    guarded.client.config_resetstat()
    with Server(tmp_path, redis_url=secured.url([guarded]), workers=1) as service:
        (api := Api(service.http, "e")).create(window_seconds=1)
        assert api.reward_many(api.choose_for(range(50), request_id=1)).total() == 50
        api.create("abc", window_seconds=100)
        api.reward(api.choose(user="kept"))
        assert service.http.post(f"{api.path}/erase", json={"user": 1}).is_success
        documents = "upperhand:{e}:documents"
        wait_until(lambda: guarded.client.hexists(documents, "archive"), "a period is settled")
        before = shown(api)
        succeed(service, "backup", tmp_path / "backup")
        assert service.http.post(f"{api.path}/reset").is_success
        assert service.http.delete(api.path).is_success
        succeed(service, "restore", tmp_path / "backup")
        assert shown(api) == before
        assert service.http.get("/readyz").is_success
    used = {name.removeprefix("cmdstat_") for name in guarded.client.info("commandstats")}
    assert guarded.client.acl_log() == []
    granted = {rule[1:] for rule in secured.rules if rule[0] == "+"}
    # The first is for a write during a backup, and the rest are for replicas and Cluster.
    assert granted - used == {"hsetnx", "wait", "cluster|slots", "command"}


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("service-secret", "wrong-secret", "invalid username-password"),
        ("ssl_ca_certs=", "client_name=", "certificate verify failed"),
        ("127.0.0.1", "localhost", "Hostname mismatch"),
        ("rediss:", "redis:", "not valid"),
    ],
)
def test_a_connection_that_is_not_trusted_is_refused(guarded, secured, right, wrong, words):
    settings = Settings(redis_url=secured.url([guarded]).replace(right, wrong))
    with pytest.raises(CannotStart, match=words) as refused, storage(settings):
        pass
    assert "secret" not in str(refused.value)


def test_services_with_different_prefixes_share_a_redis(tmp_path, service, redis_server, api):
    api.create()
    with Server(tmp_path, redis_url=redis_server.url, key_prefix="other", workers=1) as other:
        assert other.http.get("/experiments").json()["experiments"] == []
        (namesake := Api(other.http, api.name)).create()
        decision = api.choose()
        assert other.http.post("/reward", json={"decision_id": decision["decision_id"]}).is_error
        assert namesake.totals() == (0, 0)
        assert other.http.delete(api.path).is_success
    assert api.totals() == (1, 0)
