import numpy as np
import pytest

from upperhand.policies.explore_then_exploit import ExploreThenExploit
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.uniform import Uniform
from upperhand_sim.conditions import Conditions
from upperhand_sim.in_process import run
from upperhand_sim.outcome import checkpoints
from upperhand_sim.scenarios import SCENARIOS, YARDSTICKS
from upperhand_sim.world import World


def after(policy, conditions, decisions, runs=200):
    world = World(policy, conditions, runs, seed=1, judged=False)
    while world.now < decisions:
        world.step(decisions)
    return world


@pytest.mark.parametrize("window", [None, 300])
def test_conversions_arrive_as_their_delay_and_the_window_say(window):
    conditions = Conditions((0.5, 0.5), delay=200, slowness=(1, 5), window=window)
    known = after(Uniform(), conditions, 2000).stats
    ages = np.minimum(np.arange(2000) + 0.5, conditions.reward_window)
    expected = [0.5 * (1 - np.exp(-ages / delay)).mean() for delay in (200, 1000)]
    assert known.sums.sum(axis=0) / known.pulls.sum(axis=0) == pytest.approx(expected, rel=0.025)


@pytest.mark.parametrize("scenario", ["instant", "delay", "revenue"])
def test_the_periods_add_up_to_the_totals(scenario):
    world = after(LiveUcb(), SCENARIOS[scenario].conditions, 20_000, runs=5)
    for field in ("pulls", "sums", "squares"):
        by_period = getattr(world.ledger.periods(), field)
        assert by_period.sum(axis=1) == pytest.approx(getattr(world.stats, field))


def test_a_late_reward_goes_to_the_period_of_its_decision():
    conditions = Conditions((0.5, 0.5), delay=300, step=0, step_at=1000)
    periods = after(LiveUcb(), conditions, 2500, runs=1).ledger.periods()
    pulls, sums = periods.pulls[0].sum(axis=1), periods.sums[0].sum(axis=1)
    assert sums.sum() > 400
    assert not sums[np.cumsum(pulls) - pulls >= 1000].any()


def test_late_rewards_of_the_trial_still_count_towards_it():
    known = after(ExploreThenExploit(explore=50), Conditions((1, 1), delay=40), 1000, runs=3).stats
    assert (known.trial_pulls == 50).all()
    assert (known.trial_sums >= 49).all()
    assert (known.trial_sums <= 50).all()


def test_regret_follows_the_level_and_the_arms_that_exist():
    conditions = Conditions((0.1, 0.2, 0.3), step=2, step_at=5000, last_arm_at=5000)
    outcome = run(Uniform(), conditions, 10_000, 100, seed=1)
    assert outcome.regret[:, -1].mean() == pytest.approx(5000 * 0.05 + 5000 * 0.2, rel=0.01)
    assert outcome.pulls[:, 2].mean() == pytest.approx(5000 / 3, rel=0.02)


def test_sampled_rewards_have_the_stated_value_after_clipping():
    conditions = Conditions((0.5, 0.5), delay=70, orders=(50, 90), order_spread=1, reward_max=100)
    rewards, delays = conditions.sample(np.ones(200_000, dtype=int), 0, np.random.default_rng(1))
    assert rewards.max() == 100
    assert rewards.mean() == pytest.approx(conditions.values[1], rel=0.01)
    assert delays.mean() == pytest.approx(70, rel=0.01)


def test_the_swing_peaks_a_quarter_of_the_way_round():
    conditions = SCENARIOS["swing"].conditions
    assert conditions.level(2500, 2501) == pytest.approx(1.4)
    assert conditions.level(0, 10_000) == pytest.approx(1)


def test_batch_thompson_holds_its_shares_until_the_first_update():
    outcome = run(YARDSTICKS["batch-thompson"], Conditions((0.9, 0.1)), 20_000, 50, seed=1)
    assert outcome.pulls[:, 1].mean() == pytest.approx(500 + 0.0099 * 19_000, rel=0.02)


def test_a_seed_fixes_the_outcome():
    first, again, other = (
        run(LiveUcb(), SCENARIOS["delay"].conditions, 1000, 5, seed).regret for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize("horizon", [1, 2, 15, 100_001])
def test_checkpoints_rise_to_the_horizon_by_way_of_its_half(horizon):
    times = checkpoints(horizon)
    assert (np.diff(times, prepend=0) > 0).all()
    assert times[-1] == horizon
    assert max(horizon // 2, 1) in times


@pytest.mark.parametrize(
    "changes",
    [{"means": (0.5,)}, {"delay": -1}, {"step": 3}, {"orders": (1,)}, {"reward_max": 5}],
)
def test_impossible_conditions_are_refused(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        Conditions(**{"means": (0.5, 0.4)} | changes)
