"""The documented claims, on fewer runs than the studies and so with wider margins."""

import numpy as np
import pytest

from benchmarks.studies.late_arm import takeover
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.psi_ucb import PsiUcb
from upperhand.policies.thompson import Thompson
from upperhand.policies.top_two import TopTwo
from upperhand.policies.uniform import Uniform
from upperhand_sim.conditions import Conditions
from upperhand_sim.in_process import run
from upperhand_sim.scenarios import SCENARIOS

UNLIKE = Conditions((0.1, 0.01), orders=(10, 100), reward_max=100, step=2, step_at=5000)


def regret(policy, scenario, runs=150):
    chosen = SCENARIOS[scenario]
    return run(policy, chosen.conditions, chosen.horizon, runs, seed=1).regret[:, -1].mean()


def verdicts(policy, conditions, horizon, runs=200):
    return run(policy, conditions, horizon, runs, seed=1, verdicts=True).verdicts


@pytest.mark.parametrize(
    ("scenario", "ratio"), [("instant", 1.05), ("long-delay", 0.6), ("halve", 0.8)]
)
def test_live_ucb_loses_less_than_thompson(scenario, ratio):
    assert regret(LiveUcb(), scenario) < ratio * regret(Thompson(), scenario)


def test_a_loose_reward_range_costs_little():
    assert regret(LiveUcb(), "loose-revenue") < 1.3 * regret(LiveUcb(), "revenue")


def test_regret_grows_logarithmically():
    outcome = run(LiveUcb(), Conditions((0.9, 0.8)), 10**7, 200, seed=1)
    mean = outcome.regret.mean(axis=0)
    lai_robbins_slope = 0.1 / (0.8 * np.log(0.8 / 0.9) + 0.2 * np.log(0.2 / 0.1))
    added = mean[-1] - np.interp(10**5, outcome.times, mean)
    assert added == pytest.approx(lai_robbins_slope * np.log(100), rel=0.3)


def test_a_better_arm_added_late_takes_over():
    conditions = SCENARIOS["late-arm"].conditions
    waits, _ = takeover(LiveUcb(), conditions, 1_030_000, runs=100, seed=1)
    assert np.quantile(waits, 0.9) <= 5000


@pytest.mark.parametrize(
    ("policy", "conditions", "horizon"),
    [
        (LiveUcb(), Conditions((0.035,) * 3, swing=0.4), 100_000),
        (Uniform(), Conditions((0.035,) * 2, delay=500, slowness=(1, 4)), 100_000),
        (Thompson(), Conditions((0.035,) * 2, step=0.5, step_at=20_000), 100_000),
        (TopTwo(), Conditions((0.5, 0.5)), 5000),
        (LiveUcb(), UNLIKE, 30_000),
        (PsiUcb(psi="bernoulli"), UNLIKE, 30_000),
    ],
)
def test_equal_arms_seldom_have_a_winner(policy, conditions, horizon):
    read = verdicts(policy, conditions, horizon)
    assert (read.winner >= 0).mean() <= 0.05
    assert read.covered.mean() >= 0.95


def test_a_season_does_not_make_the_worse_arm_the_winner():
    read = verdicts(LiveUcb(), Conditions((0.05, 0.04), step=0.5, step_at=20_000), 200_000)
    assert not (read.winner == 1).any()
    assert read.covered.mean() >= 0.95


def test_top_two_proves_the_best_of_ten_sooner_than_an_even_split():
    conditions = SCENARIOS["ten-arms"].conditions
    ours, even = (verdicts(policy, conditions, 250_000, 80) for policy in (TopTwo(), Uniform()))
    assert set(ours.winner.tolist()) <= {9, -1}
    assert np.median(ours.named_at) < 0.75 * np.median(even.named_at) < np.inf


def test_top_two_proves_an_arm_added_late_against_arms_long_since_beaten():
    conditions = Conditions((0.01, 0.04, 0.04, 0.06), last_arm_at=50_000)
    read = verdicts(TopTwo(), conditions, 100_000, runs=50)
    assert (read.winner == 3).mean() > 0.85


def test_an_early_step_does_not_lock_in_a_worse_arm():
    outcome = run(LiveUcb(), SCENARIOS["double"].conditions, 10**7, 200, seed=1)
    assert outcome.pulls.argmax(axis=-1).tolist() == [3] * 200
