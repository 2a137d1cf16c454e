"""Changes made through one instance, seen through another that has the experiment cached."""

import pytest

from tests.support.api import Api, assert_problem, tally


@pytest.fixture(scope="module")
def second_instance(bare_flask):
    return bare_flask(key_prefix="upperhand")


@pytest.fixture
def other(second_instance, served):
    served.create("abc", policy={"name": "uniform"})
    other = Api(second_instance, served.name)
    for instance in (served, other):
        instance.choose(peek=True)
    return other


def test_a_paused_arm_is_served_by_no_instance_and_keeps_its_rewards(served, other):
    before = other.choose_for(range(300))
    on_b = [user for user, decision in enumerate(before) if decision["arm"] == "b"]
    pulls = served.column("pulls")
    served.create(["a", {"name": "b", "paused": True}, "c"])
    for instance in (other, served):
        displaced = instance.choose_for(on_b)
        assert tally(displaced, "arm") == {"a": len(on_b)}
        assert instance.reward_many(displaced) == {"ignored": len(on_b)}
    assert served.column("pulls") == pulls
    assert (other.reward(before[on_b[0]]), other.reward(user=on_b[1])) == ("accepted", "accepted")
    assert served.column("reward_sum") == {"a": 0, "b": 2, "c": 0}
    assert set(tally(other.choose_many(300) + served.choose_many(300), "arm")) == {"a", "c"}

    served.create(["a", {"name": "b", "paused": False}, "c"])
    assert tally(other.choose_for(on_b), "arm") == {"b": len(on_b)}


@pytest.mark.parametrize(
    ("change", "arm", "reason"),
    [({"status": "paused"}, "a", "paused"), ({"winner": "c"}, "c", "winner")],
)
def test_pausing_or_pinning_overrides_everyone_and_counts_no_one(
    served, other, change, arm, reason
):
    before = other.choose_for(range(30))
    served.configure(**change)
    during = other.choose_for(range(60))
    assert {(decision["arm"], decision["reason"]) for decision in during} == {(arm, reason)}
    assert other.reward_many(during) == {"ignored": 60}
    assert other.reward_many(before) == {"accepted": 30}
    assert served.totals() == (30, 30)
    assert served.column("share")[arm] == 1
    served.configure(status="running", winner=None)
    assert other.choose_for(range(30)) == [decision | {"reason": "sticky"} for decision in before]


def test_a_stale_instance_refuses_nothing_that_the_new_configuration_allows(served, other):
    decision = other.choose()
    served.configure(reward={"max": 50})
    assert other.reward(decision, reward=30) == "accepted"
    served.create(["a", "b", "c", {"name": "d", "payload": 4}])
    assert other.choose(force="d")["payload"] == 4


def test_nothing_from_before_a_reset_reaches_the_new_run(served, other):
    old = other.choose(user="u", request_id="r")
    served.http.post(f"{served.path}/reset").raise_for_status()
    served.choose()
    assert (other.reward(old), other.reward(user="u")) == ("ignored", "ignored")
    assert served.totals() == (1, 0)
    new = other.choose(user="u", request_id="r")
    assert (new["reason"], new["decision_id"] == old["decision_id"]) == ("policy", False)


def test_nothing_from_before_a_delete_reaches_its_successor(served, other):
    old = other.choose(user="u")
    served.http.delete(served.path).raise_for_status()
    served.create("xy")
    new = served.choose()
    assert other.reward(new) == "accepted"
    assert_problem(other.http.post("/reward", json={"decision_id": old["decision_id"]}), 404)
    assert other.choose(user="u")["arm"] in "xy"
    assert served.totals() == (2, 1)


def test_the_holdout_is_stable_and_tallied_apart(served):
    served.create(holdout=0.5)
    decisions = served.choose_for(range(2000))
    held = [user for user, decision in enumerate(decisions) if decision["reason"] == "holdout"]
    assert 870 < len(held) < 1130
    assert {decisions[user]["arm"] for user in held} == {"a"}
    assert served.reward_many(decisions) == {"accepted": 2000}
    report = served.configure(holdout=0)
    assert report["holdout_tally"] == {"pulls": len(held), "reward_sum": len(held), "mean": 1}
    assert [arm["mean"] for arm in report["arms"]] == [1, 1]
    assert report["pulls"] == 2000 - len(held)
    assert served.choose_for(held) == [decisions[user] for user in held]


def test_every_instance_learns_from_rewards_sent_to_another(served, other):
    decisions = other.choose_many(900)
    served.configure(policy={"name": "live-ucb"})
    assert other.choose(peek=True)["probability"] < 0.5
    served.reward_many([decision for decision in decisions if decision["arm"] == "c"])
    assert tally(other.choose_many(30), "arm")["c"] >= 27
