"""Runs the simulator's commands in this process."""

import json
import shlex

from click.testing import CliRunner

from upperhand.cli.main import main


def upperhand(line, service=None):
    arguments = shlex.split(line)
    if service:
        arguments += ["--url", service.url, "--admin-key", service.admin_key]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def measured(line, service=None):
    """The command's JSON, with its exit code added."""
    result = upperhand(f"{line} --json", service)
    assert result.stdout, result.stderr
    return json.loads(result.stdout) | {"exit_code": result.exit_code}


def agree(first, second):
    """Whether two mean regrets are within sampling error of each other."""
    # Regret is skewed, so a few runs tend to understate its spread: take the larger estimate.
    spread = max(one["regret_stderr"] * one["runs"] ** 0.5 for one in (first, second))
    error = spread * (1 / first["runs"] + 1 / second["runs"]) ** 0.5
    return abs(first["regret_mean"] - second["regret_mean"]) <= 3.5 * error


def leftovers(client):
    return [e["name"] for e in client.experiments() if e["name"].startswith("simulated-")]
