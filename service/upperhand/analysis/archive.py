"""What is kept of the periods whose reward window has closed."""

import struct
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from upperhand.analysis.comparison import TOTALS, Comparison, tally
from upperhand.analysis.periods import compact, each_count, group, join
from upperhand.analysis.statistics import Counts, Floats, Ints

ANCHORS = 16
"""At most this many arms are compared with every other, so the totals grow as K and not K²."""
VERSION = 1
_HEADER = struct.Struct("<4Id")  # version, arms, anchors, old periods; the largest reward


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
    largest: float
    """The size of the largest reward that the range has allowed."""

    @classmethod
    def empty(cls, arms: int) -> Self:
        nothing = np.zeros((0, arms))
        anchors = np.arange(min(arms, ANCHORS))
        pairs = np.zeros((len(TOTALS), len(anchors), arms))
        return cls(Counts(nothing, nothing, nothing), anchors, pairs, np.zeros(len(TOTALS)), 0.0)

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
        )

    def fold(self, closed: Counts, holdout: Counts, control: int, low: float, high: float) -> Self:
        """Count the evidence of periods, (..., periods, arms) and (..., periods), then merge."""
        periods = closed.pulls.shape[-2]
        if periods == 0:
            return self
        archive = self.with_arms(closed.pulls.shape[-1])._with_axes(closed.pulls.shape[:-2])
        anchors, pairs = archive.anchors, archive.pairs
        if anchors.shape[-1] == archive.arms:
            pairs = pairs + _tally_pairs(closed, anchors)
        else:
            # Anchors are picked before a period is looked at, so picking them biases nothing.
            seen = each_count(lambda a: a.sum(axis=-2, keepdims=True), archive.old)
            for p in range(periods):
                anchors, pairs = _reanchor(anchors, pairs, seen, control)
                period = each_count(lambda a, p=p: a[..., p : p + 1, :], closed)
                pairs += _tally_pairs(period, anchors)
                seen = each_count(np.add, seen, period)
        everyone = each_count(lambda a: a.sum(axis=-1), closed)
        return replace(
            archive.merge(closed),
            anchors=anchors,
            pairs=pairs,
            holdout=archive.holdout + tally(everyone, holdout, axis=-1),
            largest=float(max(self.largest, high, -low)),
        )

    def merge(self, closed: Counts) -> Self:
        """Keep closed periods for the fit only: the part of `fold` that `live-ucb` depends on."""
        return replace(self, old=compact(join(self.old, group(closed))))

    def periods_with(self, open: Counts) -> Counts:
        """The old periods and then the open ones, grouped: the value of `Statistics.periods`."""
        return join(self.with_arms(open.pulls.shape[-1]).old, group(open))

    def compare(self, totals: Floats) -> Comparison:
        """Make a comparison of a part of `pairs`, or of `holdout`."""
        largest = self.largest or 1.0
        earned = np.abs(self.old.sums).sum(axis=(-2, -1))
        squares = self.old.squares.sum(axis=(-2, -1))
        typical = np.minimum(squares / np.maximum(earned, 1e-100), largest)
        trailing = (1,) * (totals.ndim - 1 - typical.ndim)
        return Comparison(totals, np.reshape(typical, typical.shape + trailing), largest)

    def dumps(self) -> bytes:
        """One experiment's archive: the header, then its arrays as little-endian doubles."""
        old = self.old
        header = _HEADER.pack(VERSION, self.arms, len(self.anchors), len(old.pulls), self.largest)
        arrays = (old.pulls, old.sums, old.squares, self.anchors, self.pairs, self.holdout)
        return header + b"".join(np.asarray(array, "<f8").tobytes() for array in arrays)

    @classmethod
    def loads(cls, data: bytes) -> Self:
        if len(data) < _HEADER.size:
            raise ValueError("the archive is cut short")
        version, arms, anchors, periods, largest = _HEADER.unpack_from(data)
        if version != VERSION:
            raise ValueError(f"the archive has format {version}; this release reads {VERSION}")
        values = np.frombuffer(data, "<f8", offset=_HEADER.size)
        old_end = 3 * periods * arms
        pairs_start, totals = old_end + anchors, len(TOTALS)
        if len(values) != pairs_start + totals * (anchors * arms + 1):
            raise ValueError("the archive's length does not match its header")
        return cls(
            Counts(*values[:old_end].reshape(3, periods, arms)),
            values[old_end:pairs_start].astype(np.int64),
            values[pairs_start:-totals].reshape(totals, anchors, arms),
            values[-totals:],
            largest,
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
        )


def _pad(array: Floats, rows: int, columns: int) -> Floats:
    return np.pad(array, [(0, 0)] * (array.ndim - 2) + [(0, rows), (0, columns)])


def _tally_pairs(periods: Counts, anchors: Ints) -> Floats:
    index = anchors[..., None, :]
    first = each_count(lambda a: np.take_along_axis(a, index, axis=-1)[..., None], periods)
    return tally(first, each_count(lambda a: a[..., None, :], periods), axis=-3)


def _reanchor(anchors: Ints, pairs: Floats, seen: Counts, control: int) -> tuple[Ints, Floats]:
    """Put the control, and then the most promising arm left out, in the weakest anchor's place."""
    merit = ((seen.sums - np.sqrt(seen.squares)) / (seen.pulls + 1))[..., 0, :]
    merit[..., control] = np.inf
    for _ in range(2):
        inside = np.take_along_axis(merit, anchors, axis=-1)
        outside = merit.copy()
        np.put_along_axis(outside, anchors, -np.inf, axis=-1)
        weakest = np.arange(anchors.shape[-1]) == inside.argmin(axis=-1, keepdims=True)
        replaced = weakest & (outside.max(axis=-1, keepdims=True) > inside)
        anchors = np.where(replaced, outside.argmax(axis=-1, keepdims=True), anchors)
        pairs = np.where(replaced[..., None], 0.0, pairs)
    return anchors, pairs
