"""Data and backups that a release has written stay readable."""

import time

import msgspec
import pytest

from tests.operations.stored_format import FIXTURES, NAME, WINDOW, Fixture, shown
from tests.support.api import Api
from upperhand.store.layout import FORMAT


@pytest.fixture
def api(service):
    yield (api := Api(service.http, NAME))
    service.http.delete(api.path)


@pytest.mark.parametrize("source", ["redis", "backup"])
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_it_is_read_and_served(api, service, redis_server, number, source):
    fixture = msgspec.json.decode((FIXTURES / f"format-{number}.json").read_bytes(), type=Fixture)
    if source == "redis":
        fixture.keys.write(redis_server.client)
    else:
        service.run("restore", FIXTURES / f"format-{number}.backup").check_returncode()

    assert shown(api) == fixture.shown
    decisions, ids = fixture.decisions, [d["decision_id"] for d in fixture.decisions]
    assert [decision["decision_id"] for decision in api.choose_for(range(len(ids)))] == ids
    statuses = api.reward_many(decisions, reward=1, event_id="first")
    if time.time() < fixture.made_at + WINDOW:
        assert statuses == {"accepted": 20, "duplicate": 20}
    else:  # The marks of the rewarded ones last only until the next sweep.
        assert statuses["late"] >= 20
        assert set(statuses) <= {"late", "duplicate"}
    assert api.reward(api.choose(), reward=1, event_id="new") == "accepted"
