"""Clients that retry until they are answered, and an audit of the service against their records."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import httpx

from tests.support.programs import wait_until

ARMS = ("a", "b", "c")
MOST_REWARD = 1000
RETRY_SECONDS = 90
"""Less than the two minutes for which a request id is remembered."""


class Traffic:
    """Creates the experiment, and sends load inside its `with` block.

    Half of the visits are by users, who come back. Half are rewarded, by id or by user, with an
    amount of their own, so that a reward on the wrong arm shows in the sums.
    """

    def __init__(self, api, *, url=None, clients=4, seed=0, request_ids=True, pause=0.0):
        api.create(ARMS, reward={"max": MOST_REWARD})
        self.api, self._url = api, url or api.http.base_url
        self._seeds = [f"{seed}.{client}" for client in range(clients)]
        self._request_ids, self._pause = request_ids, pause
        self.arms, self.rewards = {}, {}
        """By decision id: the arm that was shown, and the amount that was acknowledged."""
        self.receipts, self.reassigned, self.retries = [], [], []
        self.answered_at = {"choose": [], "reward": []}
        self._enrolled = Counter()
        self._stop = threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(len(self._seeds))
        self._clients = [self._pool.submit(self._client, seed) for seed in self._seeds]
        return self

    def __exit__(self, *error):
        self._stop.set()
        self._pool.shutdown()
        for client in self._clients:
            client.result()

    def enrol(self, users):
        """Give the experiment that many users beforehand, who never come back."""
        for start in range(0, users, 1000):
            visits = [{"experiment": self.api.name, "user": start + n} for n in range(1000)]
            self._enrolled.update(d["arm"] for d in self._ask(self.api.http, "choose", visits))
        self.answered_at["choose"].clear()

    def advance(self, rewards=100):
        """Wait until that many more rewards are acknowledged."""
        goal = len(self.rewards) + rewards

        def reached():
            for client in self._clients:
                if client.done():
                    client.result()
            return len(self.rewards) >= goal

        wait_until(reached, "rewards are acknowledged", RETRY_SECONDS)

    def _client(self, seed):
        draw, users, ids = random.Random(seed), {}, (f"{seed}.{number}" for number in count())
        with httpx.Client(base_url=self._url, timeout=5, trust_env=False, verify=False) as http:
            while not self._stop.wait(self._pause):
                visits = [self._visit(draw, ids) for _ in range(draw.choice((1, 1, 10, 40)))]
                claims, claimed = [], []
                for visit, decision in zip(visits, self._ask(http, "choose", visits), strict=True):
                    id_, user = decision["decision_id"], visit.get("user")
                    self.arms[id_] = decision["arm"]
                    if user and users.setdefault(user, id_) != id_:
                        self.reassigned.append(user)
                        users[user] = id_
                    if draw.random() < 0.5:
                        target = {"decision_id": id_}
                        if user and draw.random() < 0.5:
                            target = {"experiment": self.api.name, "user": user}
                        claims.append({**target, "reward": draw.randint(1, MOST_REWARD)})
                        claimed.append(id_)
                receipts = self._ask(http, "reward", claims)
                for id_, claim, receipt in zip(claimed, claims, receipts, strict=True):
                    self.receipts.append((id_, receipt["status"]))
                    if receipt["status"] in ("accepted", "duplicate"):
                        self.rewards.setdefault(id_, claim["reward"])

    def _visit(self, draw, ids):
        visit, id_ = {"experiment": self.api.name}, next(ids)
        if draw.random() < 0.5:
            client, _, visits = id_.rpartition(".")
            return visit | {"user": f"{client}.{draw.randint(0, int(visits))}"}
        return visit | {"request_id": id_} if self._request_ids else visit

    def _ask(self, http, verb, requests):
        """Sends them all again until every one has a real answer."""
        deadline = time.monotonic() + RETRY_SECONDS
        while requests:
            try:
                results = _post(http, verb, requests)
            except httpx.TransportError:
                results = None
            if results and all(result.get("reason") != "fallback" for result in results):
                self.answered_at[verb].append(time.monotonic())
                return results
            assert time.monotonic() < deadline, f"/{verb} did not recover"
            self.retries.append(verb)
            time.sleep(0.01)
        return []

    def gap(self, verb):
        """The longest time in which no client had a real answer."""
        return max(later - earlier for earlier, later in pairwise(sorted(self.answered_at[verb])))

    def audit(self):
        """Every disagreement, by kind. It ends by sending each reward again."""
        pulls, sums = Counter(self.arms.values()) + self._enrolled, Counter()
        for id_, amount in self.rewards.items():
            sums[self.arms[id_]] += amount
        report = patiently(self.api.report)
        stored_pulls, stored_sums = (
            Counter({arm["name"]: arm[field] for arm in report["arms"]})
            for field in ("pulls", "reward_sum")
        )
        accepted = Counter(id_ for id_, status in self.receipts if status == "accepted")
        again = [{"decision_id": id_, "reward": amount} for id_, amount in self.rewards.items()]
        repeats = [
            receipt["status"]
            for start in range(0, len(again), 200)
            for receipt in self._ask(self.api.http, "reward", again[start : start + 200])
        ]
        found = {
            "decisions lost": (pulls - stored_pulls).total(),
            "decisions counted twice": (stored_pulls - pulls).total(),
            "users reassigned": len(self.reassigned),
            "rewards lost": len(repeats) - repeats.count("duplicate"),
            "rewards ignored": sum(status == "ignored" for _, status in self.receipts),
            "rewards accepted twice": accepted.total() - len(accepted),
            "reward missing from an arm": (sums - stored_sums).total(),
            "reward in excess on an arm": (stored_sums - sums).total(),
        }
        return {kind: amount for kind, amount in found.items() if amount}


def _post(http, verb, requests):
    """The results, or None after a 503. Any other refusal is a failure."""
    single = len(requests) == 1
    path, body = (f"/{verb}", requests[0]) if single else (f"/{verb}/batch", {"requests": requests})
    reply = http.post(path, json=body)
    if reply.status_code == 503:
        return None
    assert reply.status_code == 200, reply.text
    return [reply.json()] if single else reply.json()["results"]


def patiently(call):
    """The result of `call()`, once the service answers it with neither a 503 nor a hang-up."""

    def attempt():
        try:
            return [call()]
        except httpx.HTTPStatusError as error:
            if error.response.status_code != 503:
                raise
        except httpx.TransportError:
            pass
        return None

    return wait_until(attempt, "the service recovers")[0]
