"""The policy for those who want the answer soonest."""

from typing import ClassVar

import numpy as np

from upperhand.analysis.statistics import Floats, Statistics
from upperhand.policies.base import Policy
from upperhand.policies.standings import standings

EVEN_PART = 0.15
"""Of the challengers' traffic, this much is split evenly. Proof takes pulls made at the same time
as the leader's, which an arm that fell behind before the leader was added would never get."""


class TopTwo(Policy, tag="top-two", frozen=True):
    """Traffic goes to the leader and its closest challengers, then all of it to the proven winner.

    Challenger j has the weight w_j = exp(−z_j² / 2), where z_j is the leader's lead over it in
    standard errors, on period-adjusted means. So the one least clearly beaten gets most. The
    leader has √Σ w_j², which makes the comparisons sharpest: half, against a single challenger.
    """

    needs_periods: ClassVar[bool] = True
    needs_winner: ClassVar[bool] = True

    def shares(self, stats: Statistics) -> Floats:
        now = standings(stats)
        leading = now.leaders > 0
        challengers = stats.active & ~leading
        leader_exposure = (now.exposure * now.leaders).sum(axis=-1, keepdims=True)
        together = now.exposure + leader_exposure + 1e-9
        # z² / 2 of a difference of two means, with the variance taken at their pooled mean.
        middle = (now.exposure * now.means + leader_exposure * now.best) / together
        evidence = now.exposure * now.divergence(middle) * together / (leader_exposure + 1e-9)
        evidence = np.where(challengers, evidence, 1e300)
        tied = leading.sum(axis=-1, keepdims=True) > 1
        least = np.where(tied, 0, evidence.min(axis=-1, keepdims=True))
        weights = np.exp(np.maximum(least - evidence, -50)) * challengers
        count = np.maximum(challengers.sum(axis=-1, keepdims=True), 1)
        even = challengers * weights.sum(axis=-1, keepdims=True) / count
        weights += EVEN_PART * (even - weights)
        leader = np.where(tied, 1, np.sqrt((weights**2).sum(axis=-1, keepdims=True)))
        weights += leading * np.maximum(leader, 1e-9)
        shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
        if stats.winner is None:
            return shares
        won = (np.arange(shares.shape[-1]) == np.asarray(stats.winner)[..., None]) & stats.active
        return np.where(won.any(axis=-1, keepdims=True), won, shares)
