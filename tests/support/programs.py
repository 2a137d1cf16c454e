"""Programs that tests run."""

import os
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest

UPPERHAND = str(Path(sys.executable).with_name("upperhand"))


def require(*names):
    """The path of the first of these programs. CI must have it; elsewhere the test is skipped."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("CI"):
        pytest.fail(f"{names[0]} is not installed")
    pytest.skip(f"{names[0]} is not installed")


def free_port():
    """Below the ephemeral range, where an outgoing connection could take it meanwhile."""
    while True:
        port = 12_000 + int.from_bytes(os.urandom(2)) % 20_000
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port


def wait_until(condition, what, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting until {what}"
        time.sleep(0.02)
    return value


def timed(call, *arguments, **options):
    """The seconds that the call takes, and its result."""
    began = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - began, result


def clean_environment(**extra):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("UPPERHAND_")}
    return kept | extra
