"""Returning users, retries and repeated rewards must not sway anything."""

import pytest

from tests.support.api import tally


@pytest.mark.parametrize("field", ["user", "request_id"])
def test_repeats_in_a_batch_take_no_turn(api, field):
    api.create(policy={"name": "explore-then-exploit", "explore": 1000})
    api.choose(**{field: "earlier"})
    ids = [id_ for number in range(49) for id_ in ("earlier", number, number, number)]
    api.batch("choose", [{"experiment": api.name, field: id_} for id_ in ids])
    assert api.column("pulls") == {"a": 25, "b": 25}


def test_returning_users_do_not_use_up_a_new_arms_trial(api):
    api.create()
    api.reward_many(api.choose_for(range(800))[::10])
    api.configure(arms=["a", "b", "new"])
    newcomers = api.choose_for([*range(800), *range(1000, 1100)])[800:]
    assert tally(newcomers, "arm")["new"] > 15


def test_a_forced_answer_is_not_replayed_by_its_request_id(api):
    api.create()
    assert api.choose(force="a", request_id=1)["arm"] == "a"
    assert api.choose(force="b", request_id=1)["arm"] == "b"
    assert api.choose(request_id=1)["reason"] == "policy"


def test_a_returning_user_is_not_logged_again_under_a_winner(api):
    api.create()
    api.choose(user=1)
    api.configure(winner="b")
    assert tally(api.choose_for([1] * 20), "reason") == {"winner": 20}
    assert len(api.http.get(f"{api.path}/decisions").text.splitlines()) == 1


def test_a_zero_after_a_conversion_is_no_cause_for_a_warning(api):
    api.create()
    decisions = api.choose_many(20)
    for reward in (0, 1, 0, 0):
        api.reward_many(decisions, reward=reward)
    assert (api.totals(), api.warnings()) == ((20, 20), set())


@pytest.mark.parametrize(
    ("amounts", "total"),
    [([300, -300], 0), ([80, 80, -80], 80), ([-80, 80, 80], 80), ([80] * 2, 100)],
)
def test_orders_and_refunds_add_up_in_any_order(api, amounts, total):
    api.create(reward={"min": -500, "max": 100, "combine": "sum"})
    decision = api.choose()
    for event, amount in enumerate(amounts):
        api.reward(decision, reward=amount, event_id=event)
    assert api.totals() == (1, total)
