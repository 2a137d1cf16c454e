"""Short ways to call the HTTP API."""

from collections import Counter

from prometheus_client.parser import text_string_to_metric_families


class Api:
    """Wraps an httpx client that sends the admin key, for one experiment."""

    def __init__(self, http, name):
        self.http, self.name, self.path = http, name, f"/experiments/{name}"

    def put(self, **config):
        return self.http.put(self.path, json=config)

    def configure(self, **config):
        return self.put(**config).raise_for_status().json()

    def create(self, arms=("a", "b"), **config):
        return self.configure(arms=list(arms), **config)

    def report(self):
        return self.http.get(self.path).raise_for_status().json()

    def column(self, field):
        return {arm["name"]: arm[field] for arm in self.report()["arms"]}

    def totals(self):
        report = self.report()
        return report["pulls"], report["reward_sum"]

    def warnings(self):
        return {warning["code"] for warning in self.report()["warnings"]}

    def choose(self, **fields):
        body = {"experiment": self.name, **fields}
        return self.http.post("/choose", json=body).raise_for_status().json()

    def reward(self, decision=None, **fields):
        """By decision, or else by the `user` in `fields`. Returns the status."""
        target = {"decision_id": decision["decision_id"]} if decision else {"experiment": self.name}
        return self.http.post("/reward", json=target | fields).raise_for_status().json()["status"]

    def batch(self, verb, requests):
        results = []
        for start in range(0, len(requests), 1000):
            reply = self.http.post(
                f"/{verb}/batch", json={"requests": requests[start : start + 1000]}
            )
            results += reply.raise_for_status().json()["results"]
        return results

    def choose_many(self, count):
        return self.batch("choose", [{"experiment": self.name}] * count)

    def choose_for(self, users, **fields):
        return self.batch("choose", [{"experiment": self.name, "user": u, **fields} for u in users])

    def reward_many(self, decisions, **fields):
        requests = [{"decision_id": decision["decision_id"], **fields} for decision in decisions]
        return tally(self.batch("reward", requests), "status")


def tally(results, field):
    return Counter(result[field] for result in results)


def assert_problem(response, status, *words):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert problem["code"]
    for word in words:
        assert word in problem["detail"]


def samples(http):
    """Each series of /metrics, by its name and sorted labels."""
    families = text_string_to_metric_families(http.get("/metrics").text)
    return {(s.name, *sorted(s.labels.items())): s.value for f in families for s in f.samples}
