"""Upkeep in the background of every worker. Any number may run at once: each step is atomic."""

import logging
import threading
import time
from collections.abc import Callable, Iterable

from upperhand.admin import timeline
from upperhand.admin.experiments import Experiments
from upperhand.contract.problems import Problem
from upperhand.store import snapshot

log = logging.getLogger(__name__)

ROUND_SECONDS = 1.0
STEP_SECONDS = 0.01
"""The pause after each experiment, which caps a worker's upkeep at 100 script calls a second."""


def tidy(experiments: Experiments, name: str) -> None:
    """Free what has lapsed, and fold the periods whose window has closed into the archive."""
    store = experiments.store
    while True:
        _, revision, more, ready = store.run(store.call("sweep", name, {}))
        if not more:
            break
        time.sleep(STEP_SECONDS / 2)
    known = experiments.memory.views.get(name)
    if known is None or known.state.revision != revision.decode():
        # Lets this worker fall back correctly even for an experiment that it has never served.
        experiments.view(name, snapshot.CONFIG)
    if ready:
        _settle(experiments, name, ready)


def _settle(experiments: Experiments, name: str, ready: int) -> None:
    store = experiments.store
    view = experiments.view(name, snapshot.PERIODS)
    assert view.periods is not None
    count = min(ready, view.closed_periods(), len(view.periods) - 1)
    spans, unsettled = timeline.read(store, name)
    if count <= 0 or len(unsettled) < count:
        return
    arguments = {
        "revision": view.state.revision,
        "first_period": view.state.first_period,
        "periods": count,
    }
    documents = (
        view.folded(count).dumps(),
        timeline.dumps(timeline.extend(spans, unsettled[:count])),
    )
    store.run(store.call("settle", name, arguments, *documents))


def tidy_all(experiments: Experiments) -> None:
    for name in sorted({*experiments.store.all_names(), *experiments.memory.views.copy()}):
        try:
            tidy(experiments, name)
        except Problem as problem:
            if problem.status == 404:
                experiments.memory.forget(name)
        except Exception:
            log.exception("Upkeep failed", extra={"experiment": name})
        time.sleep(STEP_SECONDS)


def repeat(chores: Iterable[Callable[[], object]], stop: threading.Event) -> None:
    """Give each chore a thread that runs it every second, so that a slow one delays no other."""

    def loop(chore: Callable[[], object]) -> None:
        while not stop.is_set():
            try:
                chore()
            except Problem:
                pass  # An outage, which the link has logged and counted.
            except Exception:
                log.exception("Upkeep failed")
            stop.wait(ROUND_SECONDS)

    for chore in chores:
        threading.Thread(target=loop, args=(chore,), daemon=True).start()
