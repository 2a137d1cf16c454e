"""How soon a better arm, added after a million decisions, has most of the traffic for good."""

import numpy as np

from benchmarks.studies.common import arguments, header, row, summary
from upperhand.analysis.statistics import Floats
from upperhand.policies.base import Policy
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.thompson import Thompson
from upperhand_sim.conditions import Conditions
from upperhand_sim.scenarios import SCENARIOS
from upperhand_sim.world import World

STRETCH = 500


def takeover(
    policy: Policy, conditions: Conditions, horizon: int, runs: int, seed: int
) -> tuple[Floats, Floats]:
    """For each run: the end of the last stretch in which the new arm had half or less; regret."""
    world = World(policy, conditions, runs, seed, judged=False)
    while world.now < conditions.last_arm_at:
        world.step(conditions.last_arm_at)
    before, behind_until = world.regret().copy(), np.zeros(runs)
    for stop in range(world.now + STRETCH, horizon + 1, STRETCH):
        pulls = world.stats.pulls[:, -1].copy()
        while world.now < stop:
            world.step(stop)
        behind_until[world.stats.pulls[:, -1] - pulls <= STRETCH / 2] = (
            stop - conditions.last_arm_at
        )
    return behind_until, world.regret() - before


def main() -> None:
    args = arguments(__doc__, runs=1000)
    scenario = SCENARIOS["late-arm"]
    header("policy", ("median decisions", "mean", "90th percentile", "regret after the addition"))
    for name, policy in {"live-ucb": LiveUcb(), "thompson": Thompson()}.items():
        waits, regret = takeover(
            policy, scenario.conditions, scenario.horizon, args.runs, args.seed
        )
        figures = (np.median(waits), waits.mean(), np.quantile(waits, 0.9))
        row(f"`{name}`", (*(f"{figure:,.0f}" for figure in figures), summary(regret)))


if __name__ == "__main__":
    main()
