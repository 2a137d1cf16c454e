"""Faults that users of A/B and bandit tools have met, against the two-worker service."""

import json
import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.api import Api, samples, tally
from tests.support.programs import wait_until
from tests.support.server import Server


def race(service, name, count, action):
    """Each call on a connection of its own, so that they spread over the workers."""
    start = Barrier(count)

    def one(_):
        with service.client(service.admin_key) as http:
            http.get("/healthz")
            start.wait()
            return action(Api(http, name))

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(one, range(count)))


def test_a_reward_sent_fifty_times_at_once_counts_once(service, served):
    served.create()
    decision = served.choose()
    statuses = race(service, served.name, 50, lambda api: api.reward(decision))
    assert Counter(statuses) == {"accepted": 1, "duplicate": 49}
    assert served.totals() == (1, 1)
    assert served.warnings() == {"duplicate_rewards"}


def test_twenty_racing_first_visits_are_one_pull(service, served):
    served.create("abcdef")
    decisions = race(service, served.name, 20, lambda api: api.choose(user="u"))
    assert len({(decision["arm"], decision["decision_id"]) for decision in decisions}) == 1
    assert served.totals() == (1, 0)


def test_traffic_does_not_herd_before_rewards_or_onto_a_new_arm(served):
    served.create("abc")
    first = [decision for _ in range(300) for decision in served.choose_many(10)]
    assert all(850 < count < 1150 for count in tally(first, "arm").values())
    served.create("abcd")
    later = [decision for _ in range(30) for decision in served.choose_many(100)]
    assert 450 < tally(later, "arm")["d"] < 2400


def test_silence_raises_a_warning_until_a_reward_comes(served):
    served.create()
    served.choose_many(500)
    assert served.warnings() == set()
    decisions = served.choose_many(4500)
    series = ("upperhand_experiment_warning", ("code", "no_rewards"), ("experiment", served.name))
    assert (served.warnings(), samples(served.http)[series]) == ({"no_rewards"}, 1)
    served.reward(decisions[0])
    assert served.warnings() == set()
    assert series not in samples(served.http)


def test_many_late_or_clipped_rewards_raise_warnings(served):
    served.create(reward={"max": 10})
    served.reward_many(served.choose_many(20), reward=11)
    assert served.warnings() == {"clipped_rewards"}
    served.configure(window_seconds=1)
    decisions = served.choose_many(20)
    wait_until(lambda: served.reward(decisions[0], reward=0) == "late", "the window closes")
    served.reward_many(decisions, reward=1)
    assert "late_rewards" in served.warnings()


def test_enrolling_by_what_a_peek_showed_is_a_traffic_mismatch(served):
    served.create(policy={"name": "uniform"})
    served.choose_many(300)
    assert served.warnings() == set()
    peeks = served.choose_for(range(1200), peek=True)
    served.choose_for([user for user, peek in enumerate(peeks) if peek["arm"] == "a"])
    assert "traffic_mismatch" in served.warnings()


def test_junk_names_create_no_key_or_series(tmp_path, redis_server, name):
    with Server(tmp_path, redis_url=redis_server.url, key_prefix=name) as server:

        def state_after(count):
            for number in range(count):
                junk = f"junk {number}" if number % 2 else f"junk-{number}"
                assert server.http.post("/choose", json={"experiment": junk}).status_code == 404
                if number % 100 == 0:
                    assert server.http.get(f"/experiments/{junk}").status_code == 404
                    assert server.http.get(f"/{junk}").status_code == 404
            return set(redis_server.client.keys(f"{name}:*")), set(samples(server.http))

        fresh = set(samples(server.http))
        server.http.post("/choose", json={"experiment": "junk"})
        server.http.post("/reward", json={"rewrad": 1})
        assert set(samples(server.http)) == fresh
        state_after(1)
        assert state_after(1) == state_after(1000)
        counted = (
            "upperhand_requests_total",
            ("method", "POST"),
            ("route", "/choose"),
            ("status", "404"),
        )
        assert samples(server.http)[counted] == 1003


def test_the_arm_that_earns_more_leads_in_the_users_units(served):
    served.create(["often", "large"], reward={"max": 200}, policy={"name": "uniform"})
    decisions = served.choose_many(10_000)
    for arm, every, amount in (("often", 10, 10), ("large", 50, 100)):
        served.reward_many([d for d in decisions if d["arm"] == arm][::every], reward=amount)
    report = served.configure(policy={"name": "live-ucb"})
    often, large = report["arms"]
    assert (round(often["mean"], 1), round(large["mean"], 1)) == (1, 2)
    assert large["index"] > large["mean"]
    assert large["share"] > 0.9
    assert report["verdict"]["leader"] == "large"


def test_exported_frequencies_agree_with_the_logged_probabilities(served):
    served.create("abc", policy={"name": "epsilon-greedy", "epsilon": 0.4})
    luck, rates = random.Random(1), {"a": 0.03, "b": 0.05, "c": 0.2}
    for _ in range(100):
        served.reward_many([d for d in served.choose_many(100) if luck.random() < rates[d["arm"]]])
    export = served.http.get(f"{served.path}/decisions", params={"limit": 100_000})
    events = [
        event for event in map(json.loads, export.iter_lines()) if event["type"] == "decision"
    ]
    assert len(events) == 10_000
    # Weighted by 1 / probability, every arm's decisions stand for all of them.
    weighted = defaultdict(float)
    for event in events:
        weighted[event["arm"]] += 1 / event["probability"]
    assert all(8600 < weighted[arm] < 11_400 for arm in "abc")
    assert tally(events, "arm")["c"] > 5000
    assert served.warnings() == set()


def test_a_report_says_why_there_is_no_winner_and_then_names_one(served):
    served.create(policy={"name": "uniform"}, holdout=0.3, window_seconds=5)
    for round_ in range(10):
        decisions = served.choose_many(300)
        served.reward_many([d for at, d in enumerate(decisions) if d["arm"] == "b" or at % 10 == 0])
        if round_ == 0:
            early = served.report()["verdict"]
    assert (early["winner"], early["leader"]) == (None, "b")
    assert "window" in early["explanation"]

    def concluded():
        verdict = served.report()["verdict"]
        return verdict["winner"] and (verdict["holdout_gain"]["low"] or 0) > 1 and verdict

    verdict = wait_until(concluded, "the windows close")
    assert verdict["winner"] == "b"
    assert verdict["lifts"][1]["low"] > 0
