"""Two streams of rewards compared period by period, with tests that survive peeking.

In a period where the sides have n and m pulls, a = sum₁ · m / (n + m) and b = sum₂ · n / (n + m)
are what each earned on the same amount of traffic (Mantel and Haenszel's weights). If the first
side's mean is θ times the second's, a − θb has mean 0 whatever the period's base rate. The running
sum is held against Robbins's normal-mixture boundary. θ is written as tan(angle), so that
θ = ∞ and negative means need no special case.
"""

from dataclasses import dataclass

import numpy as np

from upperhand.analysis.statistics import Counts, Floats, Mask

TOTALS = ("a", "b", "variance_a", "variance_b", "variance_pooled", "aa", "ab", "bb", "churn")
"""The running totals of a comparison, along the first axis. Part of the stored format."""

MIXTURE = 24.0
"""The boundary is tightest near ten times this variance, in units of a typical reward squared."""
UNSEEN = 3.0
"""Variance always allowed for rewards at the edge of the range that have not been seen yet."""
CHURN = 2.0
"""The churn times this is taken off a lead, as the most that jumping shares could explain."""
BISECTIONS = 18


def tally(first: Counts, second: Counts, axis: int, jump: Floats | float = 0.0) -> Floats:
    """The TOTALS of the periods along `axis`. The two sides broadcast against each other.

    `jump` is the change, since the period before, in the first side's part of the pulls.
    """
    both = first.pulls + second.pulls
    per_pull = 1 / np.maximum(both, 1)
    weight_a, weight_b = second.pulls * per_pull, first.pulls * per_pull
    a, b = first.sums * weight_a, second.sums * weight_b
    pooled = _scatter(Counts(both, first.sums + second.sums, first.squares + second.squares))
    terms = (
        a,
        b,
        _scatter(first) * weight_a**2,
        _scatter(second) * weight_b**2,
        pooled * weight_a * weight_b,
        a * a,
        a * b,
        b * b,
        # |cov(share, rewards)| ≤ the product of their spreads, less what sampling alone moves.
        np.maximum(np.abs(jump) - np.sqrt(per_pull), 0) * np.sqrt(pooled),
    )
    return np.stack([term.sum(axis=axis) for term in terms])


def _scatter(counts: Counts) -> Floats:
    """An unbiased estimate of the variance of the sum; for a single pull, its square."""
    n = counts.pulls
    centred = (n * counts.squares - counts.sums**2) / np.maximum(n - 1, 1)
    return np.where(n > 1, np.maximum(centred, 0), counts.squares)


@dataclass(frozen=True, slots=True)
class Comparison:
    totals: Floats
    """Shaped (TOTALS, views, ...). A view is one way of cutting the same data into periods. The
    first gives the estimate, and a ratio is ruled out only if every view rules it out."""
    typical: Floats
    """The size of a typical reward other than 0; broadcasts against the last axes."""
    largest: float
    """The size of the largest reward that the range allows."""

    def lead(self, error: float) -> Floats:
        """The first side's lead as a fraction of the boundary: above 1, it is proven better.

        Between equal sides, either is ever proven better with probability `error` at most.
        """
        lead: Floats = self._excess(np.float64(np.pi / 4), self._between_periods(), error)[0]
        return lead

    def ratio(self) -> Floats:
        """The first side's mean over the second's; NaN unless the second's is positive."""
        a, b = self.totals[:2, 0]
        ratio: Floats = a / np.where(b > 0, b, np.nan)
        return ratio

    def rejects(self, ratio: Floats, error: float) -> Mask:
        """Whether the data rule this ratio out. The true one ever is with probability `error`."""
        excess = self._excess(np.arctan(ratio), self._between_periods(), error)
        rejected: Mask = np.abs(excess[0]) > 1
        return rejected

    def interval(self, error: float) -> tuple[Floats, Floats]:
        """The lowest and highest ratio not ruled out; NaN where there is no such limit."""
        a, b = self.totals[:2, 0]
        between = self._between_periods()
        # Both limits are found at once, on an axis before that of the views.
        inside = np.stack([np.arctan2(a, np.maximum(b, 0))] * 2)[:, None]
        outside = np.multiply.outer([-np.pi / 2, np.pi / 2], np.ones_like(a))[:, None]
        bounded = np.abs(self._excess(outside, between, error)) > 1
        # With few rewards on the second side, θ = ±∞ both remain possible; yet θ = 0 may not.
        from_zero = ~bounded[0] & (self._excess(np.float64(0), between, error) > 1)
        outside[0] = np.where(from_zero, 0, outside[0])
        bounded[0] |= from_zero
        for _ in range(BISECTIONS):
            middle = (inside + outside) / 2
            rejected = np.abs(self._excess(middle, between, error)) > 1
            inside = np.where(rejected, inside, middle)
            outside = np.where(rejected, middle, outside)
        low, high = np.where(bounded & (b >= 0), np.tan(outside), np.nan)[:, 0]
        return low, high

    def _between_periods(self) -> Floats:
        """The scatter of the periods about the fitted ratio, which shows drift inside periods."""
        a, b, _, _, _, aa, ab, bb, _ = self.totals
        scatter: Floats = (b * b * aa - 2 * a * b * ab + a * a * bb) / (a * a + b * b + 1e-300)
        return scatter

    def _excess(self, angle: Floats | np.float64, between: Floats, error: float) -> Floats:
        """(a − θb) over its boundary, in the view nearest 0. The axis of views keeps length 1."""
        a, b, variance_a, variance_b, variance_pooled = self.totals[:5]
        cos, sin = np.cos(angle), np.sin(angle)
        cos2, sin2, cross = cos * cos, sin * sin, np.abs(cos * sin)
        # Each estimate fails somewhere: the sides' own when one has had few rewards, the pooled one
        # when their rewards differ in size, and both under drift. So the largest is taken.
        variance = np.maximum(cos2 * variance_a + sin2 * variance_b, cross * variance_pooled)
        variance = np.maximum(variance, between)
        mixture = np.maximum(
            cross * (MIXTURE * self.typical**2), np.maximum(cos2, sin2) * (UNSEEN * self.largest**2)
        )
        variance += mixture
        boundary = np.sqrt(variance * np.log(variance / (mixture * error**2)))
        difference, allowance = cos * a - sin * b, CHURN * self.totals[-1]
        excess = np.copysign(np.maximum(np.abs(difference) - allowance, 0), difference) / boundary
        least = excess.min(axis=-a.ndim, keepdims=True)
        most = excess.max(axis=-a.ndim, keepdims=True)
        nearest: Floats = np.maximum(least, np.minimum(most, 0))
        return nearest
