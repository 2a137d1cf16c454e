"""Each textbook policy against figures worked out by hand."""

from math import inf, log, sqrt

import msgspec
import numpy as np
import pytest

from tests.policies.tallies import policy, statistics


@pytest.mark.parametrize(
    ("spec", "width"),
    [
        ({"name": "psi-ucb"}, sqrt(1.5 * log(51) / 10)),
        ({"name": "psi-ucb", "alpha": 4}, sqrt(2 * log(51) / 10)),
        ({"name": "psi-ucb", "psi": "subgaussian", "sigma": 3}, sqrt(54 * log(51) / 10)),
        ({"name": "elegant-ucb"}, sqrt(8 * log(51**3) / 10)),
    ],
)
def test_index_follows_the_formula(spec, width):
    index = policy(**spec).index(statistics([10, 40, 0], [3, 8, 0]))
    assert index == pytest.approx([0.3 + width, 0.2 + width / 2, inf])


@pytest.mark.parametrize("psi", ["hoeffding", "bernoulli"])
def test_index_is_in_the_rewards_own_units(psi):
    pulls, sums = np.array([100, 400]), np.array([30, 80])
    ucb = policy("psi-ucb", psi=psi)
    stretched = ucb.index(statistics(pulls, 60 * sums - 10 * pulls, low=-10, high=50))
    assert stretched == pytest.approx(60 * ucb.index(statistics(pulls, sums)) - 10)


@pytest.mark.parametrize("name", ["psi-ucb", "elegant-ucb"])
def test_untried_arms_go_first_and_share_equally(name):
    assert policy(name).shares(statistics([1, 0, 0], [1, 0, 0])).tolist() == [0, 0.5, 0.5]


def test_explore_then_exploit_takes_turns_and_then_keeps_to_the_trials_best():
    trial = policy("explore-then-exploit", explore=2)
    pulls, played = np.zeros(3), []
    for _ in range(6):
        played.append(trial.shares(statistics(pulls, [0, 0, 0])).argmax())
        pulls[played[-1]] += 1
    assert played == [0, 1, 2, 0, 1, 2]

    later = statistics([2, 900, 2], [1, 2, 0], trial_pulls=[2, 2, 2], trial_sums=[1, 2, 0])
    assert trial.shares(later).tolist() == [0, 1, 0]


def test_explore_then_exploit_breaks_a_tie_by_lot():
    tied = statistics([2, 2, 2], [1, 1, 0], lots=[0.2, 0.6, 0.9])
    assert policy("explore-then-exploit", explore=2).shares(tied).tolist() == [0, 1, 0]


def test_explore_then_exploit_skips_a_paused_arm_and_tries_a_new_one():
    trial = policy("explore-then-exploit", explore=2)
    paused = statistics([2, 2, 0], [0, 1, 0], active=[True, True, False])
    assert trial.shares(paused).tolist() == [0, 1, 0]
    assert trial.shares(statistics([2, 2, 0], [0, 1, 0])).tolist() == [0, 0, 1]


def test_gap_and_horizon_set_the_trial():
    assert policy("explore-then-exploit", gap=0.1, horizon=100_000).trial_size() == 9211


def test_epsilon_greedy_splits_epsilon_among_the_active_arms():
    stats = statistics([10, 10, 10], [1, 5, 9], active=[True, True, False])
    assert policy("epsilon-greedy", epsilon=0.2).shares(stats) == pytest.approx([0.1, 0.9, 0])


@pytest.mark.parametrize(
    ("weights", "active", "shares"),
    [
        (None, [1, 1, 1], [1 / 3, 1 / 3, 1 / 3]),
        ({"c": 1, "b": 2, "a": 5}, [1, 1, 1], [5 / 8, 2 / 8, 1 / 8]),
        ({"a": 5, "b": 3, "c": 1}, [0, 1, 1], [0, 0.75, 0.25]),
        ({"a": 70, "b": 30}, [1, 1, 1], [7 / 15, 3 / 15, 1 / 3]),
        ({"a": 1, "b": 0, "c": 0}, [0, 1, 1], [0, 0.5, 0.5]),
    ],
)
def test_uniform_follows_its_weights(weights, active, shares):
    stats = statistics([9, 9, 9], [0, 0, 9], active=np.array(active, dtype=bool))
    assert policy("uniform", weights=weights).shares(stats) == pytest.approx(shares)


def test_uniform_refuses_a_weight_for_an_unknown_arm():
    with pytest.raises(ValueError, match="'gren'"):
        policy("uniform", weights={"gren": 1}).check_arms(("control", "green"))


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ({"name": "psi-ucb", "alpha": 0}, "alpha"),
        ({"name": "psi-ucb", "alpha": 1e308}, "alpha"),
        ({"name": "psi-ucb", "alpha": float("nan")}, "alpha"),
        ({"name": "psi-ucb", "psi": "cauchy"}, "psi"),
        ({"name": "psi-ucb", "psi": "subgaussian"}, "sigma"),
        ({"name": "psi-ucb", "sigma": 1}, "subgaussian"),
        ({"name": "elegant-ucb", "sigma": 1}, "sigma"),
        ({"name": "epsilon-greedy", "epsilon": 1.5}, "epsilon"),
        ({"name": "explore-then-exploit", "explore": 0}, "explore"),
        ({"name": "explore-then-exploit", "gap": 0.1}, "horizon"),
        ({"name": "explore-then-exploit", "gap": 1e-200, "horizon": 9}, "gap"),
        ({"name": "explore-then-exploit", "explore": 5, "gap": 0.1, "horizon": 9}, "not both"),
        ({"name": "uniform", "weights": {"a": -1}}, "weights"),
        ({"name": "uniform", "weights": {"a": 0}}, "weights"),
    ],
)
def test_a_bad_parameter_is_named(spec, named):
    with pytest.raises(msgspec.ValidationError, match=named):
        policy(**spec)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "spec",
    [
        *(
            {"name": "psi-ucb", "alpha": alpha, **psi}
            for alpha in (5e-324, 1e6)
            for psi in (
                {"psi": "hoeffding"},
                {"psi": "bernoulli"},
                {"psi": "subgaussian", "sigma": 5e-324},
                {"psi": "subgaussian", "sigma": 1e15},
            )
        ),
        {"name": "explore-then-exploit", "gap": 1e-6, "horizon": 10**15},
        {"name": "epsilon-greedy", "epsilon": 5e-324},
        {"name": "uniform", "weights": {"a": 5e-324, "b": 0}},
        {"name": "uniform", "weights": {"a": 1e15, "b": 5e-324}},
    ],
    ids=str,
)
@pytest.mark.parametrize("high", [1e-100, 1, 1e100])
def test_extreme_parameters_still_give_shares(spec, high):
    stats = statistics([1, 1e15, 1e15, 7], np.array([1, 0, 1e15, 3]) * high, high=high)
    extreme = policy(**spec)
    assert extreme.shares(stats).sum() == pytest.approx(1)
    index = extreme.index(stats)
    assert index is None or np.isfinite(index).all()
