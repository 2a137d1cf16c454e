import httpx
import pytest

from tests.support.api import Api
from upperhand.settings import Settings
from upperhand.web.app import create_app
from upperhand.web.service import Service


@pytest.fixture(scope="session")
def bare_flask(redis_server):
    """Makes a client of the Flask app alone, as another WSGI server would run it."""
    services = []

    def make(key="admin", peer="127.0.0.1", **settings):
        common = {"admin_key": "admin", "store_timeout": 10, "key_prefix": "flask"}
        services.append(Service(Settings(redis_url=redis_server.url, **common | settings)))
        transport = httpx.WSGITransport(create_app(services[-1]), remote_addr=peer)
        headers = {"X-API-Key": key} if key else {}
        return httpx.Client(transport=transport, base_url="http://127.0.0.1", headers=headers)

    yield make
    for service in services:
        service.stop_upkeep()


@pytest.fixture(scope="session")
def flask_http(bare_flask):
    return bare_flask()


@pytest.fixture(params=["front", "flask"])
def http(request, service, flask_http):
    """The contract is the same both ways in."""
    return service.http if request.param == "front" else flask_http


@pytest.fixture
def api(http, name):
    yield (api := Api(http, name))
    http.delete(api.path)


@pytest.fixture
def served(service, name):
    """The real two-worker service only."""
    yield (api := Api(service.http, name))
    service.http.delete(api.path)
