"""The two ways to carry out an operation: blocking, and on asyncio."""

import asyncio
import ipaddress
import ssl
import time
from typing import Any, TypeVar, cast

import httpx

from .errors import Unavailable
from .forks import PerProcess
from .wire import Operation

T = TypeVar("T")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def http_options(url: httpx.URL, tls: ssl.SSLContext | None) -> dict[str, Any]:
    """Arguments for httpx's clients."""
    if tls is None:
        # Loading the trusted certificates is slow, and plain HTTP has no use for them.
        plain = url.scheme == "http"
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else httpx.create_ssl_context()
    # A proxy from the environment would reach its own loopback, and be handed our key.
    return {"verify": tls, "trust_env": not _is_loopback(url.host)}


def _resume(operation: Operation[Any], outcome: object) -> httpx.Request | float:
    if isinstance(outcome, httpx.TimeoutException | TimeoutError):
        return operation.throw(Unavailable(None, "timeout", "The service did not answer in time."))
    if isinstance(outcome, Exception):
        detail = f"The service cannot be reached: {str(outcome) or type(outcome).__name__}"
        return operation.throw(Unavailable(None, "unreachable", detail))
    return operation.send(outcome)


class BlockingDriver(PerProcess):
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        super().__init__()

    def _start_afresh(self) -> None:
        self.http = httpx.Client(**self._options)

    def run(self, operation: Operation[T]) -> T:
        outcome = None
        try:
            while True:
                outcome = self._perform(_resume(operation, outcome))
        except StopIteration as done:
            return cast(T, done.value)

    def _perform(self, step: httpx.Request | float) -> object:
        if not isinstance(step, httpx.Request):
            time.sleep(step)
            return None
        try:
            return self.http.send(step)
        except httpx.RequestError as error:
            return error


class AsyncDriver(PerProcess):
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        super().__init__()

    def _start_afresh(self) -> None:
        self.http = httpx.AsyncClient(**self._options)

    async def run(self, operation: Operation[T]) -> T:
        outcome = None
        try:
            while True:
                outcome = await self._perform(_resume(operation, outcome))
        except StopIteration as done:
            return cast(T, done.value)

    async def _perform(self, step: httpx.Request | float) -> object:
        if not isinstance(step, httpx.Request):
            await asyncio.sleep(step)
            return None
        try:
            async with asyncio.timeout(step.extensions["timeout"].left()):
                return await self.http.send(step)
        except (httpx.RequestError, TimeoutError) as error:
            return error
