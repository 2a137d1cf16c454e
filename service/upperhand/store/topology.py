"""Which server holds a key: one Redis, a Sentinel's primary, or a Cluster's shard."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import hiredis
from redis import ConnectionPool, exceptions
from redis.cluster import ClusterNode, RedisCluster
from redis.crc import key_slot

from upperhand.store.failures import FAILURES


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

    def follow(self, moved: exceptions.MovedError) -> None:
        """Take a server's word for where a slot has gone."""


class SentinelTopology(Topology):
    """Keeps to the last primary that it was told of, so that serving never waits for a sentinel.

    redis-py's own pool asks them at each new connection, and fails when they do.
    """

    def __init__(
        self, name: str, sentinels: list[ConnectionPool], pool_at: Callable[..., ConnectionPool]
    ) -> None:
        self._name, self._sentinels, self._pool_at = name, sentinels, cache(pool_at)
        self._primary: ConnectionPool | None = None

    def pool_for(self, key: bytes) -> ConnectionPool:
        return self._primary or self._discover()

    def pools(self) -> list[ConnectionPool]:
        return [self.pool_for(b"")]

    def refresh(self) -> None:
        # A demoted primary takes writes for some seconds more, and then discards them.
        self._discover()

    def _discover(self) -> ConnectionPool:
        question, failure = ("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._name), None
        for at, sentinel in enumerate(sentinels := self._sentinels):
            try:
                [answer] = pipeline(sentinel, [question])
            except FAILURES as error:
                answer = error
            if isinstance(answer, list):
                # The same one is asked next time: during a failover they disagree for a while.
                self._sentinels = sentinels[at:] + sentinels[:at]
                self._primary = self._pool_at(answer[0].decode(), int(answer[1]))
                return self._primary
            failure = answer or "they watch none of that name"
        raise exceptions.ConnectionError(f"No sentinel names the primary {self._name!r}: {failure}")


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

    def follow(self, moved: exceptions.MovedError) -> None:
        with suppress(KeyError):  # A refresh has just found that the slot has no owner.
            self._connected().nodes_manager.move_slot(moved)


def pipeline(pool: ConnectionPool, commands: list[Any], timeout: float | None = None) -> list[Any]:
    """On a bare connection, as redis-py's wrapping of each command costs more than the command."""
    connection: Any = pool.get_connection()
    patience = {"timeout": timeout} if timeout else {}
    replies = []
    try:
        connection.send_packed_command([b"".join(map(hiredis.pack_command, commands))])
        for command in commands:
            if command[0] == "WAIT":  # Redis checks its limit only ten times a second.
                patience = {"timeout": command[2] / 1000 + 0.1 + connection.socket_timeout}
            try:
                replies.append(connection.read_response(**patience))
            except exceptions.ResponseError as refusal:
                replies.append(refusal)
    except BaseException:
        connection.disconnect()  # Unread replies must not reach the next caller.
        raise
    finally:
        pool.release(connection)
    return replies
