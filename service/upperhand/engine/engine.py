"""One choose and one reward, each over a list. A single request is a list of one."""

from collections.abc import Sequence
from typing import Any

from upperhand.contract.problems import Problem
from upperhand.contract.serving import ChooseRequest, RewardRequest
from upperhand.engine.choosing import choose
from upperhand.engine.memory import Memory
from upperhand.engine.rewarding import reward
from upperhand.engine.tokens import experiment_of
from upperhand.store.store import Job, Store

PER_SCRIPT = 1000
"""Requests in one script call. More would hold Redis too long for everyone else."""


class Engine:
    def __init__(self, store: Store) -> None:
        self.memory = Memory(store)

    def answer(self, requests: Sequence[ChooseRequest | RewardRequest | Problem]) -> list[Any]:
        """A Decision, a Receipt or a Problem for each. A Problem among them keeps its place."""
        results: list[Any] = list(requests)
        for start in range(0, len(requests), PER_SCRIPT):
            choices: dict[str, list[int]] = {}
            claims: dict[str, list[int]] = {}
            for at, request in enumerate(requests[start : start + PER_SCRIPT], start):
                if isinstance(request, ChooseRequest):
                    choices.setdefault(request.experiment, []).append(at)
                elif isinstance(request, RewardRequest):
                    name = experiment_of(request.decision_id or f"{request.experiment}.")
                    claims.setdefault(name, []).append(at)
            # All share one round trip. Choices go first, or the rewards would make them stale.
            jobs: list[Job[Any]] = [
                job(self.memory, name, [results[at] for at in ats])
                for job, groups in ((choose, choices), (reward, claims))
                for name, ats in groups.items()
            ]
            places = (*choices.values(), *claims.values())
            for ats, outcome in zip(places, self.memory.store.run_all(jobs), strict=True):
                outcomes = [outcome] * len(ats) if isinstance(outcome, Problem) else outcome
                for at, result in zip(ats, outcomes, strict=True):
                    results[at] = result
        return results
