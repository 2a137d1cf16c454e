"""Period adjustment: take out what moves all arms together, such as a sale or rewards in transit.

The model is sums[p, j] ≈ pulls[p, j] · mean[j] · level[p], on rewards shifted to start at 0.
"""

import math
from dataclasses import dataclass

import numpy as np

from upperhand.analysis.statistics import Counts, Floats, Statistics

TINY = 1e-100


@dataclass(frozen=True, slots=True)
class Leaning:
    """How far a fit leans from the periods' own levels towards pooled counts."""

    steadiness: float
    """Scales the levels' prior."""
    passes: int
    most_rewards: float = math.inf
    """The prior stops growing at this many rewards, so a long calm cannot hide an early step."""
    by_period: bool = False
    """The usual level is the periods' mean and not the traffic's, which late periods dominate."""


FOR_SHARES = Leaning(steadiness=0.1, passes=6, most_rewards=1000, by_period=True)
"""Steadiness is under 1, since drift that the pooled means absorb goes unseen."""


def adjust(stats: Statistics) -> tuple[Floats, Floats]:
    """Each arm's exposure and adjusted mean."""
    totals = Counts(stats.pulls, stats.sums, stats.squares)
    return fit(totals, stats.periods, stats.low, stats.high, FOR_SHARES)


def fit(
    totals: Counts, periods: Counts | None, low: float, high: float, leaning: Leaning
) -> tuple[Floats, Floats]:
    """Each arm's exposure, and its mean as if all arms had run at the same times.

    Exposure is an arm's pulls weighted by the level of their periods, scaled so that the arms'
    total is that of the pulls. An untried arm's mean is `low`.
    """
    exposure = totals.pulls
    if periods is not None and periods.pulls.shape[-2] > 1:
        level = _levels(periods, low, _variance_over_mean(totals, low, high), leaning)
        weighted = np.einsum("...pk,...p->...k", periods.pulls, level) + TINY
        weighted = exposure * (weighted / (periods.pulls.sum(axis=-2) + TINY))
        exposure = weighted * (_total(exposure) / (_total(weighted) + TINY))
    earned = totals.sums - low * totals.pulls if low else totals.sums
    return exposure, np.clip(earned / (exposure + TINY) + low, low, high)


def _levels(periods: Counts, low: float, noise: Floats, leaning: Leaning) -> Floats:
    """Each period's rate relative to the usual, by alternating with the arms' means.

    A level is (observed + k) / (expected + k). The prior weight k falls with the evidence of drift,
    Pearson's χ² of the periods' totals: on steady traffic the levels stay near 1, so that little
    is lost against pooled counts.
    """
    pulls = periods.pulls
    sums = periods.sums - low * pulls if low else periods.sums
    observed = np.maximum(sums.sum(axis=-1), 0)
    earned = np.maximum(sums.sum(axis=-2), 0)

    expected = np.einsum("...pk,...k->...p", pulls, earned / (pulls.sum(axis=-2) + TINY))
    misfit = _total((observed - expected) ** 2 / (expected + noise)) / noise
    excess = np.maximum(misfit - (pulls.shape[-2] - 1), 1e-3)
    prior = leaning.steadiness * np.minimum(_total(earned), leaning.most_rewards * noise) / excess
    prior += noise
    observed += prior
    level: Floats = observed / (expected + prior)
    for _ in range(leaning.passes - 1):
        if leaning.by_period:
            level *= level.shape[-1] / _total(level)
        means = earned / (np.einsum("...pk,...p->...k", pulls, level) + TINY)
        level = observed / (np.einsum("...pk,...k->...p", pulls, means) + prior)
    return level


def _variance_over_mean(totals: Counts, low: float, high: float) -> Floats:
    """Of a shifted reward, over all arms. It is 1 − rate for clicks, and has the reward's unit."""
    pulls = _total(totals.pulls) + TINY
    mean = _total(totals.sums) / pulls
    variance = _total(totals.squares) / pulls - mean**2
    floor = 1e-9 * (high - low) + TINY
    noise: Floats = np.maximum(variance / np.maximum(mean - low, floor), floor)
    return noise


def _total(values: Floats) -> Floats:
    total: Floats = values.sum(axis=-1, keepdims=True)
    return total
