"""Reading request bodies on the event loop, within limits of size, time and memory."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from upperhand.contract.limits import BODY_BYTES
from upperhand.contract.problems import Problem
from upperhand.web.access import Headers
from upperhand.web.replies import overloaded, too_large

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

BODY_SECONDS = 10
MOST_BUFFERED_BYTES = 64 * BODY_BYTES
MOST_DRAINED_BYTES = 16 * BODY_BYTES


class Bodies:
    """One timer a second ends the stalled reads, as a timer each costs a tenth of a request."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._buffered = 0
        self._second = 0
        self._reading_since: dict[Any, int] = {}
        self._tick()

    async def read(self, headers: Headers, receive: Receive) -> bytes:
        stated = int(headers.get(b"content-length", 0))
        if stated > BODY_BYTES and (stated > MOST_DRAINED_BYTES or b"expect" in headers):
            raise too_large()
        task: Any = asyncio.current_task(self._loop)
        self._reading_since[task] = self._second
        body = bytearray()
        try:
            while (message := await receive())["type"] == "http.request":
                self._buffered += len(message["body"])
                body += message["body"]
                if len(body) > BODY_BYTES:
                    await _drain(message, receive)
                    raise too_large()
                if not message["more_body"]:
                    return bytes(body)
                if self._buffered > MOST_BUFFERED_BYTES:
                    raise overloaded()
            raise Problem(400, "incomplete_body", "The body was cut short.")
        except asyncio.CancelledError:
            if task in self._reading_since:
                raise
            task.uncancel()
            detail = f"The body did not arrive within {BODY_SECONDS} seconds."
            raise Problem(408, "slow_body", detail) from None
        finally:
            self._reading_since.pop(task, None)
            self._buffered -= len(body)

    def _tick(self) -> None:
        self._second += 1
        for task, since in list(self._reading_since.items()):
            if self._second - since > BODY_SECONDS:
                del self._reading_since[task]
                task.cancel()
        self._loop.call_later(1, self._tick)


async def _drain(message: Message, receive: Receive) -> None:
    """Most clients read no reply until they have sent everything, and would see only a reset."""
    drained = 0
    while message.get("more_body") and drained < MOST_DRAINED_BYTES:
        message = await receive()
        drained += len(message.get("body", b""))
