"""Fresh state for a forked child, which must not share its parent's sockets, locks or queue."""

import os
from abc import ABC, abstractmethod
from weakref import WeakSet


class PerProcess(ABC):
    """An object whose `_start_afresh` runs at creation and again in each forked child."""

    def __init__(self) -> None:
        self._start_afresh()
        _instances.add(self)

    @abstractmethod
    def _start_afresh(self) -> None: ...


_instances: WeakSet[PerProcess] = WeakSet()


def _after_fork() -> None:
    for instance in list(_instances):
        instance._start_afresh()


if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=_after_fork)
