"""Conversions that have happened and have not been reported yet."""

import numpy as np

from upperhand.analysis.statistics import Floats, Ints
from upperhand_sim.conditions import Conditions


class Transit:
    """Conversions travel in cohorts, one for each stretch of decisions.

    An entry counts a cohort's conversions in one cell (trial or not, arm, run), so the cost
    follows the number of cells and not of conversions. Those that would miss the window never
    enter.
    """

    def __init__(self, conditions: Conditions, runs: int, rng: np.random.Generator) -> None:
        self._delays, self._window = conditions.delays, conditions.reward_window
        self._arms, self._runs, self._rng = conditions.arms, runs, rng
        # By cohort, and for `waiting` by arm: the fraction of its conversions not yet reported.
        self._starts, self._stops, self._periods = np.zeros((3, 0), dtype=np.int64)
        self._waiting = np.zeros((0, self._arms))
        # By entry; a slot is cohort · arms + arm.
        self._slots, self._cells, self._counts = np.zeros((3, 0), dtype=np.int64)

    def send(self, conversions: Ints, start: int, stop: int, period: int) -> None:
        """Add the conversions, shaped (2, arms, runs), of the decisions start, ..., stop − 1."""
        in_time = -np.expm1(-self._window / self._delays)
        cells = np.flatnonzero(conversions)
        arms = cells // self._runs % self._arms
        counts = self._rng.binomial(conversions.ravel()[cells], in_time[arms])
        self._slots = np.concatenate((self._slots, len(self._starts) * self._arms + arms))
        self._cells = np.concatenate((self._cells, cells))
        self._counts = np.concatenate((self._counts, counts))
        self._starts = np.append(self._starts, start)
        self._stops = np.append(self._stops, stop)
        self._periods = np.append(self._periods, period)
        self._waiting = np.vstack((self._waiting, in_time))

    def receive(self, now: int) -> tuple[Ints, Ints, Ints]:
        """The periods, cells and counts of the conversions reported since the last call."""
        waiting = self._waited(now - self._starts) - self._waited(now - self._stops)
        waiting /= (self._stops - self._starts)[:, None]
        chance = np.clip(1 - waiting / np.maximum(self._waiting, 1e-300), 0, 1)
        arrived = self._rng.binomial(self._counts, chance.ravel()[self._slots])
        some = np.flatnonzero(arrived)
        reported = self._periods[self._slots[some] // self._arms], self._cells[some], arrived[some]

        self._counts -= arrived
        left = np.flatnonzero(self._counts)
        over = int(np.count_nonzero(now - self._stops >= self._window))
        self._slots = self._slots[left] - over * self._arms
        self._cells, self._counts = self._cells[left], self._counts[left]
        self._starts, self._stops = self._starts[over:], self._stops[over:]
        self._periods, self._waiting = self._periods[over:], waiting[over:]
        return reported

    def _waited(self, ages: Ints) -> Floats:
        """The integral of P(a < delay ≤ window) over a from 0 to each age."""
        age = np.minimum(ages, self._window)[:, None]
        too_late = np.exp(-self._window / self._delays)
        integral: Floats = -self._delays * np.expm1(-age / self._delays) - age * too_late
        return integral
