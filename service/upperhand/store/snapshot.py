"""An experiment's stored counts at one instant, as arrays."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from upperhand.analysis.statistics import Counts, Floats
from upperhand.store.layout import State, Total

CONFIG, TOTALS, PERIODS = range(3)
"""How much a snapshot is asked to hold. Each level includes the one before."""

_HEADER = 4
_decode_state = msgspec.msgpack.Decoder(State).decode


@dataclass(slots=True)
class Periods:
    """A row per period: four header values, then pulls, sum and squares for each column."""

    rows: Floats

    @classmethod
    def read(cls, stored: bytes, arms: int) -> "Periods":
        return cls(np.frombuffer(stored, "<f8").reshape(-1, _HEADER + 3 * (arms + 1)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: slice) -> "Periods":
        return Periods(self.rows[rows])

    @property
    def began(self) -> Floats:
        return self.rows[:, 0]

    @property
    def ended(self) -> Floats:
        return self.rows[:, 1]

    @property
    def closes(self) -> Floats:
        """When the window of the period's last decision closes."""
        return self.rows[:, 2]

    @property
    def arms(self) -> Counts:
        return Counts(*(self.rows[:, _HEADER + 3 + field :: 3] for field in range(3)))

    @property
    def holdout(self) -> Counts:
        return Counts(*(self.rows[:, _HEADER + field] for field in range(3)))

    def merged(self, starts: Any) -> "Periods":
        """One row for each run of rows that begins at one of `starts`."""
        rows = np.add.reduceat(self.rows, starts)
        rows[:, 0] = self.began[starts]
        rows[:, 1:_HEADER] = np.maximum.reduceat(self.rows[:, 1:_HEADER], starts)
        return Periods(rows)


@dataclass(slots=True)
class Snapshot:
    """A part that was not asked for, or that the reader already has, is None."""

    now: int
    state: State
    config: bytes | None
    totals: Floats | None
    """Shaped (Total, columns). Column 0 is the holdout."""
    periods: Periods | None
    archive: bytes | None

    @classmethod
    def read(cls, reply: list[Any]) -> "Snapshot":
        _, now, stored_state, config, totals, periods, archive = reply
        state = _decode_state(stored_state)
        return cls(
            now,
            state,
            config,
            None if totals is None else np.frombuffer(totals, "<f8").reshape(-1, len(Total)).T,
            None if periods is None else Periods.read(periods, state.arms),
            archive,
        )
