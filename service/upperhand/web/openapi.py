"""/openapi.json, generated from the types that validate requests and shape replies."""

from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from upperhand.admin.report import Report
from upperhand.admin.timeline import Timeline
from upperhand.contract.config import ConfigUpdate
from upperhand.contract.limits import NAME
from upperhand.contract.problems import ProblemDocument
from upperhand.contract.serving import (
    Batch,
    ChooseRequest,
    Decision,
    EraseRequest,
    Receipt,
    RewardRequest,
)
from upperhand.web import ofrep
from upperhand.web.routes import experiments as admin


class Operation(NamedTuple):
    method: str
    path: str
    summary: str
    body: Any = None
    reply: Any = None
    query: Any = None
    statuses: tuple[int, ...] = (200,)
    media: tuple[str, ...] = ("application/json",)
    keyed: bool = True


_ONE = "/experiments/{name}"
_FLAG = dict[str, Any]
OPERATIONS = (
    Operation("post", "/choose", "Choose an arm", ChooseRequest, Decision),
    Operation("post", "/choose/batch", "Choose many", Batch[ChooseRequest], Decision),
    Operation("post", "/reward", "Report a reward", RewardRequest, Receipt),
    Operation("post", "/reward/batch", "Report many", Batch[RewardRequest], Receipt),
    Operation("post", ofrep.FLAGS + "/{name}", "OFREP: evaluate a flag", ofrep.Evaluation, _FLAG),
    Operation("post", ofrep.FLAGS, "OFREP: peek at every flag", ofrep.Evaluation, _FLAG),
    Operation("get", "/experiments", "List experiments", None, admin.Listing, admin.ListQuery),
    Operation("put", _ONE, "Create or update", ConfigUpdate, Report, admin.PutQuery, (200, 201)),
    Operation("get", _ONE, "Read the report", None, Report),
    Operation("delete", _ONE, "Delete with all data", statuses=(204,), media=()),
    Operation("post", f"{_ONE}/reset", "Discard all data and start again", None, Report),
    Operation("post", f"{_ONE}/erase", "Forget one user", EraseRequest, admin.Erasure),
    Operation("get", f"{_ONE}/history", "Read the changes made", None, admin.History),
    Operation("get", f"{_ONE}/timeline", "Read pulls and rewards over time", None, Timeline),
    Operation(
        "get",
        f"{_ONE}/decisions",
        "Read a page of the decision log",
        query=admin.LogQuery,
        media=("application/x-ndjson", "text/csv"),
    ),
    Operation("get", "/metrics", "Prometheus metrics", media=("text/plain",)),
    Operation("get", "/openapi.json", "This document", None, dict[str, Any], keyed=False),
    Operation("get", "/healthz", "The process answers", None, dict[str, str], keyed=False),
    Operation("get", "/readyz", "Redis takes writes", None, dict[str, str], keyed=False),
)


@cache
def document() -> dict[str, Any]:
    named = {kind for operation in OPERATIONS for kind in (operation.body, operation.reply) if kind}
    kinds = [ProblemDocument, admin.DryRun, *sorted(named, key=str)]
    references, components = msgspec.json.schema_components(
        kinds,
        ref_template="#/components/schemas/{name}",
        schema_hook=lambda kind: {"title": "JSON"},
    )
    schemas = dict(zip(kinds, references, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method] = _describe(operation, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Upperhand", "version": version("upperhand")},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
            },
        },
    }


def _describe(operation: Operation, schemas: dict[Any, Any]) -> dict[str, Any]:
    reply, problem = schemas.get(operation.reply, {}), schemas[ProblemDocument]
    if operation.query is admin.PutQuery:
        reply = {"anyOf": [reply, schemas[admin.DryRun]]}
    if operation.path.endswith("/batch"):
        results = {"type": "array", "items": {"anyOf": [reply, problem]}}
        reply = {"type": "object", "properties": {"results": results}, "required": ["results"]}
    refusal = {"application/problem+json": {"schema": problem}}
    if operation.path.startswith(ofrep.FLAGS):
        refusal["application/json"] = {"schema": reply}
    done = {
        "description": "Done",
        "content": {media: {"schema": reply} for media in operation.media},
    }
    described: dict[str, Any] = {
        "summary": operation.summary,
        "security": [{"bearer": []}, {"header": []}] if operation.keyed else [],
        "parameters": _parameters(operation),
        "responses": {
            **{str(status): done for status in operation.statuses},
            "default": {"description": "Refused", "content": refusal},
        },
    }
    if operation.body:
        content = {"application/json": {"schema": schemas[operation.body]}}
        described["requestBody"] = {"required": True, "content": content}
    return described


def _parameters(operation: Operation) -> list[dict[str, Any]]:
    parameters: list[dict[str, Any]] = []
    if "{name}" in operation.path:
        schema = {"type": "string", "pattern": f"^{NAME.pattern}$"}
        parameters.append({"name": "name", "in": "path", "required": True, "schema": schema})
    if operation.query:
        [shape] = msgspec.json.schema_components([operation.query])[1].values()
        parameters += [
            {"name": name, "in": "query", "schema": schema}
            for name, schema in shape["properties"].items()
        ]
    return parameters
