"""Throwaway experiments on a running service, and the calls that simulated traffic makes."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
import numpy as np

from upperhand.analysis.statistics import Ints
from upperhand.client import Client, Decision, Receipt, UpperhandError
from upperhand.policies.base import Policy
from upperhand_sim.conditions import Conditions

T = TypeVar("T")


class ServiceFault(Exception):
    """The service answered, but not in a way that a measurement can rest on."""


@contextmanager
def temporary_experiments(
    client: Client, policy: Policy, conditions: Conditions, count: int, **settings: Any
) -> Iterator[list[str]]:
    """Create experiments with unused names, and delete them however the block ends."""
    config = {
        "arms": arms_at(conditions, 0),
        "policy": msgspec.to_builtins(policy),
        "reward": {"max": conditions.reward_max},
        **settings,
    }
    prefix = f"simulated-{secrets.token_hex(6)}-"
    names: list[str] = []
    reached = False
    try:
        for run in range(count):
            names.append(f"{prefix}{run}")  # first, as an interrupted call may still create it
            client.put_experiment(names[-1], config)
            reached = True
        yield names
    finally:
        try:
            _delete(client, names)
        except UpperhandError as error:
            if reached:  # otherwise the first call's own error says more
                raise ServiceFault(f"{error} Experiments named {prefix}* may remain.") from error


def _delete(client: Client, names: list[str]) -> None:
    for name in names:
        try:
            client.delete_experiment(name)
        except UpperhandError as error:
            if error.status != 404:
                raise


def arms_at(conditions: Conditions, time: int) -> list[dict[str, Any]]:
    """The configuration's arms. One that is added later waits as a paused arm."""
    present = zip(conditions.names, conditions.active(time).tolist(), strict=True)
    return [{"name": name, "paused": not active} for name, active in present]


def succeeded(results: Iterable[T | UpperhandError]) -> list[T]:
    """A batch's results, raising the first error among them."""
    good = []
    for result in results:
        if isinstance(result, UpperhandError):
            raise result
        good.append(result)
    return good


def positions(decisions: list[Decision], conditions: Conditions) -> Ints:
    """Each decision's arm, which must have come from the policy."""
    for decision in decisions:
        if decision.reason != "policy":
            raise ServiceFault(f"The service chose by `{decision.reason}`, not by its policy.")
    position = {name: place for place, name in enumerate(conditions.names)}
    return np.array([position[decision.arm] for decision in decisions])


def confirm(receipts: Iterable[Receipt]) -> None:
    """Every reward must have been stored. A duplicate is the client's own retry."""
    for receipt in receipts:
        if receipt.status not in ("accepted", "duplicate"):
            raise ServiceFault(f"The service took a reward as `{receipt.status}`.")
