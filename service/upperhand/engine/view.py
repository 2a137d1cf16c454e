"""What a worker last saw of an experiment, and the statistics that follow from it."""

from dataclasses import dataclass

import numpy as np

from upperhand.analysis.archive import Archive
from upperhand.analysis.statistics import Floats, Statistics
from upperhand.analysis.verdict import proven_winner
from upperhand.engine.experiment import Experiment
from upperhand.store.layout import State, Total
from upperhand.store.snapshot import Periods, Snapshot


@dataclass(slots=True)
class View:
    experiment: Experiment
    state: State
    now: int
    """Redis's clock at the snapshot, in milliseconds."""
    asked_at: float
    """The worker's monotonic clock just before it asked."""
    totals: Floats | None
    periods: Periods | None
    archive: Archive | None
    archive_until: int
    """The first period that `archive` does not hold, or -1."""

    @classmethod
    def of(cls, name: str, seen: Snapshot, asked_at: float, before: "View | None") -> "View":
        """`before` is the view whose parts the snapshot left out."""
        archive, archive_until = None, -1
        if seen.config is not None:
            experiment = Experiment(name, seen.config, seen.state)
        else:
            assert before is not None
            experiment = before.experiment
            archive, archive_until = before.archive, before.archive_until
        if seen.archive is not None:
            arms, archive_until = seen.state.arms, seen.state.first_period
            archive = (
                Archive.loads(seen.archive).with_arms(arms) if seen.archive else Archive.empty(arms)
            )
        return cls(
            experiment,
            seen.state,
            seen.now,
            asked_at,
            seen.totals,
            seen.periods,
            archive,
            archive_until,
        )

    def column(self, total: Total) -> Floats:
        """One of the totals, for each arm."""
        assert self.totals is not None
        return self.totals[total, 1:]

    def closed_periods(self) -> int:
        """How many of the oldest stored periods can get no more rewards."""
        assert self.periods is not None
        return int((np.maximum.accumulate(self.periods.closes) < self.now).sum())

    def folded(self, periods: int) -> Archive:
        """The archive with that many of the oldest periods folded in."""
        assert self.archive is not None
        assert self.periods is not None
        if not periods:
            return self.archive
        closed, reward = self.periods[:periods], self.experiment.config.reward
        return self.archive.fold(
            closed.arms, closed.holdout, self.experiment.control, reward.min, reward.max
        )

    def statistics(self) -> Statistics:
        """A fresh copy, which the caller may advance."""
        assert self.totals is not None
        experiment, totals = self.experiment, self.totals[:, 1:].copy()
        stats = Statistics(
            names=experiment.names,
            low=experiment.config.reward.min,
            high=experiment.config.reward.max,
            active=experiment.active,
            pulls=totals[Total.PULLS],
            sums=totals[Total.SUM],
            squares=totals[Total.SQUARES],
            trial_pulls=totals[Total.TRIAL_PULLS],
            trial_sums=totals[Total.TRIAL_SUM],
            lots=experiment.lots,
            joined_at=totals[Total.JOINED_AT],
            pulls_at_join=totals[Total.PULLS_AT_JOIN],
        )
        if self.periods is not None and self.archive is not None:
            stats.periods = self.archive.periods_with(self.periods.arms)
            if experiment.config.policy.needs_winner:
                stats.winner = proven_winner(self.folded(self.closed_periods()), experiment.active)
        return stats
