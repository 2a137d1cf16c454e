"""Bandit problems drawn at random."""

import numpy as np

from upperhand_sim.conditions import Conditions

LOWEST_RATE, HIGHEST_RATE = 0.002, 0.6


def draw(rng: np.random.Generator) -> tuple[Conditions, int]:
    """Conditions and a horizon. Arms, rates, gaps, horizons and delays are log-uniform."""

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    arms, horizon = round(between(2, 50)), round(between(1e3, 1e6))
    best, spread = between(1.5 * LOWEST_RATE, HIGHEST_RATE), between(0.05, 0.8)
    # The other arms are either scattered below the best or all equally far behind it.
    behind = rng.uniform(0, spread, arms) if rng.random() < 0.7 else np.full(arms, spread)
    behind[rng.integers(arms)] = 0
    means = np.maximum(best * (1 - behind), LOWEST_RATE)
    delay = between(0.002, 0.05) * horizon if rng.random() < 0.5 else 0.0
    drift = rng.choice(["none", "swing", "step"], p=[0.5, 0.25, 0.25])
    conditions = Conditions(
        tuple(means.tolist()),
        delay=round(delay),
        swing=rng.uniform(0.1, 0.5) if drift == "swing" else 0.0,
        swing_period=horizon * between(0.03, 0.5),
        step=min(between(0.5, 2), 0.95 / best) if drift == "step" else 1.0,
        step_at=round(horizon * rng.uniform(0.05, 0.6)),
    )
    return conditions, horizon


def describe(conditions: Conditions, horizon: int) -> str:
    means = sorted(conditions.means)
    parts = [f"{len(means)} arms", f"{means[0]:.2%} to {means[-1]:.2%}", f"T {horizon:,}"]
    if conditions.delay:
        parts.append(f"delay {conditions.delay:,.0f}")
    if conditions.swing:
        parts.append(f"swing ±{conditions.swing:.0%}")
    if conditions.step != 1:
        parts.append(f"step ×{conditions.step:.2f}")
    return ", ".join(parts)
