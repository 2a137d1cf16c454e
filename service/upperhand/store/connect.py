"""From settings to a store."""

from upperhand.settings import Settings
from upperhand.store.link import Link
from upperhand.store.store import Store
from upperhand.store.topology import open_topology


def open_store(settings: Settings) -> Store:
    """Connects to nothing yet, so that a worker can start during an outage."""
    topology = open_topology(settings.redis_url, settings.store_timeout)
    return Store(
        Link(topology, settings.store_timeout, settings.wait_replicas), settings.key_prefix
    )
