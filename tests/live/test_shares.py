import numpy as np
import pytest
from scipy import integrate, optimize, stats

from tests.analysis.histories import even, exact, sampled, statistics, verdict
from upperhand.analysis.periods import each_count
from upperhand.analysis.statistics import Counts
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.thompson import Thompson
from upperhand.policies.top_two import TopTwo

POLICIES = pytest.mark.parametrize("policy", [LiveUcb(), TopTwo(), Thompson()], ids=str)
RANGES = [(0, 1), (0, 1e-300), (0, 1e15), (-1, 1), (-1e15, 0), (-1e-6, 1e6), (-1e6, 1e-6)]


def extreme(rng):
    """Counts that the store could hold, at the edges of what it allows."""
    low, high = map(float, RANGES[rng.integers(len(RANGES))])
    shape = (rng.choice([0, 1, 2, 9]), rng.choice([2, 3, 20]))
    pulls = rng.choice([0, 0, 1, 2, 50, 1e4, 1e10], shape)
    wins = np.floor(pulls * rng.choice([0, 0, 1e-4, 0.5, 1], shape[1]))
    pays = rng.choice([low, high, high / 3, high * 1e-9], shape[1])
    counts = Counts(pulls, wins * pays, wins * pays**2)
    active = rng.random(shape[1]) < rng.choice([0.1, 0.8, 1])
    active[rng.integers(shape[1])] = True
    late = rng.random(shape[1]) < rng.choice([0, 0.5, 1])
    joins = {"joined_at": late * pulls[:1].sum(), "pulls_at_join": late * pulls[:1].sum(axis=0)}
    return statistics(counts, low=low, high=high, active=active, **joins)


@POLICIES
@pytest.mark.filterwarnings("error")
def test_shares_are_probabilities_for_any_counts(policy):
    rng = np.random.default_rng(1)
    for _ in range(1500):
        known = extreme(rng)
        shares, index = policy.shares(known), policy.index(known)
        assert shares.min() >= 0
        assert shares.sum() == pytest.approx(1, abs=1e-12)
        assert not shares[~known.active].any()
        assert index is None or not np.isnan(index).any()


@pytest.mark.filterwarnings("error")
def test_the_verdict_is_finite_and_ordered_for_any_counts():
    rng = np.random.default_rng(2)
    for _ in range(400):
        known = extreme(rng)
        result = verdict(known.periods, low=known.low, high=known.high)
        assert np.isfinite(result.gain_over_even_split or 0)
        for lift in result.lifts:
            given = [value for value in (lift.low, lift.lift, lift.high) if value is not None]
            assert given == sorted(given)


@POLICIES
def test_runs_side_by_side_get_the_shares_they_get_alone(policy):
    runs = [even(6, [0.03, 0.04, 0.05], seed=seed, pays=[3, 2, 2]) for seed in range(4)]
    options = {"high": 9.0, "joined_at": np.array([0, 0, 100.0])}
    together = policy.shares(statistics(each_count(lambda *a: np.stack(a), *runs), **options))
    alone = [policy.shares(statistics(counts, **options)) for counts in runs]
    assert together == pytest.approx(np.array(alone), abs=1e-5)


@POLICIES
def test_shares_do_not_depend_on_the_unit(policy):
    euros, cents = (
        policy.shares(statistics(even(4, [0.1, 0.02], pays=[unit, 6 * unit]), high=20.0 * unit))
        for unit in (1, 100)
    )
    assert euros == pytest.approx(cents, abs=1e-5)


@POLICIES
@pytest.mark.parametrize("low", [0.0, -3.0])
def test_the_arm_that_pays_more_leads_though_it_converts_less(policy, low):
    counts = sampled([[400, 400]] * 9, [0.1, 0.02], pays=[10, 100])
    shares = policy.shares(statistics(counts, low=low, high=200.0))
    assert shares[1] >= (0.5 - 1e-9 if isinstance(policy, TopTwo) else 0.8)


