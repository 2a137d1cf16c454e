"""Retrying clients, while workers and Redis are killed, frozen and cut off in a seeded order."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import ExitStack, suppress

from tests.operations.sicknesses import DURABLE
from tests.operations.traffic import Traffic, patiently
from tests.support.api import Api
from tests.support.programs import wait_until
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.server import Server


class FaultRun(ExitStack):
    """A two-worker service with default settings, with a proxy on either side of it."""

    def __init__(self, folder, seed):
        super().__init__()
        self._folder, self._seed, self._draw = folder, seed, random.Random(seed)
        self.injected = Counter()

    def run(self, decisions, clients=4):
        """Goes on until there are that many decisions and every fault has struck."""
        enter = self.enter_context
        self.redis = enter(RedisServer(self._folder / "redis", **DURABLE))
        self.before_redis = enter(Proxy(self.redis.port))
        url = f"redis://{self.before_redis.address}"
        self.service = enter(Server(self._folder / "service", redis_url=url, store_timeout=None))
        self.before_service = enter(Proxy(self.service.port))
        api, url = Api(self.service.http, "faults"), f"http://{self.before_service.address}"
        faults = [
            self.kill_a_worker,
            self.kill_redis,
            self.freeze_redis,
            self.flush_scripts,
            self.cut_off_replies_of_redis,
            self.swallow_a_reply_of_redis,
            self.cut_off_replies_to_clients,
        ]
        with patiently(lambda: Traffic(api, url=url, clients=clients, seed=self._seed)) as traffic:
            while len(traffic.arms) < decisions or not self.injected:
                for fault in self._draw.sample(faults, len(faults)):
                    traffic.advance(self._draw.randint(50, 300))
                    fault()
                    self.injected[fault.__name__] += 1
            traffic.advance()
        return traffic

    def kill_a_worker(self):
        position = self._draw.randrange(2)
        workers = wait_until(self.service.worker_pids, "there is a worker")
        with suppress(ProcessLookupError):
            os.kill(workers[position % len(workers)], signal.SIGKILL)

    def kill_redis(self):
        self.redis.kill()
        self.redis.start()

    def freeze_redis(self):
        self.redis.freeze()
        time.sleep(self._draw.uniform(0.15, 0.6))
        self.redis.thaw()

    def flush_scripts(self):
        self.redis.client.script_flush()

    def cut_off_replies_of_redis(self):
        self.before_redis.drop(5)

    def swallow_a_reply_of_redis(self):
        self.before_redis.drop(1, hang_up=False)

    def cut_off_replies_to_clients(self):
        self.before_service.drop(5)
