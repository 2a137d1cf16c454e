"""One revision of an experiment's configuration, prepared for serving."""

import msgspec
import numpy as np

from upperhand.contract.config import Config
from upperhand.contract.serving import Decision, Reason
from upperhand.engine.tokens import Tokens
from upperhand.store import snapshot
from upperhand.store.layout import PAUSED, WINNER, State, uncounted_ticket

_decode_config = msgspec.json.Decoder(Config).decode


class Experiment:
    def __init__(self, name: str, stored_config: bytes, state: State) -> None:
        self.name = name
        self.config = config = _decode_config(stored_config)
        self.revision = state.revision
        self.tokens = Tokens(name, state.secret, state.run)
        self.names = config.names()
        self.positions = {arm: position for position, arm in enumerate(self.names)}
        self.payloads = [msgspec.Raw(msgspec.json.encode(arm.payload)) for arm in config.arms]
        self.paused = [arm.paused for arm in config.arms]
        self.active = ~np.array(self.paused)
        self.lots = np.random.default_rng(int(state.run, 16)).random(len(self.names))
        self.control = self.positions[config.control]
        self.default_arm = self.positions[config.default_arm()]

        self.override: int | None = None
        """The reason for which everyone gets the default arm, if there is one."""
        if config.status == "paused":
            self.override = PAUSED
        elif config.winner is not None:
            self.override = WINNER

        policy = config.policy
        needs_periods = policy.needs_periods or policy.needs_winner
        self.detail = snapshot.PERIODS if needs_periods else snapshot.TOTALS
        """How much of a snapshot the policy needs."""

    def decision(self, arm: int, ticket: bytes, probability: float, reason: Reason) -> Decision:
        decision_id = self.tokens.decision_id(ticket)
        return Decision(
            self.name, self.names[arm], self.payloads[arm], decision_id, probability, reason
        )

    def uncounted(self, arm: int, reason: Reason) -> Decision:
        """An answer that Redis knows nothing of. Rewarding it is ignored."""
        return self.decision(arm, uncounted_ticket(arm), 1.0, reason)
