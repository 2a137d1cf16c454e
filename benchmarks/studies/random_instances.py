"""live-ucb's regret over Thompson's on random problems. Seeds 1 and 4101 were tuned on."""

import numpy as np

from benchmarks.studies.common import arguments, header, row
from benchmarks.studies.instances import describe, draw
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.thompson import Thompson
from upperhand_sim.in_process import run


def main() -> None:
    args = arguments(__doc__, runs=400, instances=60)
    rng = np.random.default_rng(args.seed)
    ratios, learnable, names = [], [], []
    header("instance", ("`live-ucb`", "`thompson`", "even split", "ratio"))
    for number in range(args.instances):
        conditions, horizon = draw(rng)
        ours, theirs = (
            run(policy, conditions, horizon, args.runs, args.seed + number).regret[:, -1].mean()
            for policy in (LiveUcb(), Thompson())
        )
        even = conditions.gaps(0, horizon).mean() * horizon
        ratios.append(ours / theirs)
        learnable.append(theirs < even / 2)
        names.append(describe(conditions, horizon))
        row(names[-1], (f"{figure:.2f}" for figure in (ours, theirs, even, ratios[-1])))

    logs, easy = np.log(ratios), np.array(learnable)
    header("instances", ("count", "geometric mean", "its standard error"))
    for name, part in {
        "all": logs,
        "Thompson at least halves the even split's regret": logs[easy],
        "the rest": logs[~easy],
    }.items():
        mean = np.exp(part.mean())
        row(name, (str(len(part)), f"{mean:.3f}", f"{mean * part.std() / len(part) ** 0.5:.3f}"))
    print(f"\nWorst: {max(ratios):.2f}, on {names[int(np.argmax(ratios))]}.")


if __name__ == "__main__":
    main()
