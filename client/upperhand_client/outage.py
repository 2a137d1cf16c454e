"""What the client remembers in order to ride out an outage."""

import logging
import threading
import time
from collections import OrderedDict
from dataclasses import replace

from .errors import Unavailable
from .forks import PerProcess
from .results import Decision

log = logging.getLogger("upperhand.client")

FAILURES_TO_OPEN = 3
SECONDS_BETWEEN_PROBES = 1.0


def _key(experiment: object, user: object) -> tuple[str, str]:
    return str(experiment), str(user)  # 42 and "42" are the same user


class ShownArms(PerProcess):
    """The decision that each recently seen user was last shown."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._shown: OrderedDict[tuple[str, str], Decision] = OrderedDict()
        super().__init__()

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()

    def settle(self, user: object, decision: Decision, *, remember: bool) -> Decision:
        """What to show: `decision`, unless it is a stand-in for a user whose arm is known."""
        key = _key(decision.experiment, user)
        with self._lock:
            if decision.is_default and (known := self._shown.get(key)) and not known.is_default:
                decision = replace(known, reason="cached") if known.is_counted else known
            if remember:
                self._shown[key] = decision
                self._shown.move_to_end(key)
                if len(self._shown) > self._size:
                    self._shown.popitem(last=False)
        return decision

    def forget(self, experiment: str, user: object) -> None:
        with self._lock:
            self._shown.pop(_key(experiment, user), None)

    def saw_default(self, experiment: object, user: object) -> bool:
        with self._lock:
            shown = self._shown.get(_key(experiment, user))
        return shown is not None and shown.is_default


class Breaker:
    """Spares callers the wait once the service is known to be down.

    It has no lock: the worst that a race can do is to let a second probe through.
    """

    def __init__(self) -> None:
        self._failures = 0
        self._next_probe = 0.0

    def allows(self) -> bool:
        if self._failures < FAILURES_TO_OPEN:
            return True
        if time.monotonic() < self._next_probe:
            return False
        self._next_probe = time.monotonic() + SECONDS_BETWEEN_PROBES
        return True

    def succeeded(self) -> None:
        if self._failures:
            log.info("Upperhand answers again.")
        self._failures = 0

    def failed(self, error: Unavailable) -> None:
        if not self._failures:
            log.warning("Showing cached and default arms until Upperhand answers: %s", error)
        self._failures += 1
        self._next_probe = time.monotonic() + SECONDS_BETWEEN_PROBES
