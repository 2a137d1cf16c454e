"""Both clients behind a proxy that fails."""

import json
from dataclasses import replace

import pytest

from upperhand_client import Decision, Unavailable, outage

OUTAGES = ["cut", (503, b"{}"), (502, b"<h1>Bad gateway"), (429, b"[1]"), (200, b"<h1>Sign in")]


def fallback(name):
    decision = {"experiment": name, "arm": "a", "decision_id": "x", "probability": 1}
    return 200, json.dumps(decision | {"reason": "fallback"}).encode()


@pytest.mark.parametrize("fault", OUTAGES, ids=str)
def test_an_outage_gives_the_default_or_raises(connect, proxy, name, caplog, fault):
    client = connect(proxy.url, retries=1)
    proxy.always = fault
    decision = client.choose(name, default="a")
    assert (decision.arm, decision.reason, decision.is_default) == ("a", "default", True)
    assert "default arms" in caplog.text
    with pytest.raises(Unavailable):
        client.choose(name)
    assert len(proxy.bodies) == 4


def test_a_hung_service_is_not_waited_for(connect, proxy, name):
    proxy.always = "hang"
    client = connect(proxy.url, deadline=0.05, timeout=3600)
    assert client.choose(name, default="a").is_default


def test_retries_after_lost_answers_count_once(connect, proxy, name, totals):
    client = connect(proxy.url)
    proxy.faults = ["lose", "lose", None] * 4
    client.reward(client.choose(name), 1)
    [decision] = client.choose_batch([{"experiment": name}])
    client.reward_batch([{"decision_id": decision.decision_id, "reward": 1}])
    assert proxy.faults == []
    assert totals() == (2, 2)


def test_a_reset_is_not_retried(connect, proxy, name):
    proxy.faults = ["lose"]
    with pytest.raises(Unavailable):
        connect(proxy.url).reset(name)
    assert len(proxy.bodies) == 1


@pytest.mark.parametrize("store_only", [False, True])
def test_known_users_keep_their_arm(connect, proxy, name, store_only):
    client = connect(proxy.url, retries=0, cache_size=2)
    first = client.choose(name, user=1)
    client.choose(name, user=2)
    client.choose(name, user=1)
    client.choose(name, user=3)
    client.choose(name, user=1, force="b" if first.arm == "a" else "a")

    proxy.always = fallback(name) if store_only else "cut"
    assert client.choose(name, user="1", default="a") == replace(first, reason="cached")
    assert client.choose(name, user=2, default="a").is_default  # the least recently seen

    proxy.always = None
    assert client.reward(experiment=name, user=1, reward=1).status == "accepted"


@pytest.mark.parametrize("store_only", [False, True])
def test_a_shown_default_is_credited_to_no_arm(connect, proxy, admin, name, totals, store_only):
    client = connect(proxy.url, retries=0)
    admin.choose(name, user=1)  # counted, but this client never hears of it
    proxy.faults = [fallback(name) if store_only else "lose"]
    assert client.choose(name, user=1, default="a").is_default

    reward = {"experiment": name, "user": 1, "reward": 1}
    assert client.reward(**reward).status == "ignored"
    assert client.reward_batch([reward])[0].status == "ignored"
    client.reward_later(**reward)
    assert client.flush(60)
    assert totals() == (1, 0)

    assert client.choose(name, user=1, default="a").reason == "sticky"
    assert client.reward(**reward).status == "accepted"


def test_a_defaults_id_is_ignored_by_any_client(connect, proxy, name):
    proxy.always = "cut"
    decision = connect(proxy.url, retries=0).choose(name, default="a")
    assert connect().reward(decision.decision_id).status == "ignored"


@pytest.mark.parametrize(("pause", "reason"), [(3600, "default"), (0, "policy")])
def test_a_known_outage_is_only_probed(connect, proxy, name, monkeypatch, pause, reason):
    monkeypatch.setattr(outage, "SECONDS_BETWEEN_PROBES", pause)
    client = connect(proxy.url, retries=0)
    proxy.faults = ["cut"] * 3
    reasons = [client.choose(name, default="a").reason for _ in range(5)]
    assert reasons == ["default"] * 3 + [reason] * 2


def test_a_batch_that_fails_midway_keeps_what_was_counted(connect, proxy, name):
    client = connect(proxy.url, retries=0)
    proxy.faults, proxy.always = [None], "cut"
    results = client.choose_batch([{"experiment": name}] * 2001)
    assert [type(result) for result in results] == [Decision] * 1000 + [Unavailable] * 1001
    with pytest.raises(Unavailable):
        client.choose_batch([{"experiment": name}])
