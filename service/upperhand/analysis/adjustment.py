"""Period adjustment: take out what moves all arms together, such as a sale or rewards in transit.

The model is sums[p, j] ≈ pulls[p, j] · mean[j] · level[p], on rewards shifted to start at 0.
"""

import numpy as np

from upperhand.analysis.statistics import Floats, Statistics

PASSES = 3
TRUST = 0.1
"""Scales the levels' prior: under 1, since drift that the pooled means absorb goes unseen."""
TINY = 1e-100


def levels(stats: Statistics) -> Floats | None:
    """Each period's rate relative to the usual, shaped (..., periods); None under two periods.

    A level is (observed + k) / (expected + k). The prior weight k follows the evidence of drift,
    Pearson's χ² of the periods' totals: on steady traffic k is large and every level stays near 1,
    so that nothing is lost against pooled counts.
    """
    if stats.periods is None or stats.periods.pulls.shape[-2] < 2:
        return None
    pulls, sums = stats.periods.pulls, stats.periods.sums
    if stats.low:
        sums = sums - stats.low * pulls
    observed = np.maximum(sums.sum(axis=-1), 0)
    earned = np.maximum(sums.sum(axis=-2), 0)
    total = earned.sum(axis=-1, keepdims=True) + TINY
    noise = _variance_over_mean(stats)

    expected = np.einsum("...pk,...k->...p", pulls, earned / (pulls.sum(axis=-2) + TINY))
    misfit = ((observed - expected) ** 2 / (expected + noise)).sum(axis=-1, keepdims=True) / noise
    excess = np.maximum(misfit - (pulls.shape[-2] - 1), 1e-3)
    prior = TRUST * total / excess + noise
    observed += prior
    level: Floats = observed / (expected + prior)
    for _ in range(PASSES - 1):
        means = earned / (np.einsum("...pk,...p->...k", pulls, level) + TINY)
        level = observed / (np.einsum("...pk,...k->...p", pulls, means) + prior)
    return level


def exposure(stats: Statistics) -> Floats:
    """Each arm's pulls weighted by the level of their periods, with the same total as the pulls."""
    level = levels(stats)
    if level is None or stats.periods is None:
        return stats.pulls
    pulls = stats.periods.pulls
    weighted = np.einsum("...pk,...p->...k", pulls, level) + TINY
    weighted = stats.pulls * (weighted / (pulls.sum(axis=-2) + TINY))
    scale = stats.pulls.sum(axis=-1, keepdims=True) / (weighted.sum(axis=-1, keepdims=True) + TINY)
    exposed: Floats = weighted * scale
    return exposed


def adjusted_means(stats: Statistics, exposed: Floats) -> Floats:
    """Each arm's mean as if all had run at the same times; `low` for an untried arm."""
    earned = stats.sums - stats.low * stats.pulls if stats.low else stats.sums
    return np.clip(earned / (exposed + TINY) + stats.low, stats.low, stats.high)


def _variance_over_mean(stats: Statistics) -> Floats:
    """Of a shifted reward, over all arms. It is 1 − rate for clicks, and has the reward's unit."""
    span = stats.high - stats.low
    pulls = stats.pulls.sum(axis=-1, keepdims=True) + TINY
    mean = stats.sums.sum(axis=-1, keepdims=True) / pulls
    variance = stats.squares.sum(axis=-1, keepdims=True) / pulls - mean**2
    noise: Floats = np.maximum(variance / np.maximum(mean - stats.low, TINY), 1e-9 * span)
    return noise
