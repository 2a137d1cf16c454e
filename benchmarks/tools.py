"""The client, the simulator and the command's start-up."""

import subprocess
import time
import uuid
from statistics import median

import numpy as np
from mabwiser.mab import MAB, LearningPolicy

from benchmarks.bench import RATES, SERVING_KEY, table
from tests.support.programs import UPPERHAND, timed
from tests.support.server import Server
from upperhand.client import Client
from upperhand.policies import POLICIES
from upperhand_sim import in_process
from upperhand_sim.conditions import Conditions
from upperhand_sim.specs import parse_policy

SPECS = [
    *(name for name in POLICIES if name != "explore-then-exploit"),
    "psi-ucb:psi=bernoulli",
    "explore-then-exploit:explore=1000",
]
RUNS, HORIZONS, CALLS = 1000, (10_000, 100_000), 2000
VERIFICATION = ["--policy", "psi-ucb", "--means", "0.9,0.5", "--horizon", "1000"]


def _seconds(action, *arguments, **options):
    return timed(action, *arguments, **options)[0]


def _mabwiser(decisions):
    random, arms = np.random.default_rng(0), list(range(len(RATES)))
    bandit = MAB(arms, LearningPolicy.UCB1(alpha=1))
    bandit.fit(arms, [0] * len(arms))
    for _ in range(decisions):
        arm = bandit.predict()
        bandit.partial_fit([arm], [int(random.random() < RATES[arm])])


def simulator(rounds):
    title = f"`simulate` in process, {RUNS:,} runs on four arms: million decisions a second"
    row = table(title, "policy", *(c for t in HORIZONS for c in (f"T = {t:,}", "× MABWiser")))
    yardstick = []
    for spec in SPECS:
        policy, cells = parse_policy(spec, tuple("abcd")), []
        for horizon in HORIZONS:
            ours = []
            for seed in range(rounds):
                yardstick.append(10_000 / _seconds(_mabwiser, 10_000))
                seconds = _seconds(in_process.run, policy, Conditions(RATES), horizon, RUNS, seed)
                ours.append(RUNS * horizon / seconds)
            ratio = median(ours) / median(yardstick[-rounds:])
            cells += [f"{median(ours) / 1e6:.1f}", f"{ratio:,.0f}"]
        row(f"`{spec}`", *cells)
    row("MABWiser's UCB1, predict and update", *[f"{median(yardstick) / 1e6:.3f}", 1] * 2)


def client(bench):
    row = table("A call of `choose`", "through", "µs", "× bare")
    name, bare, ours = bench.experiment().name, [], []
    with bench.service.client(SERVING_KEY) as http, Client(bench.service.url, SERVING_KEY) as safe:
        for _ in range(CALLS * bench.rounds):
            body = {"experiment": name, "user": uuid.uuid4().hex}
            bare.append(_seconds(lambda body=body: http.post("/choose", json=body).json()))
            ours.append(_seconds(safe.choose, name, user=uuid.uuid4().hex, default="0"))
    row("bare httpx", f"{median(bare) * 1e6:.0f}", 1)
    row("the client", f"{median(ours) * 1e6:.0f}", f"{median(ours) / median(bare):.2f}")


def commands(bench):
    row = table("Commands, with the private Redis", "what", "seconds")
    starts, checks = [], []
    for number in range(bench.rounds):
        server = Server(bench.folder / f"fresh-{number}")
        began = time.perf_counter()
        with server:
            starts.append(time.perf_counter() - began)
            began = time.perf_counter()
            server.run("simulate", "--url", server.url, *VERIFICATION).check_returncode()
            checks.append(time.perf_counter() - began)
    helps = [
        _seconds(subprocess.run, [UPPERHAND, "--help"], capture_output=True, check=True)
        for _ in range(9)
    ]
    row("`serve`, to the first answer", f"{median(starts):.2f}")
    row(f"`simulate --url URL {' '.join(VERIFICATION)}`", f"{median(checks):.1f}")
    row("`--help`", f"{median(helps):.2f}")
