"""Common mistakes are refused with their cause, and change nothing."""

import pytest

from tests.support.api import assert_problem


def test_an_option_that_a_route_lacks_is_refused(api):
    api.create()
    claim = {"decision_id": api.choose(user=1)["decision_id"]}
    for response, word in [
        (api.http.delete(f"{api.path}?dry_run=true"), "dry_run"),
        (api.http.post(f"{api.path}/reset?dry_run=true"), "dry_run"),
        (api.http.post(f"{api.path}/reset", json={"dry_run": True}), "dry_run"),
        (api.http.post(f"{api.path}/erase?dry_run=true", json={"user": 1}), "dry_run"),
        (api.http.post("/choose?peek=true", json={"experiment": api.name}), "query"),
        (api.http.post("/reward?reward=0", json=claim), "query"),
    ]:
        assert_problem(response, 400, word)
    assert (api.totals(), api.report()["users"]) == ((1, 0), 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"experiment": "e"}'.encode("utf-8-sig"), "byte order mark"),
        ('{"experiment": "e"}'.encode("utf-16"), "byte order mark"),
        (rb'{"experiment": "e", "user": "x\ud83d"}', "half of a character"),
    ],
)
def test_badly_encoded_json_gets_its_cause(http, body, cause):
    assert_problem(http.post("/choose", content=body), 400, cause)


def test_leaving_out_one_of_two_arms_says_to_pause_it(api):
    api.create()
    assert_problem(api.put(arms=["a"]), 409, "paused")


def test_an_unknown_policy_gets_the_known_ones(api):
    assert_problem(api.put(arms=["a", "b"], policy={"name": "ucb"}), 400, "live-ucb", "psi-ucb")


def test_a_create_only_put_never_updates(api):
    def create(arms):
        return api.http.put(api.path, json={"arms": arms}, headers={"If-None-Match": "*"})

    assert create(["a", "b"]).status_code == 201
    assert_problem(create(["a", "b", "c"]), 412, "already")
    assert list(api.column("pulls")) == ["a", "b"]
