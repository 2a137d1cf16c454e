"""apply, list and report, against a running service."""

import json
import subprocess
import sys

from tests.support.api import Api
from tests.support.programs import UPPERHAND, clean_environment, free_port


def test_apply_shows_changes_then_makes_them_once(service, name, tmp_path):
    file, api = tmp_path / "experiments.yaml", Api(service.http, name)
    file.write_text(f"experiments:\n  {name}:\n    arms: [on, no, 010]\n    policy: top-two\n")
    assert "Would change 1 of 1" in service.run("apply", file, "--dry-run").stdout
    assert service.http.get(api.path).status_code == 404
    assert "Created with 3 arms" in service.run("apply", file).stdout
    assert list(api.column("pulls")) == ["on", "no", "010"]
    assert f"{name}: no change" in service.run("apply", file).stdout


def test_apply_changes_nothing_if_any_experiment_is_refused(service, name, tmp_path):
    file = tmp_path / "experiments.json"
    file.write_text(
        json.dumps({"experiments": {name: {"arms": ["a", "b"]}, "bad": {"arms": ["a"]}}})
    )
    run = service.run("apply", file)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "bad: " in run.stderr
    assert service.http.get(f"/experiments/{name}").status_code == 404


def test_list_and_report_show_names_as_text(service, name):
    api = Api(service.http, name)
    api.create(["[red]x[/red] :smile:", "\x1b[2Jy"])
    api.reward_many(api.choose_many(1200)[:7])
    [line] = [line for line in service.run("list").stdout.splitlines() if name in line]
    assert line.split()[:6] == [name, "running", "live-ucb", "2", "1,200", "7"]
    shown = service.run("report", name).stdout
    assert "[red]x[/red] :smile:" in shown
    assert "\\x1b[2Jy" in shown
    assert "\x1b" not in shown
    assert json.loads(service.run("report", name, "--json").stdout)["pulls"] == 1200


def test_failures_are_one_line(service):
    for arguments, word in [
        (["report", "none"], "no experiment 'none'"),
        (["list", "--admin-key", "wrong"], "key is wrong"),
        (["list", "--url", f"http://127.0.0.1:{free_port()}"], "cannot be reached"),
    ]:
        run = service.run(*arguments)
        assert (run.returncode, run.stderr.count("\n")) == (1, 1)
        assert word in run.stderr


def test_help_lists_every_command_and_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", UPPERHAND, "--help"]
    run = subprocess.run(
        command, capture_output=True, text=True, env=clean_environment(), check=True
    )
    for expected in "serve simulate compare load demo apply list report backup restore".split():  # noqa: SIM905
        assert f"\n  {expected} " in run.stdout
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "flask", "redis", "httpx", "rich"}
