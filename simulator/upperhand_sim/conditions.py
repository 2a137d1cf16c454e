"""The world that a policy is run in. Time is counted in decisions."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from upperhand.analysis.statistics import Floats, Ints, Mask


@dataclass(frozen=True)
class Conditions:
    means: tuple[float, ...]
    """Each arm's conversion rate. Only conversions are reported."""
    delay: float = 0.0
    """The mean of the exponential wait from a decision to its conversion."""
    window: float | None = None
    """Later conversions are not learned from. None is ten times the longest mean delay."""
    slowness: tuple[float, ...] | None = None
    """Multiplies the delay, arm by arm."""
    swing: float = 0.0
    """All rates are multiplied by 1 + swing · sin(2π t / swing_period)."""
    swing_period: float = 10_000.0
    step: float = 1.0
    """All rates are multiplied by this from decision `step_at` on."""
    step_at: int = 0
    orders: tuple[float, ...] | None = None
    """Each arm's mean order value, before clipping. None makes every conversion a reward of 1."""
    order_spread: float = 0.0
    """The standard deviation of an order's logarithm."""
    reward_max: float = 1.0
    last_arm_at: int = 0
    """The last arm is added at this decision."""

    def __post_init__(self) -> None:
        if len(self.means) < 2 or not all(0 <= mean <= 1 for mean in self.means):
            raise ValueError("means must be two or more rates between 0 and 1")
        for name in ("slowness", "orders"):
            values = getattr(self, name)
            if values is not None and (len(values) != self.arms or not min(values) > 0):
                raise ValueError(f"{name} must have one positive value for each arm")
        for name in ("delay", "window", "step", "step_at", "order_spread", "last_arm_at"):
            if not 0 <= (getattr(self, name) or 0) < math.inf:
                raise ValueError(f"{name} must be a finite number, 0 or more")
        if not (0 <= self.swing <= 1 and self.swing_period > 0):
            raise ValueError("swing must be between 0 and 1, and swing_period positive")
        if max(self.means) * (1 + self.swing) * max(self.step, 1) > 1:
            raise ValueError("the swing or the step takes a rate above 1")
        if not self.reward_max > 0 or (self.orders is None and self.reward_max != 1):
            raise ValueError("reward_max must be positive, and other than 1 only with orders")

    @property
    def arms(self) -> int:
        return len(self.means)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"arm{position}" for position in range(self.arms))

    @property
    def steady(self) -> bool:
        """True if the arms and their rates never change."""
        return self.swing == 0 and self.step == 1 and self.last_arm_at == 0

    @cached_property
    def delays(self) -> Floats:
        """Each arm's mean delay."""
        return np.array([self.delay * factor for factor in self.slowness or (1.0,) * self.arms])

    @cached_property
    def reward_window(self) -> float:
        return float(10 * self.delays.max() if self.window is None else self.window)

    @cached_property
    def values(self) -> Floats:
        """Each arm's expected reward per pull, at level 1."""
        orders = [self._clipped_order(order) for order in self.orders or (1.0,) * self.arms]
        return np.array([mean * order for mean, order in zip(self.means, orders, strict=True)])

    def active(self, time: int) -> Mask:
        """The arms that exist at decision number `time`, counted from 0."""
        return np.arange(self.arms) < self.arms - (time < self.last_arm_at)

    def level(self, start: int, stop: int) -> float:
        """The mean factor on all rates over the decisions start, ..., stop − 1."""
        split = min(max(self.step_at, start), stop)
        return (self._swept(start, split) + self.step * self._swept(split, stop)) / (stop - start)

    def gaps(self, start: int, stop: int) -> Floats:
        """Each arm's regret per pull over those decisions, against the best arm at `start`."""
        gaps: Floats = self.values[self.active(start)].max() - self.values
        return gaps * self.level(start, stop)

    def sample(self, arms: Ints, start: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The rewards (0 for no conversion) and delays of a batch of decisions from `start` on."""
        rates = np.array(self.means)[arms] * self.level(start, start + max(len(arms), 1))
        converted = rng.random(len(arms)) < rates
        return converted * self.sample_orders(arms, rng), rng.exponential(self.delays[arms])

    def sample_orders(self, arms: Ints, rng: np.random.Generator) -> Floats:
        """The reward of one conversion on each of these arms."""
        if self.orders is None:
            return np.ones(len(arms))
        noise = rng.lognormal(-(self.order_spread**2) / 2, self.order_spread, len(arms))
        orders: Floats = np.minimum(np.array(self.orders)[arms] * noise, self.reward_max)
        return orders

    def _swept(self, start: int, stop: int) -> float:
        """The integral of the swing's factor."""
        turn = 2 * math.pi / self.swing_period
        return stop - start + self.swing * (math.cos(turn * start) - math.cos(turn * stop)) / turn

    def _clipped_order(self, mean: float) -> float:
        """E min(order, reward_max) for a log-normal order."""
        spread, top = self.order_spread, self.reward_max
        if spread == 0 or self.orders is None:
            return min(mean, top)
        z = math.log(top / mean) / spread
        below, above = math.erfc((spread / 2 - z) / 2**0.5), math.erfc((z + spread / 2) / 2**0.5)
        return (mean * below + top * above) / 2
