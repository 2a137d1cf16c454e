from collections import deque

import numpy as np
import pytest

from tests.analysis.histories import even, exact, statistics
from upperhand.analysis.adjustment import adjust
from upperhand.analysis.periods import (
    OLD_PERIODS,
    RECENT_PERIODS,
    compact,
    group,
    period_cap,
    period_limits,
)

DAY, WEEK = 86_400, 604_800


def live(arms, per_second, seconds, window):
    """The times at which periods are sealed, and the most that are ever open."""
    now, sealed, still_open, most = 0.0, [], deque(), 0
    while now < seconds:
        pulls, duration = period_limits(arms, now * per_second, len(still_open), now, window)
        now += max(pulls / per_second, duration)
        sealed.append(now)
        still_open.append(now)
        while still_open[0] + window < now:
            still_open.popleft()
        most = max(most, len(still_open) + 1)
    return np.array(sealed), most


@pytest.mark.parametrize("arms", [2, 4, 50, 1000])
@pytest.mark.parametrize("window", [60, WEEK, 90 * DAY])
@pytest.mark.parametrize("per_second", [10 / DAY, 1, 10_000])
def test_open_periods_stay_under_the_cap(arms, window, per_second):
    _, most = live(arms, per_second, 3 * window, window)
    assert most <= period_cap(arms)
    assert period_cap(arms) * arms * 24 <= 1_600_000


def test_a_young_busy_experiment_has_short_periods():
    sealed, _ = live(4, 2000, 60, WEEK)
    assert np.diff(sealed).max() < 2


def test_a_quiet_experiment_seals_a_period_every_few_days():
    sealed, _ = live(2, 10 / DAY, 60 * DAY, WEEK)
    assert np.diff(sealed).max() < 3 * DAY


def test_periods_lengthen_when_changes_of_configuration_use_up_the_room():
    usual = period_limits(4, 1e6, 100, DAY, WEEK)[1]
    assert period_limits(4, 1e6, period_cap(4) - 5, DAY, WEEK)[1] > 100 * usual


@pytest.mark.parametrize("periods", [29, 100, 2048])
def test_grouping_and_merging_keep_the_totals(periods):
    counts = even(periods, [0.1, 0.2], pays=[2, 3])
    grouped = group(counts)
    merged = compact(grouped)
    assert len(grouped.pulls) <= RECENT_PERIODS
    assert len(merged.pulls) <= OLD_PERIODS
    for field in ("pulls", "sums", "squares"):
        assert (getattr(merged, field).sum(axis=0) == getattr(counts, field).sum(axis=0)).all()


def test_merging_keeps_periods_with_different_shares_apart():
    merged = compact(exact([[500, 500]] * 37 + [[900, 100]] * 2 + [[500, 500]] * 9, 0.1))
    assert set(merged.pulls[:, 0] / merged.pulls.sum(axis=1)) == {0.5, 0.9}


def test_adjustment_undoes_a_season_that_reverses_the_pooled_means():
    rates = np.outer([1] * 10 + [0.5] * 10, [0.05, 0.04])
    stats = statistics(exact([[1000, 1000]] * 10 + [[9500, 500]] * 10, rates))
    pooled = stats.sums / stats.pulls
    exposure, means = adjust(stats)
    assert pooled[0] < pooled[1]
    assert means[0] / means[1] == pytest.approx(1.25, abs=0.04)
    assert exposure.sum() == pytest.approx(stats.pulls.sum())


def test_adjustment_leaves_steady_traffic_alone():
    stats = statistics(exact([[500, 500]] * 5 + [[990, 10]] * 5, np.array([0.05, 0.04])))
    assert adjust(stats)[0] == pytest.approx(stats.pulls)
