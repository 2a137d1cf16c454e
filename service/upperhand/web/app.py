"""The Flask app. It is the whole service, and runs under any WSGI server."""

import logging
import time

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException

from upperhand.contract.problems import Problem
from upperhand.settings import Settings
from upperhand.web import context
from upperhand.web.replies import internal_error, refusal
from upperhand.web.routes import dashboard, experiments, health, metrics, serving
from upperhand.web.service import Service

log = logging.getLogger(__name__)

SAFETY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(service: Service | None = None) -> Flask:
    """Without a service, one is built from the UPPERHAND_ environment variables."""
    if service is None:
        settings = Settings.load()
        if not settings.redis_url:
            raise ValueError(
                "Set UPPERHAND_REDIS_URL: only `upperhand serve` starts its own Redis."
            )
        service = Service(settings)
    app = Flask(__name__)
    app.extensions["upperhand"] = service
    for routes in (serving, experiments, health, metrics, dashboard):
        app.register_blueprint(routes.blueprint)
    app.before_request(_begin)
    app.after_request(_finish)
    app.register_error_handler(Exception, _refuse)
    return app


def _begin() -> None:
    g.began = time.perf_counter()
    context.service().start_upkeep()


def _finish(response: Response) -> Response:
    response.headers.update(SAFETY_HEADERS)
    route = request.url_rule.rule if request.url_rule else "unknown"
    seconds = time.perf_counter() - g.began
    context.service().meters.count_request(route, request.method, response.status_code, seconds)
    return response


def _refuse(error: Exception) -> Response:
    if isinstance(error, Problem):
        return context.respond(refusal(error))
    if not isinstance(error, HTTPException):
        log.error("Request failed", exc_info=error, extra={"route": str(request.url_rule)})
        return context.respond(refusal(internal_error()))
    code = error.name.lower().replace(" ", "_")
    detail = f"{error.description} The routes are listed in /openapi.json."
    response = context.respond(refusal(Problem(error.code or 400, code, detail)))
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response
