import msgspec
import numpy as np
import pytest

from tests.analysis.histories import even, exact, folded, part, sampled, statistics, verdict
from upperhand.analysis.archive import Archive
from upperhand.analysis.statistics import Counts
from upperhand.analysis.verdict import mean_intervals, proven_winner


def test_a_clear_winner_is_named_with_its_lift():
    result = verdict(even(100, [0.04, 0.05, 0.03]))
    assert result.winner == result.leader == "arm1"
    assert 0 < result.lifts[1].low < 0.25 < result.lifts[1].high < 0.5
    assert -0.5 < result.lifts[2].low < -0.25 < result.lifts[2].high < 0
    assert msgspec.json.decode(msgspec.json.encode(result))["lifts"][0]["lift"] == 0


def test_lifts_follow_the_control():
    lifts = verdict(exact([[500, 500]] * 50, np.array([0.04, 0.05])), control=1).lifts
    assert [lift.lift for lift in lifts] == pytest.approx([-0.2, 0])


def test_a_season_is_not_taken_for_merit():
    rates = np.outer([1] * 20 + [0.5] * 300, [0.05, 0.04])
    counts = sampled([[500, 500]] * 20 + [[950, 50]] * 300, rates)
    pooled = counts.sums.sum(axis=0) / counts.pulls.sum(axis=0)
    result = verdict(counts)
    assert pooled[1] > pooled[0]
    assert result.leader == "arm0"
    assert result.lifts[1].low < -0.2 < result.lifts[1].high


def test_revenue_is_judged_by_value_and_in_its_own_units():
    counts = sampled([[200, 800]] * 40, [0.1, 0.02], pays=[10, 100])
    result = verdict(counts, high=200.0)
    assert result.winner == "arm1"
    assert result.lifts[1].low < 1 < result.lifts[1].high
    assert result.gain_over_even_split == pytest.approx(40 * 300 * (2 - 1), rel=0.2)


def test_large_orders_not_yet_seen_are_allowed_for():
    counts = Counts(*np.array([[[300.0, 300]], [[300, 0]], [[3000, 0]]]))
    assert verdict(counts, high=100.0).winner is None


def test_negative_rewards_have_a_winner_but_no_relative_lift():
    result = verdict(even(40, [0.2, 0.1], pays=-5), low=-5.0, high=0.0)
    assert result.winner == "arm1"
    assert (result.lifts[1].lift, result.lifts[1].low, result.lifts[1].high) == (None, None, None)


def test_a_control_that_never_converts_leaves_the_lift_unbounded_above():
    lift = verdict(even(20, [0.0, 0.05])).lifts[1]
    assert lift.low > 1
    assert lift.high is None


def test_one_reward_against_none_gives_no_lift():
    counts = Counts(*np.array([[[20.0, 20]], [[1, 0]], [[1, 0]]]))
    assert verdict(counts).lifts[1].lift is None


def test_a_paused_arm_neither_wins_nor_stands_in_the_way():
    archive = folded(even(60, [0.03, 0.05, 0.05]))
    assert proven_winner(archive, np.array([True, True, True])) == -1
    assert proven_winner(archive, np.array([True, True, False])) == 1
    assert proven_winner(archive, np.array([True, False, False])) == -1


def test_the_holdout_is_compared_with_all_the_arms_together():
    counts = even(100, [0.04, 0.06])
    holdout = part(even(100, [0.04], pulls=300, seed=1), (slice(None), 0))
    gain = verdict(counts, folded(counts, holdout=holdout)).holdout_gain
    assert 0 < gain.low < 0.25 < gain.high < 0.5
    assert verdict(counts).holdout_gain is None


def test_an_even_split_gains_nothing_even_with_an_arm_added_late():
    counts = exact([[500, 500, 0]] * 5 + [[300, 300, 300]] * 5, np.array([0.03, 0.04, 0.09]))
    assert verdict(counts).gain_over_even_split == pytest.approx(0, abs=1e-9)


CLOSE = exact([[500, 500]] * 10, np.array([0.04, 0.047]))
OPEN = {"archive": Archive.empty(2), "open_pulls": 10_000.0, "seconds_to_next_close": 259_200.0}


@pytest.mark.parametrize(
    ("counts", "options", "words"),
    [
        (exact(np.zeros((0, 2)), 0), {}, ["no decisions", "/choose"]),
        (even(5, [0, 0]), {}, ["0 of 5,000", "/reward"]),
        (CLOSE, OPEN, ["window is still open", "3 days", "window_seconds"]),
        (CLOSE, {}, ['"arm1" leads', "more decisions"]),
        (CLOSE, {"stopped": True}, ["Everyone now gets one arm", "unpin"]),
        (CLOSE, {"policy_name": "live-ucb"}, ["earns rather than proves", "top-two"]),
        (CLOSE, {"policy_name": "psi-ucb", "sequential": True}, ["one arm at a time", "top-two"]),
    ],
)
def test_no_winner_says_why_and_what_would_bring_one(counts, options, words):
    result = verdict(counts, **options)
    assert result.winner is None
    assert [word for word in words if word not in result.explanation] == []


@pytest.mark.parametrize(("pays", "high"), [(1, 1.0), (40, 1000.0)])
def test_mean_intervals_cover_about_95_percent(pays, high):
    counts = even(1, [0.04] * 2000, pulls=1000, pays=pays)
    lower, upper = mean_intervals(statistics(counts, high=high))
    assert 0.935 < ((lower < 0.04 * pays) & (0.04 * pays < upper)).mean() < 0.975
