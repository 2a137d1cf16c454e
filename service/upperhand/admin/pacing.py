"""Long work in a thread beside the serving loop, without starving it of the interpreter."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

SLICE_SECONDS = 0.0005


def paced(items: Iterable[T]) -> Iterator[T]:
    """The items, with a pause whenever they and the caller's work on them have had a slice."""
    due = time.perf_counter() + SLICE_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > due:
            time.sleep(SLICE_SECONDS)
            due = time.perf_counter() + SLICE_SECONDS
