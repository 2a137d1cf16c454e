"""Refusals, as RFC 9457 problem documents."""

import codecs
import re
from http import HTTPStatus
from typing import TypeVar

import msgspec

from upperhand.policies import POLICIES

T = TypeVar("T")

_FIELDS_HINT = "The fields are listed in /openapi.json."
_POLICY_HINT = f"The policies are {', '.join(POLICIES)}."
_HALF_A_CHARACTER = re.compile(rb"\\ud[89ab][0-9a-f]{2}(?!\\ud[c-f])", re.IGNORECASE)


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
        hint = _POLICY_HINT if str(error).endswith("`$.policy.name`") else _FIELDS_HINT
        raise invalid(f"{str(error)[:500]}. {hint}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        detail = f"The body must be JSON in UTF-8: {_cause(bytes(body)) or error}."
        raise Problem(400, "invalid_json", detail) from None
    except RecursionError:
        raise invalid("The JSON is nested too deeply.") from None


def _cause(body: bytes) -> str | None:
    """Of the faults that the parser's own message hides."""
    if body.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it starts with a byte order mark. Save it as UTF-8 without a BOM"
    if half := _HALF_A_CHARACTER.search(body):
        return f"{half[0].decode()} is half of a character, such as an emoji that was cut"
    return None
