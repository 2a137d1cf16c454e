"""Generated keys, their rotation, and what the log holds."""

import json
import stat

import pytest

from tests.operations.sicknesses import DURABLE, stopped
from tests.operations.traffic import patiently
from tests.support.api import Api
from tests.support.programs import wait_until
from tests.support.server import Server
from upperhand.keyring import ROLES, generate_missing, read_keys
from upperhand.settings import Settings


@pytest.mark.parametrize(("host", "roles"), [("127.0.0.1", ["admin"]), ("0.0.0.0", ROLES)])
def test_keys_are_generated_once_and_kept_private(tmp_path, host, roles):
    settings = Settings(host=host, data_dir=str(tmp_path))
    generate_missing(settings)
    keys = [read_keys(settings, role)[0] for role in roles]
    generate_missing(settings)
    assert [read_keys(settings, role) for role in roles] == [[key] for key in keys]
    assert len(set(keys)) == len(roles)
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    assert modes == {f"{role}.key": 0o600 for role in roles}


def test_a_key_is_rotated_without_a_restart_or_a_refusal(tmp_path, redis_server):
    def statuses(key):
        """Each on a new connection, so that both workers are asked."""
        headers = {"X-API-Key": key, "Connection": "close"}
        return {service.http.get("/experiments", headers=headers).status_code for _ in range(20)}

    with Server(tmp_path, redis_url=redis_server.url, admin_key=None) as service:
        file = tmp_path / "data/admin.key"
        old, new = file.read_text().strip(), "the-new-key"
        file.write_text(f"{new}\n{old}\n")
        assert statuses(old) == {200}
        wait_until(lambda: statuses(new) == {200}, "the new key is taken")

        file.write_text("")  # As an editor leaves it for a moment.
        wait_until(lambda: "holds no key" in service.log_path.read_text(), "it is read")
        assert (statuses(old), statuses("")) == ({200}, {401})

        file.write_text(new)
        wait_until(lambda: statuses(old) == {401}, "the old key is refused")
        assert statuses(new) == {200}
    log = service.log_path.read_text()
    assert old not in log
    assert new not in log


def test_the_log_is_json_and_holds_no_secret(tmp_path, secured):
    keys = {f"{role}_key": f"{role}-secret" for role in ROLES}
    with (
        secured.node(tmp_path / "redis", **DURABLE) as redis,
        Server(tmp_path, redis_url=secured.url([redis]), workers=1, **keys) as service,
    ):
        (api := Api(service.http, "e")).create()
        for key in ("api-secret", "wrong-secret"):
            with service.client(key) as http:
                http.post("/choose?key=query-secret", json={"experiment": "e", "user": "a-secret"})
                http.post("/reward", content="body-secret")
                http.get("/experiments")
        with stopped(redis):
            assert api.choose(user="a-secret")["reason"] == "fallback"
        patiently(api.report)
        redis.client.execute_command("ACL", "SETUSER", "upperhand", "resetpass", ">changed")
        redis.client.client_kill_filter(user="upperhand")
        assert service.http.get("/readyz").status_code == 503

    log = service.log_path.read_text()
    assert "secret" not in log
    lines = [json.loads(line) for line in log.splitlines() if not line.startswith("Upperhand is")]
    assert all(line.keys() >= {"time", "level", "event"} for line in lines)
    assert {"Store error", "Redis answers again"} <= {line["event"] for line in lines}
