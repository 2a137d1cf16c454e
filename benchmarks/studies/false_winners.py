"""How often the verdict ever errs, read every time a period closes."""

from dataclasses import replace

from benchmarks.studies.common import arguments, header, row
from upperhand.policies import POLICIES
from upperhand.policies.base import Policy
from upperhand.policies.explore_then_exploit import ExploreThenExploit
from upperhand.policies.psi_ucb import PsiUcb
from upperhand_sim.conditions import Conditions
from upperhand_sim.in_process import run
from upperhand_sim.scenarios import SCENARIOS

HORIZON, LONG = 100_000, 10_000_000
LONG_ONE_BY_ONE = 1_000_000
"""For policies that are simulated one decision at a time."""


def policies() -> dict[str, Policy]:
    chosen = {
        name: policy() for name, policy in POLICIES.items() if policy is not ExploreThenExploit
    }
    chosen["psi-ucb:psi=bernoulli"] = PsiUcb(psi="bernoulli")
    chosen["explore-then-exploit"] = ExploreThenExploit(explore=2000)
    return chosen


def identical_arms() -> dict[str, tuple[Conditions, int]]:
    pair = (0.035, 0.035)
    named = {
        name: replace(SCENARIOS[name].conditions, means=pair)
        for name in ("instant", "long-delay", "swing", "double", "halve")
    }
    named["speeds"] = replace(SCENARIOS["speeds"].conditions, means=pair, slowness=(1, 4))
    named["revenue"] = replace(SCENARIOS["revenue"].conditions, means=pair, orders=(50, 50))
    cases = {name: (conditions, HORIZON) for name, conditions in named.items()}
    unlike = Conditions((0.1, 0.01), orders=(10, 100), reward_max=100)
    return cases | {
        "10 at 10%, 100 at 1%": (unlike, HORIZON),
        "the same, doubling": (replace(unlike, step=2, step_at=5000), HORIZON),
        "50%, T 2,000": (Conditions((0.5, 0.5)), 2000),
        "four arms, swing": (Conditions((0.035,) * 4, delay=500, swing=0.4), HORIZON),
        "window 700,000, swing of 100,000": (
            Conditions((0.035, 0.035), window=700_000, swing=0.4, swing_period=100_000),
            LONG,
        ),
        "long, swing": (Conditions((0.035, 0.035), swing=0.4), LONG),
        "20 arms at 10%, swing, T 30,000": (Conditions((0.1,) * 20, swing=0.4), 30_000),
    }


def different_arms() -> dict[str, tuple[Conditions, int]]:
    names = ("two-arms", "swing", "double", "revenue", "big-orders")
    return {name: (SCENARIOS[name].conditions, SCENARIOS[name].horizon) for name in names}


def main() -> None:
    args = arguments(__doc__, runs=400)
    chosen = policies()
    for title, cases in {"identical arms": identical_arms(), "different": different_arms()}.items():
        print(f"\nRuns with a false winner / with a lift ever outside its interval, in %: {title}")
        header("conditions", (f"`{name}`" for name in chosen))
        for number, (name, (conditions, horizon)) in enumerate(cases.items()):
            seed = args.seed + number
            row(name, (_errors(p, conditions, horizon, args.runs, seed) for p in chosen.values()))


def _errors(policy: Policy, conditions: Conditions, horizon: int, runs: int, seed: int) -> str:
    horizon = min(horizon, LONG_ONE_BY_ONE) if policy.sequential else horizon
    verdicts = run(policy, conditions, horizon, runs, seed, verdicts=True).verdicts
    assert verdicts is not None
    values = conditions.values
    best = values.argmax() if values.max() > 1.001 * values.min() else -1
    false = (verdicts.winner >= 0) & (verdicts.winner != best)
    return f"{100 * false.mean():.1f} / {100 * (~verdicts.covered).mean():.1f}"


if __name__ == "__main__":
    main()