@pytest.mark.parametrize(
    ("pulls", "wins"),
    [([0, 0, 0], [0, 0, 0]), ([10, 4, 0], [9, 1, 0]), ([1e6, 300, 20], [42_000, 10, 0])],
)
def test_thompson_gives_the_probability_of_being_best(pulls, wins):
    posteriors = [stats.beta(1 + s, 1 + n - s) for n, s in zip(pulls, wins, strict=True)]

    def chance(arm):
        quantiles = np.linspace(0, 1, 20_001)
        others = [other.cdf(arm.ppf(quantiles)) for other in posteriors if other is not arm]
        return integrate.trapezoid(np.prod(others, axis=0), quantiles)

    counts = Counts(*np.array([[pulls], [wins], [wins]], dtype=float))
    expected = [chance(arm) for arm in posteriors]
    assert Thompson().shares(statistics(counts)) == pytest.approx(expected, abs=0.005)


def test_live_ucb_follows_its_formula():
    pulls, means = np.array([800.0, 1200, 2000, 6000]), np.array([0.03, 0.033, 0.036, 0.042])
    known, ceiling = statistics(exact([pulls], means)), pulls.sum()

    def slack(n, mean, level):
        return np.log(ceiling / n) - n * stats.entropy([mean, 1 - mean], [level, 1 - level])

    quota = optimize.brentq(slack, 1, ceiling, args=(0.036, 0.042))
    index = optimize.brentq(lambda level: slack(2000, 0.036, level), 0.036, 0.5)
    assert LiveUcb().shares(known)[2] == pytest.approx((quota - 2000) / ceiling, abs=0.005)
    assert LiveUcb().index(known)[2] == pytest.approx(index, rel=1e-3)


def drive(policy, known, decisions):
    """Make decisions that get no reward, and return each arm's part of them."""
    before = known.pulls.copy()
    for _ in range(decisions // 20):
        drawn = 20 * policy.shares(known)
        known.pulls += drawn
        known.periods.pulls[-1] += drawn
    return (known.pulls - before) / decisions


@pytest.mark.parametrize("policy", [LiveUcb(), TopTwo()], ids=str)
@pytest.mark.parametrize("rate", [0, 0.04])
def test_no_herding_while_rewards_are_missing(policy, rate):
    lopsided = statistics(exact([[30, 0, 0]], 0))
    assert drive(policy, lopsided, 3000) == pytest.approx([1 / 3] * 3, abs=0.02)

    history = exact([[1e5, 1e5, 1e5, 0]] * 3 + [[0] * 4], rate * np.array([0.8, 0.9, 1, 0]))
    added = statistics(history, joined_at=np.array([0, 0, 0, 9e5]))
    assert 0.02 < drive(policy, added, 4000)[3] <= 0.6


def test_a_resumed_arm_gets_a_fair_share_until_it_has_had_a_trial():
    counts = exact([[5e4, 1e6]], np.array([0.02, 0.04]))
    resumed = {"joined_at": np.array([1e6, 0])}
    on_trial = statistics(counts, pulls_at_join=np.array([5e4 - 100, 0]), **resumed)
    tried = statistics(counts, pulls_at_join=np.array([5e4 - 1000, 0]), **resumed)
    assert LiveUcb().shares(on_trial)[0] == pytest.approx(0.5)
    assert LiveUcb().shares(tried)[0] == 0


def test_top_two_backs_the_closest_challenger_and_then_the_winner():
    counts = exact([[5000] * 3] * 4, np.array([0.02, 0.045, 0.05]))
    shares = TopTwo().shares(statistics(counts))
    assert 0 < shares[0] < 0.05
    assert shares[1:] == pytest.approx([0.48, 0.48], abs=0.02)
    assert TopTwo().shares(statistics(counts, winner=np.array(2))).tolist() == [0, 0, 1]
