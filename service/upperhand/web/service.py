"""One process's share of the service: what the Flask app and the front have in common."""

import threading
from collections import Counter
from functools import partial
from typing import Any

from upperhand.admin import janitor
from upperhand.admin.experiments import Experiments
from upperhand.contract.problems import Problem
from upperhand.engine.engine import Engine
from upperhand.keyring import generate_missing
from upperhand.settings import Settings
from upperhand.store.connect import open_store
from upperhand.web.access import Access
from upperhand.web.endpoints import Verb
from upperhand.web.meters import Meters


class Service:
    def __init__(self, settings: Settings) -> None:
        generate_missing(settings)
        self.access = Access(settings)
        self.meters = Meters()
        self.store = open_store(settings)
        self.store.link.on_error = self.meters.count_store_error
        self.engine = Engine(self.store)
        self.experiments = Experiments(self.engine.memory)
        self._upkeep_started = threading.Lock()
        self._stop = threading.Event()

    def act(self, verb: Verb, requests: list[Any]) -> list[Any]:
        if verb == "choose":
            decisions = self.engine.choose(requests)
            reasons = Counter(d.reason for d in decisions if not isinstance(d, Problem))
            self.meters.count_decisions(reasons)
            return decisions
        receipts = self.engine.reward(requests)
        self.meters.count_rewards(Counter(r.status for r in receipts if not isinstance(r, Problem)))
        return receipts

    def start_upkeep(self) -> None:
        """Safe to call again. Call it in the worker: threads do not survive a server's fork."""
        if self._upkeep_started.acquire(blocking=False):
            tidy = partial(janitor.tidy_all, self.experiments)
            janitor.repeat([tidy, self.store.link.refresh, self.access.reload], self._stop)

    def stop_upkeep(self) -> None:
        self._stop.set()
