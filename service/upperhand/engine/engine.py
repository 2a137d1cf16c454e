"""One choose and one reward, each over a list. A single request is a list of one."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from upperhand.contract.problems import Problem
from upperhand.contract.serving import ChooseRequest, Decision, Receipt, RewardRequest
from upperhand.engine import choosing, rewarding
from upperhand.engine.memory import Memory
from upperhand.engine.tokens import experiment_of
from upperhand.store.store import Job, Store

Request = TypeVar("Request")
Result = TypeVar("Result")

PER_SCRIPT = 1000
"""Requests in one script call. More would hold Redis too long for everyone else."""


class Engine:
    """A Problem among the requests keeps its place among the results."""

    def __init__(self, store: Store) -> None:
        self.memory = Memory(store)

    def choose(self, requests: Sequence[ChooseRequest | Problem]) -> list[Decision | Problem]:
        return self._by_experiment(choosing.choose, requests, lambda request: request.experiment)

    def reward(self, requests: Sequence[RewardRequest | Problem]) -> list[Receipt | Problem]:
        return self._by_experiment(
            rewarding.reward,
            requests,
            lambda request: experiment_of(request.decision_id or f"{request.experiment}."),
        )

    def _by_experiment(
        self,
        job: Callable[[Memory, str, list[Request]], Job[Sequence[Result | Problem]]],
        requests: Sequence[Request | Problem],
        name_of: Callable[[Request], str],
    ) -> list[Result | Problem]:
        results: list[Any] = list(requests)
        for start in range(0, len(requests), PER_SCRIPT):
            groups: dict[str, list[int]] = {}
            for at, request in enumerate(requests[start : start + PER_SCRIPT], start):
                if not isinstance(request, Problem):
                    groups.setdefault(name_of(request), []).append(at)
            jobs = [
                job(self.memory, name, [results[at] for at in ats]) for name, ats in groups.items()
            ]
            for ats, outcome in zip(groups.values(), self.memory.store.run_all(jobs), strict=True):
                outcomes = [outcome] * len(ats) if isinstance(outcome, Problem) else outcome
                for at, result in zip(ats, outcomes, strict=True):
                    results[at] = result
        return results
