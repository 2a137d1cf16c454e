"""What every registered policy must do."""

import msgspec
import numpy as np
import pytest

from tests.policies.tallies import policy, statistics
from upperhand.policies import DEFAULT_POLICY, POLICIES, AnyPolicy
from upperhand_sim import in_process
from upperhand_sim.bounds import even_split
from upperhand_sim.conditions import Conditions

VARIANTS = {
    **{name: policy(name) for name in POLICIES},
    "bernoulli": policy("psi-ucb", psi="bernoulli"),
    "subgaussian": policy("psi-ucb", psi="subgaussian", sigma=0.5),
    "weighted": policy("uniform", weights={"a": 3, "b": 1}),
}
LEARNERS = [name for name in VARIANTS if name not in ("uniform", "weighted")]
RANGES = [(0, 1), (0, 200), (-5, 20), (-1, 0)]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=VARIANTS)
def any_policy(request):
    return VARIANTS[request.param]


def random_counts(low, high):
    """40 experiments of 5 arms, from untried to a billion pulls, and from all low to all high."""
    rng = np.random.default_rng(1)
    pulls = rng.choice([0, 1, 7, 300, 10**5, 10**9], (40, 5))
    pulls[0] = 0
    highs = rng.binomial(pulls, rng.choice([0, 0.03, 0.5, 1], pulls.shape))
    return pulls, highs * high + (pulls - highs) * low


@pytest.mark.parametrize(("low", "high"), RANGES)
@pytest.mark.parametrize("active", [[1, 1, 1, 1, 1], [0, 1, 1, 0, 1], [0, 0, 0, 1, 0]])
def test_shares_are_probabilities_and_paused_arms_get_none(any_policy, low, high, active):
    active = np.array(active, dtype=bool)
    stats = statistics(*random_counts(low, high), low=low, high=high, active=active)
    shares = any_policy.shares(stats)
    assert shares.shape == stats.pulls.shape
    assert (shares >= 0).all()
    assert shares.sum(axis=-1) == pytest.approx(1)
    assert not shares[:, ~active].any()


def test_many_experiments_at_once_get_what_each_would_get_alone(any_policy):
    pulls, sums = random_counts(0, 1)
    alone = [any_policy.shares(statistics(*row)) for row in zip(pulls, sums, strict=True)]
    assert any_policy.shares(statistics(pulls, sums)) == pytest.approx(np.array(alone), abs=1e-5)


def test_statistics_are_left_as_they_were(any_policy):
    pulls, sums = random_counts(0, 1)
    stats = statistics(pulls, sums)
    any_policy.shares(stats)
    any_policy.index(stats)
    assert (stats.pulls == pulls).all()
    assert (stats.sums == sums).all()


def test_a_policy_survives_being_stored(any_policy):
    assert msgspec.json.decode(msgspec.json.encode(any_policy), type=AnyPolicy) == any_policy


@pytest.mark.parametrize("name", LEARNERS)
def test_it_learns(name):
    conditions = Conditions((0.2, 0.8, 0.3))
    outcome = in_process.run(VARIANTS[name], conditions, horizon=4000, runs=20, seed=1)
    assert (outcome.pulls.argmax(axis=1) == 1).all()
    assert outcome.regret[:, -1].mean() < even_split(conditions, 4000) / 3


def test_the_default_is_live_ucb():
    assert policy("live-ucb") == DEFAULT_POLICY
