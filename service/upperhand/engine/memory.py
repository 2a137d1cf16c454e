"""What a worker remembers of each experiment between requests.

Nothing here is trusted: every script call says which revision it assumed, and is refused if that
is no longer the current one. Entries are replaced whole, so threads need no lock.
"""

import time
from typing import Any

from upperhand.contract.problems import Problem
from upperhand.engine.plan import Plan
from upperhand.engine.view import View
from upperhand.store.snapshot import Snapshot
from upperhand.store.store import Job, Store


class Memory:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.views: dict[str, View] = {}
        """The latest view of each experiment, at whatever detail."""
        self.plans: dict[str, Plan] = {}

    def call(
        self, script: str, name: str, before: View | None, arguments: dict[str, Any], *blobs: bytes
    ) -> Job[View | list[Any]]:
        """Run a script that answers with a snapshot when `before` is out of date."""
        asked_at = time.monotonic()
        try:
            reply = yield from self.store.call(script, name, arguments, *blobs)
        except Problem as problem:
            if problem.status == 404:
                self.forget(name)
            raise
        if reply[0] != b"snapshot":
            return reply
        view = self.views[name] = View.of(name, Snapshot.read(reply), asked_at, before)
        return view

    def look(self, name: str, detail: int) -> Job[View]:
        before = self.views.get(name)
        view = yield from self.call("look", name, before, known(before, detail))
        assert isinstance(view, View)
        return view

    def forget(self, name: str) -> None:
        self.views.pop(name, None)
        self.plans.pop(name, None)


def known(view: View | None, detail: int) -> dict[str, Any]:
    """The arguments that tell snapshot.lua what to leave out."""
    return {
        "revision": view.experiment.revision if view else "",
        "first_period": view.archive_until if view else -1,
        "detail": detail,
    }
