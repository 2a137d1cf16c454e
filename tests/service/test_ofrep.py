"""OpenFeature's protocol, on the wire. tests/integrations runs the published providers."""

import pytest

FLAGS = "/ofrep/v1/evaluate/flags"
USER = {"context": {"targetingKey": "u", "plan": "free"}}


def test_a_flag_enrols_its_user_once(api):
    api.create([{"name": arm, "payload": False} for arm in "ab"])
    flag, again = (api.http.post(f"{FLAGS}/{api.name}", json=USER).json() for _ in range(2))
    decision = api.choose(user="u")
    assert (flag["key"], flag["variant"], flag["reason"]) == (api.name, decision["arm"], "SPLIT")
    assert flag["value"] is False
    assert (
        flag["metadata"]["decision_id"]
        == again["metadata"]["decision_id"]
        == decision["decision_id"]
    )
    assert api.totals() == (1, 0)


def test_bulk_evaluation_enrols_no_one(api):
    api.create()
    [flag] = [f for f in api.http.post(FLAGS, json=USER).json()["flags"] if f["key"] == api.name]
    assert api.totals() == (0, 0)
    assert flag["value"] == flag["variant"] == api.choose(user="u")["arm"]


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ('{"context":{"targetingKey":"u"}}', 404, "FLAG_NOT_FOUND"),
        ('{"context":{}}', 400, "TARGETING_KEY_MISSING"),
        ('{"context":[]}', 400, "INVALID_CONTEXT"),
        ("{", 400, "PARSE_ERROR"),
    ],
)
def test_errors_are_in_the_protocols_form(http, body, status, code):
    reply = http.post(f"{FLAGS}/none", content=body)
    assert (reply.status_code, reply.json()["errorCode"], reply.json()["key"]) == (
        status,
        code,
        "none",
    )
    assert reply.json()["errorDetails"]
