"""The store's bookkeeping of periods, for many runs at once."""

import numpy as np

from upperhand.analysis.archive import Archive
from upperhand.analysis.evidence import against_control, lift_error, proven_winner
from upperhand.analysis.periods import each_count, period_limits
from upperhand.analysis.statistics import Counts, Floats, Ints, Mask
from upperhand_sim.conditions import Conditions
from upperhand_sim.outcome import Verdicts


class Ledger:
    """Seals and folds periods by the service's rules, and reads the verdict if asked to.

    Counts are held as (periods, arms, runs) and handed out transposed: with the runs axis fastest,
    a sum over a few arms is a few long vector additions.
    """

    def __init__(self, conditions: Conditions, runs: int, judged: bool) -> None:
        self._conditions, self._judged = conditions, judged
        self._archive = Archive.empty(conditions.arms)
        pulls, sums, squares = np.zeros((3, 8, conditions.arms, runs))
        self._rows = Counts(pulls, sums, sums if conditions.orders is None else squares)
        self._row_zero = 0  # the number of the period in the first row
        self._oldest = 0  # the number of the oldest open period
        self._ends: list[int] = []  # when each sealed, open period ended
        self._started = 0
        self.current = 0
        self.verdicts = Verdicts(np.full(runs, -1), np.full(runs, np.inf), np.ones(runs, bool))
        self.winner = np.full(runs, -1)

    def add_pulls(self, pulls: Floats) -> None:
        self._rows.pulls[self.current - self._row_zero] += pulls

    def add_rewards(self, sums: Floats, squares: Floats) -> None:
        """Rewards, shaped (arms, runs), for decisions of the current period."""
        self._rows.sums[self.current - self._row_zero] += sums
        if self._rows.squares is not self._rows.sums:
            self._rows.squares[self.current - self._row_zero] += squares

    def add_late_rewards(self, periods: Ints, cells: Ints, sums: Floats, squares: Floats) -> None:
        """Rewards for earlier decisions; a cell is arm · runs + run."""
        places = (periods - self._row_zero) * self._rows.sums[0].size + cells
        np.add.at(self._rows.sums.reshape(-1), places, sums)
        if self._rows.squares is not self._rows.sums:
            np.add.at(self._rows.squares.reshape(-1), places, squares)

    def is_due(self, now: int) -> bool:
        """Whether the current period is long enough to be sealed."""
        arms, window = self._conditions.arms, self._conditions.reward_window
        return now - self._started >= max(period_limits(arms, now, len(self._ends), now, window))

    def seal(self, now: int) -> None:
        self._ends.append(now)
        self._started = now
        self.current += 1
        if self.current - self._row_zero == len(self._rows.pulls):
            first = self._oldest - self._row_zero
            spare = [(0, len(self._ends) + 8), (0, 0), (0, 0)]
            self._rows = each_count(lambda a: np.pad(a[first:], spare), self._rows)
            self._row_zero = self._oldest

    def close(self, now: int, active: Mask) -> None:
        """Fold the periods whose window has closed. Their rewards must all have been added."""
        count = sum(end + self._conditions.reward_window <= now for end in self._ends)
        if count == 0:
            return
        closed = self._view(self._oldest, self._oldest + count)
        self._oldest += count
        del self._ends[:count]
        if not self._judged:
            self._archive = self._archive.merge(closed)
            return
        nobody = np.zeros(closed.pulls.shape[:-1])
        top = self._conditions.reward_max
        self._archive = self._archive.fold(closed, Counts(nobody, nobody, nobody), 0, 0.0, top)
        self._read_verdict(now, active)

    def periods(self) -> Counts:
        return self._archive.periods_with(self._view(self._oldest, self.current + 1))

    def _view(self, first: int, stop: int) -> Counts:
        rows = slice(first - self._row_zero, stop - self._row_zero)
        return each_count(lambda a: a[rows].transpose(2, 0, 1), self._rows)

    def _read_verdict(self, now: int, active: Mask) -> None:
        self.winner = proven_winner(self._archive, active)
        first = (self.winner >= 0) & (self.verdicts.winner < 0)
        self.verdicts.winner[first] = self.winner[first]
        self.verdicts.named_at[first] = now
        values = self._conditions.values
        if values[0] > 0:
            lifts = against_control(self._archive, 0)
            missed = lifts.rejects(values / values[0], lift_error(len(values)))
            self.verdicts.covered[missed.any(axis=-1)] = False
