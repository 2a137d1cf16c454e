"""A policy written for the command line: NAME[:key=value,...]."""

from typing import Any

import msgspec

from upperhand.policies import POLICIES, Policy
from upperhand_sim.scenarios import YARDSTICKS


def parse_policy(spec: str, arms: tuple[str, ...]) -> Policy:
    """Raises ValueError. A dotted key fills a mapping, as in `uniform:weights.arm0=3`."""
    name, _, settings = spec.partition(":")
    if name in YARDSTICKS:
        if settings:
            raise ValueError(f"{name} takes no parameters")
        return YARDSTICKS[name]
    if name not in POLICIES:
        raise ValueError(f"no such policy; choose from {', '.join([*POLICIES, *YARDSTICKS])}")
    policy = msgspec.convert(_parameters(settings), POLICIES[name], strict=False)
    policy.check_arms(arms)
    return policy


def _parameters(settings: str) -> dict[str, Any]:
    plain: dict[str, str] = {}
    mappings: dict[str, dict[str, str]] = {}
    for setting in settings.split(",") if settings else ():
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ValueError(f"write parameters as key=value, not {setting!r}")
        key, dot, entry = key.partition(".")
        if dot:
            mappings.setdefault(key, {})[entry] = value
        else:
            plain[key] = value
    return {**mappings, **plain}
