"""Each ψ against its definition, a numerical Legendre transform and exact tails."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from upperhand.policies.psi import FEW, Bernoulli, SubGaussian, hoeffding, kl, kl_upper

PSIS = [SubGaussian(0.3), SubGaussian(2.0), hoeffding(0, 1), Bernoulli(0, 1), Bernoulli(-2, 5)]


@pytest.mark.parametrize("psi", PSIS, ids=str)
@pytest.mark.parametrize("mean", [0.03, 0.5, 0.7])
@pytest.mark.parametrize("deviation", [-0.02, 0.01, 0.25])
def test_conjugate_is_the_legendre_transform(psi, mean, deviation):
    best = optimize.minimize_scalar(lambda slope: psi.cgf(slope, mean) - slope * deviation)
    assert psi.conjugate(deviation, mean) == pytest.approx(-best.fun, rel=1e-6)


@pytest.mark.parametrize("psi", PSIS, ids=str)
def test_inverse_finds_the_true_mean_that_spends_the_budget(psi):
    mean, budget = np.array([0.03, 0.5, 0.9]), np.array([1e-4, 0.3, 0.05])
    deviation = psi.inverse(budget, mean)
    assert (deviation > 0).all()
    assert psi.conjugate(-deviation, mean + deviation) == pytest.approx(budget, rel=1e-7)


@pytest.mark.parametrize("psi", [hoeffding(0, 1), Bernoulli(0, 1)], ids=str)
@pytest.mark.parametrize("mean", [0.03, 0.5, 0.9])
@pytest.mark.parametrize("n", [1, 10, 400])
def test_tail_bound_holds_against_exact_binomial_tails(psi, mean, n):
    successes = np.arange(n + 1)
    deviation = successes / n - mean
    above, below = stats.binom.sf(successes - 1, n, mean), stats.binom.cdf(successes, n, mean)
    tail = np.where(deviation > 0, above, below)
    assert (tail <= np.exp(-n * psi.conjugate(deviation, mean)) * (1 + 1e-9)).all()


@pytest.mark.parametrize("sigma", [0.1, 2.0])
@pytest.mark.parametrize("n", [1, 400])
def test_tail_bound_holds_against_exact_gaussian_tails_and_has_their_exponent(sigma, n):
    stderr = sigma / np.sqrt(n)
    deviation = np.linspace(0, 30, 50) * stderr
    exact = stats.norm.logsf(deviation, scale=stderr)
    bound = -n * SubGaussian(sigma).conjugate(deviation)
    assert (exact <= bound).all()
    assert bound[-1] == pytest.approx(exact[-1], rel=0.01)


def test_the_bernoulli_index_is_never_wider_than_its_envelope():
    psi = Bernoulli(-2, 5)
    mean, budget = np.meshgrid(np.linspace(-2, 5, 30), np.logspace(-6, 2, 30))
    assert (psi.inverse(budget, mean) <= psi.envelope().inverse(budget) + 1e-9).all()


def test_kl_agrees_with_scipy_at_the_ends_too():
    p, q = np.meshgrid([0, 1e-9, 0.3, 1], [0, 1e-9, 0.3, 0.99, 1])
    assert kl(p, q) == pytest.approx(special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q))


def test_kl_upper_agrees_with_bisection_for_few_values_and_for_many():
    ends = np.logspace(-12, -0.4, 25)
    grid = np.meshgrid([0, *ends, *(1 - ends), 1], [*np.logspace(-10, 4, 30), np.inf])
    mean, budget = (values.ravel() for values in grid)
    low, high = mean, np.ones_like(mean)
    for _ in range(70):
        middle = (low + high) / 2
        fits = kl(mean, middle) <= budget
        low, high = np.where(fits, middle, low), np.where(fits, high, middle)

    assert kl_upper(mean, budget) == pytest.approx(low, abs=1e-10)
    few = [kl_upper(mean[i : i + FEW], budget[i : i + FEW]) for i in range(0, mean.size, FEW)]
    assert np.concatenate(few) == pytest.approx(low, abs=1e-10)


def test_kl_upper_without_a_budget_is_the_mean():
    mean = np.array([0, 0.04, 0.5, 1])
    assert kl_upper(mean, 0.0) == pytest.approx(mean, abs=1e-10)
    assert kl_upper(mean, np.full(4, -1.0)) == pytest.approx(mean, abs=1e-10)
