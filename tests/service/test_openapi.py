"""/openapi.json against the running service."""

import re
import subprocess
import sys
from pathlib import Path

from tests.support.api import Api
from tests.support.server import Server
from upperhand.settings import Settings
from upperhand.web.app import create_app
from upperhand.web.service import Service

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)

# Mostly the name of an experiment that exists, or nearly every case would end at a 404.
CONFIG = """
[dictionaries.names]
values = ["fuzzed"]

[parameters]
"path.name" = { dictionary = "names", probability = 0.8 }
"body.experiment" = { dictionary = "names", probability = 0.8 }
"""


def test_every_route_is_described(service, redis_server):
    app = create_app(Service(Settings(redis_url=redis_server.url, admin_key="k")))
    routes = {
        (method.lower(), re.sub("<.*?>", "{name}", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if not rule.endpoint.startswith(("static", "dashboard"))
    }
    paths = service.http.get("/openapi.json").json()["paths"]
    assert {(method, path) for path, methods in paths.items() for method in methods} == routes


def test_schemathesis_finds_no_server_error_or_undescribed_reply(tmp_path, redis_server, name):
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    with Server(tmp_path, redis_url=redis_server.url, key_prefix=name) as server:
        fuzzed = Api(server.http, "fuzzed")
        fuzzed.create()
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
        ]
        command += ["--header", f"X-API-Key: {server.admin_key}", "--checks", CHECKS]
        command += ["--seed", "1", "--max-examples", "40", "--phases", "coverage,fuzzing"]
        command += ["--exclude-method", "DELETE", "--suppress-health-check", "all"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout[-5000:] + run.stderr
        assert len(server.http.get(f"{fuzzed.path}/history").json()["history"]) > 5
    assert "Traceback" not in server.log_path.read_text()
