"""What the closed periods prove: a winner, and each arm's ratio to the control."""

import numpy as np

from upperhand.analysis.adjustment import TINY, Leaning, fit
from upperhand.analysis.archive import Archive
from upperhand.analysis.comparison import Comparison
from upperhand.analysis.pairs import tally_pairs
from upperhand.analysis.periods import each_count
from upperhand.analysis.statistics import Counts, Floats, Ints, Mask

ERROR = 0.05
"""The chance of ever naming a false winner, and that of any lift ever leaving its interval."""
WHOLE_RUN = Leaning(steadiness=2.0, passes=3)
"""The whole-run view leans further towards pooled counts than the policies do."""
_SWAP_SIDES = [1, 0, 3, 2, 4, 7, 6, 5, 8]


def leads(archive: Archive, active: Mask) -> Floats:
    """Shaped (..., anchors, arms): each anchor's lead over each rival, proven above 1.

    The rivals are the other active arms, or all other arms once only one is active. The lead is
    inf over an arm that is no rival.
    """
    # Each of K arms may win falsely, on one side of a two-sided test.
    lead = _compare(archive, _two_views(archive)).lead(2 * ERROR / archive.arms)
    rivals = active | (active.sum(axis=-1, keepdims=True) == 1)
    itself = archive.anchors[..., None] == np.arange(archive.arms)
    return np.where(rivals[..., None, :] & ~itself, lead, np.inf)


def proven_winner(archive: Archive, active: Mask) -> Ints:
    """Shaped (...): the position of the active arm proven better than every rival, or −1."""
    archive = archive.with_arms(active.shape[-1])
    proven = leads(archive, active).min(axis=-1) > 1
    anchors = np.broadcast_to(archive.anchors, proven.shape)
    active = np.broadcast_to(active, (*proven.shape[:-1], archive.arms))
    proven &= np.take_along_axis(active, anchors, axis=-1)
    return np.asarray(np.where(proven, anchors, -1).max(axis=-1))


def against_control(archive: Archive, control: int) -> Comparison:
    """Each arm against the control, shaped (..., arms); all zero until the control is an anchor."""
    row = (archive.anchors == control)[..., None]
    return _compare(archive, (_two_views(archive) * row).sum(axis=-2)[_SWAP_SIDES])


def against_holdout(archive: Archive) -> Comparison:
    """Shaped (..., 1). One view is enough: the holdout's share does not follow the rewards."""
    return _compare(archive, archive.holdout[:, None, ..., None])


def lift_error(arms: int) -> float:
    """Each interval's part of ERROR, so that all of them hold together."""
    return ERROR / max(arms - 1, 1)


def _two_views(archive: Archive) -> Floats:
    """The pairs period by period, and over the whole run on adjusted means.

    Drift cannot fool the first, but a policy can: if one large reward raises its arm's pulls in the
    same period, the reward is weighted down, which favours an arm with small, steady rewards. The
    whole-run view has no such lean, and the first one covers for its errors under drift.
    """
    old = archive.old
    totals = each_count(lambda a: a.sum(axis=-2), old)
    _, means = fit(totals, old, archive.low, archive.high, WHOLE_RUN)
    sums = means * totals.pulls
    squares = totals.squares + (sums**2 - totals.sums**2) / np.maximum(totals.pulls, 1)
    whole = each_count(lambda a: a[..., None, :], Counts(totals.pulls, sums, squares))
    views = np.stack((archive.pairs, tally_pairs(whole, whole.pulls, archive.anchors)), axis=1)
    views[-1] *= _unlikeness(archive, totals)
    return views


def _unlikeness(archive: Archive, totals: Counts) -> Floats:
    """How much each pair's rewards differ in size, from 0 to 1.

    Churn in the shares leans towards the arm with the smaller rewards. Between rewards of one size,
    such as clicks, it favours neither, and needs no allowance.
    """
    sizes = _typical(archive, totals.squares, np.abs(totals.sums))
    own, other = np.take_along_axis(sizes, archive.anchors, axis=-1)[..., None], sizes[..., None, :]
    unlikeness: Floats = np.abs(own - other) / (own + other)
    return unlikeness


def _typical(archive: Archive, squares: Floats, earned: Floats) -> Floats:
    """The size of a reward other than 0: Σx² / Σx, or the largest allowed if there was none."""
    largest = _largest(archive)
    return np.asarray(np.minimum((squares + TINY * largest) / (earned + TINY), largest))


def _largest(archive: Archive) -> float:
    return max(archive.high, -archive.low, 1e-50)  # the floor keeps its square above 0


def _compare(archive: Archive, totals: Floats) -> Comparison:
    earned = np.abs(archive.old.sums).sum(axis=(-2, -1))
    typical = _typical(archive, archive.old.squares.sum(axis=(-2, -1)), earned)
    trailing = (1,) * (totals.ndim - 2 - typical.ndim)
    return Comparison(totals, np.reshape(typical, typical.shape + trailing), _largest(archive))
