"""The policies, by public name. A new policy is one file, and its class in `_REGISTERED`."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from upperhand.policies.base import Policy
from upperhand.policies.elegant_ucb import ElegantUcb
from upperhand.policies.epsilon_greedy import EpsilonGreedy
from upperhand.policies.explore_then_exploit import ExploreThenExploit
from upperhand.policies.live_ucb import LiveUcb
from upperhand.policies.psi_ucb import PsiUcb
from upperhand.policies.thompson import Thompson
from upperhand.policies.top_two import TopTwo
from upperhand.policies.uniform import Uniform

__all__ = ["DEFAULT_POLICY", "POLICIES", "AnyPolicy", "Policy"]

_REGISTERED: tuple[type[Policy], ...] = (
    LiveUcb,
    TopTwo,
    PsiUcb,
    ElegantUcb,
    ExploreThenExploit,
    Thompson,
    EpsilonGreedy,
    Uniform,
)

POLICIES: dict[str, type[Policy]] = {str(cls.__struct_config__.tag): cls for cls in _REGISTERED}
DEFAULT_POLICY: Policy = LiveUcb()

if TYPE_CHECKING:
    AnyPolicy = Policy
else:
    AnyPolicy = reduce(or_, _REGISTERED)  # the union that msgspec decodes by `name`
