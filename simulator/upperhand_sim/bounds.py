"""The lines that regret is measured against. The bounds take the arms at their starting rates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from upperhand.analysis.statistics import Floats
from upperhand.policies.base import Policy
from upperhand.policies.explore_then_exploit import ExploreThenExploit
from upperhand.policies.psi import Bernoulli, SubGaussian, hoeffding, kl
from upperhand.policies.psi_ucb import Ucb
from upperhand_sim.conditions import Conditions


@dataclass(frozen=True, slots=True)
class Bound:
    name: str
    proven: bool
    """True if a theorem covers this policy under these conditions."""
    at: Callable[[Floats], Floats]
    """The bound on mean regret after each of these numbers of decisions."""


def upper_bound(policy: Policy, conditions: Conditions) -> Bound:
    """The policy's own bound, or for a policy with no theorem that of psi-ucb at α = 3."""
    gaps, high = positive_gaps(conditions), conditions.reward_max
    textbook = conditions.steady and conditions.delay == 0
    if isinstance(policy, Ucb) and policy.alpha > 2:
        psi = policy.tail_bound(0.0, high).envelope()
        if _bounds_the_rewards(psi, conditions):
            return _psi_ucb_bound(psi, policy.alpha, gaps, proven=textbook)
    if isinstance(policy, ExploreThenExploit) and policy.gap is not None:
        trial = policy.trial_size()
        at = partial(_explore_then_exploit, trial, conditions.arms, high, gaps)
        return Bound(f"explore-then-exploit's bound at T₀ = {trial:,}", textbook, at)
    return _psi_ucb_bound(hoeffding(0.0, high), 3.0, gaps, proven=False)


def lai_robbins(conditions: Conditions, times: Floats) -> Floats | None:
    """Σ Δ log T / kl(μ, μ*), for Bernoulli arms. It is a limit as T grows, not a floor."""
    if conditions.orders is not None:
        return None
    best = conditions.values.max()
    worse = conditions.values[conditions.values < best]
    with np.errstate(divide="ignore", over="ignore"):
        slope = float(((best - worse) / kl(worse, best)).sum())
    return slope * np.log(times) if np.isfinite(slope) else None


def even_split(conditions: Conditions, horizon: int) -> float:
    """The regret of sharing traffic equally, which does follow any change in the arms."""
    added_at = min(conditions.last_arm_at, horizon)
    return sum(
        float(conditions.gaps(start, stop)[conditions.active(start)].mean()) * (stop - start)
        for start, stop in ((0, added_at), (added_at, horizon))
        if start < stop
    )


def positive_gaps(conditions: Conditions) -> Floats:
    """Δ for each arm that is worse than the best."""
    gaps: Floats = conditions.values.max() - conditions.values
    return gaps[gaps > 0]


def _psi_ucb_bound(psi: SubGaussian, alpha: float, gaps: Floats, *, proven: bool) -> Bound:
    """Σ Δ (u + 1 + 2 u^(2−α) / (α − 2)), with u = α log T / ψ*(Δ / 2) and at least 1."""
    with np.errstate(over="ignore"):
        rate = np.maximum(psi.conjugate(gaps / 2), 1e-200)  # keeps u finite for a vanishing gap

    def at(times: Floats) -> Floats:
        u = np.maximum(alpha * np.log(times)[:, None] / rate, 1)
        bound: Floats = (u + 1 + 2 * u ** (2 - alpha) / (alpha - 2)) @ gaps
        return bound

    return Bound(f"psi-ucb's bound at α = {alpha:g}, σ = {psi.sigma:g}", proven, at)


def _explore_then_exploit(
    trial: int, arms: int, high: float, gaps: Floats, times: Floats
) -> Floats:
    """Σ Δ (T₀ + 2 exp(−Δ² T₀ / 8) (T − K T₀)), with the exponent's Δ as a part of the range."""
    mistaken = 2 * np.exp(-trial * (gaps / high) ** 2 / 8)
    exploring = np.minimum(np.ceil(times / arms), trial)
    exploiting = np.maximum(times - arms * trial, 0)
    bound: Floats = exploring * gaps.sum() + exploiting * (gaps @ mistaken)
    return bound


def _bounds_the_rewards(psi: SubGaussian, conditions: Conditions) -> bool:
    """Whether ψ lies above every arm's cumulant generating function, as the theorem assumes."""
    high = conditions.reward_max
    slopes = np.outer([-1, 1], np.geomspace(0.01, 30, 100)).reshape(-1, 1) / high
    actual = Bernoulli(0.0, high).cgf(slopes, conditions.values)
    return bool(np.all(actual <= psi.cgf(slopes)))
