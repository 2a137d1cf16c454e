"""Running other programs from a test."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.programs import wait_until

ROOT = Path(__file__).parents[2]


def run(command, **options):
    """A command's output. If it fails, so does the test, with all that it printed."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


@contextmanager
def serving(command, url, **options):
    """Runs a server for the length of the block, which starts once `url` answers."""

    def answers():
        assert process.poll() is None, f"{command} has ended"
        try:
            return httpx.get(url, trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(command, **options) as process:
        try:
            wait_until(answers, f"{url} answers", 60)
            yield
        finally:
            process.terminate()
