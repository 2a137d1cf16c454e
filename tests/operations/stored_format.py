"""A small experiment as this release stores it, which every later release must still read.

`python -m tests.operations.stored_format` writes it to fixtures/. Once a format is released, its
files stay as they are: raise `layout.FORMAT`, and run this again to add the next.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from tests.support.api import Api
from tests.support.programs import wait_until
from tests.support.redis_server import RedisServer
from tests.support.server import Server
from upperhand.store.layout import FORMAT

FIXTURES = Path(__file__).with_name("fixtures")
NAME, DAY = "stored", 86_400
WINDOW = 366 * DAY


class Keys(msgspec.Struct):
    """Redis's contents by type, as DUMP's own format depends on its version."""

    strings: dict[str, bytes] = {}
    hashes: dict[str, dict[bytes, bytes]] = {}
    zsets: dict[str, list[bytes]] = {}
    streams: dict[str, list[tuple[bytes, dict[bytes, bytes]]]] = {}
    lists: dict[str, list[bytes]] = {}

    @classmethod
    def read(cls, client, prefix=""):
        """The keys under `prefix`, named without it."""
        keys = cls()
        readers = {
            b"string": (keys.strings, client.get),
            b"hash": (keys.hashes, client.hgetall),
            b"zset": (keys.zsets, lambda key: client.zrange(key, 0, -1)),
            b"stream": (keys.streams, client.xrange),
            b"list": (keys.lists, lambda key: client.lrange(key, 0, -1)),
        }
        for key in sorted(client.keys(f"{prefix}*")):
            values, read = readers[client.type(key)]
            values[key.decode().removeprefix(prefix)] = read(key)
        return keys

    def write(self, client):
        with client.pipeline() as together:
            together.mset(self.strings)
            for key, fields in self.hashes.items():
                together.hset(key, mapping=fields)
            for key, members in self.zsets.items():
                together.zadd(key, dict.fromkeys(members, 0))
            for key, entries in self.streams.items():
                for id_, fields in entries:
                    together.xadd(key, fields, id_)
            for key, items in self.lists.items():
                together.rpush(key, *items)
            together.execute()


class Fixture(msgspec.Struct):
    made_at: float
    shown: dict[str, Any]
    decisions: list[dict[str, Any]]
    """Of users 0, 1, 2, ... The even ones have been rewarded, with the event id "first"."""
    keys: Keys


def shown(api):
    """What the API says of the experiment, less what changes with time or with the analysis."""
    report = api.report()
    timeline = api.http.get(f"{api.path}/timeline").raise_for_status()
    return {
        "arms": [[arm[f] for f in ("name", "pulls", "reward_sum")] for arm in report["arms"]],
        "policy": report["policy"]["name"],
        "timeline": timeline.json(),
        "history": api.http.get(f"{api.path}/history").json(),
        "log": api.http.get(f"{api.path}/decisions").text,
    }


def regenerate(folder):
    with RedisServer(folder) as redis, Server(folder, redis_url=redis.url) as service:
        api, reward = Api(service.http, NAME), {"max": 100, "combine": "sum"}
        api.create(["a", {"name": "b", "payload": [1]}], reward=reward, window_seconds=1)
        api.reward_many(api.choose_many(10)[:4], reward=2.5, event_id="settled")
        api.configure(window_seconds=WINDOW, user_retention_seconds=3660 * DAY, holdout=0.2)
        made_at, decisions = time.time(), api.choose_for(range(40), request_id="r")
        api.reward_many(decisions[::2], reward=7, event_id="first")
        documents = f"upperhand:{{{NAME}}}:documents"
        wait_until(lambda: redis.client.hexists(documents, "archive"), "a period is settled")
        fixture = Fixture(made_at, shown(api), decisions, Keys.read(redis.client))
        FIXTURES.mkdir(exist_ok=True)
        (FIXTURES / f"format-{FORMAT}.json").write_bytes(msgspec.json.encode(fixture) + b"\n")
        service.run("backup", FIXTURES / f"format-{FORMAT}.backup").check_returncode()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        regenerate(Path(scratch))
