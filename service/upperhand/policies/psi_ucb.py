"""ψ-UCB: optimism in the face of uncertainty, for any bound ψ on the rewards' tails."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import UNSET, Meta, UnsetType

from upperhand.analysis.statistics import Floats, Statistics
from upperhand.policies.base import Policy, argmax_shares
from upperhand.policies.psi import Bernoulli, Psi, SubGaussian, hoeffding

Alpha = Annotated[float, Meta(gt=0, le=1e6, description="Exploration; the theorem needs over 2.")]
Sigma = Annotated[float, Meta(gt=0, le=1e15, description="Sub-Gaussian scale, in reward units.")]


class Ucb(Policy, frozen=True):
    """Plays the largest index m + (ψ*)⁻¹(α log t / n), untried arms first.

    An arm has n pulls with mean m, and the next decision is number t = 1 + Σ n.
    """

    sequential: ClassVar[bool] = True

    alpha: Alpha = 3.0

    def tail_bound(self, low: float, high: float) -> Psi:
        """The ψ that this policy assumes of rewards in [low, high]."""
        raise NotImplementedError

    def index(self, stats: Statistics) -> Floats:
        pulls = stats.pulls
        all_tried = np.count_nonzero(pulls) == pulls.size
        n = pulls if all_tried else np.maximum(pulls, 1.0)
        # A single row gets a scalar total, as scalar arithmetic costs a fraction of an array's.
        total = pulls.sum(axis=-1, keepdims=True) if pulls.ndim > 1 else sum(pulls.tolist())
        mean = stats.sums / n
        budget = self.alpha * np.log(total + 1) / n
        index = mean + self.tail_bound(stats.low, stats.high).inverse(budget, mean)
        return index if all_tried else np.where(pulls > 0, index, np.inf)

    def shares(self, stats: Statistics) -> Floats:
        return argmax_shares(self.index(stats), stats.active)


class PsiUcb(Ucb, tag="psi-ucb", frozen=True):
    """Plays the largest index m + (ψ*)⁻¹(α log t / n), with a choice of ψ.

    subgaussian: m + √(2σ² α log t / n).
    hoeffding: the same with σ = (max − min) / 2. With α = 4 this is UCB1.
    bernoulli: the largest q with n kl(m, q) ≤ α log t, on rewards rescaled to [0, 1]. With α = 1
    this is kl-UCB.

    Source: Bartlett, Stat 260 / CS 294-102 lectures.
    """

    psi: Literal["hoeffding", "bernoulli", "subgaussian"] = "hoeffding"
    sigma: Sigma | UnsetType = UNSET

    def __post_init__(self) -> None:
        if self.psi == "subgaussian" and self.sigma is UNSET:
            raise ValueError("psi `subgaussian` needs `sigma`, the rewards' scale")
        if self.psi != "subgaussian" and self.sigma is not UNSET:
            raise ValueError("`sigma` goes with psi `subgaussian`: set `psi`, or leave `sigma` out")

    def tail_bound(self, low: float, high: float) -> Psi:
        if self.sigma is not UNSET:
            return SubGaussian(self.sigma)
        return Bernoulli(low, high) if self.psi == "bernoulli" else hoeffding(low, high)
