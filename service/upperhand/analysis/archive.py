"""What is kept of the periods whose reward window has closed."""

import struct
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

import numpy as np

from upperhand.analysis.comparison import TOTALS, tally
from upperhand.analysis.pairs import reanchor, tally_pairs
from upperhand.analysis.periods import compact, each_count, group, join
from upperhand.analysis.statistics import Counts, Floats, Ints

ANCHORS = 16
"""At most this many arms are compared with every other, so the totals grow as K and not K²."""
VERSION = 1
_HEADER = struct.Struct("<4I2d")  # version, arms, anchors, old periods; low, high


@dataclass(frozen=True, slots=True)
class Archive:
    """Never changed in place. Its arrays take on the leading axes of the periods folded in."""

    old: Counts
    """Shaped (..., periods, arms): every closed period, merged. For the fit, not for evidence."""
    anchors: Ints
    """Shaped (..., anchors): all arms if they fit, or else the control and the best so far."""
    pairs: Floats
    """Shaped (TOTALS, ..., anchors, arms): each anchor, since it became one, against each arm."""
    holdout: Floats
    """Shaped (TOTALS, ...): all the arms together against the holdout."""
    last: Floats
    """Shaped (..., arms): the pulls of the last period folded in."""
    low: float = 0.0
    """The widest reward range among the periods folded in."""
    high: float = 0.0

    @classmethod
    def empty(cls, arms: int) -> Self:
        nothing = np.zeros((0, arms))
        anchors = np.arange(min(arms, ANCHORS))
        pairs = np.zeros((len(TOTALS), len(anchors), arms))
        old = Counts(nothing, nothing, nothing)
        return cls(old, anchors, pairs, np.zeros(len(TOTALS)), np.zeros(arms))

    @property
    def arms(self) -> int:
        return int(self.pairs.shape[-1])

    def with_arms(self, arms: int) -> Self:
        """The same archive with room for the arms added since."""
        added = arms - self.arms
        if added <= 0:
            return self
        # While there is room for more anchors, every arm is one, in order.
        new = np.arange(self.anchors.shape[-1], min(arms, ANCHORS))
        new = np.broadcast_to(new, (*self.anchors.shape[:-1], len(new)))
        return replace(
            self,
            old=each_count(lambda a: _pad(a, 0, added), self.old),
            anchors=np.concatenate((self.anchors, new), axis=-1),
            pairs=_pad(self.pairs, new.shape[-1], added),
            last=_pad(self.last[..., None, :], 0, added)[..., 0, :],
        )

    def fold(self, closed: Counts, holdout: Counts, control: int, low: float, high: float) -> Self:
        """Count the evidence of periods, (..., periods, arms) and (..., periods), then merge."""
        periods = closed.pulls.shape[-2]
        if periods == 0:
            return self
        archive = self.with_arms(closed.pulls.shape[-1])._with_axes(closed.pulls.shape[:-2])
        anchors, pairs = archive.anchors, archive.pairs
        before = np.concatenate((archive.last[..., None, :], closed.pulls[..., :-1, :]), axis=-2)
        if anchors.shape[-1] == archive.arms:
            pairs = pairs + tally_pairs(closed, before, anchors)
        else:
            # Anchors are picked before a period is looked at, so picking them biases nothing.
            seen = each_count(lambda a: a.sum(axis=-2, keepdims=True), archive.old)
            for p in range(periods):
                anchors, pairs = reanchor(anchors, pairs, seen, control)
                period = each_count(lambda a, p=p: a[..., p : p + 1, :], closed)
                pairs += tally_pairs(period, before[..., p : p + 1, :], anchors)
                seen = each_count(np.add, seen, period)
        everyone = each_count(lambda a: a.sum(axis=-1), closed)
        return replace(
            archive.merge(closed),
            anchors=anchors,
            pairs=pairs,
            holdout=archive.holdout + tally(everyone, holdout, axis=-1),
            last=closed.pulls[..., -1, :].copy(),
            low=float(min(self.low, low)),
            high=float(max(self.high, high)),
        )

    def merge(self, closed: Counts) -> Self:
        """Keep closed periods for the fit only: the part of `fold` that `live-ucb` depends on."""
        return replace(self, old=compact(join(self.old, group(closed))))

    def periods_with(self, open: Counts) -> Counts:
        """The old periods and then the open ones, grouped: the value of `Statistics.periods`."""
        return join(self.with_arms(open.pulls.shape[-1]).old, group(open))

    def dumps(self) -> bytes:
        """One experiment's archive: the header, then its arrays as little-endian doubles."""
        old = self.old
        sizes = (self.arms, len(self.anchors), len(old.pulls))
        header = _HEADER.pack(VERSION, *sizes, self.low, self.high)
        arrays = (
            old.pulls,
            old.sums,
            old.squares,
            self.anchors,
            self.pairs,
            self.holdout,
            self.last,
        )
        return header + b"".join(np.asarray(array, "<f8").tobytes() for array in arrays)

    @classmethod
    def loads(cls, data: bytes) -> Self:
        if len(data) < _HEADER.size:
            raise ValueError("the archive is cut short")
        version, arms, anchors, periods, low, high = _HEADER.unpack_from(data)
        if version != VERSION:
            raise ValueError(f"the archive has format {version}; this release reads {VERSION}")
        totals = len(TOTALS)
        sizes = (3 * periods * arms, anchors, totals * anchors * arms, totals, arms)
        if len(data) != _HEADER.size + 8 * sum(sizes):
            raise ValueError("the archive's length does not match its header")
        values = np.frombuffer(data, "<f8", offset=_HEADER.size)
        old, anchored, pairs, holdout, last = (
            values[stop - size : stop] for size, stop in zip(sizes, accumulate(sizes), strict=True)
        )
        return cls(
            Counts(*old.reshape(3, periods, arms)),
            anchored.astype(np.int64),
            pairs.reshape(totals, anchors, arms),
            holdout,
            last,
            low,
            high,
        )

    def _with_axes(self, leading: tuple[int, ...]) -> Self:
        if self.anchors.shape[:-1] == leading:
            return self
        return replace(
            self,
            old=each_count(lambda a: np.broadcast_to(a, leading + a.shape), self.old),
            anchors=np.broadcast_to(self.anchors, leading + self.anchors.shape),
            pairs=np.stack([np.broadcast_to(t, leading + t.shape) for t in self.pairs]),
            holdout=np.stack([np.broadcast_to(t, leading) for t in self.holdout]),
            last=np.broadcast_to(self.last, leading + self.last.shape),
        )


def _pad(array: Floats, rows: int, columns: int) -> Floats:
    return np.pad(array, [(0, 0)] * (array.ndim - 2) + [(0, rows), (0, columns)])
