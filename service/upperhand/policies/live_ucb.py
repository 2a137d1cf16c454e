"""The default policy: ψ-UCB for traffic whose rewards are rare, late and seasonal."""

from typing import ClassVar

import numpy as np

from upperhand.analysis.adjustment import TINY
from upperhand.analysis.statistics import Floats, Statistics
from upperhand.policies.base import Policy
from upperhand.policies.standings import Standings, standings

STARVED = 1 / 30
"""An arm whose quota is below this part of the ceiling makes up its shortfall sooner."""
WRITTEN_OFF = 1 / 100
"""Well below this part of the ceiling, only the pulls made beside the leader's meet a quota."""
TRIAL_REWARDS = 10
"""An added or resumed arm keeps a fair share until the leader would have earned this many."""
CEDED = 0.4
"""The part of its share that a leading newcomer gives the runner-up, falling as evidence grows."""


class LiveUcb(Policy, tag="live-ucb", frozen=True):
    """ψ-UCB on period-adjusted means, with its exploration spread over the coming decisions.

    After t decisions among K arms, an arm with exposure n and adjusted mean m has the index

        the largest q with n · kl(m, q) ≤ log⁺(A / n),  where A = t · max(8 / K^1.5, 1 / K).

    Its quota is the exposure at which that index would fall to the leader's mean m*. With
    d = kl(m, m*) this solves n · d = log(A / n), so it is W(A · d) / d, with Lambert's W. The
    arm's share is (quota − n)⁺ / t, and the leader takes what is left. Arms with very little
    traffic get more, in case they were misjudged. No theorem covers this: docs/live-ucb.md has
    the evidence.
    """

    needs_periods: ClassVar[bool] = True

    def shares(self, stats: Statistics) -> Floats:
        now = standings(stats)
        arms, decisions = _arms_and_decisions(stats)
        ceiling = _ceiling(arms, decisions)
        divergence = now.divergence(now.best)
        quota = ceiling * _lambert_ratio(ceiling * divergence)
        shortfall = np.maximum(quota - _credited(stats, now, ceiling), 0) * stats.active
        shares = shortfall / (decisions * np.minimum(quota / (STARVED * ceiling), 1))
        if stats.joined_at.any():
            return _with_newcomers(stats, now, shares, shortfall)
        return _rest_to_leader(shares, now)

    def index(self, stats: Statistics) -> Floats:
        now = standings(stats)
        exposed = np.maximum(now.exposure, 1e-9)
        budget = np.maximum(np.log(_ceiling(*_arms_and_decisions(stats)) / exposed), 0) / exposed
        index = np.minimum(now.upper(budget) * (stats.high - stats.low), stats.high)
        return np.where(stats.pulls > 0, index, np.inf)


def _arms_and_decisions(stats: Statistics) -> tuple[Floats, Floats]:
    arms = stats.active.sum(axis=-1, keepdims=True)
    return arms, (stats.pulls * stats.active).sum(axis=-1, keepdims=True) + arms


def _ceiling(arms: Floats, decisions: Floats) -> Floats:
    """A: the exposure at which an arm's index has come down to its mean.

    Found by simulation. Half of it fattens the tail of the regret, and twice raises the mean.
    """
    ceiling: Floats = decisions / arms * np.maximum(8 / np.sqrt(arms), 1)
    return ceiling


def _credited(stats: Statistics, now: Standings, ceiling: Floats) -> Floats:
    """The exposure that counts towards an arm's quota.

    An arm that seldom ran beside the leader may only have run in worse times, which no fit can
    see. Before it is written off, it must have lost in the same periods.
    """
    if stats.periods is None:
        return now.exposure
    pulls = stats.periods.pulls
    leader = np.einsum("...pk,...k->...p", pulls, now.leaders)[..., None]
    beside = (pulls * leader / (pulls + leader + TINY)).sum(axis=-2) / (pulls.sum(axis=-2) + TINY)
    credit = np.minimum(beside * (1 + now.exposure / (WRITTEN_OFF * ceiling)), 1)
    credited: Floats = now.exposure * credit
    return credited


def _lambert_ratio(x: Floats) -> Floats:
    """W(x) / x, within 2%, by Winitzki's approximation of Lambert's W."""
    x = np.maximum(x, 1e-12)
    log = np.log1p(x)
    ratio: Floats = log * (1 - np.log1p(log) / (2 + log)) / x
    return ratio


def _rest_to_leader(shares: Floats, now: Standings) -> Floats:
    claimed = shares.sum(axis=-1, keepdims=True)
    total: Floats = shares / np.maximum(claimed, 1) + now.leaders * np.maximum(1 - claimed, 0)
    return total


def _with_newcomers(stats: Statistics, now: Standings, shares: Floats, shortfall: Floats) -> Floats:
    """Shares when arms have been added or resumed."""
    new = (stats.joined_at > 0) & stats.active
    fair = 1 / stats.active.sum(axis=-1, keepdims=True)
    age = np.maximum(stats.pulls.sum(axis=-1, keepdims=True) - stats.joined_at, 1)
    pulls = np.maximum(stats.pulls - stats.pulls_at_join, 0)
    size = 1.0 if now.sizes is None else now.sizes
    on_trial = pulls * np.abs(now.best) < TRIAL_REWARDS * size
    # A newcomer makes up its shortfall at the pace of its own age, but takes no more than half.
    catching_up = np.clip(shortfall / age, on_trial * fair, 0.5)
    shares = _rest_to_leader(np.where(new, catching_up, np.minimum(shares, 0.5)), now)

    # A newcomer that leads has to be compared with the runner-up at the same times: if it took
    # all the traffic, its luck and the period's level could never be told apart.
    others = stats.active & (now.leaders == 0)
    runner_up = np.where(others, now.means, -np.inf).argmax(axis=-1, keepdims=True)
    evidence = pulls * now.divergence(np.take_along_axis(now.means, runner_up, axis=-1))
    ceded = shares * new * now.leaders * others.any(axis=-1, keepdims=True) * CEDED / (1 + evidence)
    receives = np.arange(shares.shape[-1]) == runner_up
    total: Floats = shares - ceded + receives * ceded.sum(axis=-1, keepdims=True)
    return total
