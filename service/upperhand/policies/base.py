"""What a policy is: one function from arm statistics to shares."""

from typing import ClassVar

import msgspec
import numpy as np

from upperhand.analysis.statistics import Floats, Mask, Statistics

REUSE = 0.005
"""Randomised policies' shares are reused until pulls or rewards have grown by this fraction."""


class Policy(msgspec.Struct, tag_field="name", frozen=True, forbid_unknown_fields=True):
    """A policy's fields are its parameters, and its tag is its public name."""

    sequential: ClassVar[bool] = False
    """True if each decision must see the one before it, so that shares are never reused."""
    needs_periods: ClassVar[bool] = False
    needs_winner: ClassVar[bool] = False

    def shares(self, stats: Statistics) -> Floats:
        """Each arm's probability of being chosen next, shaped like `stats.pulls`."""
        raise NotImplementedError

    def index(self, stats: Statistics) -> Floats | None:
        """Each arm's upper confidence bound in reward units (inf if untried), if there is one."""
        return None

    def trial_size(self) -> int:
        """How many of each arm's pulls are tallied apart, in `trial_pulls` and `trial_sums`."""
        return 0

    def check_arms(self, names: tuple[str, ...]) -> None:
        """Raise ValueError, naming the cause, if the parameters do not fit these arms."""


def argmax_shares(scores: Floats, active: Mask) -> Floats:
    """All traffic to the active arm with the highest score, ties shared equally."""
    everyone = np.count_nonzero(active) == active.size
    if not everyone:
        scores = np.where(active, scores, -np.inf)
    best = scores == scores.max(axis=-1, keepdims=True)
    shares: Floats = (best if everyone else best & active).astype(np.float64)
    if np.count_nonzero(best) * scores.shape[-1] > best.size:  # There is a tie in some row.
        shares /= shares.sum(axis=-1, keepdims=True)
    return shares
