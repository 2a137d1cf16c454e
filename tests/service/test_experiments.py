"""Creating, updating, listing and deleting."""

import pytest

from tests.support.api import Api, assert_problem


def test_put_creates_with_defaults_and_is_idempotent(api):
    first, second = api.put(arms=["a", "b"]), api.put(arms=["a", "b"])
    assert (first.status_code, second.status_code) == (201, 200)
    report = second.json()
    assert report["changes"] == []
    assert report["etag"] == first.json()["etag"] == second.headers["etag"]
    assert report["control"] == "a"
    assert report["policy"] == {"name": "live-ucb"}
    assert report["reward"] == {"min": 0, "max": 1, "combine": "first"}
    assert (report["window_seconds"], report["holdout"]) == (604800, 0)
    assert (report["status"], report["winner"]) == ("running", None)
    assert [(arm["pulls"], arm["index"], arm["share"]) for arm in report["arms"]] == [
        (0, None, 0.5)
    ] * 2
    assert report["verdict"]["winner"] is None
    assert "No winner yet" in report["verdict"]["explanation"]


def test_a_routine_update_keeps_what_it_leaves_out(api):
    arms = ["a", {"name": "b", "payload": [1], "paused": True}, "c"]
    api.create(arms, winner="c", reward={"min": -1, "max": 5}, policy={"name": "thompson"})
    report = api.create(["c", "b", "a"], reward={"max": 9})
    assert (report["control"], report["winner"]) == ("a", "c")
    assert report["reward"] == {"min": -1, "max": 9, "combine": "first"}
    assert report["policy"] == {"name": "thompson"}
    assert api.column("paused") == {"a": False, "b": True, "c": False}
    assert api.column("payload")["b"] == [1]


def test_counts_follow_names_through_reordering_new_arms_and_policies(api):
    api.create(policy={"name": "uniform"})
    decisions = api.choose_many(200)
    pulls = api.column("pulls")
    api.create(["new", "b", "a"], policy={"name": "top-two"})
    api.reward_many([decision for decision in decisions if decision["arm"] == "b"])
    assert api.column("pulls") == pulls | {"new": 0}
    assert api.column("reward_sum") == {"a": 0, "b": pulls["b"], "new": 0}
    spans = api.http.get(f"{api.path}/timeline").json()["spans"]
    assert sum(span["reward_sums"][1] for span in spans) == pulls["b"]


@pytest.mark.parametrize(
    ("update", "word"),
    [
        ({"arms": ["a", "c"]}, "paused"),
        ({"reward": {"max": 5}}, "widen"),
        ({"reward": {"combine": "sum"}}, "combine"),
    ],
)
def test_an_update_that_would_lose_data_is_refused(api, update, word):
    before = api.create(reward={"max": 10})["etag"]
    assert_problem(api.put(**update), 409, word)
    assert api.report()["etag"] == before


def test_the_control_is_fixed_once_a_holdout_has_seen_it(api):
    api.create(holdout=0.9)
    assert api.configure(control="b")["control"] == "b"
    api.choose_many(50)
    assert_problem(api.put(control="a"), 409, "holdout")


@pytest.mark.parametrize(
    ("config", "word"),
    [
        ({"arms": ["a"]}, "arms"),
        ({"arms": ["a", "a"]}, "'a'"),
        ({"arms": ["a", 1]}, "arms[1]"),
        ({"arms": ["a", ""]}, "arms[1]"),
        ({"arms": [{"name": n, "paused": True} for n in "ab"]}, "status"),
        ({"arms": ["a", {"name": "b", "paused": True}], "winner": "b"}, "winner"),
        ({"arms": [{"name": "a", "paused": True}, "b"], "holdout": 0.1}, "holdout"),
        ({"control": "z"}, "control"),
        ({"winner": "z"}, "winner"),
        ({"windows": 1}, "windows"),
        ({"window_seconds": 0}, "window_seconds"),
        ({"holdout": 1}, "holdout"),
        ({"reward": {"min": 1, "max": 2}}, "reward.min"),
        ({"reward": {"max": 0}}, "reward.max"),
        ({"policy": {"name": "best"}}, "policy"),
        ({"policy": {"name": "psi-ucb", "alpha": -1}}, "alpha"),
        ({"policy": {"name": "uniform", "weights": {"z": 1}}}, "weights"),
    ],
)
def test_a_bad_configuration_is_named_and_creates_nothing(api, redis_server, config, word):
    assert_problem(api.put(**{"arms": ["a", "b"], **config}), 400, word)
    assert redis_server.client.keys(f"*{api.name}*") == []


