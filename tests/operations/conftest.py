import pytest

from tests.operations.sicknesses import DURABLE
from tests.support.api import Api
from tests.support.redis_server import RedisServer
from tests.support.topologies import Cluster, Secured


@pytest.fixture
def own_redis(tmp_path):
    """One that the test may break."""
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    """One that a module's tests may sicken, if they cure it again."""
    with RedisServer(tmp_path_factory.mktemp("redis"), **DURABLE) as server:
        yield server


@pytest.fixture
def api(service, name):
    yield (api := Api(service.http, name))
    service.http.delete(api.path)


@pytest.fixture(scope="session")
def secured(tmp_path_factory):
    return Secured(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, secured):
    """Shared, so never to be stopped."""
    with Cluster(tmp_path_factory.mktemp("cluster"), secured, patience_ms=15_000) as started:
        yield started
