"""Administration of experiments."""

from typing import Annotated, Literal

import msgspec
from flask import Blueprint, Response, request
from msgspec import Meta

from upperhand.admin import decision_log
from upperhand.admin.experiments import Change
from upperhand.admin.report import Summary, report, summary
from upperhand.admin.timeline import timeline
from upperhand.contract.config import ConfigUpdate
from upperhand.contract.problems import decode
from upperhand.contract.serving import EraseRequest
from upperhand.store import snapshot
from upperhand.web import context

blueprint = Blueprint("experiments", __name__, url_prefix="/experiments")
blueprint.before_request(context.needs("admin"))

_updates = msgspec.json.Decoder(ConfigUpdate)
_erasures = msgspec.json.Decoder(EraseRequest)


class ListQuery(msgspec.Struct, forbid_unknown_fields=True):
    cursor: str = ""
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


class NoOptions(msgspec.Struct, forbid_unknown_fields=True):
    """Checked before anything is destroyed, so that a `dry_run` cannot pass unread."""


class PutQuery(msgspec.Struct, forbid_unknown_fields=True):
    dry_run: bool = False


class LogQuery(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal["jsonl", "csv"] = "jsonl"
    cursor: str = ""
    limit: Annotated[int, Meta(ge=1, le=100_000)] = 10_000


class Listing(msgspec.Struct):
    experiments: list[Summary]
    next_cursor: str | None


class History(msgspec.Struct):
    history: list[Change]


class DryRun(msgspec.Struct):
    changes: list[str]


class Erasure(msgspec.Struct):
    erased: bool


_no_options = msgspec.json.Decoder(NoOptions | None)


def _expect_no_options() -> None:
    context.query(NoOptions)
    decode(_no_options, context.body().strip() or b"null")


def _report(name: str, status: int = 200, changes: list[str] | None = None) -> Response:
    full = report(context.service().experiments.view(name, snapshot.PERIODS))
    full.changes = changes
    response = context.json(full, status)
    response.headers["ETag"] = full.etag
    return response


@blueprint.get("")
def list_experiments() -> Response:
    query, service = context.query(ListQuery), context.service()
    names = service.store.names(query.cursor, query.limit + 1)
    page = names[: query.limit]
    summaries = [summary(view) for view in service.experiments.views(page, snapshot.TOTALS)]
    return context.json(Listing(summaries, page[-1] if len(names) > len(page) else None))


@blueprint.put("/<name>")
def put(name: str) -> Response:
    dry_run, update = context.query(PutQuery).dry_run, decode(_updates, context.body())
    if_match, only_new = request.headers.get("If-Match"), request.if_none_match.star_tag
    created, changes = context.service().experiments.put(name, update, if_match, dry_run, only_new)
    status = 201 if created else 200
    return context.json(DryRun(changes), status) if dry_run else _report(name, status, changes)


@blueprint.get("/<name>")
def read(name: str) -> Response:
    return _report(name)


@blueprint.delete("/<name>")
def delete(name: str) -> Response:
    _expect_no_options()
    context.service().experiments.delete(name, request.headers.get("If-Match"))
    return Response(status=204)


@blueprint.post("/<name>/reset")
def reset(name: str) -> Response:
    _expect_no_options()
    context.service().experiments.reset(name, request.headers.get("If-Match"))
    return _report(name)


@blueprint.post("/<name>/erase")
def erase(name: str) -> Response:
    context.query(NoOptions)
    user = decode(_erasures, context.body()).user
    return context.json(Erasure(context.service().experiments.erase(name, user)))


@blueprint.get("/<name>/history")
def history(name: str) -> Response:
    return context.json(History(context.service().experiments.history(name)))


@blueprint.get("/<name>/timeline")
def over_time(name: str) -> Response:
    service = context.service()
    arms = service.experiments.view(name, snapshot.CONFIG).experiment.names
    return context.json(timeline(service.store, name, arms))


@blueprint.get("/<name>/decisions")
def decisions(name: str) -> Response:
    query = context.query(LogQuery)
    experiments, format_ = context.service().experiments, decision_log.FORMATS[query.format]
    page = decision_log.read_page(experiments, name, query.cursor, query.limit, format_)
    response = Response(page.chunks, mimetype=format_.media_type)
    response.headers["Upperhand-Cursor"] = page.cursor
    response.headers["Upperhand-Dropped"] = str(page.dropped)
    response.headers["Upperhand-More"] = "true" if page.more else "false"
    return response
