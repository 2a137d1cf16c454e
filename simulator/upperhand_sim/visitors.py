"""The demo's experiments, and the simulated visitors who reach them through the client."""

import random
import time
from typing import Any, NamedTuple

from upperhand.client import Client, Decision, UpperhandError

TICK_SECONDS = 0.25
WINDOW_SECONDS = 5
"""Visitors convert within a tick, and a short window brings the verdict within a minute."""
FIRST_PACE, FULL_PACE_AFTER = 0.06, 2000
"""Traffic builds up over the first visitors, or the shift would be over before a browser opens."""
MOST_EXPERIMENTS = 10
OTHER_RATES = (0.03, 0.15)
"""An arm made in the dashboard gets a conversion rate from this range, fixed by its name."""


class Arm(NamedTuple):
    name: str
    payload: Any
    rate: float


class Story(NamedTuple):
    arms: tuple[Arm, ...]
    settings: dict[str, Any]


FEATURED = "checkout-button"
STORIES = {
    FEATURED: Story(
        (
            Arm("control", {"label": "Submit"}, 0.04),
            Arm("buy-now", {"label": "Buy now"}, 0.05),
            Arm("one-click", {"label": "One-click order"}, 0.09),
            Arm("hurry", {"label": "Hurry, few left"}, 0.03),
        ),
        {"holdout": 0.1},
    ),
    "free-shipping": Story(
        (
            Arm("never", None, 0.06),
            Arm("over-50", {"threshold": 50}, 0.11),
            Arm("over-100", {"threshold": 100}, 0.07),
        ),
        {"reward": {"max": 200}},
    ),
    "signup-headline": Story(
        (Arm("plain", "Create an account", 0.10), Arm("benefit", "Save your basket", 0.16)),
        {"policy": {"name": "top-two"}},
    ),
}
_RATES = {(name, arm.name): arm.rate for name, story in STORIES.items() for arm in story.arms}


class Visitors:
    """They reach every experiment, so one made in the dashboard gets traffic too."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._largest_rewards: dict[str, float] = {}

    def create_experiments(self) -> None:
        for name, (arms, settings) in STORIES.items():
            listed = [{"name": arm.name, "payload": arm.payload} for arm in arms]
            config = {"arms": listed, "window_seconds": WINDOW_SECONDS, **settings}
            self._client.put_experiment(name, config)

    def run(self, rate: int, seconds: float) -> None:
        """Up to `rate` visitors a second reach each experiment."""
        end, arrived, ticks = time.monotonic() + seconds, 0.0, 0
        while (began := time.monotonic()) < end:
            if ticks % round(2 / TICK_SECONDS) == 0:
                self._find_experiments()
            pace = min(max(FIRST_PACE, arrived / FULL_PACE_AFTER), 1)
            before, arrived = arrived, arrived + pace * rate * TICK_SECONDS
            for name in self._largest_rewards:
                self._visit(name, int(arrived) - int(before))
            ticks += 1
            time.sleep(max(0.0, began + TICK_SECONDS - time.monotonic()))

    def _find_experiments(self) -> None:
        self._largest_rewards = {}
        newest_last = sorted(self._client.experiments(), key=lambda row: row["created_at"])
        for row in newest_last[-MOST_EXPERIMENTS:]:
            try:
                report = self._client.report(row["name"])
            except UpperhandError as error:
                if error.status != 404:  # deleted since it was listed
                    raise
            else:
                self._largest_rewards[row["name"]] = report["reward"]["max"]

    def _visit(self, name: str, count: int) -> None:
        self._client.reward_batch(
            {"decision_id": decision.decision_id, "reward": self._amount(name)}
            for decision in self._client.choose_batch([{"experiment": name}] * count)
            if isinstance(decision, Decision) and random.random() < _rate(name, decision.arm)
        )

    def _amount(self, name: str) -> float:
        """A conversion, or else an order that averages 30% of the largest allowed."""
        largest = self._largest_rewards[name]
        return 1 if largest == 1 else round(largest * random.betavariate(3, 7), 2)


def _rate(experiment: str, arm: str) -> float:
    return _RATES.get((experiment, arm)) or random.Random(arm).uniform(*OTHER_RATES)
