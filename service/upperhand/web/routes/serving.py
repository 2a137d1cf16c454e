"""Choose, reward and OFREP."""

from collections.abc import Callable
from functools import partial

from flask import Blueprint, Response, request

from upperhand.contract.problems import Problem
from upperhand.contract.serving import ChooseRequest
from upperhand.web import context, ofrep
from upperhand.web.endpoints import ENDPOINTS, Endpoint, check_query
from upperhand.web.replies import Reply

blueprint = Blueprint("serving", __name__)
_check_key = context.needs("api")


def _guarded(refuse: Callable[[str, Problem], Reply], view: Callable[[], Response]) -> Response:
    try:
        _check_key()
        return view()
    except Problem as problem:
        return context.respond(refuse(request.path, problem))


def _serve(endpoint: Endpoint, **path_parts: str) -> Response:
    def view() -> Response:
        check_query(endpoint, request.query_string)
        requests = endpoint.parse(request.path, context.body())
        results = context.service().act(requests)
        return context.respond(endpoint.render(request.path, results))

    return _guarded(endpoint.refuse, view)


for _endpoint in (*ENDPOINTS, ofrep.ONE_FLAG):
    blueprint.add_url_rule(
        _endpoint.route, _endpoint.route, partial(_serve, _endpoint), methods=["POST"]
    )


@blueprint.post(ofrep.FLAGS)
def all_flags() -> Response:
    """Only peeks: apps make this call at every start, whatever they go on to show."""

    def view() -> Response:
        service, user = context.service(), ofrep.user_of(context.body())
        names = list(service.store.all_names())
        results = service.engine.answer([ChooseRequest(name, user, peek=True) for name in names])
        flags = [
            ofrep.flag(name, result)
            for name, result in zip(names, results, strict=True)
            if not (isinstance(result, Problem) and result.status == 404)
        ]
        return context.json({"flags": flags})

    return _guarded(ofrep.refuse, view)


@blueprint.after_request
def allow_origin(response: Response) -> Response:
    for name, value in context.service().access.cors(context.headers()):
        response.headers[name.decode()] = value.decode()
    return response
