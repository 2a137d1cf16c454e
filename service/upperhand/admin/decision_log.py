"""Reading the log of decisions and rewards, a page at a time."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

import msgspec

from upperhand.admin.experiments import Experiments
from upperhand.admin.pacing import paced
from upperhand.admin.times import timestamp
from upperhand.contract.problems import invalid
from upperhand.engine.choosing import shortest
from upperhand.engine.experiment import Experiment
from upperhand.store import layout, snapshot
from upperhand.store.layout import DECISION_EVENT, REWARD_EVENT, TICKET

READ_TOGETHER = 200
_CURSOR = re.compile(r"([0-9a-f]{8})-([0-9]{1,15})")
_STATUSES = {layout.ACCEPTED: "accepted", layout.CLIPPED: "clipped", layout.LATE: "late"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


class Event(msgspec.Struct, omit_defaults=True, gc=False):
    """A decision has `probability` and `reason`; a reward has `reward` and `status`."""

    type: Literal["decision", "reward"]
    time: str
    decision_id: str
    arm: str
    probability: float | None = None
    reason: str | None = None
    reward: float | None = None
    status: str | None = None


class Format(NamedTuple):
    media_type: str
    heading: bytes
    encode: Callable[[list[Event]], bytes]


class Page(NamedTuple):
    chunks: list[bytes]
    """Encoded as they are read: joining or freeing 100,000 events at once would stall serving."""
    cursor: str
    dropped: int
    """Events after the given cursor that the log's cap had already removed."""
    more: bool


def read_page(
    experiments: Experiments, name: str, cursor: str | None, limit: int, format_: Format
) -> Page:
    """A cursor is a run and the number of the last event read. An earlier run's starts over."""
    run, after = "", 0
    if cursor:
        if not (parts := _CURSOR.fullmatch(cursor)):
            raise invalid("`cursor` must be the Upperhand-Cursor header of an earlier page.")
        run, after = parts[1], int(parts[2])
    store, chunks, wanted, dropped = experiments.store, [format_.heading], limit, 0
    view = experiments.view(name, snapshot.CONFIG)
    while True:
        arguments = {"run": run, "after": after, "limit": min(READ_TOGETHER, wanted)}
        _, revision, start, logged, entries = store.run(store.call("events", name, arguments))
        if revision.decode() != view.state.revision:  # Arms or the run may be new.
            if wanted < limit:
                return Page(chunks, f"{run}-{after}", dropped, True)
            view = experiments.view(name, snapshot.CONFIG)
            continue
        run, after = view.state.run, start
        events = []
        for number, event in paced(islice(_numbered(view.experiment, entries, after), wanted)):
            dropped += number - after - 1
            events.append(event)
            after = number
        chunks.append(format_.encode(events))
        wanted -= len(events)
        if not entries:
            dropped, after = dropped + logged - after, logged
        if not wanted or after >= logged:
            return Page(chunks, f"{run}-{after}", dropped, after < logged)


def _numbered(
    experiment: Experiment, entries: list[Any], after: int
) -> Iterator[tuple[int, Event]]:
    for entry_id, (_, milliseconds, kind, packed) in entries:
        time = timestamp(int(milliseconds))
        records = list((DECISION_EVENT if kind == b"d" else REWARD_EVENT).iter_unpack(packed))
        first = int(entry_id.partition(b"-")[0]) - len(records) + 1
        for number, (code, ticket, *amount) in enumerate(records, first):
            if number <= after:
                continue
            _, arm, probability = TICKET.unpack(ticket)
            common = time, experiment.tokens.decision_id(ticket), experiment.names[arm]
            if amount:
                yield number, Event("reward", *common, reward=amount[0], status=_STATUSES[code])
            else:
                yield (
                    number,
                    Event("decision", *common, shortest(probability), layout.REASONS[code]),
                )


def _as_csv(events: list[Event]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.writer(text)
    for event in paced(events):
        writer.writerow(
            f"'{cell}"
            if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
            else cell
            for cell in msgspec.structs.astuple(event)
        )
    return text.getvalue().encode()


FORMATS = {
    "jsonl": Format("application/x-ndjson", b"", msgspec.json.Encoder().encode_lines),
    "csv": Format("text/csv", ",".join(Event.__struct_fields__).encode() + b"\r\n", _as_csv),
}
