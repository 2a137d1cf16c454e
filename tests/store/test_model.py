"""The store against a plain model, through any order of traffic, changes, time and upkeep."""

from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.store.rig import Rig
from upperhand.admin import timeline
from upperhand.admin.report import report

# Time moves in steps of 1,000 s and every span ends mid-step, so real time cannot tip a case.
STEP, RETENTION, HIGH = 1000, 4500, 10
WINDOWS = st.sampled_from([500, 2500, 6500])
WORKERS = st.integers(0, 1)
USERS = st.integers(0, 60)
REQUESTS = st.fixed_dictionaries(
    {}, optional={"user": USERS, "request_id": st.integers(0, 2), "peek": st.booleans()}
)


@dataclass
class Pull:
    arm: str
    held_out: bool
    id: str
    closes: int
    seen: int
    total: float = 0
    events: set = field(default_factory=set)


class Books(RuleBasedStateMachine):
    redis_server = None

    @initialize(
        sums=st.booleans(),
        window=WINDOWS,
        policy=st.sampled_from(["live-ucb", "psi-ucb", "top-two", "uniform"]),
        holdout=st.sampled_from([0, 0.3]),
    )
    def create(self, sums, window, policy, holdout):
        self.rig = Rig(
            self.redis_server,
            reward={"max": HIGH, "combine": "sum" if sums else "first"},
            policy={"name": policy},
            holdout=holdout,
            window_seconds=window,
            user_retention_seconds=RETENTION,
        )
        self.sums, self.window, self.now, self.running = sums, window, 0, True
        self.paused, self.issued = {"a": False, "b": False}, []
        self.pulls, self.users, self.answers = {}, {}, {}

    def pull_of(self, user):
        pull = self.users.get(user)
        return pull if pull and self.now <= max(pull.seen + RETENTION, pull.closes) else None

    @rule(requests=st.lists(REQUESTS, min_size=1, max_size=8), worker=WORKERS)
    def choose(self, requests, worker):
        for request, decision in zip(requests, self.rig.choose(requests, worker), strict=True):
            self.check_decision(decision, **request)
            self.issued.append(decision.decision_id)

    @rule(worker=WORKERS)
    def crowd(self, worker):
        self.choose([{"user": user} for user in range(61)], worker)

    def check_decision(self, decision, user=None, request_id=None, peek=False):
        if first := self.answers.get((user, request_id)):
            assert decision.decision_id == first.decision_id
            return
        assert not self.paused[decision.arm]
        pull = self.pull_of(user)
        if pull and not peek:
            pull.seen = self.now
        if not self.running or (pull and self.paused[pull.arm]):
            assert (decision.arm, decision.reason) == ("a", "paused")
            assert decision.decision_id not in self.pulls
        elif pull:
            expected = pull.arm, pull.id, "holdout" if pull.held_out else "sticky"
            assert (decision.arm, decision.decision_id, decision.reason) == expected
        else:
            assert decision.reason in ("policy", "holdout")
            assert decision.decision_id not in self.pulls
            if not peek:
                held_out, closes = decision.reason == "holdout", self.now + self.window
                new = Pull(decision.arm, held_out, decision.decision_id, closes, self.now)
                self.pulls[new.id] = new
                if user is not None:
                    self.users[user] = new
        if request_id is not None and not peek and not (pull and self.running):
            self.answers[user, request_id] = decision

    @precondition(lambda self: self.issued)
    @rule(data=st.data(), worker=WORKERS)
    def reward(self, data, worker):
        by_id = st.integers(0, 999).map(
            lambda at: {"decision_id": self.issued[-1 - at % len(self.issued)]}
        )
        targets = data.draw(
            st.lists(by_id | st.fixed_dictionaries({"user": USERS}), min_size=1, max_size=3)
        )
        claims = [
            target | {"reward": data.draw(st.sampled_from([0, 1.5, 7, 25])), "event_id": event}
            for target in targets
            for event in data.draw(st.lists(st.integers(0, 2), min_size=1, max_size=3))
        ]
        for claim, status in zip(claims, self.rig.reward(claims, worker), strict=True):
            assert status in self.expected_statuses(**claim)

    def expected_statuses(self, reward, event_id, decision_id=None, user=None):
        pull = self.pulls.get(decision_id) if decision_id else self.pull_of(user)
        if pull is None:
            return {"ignored"}
        repeated = event_id in pull.events if self.sums else bool(pull.events)
        if self.now > pull.closes:
            return {"late", "duplicate"} if repeated else {"late"}  # Its mark may be freed by now.
        if repeated:
            return {"duplicate"}
        if reward:
            pull.total = min(HIGH, pull.total + reward)
            pull.events.add(event_id)
        return {"accepted"}

    @rule(steps=st.integers(1, 5), tidy=st.booleans())
    def wait(self, steps, tidy):
        self.rig.wait(steps * STEP)
        self.now += steps * STEP
        self.answers.clear()
        if tidy:
            self.rig.tidy()

    @rule(arm=st.sampled_from("bcd"), paused=st.booleans(), window=WINDOWS)
    def change(self, arm, paused, window):
        self.paused[arm], self.window = paused, window
        arms = [{"name": name, "paused": value} for name, value in self.paused.items()]
        self.rig.put(arms=arms, window_seconds=window)

    @rule(status=st.sampled_from(["running", "running", "paused"]))
    def set_status(self, status):
        self.running = status == "running"
        self.rig.put(status=status)

    @rule(user=USERS)
    def erase(self, user):
        assert self.rig.admin.erase(self.rig.name, user) or not self.pull_of(user)
        self.users.pop(user, None)

    @precondition(lambda self: len(self.pulls) > 70)
    @rule()
    def reset(self):
        self.rig.admin.reset(self.rig.name, None)
        self.pulls, self.users, self.answers = {}, {}, {}

    @invariant()
    def counts_agree(self):
        def expected(arm, held_out):
            own = [p.total for p in self.pulls.values() if (p.arm, p.held_out) == (arm, held_out)]
            return len(own), sum(own), sum(total**2 for total in own)

        view = self.rig.view()
        stats, shown = view.statistics(), report(view)
        spans = timeline.extend(*timeline.read(self.rig.store, self.rig.name)).arms
        for at, arm in enumerate(self.paused):
            for counts in (stats.periods, spans):
                in_periods = tuple(
                    c[:, at].sum() for c in (counts.pulls, counts.sums, counts.squares)
                )
                assert in_periods == pytest.approx(expected(arm, False))
            assert (stats.pulls[at], stats.sums[at], stats.squares[at]) == expected(arm, False)
        assert (shown.holdout_tally.pulls, shown.holdout_tally.reward_sum) == expected("a", True)[
            :2
        ]
        assert (
            sum(bool(self.pull_of(user)) for user in self.users) <= shown.users <= len(self.users)
        )


def test_the_store_agrees_with_a_plain_model(redis_server):
    Books.redis_server = redis_server
    options = settings(
        max_examples=80, stateful_step_count=40, derandomize=True, deadline=None, database=None
    )
    run_state_machine_as_test(Books, settings=options)
