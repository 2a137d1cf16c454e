"""A reply as both ways in send it: a status, headers and a body."""

from typing import Any, NamedTuple

import msgspec

from upperhand.contract.limits import BODY_BYTES
from upperhand.contract.problems import Problem

HeaderList = list[tuple[bytes, bytes]]

JSON: HeaderList = [(b"content-type", b"application/json")]
_PROBLEM: HeaderList = [(b"content-type", b"application/problem+json")]
_EXTRA: dict[int, HeaderList] = {
    401: [(b"www-authenticate", b"Bearer")],
    503: [(b"retry-after", b"1")],
}


class Reply(NamedTuple):
    status: int
    headers: HeaderList
    body: bytes


def _problems_in_place(value: Any) -> object:
    if isinstance(value, Problem):
        return value.document()
    raise NotImplementedError(type(value))


encode = msgspec.json.Encoder(enc_hook=_problems_in_place).encode


def extra_headers(problem: Problem) -> HeaderList:
    return _EXTRA.get(problem.status, [])


def refusal(problem: Problem) -> Reply:
    return Reply(problem.status, _PROBLEM + extra_headers(problem), encode(problem))


def too_large() -> Problem:
    return Problem(413, "too_large", f"The body is over {BODY_BYTES:,} bytes. Send less at a time.")


def overloaded() -> Problem:
    return Problem(503, "overloaded", "Too many requests are waiting. Retry shortly.")


def internal_error() -> Problem:
    return Problem(500, "internal_error", "Upperhand failed. The service's log has the cause.")
