"""`simulate` and `compare` as a user meets them."""

import re
import subprocess
import sys

import pytest

from tests.simulator.commands import measured, upperhand
from upperhand_sim.scenarios import SCENARIOS, YARDSTICKS

SMALL = "--means 0.9,0.5 --horizon 1000 --runs 20"


def test_the_same_seed_gives_the_same_regret():
    first, again, other = (measured(f"simulate {SMALL} --seed {seed}") for seed in (1, 1, 2))
    assert first["curve"] == again["curve"] != other["curve"]
    assert (first["policy"], first["horizon"], first["runs"]) == ("live-ucb", 1000, 20)


def test_the_table_shows_what_the_json_says():
    line = f"compare {SMALL}"
    table, results = upperhand(line), measured(line)["results"]
    assert table.exit_code == 0
    assert len(results) == 6
    for result in results:
        figure = f"{result['regret_mean']:.1f}"
        assert re.search(rf"{result['policy']} +{figure} ± .* {result['verdict']}", table.stdout)


def test_flags_override_a_scenario():
    result = measured("simulate --scenario swing --delay 50 --horizon 500 --runs 2")
    expected = {"means": [0.03, 0.033, 0.036, 0.042], "delay": 50, "swing": 0.4}
    assert result["conditions"] == expected


def test_scenarios_can_be_listed():
    lines = upperhand("simulate --scenario list").stdout.splitlines()
    assert [line.split()[0] for line in lines] == list(SCENARIOS)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_scenario_runs_with_the_yardsticks(scenario):
    policies = " ".join(f"--policy {name}" for name in YARDSTICKS)
    each = measured(f"compare --scenario {scenario} --horizon 100 --runs 3 {policies}")["results"]
    assert [sum(one["pulls_mean"]) for one in each] == pytest.approx([100] * len(YARDSTICKS))


def test_weights_are_given_with_dotted_keys():
    result = measured(f"simulate {SMALL} --policy uniform:weights.arm0=1,weights.arm1=3")
    assert result["pulls_mean"] == pytest.approx([250, 750], rel=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "line",
    [
        "--means 0.5,0.5 --horizon 100",
        "--means 0,1 --horizon 1",
        "--means 0,1e-15 --horizon 100",
        "--means 1,0 --horizon 100 --runs 1",
        "--means .9,.5 --horizon 100 --policy psi-ucb:psi=subgaussian,sigma=1e15,alpha=1e6",
        "--means .9,.5 --horizon 100 --policy psi-ucb:alpha=2.0000001",
    ],
)
def test_cases_that_prove_nothing_are_inconclusive(line):
    result = measured(f"simulate {line}")
    assert (result["verdict"], result["exit_code"]) == ("inconclusive", 3)
    assert result["bound"] >= 0


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("simulate", "--means"),
        ("simulate --means 0.9", "two or more"),
        ("simulate --means 0.9,1.5", "between 0 and 1"),
        ("simulate --means 0.9,nan", "--means"),
        ("simulate --means a,b", "list of numbers"),
        ("simulate --scenario nope", "long-delay"),
        (f"simulate {SMALL} --horizon 0", "--horizon"),
        (f"simulate {SMALL} --seed -1", "--seed"),
        (f"simulate {SMALL} --frob", "--frob"),
        (f"simulate {SMALL} --delay inf", "--delay"),
        (f"simulate {SMALL} --swing 0.5", "above 1"),
        (f"simulate {SMALL} --policy ucb", "psi-ucb"),
        (f"simulate {SMALL} --policy psi-ucb:3", "key=value"),
        (f"simulate {SMALL} --policy psi-ucb:alpha=nan", "alpha"),
        (f"simulate {SMALL} --policy psi-ucb:alfa=3", "unknown field"),
        (f"simulate {SMALL} --policy uniform:weights.x=1", "not one of the arms"),
        (f"simulate {SMALL} --policy batch-thompson:updates=0", "no parameters"),
        (f"simulate {SMALL} --policy '[red]\x1b[2J\n'", r"[red]\x1b[2J\n"),
        (f"simulate {SMALL} --report no/such/folder.html", "does not exist"),
        (f"simulate {SMALL} --url nowhere --admin-key some-key", "http://"),
        (f"compare {SMALL} --url nowhere --policy batch-thompson", "only in the simulator"),
        ("compare --means .1,.2,.3 --runs 1000000", "at most"),
        ("load --clients 0", "--clients"),
    ],
)
def test_bad_usage_is_one_line(line, named):
    result = upperhand(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.count("\n") == 1
    assert named in result.stderr


def test_the_commands_load_without_the_heavy_libraries():
    code = "import sys, upperhand_sim.cli.simulate, upperhand_sim.cli.load; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "click" in loaded
    assert not {"numpy", "rich", "httpx", "msgspec", "jinja2"} & set(loaded)
