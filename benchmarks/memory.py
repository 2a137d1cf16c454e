"""Redis's memory for each user, decision, request id and event, and the time an item takes."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import table
from tests.store.rig import Rig
from tests.support.redis_server import RedisServer

BATCH = 1000


def _users(rig, start):
    rig.choose([{"user": f"user-{number}"} for number in range(start, start + BATCH)])


def _rewarded(rig, start):
    rig.reward([{"decision_id": decision.decision_id} for decision in rig.choose([{}] * BATCH)])


def _request_ids(rig, start):
    rig.choose([{"request_id": number} for number in range(start, start + BATCH)])


def _one_at_a_time(rig, start):
    for _ in range(BATCH):
        rig.choose([{}])


def _ten_at_a_time(rig, start):
    for _ in range(BATCH // 10):
        rig.choose([{}] * 10)


CASES = [
    ("a sticky user", _users, (10**6, 10**7), 0),
    ("an anonymous decision, rewarded", _rewarded, (10**6, 10**7), 0),
    ("a request id", _request_ids, (10**6,), 0),
    ("a logged event, sent alone", _one_at_a_time, (10**5,), 10**5),
    ("a logged event, gathered in tens", _ten_at_a_time, (10**5,), 10**5),
]


def measure():
    row = table("Memory in Redis", "item", "count", "bytes each", "µs each, in the last tenth")
    for title, add, counts, log_size in CASES:
        with TemporaryDirectory() as folder, RedisServer(Path(folder)) as redis:
            rig = Rig(redis, arms=list("abcd"), log_size=log_size)
            empty, done = redis.client.info("memory")["used_memory"], 0
            for count in counts:
                for start in range(done, count, BATCH):
                    if start == count * 9 // 10:
                        began = time.perf_counter()
                    add(rig, start)
                each, done = (time.perf_counter() - began) / (count / 10), count
                used = redis.client.info("memory")["used_memory"] - empty
                row(title, f"{count:,}", f"{used / count:.1f}", f"{each * 1e6:.1f}")
