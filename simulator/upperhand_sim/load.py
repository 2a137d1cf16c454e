"""The load test: concurrent clients choose and reward, and every count must add up."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec
import numpy as np

from upperhand.analysis.statistics import Floats, Ints
from upperhand.client import Client
from upperhand.policies.base import Policy
from upperhand_sim import experiments
from upperhand_sim.conditions import Conditions
from upperhand_sim.outcome import Outcome, checkpoints


class Latency(msgspec.Struct, frozen=True):
    """Milliseconds for one request, as the client saw it."""

    p50: float
    p95: float
    p99: float
    max: float


class Load(msgspec.Struct, frozen=True):
    clients: int
    batch: int
    decisions: int
    requests: int
    seconds: float
    requests_per_second: float
    latency_ms: dict[str, Latency]
    generator_cpu: float
    """The part of one core that this process used. Near 1, it is the limit and not the service."""
    counts_match: bool
    mismatches: list[str]


@dataclass(frozen=True, slots=True)
class Plan:
    """`runs` experiments, one after another, each with all of the clients on it."""

    horizon: int
    runs: int
    clients: int
    batch: int
    seed: int


def run(
    connect: Callable[[], Client],
    policy: Policy,
    conditions: Conditions,
    plan: Plan,
    progress: Callable[[int], None] | None = None,
) -> tuple[Load, Outcome]:
    """`progress` is called with the number of decisions made so far in all runs together."""
    times, rng = checkpoints(plan.horizon), np.random.default_rng(plan.seed)
    crowds: list[_Crowd] = []
    mismatches: list[str] = []
    with (
        connect() as admin,
        experiments.temporary_experiments(admin, policy, conditions, plan.runs) as names,
    ):
        started, cpu_started = time.perf_counter(), time.process_time()
        for name in names:
            crowds.append(_Crowd(connect, name, conditions, plan, len(crowds), progress))
            crowds[-1].drive(rng)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
        for crowd in crowds:
            mismatches += crowd.audit(admin)

    latencies = {
        "choose": np.concatenate([crowd.choose_seconds for crowd in crowds]),
        "reward": np.concatenate([crowd.reward_seconds for crowd in crowds]),
    }
    requests = sum(map(len, latencies.values()))
    load = Load(
        clients=plan.clients,
        batch=plan.batch,
        decisions=plan.horizon * plan.runs,
        requests=requests,
        seconds=seconds,
        requests_per_second=requests / seconds,
        latency_ms={
            route: Latency(*np.percentile(taken * 1000, [50, 95, 99, 100]).tolist())
            for route, taken in latencies.items()
        },
        generator_cpu=cpu / seconds,
        counts_match=not mismatches,
        mismatches=mismatches,
    )
    gaps = conditions.gaps(0, plan.horizon)
    regret = np.array([np.cumsum(gaps[crowd.arms])[times - 1] for crowd in crowds])
    return load, Outcome(times, regret, np.array([crowd.pulls() for crowd in crowds]), seconds)


@dataclass
class _Crowd:
    """The clients of one experiment, and their own tally of what they sent."""

    connect: Callable[[], Client]
    name: str
    conditions: Conditions
    plan: Plan
    run: int
    progress: Callable[[int], None] | None
    arms: list[int] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    choose_seconds: list[float] = field(default_factory=list)
    reward_seconds: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._unclaimed = self.plan.horizon

    def drive(self, rng: np.random.Generator) -> None:
        with ThreadPoolExecutor(self.plan.clients) as pool:
            try:
                for done in as_completed(
                    [pool.submit(self._visit, own) for own in rng.spawn(self.plan.clients)]
                ):
                    done.result()
            finally:
                self._claim(self.plan.horizon)  # after a failure or Ctrl-C, leaves no work to do

    def pulls(self) -> Floats:
        return np.bincount(self.arms, minlength=self.conditions.arms).astype(float)

    def audit(self, admin: Client) -> list[str]:
        """Every difference between the service's counts and the clients' own."""
        sums = np.bincount(self.arms, self.rewards, self.conditions.arms)
        reported = {arm["name"]: arm for arm in admin.report(self.name)["arms"]}
        return [
            f"Run {self.run + 1}, {arm}: the service has {count} = {reported[arm][count]}, "
            f"and the clients {own:.0f}."
            for count, tally in (("pulls", self.pulls()), ("reward_sum", sums))
            for arm, own in zip(self.conditions.names, tally, strict=True)
            if reported[arm][count] != own
        ]

    def _claim(self, wanted: int) -> int:
        with self._lock:
            claimed = min(wanted, self._unclaimed)
            self._unclaimed -= claimed
        return claimed

    def _visit(self, rng: np.random.Generator) -> None:
        # A connection for each client, so that no latency is a wait for a shared pool.
        with self.connect() as client:
            while count := self._claim(self.plan.batch):
                arms, rewards = self._choose_and_reward(client, count, rng)
                with self._lock:
                    self.arms += arms.tolist()
                    self.rewards += rewards.tolist()
                    if self.progress:
                        self.progress(self.run * self.plan.horizon + len(self.arms))

    def _choose_and_reward(
        self, client: Client, count: int, rng: np.random.Generator
    ) -> tuple[Ints, Floats]:
        single = self.plan.batch == 1
        with _timed(self.choose_seconds):
            decisions = experiments.succeeded(
                [client.choose(self.name)]
                if single
                else client.choose_batch([{"experiment": self.name}] * count)
            )
        arms = experiments.positions(decisions, self.conditions)
        rewards, _ = self.conditions.sample(arms, 0, rng)
        # Zeros are sent too, so that both routes carry the same load.
        requests = [
            {"decision_id": decision.decision_id, "reward": reward}
            for decision, reward in zip(decisions, rewards.tolist(), strict=True)
        ]
        with _timed(self.reward_seconds):
            receipts = experiments.succeeded(
                [client.reward(decisions[0], rewards[0])]
                if single
                else client.reward_batch(requests)
            )
        experiments.confirm(receipts)
        return arms, rewards


@contextmanager
def _timed(seconds: list[float]) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds.append(time.perf_counter() - started)
