"""What Flask views need from the current request, in the terms that the front uses too."""

from collections.abc import Callable
from typing import TypeVar

import msgspec
from flask import Response, current_app, request

from upperhand.contract.limits import BODY_BYTES
from upperhand.contract.problems import invalid
from upperhand.keyring import Role
from upperhand.web.access import Headers
from upperhand.web.replies import JSON, Reply, encode, too_large
from upperhand.web.service import Service

T = TypeVar("T")


def service() -> Service:
    found: Service = current_app.extensions["upperhand"]
    return found


def headers() -> Headers:
    return {
        name.lower().encode("latin-1"): value.encode("latin-1") for name, value in request.headers
    }


def needs(role: Role) -> Callable[[], None]:
    return lambda: service().access.check(role, headers(), request.remote_addr or "")


def body() -> bytes:
    """Whatever the Content-Type. Flask cuts a chunked body short silently, hence the byte more."""
    request.max_content_length = BODY_BYTES + 1
    if (request.content_length or 0) > BODY_BYTES or len(data := request.get_data()) > BODY_BYTES:
        raise too_large()
    return data


def query(shape: type[T]) -> T:
    try:
        return msgspec.convert(request.args.to_dict(), shape, strict=False)
    except msgspec.ValidationError as error:
        raise invalid(f"In the query string: {error}.") from None


def respond(reply: Reply) -> Response:
    return Response(reply.body, reply.status, [(k.decode(), v.decode()) for k, v in reply.headers])


def json(value: object, status: int = 200) -> Response:
    return respond(Reply(status, JSON, encode(value)))
