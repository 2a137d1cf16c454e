"""From settings to a store."""

from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from redis import Connection, ConnectionPool, SSLConnection
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode
from redis.connection import parse_url
from redis.retry import Retry

from upperhand.settings import Settings
from upperhand.store.link import Link
from upperhand.store.store import Store
from upperhand.store.topology import ClusterTopology, SentinelTopology, Topology

SCHEMES = "redis://, rediss://, unix://, redis+sentinel:// or redis+cluster://"
_MALFORMED = "check its port and options, and percent-encode any of / ? # @ [ ] in a password"


class BadUrl(ValueError):
    """Says what is wrong without quoting the URL, which may hold a password."""


def open_store(settings: Settings) -> Store:
    """Connects to nothing yet, so that a worker can start during an outage."""
    try:
        topology = _topology(settings.redis_url, settings.store_timeout)
    except ValueError as error:
        raise BadUrl(error if isinstance(error, BadUrl) else _MALFORMED) from None
    return Store(
        Link(topology, settings.store_timeout, settings.wait_replicas), settings.key_prefix
    )


def without_secrets(url: str) -> str:
    """A URL that `open_store` took, as it may be shown: no user, password or options."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _options(url: str, timeout: float) -> dict[str, Any]:
    return {
        **parse_url(url),  # type: ignore[no-untyped-call]
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        # A script whose reply is lost must not silently run a second time.
        "retry": Retry(NoBackoff(), 0),
        "protocol": 2,
        "decode_responses": False,
        "driver_info": None,
    }


def _topology(url: str, timeout: float) -> Topology:
    parts = urlsplit(url)
    scheme, _, kind = parts.scheme.partition("+")
    if scheme not in ("redis", "rediss", "unix") or kind not in ("", "sentinel", "cluster"):
        raise BadUrl(f"it must start with {SCHEMES}")
    if url.count("@") > parts.netloc.count("@"):
        raise BadUrl(_MALFORMED)  # The start of a password would be taken for the host.
    if not kind:
        return Topology(ConnectionPool(**_options(url, timeout)))

    credentials, at, hosts = parts.netloc.rpartition("@")
    default_port = 26379 if kind == "sentinel" else 6379
    addresses = [
        (address.hostname or "", address.port or default_port)
        for address in (urlsplit(f"//{host}") for host in hosts.split(","))
    ]
    options = _options(f"redis://{credentials}{at}?{parts.query}", timeout)
    if kind == "cluster":
        nodes = [ClusterNode(host, port) for host, port in addresses]  # type: ignore[no-untyped-call]
        # The URL's own names are kept, as they may come to stand for other addresses.
        options |= {"startup_nodes": nodes, "dynamic_startup_nodes": False}
        options |= {"ssl": scheme == "rediss", "require_full_coverage": False}
        return ClusterTopology(options)

    name, _, database = unquote(parts.path).strip("/").partition("/")
    if not name:
        raise BadUrl("it must name the primary, as in redis+sentinel://host:26379/mymaster")
    own = {field: options.pop(f"sentinel_{field}", None) for field in ("username", "password")}
    options["connection_class"] = SSLConnection if scheme == "rediss" else Connection

    def pool_at(host: str, port: int, **changes: Any) -> ConnectionPool:
        return ConnectionPool(host=host, port=port, **options | changes)

    sentinels = [pool_at(*address, db=0, **own) for address in addresses]
    number = int(database or options.get("db", 0))
    return SentinelTopology(name, sentinels, partial(pool_at, db=number))
