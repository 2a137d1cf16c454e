"""`upperhand demo`."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.api import Api
from tests.support.programs import UPPERHAND, clean_environment, require, wait_until


@contextmanager
def demo(folder, *options, **variables):
    """Its temporary files go into `folder`, which it must leave empty."""
    require("redis-server", "valkey-server")
    folder.mkdir()
    with subprocess.Popen(
        [UPPERHAND, "demo", *options],
        env=clean_environment(TMPDIR=str(folder), **variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
            process.wait(60)
        finally:
            process.terminate()
    assert list(folder.iterdir()) == []


def link_of(process):
    return process.stdout.readline().split()[-1]


def assert_stops_cleanly(process, link):
    assert process.wait(60) == 0
    assert process.stdout.read().splitlines()[1:] == [
        "The demo has stopped, and its data is deleted."
    ]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(link).port))


def test_the_link_signs_in_and_traffic_shifts_to_the_best_arm(tab, tmp_path):
    opened, opener = tmp_path / "opened", tmp_path / "opener"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    opener.chmod(0o755)
    with demo(tmp_path / "temporary", "--rate", "2000", BROWSER=str(opener)) as process:
        link = link_of(process)
        tab.page.goto(link)
        expect(tab.verdict).to_contain_text("“one-click”")
        assert "key" not in tab.page.url
        assert opened.read_text().strip() == link

        headers = {"X-API-Key": parse_qs(urlsplit(link).fragment)["key"][0]}
        with httpx.Client(
            base_url=link.partition("#")[0], headers=headers, trust_env=False
        ) as http:
            featured, added = Api(http, "checkout-button"), Api(http, "added")
            added.create()
            wait_until(
                lambda: featured.column("pulls")["one-click"] > 0.6 * featured.totals()[0],
                "the best arm has had most of the traffic",
            )
            wait_until(lambda: added.totals()[1], "a new experiment gets rewards")
        tab.page.close()
        os.killpg(process.pid, signal.SIGINT)
        assert_stops_cleanly(process, link)


@pytest.mark.parametrize("stop", ["--seconds", "SIGTERM"])
def test_it_stops_cleanly_and_leaves_a_real_store_alone(tmp_path, redis_server, name, stop):
    options = ["--no-browser", "--seconds", "1" if stop == "--seconds" else "600"]
    real = {"UPPERHAND_REDIS_URL": redis_server.url, "UPPERHAND_KEY_PREFIX": name}
    with demo(tmp_path / "temporary", *options, **real) as process:
        link = link_of(process)
        if stop == "SIGTERM":
            process.terminate()
        assert_stops_cleanly(process, link)
    assert redis_server.client.keys(f"{name}*") == []


def test_a_busy_port_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        with demo(tmp_path / "temporary", "--no-browser", "--port", port) as process:
            [line] = process.stdout.read().splitlines()
    assert process.returncode == 1
    assert "Pass another --port" in line
