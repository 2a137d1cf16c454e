"""Rewarding for one experiment: check each claim here, and let Redis count it once."""

from collections.abc import Sequence

from msgspec import UNSET

from upperhand.contract.config import RewardRange
from upperhand.contract.limits import EVENTS_PER_DECISION
from upperhand.contract.problems import Problem, invalid, unknown_decision
from upperhand.contract.serving import Receipt, RewardRequest
from upperhand.engine.choosing import ATTEMPTS
from upperhand.engine.experiment import Experiment
from upperhand.engine.memory import Memory, known
from upperhand.engine.view import View
from upperhand.store import layout, snapshot
from upperhand.store.failures import StoreUnavailable
from upperhand.store.layout import CLAIM, NO_HASH
from upperhand.store.store import Job

Receipts = Sequence[Receipt | Problem]

_NO_TICKET = layout.uncounted_ticket(0)
_OUTCOMES: dict[int, Receipt | Problem] = {
    layout.ACCEPTED: Receipt("accepted"),
    layout.CLIPPED: Receipt("accepted", clipped=True),
    layout.DUPLICATE: Receipt("duplicate"),
    layout.LATE: Receipt("late"),
    layout.IGNORED: Receipt("ignored"),
    layout.TOO_MANY: invalid(
        f"A decision takes at most {EVENTS_PER_DECISION} values of `event_id`. Add up small "
        "rewards before sending them."
    ),
}


def reward(memory: Memory, name: str, requests: list[RewardRequest]) -> Job[Receipts]:
    try:
        return (yield from _record(memory, name, requests))
    except Problem as problem:
        if problem.status != 404:
            raise
        return [unknown_decision() if request.decision_id else problem for request in requests]


def _record(memory: Memory, name: str, requests: list[RewardRequest]) -> Job[Receipts]:
    view = memory.views.get(name) or (yield from memory.look(name, snapshot.CONFIG))
    for _ in range(ATTEMPTS):
        experiment = view.experiment
        claims, refused = [], []
        for at, request in enumerate(requests):
            try:
                claims.append(_claim(experiment, request))
            except Problem as problem:
                refused.append((at, problem.with_traceback(None)))
        # Sent even with no claim left, as a refusal may rest on a stale configuration.
        terms = known(view, snapshot.CONFIG)
        terms["low"], terms["high"] = experiment.config.reward.min, experiment.config.reward.max
        reply = yield from memory.call("reward", name, view, terms, b"".join(claims))
        if isinstance(reply, View):
            view = reply
            continue
        if plan := memory.plans.get(name):
            plan.news = reply[2]
        receipts = [_OUTCOMES[outcome] for outcome in reply[1]]
        for at, refusal in refused:
            receipts.insert(at, refusal)
        return receipts
    raise StoreUnavailable("busy")


def _claim(experiment: Experiment, request: RewardRequest) -> bytes:
    tokens, allowed = experiment.tokens, experiment.config.reward
    ticket, user, event = _NO_TICKET, NO_HASH, NO_HASH
    if request.user is not None:
        user = tokens.user(request.user)[0]
    elif request.decision_id is not None:
        ticket = tokens.ticket(request.decision_id) or _NO_TICKET
        if request.experiment not in (None, experiment.name):
            raise invalid(f"`decision_id` belongs to {experiment.name!r}, not to `experiment`.")
    if allowed.combine == "sum":
        if request.event_id is None:
            raise invalid("`event_id` is required, as this experiment sums a decision's rewards.")
        event = tokens.occasion(request.event_id)
    return CLAIM.pack(ticket, user, event, _amount(request, allowed))


def _amount(request: RewardRequest, allowed: RewardRange) -> float:
    conversions = allowed.min == 0 and allowed.max == 1
    if request.reward is UNSET:
        if conversions:
            return 1.0
        raise invalid(f"`reward` is required, as its range is {allowed.min:g} to {allowed.max:g}.")
    if request.reward < allowed.min or (conversions and request.reward > 1):
        raise Problem(
            400,
            "reward_out_of_range",
            f"`reward` is {request.reward:.15g}, outside {allowed.min:.15g} to {allowed.max:.15g}. "
            "To report such amounts, widen the experiment's `reward` range.",
        )
    return request.reward
