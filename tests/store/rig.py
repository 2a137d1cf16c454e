"""One experiment on real Redis, driven in process through two workers' engines."""

import uuid

import msgspec

from upperhand.admin import janitor
from upperhand.admin.experiments import Experiments
from upperhand.contract.config import ConfigUpdate
from upperhand.contract.serving import ChooseRequest, RewardRequest
from upperhand.engine.engine import Engine
from upperhand.settings import Settings
from upperhand.store import snapshot
from upperhand.store.connect import open_store


class Rig:
    def __init__(self, redis_server, **config):
        self.redis, self.name = redis_server.client, "e"
        settings = Settings(
            redis_url=redis_server.url, key_prefix=uuid.uuid4().hex, store_timeout=10
        )
        self.store = open_store(settings)
        self.engines = [Engine(self.store), Engine(self.store)]
        self.admin = Experiments(self.engines[0].memory)
        self.keys = self.store.keys(self.name)
        self.put(**{"arms": ["a", "b"], **config})

    def put(self, **update):
        self.admin.put(self.name, msgspec.convert(update, ConfigUpdate), None, dry_run=False)

    def choose(self, requests, worker=0):
        return self.engines[worker].answer([ChooseRequest(self.name, **r) for r in requests])

    def reward(self, requests, worker=0):
        results = self.engines[worker].answer(
            [RewardRequest(experiment=self.name, **r) for r in requests]
        )
        return [result.status for result in results]

    def wait(self, seconds):
        self.redis.incrby(b"skew:" + self.keys.state, seconds)

    def tidy(self):
        janitor.tidy(self.admin, self.name)

    def view(self):
        return self.admin.view(self.name, snapshot.PERIODS)

    def bytes_in(self, *keys):
        return sum(self.redis.memory_usage(key, samples=0) or 0 for key in keys)
