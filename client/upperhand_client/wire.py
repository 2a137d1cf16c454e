"""Requests, retries and batches, with no I/O.

An operation is a generator that yields a request to send or a pause in seconds, and is resumed
with the response. The blocking and the asyncio client differ only in how they drive one.
"""

import json
import operator
import random
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

import httpx

from .errors import Unavailable, UpperhandError, from_problem
from .results import Json

T = TypeVar("T")
Operation = Generator[httpx.Request | float, Any, T]

# The service's limits for one request.
MAX_ITEMS = 1000
MAX_BYTES = 1 << 20

FIRST_PAUSE = 0.02  # seconds; doubles with each retry
LONGEST_PAUSE = 1.0
PHASES = ("pool", "connect", "write", "read")


class Deadline(Mapping[str, float]):
    """The time left for a call, in the shape of httpx's `timeout` extension.

    httpx gives each phase of a request a timeout of its own, which would add up.
    It looks each one up as the phase starts, so answering with what is left bounds their sum.
    """

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        return self._end - time.monotonic()

    def __getitem__(self, phase: str) -> float:
        return max(self.left(), 0.001)  # 0 would make the socket non-blocking

    def __iter__(self) -> Iterator[str]:
        return iter(PHASES)

    def __len__(self) -> int:
        return len(PHASES)


def backoff(failures: int) -> float:
    """Seconds to wait, with jitter so that many clients do not come back in step."""
    return min(FIRST_PAUSE * 2.0 ** min(failures, 16), LONGEST_PAUSE) * random.uniform(0.5, 1)


def _plain(value: Any) -> str | int | float:
    """Accept what apps have at hand: UUID users, Decimal prices, numpy scalars."""
    if isinstance(value, UUID):
        return str(value)
    try:
        return operator.index(value)
    except TypeError:
        return float(value)


_encoder = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain
)
_parse_url = lru_cache(maxsize=64)(httpx.URL)  # parsing costs more than the rest of a request


def encode(body: Mapping[str, Any]) -> bytes:
    try:
        content = _encoder.encode(body).encode()
    except (TypeError, ValueError) as error:
        raise UpperhandError(400, "not_json", f"A value cannot be sent as JSON: {error}") from None
    if len(content) > MAX_BYTES:
        raise UpperhandError(413, "too_large", "The request is larger than 1 MiB.")
    return content


def present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _encode_batches(items: list[Json]) -> Iterator[bytes | UpperhandError]:
    """Halve a batch until each part can be sent; an item that cannot be becomes its error."""
    try:
        yield encode({"requests": items})
    except UpperhandError as error:
        if len(items) == 1:
            yield error
        else:
            yield from _encode_batches(items[: len(items) // 2])
            yield from _encode_batches(items[len(items) // 2 :])


def _read(response: httpx.Response, parse: Callable[[httpx.Response], T]) -> T:
    if not response.is_success:
        try:
            problem = dict(response.json())
        except (TypeError, ValueError):
            problem = {}
        raise from_problem(response.status_code, problem)
    try:
        return parse(response)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        detail = "The answer is not Upperhand's. Check the URL and any proxy in front of it."
        raise Unavailable(response.status_code, "bad_answer", detail) from error


class Endpoint:
    """One service, and how patient to be with it."""

    def __init__(self, url: str, key: str | None, timeout: float, retries: int) -> None:
        try:
            self.url = _parse_url(url)
        except httpx.InvalidURL:
            self.url = httpx.URL()
        if self.url.scheme not in ("http", "https") or not self.url.host:
            raise ValueError("The service's URL must look like http://host:port.")
        if key and not (key.isascii() and key.isprintable() and key == key.strip()):
            # Left to httpx, this would pass for an outage, with the key in the message.
            raise ValueError("The key must be printable ASCII with no space or newline around it.")
        self.timeout = timeout
        self.retries = retries
        self._base = url.rstrip("/")
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"

    def call(
        self,
        method: str,
        path: str,
        parse: Callable[[httpx.Response], T],
        content: bytes | None = None,
        *,
        params: Json | None = None,
        headers: Json | None = None,
        timeout: float | None = None,
        retry: bool = True,
    ) -> Operation[T]:
        """Send a request, again while the service is unavailable and time is left."""
        deadline = Deadline(self.timeout if timeout is None else timeout)
        request = httpx.Request(
            method,
            _parse_url(self._base + path),
            params=params or None,
            headers=self._headers | (headers or {}),
            content=content,
            extensions={"timeout": deadline},
        )
        failures = 0
        while True:
            try:
                return _read((yield request), parse)
            except Unavailable:
                pause = backoff(failures)
                failures += 1
                if not retry or failures > self.retries or pause >= deadline.left():
                    raise
            yield pause

    def batch(
        self, path: str, items: list[Json], parse: Callable[[Json], T]
    ) -> Operation[list[T | UpperhandError]]:
        """Send any number of items, and return a result or an error for each, in order."""

        def parse_all(response: httpx.Response) -> list[T | UpperhandError]:
            return [
                from_problem(item["status"], item) if "code" in item else parse(item)
                for item in response.json()["results"]
            ]

        results: list[T | UpperhandError] = []
        try:
            for start in range(0, len(items), MAX_ITEMS):
                for part in _encode_batches(items[start : start + MAX_ITEMS]):
                    if isinstance(part, UpperhandError):
                        results.append(part)
                    else:
                        results += yield from self.call("POST", path, parse_all, part)
        except UpperhandError as error:
            if all(isinstance(result, UpperhandError) for result in results):
                raise
            # Raising now would hide results that the service has already counted.
            results += [error] * (len(items) - len(results))
        return results
