"""Long work in a thread beside the serving loop, without starving it of the interpreter."""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

SLICE_SECONDS = 0.0001
REST = 3
"""The pause after a slice, as a multiple of its length: the work gets a quarter of a core."""


class _Slice(threading.local):
    """One for each thread, so that loops within loops share it."""

    began = 0.0


_slice = _Slice()


def paced(items: Iterable[T]) -> Iterator[T]:
    """The items, with a pause whenever they and the caller's work on them have had a slice."""
    check_at = 0.0
    for item in items:
        yield item
        if time.perf_counter() > check_at:  # The cheaper of the two clocks.
            worked = time.thread_time() - _slice.began
            if worked > SLICE_SECONDS:
                time.sleep(REST * min(worked, 10 * SLICE_SECONDS))
                _slice.began, worked = time.thread_time(), 0.0
            check_at = time.perf_counter() + SLICE_SECONDS - worked
