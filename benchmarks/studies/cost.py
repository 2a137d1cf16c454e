"""Microseconds of CPU to rebuild an experiment's statistics and compute its shares or verdict."""

import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.studies.common import arguments, header, row
from tests.analysis import histories
from upperhand.analysis.archive import Archive
from upperhand.analysis.periods import period_cap
from upperhand.analysis.statistics import Counts
from upperhand.analysis.verdict import proven_winner
from upperhand.policies.base import Policy
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.thompson import Thompson
from upperhand.policies.top_two import TopTwo

POLICIES = {"live-ucb": LiveUcb(), "top-two": TopTwo(), "thompson": Thompson()}


def shares(policy: Policy, stored: bytes, still_open: Counts) -> None:
    archive = Archive.loads(stored)
    stats = histories.statistics(archive.periods_with(still_open))
    if policy.needs_winner:
        stats.winner = proven_winner(archive, stats.active)
    policy.shares(stats)


def verdict(stored: bytes, still_open: Counts) -> None:
    archive = Archive.loads(stored)
    histories.verdict(archive.periods_with(still_open), archive, policy_name="live-ucb")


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
        stored = histories.folded(counts).dumps()
        jobs = [partial(shares, policy, stored, counts) for policy in POLICIES.values()]
        cells = map(microseconds, (*jobs, partial(verdict, stored, counts)))
        row(f"{arms:,} arms, {periods:,} open periods", (*cells, f"{len(stored):,}"))


if __name__ == "__main__":
    main()
