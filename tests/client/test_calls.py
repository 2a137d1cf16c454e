"""Both clients against a healthy service."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pytest

from upperhand_client import Client, Decision, Receipt, Unavailable, UpperhandError


def test_choose_and_reward(connect, name, totals):
    client = connect()
    first = client.choose(name, user=42, default="a")
    again = client.choose(name, user="42")
    assert (first.reason, again.reason, first.is_default) == ("policy", "sticky", False)
    assert (again.arm, again.decision_id) == (first.arm, first.decision_id)
    assert first.payload == {"n": {"a": 1, "b": 2}[first.arm]}

    assert client.reward(first, 1, event_id="order") == Receipt("accepted")
    assert client.reward(first.decision_id, 1, event_id="order") == Receipt("duplicate")
    assert client.reward(experiment=name, user=42, reward=2) == Receipt("accepted")
    assert client.reward(client.choose(name), 5000) == Receipt("accepted", clipped=True)
    assert totals() == (2, 1003)


def test_force_and_peek_count_nothing(connect, name, totals):
    client = connect()
    assert client.choose(name, force="b").arm == "b"
    assert client.choose(name, user=1, peek=True).arm in ("a", "b")
    assert totals() == (0, 0)


def test_values_that_apps_have_at_hand(admin, name, totals):
    user = uuid.uuid4()
    decision = admin.choose(name, user=user)
    assert admin.choose(name, user=str(user)).decision_id == decision.decision_id
    for value in Decimal("1.25"), np.float32(0.25), np.int64(2), np.True_:
        admin.reward(decision, value)
    assert totals() == (1, 4.5)


@pytest.mark.parametrize(("key", "status"), [("wrong", 401), (None, 404)])
def test_a_callers_mistake_is_loud(connect, service, caplog, key, status):
    key = key or service.admin_key
    with pytest.raises(UpperhandError) as caught:
        connect(key=key).choose("unknown", default="a")
    assert caught.value.status == status
    assert caught.value.code in str(caught.value)
    assert not isinstance(caught.value, Unavailable)

    assert connect(key=key, strict=False).choose("unknown", default="a").is_default
    assert caught.value.detail in caplog.text


def test_a_deleted_experiments_arm_is_not_served_from_the_cache(connect, admin, name):
    client, gone = connect(strict=False), f"{name}-gone"
    admin.put_experiment(gone, {"arms": ["a", "b"]})
    assert client.choose(gone, user=1, default="plain").is_counted
    admin.delete_experiment(gone)
    assert client.choose(gone, user=1, default="plain").arm == "plain"


def test_a_reward_in_an_array_keeps_its_fraction(connect, name, totals):
    client = connect()
    client.reward(client.choose(name), np.array(19.5))
    assert totals() == (1, 19.5)


@pytest.mark.parametrize(
    ("url", "key"),
    [("127.0.0.1:8000", None), ("http://host:port", None), ("http://127.0.0.1:8000", "secret\n")],
)
def test_bad_settings_do_not_pass_for_an_outage(url, key):
    with pytest.raises(ValueError, match="must") as caught:
        Client(url, key)
    assert "secret" not in str(caught.value)


def test_a_reward_needs_a_target(admin):
    with pytest.raises(TypeError, match="needs a decision"):
        admin.reward_later(user=1)


def test_long_batches_keep_their_order_and_their_errors(connect, name, totals):
    client = connect()
    requests = [{"experiment": name} for _ in range(2100)]
    requests[1500] = {"experiment": "unknown"}
    decisions = client.choose_batch(requests)
    assert decisions.pop(1500).status == 404
    assert all(isinstance(decision, Decision) for decision in decisions)

    rewards = [{"decision_id": decision.decision_id, "reward": 1} for decision in decisions]
    rewards[7]["reward"] = float("nan")
    rewards[1200]["decision_id"] = "default"
    rewards[2000]["rewrad"] = 1
    statuses = [receipt.status for receipt in client.reward_batch(rewards)]
    odd = {place: status for place, status in enumerate(statuses) if status != "accepted"}
    assert odd == {7: 400, 1200: "ignored", 2000: 400}
    assert totals() == (2099, 2096)
    assert client.choose_batch([]) == client.reward_batch([]) == []


def test_a_batch_is_split_by_size_too(admin, name, totals):
    users = [f"{n:04}" + "\U0001f600" * 250 for n in range(1000)] + ["x" * 2**20]
    results = admin.choose_batch({"experiment": name, "user": user} for user in users)
    assert results[-1].status == 413
    assert totals() == (1000, 0)


def test_threads_share_a_client(admin, name, totals):
    def visit(user):
        admin.reward_later(admin.choose(name, user=user % 50), 1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(visit, range(200)))
    assert admin.flush(60)
    assert totals() == (50, 200)


def test_loopback_bypasses_the_environments_proxy(connect, proxy, name, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    proxy.always = "cut"
    assert connect().choose(name).reason == "policy"
    assert proxy.bodies == []


def test_updates(connect, name):
    client = connect()
    change = {"arms": ["a", "b", "c"]}
    assert client.put_experiment(name, change, dry_run=True)["changes"]
    before = client.report(name)
    assert len(before["arms"]) == 2

    after = client.put_experiment(name, change, if_match=before["etag"])
    assert (len(after["arms"]), after["created"]) == (3, False)
    with pytest.raises(UpperhandError) as caught:
        client.put_experiment(name, change | {"holdout": 0.1}, if_match=before["etag"])
    assert caught.value.status == 412
    assert len(client.history(name)["history"]) == 2


def test_listing_follows_the_pages(connect, name):
    client = connect()
    assert client.put_experiment(f"{name}.2", {"arms": ["a", "b"]})["created"]
    assert {name, f"{name}.2"} <= {item["name"] for item in client.experiments(page_size=1)}
    client.delete_experiment(f"{name}.2")
    assert f"{name}.2" not in {item["name"] for item in client.experiments()}


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_the_log_is_read_in_pages(admin, name, format):
    arms = [admin.choose(name).arm for _ in range(5)]
    page, events = {"cursor": None, "more": True}, []
    while page["more"]:
        page = admin.decisions(name, page["cursor"], 2, format=format)
        assert len(page["events"]) <= 2
        assert page["dropped"] == 0
        events += page["events"]
    assert [event["arm"] for event in events] == arms


def test_erase_and_reset(connect, name, totals):
    client = connect()
    client.choose(name, user=1)
    assert [client.erase_user(name, 1)["erased"] for _ in range(2)] == [True, False]
    client.reset(name)
    assert totals() == (0, 0)


@pytest.mark.parametrize("template", ["{}?x", "{}#x", "x/../{}"])
def test_a_name_cannot_reach_another_experiment(admin, name, template):
    with pytest.raises(UpperhandError):
        admin.report(template.format(name))
