"""The service with its private Redis: killed, in whole or in part, and stopped."""

import os
import signal
import socket
import subprocess
import time

import pytest

from tests.operations.traffic import Traffic
from tests.support.api import Api
from tests.support.programs import require, wait_until
from tests.support.server import Server
from upperhand.runtime.private_redis import private_redis, running_url


@pytest.fixture
def private(tmp_path):
    with Server(tmp_path, workers=1) as server:
        yield server


def redis_pid(folder):
    return int((folder / "data/redis.pid").read_text())


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def listens(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) == 0


def test_a_restart_after_kill_9_has_every_acknowledged_reward(private):
    with Traffic(Api(private.http, "e")) as traffic:
        traffic.advance()
        processes = [redis_pid(private.folder), *private.worker_pids()]
        private.kill()
        wait_until(lambda: not any(map(is_running, processes)), "all are dead")
        private.start()
        traffic.advance()
    assert traffic.audit() == {}


def test_a_restart_takes_over_from_orphans(private):
    with Traffic(Api(private.http, "e")) as traffic:
        traffic.advance()
        orphan, [worker] = redis_pid(private.folder), private.worker_pids()
        private.process.kill()
        wait_until(lambda: not is_running(worker), "the worker follows its parent")
        assert is_running(orphan)
        private.start()
        traffic.advance()
    assert not is_running(orphan)
    assert traffic.audit() == {}


def test_redis_and_workers_are_restarted_each_time_they_die(private):
    with Traffic(Api(private.http, "e")) as traffic:
        for _ in range(2):
            for find in (lambda: redis_pid(private.folder), lambda: private.worker_pids()[0]):
                traffic.advance()
                os.kill(find(), signal.SIGKILL)
        traffic.advance()
    assert traffic.audit() == {}
    assert private.log_path.read_text().count("The private Redis died") == 2


def test_redis_is_restarted_once_its_program_is_back(tmp_path, monkeypatch, caplog):
    real, link = require("redis-server", "valkey-server"), tmp_path / "redis-server"
    link.symlink_to(real)
    monkeypatch.setenv("PATH", str(tmp_path))
    with private_redis(tmp_path / "data") as url:
        link.unlink()
        os.kill(redis_pid(tmp_path), signal.SIGKILL)
        wait_until(lambda: "cannot be run" in caplog.text, "a restart has failed")
        link.symlink_to(real)
        assert wait_until(lambda: running_url(tmp_path / "data"), "it is back") == url


@pytest.mark.parametrize(
    "stop",
    [
        lambda pid: os.kill(pid, signal.SIGTERM),
        lambda pid: os.killpg(pid, signal.SIGINT),
    ],
    ids=["SIGTERM", "Ctrl-C"],
)
def test_stopping_drains_requests_and_then_stops_redis(private, stop):
    (api := Api(private.http, "e")).create()
    api.choose(user=1)
    redis, body = redis_pid(private.folder), b'{"experiment": "e", "user": 1}'
    head = b"POST /reward HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", private.port), timeout=30) as caller:
        caller.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body))
        assert b"100 Continue" in caller.recv(1000)
        stop(private.process.pid)
        wait_until(lambda: not listens(private), "new connections are refused")
        for _ in range(
            3
        ):  # Even one Ctrl-C reaches a worker twice: itself, and through its parent.
            stop(private.process.pid)
            time.sleep(0.05)
        caller.sendall(body)
        assert b'"accepted"' in caller.makefile("rb").read()
    assert private.process.wait(30) == 0
    assert not is_running(redis)
    assert "ready to exit" in (private.folder / "data/redis.log").read_text()
    assert '"level"' not in private.log_path.read_text()


def test_a_data_folder_too_deep_for_a_socket(tmp_path):
    folder = tmp_path / ("deep " * 30) / "données"
    with Server(tmp_path, workers=1, data_dir=folder) as server:
        assert server.http.get("/readyz").status_code == 200
        assert running_url(folder)
