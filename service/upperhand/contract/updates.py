"""Applying an update to a configuration: the merge, what it refuses, and what it changed."""

from collections import Counter
from typing import Any

import msgspec
from msgspec import UNSET
from msgspec.structs import asdict, replace

from upperhand.contract import limits
from upperhand.contract.config import Arm, ArmUpdate, Config, ConfigUpdate
from upperhand.contract.problems import Problem, invalid

NARROWEST_RANGE = 1e-9
"""Below this, squares of rewards lose their meaning to rounding."""
START_AFRESH = "or delete the experiment and create it again"


def merge(old: Config | None, update: ConfigUpdate) -> Config:
    """The configuration that `update` leads to, or the problem that forbids it."""
    fields = _given(update)
    if update.arms is not UNSET:
        fields["arms"] = _merge_arms(old.arms if old else (), update.arms)
    elif old is None:
        raise invalid('`arms` is required to create an experiment, such as ["control", "green"].')
    base = old or Config(fields["arms"], control=fields["arms"][0].name)
    if update.reward is not UNSET:
        fields["reward"] = replace(base.reward, **_given(update.reward))
    new = replace(base, **fields)
    _check_whole(new)
    if old is not None:
        _check_keeps_data(old, new, update)
    return new


def describe(old: Config | None, new: Config) -> list[str]:
    """One sentence per difference; none if the update changes nothing."""
    if old is None:
        return [f"Created with {len(new.arms)} arms and the policy {_json(new.policy)}."]
    changes = []
    for before, after in zip(old.arms, new.arms, strict=False):
        if before.paused != after.paused:
            changes.append(f"{'Paused' if after.paused else 'Resumed'} arm {_json(after.name)}.")
        if _json(before.payload) != _json(after.payload):
            changes.append(f"Changed the payload of arm {_json(after.name)}.")
    for arm in new.arms[len(old.arms) :]:
        changes.append(f"Added arm {_json(arm.name)}{', paused' if arm.paused else ''}.")
    for field, value in asdict(new).items():
        if field != "arms" and (was := getattr(old, field)) != value:
            changes.append(_changed(field, was, value))
    return changes


def _changed(field: str, was: object, value: object) -> str:
    if field == "status":
        return f"{'Paused' if value == 'paused' else 'Resumed'} the experiment."
    if field == "winner" and value is None:
        return f"Unpinned the winner {_json(was)}."
    if field == "winner":
        return f"Pinned {_json(value)} as the winner."
    return f"Changed {field} from {_json(was)} to {_json(value)}."


def _json(value: object) -> str:
    """As text, because Python takes 1, 1.0 and true for equal, and payloads do not."""
    return msgspec.json.encode(value, order="sorted").decode()


def _given(update: msgspec.Struct) -> dict[str, Any]:
    return {field: value for field, value in asdict(update).items() if value is not UNSET}


def _merge_arms(old: tuple[Arm, ...], listed: list[str | ArmUpdate]) -> tuple[Arm, ...]:
    updates = [ArmUpdate(arm) if isinstance(arm, str) else arm for arm in listed]
    name, count = Counter(arm.name for arm in updates).most_common(1)[0]
    if count > 1:
        raise invalid(f"`arms` lists {name!r} {count} times. Give each arm its own name.")
    arms = {arm.name: arm for arm in old}
    for update in updates:
        if update.payload is not UNSET:
            _check_payload(update)
        arms[update.name] = replace(arms.get(update.name) or Arm(update.name), **_given(update))
    return tuple(arms.values())


def _check_payload(arm: ArmUpdate) -> None:
    level = [arm.payload]
    for _ in range(limits.PAYLOAD_DEPTH):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
    if any(isinstance(node, dict | list) for node in level):
        raise invalid(
            f"The `payload` of arm {arm.name!r} is nested more than {limits.PAYLOAD_DEPTH} deep."
        )
    if (size := len(msgspec.json.encode(arm.payload))) > limits.PAYLOAD_BYTES:
        raise invalid(
            f"The `payload` of arm {arm.name!r} has {size} bytes, and the limit is "
            f"{limits.PAYLOAD_BYTES}. Put a reference to the content in it instead."
        )


def _check_whole(config: Config) -> None:
    paused = {arm.name: arm.paused for arm in config.arms}
    for field, name in (("control", config.control), ("winner", config.winner)):
        if name is not None and name not in paused:
            raise invalid(f"`{field}` is {name!r}, which is not one of the arms.")
    if len(paused) < 2:
        raise invalid("`arms` needs at least 2 arms to choose between.")
    if all(paused.values()):
        raise invalid('Every arm is `paused`. To stop the experiment, set "status": "paused".')
    if config.winner is not None and paused[config.winner]:
        raise invalid("The `winner` cannot be paused. Resume the arm, or set `winner` to null.")
    if config.holdout and paused[config.control]:
        raise invalid("The `holdout` is shown the control, so the control cannot be paused.")
    if config.reward.max - config.reward.min < NARROWEST_RANGE:
        raise invalid(f"`reward.max` must be above `reward.min`, by at least {NARROWEST_RANGE}.")
    try:
        config.policy.check_arms(config.names())
    except ValueError as error:
        raise invalid(f"`policy`: {error}") from None


def _check_keeps_data(old: Config, new: Config, update: ConfigUpdate) -> None:
    if update.arms is not UNSET:
        listed = {arm if isinstance(arm, str) else arm.name for arm in update.arms}
        for name in old.names():
            if name not in listed:
                raise loses_data(
                    f'`arms` leaves out {name!r}. List it with "paused": true, {START_AFRESH}.'
                )
    if new.reward.min > old.reward.min or new.reward.max < old.reward.max:
        raise loses_data(
            f"`reward` is narrower than {old.reward.min:g} to {old.reward.max:g}, the range that "
            f"rewards were counted on. Keep or widen the range, {START_AFRESH}."
        )
    if new.reward.combine != old.reward.combine:
        raise loses_data(
            "Changing `reward.combine` would mix two meanings of a reward. "
            f"Keep {old.reward.combine!r}, {START_AFRESH}."
        )


def loses_data(detail: str) -> Problem:
    return Problem(409, "would_lose_data", detail)
