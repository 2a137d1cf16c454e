"""ψ: a bound on the cumulant generating function of a centred reward, log E exp(λ(X − μ)).

With ψ*(ε) = sup (λε − ψ(λ)), the mean of n rewards exceeds μ + ε with probability at most
exp(−n ψ*(ε)). A policy's index and its regret bound both come from that one inequality.
"""

import math
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from upperhand.analysis.statistics import Floats

Values = Floats | float

FEW = 16
"""Up to this many values, a loop over `math` is faster than numpy's cost per call."""


class Psi(Protocol):
    """Means and deviations are in the reward's own units."""

    def cgf(self, slope: Values, mean: Values) -> Values:
        """ψ(λ) at λ = `slope`."""

    def conjugate(self, deviation: Values, mean: Values) -> Values:
        """ψ*(ε) at ε = `deviation`."""

    def inverse(self, budget: Floats, mean: Floats) -> Floats:
        """The largest ε for which a true mean of `mean` + ε has ψ*(−ε) ≤ `budget`."""

    def envelope(self) -> "SubGaussian":
        """A ψ that is nowhere smaller and is the same for every mean, as the theorem needs."""


@dataclass(frozen=True, slots=True)
class SubGaussian:
    """ψ(λ) = σ²λ² / 2 and ψ*(ε) = ε² / 2σ², whatever the mean."""

    sigma: float

    def cgf(self, slope: Values, mean: Values = 0.0) -> Values:
        return (self.sigma * slope) ** 2 / 2

    def conjugate(self, deviation: Values, mean: Values = 0.0) -> Values:
        return (deviation / self.sigma) ** 2 / 2

    def inverse(self, budget: Floats, mean: Values = 0.0) -> Floats:
        return np.sqrt(budget) * (self.sigma * math.sqrt(2))

    def envelope(self) -> "SubGaussian":
        return self


def hoeffding(low: float, high: float) -> SubGaussian:
    """Hoeffding's lemma: a reward in [low, high] is sub-Gaussian with σ = (high − low) / 2."""
    return SubGaussian(high / 2 - low / 2)


@dataclass(frozen=True, slots=True)
class Bernoulli:
    """The ψ of a reward that is always `low` or `high`, which bounds any other in that range.

    On [0, 1], ψ(λ) = log(1 − μ + μ exp λ) − λμ and ψ*(ε) = kl(μ + ε, μ). An index looks from
    the other side, at how unlikely the sample mean m is if the truth is m + ε: kl(m, m + ε).
    """

    low: float
    high: float

    def cgf(self, slope: Values, mean: Values) -> Values:
        p, scaled = self._rescale(mean), slope * (self.high - self.low)
        cgf: Values = np.log1p(p * np.expm1(scaled)) - scaled * p
        return cgf

    def conjugate(self, deviation: Values, mean: Values) -> Values:
        return kl(self._rescale(mean + deviation), self._rescale(mean))

    def inverse(self, budget: Floats, mean: Floats) -> Floats:
        p = self._rescale(mean)
        return (kl_upper(p, budget) - p) * (self.high - self.low)

    def envelope(self) -> SubGaussian:
        return hoeffding(self.low, self.high)

    def _rescale(self, value: Values) -> Values:
        return (value - self.low) / (self.high - self.low)


def kl(p: Values, q: Values) -> Floats:
    """p log(p/q) + (1 − p) log((1 − p)/(1 − q)), with 0 log 0 = 0."""
    p, q = np.asarray(p, dtype=np.float64), np.asarray(q, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        ones = np.where(p > 0, p * np.log(p / q), 0.0)
        zeros = np.where(p < 1, (1 - p) * (np.log1p(-p) - np.log1p(-q)), 0.0)
    divergence: Floats = np.maximum(ones + zeros, 0.0)
    return divergence


def kl_upper(mean: Values, budget_per_pull: Values) -> Floats:
    """The largest q in [mean, 1] with kl(mean, q) ≤ `budget_per_pull`, to within 1e-10.

    The arguments broadcast. A mean outside [0, 1] counts as the nearer end, a negative budget as 0.
    """
    # The limits keep every logarithm and quotient finite, and move the answer by under 1e-12.
    p = np.minimum(np.maximum(mean, 1e-100), 1 - 1e-16)
    budget = np.minimum(np.maximum(budget_per_pull, 1e-24), 1e3)
    if p.ndim == 1 and p.shape == budget.shape and p.size <= FEW:
        pairs = zip(p.tolist(), budget.tolist(), strict=True)
        return np.array([_solve(*pair, math) for pair in pairs])
    upper: Floats = _solve(p, budget, np)
    return upper


def _solve(p: Any, budget: Any, xp: ModuleType) -> Any:
    """Newton's method on z = log((1 − p) / (1 − q)), for floats (`math`) or arrays (`numpy`).

    kl is convex in z and has no pole, so from Bernstein's upper bound the steps fall to the root.
    """
    rest = 1 - p
    z = budget / rest
    z = z + xp.sqrt(2 * p * z)
    for _ in range(3):
        fall = rest * xp.expm1(-z)  # p − q
        excess = rest * z - p * xp.log1p(-fall / p) - budget
        z = z - excess * (1 - p / fall)  # d kl / dz = (q − p) / q
    return p - rest * xp.expm1(-z)
