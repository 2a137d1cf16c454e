"""`upperhand serve`: granian with several workers, on a store that has been checked."""

import logging.config
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable

from granian.constants import HTTPModes, Interfaces, RuntimeModes
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server.mp import MPServer

from upperhand.keyring import ROLES, generate_missing, read_keys
from upperhand.runtime import logs
from upperhand.runtime.errors import CannotStart
from upperhand.runtime.storage import storage
from upperhand.settings import Settings

DRAIN_SECONDS = 15
MOST_QUEUED = 8192
"""Requests that granian has yet to hand to a worker's event loop. The front limits the rest."""


class _Server(MPServer):
    # granian stops altogether if a worker dies twice in five seconds. The other workers are still
    # serving someone's checkout, so it is kept from remembering the first death.
    respawned_wrks = property(lambda self: {}, lambda self, value: None)


def serve(settings: Settings, workers: int, announce: Callable[[], None]) -> None:
    """Returns after SIGTERM or Ctrl-C, once requests are drained and the private Redis stopped."""
    logging.config.dictConfig(logs.CONFIG)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    address = _free_address(settings.host, settings.port)
    try:
        generate_missing(settings)
        for role in ROLES:
            read_keys(settings, role)
    except (OSError, ValueError) as error:
        raise CannotStart(f"Cannot keep the keys in {settings.folder}: {error}") from None
    with storage(settings) as checked, tempfile.TemporaryDirectory(prefix="upperhand-") as counters:
        os.environ.update(checked.environment(), PROMETHEUS_MULTIPROC_DIR=counters)
        # The arrays are small, and a pool of threads in each worker would only compete for cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        announce()
        _Server(
            "upperhand.runtime.worker:create",
            factory=True,
            address=address,
            port=settings.port,
            interface=Interfaces.ASGINL,
            workers=workers,
            runtime_mode=RuntimeModes.st,
            http=HTTPModes.http1,
            http1_settings=HTTP1Settings(header_read_timeout=75_000, max_buffer_size=64 * 1024),
            websockets=False,
            backlog=4096,
            backpressure=MOST_QUEUED,
            backpressure_timeout=100,
            respawn_failed_workers=True,
            workers_kill_timeout=DRAIN_SECONDS,
            log_level=LogLevels.warning,
            log_dictconfig=logs.CONFIG,
        ).serve()


def _free_address(host: str, port: int) -> str:
    """granian would share a busy port with its owner, without an error."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        socket.create_server(address, family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise CannotStart(
            f"Cannot listen on {host} port {port}: {reason}. Pass another --port or --host."
        ) from None
    return str(address[0])
