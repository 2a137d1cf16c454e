"""Choosing for one experiment: draw here, record in Redis, and answer."""

from collections.abc import Container, Sequence
from functools import lru_cache
from random import random
from typing import Any

from upperhand.contract.problems import Problem
from upperhand.contract.serving import ChooseRequest, Decision
from upperhand.engine.drawing import Probe, draw
from upperhand.engine.experiment import Experiment
from upperhand.engine.memory import Memory
from upperhand.engine.plan import Plan
from upperhand.engine.view import View
from upperhand.store import snapshot
from upperhand.store.failures import StoreUnavailable
from upperhand.store.layout import DECISION_EVENT, HELD_OUT, HOLDOUT, REASONS, STICKY, TICKET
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
        # Draws from statistics just read are refused only for a change of configuration:
        # otherwise busy workers could keep making each other stale.
        answers = yield from _attempt(memory, plan, requests, final=fresh)
        if not isinstance(answers, View):
            return answers
        plan, fresh = (yield from _replan(memory, answers)), True
    raise StoreUnavailable("busy")


def _attempt(
    memory: Memory, plan: Plan, requests: list[ChooseRequest], final: bool
) -> Job[Answers | View]:
    """The answers, or a newer view if the plan is stale."""
    view, experiment = plan.view, plan.view.experiment
    audit_arm = int(random() * len(experiment.names))

    def send(draws: bytes) -> Job[View | list[Any]]:
        terms = plan.terms(final, memory.store.link.timeout, audit_arm)
        return memory.call("choose", experiment.name, view, terms, draws)

    repeats: Container[int] = ()
    if len(requests) > plan.first_stage and (probe := Probe(experiment, requests)).peeks:
        reply = yield from send(probe.peeks)
        if isinstance(reply, View):
            return reply
        repeats = probe.repeats(reply[1])
    draws, refused = draw(plan, requests, repeats, audit_arm)
    reply = yield from send(draws)
    if isinstance(reply, View):
        return reply
    _, recorded, plan.sequence, plan.news = reply
    answers: list[Decision | Problem] = [
        _answer(experiment, *event) for event in DECISION_EVENT.iter_unpack(recorded)
    ]
    for at, problem in refused:
        answers.insert(at, problem)
    return answers


def _replan(memory: Memory, view: View) -> Job[Plan]:
    name = view.experiment.name
    if view.periods is None and view.experiment.detail == snapshot.PERIODS:
        view = yield from memory.look(name, snapshot.PERIODS)  # The policy has just changed.
    plan = memory.plans[name] = Plan(view)
    return plan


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
