"""Run a policy on a live service: each run is an experiment, and all of them advance together."""

import heapq
import time
from collections.abc import Callable

import numpy as np

from upperhand.analysis.statistics import Ints
from upperhand.client import Client, Decision
from upperhand.policies.base import REUSE, Policy
from upperhand_sim import experiments
from upperhand_sim.conditions import Conditions
from upperhand_sim.outcome import Outcome, checkpoints


def run(
    client: Client,
    policy: Policy,
    conditions: Conditions,
    horizon: int,
    runs: int,
    seed: int,
    progress: Callable[[int], None] | None = None,
) -> Outcome:
    """Like `in_process.run`. The seed fixes the traffic, but not the service's own draws.

    A sequential policy gets one decision for each experiment in a batch, and its reward before
    the next, which is exactly the textbook algorithm.
    """
    started = time.perf_counter()
    times = checkpoints(horizon)
    regret = np.empty((runs, len(times)))
    # The decision log would only fill the service's memory.
    with experiments.temporary_experiments(client, policy, conditions, runs, log_size=0) as names:
        traffic = _Traffic(client, names, conditions, seed)
        for column, checkpoint in enumerate(times.tolist()):
            while traffic.now < checkpoint:
                traffic.decide(1 if policy.sequential else traffic.block(checkpoint))
                if progress:
                    progress(traffic.now)
            regret[:, column] = traffic.regret
    return Outcome(times, regret, traffic.pulls, time.perf_counter() - started)


class _Traffic:
    def __init__(self, client: Client, names: list[str], conditions: Conditions, seed: int) -> None:
        self._client, self._names, self._conditions = client, names, conditions
        self._rng = np.random.default_rng(seed)
        self._on_the_way: list[tuple[float, str, float]] = []  # a heap of (due, decision, reward)
        self.pulls = np.zeros((len(names), conditions.arms))
        self.regret = np.zeros(len(names))
        self.now = 0

    def block(self, until: int) -> int:
        """The decisions for which the service would reuse its shares anyway, in one batch."""
        added_at = self._conditions.last_arm_at
        since, stop = (0, min(until, added_at)) if self.now < added_at else (added_at, until)
        return max(1, min(int(REUSE * (self.now - since)), stop - self.now))

    def decide(self, count: int) -> None:
        """Make this many decisions in every run, then report the conversions that are due."""
        requests = [{"experiment": name} for name in self._names for _ in range(count)]
        decisions = experiments.succeeded(self._client.choose_batch(requests))
        arms = experiments.positions(decisions, self._conditions).reshape(-1, count)
        for run, chosen in enumerate(arms):
            np.add.at(self.pulls[run], chosen, 1)
            self._convert(decisions[run * count : (run + 1) * count], chosen)
        self.regret += self._conditions.gaps(self.now, self.now + count)[arms].sum(axis=1)
        self.now += count
        self._report_due()
        if self.now == self._conditions.last_arm_at:
            update = {"arms": experiments.arms_at(self._conditions, self.now)}
            for name in self._names:
                self._client.put_experiment(name, update)

    def _convert(self, decisions: list[Decision], arms: Ints) -> None:
        rewards, delays = self._conditions.sample(arms, self.now, self._rng)
        # The service's window is in seconds, so the window in decisions is applied here.
        in_time = (rewards > 0) & (delays <= self._conditions.reward_window)
        for place in np.flatnonzero(in_time).tolist():
            due = self.now + place + float(delays[place])
            conversion = (due, decisions[place].decision_id, float(rewards[place]))
            heapq.heappush(self._on_the_way, conversion)

    def _report_due(self) -> None:
        due = []
        while self._on_the_way and self._on_the_way[0][0] < self.now:
            _, decision_id, reward = heapq.heappop(self._on_the_way)
            due.append({"decision_id": decision_id, "reward": reward})
        experiments.confirm(experiments.succeeded(self._client.reward_batch(due)))
