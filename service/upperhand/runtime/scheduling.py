"""Trading wake-up time for throughput, but only while a worker is busy.

A worker's threads wake each other several times a request, and by default Linux lets each one
interrupt the last. Under SCHED_BATCH it does not, and a saturated worker serves about a third more.
A lightly loaded one would wait milliseconds behind other programs, so it keeps the default.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

BUSY = 0.4
"""Of a core."""
LOOK_SECONDS = 0.1


def follow_load() -> None:
    """Runs for ever, unless there is no such choice or the operator has made another."""
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        return
    policy = os.SCHED_OTHER
    while True:
        used, began = time.process_time(), time.monotonic()
        time.sleep(LOOK_SECONDS)
        busy = time.process_time() - used > BUSY * (time.monotonic() - began)
        if policy != (policy := os.SCHED_BATCH if busy else os.SCHED_OTHER):
            for thread in Path("/proc/self/task").glob("*"):
                with suppress(OSError):  # The thread has ended, or a sandbox forbids the call.
                    os.sched_setscheduler(int(thread.name), policy, os.sched_param(0))
