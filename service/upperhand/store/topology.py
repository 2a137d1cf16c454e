"""Which server holds a key: one Redis, a Sentinel's primary, or a Cluster's shard."""

import threading
from typing import Any
from urllib.parse import unquote, urlsplit

from redis import ConnectionPool
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode, RedisCluster
from redis.connection import parse_url
from redis.crc import key_slot
from redis.retry import Retry
from redis.sentinel import Sentinel, SentinelConnectionPool

SCHEMES = "redis://, rediss://, unix://, redis+sentinel:// or redis+cluster://"


def _connection_options(timeout: float) -> dict[str, Any]:
    return {
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        # A script whose reply is lost must not silently run a second time.
        "retry": Retry(NoBackoff(), 0),
        "protocol": 2,
        "driver_info": None,
    }


class Topology:
    """A single Redis, and the interface of the other two."""

    def __init__(self, pool: ConnectionPool) -> None:
        self._pool = pool

    def pool_for(self, key: bytes) -> ConnectionPool:
        return self._pool

    def pools(self) -> list[ConnectionPool]:
        """One for each primary."""
        return [self._pool]

    def refresh(self) -> None:
        """Ask again who the primaries are."""


class SentinelTopology(Topology):
    _pool: SentinelConnectionPool

    def refresh(self) -> None:
        # A demoted primary takes writes for some seconds more, and then discards them.
        self._pool.get_master_address()  # type: ignore[no-untyped-call]


class ClusterTopology(Topology):
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._cluster: RedisCluster | None = None
        self._lock = threading.Lock()

    def _connected(self) -> RedisCluster:
        """Connects on first use, so that a worker can start during an outage."""
        if self._cluster is None:
            with self._lock:
                self._cluster = self._cluster or RedisCluster(**self._options)
        return self._cluster

    def _pool_of(self, node: ClusterNode) -> ConnectionPool:
        pool: ConnectionPool = self._connected().get_redis_connection(node).connection_pool
        return pool

    def pool_for(self, key: bytes) -> ConnectionPool:
        return self._pool_of(self._connected().nodes_manager.get_node_from_slot(key_slot(key)))

    def pools(self) -> list[ConnectionPool]:
        owners = self._connected().nodes_manager.slots_cache.values()
        return [
            self._pool_of(node) for node in {nodes[0].name: nodes[0] for nodes in owners}.values()
        ]

    def refresh(self) -> None:
        self._connected().nodes_manager.initialize(disconnect_startup_nodes_pools=False)


def open_topology(url: str, timeout: float) -> Topology:
    """Raises ValueError for a URL that cannot be understood. Connects to nothing yet."""
    parts = urlsplit(url)
    scheme, _, kind = parts.scheme.partition("+")
    if scheme not in ("redis", "rediss", "unix") or kind not in ("", "sentinel", "cluster"):
        raise ValueError(f"it must start with {SCHEMES}")
    common = _connection_options(timeout)
    if not kind:
        return Topology(ConnectionPool.from_url(url, **common))

    credentials, at, hosts = parts.netloc.rpartition("@")
    default_port = 26379 if kind == "sentinel" else 6379
    addresses = [
        (address.hostname or "", address.port or default_port)
        for address in (urlsplit(f"//{host}") for host in hosts.split(","))
    ]
    given = parse_url(f"redis://{credentials}{at}?{parts.query}")  # type: ignore[no-untyped-call]
    options = {**common, **given, "ssl": scheme == "rediss"}
    if kind == "cluster":
        nodes = [ClusterNode(host, port) for host, port in addresses]  # type: ignore[no-untyped-call]
        return ClusterTopology({**options, "startup_nodes": nodes, "require_full_coverage": False})

    service, _, database = unquote(parts.path).strip("/").partition("/")
    if not service:
        raise ValueError("it must name the primary, as in redis+sentinel://host:26379/mymaster")
    own = {field: options.pop(f"sentinel_{field}", None) for field in ("username", "password")}
    sentinels = Sentinel(addresses, sentinel_kwargs={**options, **own})
    return SentinelTopology(
        SentinelConnectionPool(service, sentinels, **options, db=int(database or 0))  # type: ignore[no-untyped-call]
    )


def without_secrets(url: str) -> str:
    """The URL as it may be shown: no user, password or options."""
    scheme, slashes, rest = url.rpartition("://")
    return scheme.partition("://")[0] + slashes + rest.rpartition("@")[2].partition("?")[0]
