"""Calling the scripts, one experiment at a time or many in one round trip."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from upperhand.contract.limits import NAME
from upperhand.contract.problems import Problem, unknown_experiment
from upperhand.store.layout import Keys, keys_of
from upperhand.store.link import Call, Link
from upperhand.store.scripts import script

T = TypeVar("T")

Job = Generator[Call, Any, T]
"""Work that yields each call it needs and is sent the reply, or thrown a StoreUnavailable.

Jobs are written as plain sequences of steps, and `Store.run_all` still sends the same step of
many jobs together.
"""

_pack = msgspec.msgpack.encode
_REPLICATED = frozenset({"reward", "configure", "delete", "erase", "restore"})


class Store:
    def __init__(self, link: Link, prefix: str) -> None:
        self.link = link
        self.prefix = prefix
        self._registry = f"{prefix}:experiments".encode()

    def keys(self, experiment: str) -> Keys:
        return keys_of(self.prefix, experiment)

    def call(
        self,
        name: str,
        experiment: str,
        arguments: object,
        *blobs: bytes,
        staged: Sequence[bytes] = (),
    ) -> Job[list[Any]]:
        """Run lua/NAME.lua on an experiment. The reply starts with its outcome."""
        if not NAME.fullmatch(experiment):
            raise unknown_experiment(experiment)
        keys, lua = (*self.keys(experiment), *staged), script(name)
        command = ("EVALSHA", lua.sha, len(keys), *keys, _pack(arguments), *blobs)
        reply: list[Any] = yield Call(keys[0], command, lua, name in _REPLICATED)
        if reply[0] == b"missing":
            raise unknown_experiment(experiment)
        if reply[0] == b"newer":
            raise newer_format(f"The experiment {experiment!r}")
        return reply

    def run_all(self, jobs: Sequence[Job[T]], *, patient: bool = False) -> list[T | Problem]:
        """Each job's result, or the problem that ended it."""
        results: list[Any] = [None] * len(jobs)
        waiting: Sequence[int] = range(len(jobs))
        replies: list[Any] = [None] * len(jobs)
        while True:
            calls, callers = [], []
            for at, reply in zip(waiting, replies, strict=True):
                job = jobs[at]
                try:
                    calls.append(
                        job.throw(reply) if isinstance(reply, Problem) else job.send(reply)
                    )
                    callers.append(at)
                except StopIteration as finished:
                    results[at] = finished.value
                except Problem as problem:
                    results[at] = problem.with_traceback(None)
            if not calls:
                return results
            waiting, replies = callers, self.link.run(calls, patient=patient)

    def run(self, job: Job[T]) -> T:
        [result] = self.run_all([job], patient=True)
        if isinstance(result, Problem):
            raise result
        return result

    # The registry is in another Cluster slot than the experiments, so it cannot change
    # atomically with them. It errs towards listing too much, and readers skip what is missing.

    def register(self, experiment: str) -> None:
        self.link.command(self._registry, "ZADD", self._registry, 0, experiment)

    def unregister(self, experiment: str) -> None:
        self.link.command(self._registry, "ZREM", self._registry, experiment)
        state = self.keys(experiment).state
        if self.link.command(state, "EXISTS", state):
            self.register(experiment)

    def names(self, after: str, limit: int) -> list[str]:
        """Registered experiments, in order of name."""
        page = ("ZRANGE", self._registry, f"({after}", "+", "BYLEX", "LIMIT", 0, limit)
        return [name.decode() for name in self.link.command(self._registry, *page)]

    def all_names(self) -> Iterator[str]:
        after = ""
        while page := self.names(after, 1000):
            yield from page
            after = page[-1]


def newer_format(what: str) -> Problem:
    return Problem(
        503,
        "newer_format",
        f"{what} was stored by a newer Upperhand, and has been left untouched. Upgrade this one.",
    )
