"""The ASGI front: reads bodies without holding a thread, gathers serving requests, and passes
everything else to Flask."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from time import perf_counter
from typing import Any

from a2wsgi import WSGIMiddleware

from upperhand.contract.limits import BODY_BYTES
from upperhand.contract.problems import Problem
from upperhand.web import ofrep
from upperhand.web.access import Headers
from upperhand.web.app import create_app
from upperhand.web.endpoints import ENDPOINTS, Endpoint
from upperhand.web.gatherer import Gatherer, overloaded
from upperhand.web.replies import Reply, refusal, too_large
from upperhand.web.service import Service

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

BODY_SECONDS = 10.0
MOST_BUFFERED_BYTES = 64 * BODY_BYTES
FLASK_THREADS = 8
MOST_IN_FLASK = 128


class Front:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._flask: Any = WSGIMiddleware(create_app(service), workers=FLASK_THREADS)  # type: ignore[arg-type]
        self._in_flask = 0
        self._buffered = 0
        self._endpoints = {endpoint.route: endpoint for endpoint in ENDPOINTS}
        self._gatherers = {e.verb: Gatherer(partial(service.act, e.verb)) for e in ENDPOINTS}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        began, service = perf_counter(), self._service
        path, headers = scope["path"], dict(scope["headers"])
        endpoint = self._endpoint_for(path) if scope["method"] == "POST" else None
        try:
            if endpoint is None:
                await self._pass_on(scope, await self._body(headers, receive), send)
                return
            service.access.check("api", headers, scope["client"][0])
            requests = endpoint.parse(path, await self._body(headers, receive))
            reply = endpoint.render(path, await self._gatherers[endpoint.verb].submit(requests))
        except Problem as problem:
            reply = endpoint.refuse(path, problem) if endpoint else refusal(problem)
        if endpoint and b"origin" in headers:
            reply = Reply(reply.status, reply.headers + service.access.cors(headers), reply.body)
        route = endpoint.route if endpoint else "unknown"
        service.meters.count_request(route, scope["method"], reply.status, perf_counter() - began)
        await send(
            {"type": "http.response.start", "status": reply.status, "headers": reply.headers}
        )
        await send({"type": "http.response.body", "body": reply.body})

    def _endpoint_for(self, path: str) -> Endpoint | None:
        if endpoint := self._endpoints.get(path):
            return endpoint
        folder, _, key = path.rpartition("/")
        return ofrep.ONE_FLAG if key and folder == ofrep.FLAGS else None

    async def _body(self, headers: Headers, receive: Receive) -> bytes:
        if int(headers.get(b"content-length", 0)) > BODY_BYTES:
            raise too_large()
        body = b""
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while True:
                    message = await receive()
                    if message["type"] != "http.request":
                        raise Problem(400, "incomplete_body", "The body was cut short.")
                    chunk: bytes = message["body"]
                    self._buffered += len(chunk)
                    body += chunk
                    if len(body) > BODY_BYTES:
                        raise too_large()
                    if not message["more_body"]:
                        return body
                    if self._buffered > MOST_BUFFERED_BYTES:
                        raise overloaded()
        except TimeoutError:
            detail = f"The body did not arrive within {BODY_SECONDS:g} seconds."
            raise Problem(408, "slow_body", detail) from None
        finally:
            self._buffered -= len(body)

    async def _pass_on(self, scope: Message, body: bytes, send: Send) -> None:
        if self._in_flask >= MOST_IN_FLASK:
            raise overloaded()
        framing = (b"content-length", b"transfer-encoding")
        headers = [header for header in scope["headers"] if header[0] not in framing]
        headers.append((b"content-length", b"%d" % len(body)))

        async def replay() -> Message:
            return {"type": "http.request", "body": body, "more_body": False}

        self._in_flask += 1
        try:
            await self._flask({**scope, "headers": headers}, replay, send)
        finally:
            self._in_flask -= 1
