"""The service's own durable Redis, in the data folder, restarted whenever it dies."""

import fcntl
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

import redis

from upperhand.runtime.errors import CannotStart

log = logging.getLogger(__name__)

LONGEST_SOCKET_PATH = 100
ORPHAN_SECONDS = 15
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.1, 5.0
INSTALL = (
    "brew install valkey"
    if sys.platform == "darwin"
    else "sudo apt-get install redis-server (or: conda install -c conda-forge redis-server)"
)
OPTIONS = {
    "port": "0",
    "unixsocketperm": "700",
    "appendonly": "yes",
    # Under `everysec`, Redis may acknowledge a write that a kill then loses.
    "appendfsync": "always",
    "save": "",
    "maxmemory-policy": "noeviction",
    "loglevel": "warning",
    "logfile": "redis.log",
    "pidfile": "redis.pid",
}


def running_url(folder: Path) -> str | None:
    """The URL of the private Redis that is serving this folder, if there is one."""
    try:
        url = (folder / "redis.url").read_text(encoding="utf-8")
        with redis.Redis.from_url(url) as client:
            # A copied folder names the Redis of the original.
            serves = Path(client.config_get("dir")["dir"])
    except (OSError, redis.RedisError):
        return None
    return url if serves.resolve() == folder.resolve() else None


@contextmanager
def private_redis(folder: Path) -> Iterator[str]:
    """Yields its URL, and stops it cleanly afterwards."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise CannotStart(f"No redis-server or valkey-server on PATH. Install one: {INSTALL}")
    folder = folder.resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        if not _try_lock(stack.enter_context((folder / "lock").open("ab"))):
            raise CannotStart(
                f"The data folder {folder} is locked by another Upperhand. Stop that one, or pass "
                "another --data-dir."
            )
        # Redis inherits this second lock, so it stays held if only the service is killed.
        redis_lock = stack.enter_context((folder / "redis.lock").open("ab"))
        _stop_orphan(folder, redis_lock)
        socket = folder / "redis.sock"
        if len(os.fsencode(socket)) > LONGEST_SOCKET_PATH:
            socket = (
                Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))) / socket.name
            )
        server = _Supervised(program, folder, socket, redis_lock.fileno())
        (folder / "redis.url").write_text(server.url, encoding="utf-8")
        stack.callback(server.stop)
        server.start()
        threading.Thread(target=server.supervise, daemon=True).start()
        yield server.url


def _try_lock(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _stop_orphan(folder: Path, redis_lock: IO[bytes]) -> None:
    """A killed service leaves its Redis running, and two on one folder would corrupt it."""
    deadline = time.monotonic() + ORPHAN_SECONDS
    while not _try_lock(redis_lock):
        if time.monotonic() > deadline:
            raise CannotStart(
                f"The data folder {folder} is locked by an earlier Redis that will not stop. End "
                "the process named in its redis.pid."
            )
        if url := running_url(folder):
            with suppress(redis.RedisError):
                redis.Redis.from_url(url).shutdown()
        time.sleep(0.05)


class _Supervised:
    def __init__(self, program: str, folder: Path, socket: Path, inherited: int) -> None:
        self.url = f"unix://{quote(str(socket))}"
        self._folder = folder
        self._inherited = inherited
        options = {**OPTIONS, "dir": str(folder), "unixsocket": str(socket)}
        self._command = [
            program,
            *(part for name, value in options.items() for part in (f"--{name}", value)),
        ]
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        self._lock = threading.Lock()

    def _spawn(self) -> "subprocess.Popen[bytes]":
        # Ctrl-C reaches the whole process group, and Redis must outlast the workers' draining.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, pass_fds=[self._inherited]
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return self._process

    def start(self) -> None:
        """Returns once it has loaded its data, however long that takes."""
        process = self._spawn()
        with redis.Redis.from_url(self.url) as client:
            while process.poll() is None:
                with suppress(redis.ConnectionError, redis.TimeoutError):
                    client.ping()
                    return
                time.sleep(0.01)
        raise CannotStart(f"The private Redis did not start. See {self._folder / 'redis.log'}.")

    def supervise(self) -> None:
        """The pause doubles while it keeps dying at once, as it does on a full disk."""
        pause = FIRST_PAUSE_SECONDS
        while self._process is not None:
            began = time.monotonic()
            status = self._process.wait()
            if time.monotonic() - began > LONGEST_PAUSE_SECONDS:
                pause = FIRST_PAUSE_SECONDS
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            with self._lock:
                if self._stopped:
                    return
                log.error("The private Redis died; restarting it", extra={"status": status})
                try:
                    self._spawn()
                except OSError as error:  # Its package may be halfway through an upgrade.
                    log.error("The private Redis cannot be run", extra={"cause": str(error)})

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._process is not None:
                self._process.terminate()
                self._process.wait()
