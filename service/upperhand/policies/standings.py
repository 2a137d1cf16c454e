"""Where the arms stand once periods are adjusted for: what `live-ucb` and `top-two` act on."""

from dataclasses import dataclass

import numpy as np

from upperhand.analysis.adjustment import TINY, adjust
from upperhand.analysis.statistics import Floats, Statistics
from upperhand.policies.base import argmax_shares
from upperhand.policies.psi import kl, kl_upper

DOUBT = 1.0
"""How many rewards of an arm's own it takes to trust their size as much as the range."""


@dataclass(slots=True)
class Standings:
    """Arrays are shaped (..., arms), and rewards are divided by the width of their range."""

    exposure: Floats
    means: Floats
    leaders: Floats
    """1 for the active arm with the best mean, shared equally in a tie, and 0 for the rest."""
    best: Floats
    """Shaped (..., 1): the leader's mean."""
    sizes: Floats | None
    """If rewards are never negative: the size of the one reward that gives the same variance."""
    variances: Floats | None
    """If they can be: their variance."""

    def divergence(self, level: Floats) -> Floats:
        """ψ*(level − mean): how fast, per pull, evidence grows that an arm is not at `level`."""
        if self.sizes is None:
            assert self.variances is not None
            return (level - self.means) ** 2 / (2 * self.variances)
        q = np.minimum(np.maximum(level / self.sizes, 1e-15), 1 - 1e-15)
        return kl(np.minimum(self.means / self.sizes, 1), q)

    def upper(self, budget: Floats) -> Floats:
        """The highest level whose divergence is within `budget`."""
        if self.sizes is None:
            assert self.variances is not None
            return self.means + np.sqrt(2 * self.variances * budget)
        return np.maximum(kl_upper(self.means / self.sizes, budget) * self.sizes, self.means)


def standings(stats: Statistics) -> Standings:
    span = stats.high - stats.low
    exposed, means = adjust(stats)
    means /= span
    leaders = argmax_shares(means, stats.active)
    best = np.where(stats.active, means, -np.inf).max(axis=-1, keepdims=True)
    sums, squares = stats.sums / span, stats.squares / span / span
    if stats.low < 0:
        # One made-up reward across the whole range keeps an arm with few pulls in doubt.
        scatter = np.maximum(squares - sums**2 / np.maximum(stats.pulls, 1), 0)
        return Standings(exposed, means, leaders, best, None, (scatter + 0.25) / (stats.pulls + 1))
    return Standings(exposed, means, leaders, best, _sizes(sums, squares, leaders), None)


def _sizes(sums: Floats, squares: Floats, leaders: Floats) -> Floats:
    """Σx² / Σx: a coin that pays this has the arm's mean and variance. It is 1 for clicks.

    An arm might yet pay as much at a time as the leader does. One with few rewards might pay the
    maximum, so its size starts there and moves, geometrically, to the size seen.
    """
    if np.array_equal(sums, squares):
        return np.ones(1)
    seen = np.clip((squares + TINY) / (np.maximum(sums, 0) + TINY), 1e-12, 1)
    rewards = np.maximum(sums, 0) / seen
    seen = np.maximum(seen, (seen * leaders).sum(axis=-1, keepdims=True))
    sizes: Floats = seen ** (rewards / (rewards + DOUBT))
    return sizes
