"""Reading request bodies on the event loop, within limits of size, time and memory."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any

from upperhand.contract.limits import BODY_BYTES
from upperhand.contract.problems import Problem
from upperhand.web.access import Headers
from upperhand.web.replies import overloaded, too_large

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

BODY_SECONDS = 10
IMMINENT_SECONDS = 0.002
MOST_BUFFERED_BYTES = 64 * BODY_BYTES
MOST_DRAINED_BYTES = 16 * BODY_BYTES


class Bodies:
    """One timer a second ends the stalled reads, as a timer each costs a tenth of a request."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._buffered = 0
        self._reading: dict[Any, tuple[float, bytearray]] = {}
        """By task, oldest first: when it began, and its body so far."""
        self._tick()

    async def read(self, headers: Headers, receive: Receive) -> bytes:
        stated = int(headers.get(b"content-length", -1))
        if stated > BODY_BYTES and (stated > MOST_DRAINED_BYTES or b"expect" in headers):
            raise too_large()
        task = asyncio.current_task(self._loop)
        self._reading[task] = began, body = monotonic(), bytearray()
        try:
            while (message := await receive())["type"] == "http.request":
                self._buffered += len(message["body"])
                body += message["body"]
                if len(body) > BODY_BYTES:
                    await _drain(message, receive)
                    raise too_large()
                # The server marks the end with an empty message, a further trip between threads.
                if len(body) == stated or not message["more_body"]:
                    return bytes(body)
                if self._buffered > MOST_BUFFERED_BYTES:
                    self._make_room()
            raise Problem(400, "incomplete_body", "The body was cut short.")
        except asyncio.CancelledError:
            if task is None or task in self._reading:
                raise
            task.uncancel()
            if monotonic() - began <= BODY_SECONDS:
                raise overloaded() from None
            detail = f"The body did not arrive within {BODY_SECONDS} seconds."
            raise Problem(408, "slow_body", detail) from None
        finally:
            self._reading.pop(task, None)
            self._buffered -= len(body)

    def any_imminent(self) -> bool:
        """Whether a read has begun so recently that its body is probably already here."""
        newest = next(reversed(self._reading.values()), None)
        return newest is not None and monotonic() - newest[0] < IMMINENT_SECONDS

    def _make_room(self) -> None:
        """The oldest unfinished bodies give way, or stalled ones would shut out all others."""
        for task, (_, body) in list(self._reading.items()):
            if self._buffered <= MOST_BUFFERED_BYTES:
                break
            if task is asyncio.current_task(self._loop):
                raise overloaded()
            if body:
                self._end(task)

    def _tick(self) -> None:
        for task, (began, _) in list(self._reading.items()):
            if monotonic() - began > BODY_SECONDS:
                self._end(task)
        self._loop.call_later(1, self._tick)

    def _end(self, task: Any) -> None:
        _, body = self._reading.pop(task)
        self._buffered -= len(body)
        body.clear()
        task.cancel()


async def _drain(message: Message, receive: Receive) -> None:
    """Most clients read no reply until they have sent everything, and would see only a reset."""
    drained = 0
    while message.get("more_body") and drained < MOST_DRAINED_BYTES:
        message = await receive()
        drained += len(message.get("body", b""))
