"""ε-greedy: a yardstick whose regret grows linearly, because it never stops exploring."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from upperhand.analysis.statistics import Floats, Statistics
from upperhand.policies.base import Policy, argmax_shares

Epsilon = Annotated[float, Meta(ge=0, le=1, description="The part of traffic split evenly.")]


class EpsilonGreedy(Policy, tag="epsilon-greedy", frozen=True):
    """Gives each of K arms ε / K, and the other 1 − ε to the best mean, untried arms first."""

    epsilon: Epsilon = 0.1

    def shares(self, stats: Statistics) -> Floats:
        means = np.where(stats.pulls > 0, stats.sums / np.maximum(stats.pulls, 1.0), np.inf)
        even: Floats = stats.active / stats.active.sum(axis=-1, keepdims=True)
        return (1 - self.epsilon) * argmax_shares(means, stats.active) + self.epsilon * even
