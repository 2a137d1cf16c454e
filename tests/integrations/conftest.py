import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from tests.integrations.commands import run
from tests.support.programs import require
from tests.support.server import Server


@pytest.fixture
def start_service(tmp_path):
    """Starts the test's own service, with a private Redis."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            Server(tmp_path / "service", **{"workers": 1} | settings)
        )


@pytest.fixture(scope="session")
def node(tmp_path_factory):
    """Runs a JavaScript module that may import what package.json lists, and gives its output."""

    @cache
    def project():  # on first use, so that only the tests that need Node ask for it
        folder = tmp_path_factory.mktemp("node")
        for file in Path(__file__).parent.glob("package*.json"):
            shutil.copy(file, folder)
        run([require("npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder)
        return folder

    return lambda code: run([require("node"), "--input-type=module"], input=code, cwd=project())
