"""Pulls and rewards over time, for charts: periods merged into a bounded number of spans."""

import io
import math

import msgspec
import numpy as np

from upperhand.admin.times import timestamp
from upperhand.store.snapshot import Periods
from upperhand.store.store import Store

MOST_SPANS = 120
MOST_CELLS = 30_000


class Span(msgspec.Struct):
    """The decisions made from `start` to `end`, and their rewards so far, for each arm."""

    start: str
    end: str
    pulls: list[int]
    reward_sums: list[float]


class Timeline(msgspec.Struct):
    arms: list[str]
    spans: list[Span]


def read(store: Store, name: str) -> tuple[Periods, Periods]:
    """The spans of the settled periods, and the periods that are not settled."""
    _, arms, stored, periods = store.run(store.call("timeline", name, {}))
    unsettled = Periods.read(periods, arms)
    if not stored:
        return unsettled[:0], unsettled
    rows = np.load(io.BytesIO(stored))
    added_since = unsettled.rows.shape[1] - rows.shape[1]
    return Periods(np.pad(rows, ((0, 0), (0, added_since)))), unsettled


def extend(spans: Periods, periods: Periods) -> Periods:
    joined = Periods(np.concatenate((spans.rows, periods.rows)))
    most = min(MOST_SPANS, MOST_CELLS // joined.arms.pulls.shape[1])
    if len(joined) <= most:
        return joined
    # Widths are powers of two, so that a later, wider span holds whole earlier ones.
    elapsed = np.maximum.accumulate(joined.began) - joined.began[0]
    width = 2 ** math.ceil(math.log2((elapsed[-1] + 1) / most))
    return joined.merged(np.unique(elapsed // width, return_index=True)[1])


def dumps(spans: Periods) -> bytes:
    stored = io.BytesIO()
    np.save(stored, spans.rows)
    return stored.getvalue()


def timeline(store: Store, name: str, arms: tuple[str, ...]) -> Timeline:
    spans = extend(*read(store, name))
    counts, known = spans.arms, len(arms)
    rows = zip(
        spans.began, spans.ended, counts.pulls[:, :known], counts.sums[:, :known], strict=True
    )
    return Timeline(
        list(arms),
        [
            Span(timestamp(began), timestamp(ended), pulls.astype(int).tolist(), sums.tolist())
            for began, ended, pulls, sums in rows
        ],
    )
