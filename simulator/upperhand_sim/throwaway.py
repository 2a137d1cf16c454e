"""An `upperhand serve` on loopback that leaves nothing behind."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from upperhand.client import Client, Unavailable
from upperhand.runtime.errors import CannotStart
from upperhand.settings import PREFIX, Settings

HOST = "127.0.0.1"
START_SECONDS = 60
STORE_SECONDS = 5.0
"""Patient, so that a busy laptop is not taken for an outage."""


class Throwaway(NamedTuple):
    url: str
    admin_key: str
    client: Client


@contextmanager
def throwaway_service(port: int | None) -> Iterator[Throwaway]:
    """Yields once it answers. No inherited setting can point it at real data."""
    port, key = _free(port), secrets.token_urlsafe(18)
    url = f"http://{HOST}:{port}"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    with tempfile.TemporaryDirectory(prefix="upperhand-demo-") as folder:
        settings = Settings(HOST, port, data_dir=folder, admin_key=key, store_timeout=STORE_SECONDS)
        log = Path(folder, "serve.log")
        with log.open("wb") as output:
            # In its own session, so that Ctrl-C stops the traffic first and the service after it.
            process = subprocess.Popen(
                [sys.executable, "-m", "upperhand", "serve", "--workers", "1"],
                env=inherited | settings.environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            with Client(url, key, retries=0) as client:
                _wait_for(client, process, log)
                yield Throwaway(url, key, client)
        finally:
            process.terminate()
            process.wait()


def _free(port: int | None) -> int:
    try:
        with socket.create_server((HOST, port or 0)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise CannotStart(f"Cannot listen on port {port}: {reason}. Pass another --port.") from None


def _wait_for(client: Client, process: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(Unavailable):
            client.experiments()
            return
        time.sleep(0.1)
    last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
    raise CannotStart(f"The service did not start. {last_words.removeprefix('Error: ')}")
