"""One process's share of the service: what the Flask app and the front have in common."""

import threading
from functools import partial
from typing import Any

from upperhand.admin import janitor
from upperhand.admin.experiments import Experiments
from upperhand.engine.engine import Engine
from upperhand.keyring import generate_missing
from upperhand.settings import Settings
from upperhand.store.connect import open_store
from upperhand.web.access import Access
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

    def act(self, requests: list[Any]) -> list[Any]:
        results = self.engine.answer(requests)
        self.meters.count_results(results)
        return results

    def start_upkeep(self) -> None:
        """Safe to call again. Call it in the worker: threads do not survive a server's fork."""
        if self._upkeep_started.acquire(blocking=False):
            tidy = partial(janitor.tidy_all, self.experiments)
            janitor.repeat([tidy, self.store.link.refresh, self.access.reload], self._stop)

    def stop_upkeep(self) -> None:
        self._stop.set()
