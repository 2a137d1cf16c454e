"""The short form of the fault run, and proof that its audit sees each kind of miscount."""

import struct

import pytest

from tests.operations.fault_run import FaultRun
from tests.operations.traffic import Traffic
from tests.support.proxy import Proxy
from upperhand.store.layout import Total, keys_of


def test_every_count_survives_every_fault(tmp_path):
    with FaultRun(tmp_path, seed=1) as faults:
        traffic = faults.run(decisions=3000)
        assert traffic.audit() == {}
        assert faults.before_redis.dropped >= 6
        assert faults.before_service.dropped >= 5
        assert {"choose", "reward"} == set(traffic.retries)
        assert "Traceback" not in faults.service.log_path.read_text()


def test_the_audit_sees_decisions_counted_twice(api, service):
    with (
        Proxy(service.port) as proxy,
        Traffic(api, url=f"http://{proxy.address}", request_ids=False) as traffic,
    ):
        while traffic.retries.count("choose") < 20:
            proxy.drop(3)
            traffic.advance(5)
    assert set(traffic.audit()) == {"decisions counted twice"}


def test_the_audit_sees_a_store_that_forgets(api, redis_server):
    with Traffic(api) as traffic:
        traffic.advance(300)
        redis_server.client.unlink(keys_of("upperhand", api.name).ledger)
        traffic.advance(2000)
    assert set(traffic.audit()) >= {"rewards lost", "users reassigned"}


@pytest.mark.parametrize(
    ("total", "expected"),
    [
        (Total.SUM, {"reward missing from an arm": 1, "reward in excess on an arm": 1}),
        (Total.PULLS, {"decisions lost": 1, "decisions counted twice": 1}),
    ],
)
def test_the_audit_sees_a_count_on_the_wrong_arm(api, redis_server, total, expected):
    with Traffic(api) as traffic:
        traffic.advance()
    key = keys_of("upperhand", api.name).totals
    for column, change in ((1, -1), (2, 1)):
        offset = 8 * (column * len(Total) + total)
        [value] = struct.unpack_from("<d", redis_server.client.get(key), offset)
        redis_server.client.setrange(key, offset, struct.pack("<d", value + change))
    assert traffic.audit() == expected
