"""Thompson sampling, as shares."""

import numpy as np

from upperhand.analysis.statistics import Floats, Mask, Statistics
from upperhand.policies.base import Policy

CELLS = 48
"""Of the quadrature. A probability comes out within about 0.005 of the exact one."""


class Thompson(Policy, tag="thompson", frozen=True):
    """Each arm's share is the posterior probability that it is the best (Thompson, 1933).

    With rewards rescaled to [0, 1], an arm with n pulls and sum s has the posterior
    Beta(1 + s, 1 + n − s).
    """

    def shares(self, stats: Statistics) -> Floats:
        wins = (stats.sums - stats.low * stats.pulls) / (stats.high - stats.low)
        return probability_of_best(wins, stats.pulls, stats.active)


def probability_of_best(wins: Floats, pulls: Floats, active: Mask) -> Floats:
    """For independent Beta(1 + wins, 1 + pulls − wins), each active one's chance of being largest.

    The integral is taken over log-odds, where each density is a smooth bell. The cells start at
    the highest of the arms' lower limits and widen geometrically, because any arm that lies
    further up is wider too: so one grid serves an untried arm and one with 10⁹ pulls.
    """
    wins = np.clip(wins, 0, pulls)
    a, b = 1 + wins, 1 + pulls - wins
    mode, width = np.log(a / b), np.sqrt(1 / a + 1 / b)
    lower = np.where(active, mode - 5 * width, -np.inf)
    start = lower.max(axis=-1, keepdims=True)
    stop = np.where(active, mode + 5 * width, -np.inf).max(axis=-1, keepdims=True)
    scale = 3 * np.where(lower == start, width, np.inf).min(axis=-1, keepdims=True)
    step = np.log1p((stop - start) / scale) / CELLS
    # Cells run along a new first axis, from the top down.
    stretch = scale * np.exp(np.multiply.outer(np.arange(CELLS)[::-1] + 0.5, step))
    odds = start - scale + stretch

    peak = a * mode - (a + b) * np.log1p(a / b)
    log_height = _stirling_error(a + b) - _stirling_error(a) - _stirling_error(b) - np.log(width)
    log_mass = a * odds
    log_mass -= (a + b) * np.logaddexp(0, odds)
    log_mass -= np.where(active, peak - log_height, np.inf)
    # Single precision is enough once the large terms have cancelled, and much quicker.
    mass = np.exp(np.maximum(log_mass, -60, dtype=np.float32))
    mass *= (stretch * step / np.sqrt(2 * np.pi)).astype(np.float32)

    below = np.maximum(1 - np.cumsum(mass, axis=0), 1e-6)
    # A cell's chance of holding the maximum is shared by the arms' hazards in that cell.
    hazard = np.log1p(mass / below)
    all_below = np.exp(np.log(below).sum(axis=-1, keepdims=True))
    holds_maximum = -np.diff(all_below, axis=0, prepend=np.float32(1))
    hazard *= holds_maximum / hazard.sum(axis=-1, keepdims=True)
    chance = np.maximum(hazard.sum(axis=0, dtype=np.float64), 1e-300) * active
    shares: Floats = chance / chance.sum(axis=-1, keepdims=True)
    return shares


def _stirling_error(x: Floats) -> Floats:
    """log Γ(x) less Stirling's formula, within 0.0003 for x ≥ 1."""
    return 1 / (12 * x + 0.34 / x)
