"""The simulator against a real service with two workers."""

import signal
import subprocess

import pytest

from tests.simulator.commands import agree, leftovers, measured, upperhand
from tests.support.programs import UPPERHAND, free_port, wait_until
from upperhand.policies.uniform import Uniform
from upperhand_sim import over_http
from upperhand_sim.conditions import Conditions


def in_process(line):
    return measured(f"{line} --runs 400")


def test_the_service_keeps_the_guarantee_and_agrees_with_the_simulator(service, client):
    line = "simulate --policy psi-ucb --means 0.9,0.5 --horizon 2000"
    served = measured(f"{line} --runs 12", service)
    assert (served["verdict"], served["exit_code"]) == ("holds", 0)
    assert agree(served, in_process(line))
    assert not leftovers(client)


def test_live_ucb_with_late_conversions_agrees_with_the_simulator(service):
    line = "simulate --means 0.1,0.2,0.3 --delay 200 --horizon 2000"
    served = measured(f"{line} --runs 40", service)
    assert agree(served, in_process(line))
    assert served["regret_mean"] < served["even_split"] / 2


def test_conversions_are_held_back_for_their_delay_and_dropped_after_the_window(service):
    line = "simulate --means 0.1,0.9 --policy psi-ucb --horizon 200 --runs 2"
    assert measured(line, service)["pulls_mean"][0] < 20
    assert measured(f"{line} --delay 1e9", service)["pulls_mean"] == [100, 100]
    assert measured(f"{line} --delay 5 --window 1e-9", service)["pulls_mean"] == [100, 100]


def test_order_values_reach_the_service(service):
    conditions = "--means 0.9,0.6 --orders 1,40 --reward-max 40"
    result = measured(f"simulate {conditions} --policy psi-ucb --horizon 200 --runs 2", service)
    assert result["pulls_mean"][1] > 150


def test_the_last_arm_joins_when_it_should(client):
    conditions = Conditions((0.1, 0.9), last_arm_at=150)
    policy = Uniform({"arm0": 0, "arm1": 1})
    outcome = over_http.run(client, policy, conditions, horizon=200, runs=2, seed=0)
    assert outcome.pulls.tolist() == [[150, 50], [150, 50]]
    assert not outcome.regret.any()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_simulation_deletes_its_experiments(service, client, stop):
    line = f"simulate --means .9,.5 --policy psi-ucb --horizon 100000 --runs 3 --url {service.url}"
    process = subprocess.Popen(
        [UPPERHAND, *line.split()],
        env=service.environment(),
        # A test run in the background would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(lambda: len(leftovers(client)) == 3, "the experiments exist", 60)
        process.send_signal(stop)
        assert process.wait(60) == 130
    finally:
        process.kill()
    assert not leftovers(client)


@pytest.mark.parametrize("command", ["simulate", "compare", "load"])
def test_a_failure_is_not_taken_for_a_finding(service, command):
    line = f"{command} --means .9,.5 --admin-key wrong-key --url"
    refused = upperhand(f"{line} {service.url}")
    unreachable = upperhand(f"{line} http://127.0.0.1:{free_port()}")
    assert (refused.exit_code, unreachable.exit_code) == (4, 4)
    assert "401" in refused.stderr
    assert unreachable.stderr.count("\n") == 1
