"""Median decisions to a verdict, and the part of the runs that reach one in 600,000."""

import numpy as np

from benchmarks.studies.common import arguments, header, row
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.top_two import TopTwo
from upperhand.policies.uniform import Uniform
from upperhand_sim.in_process import run
from upperhand_sim.scenarios import SCENARIOS

HORIZON = 600_000
POLICIES = {"top-two": TopTwo(), "uniform": Uniform(), "live-ucb": LiveUcb()}


def main() -> None:
    args = arguments(__doc__, runs=1000)
    header("scenario", (f"`{name}`" for name in POLICIES))
    for name in ("two-arms", "instant", "ten-arms"):
        cells = []
        for policy in POLICIES.values():
            outcome = run(
                policy, SCENARIOS[name].conditions, HORIZON, args.runs, args.seed, verdicts=True
            )
            assert outcome.verdicts is not None
            named_at = outcome.verdicts.named_at
            median = np.quantile(named_at, 0.5, method="higher")
            shown = f"{median:,.0f}" if np.isfinite(median) else "not reached"
            cells.append(f"{shown} ({np.isfinite(named_at).mean():.0%})")
        row(f"`{name}`", cells)


if __name__ == "__main__":
    main()
