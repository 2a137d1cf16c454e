"""Choosing and rewarding."""

import string

import pytest

from tests.support.api import Api, assert_problem, tally
from tests.support.programs import wait_until


def test_a_pull_counts_at_once_and_its_reward_once(api):
    api.create()
    decision = api.choose()
    assert (decision["experiment"], decision["reason"]) == (api.name, "policy")
    assert (decision["payload"], decision["probability"]) == (None, 0.5)
    assert api.totals() == (1, 0)
    statuses = [api.reward(decision, reward=value) for value in (0, False, True, 1, 0)]
    assert statuses == ["accepted"] * 3 + ["duplicate"] * 2
    assert api.column("reward_sum")[decision["arm"]] == 1
    assert api.totals() == (1, 1)


def test_a_user_keeps_one_decision_however_it_is_rewarded(api):
    api.create()
    first, again = api.choose(user=42), api.choose(user="42")
    assert again == first | {"reason": "sticky"}
    assert (api.reward(user="42"), api.reward(first)) == ("accepted", "duplicate")
    assert api.reward(user="stranger") == "ignored"
    assert api.totals() == (1, 1)


def test_a_retry_gets_the_first_answer(api):
    api.create()
    assert api.choose(request_id="r") == api.choose(request_id="r")
    twice = api.batch("choose", [{"experiment": api.name, "request_id": "s"}] * 2)
    assert twice[0] == twice[1]
    assert api.totals() == (2, 0)


def test_users_who_share_a_request_id_do_not_share_a_decision(api):
    api.create()
    assert len(tally(api.choose_for(["x", "y"], request_id="page"), "decision_id")) == 2


def test_force_and_peek_move_no_statistic(api):
    api.create()
    decisions = [api.choose(force="b", user="u") for _ in range(10)] + [
        api.choose(peek=True, user="u")
    ]
    assert tally(decisions[:10], "arm") == {"b": 10}
    assert decisions[0]["reason"] == "forced"
    assert api.reward_many(decisions) == {"ignored": 11}
    assert api.reward(user="u") == "ignored"
    assert api.totals() == (0, 0)
    assert api.choose(user="u")["arm"] == decisions[-1]["arm"]
    assert_problem(
        api.http.post("/choose", json={"experiment": api.name, "force": "z"}), 400, "force"
    )


def test_an_invented_or_altered_id_is_unknown(api):
    api.create()
    other = Api(api.http, f"{api.name}x")
    other.create()
    real = api.choose()["decision_id"]
    altered = [
        real[:at] + string.ascii_letters[real[at] == "a"] + real[at + 1 :]
        for at in range(len(real))
    ]
    invented = [
        "x",
        ".",
        "é.é",
        real + "=",
        real + " ",
        real[:-1],
        real.replace(api.name, other.name),
    ]
    results = api.batch("reward", [{"decision_id": each} for each in altered + invented])
    assert tally(results, "code") == {"unknown_decision": len(results)}
    assert_problem(api.http.post("/reward", json={"decision_id": "x"}), 404, "decision_id")
    assert api.totals() == (1, 0)


def test_a_late_reward_is_tallied_and_not_learned(api):
    api.create(window_seconds=1)
    early = api.choose_many(12)
    api.configure(window_seconds=3600)
    later = api.choose()
    wait_until(lambda: api.reward(early[0], reward=0) == "late", "the window closes")
    assert api.reward_many(early) == {"late": 12}
    assert api.reward(later) == "accepted"
    assert api.totals() == (13, 1)
    assert api.report()["rewards"]["late"] == 13


def test_a_large_order_counts_as_max(api):
    api.create(reward={"max": 200})
    body = {"decision_id": api.choose()["decision_id"]}
    assert_problem(api.http.post("/reward", json=body), 400, "`reward` is required")
    assert_problem(api.http.post("/reward", json=body | {"reward": -1}), 400, "0 to 200")
    reply = api.http.post("/reward", json=body | {"reward": 5000})
    assert reply.json() == {"status": "accepted", "clipped": True}
    api.reward(api.choose(), reward=19.99)
    assert api.totals() == (2, 219.99)
    assert api.report()["rewards"]["clipped"] == 1


