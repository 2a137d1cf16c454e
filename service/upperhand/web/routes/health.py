"""Routes that need no key."""

from flask import Blueprint, Response

from upperhand.store.health import check_writable
from upperhand.web import context
from upperhand.web.openapi import document

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
def alive() -> Response:
    return context.json({"status": "ok"})


@blueprint.get("/readyz")
def ready() -> Response:
    check_writable(context.service().store.link)
    return context.json({"status": "ok"})


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return context.json(document())
