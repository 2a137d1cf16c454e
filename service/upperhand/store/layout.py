"""The stored format: an experiment's keys, and the records that Python and Lua both read."""

import struct
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import msgspec

from upperhand.contract.serving import Reason

FORMAT = 1


class Keys(NamedTuple):
    state: bytes
    totals: bytes
    periods: bytes
    ledger: bytes
    shadow: bytes
    log: bytes
    documents: bytes
    history: bytes
    even_requests: bytes
    odd_requests: bytes


@lru_cache(maxsize=8192)
def keys_of(prefix: str, experiment: str, staging: str = "") -> Keys:
    """The braces are a hash tag: they keep all of an experiment's keys in one Cluster slot."""
    return Keys(*(f"{prefix}:{{{experiment}}}:{staging}{name}".encode() for name in Keys._fields))


class State(msgspec.Struct, kw_only=True):
    """An experiment's counters, stored as one MessagePack map. Times are in milliseconds."""

    format: int = FORMAT
    secret: str
    """Signs decision ids and hashes users. It outlives a reset."""
    run: str
    """New at each reset."""
    revision: str = ""
    """New at each change of configuration."""
    created_at: int = 0
    started_at: int = 0

    # The parts of the configuration that the scripts need.
    arms: int = 0
    window: int = 0
    retention: int = 0
    log_size: int = 0
    sums: bool = False

    sequence: int = 0
    """Counted decisions so far, the holdout's included."""
    news: int = 0
    """Grows with each reward learned and each settling of periods."""
    logged: int = 0
    freed: int = 0
    """Decisions up to this number no longer have a mark."""
    accepted: int = 0
    duplicate: int = 0
    late: int = 0
    clipped: int = 0
    sequence_at_reward: int = 0

    first_period: int = 0
    periods: int = 0
    period_pulls: int = 0
    period_began: int = 0
    period_closes: int = 0
    sealed: bool = False

    users: int = 0
    buckets: int = 1
    split: int = 0
    scan: int = 0
    scanned_at: int = 0
    request_turn: int = 0

    server: str = ""
    decided_at: int = 0
    broke_at: int = 0
    backup: str = ""
    backup_until: int = 0


class Total(IntEnum):
    """The doubles in a column of totals."""

    PULLS = 0
    SUM = 1
    SQUARES = 2
    TRIAL_PULLS = 3
    TRIAL_SUM = 4
    JOINED_AT = 5
    PULLS_AT_JOIN = 6
    AUDIT_SEEN = 7
    AUDIT_EXPECTED = 8
    AUDIT_VARIANCE = 9


# A reason's or an outcome's position here is its byte in the scripts and in the log.
REASONS: tuple[Reason, ...] = ("policy", "sticky", "holdout", "forced", "paused", "winner")
POLICY, STICKY, HOLDOUT, FORCED, PAUSED, WINNER = range(6)
ACCEPTED, CLIPPED, DUPLICATE, LATE, IGNORED, TOO_MANY = range(6)

HASH_BYTES = 10
NO_HASH = bytes(HASH_BYTES)
TICKET_BYTES = 26
HELD_OUT = 2
DRAW = struct.Struct("<BBHff10s10s")
CLAIM = struct.Struct("<26s10s10sd")
DECISION_EVENT = struct.Struct("<B26s")
REWARD_EVENT = struct.Struct("<B26sd")
TICKET = struct.Struct("<BH19xf")
"""A ticket's flags, arm and probability. The rest concerns only the scripts."""


def uncounted_ticket(arm: int) -> bytes:
    return TICKET.pack(0, arm, 1.0)
