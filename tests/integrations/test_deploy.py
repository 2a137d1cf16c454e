"""The files of deploy/ and the Dockerfile, as far as they can be checked without Docker."""

import re
import sys
from pathlib import Path

import yaml

from tests.integrations.commands import ROOT, run
from tests.support.programs import require

PROMETHEUS = ROOT / "deploy/prometheus"
COMPOSE = (ROOT / "deploy/compose.yaml").read_text()


def test_hadolint_passes_the_dockerfile():
    assert run([Path(sys.executable).with_name("hadolint"), ROOT / "Dockerfile"]) == ""


def test_the_image_is_built_with_the_locked_uv():
    [version] = re.findall(r"uv==(\S+)", (ROOT / "Dockerfile").read_text())
    assert f'name = "uv"\nversion = "{version}"' in (ROOT / "uv.lock").read_text()


def test_compose_publishes_on_loopback_only():
    services = yaml.safe_load(COMPOSE)["services"].values()
    hosts = {port.split(":")[0] for service in services for port in service.get("ports", [])}
    assert hosts == {"127.0.0.1"}


def test_compose_has_no_default_secret():
    secrets = re.findall(r"\$\{\w+(?:KEY|PASSWORD)(..)", COMPOSE)
    assert set(secrets) == {":?"}


def test_promtool_passes_the_unit_tests_of_the_alerts():
    assert "SUCCESS" in run([require("promtool"), "test", "rules", PROMETHEUS / "alerts.test.yml"])


def test_every_alert_is_tested_and_documented():
    alerts = set(re.findall(r"- alert: (\w+)", (PROMETHEUS / "alerts.yml").read_text()))
    tested = re.findall(r"alertname: (\w+)", (PROMETHEUS / "alerts.test.yml").read_text())
    documented = re.findall(r"`(Upperhand\w+)`", (ROOT / "docs/monitoring.md").read_text())
    assert alerts == set(tested) == set(documented)
