"""What the closed periods prove: a winner, and each arm's ratio to the control."""

import numpy as np

from upperhand.analysis.archive import Archive
from upperhand.analysis.comparison import Comparison
from upperhand.analysis.statistics import Floats, Ints, Mask

ERROR = 0.05
"""The chance of ever naming a false winner, and that of any lift ever leaving its interval."""
_SWAP_SIDES = [1, 0, 3, 2, 4, 7, 6, 5]


def leads(archive: Archive, active: Mask) -> Floats:
    """Shaped (..., anchors, arms): each anchor's lead over each rival, proven above 1.

    The rivals are the other active arms, or all other arms once only one is active. The lead is
    inf over an arm that is no rival.
    """
    # Each of K arms may win falsely, on one side of a two-sided test.
    lead = archive.compare(archive.pairs).lead(2 * ERROR / archive.arms)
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
    return archive.compare((archive.pairs * row).sum(axis=-2)[_SWAP_SIDES])


def lift_error(arms: int) -> float:
    """Each interval's part of ERROR, so that all of them hold together."""
    return ERROR / max(arms - 1, 1)
