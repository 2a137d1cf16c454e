"""What the serving calls return."""

from dataclasses import dataclass
from typing import Any, Literal, Self

Json = dict[str, Any]

# The id of a decision that the service never made. An app may keep it in a session like any
# other id, and every process then knows to ignore its reward.
DEFAULT_ID = "default"


@dataclass(frozen=True, slots=True)
class Decision:
    """The arm to show.

    `reason` is the service's, or one of the client's own during an outage: `cached` for the arm
    this user had before, `default` for the caller's default.
    """

    experiment: str
    arm: str
    payload: Any
    decision_id: str
    probability: float
    reason: str

    @property
    def is_default(self) -> bool:
        """Whether this is an outage's stand-in, the caller's or the service's, and not counted."""
        return self.reason in ("default", "fallback")

    @property
    def is_counted(self) -> bool:
        """Whether its reward can count, unless it was only a peek.

        A user who is shown a pause, a winner or a default gets an id that cannot. Do not let it
        replace their counted one.
        """
        return self.reason in ("policy", "sticky", "holdout", "cached")

    @classmethod
    def from_json(cls, body: Json) -> Self:
        return cls(
            body["experiment"],
            body["arm"],
            body.get("payload"),
            body["decision_id"],
            body["probability"],
            body["reason"],
        )


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of a reward. `clipped` means that it counted as the range's maximum."""

    status: Literal["accepted", "duplicate", "late", "ignored"]
    clipped: bool = False

    @classmethod
    def from_json(cls, body: Json) -> Self:
        return cls(body["status"], body.get("clipped", False))
