"""The check of the regret guarantee, built so that it can fail."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from upperhand.analysis.statistics import Floats
from upperhand_sim.bounds import Bound, even_split, positive_gaps
from upperhand_sim.conditions import Conditions
from upperhand_sim.outcome import Outcome

Verdict = Literal["holds", "violated", "inconclusive"]

STUDENT = {1: 12.71, 2: 4.31, 3: 3.19, 4: 2.78, 6: 2.45, 9: 2.27, 15: 2.14, 30: 2.05, 99: 1.99}
"""The 97.5% point of Student's t by degrees of freedom; in between, the wider one serves."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over runs, with its 95% interval. From a single run, the errors are NaN."""

    mean: Floats
    stderr: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, slots=True)
class Check:
    verdict: Verdict
    explanation: str
    added: Estimate
    """The regret added over the last doubling of T."""
    bound_added: float
    horizon_needed: int | None
    """Where an even split would pass, the first round horizon at which it would not."""


def estimate(samples: Floats) -> Estimate:
    """Summarise an array shaped (runs, ...)."""
    runs, mean = len(samples), samples.mean(axis=0)
    stderr = samples.std(axis=0, ddof=1) / np.sqrt(runs) if runs > 1 else mean * np.nan
    margin = stderr * STUDENT[max((df for df in STUDENT if df < runs), default=1)]
    return Estimate(mean, stderr, mean - margin, mean + margin)


def check(bound: Bound, conditions: Conditions, outcome: Outcome) -> Check:
    """Hold the mean regret, and what it added over the last doubling of T, to the bound.

    The second test catches linear growth that has not yet reached the bound.
    """
    horizon = int(outcome.times[-1])
    half = int(np.searchsorted(outcome.times, horizon // 2))
    total = estimate(outcome.regret[:, -1])
    added = estimate(outcome.regret[:, -1] - outcome.regret[:, half])
    earlier, limit = bound.at(outcome.times[[half, -1]].astype(float)).tolist()
    # Pulls are whole, so a policy that follows its bound exactly can be one pull of each arm over.
    rounding = positive_gaps(conditions).sum()
    added_limit = limit - earlier + rounding
    even = even_split(conditions, horizon)
    needed = None

    verdict: Verdict = "inconclusive"
    if rounding == 0:
        why = "The arms are equally good, so no policy has any regret."
    elif even <= limit:
        needed = _horizon_needed(bound, conditions, horizon)
        why = (
            "The bound is too loose here to test anything: it would pass an even split, "
            f"which loses {even:,.1f}. "
        ) + (f"Use a horizon of {needed:,} or more." if needed else "No horizon tells them apart.")
    elif total.low > limit + rounding:
        verdict = "violated"
        why = f"The mean regret, {total.mean:,.1f}, is above the bound of {limit:,.1f}."
    elif added.low > added_limit:
        verdict = "violated"
        why = (
            f"Regret grows too fast: the last doubling of T added {added.mean:,.1f}, "
            f"where the bound adds {limit - earlier:,.1f}."
        )
    elif total.high <= limit + rounding and added.high <= added_limit:
        verdict = "holds"
        why = (
            "Regret is within the bound, and grows no faster. "
            f"An even split would lose {even:,.1f}."
        )
    else:
        why = "The 95% interval of the regret, or of its growth, spans the bound. Use more runs."
    return Check(verdict, why, added, limit - earlier, needed)


def _horizon_needed(bound: Bound, conditions: Conditions, horizon: int) -> int | None:
    rounded: list[int] = [digits * 10**power for power in range(14) for digits in range(10, 100)]
    limits = bound.at(np.array(rounded, dtype=float))
    for candidate, limit in zip(rounded, limits, strict=True):
        if candidate > horizon and even_split(conditions, candidate) > limit:
            return candidate
    return None
