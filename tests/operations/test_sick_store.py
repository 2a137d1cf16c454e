"""Serving through an outage, with the default --store-timeout.

The bounds on time are loose, for busy machines. `python -m benchmarks.faults` measures them.
"""

from statistics import median

import pytest

from tests.operations.sicknesses import SICKNESSES, full, real_decision, stopped
from tests.operations.traffic import patiently
from tests.support.api import Api, assert_problem, samples
from tests.support.programs import timed, wait_until
from tests.support.server import Server


@pytest.fixture(scope="module")
def service(tmp_path_factory, redis):
    folder = tmp_path_factory.mktemp("service")
    with Server(folder, redis_url=redis.url, store_timeout=None, workers=1) as server:
        yield server


@pytest.mark.parametrize("sickness", SICKNESSES, ids=lambda sickness: sickness.__name__)
def test_choose_falls_back_and_rewards_wait(service, redis, name, sickness):
    http = service.http

    def errors():
        shown = samples(http)
        return sum(shown["upperhand_store_errors_total", ("kind", k)] for k in SICKNESSES[sickness])

    api, pinned = Api(http, name), Api(http, f"{name}-pinned")
    patiently(lambda: api.create(["a", {"name": "b", "payload": 7}], control="b"))
    patiently(lambda: pinned.create(["a", "b", "c"], winner="c"))
    real_decision(pinned)
    earlier, errors_before = real_decision(api, user=1), errors()

    with sickness(redis):
        calls = [timed(lambda: api.choose(user=2)) for _ in range(15)]
        seconds, fallbacks = zip(*calls, strict=True)
        assert {(f["arm"], f["payload"], f["reason"]) for f in fallbacks} == {("b", 7, "fallback")}
        assert max(seconds) < 3
        assert median(seconds) < 0.15, "It goes on waiting for a store that it knows is sick"
        assert pinned.choose()["arm"] == "c"
        claim = {"decision_id": earlier["decision_id"]}
        for refused in (
            http.post("/reward", json=claim),
            http.post("/reward/batch", json={"requests": [claim]}),
            http.get("/readyz"),
        ):
            assert_problem(refused, 503)
            assert refused.headers["retry-after"] == "1"
        assert http.get("/healthz").status_code == 200
        assert samples(http)["upperhand_store_up",] == 0
        assert errors() > errors_before

    real_decision(api, user=3)
    assert patiently(lambda: api.reward(earlier)) in ("accepted", "duplicate")
    assert patiently(lambda: api.reward(fallbacks[0])) == "ignored"
    assert patiently(api.totals) == (2, 1)
    wait_until(lambda: samples(http)["upperhand_store_up",] == 1, "the metrics recover")
    patiently(lambda: http.get("/readyz").raise_for_status())


def test_an_experiment_never_seen_is_refused_rather_than_guessed(service, redis):
    with stopped(redis):
        assert_problem(service.http.post("/choose", json={"experiment": "unseen"}), 503)


def test_a_full_redis_keeps_users_on_their_arm_and_can_be_emptied(service, redis, api):
    patiently(api.create)
    first = real_decision(api, user=1)
    with full(redis):
        assert real_decision(api, user=1)["decision_id"] == first["decision_id"]
        assert service.http.delete(api.path).status_code == 204
    assert not redis.client.keys(f"*{api.name}*")


def test_lost_scripts_are_sent_again_unnoticed(own_redis, tmp_path):
    with Server(tmp_path, redis_url=own_redis.url, workers=1) as service:
        (api := Api(service.http, "e")).create()
        for _ in range(3):
            own_redis.client.script_flush()
            decision = api.choose()
            own_redis.client.script_flush()
            assert (decision["reason"], api.reward(decision)) == ("policy", "accepted")
        assert api.totals() == (3, 3)
