"""What stops `serve` from starting is said in one line, with its remedy."""

import socket
from urllib.parse import quote

import pytest

from tests.support.programs import free_port
from tests.support.server import Server
from tests.support.topologies import MANUAL
from upperhand.cli.serve import serve
from upperhand.runtime.errors import CannotStart
from upperhand.runtime.private_redis import private_redis
from upperhand.runtime.storage import storage
from upperhand.settings import Settings


def refusal(folder, **settings):
    result = Server(folder, **settings).run("serve")
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


def check(url, **settings):
    with storage(Settings(redis_url=url, **settings)) as checked:
        return checked


def test_a_busy_port(tmp_path, service):
    line = refusal(tmp_path, port=service.port)
    assert f"port {service.port}: Address already in use. Pass another --port" in line


def test_a_locked_data_folder(tmp_path):
    with private_redis(tmp_path / "data"):
        assert "is locked by another Upperhand" in refusal(tmp_path)


def test_no_redis_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "No redis-server or valkey-server on PATH. Install one: " in refusal(tmp_path)


def test_an_unreachable_redis(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    line = refusal(tmp_path, redis_url=f"redis://user:hunter2@{address}")
    assert f"Cannot use Redis at redis://{address}" in line
    assert "Connection refused" in line
    assert "hunter2" not in line


def test_an_evicting_redis(tmp_path, own_redis):
    own_redis.client.config_set("maxmemory-policy", "allkeys-lru")
    assert "Set `maxmemory-policy noeviction`" in refusal(tmp_path, redis_url=own_redis.url)
    assert own_redis.client.dbsize() == 0


def test_a_newer_format_is_left_untouched(own_redis):
    own_redis.client.set("upperhand:format", 999)
    with pytest.raises(CannotStart, match="newer Upperhand"):
        check(own_redis.url)
    assert own_redis.client.get("upperhand:format") == b"999"


def test_a_damaged_data_folder(tmp_path):
    (tmp_path / "appendonlydir").mkdir()
    (tmp_path / "appendonlydir/appendonly.aof.manifest").write_text("damaged\n")
    with pytest.raises(CannotStart, match=r"did not start\. See .*redis\.log"):
        check("", data_dir=str(tmp_path))


def test_the_private_redis_has_no_replica_to_wait_for(tmp_path):
    with pytest.raises(CannotStart, match="--wait-replicas needs"):
        check("", data_dir=str(tmp_path), wait_replicas=1)


def test_a_server_that_never_answers(monkeypatch):
    monkeypatch.setattr("upperhand.runtime.storage.CHECK_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(CannotStart, match="Time"):
        check(f"redis://127.0.0.1:{mute.getsockname()[1]}")


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://:hunter2@HERE", "must start with redis://"),
        (":hunter2@HERE", "must start with redis://"),
        ("redis://127.0.0.1:hunter2", "not valid"),
        ("redis://:[hunter2]@HERE", "percent-encode"),
        ("redis://HERE/hunter2@HERE", "percent-encode"),
        ("redis://HERE?password=a@hunter2", "percent-encode"),
        ("redis://HERE?password=hunter2", "Connection refused"),
        ("redis://HERE?pasword=hunter2", "pasword"),
        ("redis+sentinel://:hunter2@HERE", "must name the primary"),
        ("redis+sentinel://HERE/main?sentinel_password=hunter2", "Connection refused"),
        ("redis+cluster://:hunter2@HERE,HERE", "Connection refused"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, words):
    with pytest.raises(CannotStart, match=words) as refused:
        check(url.replace("HERE", f"127.0.0.1:{free_port()}"))
    assert "hunter2" not in str(refused.value)
    assert len(str(refused.value)) < 250


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("redis+cluster://{}", "Cluster mode is not enabled"),
        ("redis+sentinel://{}/main", "SENTINEL"),
    ],
)
def test_a_single_redis_named_as_something_else(redis_server, url, words):
    with pytest.raises(CannotStart, match=words):
        check(url.format(f"127.0.0.1:{redis_server.port}"))


def test_a_percent_encoded_password(own_redis):
    own_redis.client.config_set("requirepass", password := "/?#@[]&%")
    url = f"redis://:{quote(password, safe='')}@127.0.0.1:{own_redis.port}/1"
    assert check(url).redis_url == url


def test_the_manual_has_every_option():
    assert [
        flag for p in serve.params for flag in p.opts if f"`{flag}`" not in MANUAL.read_text()
    ] == []


def test_options_in_the_url_cannot_change_the_replies(redis_server):
    url = f"{redis_server.url}?decode_responses=true&protocol=3"
    assert check(url).redis_url == url


@pytest.mark.parametrize(
    ("appendonly", "appendfsync", "warning"),
    [("no", "always", "no append-only file"), ("yes", "everysec", "two"), ("yes", "always", None)],
)
def test_it_says_what_a_crash_can_lose(own_redis, caplog, appendonly, appendfsync, warning):
    own_redis.client.config_set("appendonly", appendonly, "appendfsync", appendfsync)
    check(own_redis.url)
    assert [warning in message for message in caplog.messages] == [True] * bool(warning)


@pytest.mark.parametrize(
    "bad", [{"store_timeout": "inf"}, {"store_timeout": 0}, {"key_prefix": "a{b}"}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Settings.load(bad)