def test_summed_rewards_count_once_each_up_to_max(api):
    api.create(reward={"min": -50, "max": 100, "combine": "sum"})
    decision = api.choose(user="u")
    assert api.reward(decision, reward=60, event_id="order-1") == "accepted"
    assert api.reward(user="u", reward=60, event_id="order-1") == "duplicate"
    assert api.reward(user="u", reward=-10, event_id="refund") == "accepted"
    assert api.totals() == (1, 50)
    assert api.reward(decision, reward=70, event_id=2) == "accepted"
    assert api.totals() == (1, 100)
    reply = api.http.post("/reward", json={"decision_id": decision["decision_id"], "reward": 1})
    assert_problem(reply, 400, "event_id")


@pytest.mark.parametrize(
    ("fields", "word"),
    [
        ({"rewrad": 1}, "rewrad"),
        ({"reward": 2}, "0 to 1"),
        ({"reward": -0.1}, "0 to 1"),
        ({"reward": "1"}, "reward"),
        ({"reward": None}, "reward"),
        ({"user": "u"}, "not both"),
        ({"experiment": "other"}, "belongs to"),
        ({"decision_id": None}, "decision_id"),
    ],
)
def test_a_bad_reward_is_named_and_loses_nothing(api, fields, word):
    api.create()
    decision = api.choose()
    reply = api.http.post("/reward", json={"decision_id": decision["decision_id"], **fields})
    assert_problem(reply, 400, word)
    assert api.reward(decision) == "accepted"


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b'{"experiment":"\xff"}', b'{"experiment":"e","user":""}']
)
def test_a_bad_body_is_refused(http, body):
    assert_problem(http.post("/choose", content=body), 400)


def test_a_body_is_json_whatever_its_content_type(api):
    api.create()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = api.http.post("/choose", content=f'{{"experiment":"{api.name}"}}', headers=form)
    assert reply.json()["reason"] == "policy"


def test_bad_items_keep_their_place_in_a_batch(api):
    api.create()
    good = {"experiment": api.name}
    results = api.batch(
        "choose", [good, 7, {"experiment": "no"}, good | {"force": "z"}, good | {"user": 1}]
    )
    assert [result.get("status") for result in results] == [None, 400, 404, 400, None]
    claim = {"decision_id": results[0]["decision_id"]}
    receipts = api.batch("reward", [claim | {"reward": 3}, claim, {}, claim, good | {"user": 1}])
    assert [receipt["status"] for receipt in receipts] == [
        400,
        "accepted",
        400,
        "duplicate",
        "accepted",
    ]
    assert api.http.post("/choose/batch", json={"requests": []}).json() == {"results": []}


def test_a_batch_advances_the_counts_as_it_goes(api):
    api.create("abc", policy={"name": "psi-ucb"})
    assert tally(api.choose_many(300), "arm") == {"a": 100, "b": 100, "c": 100}


def test_an_erased_user_is_a_stranger_and_others_stay(api):
    api.create()
    before = api.choose_for(range(100))
    answers = [api.http.post(f"{api.path}/erase", json={"user": 7}).json() for _ in range(2)]
    assert answers == [{"erased": True}, {"erased": False}]
    assert api.reward(user=7) == "ignored"
    after = api.choose_for(range(100))
    assert [at for at in range(100) if after[at]["decision_id"] != before[at]["decision_id"]] == [7]


def test_unknown_routes_and_methods_are_problems(http):
    assert_problem(http.get("/nothing"), 404)
    assert_problem(reply := http.get("/choose"), 405)
    assert "POST" in reply.headers["allow"]
