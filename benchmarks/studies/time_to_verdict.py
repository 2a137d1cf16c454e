"""Median decisions to a verdict, its 95% interval, and the part of the runs that reach one."""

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
            margin = min(0.98 / np.sqrt(args.runs), 0.5)  # the runs below the median are binomial
            low, median, high = np.quantile(
                named_at, (0.5 - margin, 0.5, 0.5 + margin), method="higher"
            )
            shown = f"{median:,.0f} ({low:,.0f} to {high:,.0f})" if high < np.inf else "not reached"
            cells.append(f"{shown}; {np.isfinite(named_at).mean():.1%}")
        row(f"`{name}`", cells)


if __name__ == "__main__":
    main()
