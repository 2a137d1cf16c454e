"""Turns the requests that arrive together into one call of the engine."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any

from upperhand.web.replies import internal_error, overloaded

log = logging.getLogger(__name__)

MOST_WAITING = 20_000
"""Items. About a fifth of a second's work: more would only be answered too late."""
NAPS, NAP_SECONDS = 8, 1e-6
"""The kernel rounds a nap up to about 50 µs, so lingering delays a call by 0.4 ms at most."""


class Gatherer:
    """The engine runs on the event loop itself and blocks it for one round trip to Redis.

    That is cheaper than handing over to a thread, and it is what gathers: everything that arrives
    meanwhile goes into the next call, so batches grow with load and a lone request never waits.
    """

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        act: Callable[[list[Any]], list[Any]],
        more_coming: Callable[[], bool],
    ) -> None:
        self._loop = loop
        self._act = act
        self._more_coming = more_coming
        self._requests: list[Any] = []
        self._callers: list[tuple[asyncio.Future[list[Any]], int]] = []

    def submit(self, requests: list[Any]) -> "asyncio.Future[list[Any]]":
        if len(self._requests) >= MOST_WAITING:
            raise overloaded()
        if not self._callers:
            self._loop.call_soon(self._linger, NAPS)
        answer = self._loop.create_future()
        self._requests += requests
        self._callers.append((answer, len(self._requests)))
        return answer

    def _linger(self, naps: int) -> None:
        """Requests whose bodies are being read are a moment away: let them join this call."""
        if naps and self._more_coming():
            time.sleep(NAP_SECONDS)  # The server's thread needs the interpreter to hand them over.
            self._loop.call_soon(self._linger, naps - 1)
        else:
            self._flush()

    def _flush(self) -> None:
        requests, callers = self._requests, self._callers
        self._requests, self._callers = [], []
        try:
            results = self._act(requests)
        except Exception:
            log.exception("The engine failed")
            results = [internal_error()] * len(requests)
        start = 0
        for answer, end in callers:
            if not answer.cancelled():
                answer.set_result(results[start:end])
            start = end