@pytest.mark.parametrize("bad", ["-a", "a b", "a%0A", "{a}", "é"])
def test_a_bad_name_is_refused(http, bad):
    assert_problem(http.put(f"/experiments/{bad}", json={"arms": ["a", "b"]}), 400, "name")


def test_if_match_guards_against_a_concurrent_edit(api):
    stale = api.create()["etag"]
    current = api.configure(holdout=0.1)["etag"]
    assert_problem(api.http.put(api.path, json={"holdout": 0.2}, headers={"If-Match": stale}), 412)
    assert_problem(api.http.delete(api.path, headers={"If-Match": stale}), 412)
    assert api.http.put(api.path, json={"holdout": 0.3}, headers={"If-Match": current}).is_success
    assert api.report()["holdout"] == 0.3


def test_a_dry_run_stores_nothing(api):
    reply = api.http.put(api.path, params={"dry_run": "true"}, json={"arms": ["a", "b"]})
    assert (reply.status_code, len(reply.json()["changes"])) == (201, 1)
    assert_problem(api.http.get(api.path), 404, api.name)


def test_payloads_and_names_come_back_exactly(api):
    arm = ' <b>"on"\n\u0000 日本語 🎉 '
    api.create([arm, "b"])
    for text in ("1", "1.0", "true", "[]", '{"n":123456789012345678901234567890}', "null"):
        body = '{"arms":["b",{"name":%s,"payload":%s}]}'
        quoted = api.http.build_request("PUT", "/", json=arm).content.decode()
        api.http.put(api.path, content=body % (quoted, text)).raise_for_status()
        reply = api.http.post("/choose", json={"experiment": api.name, "force": arm})
        assert f'"payload":{text},' in reply.text
        assert reply.json()["arm"] == arm


def test_history_has_each_change_with_its_time(api):
    api.create()
    api.create(["a", {"name": "b", "paused": True}, "c"])
    api.configure(winner="c")
    api.http.post(f"{api.path}/reset").raise_for_status()
    history = api.http.get(f"{api.path}/history").json()["history"]
    assert [entry["changes"] for entry in history[1:]] == [
        ['Paused arm "b".', 'Added arm "c".'],
        ['Pinned "c" as the winner.'],
        ["Reset, discarding 0 decisions."],
    ]
    times = [entry["time"] for entry in history]
    assert times == sorted(times)
    assert times[0] == api.report()["created_at"]


def test_the_list_is_paged_in_order_of_name(http, name):
    names = [f"{name}-{number}" for number in range(5)]
    for each in reversed(names):
        Api(http, each).create()
    http.delete(f"/experiments/{names.pop(2)}").raise_for_status()
    first = http.get("/experiments", params={"cursor": name, "limit": 2}).json()
    second = http.get("/experiments", params={"cursor": first["next_cursor"], "limit": 2}).json()
    assert [item["name"] for item in first["experiments"] + second["experiments"]] == names


def test_delete_frees_every_key_and_touches_no_other_experiment(api, redis_server):
    neighbour = Api(api.http, f"{api.name}.2")
    for each in (api, neighbour):
        each.create()
        each.reward(each.choose(user="u", request_id="r"))
    assert api.http.delete(api.path).status_code == 204
    assert redis_server.client.keys(f"*{{{api.name}}}*") == []
    assert_problem(api.http.delete(api.path), 404)
    assert neighbour.totals() == (1, 1)
