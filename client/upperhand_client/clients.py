"""The public clients: the operations of `serving` and `admin`, each bound to a driver."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .admin import Admin
from .drivers import AsyncDriver
from .serving import Serving
from .wire import Operation

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    operation: Callable[Concatenate[Any, P], Operation[T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(operation)
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._blocking.run(operation(self, *args, **kwargs))

    return method


def _awaitable(
    operation: Callable[Concatenate[Any, P], Operation[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(operation)
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._async.run(operation(self, *args, **kwargs))

    return method


class Client(Serving, Admin):
    """A client to create once and share between threads and forks."""

    choose = _blocking(Serving._choose)
    choose_batch = _blocking(Serving._choose_batch)
    reward = _blocking(Serving._reward)
    reward_batch = _blocking(Serving._reward_batch)
    put_experiment = _blocking(Admin._put_experiment)
    report = _blocking(Admin._report)
    experiments = _blocking(Admin._experiments)
    delete_experiment = _blocking(Admin._delete_experiment)
    reset = _blocking(Admin._reset)
    history = _blocking(Admin._history)
    erase_user = _blocking(Admin._erase_user)
    decisions = _blocking(Admin._decisions)

    def flush(self, timeout: float | None = 10.0) -> bool:
        """Wait for the rewards of `reward_later`. False if some are still queued."""
        return self._queue.flush(timeout)

    def close(self) -> None:
        """Send the queued rewards, report those that cannot be sent, and disconnect."""
        self._queue.close()
        self._blocking.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(Serving, Admin):
    """The same calls for one asyncio event loop. `reward_later` is not awaited."""

    choose = _awaitable(Serving._choose)
    choose_batch = _awaitable(Serving._choose_batch)
    reward = _awaitable(Serving._reward)
    reward_batch = _awaitable(Serving._reward_batch)
    put_experiment = _awaitable(Admin._put_experiment)
    report = _awaitable(Admin._report)
    experiments = _awaitable(Admin._experiments)
    delete_experiment = _awaitable(Admin._delete_experiment)
    reset = _awaitable(Admin._reset)
    history = _awaitable(Admin._history)
    erase_user = _awaitable(Admin._erase_user)
    decisions = _awaitable(Admin._decisions)

    @cached_property
    def _async(self) -> AsyncDriver:
        return AsyncDriver(self._http_options)

    async def flush(self, timeout: float | None = 10.0) -> bool:
        """Wait for the rewards of `reward_later`. False if some are still queued."""
        return await asyncio.to_thread(self._queue.flush, timeout)

    async def aclose(self) -> None:
        """Send the queued rewards, report those that cannot be sent, and disconnect."""
        await asyncio.to_thread(self._queue.close)
        self._blocking.http.close()
        await self._async.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
