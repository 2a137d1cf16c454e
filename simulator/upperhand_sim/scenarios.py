"""Named conditions, and the policies that only the simulator has."""

from dataclasses import dataclass, replace

from upperhand.policies.base import Policy
from upperhand_sim.conditions import Conditions
from upperhand_sim.yardsticks import AdjustedThompson, BatchThompson, KlUcbPlus


@dataclass(frozen=True, slots=True)
class Scenario:
    description: str
    conditions: Conditions
    horizon: int = 100_000


_SHOP = Conditions((0.030, 0.033, 0.036, 0.042))
_DELAYED = replace(_SHOP, delay=500)
_ORDERS = replace(_DELAYED, orders=(50.0,) * 4, order_spread=0.5)

SCENARIOS: dict[str, Scenario] = {
    "instant": Scenario("Four arms at 3.0% to 4.2%, rewarded at once", _SHOP),
    "delay": Scenario("The same, with conversions 500 decisions late on average", _DELAYED),
    "long-delay": Scenario("Conversions 5,000 decisions late", replace(_SHOP, delay=5000)),
    "swing": Scenario(
        "Delay 500; all rates swing by ±40% every 10,000 decisions", replace(_DELAYED, swing=0.4)
    ),
    "double": Scenario(
        "Delay 500; all rates double at decision 20,000", replace(_DELAYED, step=2, step_at=20_000)
    ),
    "halve": Scenario(
        "Delay 500; all rates halve at decision 20,000", replace(_DELAYED, step=0.5, step_at=20_000)
    ),
    "speeds": Scenario(
        "Delays of 500 to 2,000: the better the arm, the slower it converts",
        replace(_DELAYED, slowness=(1, 2, 3, 4)),
    ),
    "long-window": Scenario(
        "The swing, with a reward window longer than the run, so that no period closes",
        replace(_DELAYED, swing=0.4, window=1_000_000),
    ),
    "revenue": Scenario(
        "Delay 500; orders of about 50, on a range up to 150", replace(_ORDERS, reward_max=150)
    ),
    "loose-revenue": Scenario(
        "Delay 500; orders of about 50, on a range up to 1,000", replace(_ORDERS, reward_max=1000)
    ),
    "big-orders": Scenario(
        "One arm pays 10 at 10%, the other 100 at 2%, on a range up to 200",
        Conditions((0.1, 0.02), orders=(10, 100), reward_max=200),
        20_000,
    ),
    "late-arm": Scenario(
        "A fifth arm, at 5%, is added to the four after a million decisions",
        Conditions((*_SHOP.means, 0.05), last_arm_at=1_000_000),
        1_100_000,
    ),
    "two-arms": Scenario("Two arms at 4% and 5%", Conditions((0.04, 0.05))),
    "ten-arms": Scenario(
        "Seven arms at 3%, two at 3.6% and one at 4.5%",
        Conditions((0.03,) * 7 + (0.036, 0.036, 0.045)),
        400_000,
    ),
}

YARDSTICKS: dict[str, Policy] = {
    "batch-thompson": BatchThompson(),
    "adjusted-thompson": AdjustedThompson(),
    "kl-ucb-plus": KlUcbPlus(),
}
