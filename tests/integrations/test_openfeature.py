"""OpenFeature's published OFREP providers, with no code of ours between them and the service."""

import json

import pytest
from openfeature import api
from openfeature.contrib.provider.ofrep import OFREPProvider
from openfeature.evaluation_context import EvaluationContext

from upperhand_client import Client

# By the type's name in Python's SDK: the payloads of arms a and b, and a default that is neither.
FLAGS = {
    "string": (None, None, "default"),
    "boolean": (True, False, False),
    "integer": (0, 20, -1),
    "float": (1.0, 2.5, -1.5),
    "object": ({"color": "#0a0", "sizes": [1]}, {"color": "red", "sizes": []}, {}),
}

NODE_PROGRAM = """
import { OFREPProvider } from "@openfeature/ofrep-provider";
import { OpenFeature } from "@openfeature/server-sdk";

const [baseUrl, key, evaluations] = INPUT;
await OpenFeature.setProviderAndWait(new OFREPProvider({ baseUrl, headers: [["X-API-Key", key]] }));
const types = { string: "String", boolean: "Boolean", object: "Object" };
const results = [];
for (const [kind, flag, fallback, targetingKey] of evaluations) {
  const method = `get${types[kind] ?? "Number"}Details`;
  const d = await OpenFeature.getClient()[method](flag, fallback, { targetingKey });
  results.push([d.errorCode ?? null, d.variant, d.value, d.flagMetadata.decision_id]);
}
console.log(JSON.stringify(results));
"""


@pytest.fixture(params=["python", "node"])
def evaluate(request, service, node):
    """Turns (type, flag, default, user) into (error, variant, value, decision id), for a list."""

    def with_node(evaluations):
        arguments = json.dumps([service.url, service.admin_key, evaluations])
        return json.loads(node(NODE_PROGRAM.replace("INPUT", arguments)))

    def with_python(evaluations):
        headers = {"X-API-Key": service.admin_key}
        api.set_provider_and_wait(OFREPProvider(service.url, headers_factory=lambda: headers))
        details = [
            getattr(api.get_client(), f"get_{kind}_details")(flag, default, EvaluationContext(user))
            for kind, flag, default, user in evaluations
        ]
        return [
            (d.error_code, d.variant, d.value, d.flag_metadata.get("decision_id")) for d in details
        ]

    yield with_node if request.param == "node" else with_python
    api.shutdown()


@pytest.mark.parametrize("kind", FLAGS)
def test_a_flag_is_evaluated_and_rewarded_by_user(service, evaluate, name, kind):
    a, b, default = FLAGS[kind]
    payloads = {"a": a, "b": b}
    with Client(service.url, service.admin_key) as client:
        arms = [{"name": arm, "payload": payload} for arm, payload in payloads.items()]
        # This policy plays each untried arm first, so two users see both values.
        client.put_experiment(name, {"arms": arms, "policy": {"name": "psi-ucb"}})

        results = evaluate([(kind, name, default, user) for user in ("u1", "u2", "u1")])
        for error, arm, value, _ in results:
            assert error is None
            assert value == (arm if payloads[arm] is None else payloads[arm])
        first, second, again = results
        assert first == again

        assert client.reward(experiment=name, user="u1").status == "accepted"
        assert client.reward(first[3]).status == "duplicate"
        counts = {a["name"]: (a["pulls"], a["reward_sum"]) for a in client.report(name)["arms"]}
        assert counts == {first[1]: (1, 1), second[1]: (1, 0)}


def test_an_unknown_flag_gives_the_default(evaluate):
    [(error, _, value, _)] = evaluate([("string", "unknown", "default", "u1")])
    assert (error, value) == ("FLAG_NOT_FOUND", "default")
