"""What the client raises."""

from collections.abc import Mapping
from typing import Any


class UpperhandError(Exception):
    """A call failed. `status` is the HTTP status, or None when the service gave no answer."""

    def __init__(self, status: int | None, code: str, detail: str) -> None:
        super().__init__(status, code, detail)
        self.status = status
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        label = f"{self.status} {self.code}" if self.status else self.code
        return f"{self.detail} ({label})"


class Unavailable(UpperhandError):
    """The service is slow, down or without its store. The call may still have been applied."""


def from_problem(status: int, problem: Mapping[str, Any]) -> UpperhandError:
    """The error for an RFC 9457 problem document, which a proxy's answer may leave empty."""
    kind = Unavailable if status >= 500 or status in (408, 429) else UpperhandError
    detail = problem.get("detail", f"The server answered with status {status}.")
    return kind(status, problem.get("code", "http_error"), detail)
