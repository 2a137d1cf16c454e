"""Arguments and tables, the same for every study."""

import argparse
from collections.abc import Iterable

import numpy as np

from upperhand.analysis.statistics import Floats
from upperhand.policies.base import Policy
from upperhand_sim.in_process import run
from upperhand_sim.scenarios import SCENARIOS


def arguments(description: str | None, runs: int, **numbers: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    for name, default in {"runs": runs, "seed": 2027, **numbers}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser.parse_args()


def header(first: str, others: Iterable[str]) -> None:
    titles = list(others)
    print()
    row(first, titles)
    row("---", ["---"] * len(titles))


def row(first: str, others: Iterable[str]) -> None:
    print(f"| {' | '.join((first, *others))} |", flush=True)


def final_regret(policy: Policy, scenario: str, args: argparse.Namespace) -> Floats:
    chosen = SCENARIOS[scenario]
    return run(policy, chosen.conditions, chosen.horizon, args.runs, args.seed).regret[:, -1]


def summary(regret: Floats) -> str:
    """Mean ± standard error (95th percentile)."""
    error = regret.std(ddof=1) / np.sqrt(len(regret))
    return f"{regret.mean():,.0f} ± {error:,.0f} ({np.quantile(regret, 0.95):,.0f})"
