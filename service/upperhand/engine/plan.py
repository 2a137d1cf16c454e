"""The shares that a worker draws from, and how long it may go on using them."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from upperhand.analysis.periods import period_cap, period_limits
from upperhand.analysis.statistics import Statistics
from upperhand.engine.view import View
from upperhand.policies.base import REUSE

LEARNS_WITHIN = 0.5
"""Seconds after which even one new reward makes the shares stale."""


class Shares(NamedTuple):
    """As lists, which are quicker than arrays for one draw at a time."""

    of_arm: list[float]
    cumulative: list[float]


class Plan:
    def __init__(self, view: View) -> None:
        self.view = view
        experiment, state = view.experiment, view.state
        self._policy = experiment.config.policy
        self._first: Shares | None = None
        self._most_decisions = state.sequence * (1 + REUSE)
        self.sequence, self.news = state.sequence, state.news
        """As Redis last reported them."""
        self._overridden = experiment.override is not None
        self.first_stage = math.inf if self._overridden else self._stage(state.sequence)
        """How many draws can be made before the shares have to follow them."""

        arms = len(experiment.names)
        age = (view.now - state.started_at) / 1000 if state.sequence else 0.0
        pulls, seconds = period_limits(arms, state.sequence, state.periods, age, state.window)
        self._terms = {
            "revision": experiment.revision,
            "first_period": view.archive_until,
            "detail": experiment.detail,
            "trial_size": min(self._policy.trial_size(), 2**53),
            "period_pulls": int(pulls),
            "period_age": float(seconds) * 1000,
            "period_cap": period_cap(arms),
        }

    def terms(self, final: bool, timeout: float, audit_arm: int) -> dict[str, object]:
        """The arguments of choose.lua. If `final`, only a change of configuration refuses them."""
        final = final or self._overridden
        waited = time.monotonic() - self.view.asked_at + timeout
        return {
            **self._terms,
            "most_decisions": math.inf if final else self._most_decisions,
            "most_news": math.inf if final else self._most_news(),
            "deadline": self.view.now + waited * 1000,
            "audit_arm": audit_arm,
        }

    def _most_news(self) -> float:
        young = time.monotonic() - self.view.asked_at < LEARNS_WITHIN
        return self.view.state.news * (1 + REUSE * young)

    def is_spent(self) -> bool:
        """True if Redis would refuse draws from it, so that asking first saves the attempt."""
        return not self._overridden and (
            self._policy.sequential
            or self.sequence > self._most_decisions
            or self.news > self._most_news()
        )

    def stages(self, drawn: list[int]) -> Iterator[tuple[Shares, float]]:
        """Shares, each with the number of draws it is good for, as the caller fills `drawn`.

        No reward arrives during a batch, so randomised shares only need to follow the pulls, and
        they do so in steps of an eighth.
        """
        stats, counted = None, 0
        if self._first is None:
            stats = self.view.statistics()
            self._first = self._shares(stats)
        shares = self._first
        while True:
            yield shares, self._stage(self.view.state.sequence + counted)
            stats = stats or self.view.statistics()
            self._advance(stats, drawn[counted:])
            shares, counted = self._shares(stats), len(drawn)

    def _stage(self, pulls: int) -> float:
        return 1 if self._policy.sequential else max(32, pulls // 8)

    def _shares(self, stats: Statistics) -> Shares:
        of_arm = self._policy.shares(stats).tolist()
        cumulative = list(accumulate(of_arm))
        # Rounding must not let a draw slip past the last arm that has a share.
        top = cumulative[-1]
        return Shares(of_arm, [math.inf if bound == top else bound for bound in cumulative])

    def _advance(self, stats: Statistics, arms: list[int]) -> None:
        added = np.bincount(arms, minlength=len(stats.names))
        stats.pulls += added
        if size := self._policy.trial_size():
            stats.trial_pulls += np.clip(size - stats.trial_pulls, 0, added)
        if stats.periods is not None and len(stats.periods.pulls):
            stats.periods = replace(stats.periods, pulls=stats.periods.pulls.copy())
            stats.periods.pulls[-1] += added
