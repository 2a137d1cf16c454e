"""Stalled, slow, oversized and too many requests, against one worker."""

import json
import select
import socket
import time
from collections import Counter
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import pytest

from tests.operations.sicknesses import hung
from tests.support.server import Server
from upperhand.contract.limits import BODY_BYTES


@pytest.fixture(scope="module")
def service(tmp_path_factory, redis):
    with Server(tmp_path_factory.mktemp("service"), redis_url=redis.url, workers=1) as server:
        yield server


@pytest.fixture
def send(service):
    """Sends bytes on a new connection, which stays open until the test ends."""
    with ExitStack() as stack:

        def send(data):
            address = ("127.0.0.1", service.port)
            caller = stack.enter_context(socket.create_connection(address, timeout=30))
            with suppress(ConnectionError):  # The service may refuse it halfway.
                caller.sendall(data)
            return caller

        yield send


def head(route, *headers):
    return "\r\n".join([f"{route} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def answer(caller):
    (reply := HTTPResponse(caller)).begin()
    return reply.status, reply.getheader("retry-after"), reply.read()


NEARLY_ALL = f"Content-Length: {BODY_BYTES}"
CHUNK = b"10000\r\n" + b" " * 0x10000 + b"\r\n"
NUISANCES = {
    "silent": (200, b""),
    "stalled in the headers": (200, head("POST /choose")[:-4]),
    "stalled in the body": (200, head("POST /choose", "Content-Length: 100") + b"{"),
    "stalled before Flask": (200, head("PUT /experiments/e", "Content-Length: 100") + b"{"),
    "stalled in a large body": (80, head("POST /choose", NEARLY_ALL) + b" " * (BODY_BYTES - 1)),
    "announcing too much": (200, head("POST /choose", f"Content-Length: {10**12}")),
    "sending too much": (20, head("POST /choose", "Transfer-Encoding: chunked") + CHUNK * 32),
}


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_good_requests_are_served_beside(nuisance, api, send):
    api.create()
    clients, data = NUISANCES[nuisance]
    for _ in range(clients):
        send(data)
    began = time.monotonic()
    for _ in range(10):
        assert api.reward(api.choose()) == "accepted"
    assert api.reward_many(api.choose_many(1000)) == {"accepted": 1000}
    assert api.totals() == (1010, 1010)
    assert time.monotonic() - began < 8, "They waited for the stalled ones to be ended"


def test_a_slow_client_is_served(api, send):
    api.create()
    body = json.dumps({"experiment": api.name}).encode()
    caller = send(head("POST /choose", f"Content-Length: {len(body)}"))
    for byte in body:
        assert api.choose()["reason"] == "policy"
        caller.sendall(bytes([byte]))
    assert answer(caller)[0] == 200


def test_a_stalled_body_is_ended(send):
    status, _, body = answer(send(NUISANCES["stalled in the body"][1]))
    assert (status, json.loads(body)["code"]) == (408, "slow_body")


def test_too_many_decisions_at_once_are_refused_and_not_counted(api, redis, send):
    api.create()
    body = json.dumps({"requests": [{"experiment": api.name}] * 1000}).encode()
    request = head("POST /choose/batch", f"Content-Length: {len(body)}") + body
    with hung(redis):  # Holds the worker, so that they pile up however quick the machine is.
        callers = [send(request) for _ in range(120)]
    outcomes = Counter(answer(caller)[:2] for caller in callers)
    assert set(outcomes) == {(200, None), (503, "1")}
    assert api.totals() == (1000 * outcomes[200, None], 0)


def test_too_many_admin_requests_are_refused_while_the_rest_wait(service, redis, send):
    request = head("GET /experiments", f"X-API-Key: {service.admin_key}")
    with hung(redis):
        callers = [send(request) for _ in range(200)]
        [first, *_], _, _ = select.select(callers, [], [], 8)
        status, retry_after, body = answer(first)
    assert (status, retry_after, json.loads(body)["code"]) == (503, "1", "overloaded")
    assert 200 in [answer(caller)[0] for caller in callers if caller is not first]
