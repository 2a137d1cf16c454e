"""A classic A/B split, which learns nothing."""

from statistics import fmean
from typing import Annotated

import numpy as np
from msgspec import Meta

from upperhand.analysis.statistics import Floats, Statistics
from upperhand.policies.base import Policy

Weight = Annotated[float, Meta(ge=0, le=1e15)]


class Uniform(Policy, tag="uniform", frozen=True, omit_defaults=True):
    """Gives active arm j the share w_j / Σ w, with equal weights unless `weights` names some.

    An arm that `weights` leaves out, such as one added later, gets the mean of those given.
    If every active arm's weight is 0, they share equally.
    """

    weights: dict[str, Weight] | None = None

    def __post_init__(self) -> None:
        if self.weights and not any(self.weights.values()):
            raise ValueError("`weights` are all 0: give at least one arm a positive weight")

    def check_arms(self, names: tuple[str, ...]) -> None:
        if unknown := sorted(set(self.weights or ()) - set(names)):
            raise ValueError(f"`weights` names {unknown[0]!r}, which is not one of the arms")

    def shares(self, stats: Statistics) -> Floats:
        weights = stats.active * 1.0
        if self.weights:
            usual = fmean(self.weights.values())
            given = weights * [self.weights.get(name, usual) for name in stats.names]
            weights = np.where(given.any(axis=-1, keepdims=True), given, weights)
        shares = np.empty_like(stats.pulls)
        shares[...] = weights / weights.sum(axis=-1, keepdims=True)
        return shares
