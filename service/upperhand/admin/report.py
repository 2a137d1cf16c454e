"""An experiment as it is shown: in full, or as a line of the list."""

import math
from typing import Any

import msgspec
import numpy as np

from upperhand.admin.experiments import etag
from upperhand.admin.times import timestamp
from upperhand.admin.warnings import Notice, warnings
from upperhand.analysis.statistics import Floats, Statistics
from upperhand.analysis.verdict import Verdict, judge, mean_intervals
from upperhand.contract.config import RewardRange, RunStatus
from upperhand.engine.view import View
from upperhand.policies import AnyPolicy
from upperhand.store.layout import Total


class Tally(msgspec.Struct):
    pulls: int
    reward_sum: float
    mean: float | None


class ArmReport(msgspec.Struct):
    """`low` and `high` are a plain 95% interval for `mean`. Only the verdict survives peeking."""

    name: str
    payload: Any
    paused: bool
    pulls: int
    reward_sum: float
    mean: float | None
    low: float | None
    high: float | None
    index: float | None
    share: float


class Rewards(msgspec.Struct):
    accepted: int
    duplicate: int
    late: int
    clipped: int


class Heading(msgspec.Struct):
    """`pulls` and `reward_sum` are over all arms, without the holdout."""

    name: str
    status: RunStatus
    winner: str | None
    policy: AnyPolicy
    created_at: str
    pulls: int
    reward_sum: float
    warnings: list[Notice]


class Summary(Heading):
    arm_count: int


class Report(Heading, omit_defaults=True):
    """`winner` is the pinned arm; the proven one is in `verdict`."""

    etag: str
    control: str
    reward: RewardRange
    window_seconds: int
    holdout: float
    user_retention_seconds: int
    log_size: int
    arms: list[ArmReport]
    holdout_tally: Tally
    rewards: Rewards
    users: int
    verdict: Verdict
    changes: list[str] | None = None


def _heading(view: View) -> dict[str, Any]:
    config = view.experiment.config
    return {
        "name": view.experiment.name,
        "status": config.status,
        "winner": config.winner,
        "policy": config.policy,
        "created_at": timestamp(view.state.created_at),
        "pulls": int(view.column(Total.PULLS).sum()),
        "reward_sum": float(view.column(Total.SUM).sum()),
        "warnings": list(warnings(view)),
    }


def summary(view: View) -> Summary:
    return Summary(**_heading(view), arm_count=len(view.experiment.names))


def indices_and_shares(view: View, stats: Statistics) -> tuple[list[float | None], list[float]]:
    experiment = view.experiment
    policy, arms = experiment.config.policy, len(experiment.names)
    index = policy.index(stats)
    if experiment.override is None:
        shares = policy.shares(stats)
    else:
        shares = np.eye(1, arms, experiment.default_arm)[0]
    return [None] * arms if index is None else _if_tried(index, stats), shares.tolist()


def report(view: View) -> Report:
    assert view.totals is not None
    config, state, stats = view.experiment.config, view.state, view.statistics()
    means = stats.sums / np.maximum(stats.pulls, 1)
    columns = zip(
        stats.pulls.astype(int).tolist(),
        stats.sums.tolist(),
        *(_if_tried(values, stats) for values in (means, *mean_intervals(stats))),
        *indices_and_shares(view, stats),
        strict=True,
    )
    held_out, held_sum = int(view.totals[Total.PULLS, 0]), float(view.totals[Total.SUM, 0])
    return Report(
        **_heading(view),
        etag=etag(view),
        control=config.control,
        reward=config.reward,
        window_seconds=config.window_seconds,
        holdout=config.holdout,
        user_retention_seconds=config.user_retention_seconds,
        log_size=config.log_size,
        arms=[
            ArmReport(arm.name, arm.payload, arm.paused, *figures)
            for arm, figures in zip(config.arms, columns, strict=True)
        ],
        holdout_tally=Tally(held_out, held_sum, held_sum / held_out if held_out else None),
        rewards=Rewards(state.accepted, state.duplicate, state.late, state.clipped),
        users=state.users,
        verdict=_verdict(view, stats),
    )


def _verdict(view: View, stats: Statistics) -> Verdict:
    assert view.periods is not None
    closed, policy = view.closed_periods(), view.experiment.config.policy
    still_open = view.periods[closed:]
    return judge(
        view.folded(closed),
        stats,
        control=view.experiment.control,
        policy_name=str(policy.__struct_config__.tag),
        sequential=policy.sequential,
        stopped=view.experiment.override is not None,
        open_pulls=float(still_open.arms.pulls.sum()),
        seconds_to_next_close=(still_open.closes[0] - view.now) / 1000 if len(still_open) else None,
    )


def _if_tried(values: Floats, stats: Statistics) -> list[float | None]:
    pairs = zip(values.tolist(), stats.pulls.tolist(), strict=True)
    return [value if pulls and math.isfinite(value) else None for value, pulls in pairs]
