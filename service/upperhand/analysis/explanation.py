"""The verdict in plain words."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Situation:
    winner: str | None
    leader: str | None
    rival: str | None
    """The arm that the leader is furthest from having beaten."""
    lead: float
    """The leader's lead over that rival, as a fraction of what proof takes."""
    pulls: float
    open_pulls: float
    rewarded: bool
    seconds_to_next_close: float | None
    policy_name: str
    sequential: bool
    stopped: bool
    """Everyone is shown one arm: the experiment is paused, or has a pinned winner."""


def explain(now: Situation) -> str:
    """What is proven or, if nothing is, why not and what would bring a winner."""
    if now.winner is not None:
        return (
            f'"{now.winner}" is the winner: it beat every other arm in the running, compared at '
            "the same times. The chance of a false winner is under 5%, however often you look."
        )
    if now.pulls == 0:
        return "No winner yet: no decisions have been made. Send traffic to /choose to begin."
    if not now.rewarded:
        return (
            f"No winner yet: no decision has been rewarded (0 of {now.pulls:,.0f}). "
            "Check that conversions are reported to /reward."
        )
    parts = ["No winner yet.", _standing(now), _waiting(now), _advice(now)]
    return " ".join(part for part in parts if part)


def _standing(now: Situation) -> str:
    closed = now.pulls - now.open_pulls
    if now.leader is None:
        return "The best arms are level; it takes more traffic to tell them apart."
    if closed <= 0 or now.rival is None:
        return f'"{now.leader}" leads so far.'
    chance = f'"{now.leader}" leads, but its edge over "{now.rival}" could still be chance.'
    if now.stopped:
        return chance
    if now.lead < 0.3:
        return f"{chance} Proof takes much more traffic on both at once, if they differ at all."
    # A real lead grows with the traffic, and the boundary with its square root.
    more = float(f"{closed * (1 / min(now.lead, 0.99) ** 2 - 1):.2g}")
    return (
        f"{chance} If the edge holds and both keep their part of the traffic, proof takes "
        f"roughly {max(more, 10):,.0f} more decisions."
    )


def _waiting(now: Situation) -> str:
    if now.open_pulls < 0.2 * now.pulls:
        return ""
    text = (
        f"Decisions whose reward window is still open ({now.open_pulls:,.0f} of {now.pulls:,.0f}) "
        "are not evidence yet, because an arm that converts sooner is not thereby better."
    )
    if now.seconds_to_next_close is None:
        text += " They count once their period has filled with more traffic and its window closes."
    else:
        text += f" The next of them count in {_duration(now.seconds_to_next_close)}."
    return f"{text} If conversions come quickly, a shorter window_seconds brings a verdict sooner."


def _advice(now: Situation) -> str:
    if now.stopped:
        return "Everyone now gets one arm. For more evidence, resume or unpin the experiment."
    if now.policy_name in ("top-two", "uniform"):
        return ""
    habit = (
        "plays one arm at a time, so arms are seldom compared side by side"
        if now.sequential
        else "earns rather than proves: it sends little traffic to the arms that trail"
    )
    return (
        f"The {now.policy_name} policy {habit}. "
        "For an answer sooner, switch to top-two; the data is kept."
    )


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"about {seconds / length:.0f} {unit}"
    return "a moment"
