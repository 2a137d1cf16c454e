import pytest

from upperhand.client import Client


@pytest.fixture
def client(service):
    with Client(service.url, service.admin_key, timeout=60) as client:
        yield client
