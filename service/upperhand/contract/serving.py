"""The requests and replies of /choose and /reward."""

from typing import Annotated, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta

from upperhand.contract import limits
from upperhand.contract.limits import Name, Text

T = TypeVar("T")

Reason = Literal["policy", "sticky", "holdout", "forced", "paused", "winner", "fallback"]
Status = Literal["accepted", "duplicate", "late", "ignored"]
Id = Text | int
"""42 and "42" are the same id."""

_LONGEST_ID = 10**limits.TEXT_CHARACTERS


def _check_length(field: str, value: Id | None) -> None:
    if isinstance(value, int) and abs(value) >= _LONGEST_ID:
        raise ValueError(f"`{field}` may have at most {limits.TEXT_CHARACTERS} characters")


class ChooseRequest(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """Ask which arm to show."""

    experiment: Name
    user: Id | None = None
    request_id: Id | None = None
    force: Text | None = None
    peek: bool = False

    def __post_init__(self) -> None:
        if self.user or self.request_id:
            _check_length("user", self.user)
            _check_length("request_id", self.request_id)


class Decision(msgspec.Struct, gc=False):
    """The arm to show, and the id to reward it by."""

    experiment: str
    arm: str
    payload: msgspec.Raw
    decision_id: str
    probability: float
    reason: Reason


class RewardRequest(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """Report a reward, by `decision_id` or by `experiment` and `user`."""

    decision_id: Text | None = None
    experiment: Name | None = None
    user: Id | None = None
    reward: float | bool | msgspec.UnsetType = msgspec.UNSET
    event_id: Id | None = None

    def __post_init__(self) -> None:
        if self.decision_id is None:
            if self.experiment is None or self.user is None:
                raise ValueError("Give `decision_id`, or both `experiment` and `user`")
            _check_length("user", self.user)
        elif self.user is not None:
            raise ValueError("Give `decision_id` or `user`, not both")
        if self.event_id:
            _check_length("event_id", self.event_id)


class Receipt(msgspec.Struct, frozen=True, omit_defaults=True):
    """What became of a reward."""

    status: Status
    clipped: bool = False


class EraseRequest(msgspec.Struct, forbid_unknown_fields=True):
    """Forget one user."""

    user: Id

    def __post_init__(self) -> None:
        _check_length("user", self.user)


class Batch(msgspec.Struct, Generic[T], forbid_unknown_fields=True):
    """Several requests, answered in order. A bad one gets a problem in its place."""

    requests: Annotated[list[T], Meta(extra_json_schema={"maxItems": limits.BATCH_ITEMS})]
