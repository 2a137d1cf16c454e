"""Each limit, just under and far over, on a service whose memory is capped."""

import json
import resource
import sys
from contextlib import suppress

import httpx
import pytest

from tests.support.api import Api, assert_problem
from tests.support.programs import wait_until
from tests.support.server import Server

MIB = 1024 * 1024
MEMORY_CAP = 1024 * MIB
pytestmark = pytest.mark.timeout(60)


@pytest.fixture(scope="module")
def service(tmp_path_factory, redis_server):
    with Server(tmp_path_factory.mktemp("capped"), redis_url=redis_server.url, workers=1) as server:
        [worker] = wait_until(server.worker_pids, "the worker runs")
        if sys.platform == "linux":
            resource.prlimit(worker, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        yield server
        assert server.worker_pids() == [worker]


def nested(depth):
    return "[" * depth + "]" * depth


def test_body_size(api):
    api.create()
    body = json.dumps({"experiment": api.name}).encode()
    assert api.http.post("/choose", content=body.ljust(MIB)).status_code == 200
    for path in ("/choose", f"{api.path}/erase"):
        assert_problem(api.http.post(path, content=body.ljust(MIB + 1)), 413, "1,048,576")
    assert api.totals() == (1, 0)


def test_a_client_that_sends_before_it_reads_gets_its_refusal(served):
    served.create()
    for _ in range(10):
        assert_problem(served.http.post("/choose", content=b" " * 8 * MIB), 413)
    assert served.totals() == (0, 0)


def test_an_endless_body_is_cut_off(served):
    served.create()
    sent = 0

    def endless():
        nonlocal sent
        yield json.dumps({"experiment": served.name}).encode()
        while sent < 2 * MEMORY_CAP:
            sent += MIB
            yield b" " * MIB

    # The connection may be closed while the client is still writing.
    with suppress(httpx.TransportError):
        assert_problem(served.http.post("/choose", content=endless()), 413)
    assert sent < 100 * MIB
    assert served.totals() == (0, 0)


def test_batch_size(api):
    api.create()
    assert len(api.choose_many(1000)) == 1000
    for count in (1001, 400_000):
        reply = api.http.post("/choose/batch", content=f'{{"requests":[{"0," * (count - 1)}0]}}')
        assert_problem(reply, 413, "1,000")


def test_number_of_arms(api):
    arms = [str(number) for number in range(50_000)]
    for count in (1001, 50_000):
        assert_problem(api.put(arms=arms[:count]), 400, "1000")
    api.create(arms[:1000])
    assert api.reward_many(api.choose_many(1000)) == {"accepted": 1000}
    assert api.totals() == (1000, 1000)


def test_length_of_an_experiments_name(http, name):
    longest = Api(http, name.ljust(100, "x"))
    longest.create()
    assert longest.reward(longest.choose()) == "accepted"
    for length in (101, 20_000):
        assert_problem(Api(http, "x" * length).put(arms=["a", "b"]), 400, "100")
        assert_problem(http.post("/choose", json={"experiment": "x" * length}), 400, "100")


def test_length_of_texts(api):
    longest = "🎉" * 256
    api.create([longest, "b"], reward={"combine": "sum"})
    api.choose(user=longest, request_id=longest)
    assert api.reward(user=longest, event_id=longest) == "accepted"
    for long in ("x" * 257, "x" * 500_000, 10**256):
        for field in ("user", "request_id"):
            assert_problem(
                api.http.post("/choose", json={"experiment": api.name, field: long}), 400, field
            )
        body = {"experiment": api.name, "user": "u", "event_id": long}
        assert_problem(api.http.post("/reward", json=body), 400, "event_id")
        assert_problem(api.put(arms=[longest, "b", long]), 400, "arms[2]")
    assert_problem(
        api.http.post("/choose", content=f'{{"experiment":"e","user":{"9" * 900_000}}}'), 400
    )


@pytest.mark.parametrize(
    ("payload", "word"),
    [
        (f'"{"x" * (16 * 1024 - 2)}"', None),
        (f'"{"x" * (16 * 1024 - 1)}"', "16384"),
        (f'"{"x" * 900_000}"', "16384"),
        (nested(32), None),
        (nested(33), "32 deep"),
        (nested(400_000), "nested"),
    ],
    ids=lambda value: str(value and len(value)),
)
def test_payload_size_and_depth(api, payload, word):
    reply = api.http.put(api.path, content=f'{{"arms":["a",{{"name":"b","payload":{payload}}}]}}')
    if word:
        assert_problem(reply, 400, word)
    else:
        assert api.choose(force="b")["payload"] == json.loads(payload)


def test_deep_nesting_on_serving_routes(http):
    assert_problem(http.post("/choose/batch", content=f'{{"requests":[{nested(400_000)}]}}'), 400)
    reply = http.post(
        "/ofrep/v1/evaluate/flags/e", content=f'{{"context":{{"a":{nested(400_000)}}}}}'
    )
    assert reply.status_code == 400


def test_events_for_one_decision(api):
    api.create(reward={"max": 5000, "combine": "sum"})
    claim = {"decision_id": api.choose()["decision_id"], "reward": 1}
    receipts = api.batch("reward", [claim | {"event_id": number} for number in range(1001)])
    assert [receipt["status"] for receipt in receipts] == ["accepted"] * 1000 + [400]
    assert api.totals() == (1, 1000)
