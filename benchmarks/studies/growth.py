"""live-ucb's regret out to ten million decisions: mean ± standard error (95th percentile)."""

from benchmarks.studies.common import arguments, header, row, summary
from upperhand.policies.live_ucb import LiveUcb
from upperhand_sim.conditions import Conditions
from upperhand_sim.scenarios import SCENARIOS
from upperhand_sim.world import World

HORIZONS = (10**4, 10**5, 10**6, 10**7)


def main() -> None:
    args = arguments(__doc__, runs=1000)
    cases = {f"`{name}`": SCENARIOS[name].conditions for name in ("instant", "swing", "double")}
    header("conditions", (f"T = {horizon:,}" for horizon in HORIZONS))
    for name, conditions in {"arms 0.9 and 0.8": Conditions((0.9, 0.8)), **cases}.items():
        world, cells = World(LiveUcb(), conditions, args.runs, args.seed, judged=False), []
        for horizon in HORIZONS:
            while world.now < horizon:
                world.step(horizon)
            cells.append(summary(world.regret()))
        row(name, cells)


if __name__ == "__main__":
    main()
