"""Queued rewards arrive once or are reported, through outages, forks and exits."""

import json
import subprocess
import sys

import pytest

from upperhand_client import Client, UpperhandError, background

PROGRAM = """
import atexit, multiprocessing, os, sys
from upperhand_client import Client, background

url, key, name = sys.argv[1:]
client = Client(url, key, timeout=60)
decision = client.choose(name)
"""


def run(program, url, service, name):
    command = [sys.executable, "-c", PROGRAM + program, url, service.admin_key, name]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_rewards_outlast_an_outage_and_arrive_once(connect, proxy, name, totals):
    client = connect(proxy.url)
    decision = client.choose(name)
    proxy.always = "lose"
    for _ in range(200):
        client.reward_later(decision, 1)
    assert not client.flush(0.3)
    proxy.always = None
    assert client.flush(60)
    assert (totals(), client.dropped_rewards) == ((1, 200), 0)
    assert len(proxy.bodies[-1]["requests"]) > 1


def test_an_item_whose_store_was_down_is_sent_again(connect, proxy, name, totals):
    client = connect(proxy.url)
    decision = client.choose(name)
    problem = {"status": 503, "code": "store_unavailable", "detail": "Try again."}
    proxy.faults = [(200, json.dumps({"results": [problem]}).encode())]
    client.reward_later(decision, 1)
    assert client.flush(60)
    assert totals() == (1, 1)


def test_a_full_queue_reports_what_it_drops(connect, proxy, name, totals, caplog):
    dropped = []
    client = connect(proxy.url, queue_size=3, on_drop=lambda reward, _: dropped.append(reward))
    decision = client.choose(name)
    proxy.always = "cut"
    for _ in range(5):
        client.reward_later(decision, 1)
    assert client.dropped_rewards == len(dropped) == 2
    assert "queue is full" in caplog.text

    proxy.always = None
    assert client.flush(60)
    assert totals() == (1, 3)
    client.reward_batch(dropped)
    assert totals() == (1, 5)


def test_a_refused_reward_is_reported_and_holds_up_no_other(connect, name, totals):
    statuses = []

    def on_drop(reward, error):
        statuses.append(error.status)
        raise RuntimeError("a faulty callback")

    client = connect(on_drop=on_drop)
    client.reward_later("invented", 1)
    client.reward_later(client.choose(name), 1)
    assert client.flush(60)
    assert (statuses, totals()) == ([404], (1, 1))


def test_a_wrong_key_is_reported(connect, caplog):
    client = connect(key="wrong")
    client.reward_later("any", 1)
    assert client.flush(60)
    assert client.dropped_rewards == 1
    assert "401" in caplog.text


def test_a_value_that_cannot_be_sent_raises_at_once(admin):
    with pytest.raises(UpperhandError, match="JSON"):
        admin.reward_later("any", float("inf"))


def test_closing_in_an_outage_reports_the_rest(proxy, service, monkeypatch):
    monkeypatch.setattr(background, "EXIT_GRACE", 0.1)
    proxy.always = "cut"
    with Client(proxy.url, service.admin_key) as client:
        client.reward_later("any", 1)
    assert client.dropped_rewards == 1
    with pytest.raises(RuntimeError, match="closed"):
        client.reward_later("any", 1)


def test_rewards_are_flushed_at_exit(service, name, totals):
    program = "atexit.register(client.reward_later, decision, 10); client.reward_later(decision, 1)"
    run(program, service.url, service, name)
    assert totals() == (1, 11)


def test_an_exit_in_an_outage_ends_and_reports(service, proxy, name):
    proxy.faults, proxy.always = [None], "cut"
    program = "background.EXIT_GRACE = 0.1; client.reward_later(decision, 1)"
    assert "Rewards dropped (1 so far)" in run(program, proxy.url, service, name)


def test_forked_children_have_their_own_connections_and_queues(service, name, totals):
    program = """
def work(user):
    ids = {client.choose(name, user=user).decision_id for _ in range(30)}
    assert len(ids) == 1, "an answer went to another process"
    client.reward_later(ids.pop(), 10)

client.reward_later(decision, 1)
children = [multiprocessing.get_context("fork").Process(target=work, args=[n]) for n in range(3)]
for child in children:
    child.start()
work("parent")
for child in children:
    child.join()
    assert child.exitcode == 0
"""
    run(program, service.url, service, name)
    assert totals() == (5, 41)
