"""Requests a second on every serving path, each run straight after a run of the baseline."""

import random
import re
import uuid
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.aged import aged_experiment
from benchmarks.bench import Run, table
from upperhand.policies import POLICIES

MOST_PER_SECOND, MOST_BATCHED_PER_SECOND = 60_000, 600_000
"""How many one-use requests to prepare. Running out fails the run."""


class Path(NamedTuple):
    title: str
    prepare: Callable
    """Sets up, and returns a function that gives each run's requests."""
    items: int = 1


def _one_use(bench):
    return MOST_PER_SECOND * bench.seconds


def _strangers(count):
    batch = uuid.uuid4().hex[:8]
    return [f"user-{batch}-{number}" for number in range(count)]


def _for_users(api, path, users):
    return [(path, {"experiment": api.name, "user": user}) for user in users]


def _claims(api, count):
    return [{"decision_id": decision["decision_id"]} for decision in api.choose_many(count)]


def anonymous(bench, **config):
    api = bench.experiment(**config)
    return lambda: [("/choose", {"experiment": api.name})]


def brand_new(bench):
    return lambda: anonymous(bench, history=0)()


def aged(bench):
    api = aged_experiment(bench)
    return lambda: [("/choose", {"experiment": api.name})]


def new_users(bench, existing=0, **config):
    api = bench.experiment(**config)
    for _ in range(existing // 10_000):
        api.choose_for(_strangers(10_000))
    return lambda: _for_users(api, "/choose", _strangers(_one_use(bench)))


def returning_users(bench, existing=10_000):
    api, users = bench.experiment(), _strangers(existing)
    for start in range(0, existing, 10_000):
        api.choose_for(users[start : start + 10_000])
    return lambda: _for_users(api, "/choose", random.sample(users, min(existing, _one_use(bench))))


def with_request_ids(bench):
    api = bench.experiment()
    return lambda: [
        ("/choose", {"experiment": api.name, "request_id": id_})
        for id_ in _strangers(_one_use(bench))
    ]


def rewards_by_id(bench):
    api = bench.experiment()
    return lambda: [("/reward", claim) for claim in _claims(api, _one_use(bench))]


def rewards_by_user(bench):
    api = bench.experiment()

    def requests():
        api.choose_for(users := _strangers(_one_use(bench)))
        return _for_users(api, "/reward", users)

    return requests


def mixed(bench):
    api = bench.experiment()
    choices = [("/choose", {"experiment": api.name})] * 9
    return lambda: [
        request
        for claim in _claims(api, _one_use(bench) // 10)
        for request in (*choices, ("/reward", claim))
    ]


def ofrep(bench):
    path = f"/ofrep/v1/evaluate/flags/{bench.experiment().name}"
    return lambda: [
        (path, {"context": {"targetingKey": user}}) for user in _strangers(_one_use(bench))
    ]


def choose_batches(bench, size):
    api = bench.experiment()
    return lambda: [("/choose/batch", {"requests": [{"experiment": api.name}] * size})]


def reward_batches(bench, size):
    api = bench.experiment()

    def requests():
        claims = _claims(api, MOST_BATCHED_PER_SECOND * bench.seconds)
        return [
            ("/reward/batch", {"requests": claims[at : at + size]})
            for at in range(0, len(claims), size)
        ]

    return requests


def many_experiments(bench):
    names = [bench.experiment(history=5000).name for _ in range(1000)]
    return lambda: [("/choose", {"experiment": name}) for name in random.choices(names, k=20_000)]


def _policy(name, **parameters):
    title = " ".join([f"`{name}`", *(f"{key}={value}" for key, value in parameters.items())])
    return Path(f"choose, {title}", partial(anonymous, policy={"name": name, **parameters}))


PATHS = [
    Path("choose, anonymous", anonymous),
    Path("choose, from an experiment's first decision", brand_new),
    Path("choose, after a year and 10⁸ decisions", aged),
    Path("choose, with request ids", with_request_ids),
    Path("choose, new users", new_users),
    Path("choose, returning users", returning_users),
    Path("reward, by id", rewards_by_id),
    Path("reward, by user", rewards_by_user),
    Path("nine chooses to one reward", mixed),
    Path("OFREP, new users", ofrep),
    *(_policy(name) for name in POLICIES if name not in ("live-ucb", "explore-then-exploit")),
    _policy("psi-ucb", psi="bernoulli"),
    Path("choose, `psi-ucb`, new users", partial(new_users, policy={"name": "psi-ucb"})),
    _policy("explore-then-exploit", explore=1000),
    *(
        Path(f"{verb}, batches of {size:,} (items)", partial(prepare, size=size), size)
        for verb, prepare in (("choose", choose_batches), ("reward", reward_batches))
        for size in (100, 1000)
    ),
    Path("choose, 1,000 arms", partial(anonymous, arms=1000, history=200_000)),
    Path("choose, 1,000 experiments", many_experiments),
    Path("choose, new users beside a million", partial(new_users, existing=10**6)),
    Path("choose, a million returning users", partial(returning_users, existing=10**6)),
]
DURABLE = "anonymous|choose, new users$|by id|nine"
"""The paths that are also run with `appendfsync always`."""


def measure(bench, title, pattern):
    row = table(
        title, "path", "a second", "× baseline", "p99, ms", "× baseline's p99", "Redis µs an item"
    )
    baselines = []
    for path in PATHS:
        if not re.search(pattern, path.title):
            continue
        requests, pairs = path.prepare(bench), []
        for _ in range(bench.rounds):
            prepared = requests()
            pairs.append((bench.baseline(), bench.drive(prepared)))
        base, ours = (Run.middle(side) for side in zip(*pairs, strict=True))
        baselines.append(base)
        rate = ours.per_second * path.items
        row(
            path.title,
            f"{rate:,.0f}",
            f"{rate / base.per_second:.1f}",
            f"{ours.p99_ms:.1f}",
            f"{ours.p99_ms / base.p99_ms:.2f}" if path.items == 1 else "",
            f"{ours.redis_us / path.items:.1f}",
        )
        bench.delete_experiments()
    base = Run.middle(baselines)
    row(
        "the baseline",
        f"{base.per_second:,.0f}",
        1,
        f"{base.p99_ms:.1f}",
        1,
        f"{base.redis_us:.1f}",
    )
