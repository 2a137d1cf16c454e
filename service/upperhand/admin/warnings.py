"""Signs that an app is not reporting what the experiment needs."""

from collections.abc import Iterator

import msgspec
import numpy as np

from upperhand.engine.view import View
from upperhand.store.layout import Total

CODES = ("no_rewards", "late_rewards", "clipped_rewards", "duplicate_rewards", "traffic_mismatch")

SHORTEST_SILENCE = 1000
USUAL_GAPS = 15
"""A silence of this many times the usual gap between rewards happens by chance once in e^15."""
FEW = 10
MISMATCH_DEVIATIONS = 5


class Notice(msgspec.Struct):
    code: str
    message: str


def warnings(view: View) -> Iterator[Notice]:
    state, config = view.state, view.experiment.config
    silence = state.sequence - state.sequence_at_reward
    usual_gap = state.sequence_at_reward / max(state.accepted, 1)
    if silence >= max(SHORTEST_SILENCE, USUAL_GAPS * usual_gap):
        yield Notice(
            "no_rewards",
            f"No reward has arrived during the last {silence:,} decisions, so nothing is being "
            "learned. Check that the app calls /reward, and what it is answered.",
        )

    if state.late >= max(FEW, 0.05 * (state.accepted + state.late)):
        yield Notice(
            "late_rewards",
            f"{state.late:,} rewards came after their window had closed and were not learned "
            f"from, against {state.accepted:,} in time. Raise window_seconds.",
        )
    if state.clipped >= max(FEW, 0.05 * state.accepted):
        yield Notice(
            "clipped_rewards",
            f"{state.clipped:,} of {state.accepted:,} rewards were cut to fit the range "
            f"{config.reward.min:g} to {config.reward.max:g}. Widen the reward range.",
        )
    if state.duplicate >= max(FEW, 0.2 * state.accepted):
        yield Notice(
            "duplicate_rewards",
            f"{state.duplicate:,} rewards repeated one already counted, against "
            f"{state.accepted:,} accepted. Repeats change nothing; if they are further purchases "
            'that should count, use an experiment with "combine": "sum".',
        )

    # Each script call checks one arm, picked at random, against its stated probability.
    seen, expected = view.column(Total.AUDIT_SEEN), view.column(Total.AUDIT_EXPECTED)
    excess = np.abs(seen - expected) - MISMATCH_DEVIATIONS * np.sqrt(
        view.column(Total.AUDIT_VARIANCE)
    )
    if excess.max() > FEW:
        arm = int(excess.argmax())
        yield Notice(
            "traffic_mismatch",
            f"In a sample of decisions, {view.experiment.names[arm]!r} was chosen {seen[arm]:,.0f} "
            f"times where the logged probabilities lead to about {expected[arm]:,.0f}. Check that "
            "the app does not enrol users depending on what a peek showed.",
        )
