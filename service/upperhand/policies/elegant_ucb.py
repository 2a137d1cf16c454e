"""Elegant UCB: a preset of ψ-UCB."""

from upperhand.policies.psi import Psi, SubGaussian
from upperhand.policies.psi_ucb import Ucb


class ElegantUcb(Ucb, tag="elegant-ucb", frozen=True):
    """Plays the largest m + √(8 log(1/δ) / n) with δ = t^(−α), which is ψ-UCB with σ = 2.

    Source: Panda, Vendrow and Song's lecture notes, 2018.
    """

    def tail_bound(self, low: float, high: float) -> Psi:
        return SubGaussian(2.0)
