"""Microseconds of CPU to rebuild an experiment's statistics and compute its shares or verdict."""

import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.studies.common import arguments, header, row
from upperhand.analysis.archive import Archive
from upperhand.analysis.periods import period_cap
from upperhand.analysis.statistics import Counts, Statistics
from upperhand.analysis.verdict import judge, proven_winner
from upperhand.policies.base import Policy
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.thompson import Thompson
from upperhand.policies.top_two import TopTwo

POLICIES = {"live-ucb": LiveUcb(), "top-two": TopTwo(), "thompson": Thompson()}


def statistics(archive: Archive, still_open: Counts) -> Statistics:
    periods, zeros = archive.periods_with(still_open), np.zeros(archive.arms)
    totals = (periods.pulls.sum(axis=0), periods.sums.sum(axis=0), periods.squares.sum(axis=0))
    names = ("arm",) * archive.arms
    return Statistics(names, 0, 1, zeros == 0, *totals, zeros, zeros, zeros, zeros, zeros, periods)


def shares(policy: Policy, stored: bytes, still_open: Counts) -> None:
    archive = Archive.loads(stored)
    stats = statistics(archive, still_open)
    if policy.needs_winner:
        stats.winner = proven_winner(archive, stats.active)
    policy.shares(stats)


def verdict(stored: bytes, still_open: Counts) -> None:
    archive = Archive.loads(stored)
    judge(
        archive,
        statistics(archive, still_open),
        control=0,
        policy_name="live-ucb",
        sequential=False,
        open_pulls=0,
        seconds_to_next_close=None,
    )


def main() -> None:
    args = arguments(__doc__, runs=20)
    rng = np.random.default_rng(args.seed)

    def microseconds(job: Callable[[], None]) -> str:
        best = min(timeit.repeat(job, timer=time.process_time, number=args.runs))
        return f"{best / args.runs * 1e6:,.0f}"

    header("experiment", (*(f"`{name}`" for name in POLICIES), "verdict", "archive, bytes"))
    for arms, periods in ((4, 5), (4, period_cap(4)), (1000, period_cap(1000))):
        sums = rng.binomial(500, 0.04, (periods, arms)).astype(float)
        counts = Counts(np.full_like(sums, 500), sums, sums.copy())
        nobody = Counts(*np.zeros((3, periods)))
        stored = Archive.empty(arms).fold(counts, nobody, 0, 0, 1).dumps()
        jobs = [partial(shares, policy, stored, counts) for policy in POLICIES.values()]
        cells = map(microseconds, (*jobs, partial(verdict, stored, counts)))
        row(f"{arms:,} arms, {periods:,} open periods", (*cells, f"{len(stored):,}"))


if __name__ == "__main__":
    main()
