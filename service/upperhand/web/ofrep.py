"""OpenFeature's remote evaluation protocol: a flag is an experiment, and a variant an arm."""

from typing import Any

import msgspec

from upperhand.contract.limits import TEXT_CHARACTERS
from upperhand.contract.problems import Problem, decode
from upperhand.contract.serving import ChooseRequest, Decision
from upperhand.web.endpoints import Endpoint
from upperhand.web.replies import JSON, Reply, encode, extra_headers

FLAGS = "/ofrep/v1/evaluate/flags"
_KEY_STARTS = len(FLAGS) + 1
_NULL = msgspec.Raw(b"null")
_REASONS = {"paused": "DISABLED", "winner": "STATIC", "fallback": "UNKNOWN"}
_ERROR_CODES = {
    "unknown_experiment": "FLAG_NOT_FOUND",
    "invalid_json": "PARSE_ERROR",
    "invalid_request": "INVALID_CONTEXT",
    "missing_targeting_key": "TARGETING_KEY_MISSING",
}


class Context(msgspec.Struct, rename="camel"):
    """`targetingKey` is the user. Other attributes are accepted and not used."""

    targeting_key: str | int | None = None


class Evaluation(msgspec.Struct):
    context: Context | None = None


_evaluations = msgspec.json.Decoder(Evaluation)


def user_of(body: bytes) -> str:
    context = decode(_evaluations, body).context
    if context is None or context.targeting_key in (None, ""):
        # Apps evaluate a flag many times a page: without a user, each would count as a pull.
        raise Problem(400, "missing_targeting_key", "Set `context.targetingKey` to the user's id.")
    if len(user := str(context.targeting_key)) > TEXT_CHARACTERS:
        detail = f"`context.targetingKey` may have at most {TEXT_CHARACTERS} characters."
        raise Problem(400, "invalid_request", detail)
    return user


def flag(key: str, result: Decision | Problem) -> dict[str, Any]:
    if isinstance(result, Problem):
        code = _ERROR_CODES.get(result.code, "GENERAL")
        return {"key": key, "errorCode": code, "errorDetails": result.detail}
    return {
        "key": key,
        "value": result.arm if result.payload == _NULL else result.payload,
        "variant": result.arm,
        "reason": _REASONS.get(result.reason, "SPLIT"),
        "metadata": {
            "decision_id": result.decision_id,
            "probability": result.probability,
            "reason": result.reason,
        },
    }


def refuse(path: str, problem: Problem) -> Reply:
    return Reply(
        problem.status, JSON + extra_headers(problem), encode(flag(path[_KEY_STARTS:], problem))
    )


def _render(path: str, results: list[Any]) -> Reply:
    [result] = results
    if isinstance(result, Problem):
        return refuse(path, result)
    return Reply(200, JSON, encode(flag(result.experiment, result)))


ONE_FLAG = Endpoint(
    f"{FLAGS}/<key>",
    lambda path, body: [ChooseRequest(path[_KEY_STARTS:], user_of(body))],
    _render,
    refuse,
)
