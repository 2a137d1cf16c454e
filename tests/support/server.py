"""A real `upperhand serve`."""

import os
import signal
import subprocess
from contextlib import suppress

import httpx

from tests.support.programs import UPPERHAND, clean_environment, free_port, wait_until


class Server:
    """Keyword settings become UPPERHAND_ variables: `redis_url=...`, `api_key=...`, `workers=1`.

    Without `redis_url` it has a private Redis in `folder`. Use as a context manager. `http` is a
    client that sends the admin key.
    """

    def __init__(self, folder, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.log_path = folder / "serve.log"
        # A patient store, so that a busy test machine is not taken for an outage.
        defaults = {
            "port": free_port(),
            "workers": 2,
            "admin_key": "test-admin-key",
            "store_timeout": 10,
        }
        self.settings = {**defaults, "data_dir": folder / "data", **settings}
        self.port = self.settings["port"]
        self.url = f"http://127.0.0.1:{self.port}"
        self.admin_key = self.settings["admin_key"]
        self.http = self.client(self.admin_key)
        self.process = None

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False
        )

    def environment(self):
        """Also makes the other commands find this service."""
        given = {**self.settings, "url": self.url}
        return clean_environment(
            **{
                f"UPPERHAND_{name.upper()}": str(value)
                for name, value in given.items()
                if value is not None
            }
        )

    def start(self):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [UPPERHAND, "serve"],
                env=self.environment(),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            wait_until(self._answers, "the service answers", 60)
        except BaseException:
            self.kill()
            raise
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log_path.read_text()
        try:
            return httpx.get(f"{self.url}/healthz", trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False

    def run(self, *arguments):
        """Run another `upperhand` command against this service."""
        command = [UPPERHAND, *map(str, arguments)]
        return subprocess.run(command, env=self.environment(), capture_output=True, text=True)

    def worker_pids(self):
        found = subprocess.run(
            ["pgrep", "-P", str(self.process.pid), "-f", "spawn_main"],
            capture_output=True,
            text=True,
        )
        return [int(pid) for pid in found.stdout.split()]

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        """kill -9 of the server, its workers and its private Redis."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    __enter__ = start

    def __exit__(self, *error):
        self.http.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.terminate()
            self.process.wait(5)
        self.kill()
