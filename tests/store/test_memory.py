"""What decisions and users cost, and that it is freed."""

import pytest

from tests.store.rig import Rig
from upperhand.analysis.periods import period_cap

DAY = 86_400


def claims(decisions, **fields):
    return [{"decision_id": decision.decision_id, **fields} for decision in decisions]


@pytest.mark.parametrize("every", [None, 1], ids=["never rewarded", "all rewarded"])
def test_decisions_cost_little_and_are_freed_after_their_window(redis_server, every):
    rig = Rig(redis_server, log_size=0)
    decisions = []
    for _ in range(100):
        decisions += rig.choose([{}] * 1000)
        rig.wait(600)
    rewarded = decisions[::every] if every else []
    assert set(rig.reward(claims(rewarded))) <= {"accepted"}
    assert rig.bytes_in(*rig.keys) < 1 * len(decisions)

    rig.wait(7 * DAY)
    rig.tidy()
    view = rig.view()
    assert len(view.periods) == 1
    assert redis_server.client.hlen(rig.keys.ledger) <= 1
    assert (view.statistics().pulls.sum(), view.statistics().sums.sum()) == (100_000, len(rewarded))
    assert rig.reward(claims(decisions[:1])) == ["late"]


def test_summed_rewards_and_request_ids_are_freed(redis_server):
    rig = Rig(redis_server, reward={"combine": "sum"}, window_seconds=600)
    decisions = rig.choose([{"request_id": number} for number in range(3000)])
    rig.reward(claims(decisions, event_id="e"))
    rig.wait(119)
    rig.tidy()
    assert rig.choose([{"request_id": 0}]) == decisions[:1]
    assert redis_server.client.hlen(rig.keys.ledger) > 3000
    rig.wait(600)
    rig.tidy()
    assert redis_server.client.hlen(rig.keys.ledger) == 1
    assert rig.bytes_in(rig.keys.even_requests, rig.keys.odd_requests) == 0


def test_users_cost_little_stay_while_seen_and_are_freed_after_retention(redis_server):
    rig = Rig(redis_server, log_size=0)
    users = [{"user": f"person-{number}@example.com"} for number in range(30_000)]
    first = rig.choose(users)
    assert rig.bytes_in(*rig.keys) < 57 * len(users)
    assert not any(b"example.com" in value for value in redis_server.client.hvals(rig.keys.ledger))

    rig.wait(89 * DAY)
    rig.tidy()
    assert rig.view().state.users == 30_000
    rig.choose(users[:1000])
    rig.wait(2 * DAY)
    rig.tidy()
    assert rig.view().state.users == 1000
    assert [d.decision_id for d in rig.choose(users[:1000])] == [
        d.decision_id for d in first[:1000]
    ]

    rig.wait(91 * DAY)
    rig.tidy()
    assert rig.bytes_in(rig.keys.ledger) < 20_000  # An emptied table of buckets, at most.
    assert (rig.view().state.users, rig.view().state.sequence) == (0, 30_000)


def test_periods_stay_under_their_cap_however_often_the_experiment_changes(redis_server):
    arms = [str(number) for number in range(1000)]
    rig = Rig(redis_server, arms=arms, policy={"name": "uniform"})
    changes = period_cap(1000) + 5
    for number in range(changes):
        rig.put(log_size=number)
        rig.choose([{}])
    view = rig.view()
    assert (len(view.periods), view.periods.arms.pulls.sum()) == (period_cap(1000), changes)
