"""Sending commands: one round trip per server, never twice, and no waiting on a known outage."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from redis import ConnectionPool, exceptions

from upperhand.store.failures import FAILURES, StoreUnavailable
from upperhand.store.scripts import Script
from upperhand.store.topology import Topology, pipeline

log = logging.getLogger(__name__)

PATIENT_SECONDS = 10.0
PROBE_SECONDS = 0.05
WRITE_PROBE = ("EVAL", "#!lua\nreturn 1", 0)
"""Redis refuses or delays a script with a shebang whenever it would a write."""


@dataclass(slots=True)
class Call:
    key: bytes
    """Picks the server."""
    command: tuple[Any, ...]
    script: Script | None = None
    """What to send instead of an EVALSHA that the server does not know."""
    replicate: bool = False
    """Wait for replicas, if the service was asked to."""


class Link:
    def __init__(self, topology: Topology, timeout: float, replicas: int = 0) -> None:
        self.topology = topology
        self.timeout = timeout
        self.on_error: Callable[[str], None] = lambda kind: None
        self.quiet = False
        """True if the caller reports errors itself."""
        self._replicas = replicas
        self._wait = ("WAIT", replicas, max(1, int(timeout * 500)))
        self.lagging: dict[ConnectionPool | None, StoreUnavailable] = {}
        """Servers whose replicas are known not to confirm writes."""
        # Servers known to be down. None stands for the topology itself.
        self._down: dict[ConnectionPool | None, StoreUnavailable] = {}
        self._logged_at: dict[str, float] = {}

    def run(self, calls: Sequence[Call], *, patient: bool = False) -> list[Any]:
        """Each call's reply, or a StoreUnavailable in its place. Serving is never `patient`."""
        replies = self._send(calls, patient)
        # Neither of these refusals has run the command, so it is safe to send again.
        for refusal in (exceptions.MovedError, exceptions.NoScriptError):
            again = [at for at, reply in enumerate(replies) if isinstance(reply, refusal)]
            if again:
                if refusal is exceptions.MovedError:
                    for at in again:
                        self.topology.follow(replies[at])
                resent = self._send([_with_source(calls[at]) for at in again], patient)
                for at, reply in zip(again, resent, strict=True):
                    replies[at] = reply
        return [self._note(reply) if isinstance(reply, Exception) else reply for reply in replies]

    def command(self, key: bytes, *command: Any) -> Any:
        [reply] = self.run([Call(key, command)], patient=True)
        if isinstance(reply, StoreUnavailable):
            raise reply
        return reply

    def on_each_primary(self, *command: Any) -> list[Any]:
        """The reply of every primary. Raises if any of them fails."""
        try:
            pools = self.topology.pools()
        except FAILURES as error:
            raise self._note(error) from None
        replies = [self._exchange(pool, [Call(b"", command)], False)[0] for pool in pools]
        for reply in replies:
            if isinstance(reply, Exception):
                raise self._note(reply)
        return replies

    def refresh(self) -> None:
        try:
            self.topology.refresh()
        except FAILURES as error:
            self._note(error)

    def _send(self, calls: Sequence[Call], patient: bool) -> list[Any]:
        if outage := self._down.get(None):
            return [StoreUnavailable(outage.kind, outage.cause)] * len(calls)
        places: dict[ConnectionPool, list[int]] = {}
        replies: list[Any] = [None] * len(calls)
        for at, call in enumerate(calls):
            try:
                places.setdefault(self.topology.pool_for(call.key), []).append(at)
            except exceptions.SlotNotCoveredError as error:
                replies[at] = error
            except FAILURES as error:
                return [self._trip(None, error)] * len(calls)
        for pool, ats in places.items():
            answered = self._exchange(pool, [calls[at] for at in ats], patient)
            for at, reply in zip(ats, answered, strict=True):
                replies[at] = reply
        return replies

    def _exchange(self, pool: ConnectionPool, calls: list[Call], patient: bool) -> list[Any]:
        if outage := self._down.get(pool):
            return [StoreUnavailable(outage.kind, outage.cause)] * len(calls)
        commands = [call.command for call in calls]
        waits = self._replicas and any(call.replicate for call in calls)
        if waits and not (lag := self.lagging.get(pool)):
            commands.append(self._wait)
        try:
            replies = pipeline(
                pool, commands, max(PATIENT_SECONDS, self.timeout) if patient else None
            )
        except FAILURES as error:
            return [self._trip(pool, error)] * len(calls)
        if waits and (lag or (lag := self._unconfirmed(pool, calls[0].key, replies.pop()))):
            for at, call in enumerate(calls):
                if call.replicate and not isinstance(replies[at], Exception):
                    replies[at] = StoreUnavailable(lag.kind, lag.cause)
        return replies

    def _unconfirmed(self, pool: ConnectionPool, key: bytes, count: Any) -> StoreUnavailable | None:
        """From WAIT's reply. Once replicas lag, only a thread waits for them."""
        if isinstance(count, Exception):
            return StoreUnavailable("replicas", count)
        if count >= self._replicas:
            return None
        lag = StoreUnavailable("replicas", f"{count} of {self._replicas} confirmed")
        probe = [("SET", key + b":probe", "", "PX", 1000), self._wait]
        self._hold(self.lagging, pool, lag, probe, least=self._replicas)
        return lag

    def _trip(self, pool: ConnectionPool | None, error: Exception) -> StoreUnavailable:
        """From now on calls to this server fail at once, while a thread waits for it."""
        outage = StoreUnavailable.of(error)
        self._hold(self._down, pool, outage, [WRITE_PROBE], least=0)
        return StoreUnavailable(outage.kind, outage.cause)

    def _hold(
        self,
        held: dict[Any, StoreUnavailable],
        pool: Any,
        outage: StoreUnavailable,
        probe: list[Any],
        least: int,
    ) -> None:
        """Keeps `outage` in `held` until the probe's last command answers `least` or more."""

        def release() -> None:
            try:
                while not self._has_recovered(pool, probe, least):
                    time.sleep(PROBE_SECONDS)
            finally:
                del held[pool]
            if not self.quiet:
                log.info("Redis answers again", extra={"kind": outage.kind})

        if held.setdefault(pool, outage) is outage:
            threading.Thread(target=release, daemon=True).start()

    def _has_recovered(self, pool: ConnectionPool | None, probe: list[Any], least: int) -> bool:
        """Or has been replaced. A refusal will do, as it keeps nobody waiting."""
        try:
            reply = pipeline(pool, probe)[-1] if pool else 0
            well = isinstance(reply, Exception) or reply >= least
        except FAILURES:
            well = False
        # After the probe, as a server that comes back may have been replaced meanwhile.
        self.refresh()
        try:
            return pool not in self.topology.pools() or well
        except FAILURES:
            return False

    def _note(self, error: Exception) -> StoreUnavailable:
        problem = error if isinstance(error, StoreUnavailable) else StoreUnavailable.of(error)
        self.on_error(problem.kind)
        if not self.quiet and time.monotonic() - self._logged_at.get(problem.kind, -1e9) > 5:
            self._logged_at[problem.kind] = time.monotonic()
            log.warning("Store error", extra={"kind": problem.kind, "cause": problem.cause})
        return problem


def _with_source(call: Call) -> Call:
    if call.script is None:
        return call
    return Call(call.key, ("EVAL", call.script.source, *call.command[2:]), None, call.replicate)
