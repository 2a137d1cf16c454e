"""One policy's results: what `--json` prints, and what the table and the page are made from."""

from dataclasses import fields
from typing import Any

import msgspec
import numpy as np

from upperhand.policies.base import Policy
from upperhand_sim.bounds import even_split, lai_robbins, upper_bound
from upperhand_sim.conditions import Conditions
from upperhand_sim.guarantee import Verdict, check, estimate
from upperhand_sim.outcome import Outcome


class Curve(msgspec.Struct, frozen=True):
    """Regret at each checkpoint. `low` and `high` are the 95% interval of the mean."""

    times: list[int]
    mean: list[float]
    low: list[float]
    high: list[float]
    p95: list[float]
    bound: list[float]
    lai_robbins: list[float] | None
    even_split: list[float]


class Summary(msgspec.Struct, frozen=True):
    """Figures are at the horizon. An error that a single run cannot give is NaN: null in JSON."""

    policy: str
    parameters: dict[str, Any]
    horizon: int
    runs: int
    seed: int
    verdict: Verdict
    explanation: str
    regret_mean: float
    regret_stderr: float
    regret_p95: float
    added_mean: float
    added_stderr: float
    bound: float
    bound_added: float
    bound_name: str
    bound_proven: bool
    horizon_needed: int | None
    even_split: float
    lai_robbins: float | None
    pulls_mean: list[float]
    decisions_per_second: float
    conditions: dict[str, Any]
    curve: Curve


def summarise(
    label: str, policy: Policy, conditions: Conditions, seed: int, outcome: Outcome
) -> Summary:
    times, regret = outcome.times.astype(float), estimate(outcome.regret)
    bound, lower = upper_bound(policy, conditions), lai_robbins(conditions, times)
    checked = check(bound, conditions, outcome)
    curve = Curve(
        times=outcome.times.tolist(),
        mean=regret.mean.tolist(),
        low=regret.low.tolist(),
        high=regret.high.tolist(),
        p95=np.percentile(outcome.regret, 95, axis=0).tolist(),
        bound=bound.at(times).tolist(),
        lai_robbins=None if lower is None else lower.tolist(),
        even_split=[even_split(conditions, time) for time in outcome.times.tolist()],
    )
    return Summary(
        policy=label,
        parameters=msgspec.to_builtins(policy),
        horizon=curve.times[-1],
        runs=len(outcome.regret),
        seed=seed,
        verdict=checked.verdict,
        explanation=checked.explanation,
        regret_mean=curve.mean[-1],
        regret_stderr=float(regret.stderr[-1]),
        regret_p95=curve.p95[-1],
        added_mean=float(checked.added.mean),
        added_stderr=float(checked.added.stderr),
        bound=curve.bound[-1],
        bound_added=checked.bound_added,
        bound_name=bound.name,
        bound_proven=bound.proven,
        horizon_needed=checked.horizon_needed,
        even_split=curve.even_split[-1],
        lai_robbins=curve.lai_robbins[-1] if curve.lai_robbins else None,
        pulls_mean=outcome.pulls.mean(axis=0).tolist(),
        decisions_per_second=float(outcome.pulls.sum() / outcome.seconds),
        conditions={
            field.name: getattr(conditions, field.name)
            for field in fields(conditions)
            if getattr(conditions, field.name) != field.default
        },
        curve=curve,
    )
