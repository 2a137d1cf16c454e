"""The list of experiments, which needs no script and so runs on fakeredis."""

import fakeredis
import pytest

from upperhand.store.failures import StoreUnavailable
from upperhand.store.link import Link
from upperhand.store.store import Store
from upperhand.store.topology import Topology


@pytest.fixture
def fake():
    return fakeredis.FakeServer()


@pytest.fixture
def store(fake):
    return Store(Link(Topology(fakeredis.FakeRedis(server=fake).connection_pool), 1), "p")


def test_names_are_walked_in_order_across_pages(store):
    names = [f"e{number:04}" for number in range(2001)]
    for name in reversed(names):
        store.register(name)
    assert list(store.all_names()) == names


def test_a_name_created_again_during_its_delete_stays_listed(store, fake):
    for name in ("gone", "recreated"):
        store.register(name)
    fakeredis.FakeRedis(server=fake).set(store.keys("recreated").state, "state")
    for name in ("gone", "recreated"):
        store.unregister(name)
    assert list(store.all_names()) == ["recreated"]


def test_a_lost_connection_is_an_outage_not_an_empty_list(store, fake):
    fake.connected = False
    with pytest.raises(StoreUnavailable):
        store.names("", 10)
    fake.connected = True
