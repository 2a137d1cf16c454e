"""The load test, and what it shows about the service."""

import pytest

from tests.simulator.commands import leftovers, measured, upperhand
from upperhand.client import Client, Receipt


def test_32_clients_get_exact_counts_and_the_guarantee_holds(service, client):
    line = "load --clients 32 --policy psi-ucb --means 0.9,0.3 --horizon 600 --runs 12"
    result = measured(line, service)
    assert (result["counts_match"], result["verdict"], result["exit_code"]) == (True, "holds", 0)
    assert (result["decisions"], result["requests"]) == (7200, 14_400)
    assert not result["bound_proven"]
    latency = result["latency_ms"]["choose"]
    assert 0 < latency["p50"] <= latency["p99"] <= latency["max"]
    assert not leftovers(client)


def test_batches_make_exactly_the_decisions_asked_for(service):
    result = measured("load --clients 4 --batch 30 --horizon 1000 --runs 1", service)
    assert result["counts_match"]
    assert (sum(result["pulls_mean"]), result["requests"]) == (1000, 68)


@pytest.mark.parametrize("count", ["reward_sum", "pulls"])
def test_a_lost_reward_or_a_double_pull_is_found(service, monkeypatch, count):
    choose = Client.choose
    if count == "pulls":
        monkeypatch.setattr(Client, "choose", lambda *call: choose(*call) and choose(*call))
    else:
        monkeypatch.setattr(Client, "reward", lambda *_: Receipt("accepted"))
    result = upperhand("load --clients 2 --horizon 40 --runs 1", service)
    assert result.exit_code == 1
    assert f"the service has {count} = " in result.stdout


def test_a_reward_that_is_not_stored_stops_the_test(service, client, monkeypatch):
    monkeypatch.setattr(Client, "reward", lambda *_: Receipt("ignored"))
    result = upperhand("load --clients 4 --horizon 1000000", service)
    assert result.exit_code == 4
    assert "ignored" in result.stderr
    assert not leftovers(client)
