"""An experiment's configuration: as it is stored, and as a PUT may change it."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from upperhand.contract import limits
from upperhand.contract.limits import DAY, Text
from upperhand.policies import DEFAULT_POLICY, AnyPolicy

Combine = Literal["first", "sum"]
RunStatus = Literal["running", "paused"]
# `merge` checks the minimum, since leaving out one of two arms has a better answer than "too few".
_ARM_COUNT = Meta(min_length=1, max_length=limits.ARMS, extra_json_schema={"minItems": 2})


class Arm(msgspec.Struct, frozen=True):
    name: str
    payload: Any = None
    paused: bool = False


class RewardRange(msgspec.Struct, frozen=True):
    min: float = 0.0
    max: float = 1.0
    combine: Combine = "first"


class Config(msgspec.Struct, frozen=True):
    """Arms keep their order of creation, so that an arm's position can stand for it in Redis."""

    arms: tuple[Arm, ...]
    control: str
    policy: AnyPolicy = DEFAULT_POLICY
    reward: RewardRange = RewardRange()
    window_seconds: int = 7 * DAY
    holdout: float = 0.0
    status: RunStatus = "running"
    winner: str | None = None
    user_retention_seconds: int = 90 * DAY
    log_size: int = 100_000

    def names(self) -> tuple[str, ...]:
        return tuple(arm.name for arm in self.arms)

    def default_arm(self) -> str:
        """What is shown when the policy is not asked: the pinned winner, or else the control."""
        if self.winner is not None and self.status == "running":
            return self.winner
        active = [arm.name for arm in self.arms if not arm.paused]
        return self.control if self.control in active else active[0]


class ArmUpdate(msgspec.Struct, forbid_unknown_fields=True):
    """An arm. A field left out keeps its value."""

    name: Text
    payload: Any = UNSET
    paused: bool | UnsetType = UNSET


class RewardUpdate(msgspec.Struct, forbid_unknown_fields=True):
    """The range of a decision's reward, which includes 0, and how several rewards combine."""

    min: Annotated[float, Meta(ge=-limits.REWARD_MAGNITUDE, le=0)] | UnsetType = UNSET
    max: Annotated[float, Meta(ge=0, le=limits.REWARD_MAGNITUDE)] | UnsetType = UNSET
    combine: Combine | UnsetType = UNSET


class ConfigUpdate(msgspec.Struct, forbid_unknown_fields=True):
    """An experiment. Creating one needs `arms`; in an update, a field left out keeps its value."""

    arms: Annotated[list[Text | ArmUpdate], _ARM_COUNT] | UnsetType = UNSET
    control: Text | UnsetType = UNSET
    policy: AnyPolicy | UnsetType = UNSET
    reward: RewardUpdate | UnsetType = UNSET
    window_seconds: Annotated[int, Meta(ge=1, le=366 * DAY)] | UnsetType = UNSET
    holdout: Annotated[float, Meta(ge=0, lt=1)] | UnsetType = UNSET
    status: RunStatus | UnsetType = UNSET
    winner: Text | UnsetType | None = UNSET
    user_retention_seconds: Annotated[int, Meta(ge=1, le=3660 * DAY)] | UnsetType = UNSET
    log_size: Annotated[int, Meta(ge=0, le=100_000_000)] | UnsetType = UNSET
