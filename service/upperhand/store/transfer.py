"""Copying one experiment out of Redis and back in, in parts, without ever holding Redis long."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from upperhand.contract.problems import Problem
from upperhand.store.layout import Keys, State, keys_of
from upperhand.store.link import Call
from upperhand.store.store import Store

LEASE_MILLISECONDS = 30_000
STAGING_SECONDS = 3600
"""What an interrupted restore leaves behind expires after this."""
PAGE = 500


class Head(msgspec.Struct, tag="experiment"):
    name: str
    state: State
    totals: bytes
    periods: bytes
    documents: list[bytes]
    history: list[bytes]


class Ledger(msgspec.Struct, tag="ledger"):
    """A later value of a field replaces an earlier one, and an empty value removes it."""

    fields: list[tuple[bytes, bytes]]


class Log(msgspec.Struct, tag="log"):
    entries: list[tuple[bytes, list[bytes]]]


Part = Head | Ledger | Log


def export(store: Store, name: str) -> Iterator[Part]:
    """The experiment as it is now, whatever is served while its parts are read."""
    lease = {"id": secrets.token_hex(8), "lease": LEASE_MILLISECONDS}

    def step(which: str) -> list[Any]:
        reply = store.run(store.call("backup", name, {**lease, "step": which}))
        if reply[0] == b"busy":
            raise Problem(409, "busy", f"Another backup is reading {name!r}. Retry in 30 seconds.")
        if reply[0] != b"ok":
            raise Problem(409, "busy", f"{name!r} was reset or replaced during the backup. Retry.")
        return reply

    _, server, stored_state, *rest = step("begin")
    try:
        state = msgspec.msgpack.decode(stored_state, type=State)
        yield Head(name, state, *rest)
        for part in _pages(store, store.keys(name), state):
            yield part
            # A scan's cursor means nothing to another process.
            if step("renew")[1] != server:
                raise Problem(409, "busy", f"{name!r} changed server during the backup. Retry.")
    finally:
        with suppress(Problem):  # The lease lapses by itself.
            step("end")


def _pages(store: Store, keys: Keys, state: State) -> Iterator[Log | Ledger]:
    # The log comes first, as its cap trims it from the same end that is being read.
    after, last = b"0", f"{state.logged}-0"
    while entries := store.link.command(
        keys.log, "XRANGE", keys.log, b"(" + after, last, "COUNT", 100
    ):
        yield Log(entries)
        after = entries[-1][0]
    for key in (keys.ledger, keys.shadow):
        cursor = None
        while cursor != b"0":
            cursor, flat = store.link.command(key, "HSCAN", key, cursor or 0, "COUNT", PAGE)
            yield Ledger(list(zip(flat[::2], flat[1::2], strict=True)))


def exists(name: str) -> Problem:
    return Problem(
        409, "exists", f"The experiment {name!r} exists. Pass --replace to overwrite it."
    )


def load(store: Store, head: Head, parts: Iterable[Ledger | Log], *, replace: bool) -> None:
    """Builds the experiment beside the live keys, and then swaps it in at one instant."""
    staged = keys_of(store.prefix, head.name, f"restore-{secrets.token_hex(4)}:")
    try:
        arguments = {"replace": replace, "staged": _stage(store, staged, head, parts)}
        store.register(head.name)
        [outcome] = store.run(store.call("restore", head.name, arguments, staged=staged))
    finally:
        with suppress(Problem):  # They expire by themselves.
            store.link.command(staged.state, "UNLINK", *staged)
    if outcome == b"exists":
        raise exists(head.name)
    if outcome != b"ok":
        raise Problem(409, "busy", f"Redis lost part of {head.name!r} during the restore. Retry.")
    store.register(head.name)


def _stage(store: Store, staged: Keys, head: Head, parts: Iterable[Ledger | Log]) -> int:
    """Returns how many of the staged keys exist."""

    def write(commands: list[tuple[Any, ...]]) -> int:
        expiries = [("EXPIRE", key, STAGING_SECONDS) for key in staged]
        replies = store.link.run([Call(staged.state, c) for c in commands + expiries], patient=True)
        for reply in replies:
            if isinstance(reply, Problem):
                raise reply
        return sum(replies[len(commands) :])

    # A new revision binds every worker, and an unknown server makes the next decision note a
    # break, so that decisions made after the backup cannot be mistaken for new ones.
    state = msgspec.structs.replace(
        head.state,
        revision=secrets.token_hex(8),
        server="",
        decided_at=0,
        backup="",
        backup_until=0,
    )
    count = write(
        [
            ("SET", staged.state, msgspec.msgpack.encode(state)),
            ("SET", staged.totals, head.totals),
            ("SET", staged.periods, head.periods),
            ("HSET", staged.documents, *head.documents),
            ("RPUSH", staged.history, *head.history),
        ]
    )
    for part in parts:
        if isinstance(part, Log):
            count = write([("XADD", staged.log, id_, *fields) for id_, fields in part.entries])
        else:
            count = write(
                [
                    ("HSET", staged.ledger, field, value)
                    if value
                    else ("HDEL", staged.ledger, field)
                    for field, value in part.fields
                ]
            )
    return count
