"""The check's verdicts, on real simulations and on made-up regret, and the reference values."""

from math import log

import numpy as np
import pytest
from scipy import stats

from tests.simulator.commands import agree, measured
from upperhand.policies.psi_ucb import PsiUcb
from upperhand_sim.bounds import upper_bound
from upperhand_sim.conditions import Conditions
from upperhand_sim.guarantee import check, estimate
from upperhand_sim.outcome import Outcome

TWO = "--means 0.9,0.8"
TEN = "--means .1,.05,.05,.05,.02,.02,.02,.01,.01,.01"


@pytest.mark.parametrize(
    ("policy", "verdict", "exit_code"),
    [
        ("psi-ucb", "holds", 0),
        ("live-ucb", "holds", 0),
        ("explore-then-exploit:gap=0.1,horizon=100000", "holds", 0),
        ("uniform", "violated", 1),
        ("epsilon-greedy", "violated", 1),
        ("explore-then-exploit:explore=1", "violated", 1),
    ],
)
def test_verdicts_at_a_long_horizon(policy, verdict, exit_code):
    result = measured(f"simulate {TWO} --horizon 100000 --runs 50 --policy {policy}")
    assert (result["verdict"], result["exit_code"]) == (verdict, exit_code)


@pytest.mark.parametrize("horizon", [1000, 10_000])
def test_a_short_horizon_is_inconclusive_and_names_one_that_would_do(horizon):
    short = measured(f"simulate {TWO} --horizon {horizon} --runs 20 --policy psi-ucb")
    assert (short["verdict"], short["exit_code"]) == ("inconclusive", 3)
    assert short["horizon_needed"] == 12_000
    assert "12,000" in short["explanation"]


def test_the_horizon_that_was_named_tells_good_from_bad():
    both = measured(f"compare {TWO} --horizon 12000 --policy psi-ucb --policy uniform")
    assert [result["verdict"] for result in both["results"]] == ["holds", "violated"]


def test_live_ucb_holds_at_real_conversion_rates():
    result = measured("simulate --scenario instant --horizon 10000000 --runs 30")
    assert (result["policy"], result["verdict"]) == ("live-ucb", "holds")
    assert not result["bound_proven"]


@pytest.mark.parametrize(
    ("halfway", "final", "verdict"),
    [
        ([100, 100, 100], [120, 121, 122], "holds"),
        ([700, 700, 700], [720, 721, 722], "violated"),
        ([100, 100, 100], [200, 201, 202], "violated"),
        ([600, 680, 700], [600, 680, 700], "inconclusive"),
        ([100, 100, 100], [100, 130, 160], "inconclusive"),
        ([100], [101], "inconclusive"),
    ],
    ids=["under", "over", "linear", "size unsure", "growth unsure", "one run"],
)
def test_both_tests_are_judged_by_their_intervals(halfway, final, verdict):
    conditions = Conditions((0.9, 0.8))
    regret = np.array([halfway, final], dtype=float).T
    outcome = Outcome(np.array([50_000, 100_000]), regret, np.zeros((len(final), 2)), 1.0)
    checked = check(upper_bound(PsiUcb(), conditions), conditions, outcome)
    assert checked.verdict == verdict
    assert checked.bound_added == pytest.approx(6 * log(2) / 0.1, rel=1e-4)


def test_intervals_are_never_narrower_than_students():
    for runs in range(2, 300):
        found = estimate(np.arange(float(runs)))
        assert 1 <= (found.high - found.mean) / found.stderr / stats.t.ppf(0.975, runs - 1) < 1.1


@pytest.mark.parametrize(
    ("arms", "policy", "mean", "stderr"),
    [
        (TWO, "psi-ucb:alpha=4", 87.7, 0.9),
        (TWO, "psi-ucb", 69.5, 0.9),
        (TWO, "psi-ucb:psi=bernoulli", 37.5, 0.7),
        (TWO, "psi-ucb:psi=bernoulli,alpha=1", 15.4, 0.4),
        (TWO, "thompson", 10.3, 0.5),
        (TEN, "psi-ucb", 466.6, 1.3),
        (TEN, "psi-ucb:psi=bernoulli,alpha=1", 113.5, 1.3),
        (TEN, "thompson", 81.5, 1.1),
    ],
)
def test_regret_agrees_with_a_separate_implementation(arms, policy, mean, stderr):
    result = measured(f"simulate {arms} --horizon 10000 --runs 150 --policy {policy}")
    assert agree(result, {"regret_mean": mean, "regret_stderr": stderr, "runs": 200})


def test_kl_ucb_grows_at_about_the_lai_robbins_slope():
    policy = "psi-ucb:psi=bernoulli,alpha=1"
    result = measured(f"simulate --means 0.9,0.5 --horizon 20000 --runs 400 --policy {policy}")
    per_doubling = result["lai_robbins"] * log(2) / log(20_000)
    assert result["added_mean"] == pytest.approx(per_doubling, rel=0.3)
