"""What each of the server's workers runs."""

import asyncio
import gc
import multiprocessing
import os
import resource
import signal
import sys
import threading
from contextlib import suppress
from functools import cache

from granian import _signals
from granian._granian import WorkerSignal

from upperhand.admin.pacing import SLICE_SECONDS
from upperhand.runtime.scheduling import follow_load
from upperhand.settings import Settings
from upperhand.web.front import Front
from upperhand.web.service import Service

MOST_CONNECTIONS = 65_536


def create() -> Front:
    # Stalled clients cost only a descriptor each, and the usual soft limit is just 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = MOST_CONNECTIONS if hard == resource.RLIM_INFINITY else min(hard, MOST_CONNECTIONS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    sys.setswitchinterval(SLICE_SECONDS)
    _signals.set_loop_signals = _stop_on_first_signal
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    threading.Thread(target=follow_load, daemon=True).start()

    service = Service(Settings.load())
    service.start_upkeep()
    front = Front(service)
    # A full collection would otherwise walk every imported module while requests wait.
    gc.freeze()
    gc.set_threshold(20_000)
    return front


def _stop_on_first_signal(loop: asyncio.AbstractEventLoop) -> WorkerSignal:
    """granian's own handler hangs the worker if it runs again while requests are draining.

    It does whenever the whole process group is signalled, as the server passes the signal on.
    """
    stop = WorkerSignal()
    once = cache(stop.set)
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, once)
    return stop


def _stop_with_parent() -> None:
    """Orphans of a killed server would go on holding its port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
