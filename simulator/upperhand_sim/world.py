"""Many runs of one experiment: decisions go in, and the statistics that a policy sees come out."""

import numpy as np

from upperhand.analysis.statistics import Floats, Ints, Mask, Statistics
from upperhand.policies.base import REUSE, Policy
from upperhand_sim.conditions import Conditions
from upperhand_sim.ledger import Ledger
from upperhand_sim.transit import Transit

DELIVERIES = 16
"""Late conversions are delivered about this many times in the shortest mean delay."""


class World:
    """Arrays are held as (arms, runs), and `stats` has transposed views of them."""

    def __init__(
        self, policy: Policy, conditions: Conditions, runs: int, seed: int, judged: bool
    ) -> None:
        self._policy, self._conditions = policy, conditions
        self._rng = np.random.default_rng(seed)
        self._rates = np.array(conditions.means)[:, None]
        self._gaps = conditions.gaps(0, 1)
        self._trial_size = policy.trial_size()
        shape = (conditions.arms, runs)
        self._pulls, self._sums, squares, self._trial_pulls, self._trial_sums = np.zeros(
            (5, *shape)
        )
        self._squares = self._sums if conditions.orders is None else squares
        self._regret = np.zeros(runs)
        self.now = 0

        judged = judged or policy.needs_winner
        self.ledger = Ledger(conditions, runs, judged) if judged or policy.needs_periods else None
        self._transit = Transit(conditions, runs, self._rng) if conditions.delay else None
        self._unsent = np.zeros((2, *shape), dtype=np.int64)  # outside and inside the trial
        self._delivered_at = 0
        self._tick = conditions.delays.min() / DELIVERIES if conditions.delay else 50
        self.stats = Statistics(
            names=conditions.names,
            low=0.0,
            high=conditions.reward_max,
            active=conditions.active(0),
            pulls=self._pulls.T,
            sums=self._sums.T,
            squares=self._squares.T,
            trial_pulls=self._trial_pulls.T,
            trial_sums=self._trial_sums.T,
            lots=self._rng.random(shape).T,
            joined_at=np.zeros(conditions.arms),
            pulls_at_join=np.zeros(conditions.arms),
        )

    def regret(self) -> Floats:
        return self._gaps @ self._pulls if self._conditions.steady else self._regret

    def step(self, until: int) -> None:
        """Ask the policy once, and use its shares for as long as the service would."""
        if self._policy.sequential or self._trial_size:
            return self._decide(1)
        # The service also refreshes shares a second after any reward. Having no seconds, the
        # simulator counts afresh from the moment an arm is added.
        since, added_at = self.now, self._conditions.last_arm_at
        if self.now < added_at:
            until = min(until, added_at)
        else:
            since -= added_at
        return self._decide(max(1, min(int(REUSE * since), until - self.now)))

    def _decide(self, decisions: int) -> None:
        if self.ledger and self._policy.needs_periods:
            self.stats.periods = self.ledger.periods()
        if self.ledger and self._policy.needs_winner:
            self.stats.winner = self.ledger.winner
        shares = self._policy.shares(self.stats)
        rates, start, stop = self._rates, self.now, self.now + decisions
        if not self._conditions.steady:
            rates = np.minimum(rates * self._conditions.level(start, stop), 1)
        pulls, conversions = self._draw(shares, decisions, rates)
        if not self._conditions.steady:
            self._regret += self._conditions.gaps(start, stop) @ pulls
        self._record(pulls, conversions)
        self.now = stop
        if self.ledger or self._transit:
            self._keep_books()
        if stop == self._conditions.last_arm_at:
            self.stats.active = self._conditions.active(stop)
            self.stats.joined_at[-1] = stop

    def _draw(self, shares: Floats, decisions: int, rates: Floats) -> tuple[Floats, Ints | Mask]:
        arms, runs = self._pulls.shape
        if shares.ndim == 1:
            shares = np.broadcast_to(shares, (runs, arms))
        if decisions > 1:
            drawn = np.ascontiguousarray(self._rng.multinomial(decisions, shares).T)
            return drawn.astype(float), self._rng.binomial(drawn, rates)
        # One decision: walk down the arms until the shares have used up a uniform number.
        left, luck = self._rng.random((2, runs))
        passed = np.zeros((arms + 1, runs), dtype=bool)
        passed[0] = True
        for arm in range(arms - 1):
            left -= shares[:, arm]
            np.greater_equal(left, 0, out=passed[arm + 1])
        chosen = passed[:-1] ^ passed[1:]
        return chosen.astype(float), chosen & (luck < rates)

    def _record(self, pulls: Floats, conversions: Ints | Mask) -> None:
        on_trial = None
        if self._trial_size:
            on_trial = self._pulls < self._trial_size
            self._trial_pulls += pulls * on_trial
        self._pulls += pulls
        if self.ledger:
            self.ledger.add_pulls(pulls)
        if self._transit and on_trial is not None:
            self._unsent += np.stack((~on_trial, on_trial)) * conversions
            return
        if self._transit:
            self._unsent[0] += conversions
            return
        sums = squares = conversions.astype(float)
        if self._conditions.orders is not None:
            counts = conversions.ravel().astype(np.int64)
            sums, squares = self._orders(np.arange(counts.size), counts)
            sums, squares = sums.reshape(pulls.shape), squares.reshape(pulls.shape)
            self._squares += squares
        self._sums += sums
        if on_trial is not None:
            self._trial_sums += sums * on_trial
        if self.ledger:
            self.ledger.add_rewards(sums, squares)

    def _orders(self, cells: Ints, counts: Ints) -> tuple[Floats, Floats]:
        """The sum, and the sum of squares, of this many conversions' rewards in each cell."""
        if self._conditions.orders is None:
            return (counts.astype(float),) * 2
        owners = np.repeat(np.arange(len(cells)), counts)
        orders = self._conditions.sample_orders(cells[owners] // self._pulls.shape[1], self._rng)
        sums, squares = (np.bincount(owners, x, len(cells)) for x in (orders, orders**2))
        return sums.astype(float), squares.astype(float)

    def _keep_books(self) -> None:
        ledger, now = self.ledger, self.now
        # A change of configuration seals the period, as in the service.
        sealing = ledger is not None and (ledger.is_due(now) or now == self._conditions.last_arm_at)
        if not sealing and now - self._delivered_at < self._tick:
            return
        if self._transit:
            self._transit.send(
                self._unsent, self._delivered_at, now, ledger.current if ledger else 0
            )
            self._unsent[:] = 0
            self._deliver(*self._transit.receive(now))
        self._delivered_at = now
        if ledger:
            if sealing:
                ledger.seal(now)
            ledger.close(now, self.stats.active)

    def _deliver(self, periods: Ints, cells: Ints, counts: Ints) -> None:
        on_trial, cells = np.divmod(cells, self._pulls.size)
        sums, squares = self._orders(cells, counts)
        np.add.at(self._sums.reshape(-1), cells, sums)
        if self._squares is not self._sums:
            np.add.at(self._squares.reshape(-1), cells, squares)
        if self._trial_size:
            np.add.at(self._trial_sums.reshape(-1), cells, sums * on_trial)
        if self.ledger:
            self.ledger.add_late_rewards(periods, cells, sums, squares)
