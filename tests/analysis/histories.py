"""Made-up histories, shaped (periods, arms)."""

import numpy as np

from upperhand.analysis.archive import Archive
from upperhand.analysis.periods import each_count
from upperhand.analysis.statistics import Counts, Statistics
from upperhand.analysis.verdict import judge


def sampled(pulls, rates, seed=0, pays=1.0):
    wins = np.random.default_rng(seed).binomial(np.asarray(pulls, dtype=int), rates)
    pays = np.asarray(pays, dtype=float)
    return Counts(np.asarray(pulls, dtype=float), wins * pays, wins * pays**2)


def exact(pulls, rates):
    pulls = np.asarray(pulls, dtype=float)
    return Counts(pulls, pulls * rates, pulls * rates)


def even(periods, rates, pulls=500, **options):
    return sampled(np.full((periods, len(rates)), pulls), rates, **options)


def part(counts, index):
    return each_count(lambda a: a[index], counts)


def folded(counts, archive=None, holdout=None, control=0, low=0.0, high=1.0):
    nobody = np.zeros(counts.pulls.shape[:-1])
    archive = archive or Archive.empty(counts.pulls.shape[-1])
    return archive.fold(counts, holdout or Counts(nobody, nobody, nobody), control, low, high)


def statistics(counts, **changes):
    totals = each_count(lambda a: a.sum(axis=-2), counts)
    arms = counts.pulls.shape[-1]
    zeros = ("trial_pulls", "trial_sums", "lots", "joined_at", "pulls_at_join")
    fields = {name: np.zeros(arms) for name in zeros} | {
        "names": tuple(f"arm{j}" for j in range(arms)),
        "low": 0.0,
        "high": 1.0,
        "active": np.ones(arms, dtype=bool),
        "periods": counts,
    }
    return Statistics(
        pulls=totals.pulls, sums=totals.sums, squares=totals.squares, **fields | changes
    )


def verdict(counts, archive=None, low=0.0, high=1.0, **options):
    """The verdict on these periods; all of them are closed unless an archive is given."""
    defaults = {
        "control": 0,
        "policy_name": "uniform",
        "sequential": False,
        "open_pulls": 0.0,
        "seconds_to_next_close": None,
    }
    archive = archive or folded(counts, low=low, high=high)
    return judge(archive, statistics(counts, low=low, high=high), **defaults | options)
