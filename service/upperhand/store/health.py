"""Whether a Redis is fit to hold the data: checked at start-up, by /readyz and by /metrics."""

from typing import NamedTuple

from upperhand.store.failures import StoreUnavailable
from upperhand.store.layout import FORMAT
from upperhand.store.link import WRITE_PROBE, Link
from upperhand.store.store import Store, newer_format


class Unfit(Exception):
    """Says what is wrong with a Redis, and the remedy."""


class Memory(NamedTuple):
    used: int
    limit: int
    """0 if there is none."""


def info(link: Link, *sections: str) -> list[dict[str, str]]:
    """What each primary says of itself."""
    return [
        dict(line.split(":", 1) for line in text.decode().splitlines() if ":" in line)
        for text in link.on_each_primary("INFO", *sections)
    ]


def check_writable(link: Link) -> None:
    link.on_each_primary(*WRITE_PROBE)
    if link.lagging:
        raise StoreUnavailable("replicas")


def memory(link: Link) -> Memory:
    """Of the primary that is nearest its limit, or else the largest."""
    shards = [
        Memory(int(s["used_memory"]), int(s.get("maxmemory", 0))) for s in info(link, "memory")
    ]
    return max(shards, key=lambda shard: (shard.limit and shard.used / shard.limit, shard.used))


def preflight(store: Store) -> set[str]:
    """Raise Unfit if the data would not be safe. Return what a crash of this Redis can lose."""
    servers = info(store.link)
    for server in servers:
        if int(server["redis_version"].split(".")[0]) < 7:
            raise Unfit(f"Redis {server['redis_version']} is too old. Use 7.0 or later, or Valkey.")
        if (policy := server.get("maxmemory_policy", "noeviction")) != "noeviction":
            raise Unfit(
                f"Redis has maxmemory-policy {policy}, which can silently drop counts. Set "
                "`maxmemory-policy noeviction` on it, or give Upperhand a Redis of its own."
            )
    key = f"{store.prefix}:format".encode()
    stored = store.link.command(key, "GET", key)
    if stored is not None and int(stored) > FORMAT:
        raise Unfit(newer_format("The data in this Redis").detail)
    if stored is None:
        store.link.command(key, "SET", key, FORMAT, "NX")
    return _possible_losses(store.link, servers)


def _possible_losses(link: Link, servers: list[dict[str, str]]) -> set[str]:
    remedy = "Set `appendonly yes` and `appendfsync always` to lose nothing."
    if any(server.get("aof_enabled") != "1" for server in servers):
        return {
            "Redis has no append-only file: if it stops, everything since its last snapshot is "
            f"lost, or everything if it takes none. {remedy}"
        }
    try:
        settings = {
            reply[1].decode() for reply in link.on_each_primary("CONFIG", "GET", "appendfsync")
        }
    except StoreUnavailable:
        return {"Redis does not show `appendfsync`. Unless it is `always`, a crash loses writes."}
    spans = {"everysec": "two seconds", "no": "thirty seconds"}
    return {
        f"Redis has appendfsync {setting}: a crash can lose about {spans[setting]} of "
        f"acknowledged decisions and rewards. {remedy}"
        for setting in settings & spans.keys()
    }
