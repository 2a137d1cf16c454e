"""Regret under delay, drift and revenue rewards: mean ± standard error (95th percentile)."""

from benchmarks.studies.common import arguments, final_regret, header, row, summary
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.thompson import Thompson
from upperhand.policies.uniform import Uniform
from upperhand_sim.yardsticks import AdjustedThompson, BatchThompson

POLICIES = {
    "live-ucb": LiveUcb(),
    "thompson": Thompson(),
    "adjusted-thompson": AdjustedThompson(),
    "batch-thompson": BatchThompson(),
    "uniform": Uniform(),
}
CLICKS = ("instant", "delay", "long-delay", "swing", "double", "halve", "speeds", "long-window")
REVENUE = ("revenue", "loose-revenue", "big-orders")


def main() -> None:
    args = arguments(__doc__, runs=1000)
    header("scenario", (f"`{name}`" for name in POLICIES))
    for scenario in CLICKS + REVENUE:
        row(f"`{scenario}`", (summary(final_regret(p, scenario, args)) for p in POLICIES.values()))


if __name__ == "__main__":
    main()
