"""What is known about an experiment's arms: the input of every policy and of the verdict."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(slots=True)
class Counts:
    """Pulls, and the sum and sum of squares of their rewards, in the reward's own units."""

    pulls: Floats
    sums: Floats
    squares: Floats


@dataclass(slots=True)
class Statistics:
    """Arrays are shaped (..., arms): no leading axis in the service, one of runs in the simulator.

    An array that is the same for every run may leave the leading axis out.
    """

    names: tuple[str, ...]
    low: float
    """The reward range is [low, high], and includes 0."""
    high: float
    active: Mask
    """False for a paused arm, whose share must be 0. At least one arm is active."""
    pulls: Floats
    sums: Floats
    squares: Floats
    trial_pulls: Floats
    """Pulls made while the arm had fewer of them than `Policy.trial_size`, and their rewards."""
    trial_sums: Floats
    lots: Floats
    """A uniform number per arm, drawn once per run, for ties that must be broken only once."""
    joined_at: Floats
    """The experiment's total pulls when the arm was last added or resumed; 0 from the start."""
    pulls_at_join: Floats
    """The arm's own pulls at that moment."""
    periods: Counts | None = None
    """Shaped (..., periods, arms), oldest first, if the policy `needs_periods`."""
    winner: Ints | None = None
    """Shaped (...): the proven winner's position or -1, if the policy `needs_winner`."""
