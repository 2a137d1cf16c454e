"""An experiment with a year and 10⁸ decisions behind it, built by the service's own period code."""

import msgspec
import numpy as np

from benchmarks.bench import RATES
from upperhand.admin import timeline
from upperhand.analysis.archive import Archive
from upperhand.analysis.periods import period_limits
from upperhand.settings import Settings
from upperhand.store import transfer
from upperhand.store.connect import open_store
from upperhand.store.layout import Total
from upperhand.store.snapshot import Periods

DECISIONS, YEAR = 10**8, 365 * 86_400
SHARES = (0.002, 0.003, 0.005, 0.99)


def aged_experiment(bench):
    api = bench.experiment(history=0)
    store = open_store(Settings(redis_url=bench.redis.url, store_timeout=10))
    head, *_ = transfer.export(store, api.name)
    now, window = head.state.created_at, head.state.window
    periods = _a_year_of_periods(now - YEAR * 1000, window)
    settled = int((periods.closes < now).sum())
    closed = periods[:settled]
    archive = Archive.empty(len(RATES)).fold(closed.arms, closed.holdout, 0, 0.0, 1.0)

    totals = np.zeros((len(RATES) + 1, len(Total)))
    totals[1:, Total.PULLS] = periods.arms.pulls.sum(axis=0)
    totals[1:, Total.SUM] = totals[1:, Total.SQUARES] = periods.arms.sums.sum(axis=0)
    pulls, rewards = (int(totals[:, column].sum()) for column in (Total.PULLS, Total.SUM))
    head.totals, head.periods = totals.tobytes(), periods[settled:].rows.tobytes()
    head.documents += [b"archive", archive.dumps()]
    head.documents += [b"timeline", timeline.dumps(timeline.extend(closed[:0], closed))]
    head.state = msgspec.structs.replace(
        head.state,
        sequence=pulls,
        sequence_at_reward=pulls,
        freed=int(closed.rows[-1, 3]),
        news=rewards,
        accepted=rewards,
        started_at=now - YEAR * 1000,
        first_period=settled,
        periods=len(periods) - settled,
    )
    transfer.load(store, head, [], replace=True)
    print(f"<!-- {pulls:,} decisions, {len(periods):,} periods, {head.state.periods} stored -->")
    return api


def _a_year_of_periods(start, window):
    random, rows, age, sequence, oldest_open = np.random.default_rng(0), [], 0.0, 0, 0
    while age < YEAR:
        while oldest_open < len(rows) and rows[oldest_open][2] < start + age * 1000:
            oldest_open += 1
        least, seconds = period_limits(len(RATES), sequence, len(rows) - oldest_open, age, window)
        size = max(least, round(seconds * DECISIONS / YEAR))
        pulls = random.multinomial(size, SHARES)
        sums = random.binomial(pulls, RATES)
        began, age, sequence = start + age * 1000, age + size * YEAR / DECISIONS, sequence + size
        ended = start + min(age, YEAR) * 1000
        cells = np.column_stack((pulls, sums, sums)).ravel()
        rows.append([began, ended, ended + window * 1000, sequence, 0, 0, 0, *cells])
    return Periods(np.array(rows))
