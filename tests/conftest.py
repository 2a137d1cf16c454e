import uuid

import pytest

from tests.support.redis_server import RedisServer
from tests.support.server import Server


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    """Shared by all tests, so never to be stopped or flushed."""
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def service(tmp_path_factory, redis_server):
    """A shared two-worker service on loopback, with no serving key. Use `name` for experiments."""
    with Server(tmp_path_factory.mktemp("service"), redis_url=redis_server.url) as server:
        yield server


@pytest.fixture
def name():
    """An experiment's name that no other test uses."""
    return f"e{uuid.uuid4().hex[:12]}"
