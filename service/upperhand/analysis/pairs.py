"""Which arms are compared with every other (the anchors), and the totals of those comparisons."""

import numpy as np

from upperhand.analysis.comparison import tally
from upperhand.analysis.periods import each_count
from upperhand.analysis.statistics import Counts, Floats, Ints


def tally_pairs(periods: Counts, before: Floats, anchors: Ints) -> Floats:
    """Each anchor against each arm over these periods, shaped like `Archive.pairs`.

    `before` holds, for each period, the pulls of the one before it.
    """

    def anchored(values: Floats) -> Floats:
        return np.take_along_axis(values, anchors[..., None, :], axis=-1)[..., None]

    def part(pulls: Floats) -> Floats:
        own = anchored(pulls)
        return (own + 0.5) / (own + pulls[..., None, :] + 1)

    first, second = each_count(anchored, periods), each_count(lambda a: a[..., None, :], periods)
    return tally(first, second, axis=-3, jump=part(periods.pulls) - part(before))


def reanchor(anchors: Ints, pairs: Floats, seen: Counts, control: int) -> tuple[Ints, Floats]:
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
