"""Turning requests into draws: what each one gets, unless Redis has a record of it."""

from bisect import bisect_right
from collections.abc import Container
from random import random

from upperhand.contract.problems import Problem
from upperhand.contract.serving import ChooseRequest
from upperhand.engine.experiment import Experiment
from upperhand.engine.plan import Plan
from upperhand.store.layout import DECISION_EVENT, DRAW, FORCED, HOLDOUT, NO_HASH, POLICY, TICKET


def draw(
    plan: Plan, requests: list[ChooseRequest], repeats: Container[int], audit_arm: int
) -> tuple[bytes, list[tuple[int, Problem]]]:
    """The draws, and the requests that were refused. `repeats` do not advance the shares."""
    experiment = plan.view.experiment
    tokens, holdout, override = experiment.tokens, experiment.config.holdout, experiment.override
    draws, refused = [], []
    drawn: list[int] = []
    stages, stage_ends = plan.stages(drawn), 0.0
    for at, request in enumerate(requests):
        if request.force is not None:
            if (forced := experiment.positions.get(request.force)) is None:
                refused.append((at, _unknown_arm(experiment, request.force)))
            else:
                draws.append(DRAW.pack(FORCED, request.peek, forced, 1, 0, NO_HASH, NO_HASH))
            continue
        if request.user is None:
            user, held, number = NO_HASH, holdout and random(), random()
        else:
            user, held, number = tokens.user(request.user)
        probability, audited = 1.0, 0.0
        if override is not None:
            reason, arm = override, experiment.default_arm
        elif held < holdout:
            reason, arm = HOLDOUT, experiment.control
        else:
            if len(drawn) >= stage_ends:
                (shares, cumulative), length = next(stages)
                stage_ends += length
            reason, arm = POLICY, bisect_right(cumulative, number)
            probability, audited = shares[arm], shares[audit_arm]
            if not request.peek and at not in repeats:
                drawn.append(arm)
        occasion = tokens.occasion(request.request_id, user)
        draws.append(DRAW.pack(reason, request.peek, arm, probability, audited, user, occasion))
    return b"".join(draws), refused


class Probe:
    """Finds the returning users and retries among requests that will advance the shares.

    Redis will not count them, so the draws that follow must not suppose that it has.
    """

    def __init__(self, experiment: Experiment, requests: list[ChooseRequest]) -> None:
        tokens = experiment.tokens
        self._hashes: dict[int, tuple[bytes, bytes]] = {}
        for at, request in enumerate(requests):
            named = request.user is not None or request.request_id is not None
            if named and request.force is None and not request.peek:
                user = NO_HASH if request.user is None else tokens.user(request.user)[0]
                self._hashes[at] = user, tokens.occasion(request.request_id, user)
        self.peeks = b"".join(DRAW.pack(POLICY, 1, 0, 1, 0, *h) for h in self._hashes.values())

    def repeats(self, answers: bytes) -> set[int]:
        """Their positions, given Redis's answers to `peeks`."""
        found, seen = set(), set()
        events = DECISION_EVENT.iter_unpack(answers)
        for (at, (user, occasion)), (reason, ticket) in zip(
            self._hashes.items(), events, strict=True
        ):
            identity = occasion if user == NO_HASH else user
            if reason != POLICY or TICKET.unpack(ticket)[0] or identity in seen:
                found.add(at)
            seen.add(identity)
        return found


def _unknown_arm(experiment: Experiment, arm: str) -> Problem:
    detail = f"`force` is {arm!r}, which is not an arm of {experiment.name!r}."
    return Problem(400, "unknown_arm", detail)
