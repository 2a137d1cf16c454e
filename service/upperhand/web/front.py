"""The ASGI front: reads bodies without holding a thread, gathers serving requests, and passes
everything else to Flask."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from time import perf_counter
from typing import Any

from a2wsgi import WSGIMiddleware

from upperhand.contract.problems import Problem
from upperhand.web import ofrep
from upperhand.web.app import create_app
from upperhand.web.bodies import Bodies, Message, Receive
from upperhand.web.endpoints import ENDPOINTS, Endpoint, check_query
from upperhand.web.gatherer import Gatherer
from upperhand.web.replies import Reply, overloaded, refusal
from upperhand.web.service import Service

Send = Callable[[Message], Awaitable[None]]

FLASK_THREADS = 8
MOST_IN_FLASK = 128


class Front:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._flask: Any = WSGIMiddleware(create_app(service), workers=FLASK_THREADS)  # type: ignore[arg-type]
        self._in_flask = 0
        self._endpoints = {endpoint.route: endpoint for endpoint in ENDPOINTS}

    # These two are made on first use, as there is no event loop before the first request.

    @cached_property
    def _bodies(self) -> Bodies:
        return Bodies(asyncio.get_running_loop())

    @cached_property
    def _gatherer(self) -> Gatherer:
        return Gatherer(asyncio.get_running_loop(), self._service.act, self._bodies.any_imminent)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        began, service = perf_counter(), self._service
        path, headers = scope["path"], dict(scope["headers"])
        endpoint = self._endpoint_for(path) if scope["method"] == "POST" else None
        try:
            body = await self._bodies.read(headers, receive)
            if endpoint is None:
                await self._pass_on(scope, body, send)
                return
            service.access.check("api", headers, scope["client"][0])
            check_query(endpoint, scope["query_string"])
            requests = endpoint.parse(path, body)
            reply = endpoint.render(path, await self._gatherer.submit(requests))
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
