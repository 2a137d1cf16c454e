"""Creating, changing, resetting and deleting experiments."""

import secrets
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from upperhand.admin.pacing import paced
from upperhand.admin.times import timestamp
from upperhand.contract.config import Config, ConfigUpdate
from upperhand.contract.limits import NAME, NAME_CHARACTERS
from upperhand.contract.problems import Problem, invalid
from upperhand.contract.updates import describe, loses_data, merge
from upperhand.engine.memory import Memory
from upperhand.engine.tokens import RUN_BYTES
from upperhand.engine.view import View
from upperhand.store import snapshot
from upperhand.store.failures import StoreUnavailable
from upperhand.store.layout import State, Total

ATTEMPTS = 20
READ_TOGETHER = 10


class Change(msgspec.Struct):
    """What one update or reset did."""

    time: str
    changes: list[str]


class Outcome(NamedTuple):
    created: bool
    changes: list[str]


def etag(view: View) -> str:
    return f'"{view.state.revision}"'


class Experiments:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.store = memory.store

    def view(self, name: str, detail: int) -> View:
        return self.store.run(self.memory.look(name, detail))

    def views(self, names: Iterable[str], detail: int) -> Iterator[View]:
        """Of those that still exist, read a few at a time so that Redis is never held long."""
        remaining = iter(names)
        while few := list(islice(remaining, READ_TOGETHER)):
            looks = [self.memory.look(name, detail) for name in few]
            for view in paced(self.store.run_all(looks, patient=True)):
                if not isinstance(view, Problem):
                    yield view
                elif view.status != 404:
                    raise view

    def put(
        self,
        name: str,
        update: ConfigUpdate,
        if_match: str | None,
        dry_run: bool,
        only_new: bool = False,
    ) -> Outcome:
        if not NAME.fullmatch(name):
            raise invalid(
                f"An experiment's name has 1 to {NAME_CHARACTERS} of A-Z a-z 0-9 . _ - and starts "
                "with a letter or digit."
            )
        for _ in range(ATTEMPTS):
            view = next(self.views([name], snapshot.TOTALS), None)
            _check_match(view, if_match)
            if view and only_new:
                raise Problem(412, "already_exists", f"There is already an experiment {name!r}.")
            old = view.experiment.config if view else None
            new = merge(old, update)
            outcome = Outcome(old is None, describe(old, new))
            if view and view.totals is not None and view.totals[Total.PULLS, 0]:
                _check_control_stays(view.experiment.config, new)
            if dry_run or not outcome.changes:
                return outcome
            if old is None:
                self.store.register(name)
            if self._configure(name, view, new, outcome.changes, fresh=old is None):
                # Again, as a delete that ran meanwhile may have taken the name off the list.
                self.store.register(name)
                return outcome
        raise StoreUnavailable("busy")

    def reset(self, name: str, if_match: str | None) -> None:
        for _ in range(ATTEMPTS):
            view = self.view(name, snapshot.CONFIG)
            _check_match(view, if_match)
            changes = [f"Reset, discarding {view.state.sequence:,} decisions."]
            if self._configure(name, view, view.experiment.config, changes, fresh=True):
                return
        raise StoreUnavailable("busy")

    def delete(self, name: str, if_match: str | None) -> None:
        self._at_current_revision("delete", name, if_match)
        self.memory.forget(name)
        self.store.unregister(name)

    def erase(self, name: str, user: str | int) -> bool:
        return bool(self._at_current_revision("erase", name, None, user)[1])

    def history(self, name: str) -> list[Change]:
        """Oldest first."""
        self.view(name, snapshot.CONFIG)
        key = self.store.keys(name).history
        entries = (
            entry.split(b" ", 1) for entry in self.store.link.command(key, "LRANGE", key, 0, -1)
        )
        return [Change(timestamp(int(time)), msgspec.json.decode(text)) for time, text in entries]

    def _at_current_revision(
        self, script: str, name: str, if_match: str | None, *users: str | int
    ) -> list[Any]:
        for _ in range(ATTEMPTS):
            view = self.view(name, snapshot.CONFIG)
            _check_match(view, if_match)
            hashes = [view.experiment.tokens.user(user)[0] for user in users]
            arguments = {"revision": view.state.revision}
            reply = self.store.run(self.store.call(script, name, arguments, *hashes))
            if reply[0] == b"ok":
                return reply
        raise StoreUnavailable("busy")

    def _configure(
        self, name: str, view: View | None, config: Config, changes: list[str], *, fresh: bool
    ) -> bool:
        """False if the experiment has changed since `view`."""
        arguments: dict[str, Any] = {
            "revision": view.state.revision if view else "",
            "settings": {
                "revision": secrets.token_hex(8),
                "arms": len(config.arms),
                "window": config.window_seconds,
                "retention": config.user_retention_seconds,
                "log_size": config.log_size,
                "sums": config.reward.combine == "sum",
            },
            "joining": [],
        }
        if view is None or fresh:
            secret = view.state.secret if view else secrets.token_hex(32)
            arguments["fresh"] = State(secret=secret, run=secrets.token_hex(RUN_BYTES))
        else:
            before = view.experiment
            arguments["empty_holdout"] = config.control != before.config.control
            arguments["joining"] = [
                at
                for at, arm in enumerate(config.arms)
                if not arm.paused and (at >= len(before.names) or before.paused[at])
            ]
        documents = msgspec.json.encode(config), msgspec.json.encode(changes)
        stored = self.store.run(self.store.call("configure", name, arguments, *documents))
        return bool(stored[0] == b"ok")


def _check_match(view: View | None, if_match: str | None) -> None:
    if if_match is None:
        return
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")}
    if view is None or not tags & {"*", view.state.revision}:
        raise Problem(
            412,
            "changed_meanwhile",
            "The experiment has changed since the `etag` in If-Match. Read it again, then retry.",
        )


def _check_control_stays(old: Config, new: Config) -> None:
    if new.control != old.control:
        raise loses_data(
            f"The holdout has been shown {old.control!r}, so `control` cannot change. Reset the "
            "experiment first."
        )
