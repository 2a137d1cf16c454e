"""The bounds against their formulas, and which policy is held to which."""

from math import exp, log

import numpy as np
import pytest

from upperhand_sim.bounds import even_split, lai_robbins, upper_bound
from upperhand_sim.conditions import Conditions
from upperhand_sim.specs import parse_policy

TWO = Conditions((0.9, 0.8))


def bound(spec, conditions=TWO):
    return upper_bound(parse_policy(spec, conditions.names), conditions)


def at(spec, horizon, conditions=TWO):
    return bound(spec, conditions).at(np.array([float(horizon)]))[0]


@pytest.mark.parametrize(
    ("spec", "leading"),
    [
        ("psi-ucb", 6),
        ("psi-ucb:psi=bernoulli", 6),
        ("psi-ucb:alpha=4", 8),
        ("psi-ucb:psi=subgaussian,sigma=1", 24),
        ("elegant-ucb", 96),
    ],
)
def test_the_bound_is_its_leading_term_and_one_pull(spec, leading):
    assert bound(spec).proven
    assert at(spec, 10_000) == pytest.approx(leading * log(10_000) / 0.1 + 0.1, abs=1e-3)


def test_the_bound_is_in_the_rewards_own_units():
    orders = Conditions((0.9, 0.8), orders=(50, 50), reward_max=50)
    assert at("psi-ucb", 10_000, orders) == pytest.approx(50 * at("psi-ucb", 10_000))


def test_explore_then_exploit_has_its_own_bound():
    trial = 9211
    expected = 0.1 * trial + 0.2 * exp(-0.01 * trial / 8) * (100_000 - 2 * trial)
    assert at("explore-then-exploit:gap=0.1,horizon=100000", 100_000) == pytest.approx(expected)


@pytest.mark.parametrize(
    "spec",
    [
        "psi-ucb:alpha=2",
        "psi-ucb:psi=subgaussian,sigma=0.2",
        "explore-then-exploit:explore=5",
        "live-ucb",
        "uniform",
    ],
)
def test_a_policy_without_a_theorem_borrows_psi_ucbs(spec):
    assert not bound(spec).proven
    assert at(spec, 10_000) == at("psi-ucb", 10_000)


def test_a_small_sigma_is_enough_for_rare_rewards():
    assert bound("psi-ucb:psi=subgaussian,sigma=0.4", Conditions((0.02, 0.01))).proven


@pytest.mark.parametrize("change", [{"delay": 5}, {"swing": 0.1}, {"last_arm_at": 9}])
def test_no_theorem_covers_live_conditions(change):
    assert not bound("psi-ucb", Conditions((0.9, 0.8), **change)).proven


def test_lai_robbins_follows_its_formula():
    kl = 0.8 * log(0.8 / 0.9) + 0.2 * log(2)
    assert lai_robbins(TWO, np.array([1000.0])) == pytest.approx([0.1 * log(1000) / kl])


def test_an_even_split_follows_a_step_and_a_late_arm():
    assert even_split(TWO, 10_000) == pytest.approx(500)
    assert even_split(Conditions((0.9, 0.8), step=0.5, step_at=100), 200) == pytest.approx(7.5)
    assert even_split(Conditions((0.2, 0.4, 0.9), last_arm_at=100), 200) == pytest.approx(10 + 40)
