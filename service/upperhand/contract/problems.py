"""Refusals, as RFC 9457 problem documents."""

from http import HTTPStatus
from typing import TypeVar

import msgspec

T = TypeVar("T")


class ProblemDocument(msgspec.Struct):
    """A refusal. `code` is stable; `detail` names the cause and the remedy."""

    title: str
    status: int
    code: str
    detail: str


class Problem(Exception):
    """Raised to refuse a request, or returned in the place of one item of a batch."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.code = code
        self.detail = detail

    def document(self) -> ProblemDocument:
        return ProblemDocument(HTTPStatus(self.status).phrase, self.status, self.code, self.detail)


def invalid(detail: str) -> Problem:
    return Problem(400, "invalid_request", detail)


def unknown_experiment(name: str) -> Problem:
    return Problem(
        404,
        "unknown_experiment",
        f"There is no experiment {name!r}. Check the name, or create it with "
        "PUT /experiments/{name}.",
    )


def unknown_decision() -> Problem:
    return Problem(
        404,
        "unknown_decision",
        "`decision_id` was not issued by any existing experiment. Send it exactly as /choose "
        "returned it.",
    )


def decode(decoder: "msgspec.json.Decoder[T]", body: bytes | msgspec.Raw) -> T:
    """Parse and validate JSON, or raise the problem that says what is wrong with it."""
    try:
        return decoder.decode(body)
    except msgspec.ValidationError as error:
        raise invalid(f"{str(error)[:500]}. The fields are listed in /openapi.json.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Problem(400, "invalid_json", f"The body must be JSON in UTF-8: {error}.") from None
    except RecursionError:
        raise invalid("The JSON is nested too deeply.") from None
