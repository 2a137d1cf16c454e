"""The running service plays the textbook algorithm, whichever of its two workers answers."""

import math
import random

import pytest
from scipy import optimize, special

ARMS = {"a": 0.6, "b": 0.5, "c": 0.2}


def hoeffding_index(mean, pulls, t):
    return mean + math.sqrt(1.5 * math.log(t) / pulls)


def subgaussian_index(mean, pulls, t):
    return mean + math.sqrt(2 * 0.7**2 * 3 * math.log(t) / pulls)


def elegant_index(mean, pulls, t):
    return mean + math.sqrt(8 * math.log(t**3) / pulls)


def bernoulli_index(mean, pulls, t):
    def excess(q):
        kl = special.rel_entr(mean, q) + special.rel_entr(1 - mean, 1 - q)
        return pulls * kl - 3 * math.log(t)

    top = 1 - 1e-13
    return 1.0 if mean == 1 or excess(top) <= 0 else optimize.brentq(excess, mean, top)


@pytest.mark.parametrize(
    ("policy", "formula"),
    [
        ({"name": "psi-ucb"}, hoeffding_index),
        ({"name": "psi-ucb", "psi": "subgaussian", "sigma": 0.7}, subgaussian_index),
        ({"name": "psi-ucb", "psi": "bernoulli"}, bernoulli_index),
        ({"name": "elegant-ucb"}, elegant_index),
    ],
    ids=["hoeffding", "subgaussian", "bernoulli", "elegant"],
)
def test_every_decision_has_a_maximal_index(service, name, policy, formula):
    created = service.http.put(f"/experiments/{name}", json={"arms": list(ARMS), "policy": policy})
    assert created.status_code == 201
    rng = random.Random(1)
    pulls, sums = dict.fromkeys(ARMS, 0), dict.fromkeys(ARMS, 0)

    def indices():
        t = 1 + sum(pulls.values())
        return {arm: formula(sums[arm] / n, n, t) if n else math.inf for arm, n in pulls.items()}

    def post(path, **body):
        # A new connection each time, so that both workers take part.
        return service.http.post(path, json=body, headers={"Connection": "close"}).json()

    for step in range(400):
        expected = indices()
        decision = post("/choose", experiment=name)
        arm = decision["arm"]
        assert expected[arm] >= max(expected.values()) - 1e-9, (step, arm, expected)
        reward = int(rng.random() < ARMS[arm])
        receipt = post("/reward", decision_id=decision["decision_id"], reward=reward)
        assert receipt["status"] == "accepted"
        pulls[arm] += 1
        sums[arm] += reward

    reported = service.http.get(f"/experiments/{name}").json()["arms"]
    assert {arm["name"]: arm["index"] for arm in reported} == pytest.approx(indices())
