"""Run a policy against simulated traffic, many runs at once, with the service's own code."""

import time
from collections.abc import Callable

import numpy as np

from upperhand.policies.base import Policy
from upperhand_sim.conditions import Conditions
from upperhand_sim.outcome import Outcome, checkpoints
from upperhand_sim.world import World
from upperhand_sim.yardsticks import BatchThompson


def run(
    policy: Policy,
    conditions: Conditions,
    horizon: int,
    runs: int,
    seed: int,
    progress: Callable[[int], None] | None = None,
    *,
    verdicts: bool = False,
) -> Outcome:
    """Simulate `horizon` decisions in each run, reading the verdict as well if asked to.

    `progress` is called now and then with the number of decisions made so far in each run.
    """
    started = time.perf_counter()
    if isinstance(policy, BatchThompson):
        policy = policy.scheduled(horizon)
    world = World(policy, conditions, runs, seed, verdicts)
    times = checkpoints(horizon)
    regret = np.empty((runs, len(times)))
    report_at = 0
    for column, checkpoint in enumerate(times.tolist()):
        while world.now < checkpoint:
            world.step(checkpoint)
            if progress and (world.now >= report_at or world.now == horizon):
                progress(world.now)
                report_at = world.now + horizon // 200
        regret[:, column] = world.regret()
    read = world.ledger.verdicts if verdicts and world.ledger else None
    return Outcome(times, regret, world.stats.pulls.copy(), time.perf_counter() - started, read)
