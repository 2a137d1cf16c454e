"""Choosing and rewarding, written once for both clients."""

import logging
import os
import ssl
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, TypedDict, Unpack
from uuid import UUID

from .background import EXIT_GRACE, OnDrop, RewardQueue
from .drivers import BlockingDriver, http_options
from .errors import Unavailable, UpperhandError
from .outage import Breaker, ShownArms
from .results import DEFAULT_ID, Decision, Json, Receipt
from .wire import Endpoint, Operation, encode, present

log = logging.getLogger("upperhand.client")

User = str | int | UUID
IGNORED = Receipt("ignored")


class RewardFields(TypedDict, total=False):
    experiment: str | None
    user: User | None
    event_id: str | None


class Serving:
    def __init__(
        self,
        url: str,
        key: str | None = None,
        *,
        timeout: float = 10.0,
        deadline: float = 0.3,
        retries: int = 2,
        strict: bool = True,
        cache_size: int = 10_000,
        queue_size: int = 10_000,
        on_drop: OnDrop | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        """
        timeout: seconds for a call, retries included.
        deadline: the same for a `choose` that has a default. It leaves room for the 250 ms in
            which a service without its store sends a fallback.
        strict: whether a `choose` that has a default raises on the caller's own mistake, such
            as a wrong key. If not, it logs an error and returns the default.
        cache_size: how many users' arms to remember for an outage.
        queue_size: how many rewards `reward_later` may hold.
        on_drop: called with each queued reward that is given up, and the reason.
        """
        self._endpoint = Endpoint(url, key, timeout, retries)
        self._http_options = http_options(self._endpoint.url, tls)
        self._blocking = blocking = BlockingDriver(self._http_options)
        self._deadline = deadline
        self._strict = strict
        self._shown = ShownArms(cache_size)
        self._breaker = Breaker()
        sender = Endpoint(url, key, EXIT_GRACE, retries=0)  # the queue does its own retrying
        self._queue = RewardQueue(
            lambda rewards: blocking.run(sender.batch("/reward/batch", rewards, Receipt.from_json)),
            queue_size,
            on_drop,
        )

    @property
    def dropped_rewards(self) -> int:
        """How many rewards from `reward_later` this process has given up."""
        return self._queue.dropped

    def reward_later(
        self,
        decision: Decision | str | None = None,
        reward: SupportsFloat | None = None,
        **fields: Unpack[RewardFields],
    ) -> None:
        """Like `reward`, but return at once and send it in the background, through any outage."""
        body = _reward_body(decision, reward, fields)
        encode(body)  # raises here, where the caller can see it
        if not self._is_for_default(body):
            self._queue.put(body)

    def _choose(
        self,
        experiment: str,
        *,
        user: User | None = None,
        default: str | None = None,
        request_id: str | None = None,
        force: str | None = None,
        peek: bool = False,
    ) -> Operation[Decision]:
        """Choose an arm.

        With `default`, an arm's name, the call keeps to the short deadline, and in an outage
        returns the user's cached arm or else the default. Without, it raises `Unavailable`.
        """
        body = present(
            experiment=experiment, user=user, request_id=request_id, force=force, peek=peek or None
        )
        decision = None
        if default is None or self._breaker.allows():
            try:
                decision = yield from self._endpoint.call(
                    "POST",
                    "/choose",
                    lambda response: Decision.from_json(response.json()),
                    encode(self._safe_to_retry(body)),
                    timeout=None if default is None else self._deadline,
                )
                self._breaker.succeeded()
            except UpperhandError as error:
                if default is None or (self._strict and not isinstance(error, Unavailable)):
                    raise
                if isinstance(error, Unavailable):
                    self._breaker.failed(error)
                else:
                    self._shown.forget(experiment, user)
                    log.error("Upperhand refused to choose for %r: %s", experiment, error)
        if decision is None:
            assert default is not None
            decision = Decision(experiment, default, None, DEFAULT_ID, 1.0, "default")
        return self._settle(body, decision)

    def _choose_batch(
        self, requests: Iterable[Mapping[str, Any]]
    ) -> Operation[list[Decision | UpperhandError]]:
        """Choose for each request, a mapping of the fields of `POST /choose`."""
        bodies = [self._safe_to_retry(dict(request)) for request in requests]
        results = yield from self._endpoint.batch("/choose/batch", bodies, Decision.from_json)
        return [
            self._settle(body, result) if isinstance(result, Decision) else result
            for body, result in zip(bodies, results, strict=True)
        ]

    def _reward(
        self,
        decision: Decision | str | None = None,
        reward: SupportsFloat | None = None,
        **fields: Unpack[RewardFields],
    ) -> Operation[Receipt]:
        """Reward a decision or its id, or else the `user` of an `experiment`."""
        body = _reward_body(decision, reward, fields)
        if self._is_for_default(body):
            return IGNORED
        return (
            yield from self._endpoint.call(
                "POST", "/reward", lambda response: Receipt.from_json(response.json()), encode(body)
            )
        )

    def _reward_batch(
        self, requests: Iterable[Mapping[str, Any]]
    ) -> Operation[list[Receipt | UpperhandError]]:
        """Send each request, a mapping of the fields of `POST /reward`."""
        bodies = [None if self._is_for_default(r) else _with_event_id(r) for r in requests]
        sent = [body for body in bodies if body]
        results = iter((yield from self._endpoint.batch("/reward/batch", sent, Receipt.from_json)))
        return [next(results) if body else IGNORED for body in bodies]

    def _safe_to_retry(self, body: Json) -> Json:
        # A user is counted once anyway, and each request id costs the store memory.
        if self._endpoint.retries and body.get("user") is None and not body.get("request_id"):
            body["request_id"] = _new_id()
        return body

    def _settle(self, body: Json, decision: Decision) -> Decision:
        if body.get("user") is None or decision.reason == "forced":
            return decision
        return self._shown.settle(body["user"], decision, remember=not body.get("peek"))

    def _is_for_default(self, reward: Mapping[str, Any]) -> bool:
        # A choose whose answer was lost may have given this user an arm that they never saw.
        if reward.get("user") is not None:
            return self._shown.saw_default(reward.get("experiment"), reward["user"])
        return reward.get("decision_id") == DEFAULT_ID


def _new_id() -> str:
    return os.urandom(10).hex()  # several times faster than uuid4, which shows in a batch


def _with_event_id(reward: Mapping[str, Any]) -> Json:
    """Under `combine: sum`, only the event id tells a retry from a second reward."""
    return {**reward, "event_id": _new_id()} if reward.get("event_id") is None else dict(reward)


def _reward_body(
    decision: Decision | str | None, reward: SupportsFloat | None, fields: RewardFields
) -> Json:
    if decision is None and (fields.get("experiment") is None or fields.get("user") is None):
        raise TypeError("A reward needs a decision, or both experiment= and user=.")
    decision_id = decision.decision_id if isinstance(decision, Decision) else decision
    return _with_event_id(present(decision_id=decision_id, reward=reward, **fields))
