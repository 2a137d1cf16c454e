"""The verdict of one experiment, as it goes into the report."""

import math

import msgspec
import numpy as np

from upperhand.analysis.adjustment import adjust
from upperhand.analysis.archive import Archive
from upperhand.analysis.comparison import Comparison
from upperhand.analysis.evidence import (
    ERROR,
    against_control,
    against_holdout,
    leads,
    lift_error,
    proven_winner,
)
from upperhand.analysis.explanation import Situation, explain
from upperhand.analysis.statistics import Floats, Statistics

__all__ = ["Gain", "Lift", "Verdict", "judge", "mean_intervals", "proven_winner"]


class Gain(msgspec.Struct, frozen=True):
    """A relative lift (0.1 is +10%) and its interval; None where unknown or unbounded."""

    lift: float | None
    low: float | None
    high: float | None


class Lift(msgspec.Struct, frozen=True):
    """An arm's relative lift over the control, from the periods whose window has closed."""

    arm: str
    lift: float | None
    low: float | None
    high: float | None


class Verdict(msgspec.Struct, frozen=True):
    winner: str | None
    leader: str | None
    explanation: str
    lifts: list[Lift]
    gain_over_even_split: float | None
    """An estimate, in the reward's own units."""
    holdout_gain: Gain | None
    """All the arms' traffic together over the holdout."""


def judge(
    archive: Archive,
    stats: Statistics,
    *,
    control: int,
    policy_name: str,
    sequential: bool,
    open_pulls: float,
    seconds_to_next_close: float | None,
    stopped: bool = False,
) -> Verdict:
    names = stats.names
    archive = archive.with_arms(len(names))
    _, means = adjust(stats)
    winner = int(proven_winner(archive, stats.active))
    leader = winner if winner >= 0 else _leader(stats, means)
    rival, lead = _closest_rival(archive, stats, leader)
    situation = Situation(
        winner=names[winner] if winner >= 0 else None,
        leader=None if leader is None else names[leader],
        rival=rival,
        lead=lead,
        pulls=float(stats.pulls.sum()),
        open_pulls=open_pulls,
        rewarded=bool(stats.squares.any()),
        seconds_to_next_close=seconds_to_next_close,
        policy_name=policy_name,
        sequential=sequential,
        stopped=stopped,
    )
    gains = _gains(against_control(archive, control), lift_error(len(names)), stats.low)
    gains[control] = Gain(0.0, 0.0, 0.0)
    holdout_gain = None
    if archive.holdout.any():
        [holdout_gain] = _gains(against_holdout(archive), ERROR, stats.low)
    return Verdict(
        winner=situation.winner,
        leader=situation.leader,
        explanation=explain(situation),
        lifts=[Lift(name, g.lift, g.low, g.high) for name, g in zip(names, gains, strict=True)],
        gain_over_even_split=_gain_over_even_split(stats, means),
        holdout_gain=holdout_gain,
    )


def mean_intervals(stats: Statistics) -> tuple[Floats, Floats]:
    """A 95% interval for each arm's plain mean: descriptive, and not safe against peeking.

    Agresti and Coull's: about two made-up rewards at each end, then the normal interval. The ends
    are those of the range, drawn in to the size of the rewards seen once there are some.
    """
    z = 1.96
    added = z * z / 2
    size = stats.squares / np.maximum(np.abs(stats.sums), 1e-100)
    size = np.where(stats.squares > 0, size, np.inf)
    bottom, top = np.maximum(stats.low, -size), np.minimum(stats.high, size)
    pulls = stats.pulls + 2 * added
    centre = (stats.sums + added * (bottom + top)) / pulls
    variance = (stats.squares + added * (bottom**2 + top**2)) / pulls - centre**2
    margin = z * np.sqrt(np.maximum(variance, 0) / pulls)
    return np.maximum(centre - margin, stats.low), np.minimum(centre + margin, stats.high)


def _leader(stats: Statistics, means: Floats) -> int | None:
    standing = np.where(stats.active & (stats.pulls > 0), means, -np.inf)
    best = np.flatnonzero(standing == standing.max())
    return int(best[0]) if len(best) == 1 and stats.squares.any() else None


def _closest_rival(
    archive: Archive, stats: Statistics, leader: int | None
) -> tuple[str | None, float]:
    if leader is None or leader not in archive.anchors:
        return None, 0.0
    [lead] = leads(archive, stats.active)[archive.anchors == leader]
    return stats.names[int(lead.argmin())], float(lead.min())


def _gains(comparison: Comparison, error: float, lowest_reward: float) -> list[Gain]:
    ratio = comparison.ratio()
    low, high = comparison.interval(error)
    if lowest_reward == 0:
        low = np.where(np.isnan(ratio), low, np.fmax(low, 0))
    # One side without a single reward is no estimate, unless the interval says something.
    ratio = np.where((ratio == 0) & ~np.isfinite(high), np.nan, ratio)
    rows = (np.stack((ratio, low, high), axis=-1) - 1).tolist()
    return [Gain(*(value if math.isfinite(value) else None for value in row)) for row in rows]


def _gain_over_even_split(stats: Statistics, means: Floats) -> float | None:
    """Each period's rewards, less what the arms then running would have earned on equal shares."""
    if stats.periods is None or not stats.periods.pulls.any():
        return None
    pulls = stats.periods.pulls
    pulled = pulls > 0
    not_yet_paused = stats.active | (np.cumsum(pulled[::-1], axis=0)[::-1] > 0)
    running = (np.cumsum(pulled, axis=0) > 0) & not_yet_paused
    shifted = means - stats.low
    size = pulls.sum(axis=-1)
    even = size * (running @ shifted) / np.maximum(running.sum(axis=-1), 1)
    actual = pulls @ shifted
    earned = stats.periods.sums.sum(axis=-1) - stats.low * size
    return float((earned * (actual - even) / np.where(actual > 0, actual, np.inf)).sum())
