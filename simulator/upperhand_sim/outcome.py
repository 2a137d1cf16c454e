"""What a simulation gives back."""

from dataclasses import dataclass

import numpy as np

from upperhand.analysis.statistics import Floats, Ints, Mask


@dataclass(frozen=True, slots=True)
class Verdicts:
    """The verdict, read every time a period's window closed. Arrays are shaped (runs,)."""

    winner: Ints
    """The first arm ever named, or −1."""
    named_at: Floats
    """The decisions made by then, or inf."""
    covered: Mask
    """True if every lift interval held the true lift at every reading."""


@dataclass(frozen=True, slots=True)
class Outcome:
    times: Ints
    """The checkpoints, in decisions."""
    regret: Floats
    """Shaped (runs, checkpoints): pseudo-regret so far, in the reward's own units."""
    pulls: Floats
    """Shaped (runs, arms), at the horizon."""
    seconds: float
    verdicts: Verdicts | None = None


def checkpoints(horizon: int) -> Ints:
    """About 60 rising times, evenly spaced in log T, among them horizon // 2 and the horizon."""
    spaced = np.rint(np.geomspace(min(10, horizon), horizon, 60)).astype(np.int64)
    return np.unique(np.append(spaced, [max(horizon // 2, 1), horizon]))
