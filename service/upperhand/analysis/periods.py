"""When a period ends, and how periods are merged for the fit once their number grows."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from upperhand.analysis.statistics import Counts, Floats, Ints

OLD_PERIODS = 20
"""Closed periods are merged down to this many."""
RECENT_PERIODS = 28
"""The fit sees open periods in at most this many groups."""


def period_cap(arms: int) -> int:
    """The most open periods to store: at 24 bytes an arm, 200 KB for 4 arms, 1.5 MB for 1,000."""
    return max(64, int(2048 * min(1.0, 4 / arms) ** 0.63))


def period_limits(
    arms: int, pulls: float, open_periods: int, age: float, window: float
) -> tuple[int, float]:
    """The pulls and the duration that the current period must both reach before it is sealed.

    With R = cap / 5, a period lasts window · (age / window)^¾ / R while the experiment is younger
    than its window, and window / R afterwards. So the first window holds at most 4R periods, short
    ones first, and any later window R. Should the cap come near all the same, after many changes
    of configuration, each period gets an equal part of the room that is left.
    """
    least_pulls = max(10 * arms, min(int(pulls) // 25, 1000))
    if window <= 0:
        return least_pulls, 0.0
    cap = period_cap(arms)
    duration = window * (min(max(age, 0.0), window) / window) ** 0.75 / (cap / 5)
    if open_periods > 0.85 * cap:
        duration = max(duration, window / max(cap - open_periods - 1, 1))
    return least_pulls, float(duration)


def each_count(function: Callable[..., Floats], *counts: Counts) -> Counts:
    """Apply one function to the pulls, to the sums and to the squares."""
    pulls = function(*(c.pulls for c in counts))
    sums = function(*(c.sums for c in counts))
    # The simulator shares one array between sums and squares when rewards are 0 or 1.
    if all(c.squares is c.sums for c in counts):
        return Counts(pulls, sums, sums)
    return Counts(pulls, sums, function(*(c.squares for c in counts)))


def join(earlier: Counts, later: Counts) -> Counts:
    """Two series of periods, one after the other."""
    if earlier.pulls.shape[-2] == 0:
        return later
    if later.pulls.shape[-2] == 0:
        return earlier
    return each_count(lambda a, b: np.concatenate((a, b), axis=-2), earlier, later)


def group(periods: Counts) -> Counts:
    """At most RECENT_PERIODS groups, finest at both ends.

    Shares move fastest in the first periods, and rewards are still missing from the last.
    """
    if periods.pulls.shape[-2] <= RECENT_PERIODS:
        return periods
    starts = _group_starts(periods.pulls.shape[-2])
    return each_count(lambda a: np.add.reduceat(a, starts, axis=-2), periods)


@lru_cache(maxsize=256)
def _group_starts(periods: int) -> Ints:
    reach = np.log(periods)
    edges = periods / (1 + np.exp(np.linspace(reach, -reach, RECENT_PERIODS - 1)))
    return np.unique(np.append(0, np.rint(edges).astype(np.int64)))


def compact(periods: Counts) -> Counts:
    """Merge neighbours until OLD_PERIODS are left, those with the most similar shares first.

    Periods with the same shares tell the fit no more apart than together, whatever their rates.
    """
    while periods.pulls.shape[-2] > OLD_PERIODS:
        periods = _merge_closest(periods)
    return periods


def _merge_closest(periods: Counts) -> Counts:
    size = periods.pulls.sum(axis=-1) + 1e-9
    step = np.diff(periods.pulls / size[..., None], axis=-2)
    # Ward's criterion, with each arm's change of share weighed against its own pulls.
    weight = 1 / (periods.pulls.sum(axis=-2) + 1)
    cost = np.einsum("...pk,...pk,...k->...p", step, step, weight)
    cost /= 1 / size[..., 1:] + 1 / size[..., :-1]
    first = cost.argmin(axis=-1)
    # Built with the runs axis fastest, which is how the simulator lays out its counts.
    offset = np.moveaxis(np.subtract.outer(np.arange(cost.shape[-1]), first), 0, -1)[..., None]
    keep, pull_down = (offset <= 0).astype(float), (offset >= 0).astype(float)
    return each_count(lambda a: a[..., :-1, :] * keep + a[..., 1:, :] * pull_down, periods)
