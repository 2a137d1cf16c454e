"""Choosing for one experiment: draw here, record in Redis, and answer."""

import math
import time
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from random import random, randrange

from upperhand.contract.problems import Problem
from upperhand.contract.serving import ChooseRequest, Decision
from upperhand.engine.experiment import Experiment
from upperhand.engine.memory import Memory
from upperhand.engine.plan import Plan
from upperhand.engine.view import View
from upperhand.store import snapshot
from upperhand.store.layout import (
    DECISION_EVENT,
    DRAW,
    FORCED,
    HELD_OUT,
    HOLDOUT,
    NO_HASH,
    POLICY,
    REASONS,
    STICKY,
    TICKET,
)
from upperhand.store.link import StoreUnavailable
from upperhand.store.store import Job

ATTEMPTS = 6
Answers = Sequence[Decision | Problem]


def choose(memory: Memory, name: str, requests: list[ChooseRequest]) -> Job[Answers]:
    try:
        return (yield from _record(memory, name, requests))
    except StoreUnavailable:
        if (view := memory.views.get(name)) is None:
            raise
        return [_fall_back(view.experiment, request) for request in requests]


def _record(memory: Memory, name: str, requests: list[ChooseRequest]) -> Job[Answers]:
    plan = memory.plans.get(name)
    fresh = plan is None or plan.is_spent()
    if plan is None or fresh:
        detail = plan.view.experiment.detail if plan else snapshot.PERIODS
        plan = yield from _replan(memory, (yield from memory.look(name, detail)))
    for _ in range(ATTEMPTS):
        view, experiment = plan.view, plan.view.experiment
        audit_arm = randrange(len(experiment.names))
        draws, refused = _draw(plan, requests, audit_arm)
        # Draws from statistics just read are refused only for a change of configuration:
        # otherwise busy workers could keep making each other stale.
        final = fresh or experiment.override is not None
        waited = time.monotonic() - view.asked_at + memory.store.link.timeout
        terms = {
            **plan.terms,
            "most_decisions": math.inf if final else plan.most_decisions,
            "most_news": math.inf if final else plan.most_news(),
            "deadline": view.now + waited * 1000,
            "audit_arm": audit_arm,
        }
        reply = yield from memory.call("choose", name, view, terms, draws)
        if isinstance(reply, View):
            plan, fresh = (yield from _replan(memory, reply)), True
            continue
        _, recorded, plan.sequence, plan.news = reply
        answers: list[Decision | Problem] = [
            _answer(experiment, *event) for event in DECISION_EVENT.iter_unpack(recorded)
        ]
        for at, problem in refused:
            answers.insert(at, problem)
        return answers
    raise StoreUnavailable("busy")


def _replan(memory: Memory, view: View) -> Job[Plan]:
    name = view.experiment.name
    if view.periods is None and view.experiment.detail == snapshot.PERIODS:
        view = yield from memory.look(name, snapshot.PERIODS)  # The policy has just changed.
    plan = memory.plans[name] = Plan(view)
    return plan


def _draw(
    plan: Plan, requests: list[ChooseRequest], audit_arm: int
) -> tuple[bytes, list[tuple[int, Problem]]]:
    """What each request gets unless Redis knows better, and the requests that were refused."""
    experiment = plan.view.experiment
    tokens, holdout, override = experiment.tokens, experiment.config.holdout, experiment.override
    draws, refused = [], []
    drawn: list[int] = []
    stages, stage_ends = plan.stages(drawn), 0.0
    for at, request in enumerate(requests):
        if request.user is None:
            user, held, number = NO_HASH, holdout and random(), random()
        else:
            user, held, number = tokens.user(request.user)
        probability, audited = 1.0, 0.0
        if request.force is not None:
            if request.force not in experiment.positions:
                refused.append((at, _unknown_arm(experiment, request.force)))
                continue
            reason, arm, user = FORCED, experiment.positions[request.force], NO_HASH
        elif override is not None:
            reason, arm = override, experiment.default_arm
        elif held < holdout:
            reason, arm = HOLDOUT, experiment.control
        else:
            if len(drawn) >= stage_ends:
                (shares, cumulative), length = next(stages)
                stage_ends += length
            reason, arm = POLICY, bisect_right(cumulative, number)
            probability, audited = shares[arm], shares[audit_arm]
            if not request.peek:
                drawn.append(arm)
        occasion = (
            NO_HASH if request.request_id is None else tokens.occasion(request.request_id, user)
        )
        draws.append(DRAW.pack(reason, request.peek, arm, probability, audited, user, occasion))
    return b"".join(draws), refused


def _answer(experiment: Experiment, reason: int, ticket: bytes) -> Decision:
    flags, arm, probability = TICKET.unpack(ticket)
    if reason == STICKY:
        if experiment.paused[arm]:
            # Their record stays, so that their reward still goes to the arm that drew them.
            return experiment.uncounted(experiment.default_arm, "paused")
        if flags & HELD_OUT:
            reason = HOLDOUT
    return experiment.decision(arm, ticket, shortest(probability), REASONS[reason])


@lru_cache(maxsize=4096)
def shortest(probability: float) -> float:
    """A ticket holds single precision: show its seven digits, not the noise after them."""
    return float(f"{probability:.7g}")


def _fall_back(experiment: Experiment, request: ChooseRequest) -> Decision:
    if request.force in experiment.positions:
        return experiment.uncounted(experiment.positions[request.force], "forced")
    return experiment.uncounted(experiment.default_arm, "fallback")


def _unknown_arm(experiment: Experiment, arm: str) -> Problem:
    detail = f"`force` is {arm!r}, which is not an arm of {experiment.name!r}."
    return Problem(400, "unknown_arm", detail)
