"""Both packages, installed as users install them and run away from the checkout."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.integrations.commands import ROOT, run, serving
from tests.support.programs import clean_environment, free_port

UV = Path(sys.executable).with_name("uv")

USE_THE_CLIENT = """
import importlib.resources, sys
import {package} as package

assert package.__file__.startswith(sys.prefix)
assert importlib.resources.files(package).joinpath("py.typed").is_file()
client = package.Client(*sys.argv[1:3])
client.put_experiment(sys.argv[3], dict(arms=["a", "b"]))
print(client.reward(client.choose(sys.argv[3])).status)
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The sources as they are now, committed to a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in "client", "service", "simulator":
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=test"]:
        run([*git, *arguments], cwd=folder)
    return folder


@pytest.fixture(params=["wheel", "git"])
def install(request, repository, tmp_path):
    """Installs the package of a subfolder in a new environment, and gives its bin folder."""

    def install(subfolder):
        source = f"git+{repository.as_uri()}#subdirectory={subfolder}"
        if request.param == "wheel":
            # By way of the source distribution, which must carry the linked client too.
            run([UV, "build", repository / subfolder, "--out-dir=dist"], cwd=tmp_path)
            [source] = tmp_path.glob("dist/*.whl")
        run([UV, "venv", f"--python={sys.executable}", "env"], cwd=tmp_path)
        run([UV, "pip", "install", "--python=env", source], cwd=tmp_path)
        return tmp_path / "env/bin"

    return install


def test_the_client(install, service, tmp_path):
    python = install("client") / "python"
    program = USE_THE_CLIENT.format(package="upperhand_client")
    command = [python, "-I", "-c", program, service.url, service.admin_key, tmp_path.name]
    assert run(command, cwd=tmp_path) == "accepted\n"

    listed = run([UV, "pip", "freeze", f"--python={python}"], cwd=tmp_path).splitlines()
    installed = {line.split("==")[0] for line in listed}
    assert "httpx" in installed
    assert not installed & {"flask", "redis", "numpy"}


def test_the_service(install, tmp_path):
    programs, port = install("."), free_port()
    url = f"http://127.0.0.1:{port}"
    serve = [programs / "upperhand", "serve", f"--port={port}", "--workers=1", "--data-dir=data"]
    env = clean_environment(UPPERHAND_ADMIN_KEY="admin", UPPERHAND_STORE_TIMEOUT="10")
    with serving(serve, f"{url}/readyz", cwd=tmp_path, env=env):
        program = USE_THE_CLIENT.format(package="upperhand.client")
        command = [programs / "python", "-I", "-c", program, url, "admin", "installed"]
        assert run(command, cwd=tmp_path) == "accepted\n"
    assert "simulate" in run([programs / "upperhand", "simulate", "--help"], cwd=tmp_path)
