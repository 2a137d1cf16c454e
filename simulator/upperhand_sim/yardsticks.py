"""Policies that exist only in the simulator, for the service's own to be measured against."""

from typing import ClassVar

import msgspec
import numpy as np

from upperhand.analysis.adjustment import adjust
from upperhand.analysis.statistics import Floats, Statistics
from upperhand.policies.base import Policy, argmax_shares
from upperhand.policies.psi import kl_upper
from upperhand.policies.thompson import Thompson, probability_of_best


class AdjustedThompson(Policy, tag="adjusted-thompson", frozen=True):
    """Thompson sampling with `live-ucb`'s period adjustment: exposure in place of pulls."""

    needs_periods: ClassVar[bool] = True

    def shares(self, stats: Statistics) -> Floats:
        exposure, _ = adjust(stats)
        return probability_of_best(stats.sums / stats.high, exposure, stats.active)


class KlUcbPlus(Policy, tag="kl-ucb-plus", frozen=True):
    """Plays the largest q with n kl(m, q) ≤ log(t / n): an argmax cousin of `live-ucb`."""

    sequential: ClassVar[bool] = True

    def shares(self, stats: Statistics) -> Floats:
        pulls = np.maximum(stats.pulls, 1)
        budget = np.log((stats.pulls.sum(axis=-1, keepdims=True) + 1) / pulls) / pulls
        index = kl_upper(stats.sums / stats.high / pulls, budget)
        return argmax_shares(np.where(stats.pulls > 0, index, np.inf), stats.active)


class BatchThompson(Policy, tag="batch-thompson", frozen=True):
    """Thompson sampling run by a scheduled job: a few updates, and a floor under every share."""

    updates: int = 20
    floor: float = 0.01

    def scheduled(self, horizon: int) -> Policy:
        """The policy for one simulation. It remembers its shares between updates."""
        return _Scheduled(max(1, horizon // self.updates), self.floor)


class _Scheduled(Policy, frozen=True):
    interval: int
    floor: float
    held: dict[tuple[int, int], Floats] = msgspec.field(default_factory=dict)

    def shares(self, stats: Statistics) -> Floats:
        update = (int(stats.pulls[0].sum()) // self.interval, int(stats.active.sum()))
        if update not in self.held:
            shares = np.maximum(Thompson().shares(stats), self.floor * stats.active)
            self.held[update] = shares / shares.sum(axis=-1, keepdims=True)
        return self.held[update]
