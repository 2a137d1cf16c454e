"""Rewards sent from a thread: batched, retried, bounded, and flushed when the process ends."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice

from .errors import Unavailable, UpperhandError
from .forks import PerProcess
from .results import Json
from .wire import MAX_ITEMS, backoff

log = logging.getLogger("upperhand.client")

OnDrop = Callable[[Json, UpperhandError], None]

LINGER = 0.05  # seconds for a batch to gather
EXIT_GRACE = 5.0  # seconds that an ending process keeps trying
THREAD_NAME = "upperhand-rewards"


def _process_is_ending() -> bool:
    return not any(
        thread.is_alive() and not thread.daemon and thread.name != THREAD_NAME
        for thread in threading.enumerate()
    )


class RewardQueue(PerProcess):
    """A queue with a sender that lives only while there is something to send.

    The sender is not a daemon, so Python waits for it at exit. Unlike `atexit`, that also holds
    in the children of `multiprocessing`.
    """

    def __init__(
        self, send: Callable[[list[Json]], Sequence[object]], size: int, on_drop: OnDrop | None
    ) -> None:
        self._send = send
        self._size = size
        self._on_drop = on_drop
        super().__init__()

    def _start_afresh(self) -> None:
        # What was queued before a fork is the parent's to send.
        self._rewards: deque[Json] = deque()
        self._changed = threading.Condition()
        self._sending = False
        self._closed = False
        self._next_log = 0.0
        self.dropped = 0

    def put(self, reward: Json) -> None:
        with self._changed:
            if self._closed:
                raise RuntimeError("The client is closed.")
            full = len(self._rewards) >= self._size
            start = not full and not self._sending
            if not full:
                self._rewards.append(reward)
                self._sending = True
        if full:
            self._drop([reward], Unavailable(None, "queue_full", "The reward queue is full."))
        elif start:
            self._start_sender()

    def flush(self, timeout: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._sending, timeout)

    def close(self) -> None:
        self.flush(EXIT_GRACE)
        with self._changed:
            self._closed = True
        self.flush(None)  # the sender ends with the attempt under way

    def _start_sender(self) -> None:
        if _process_is_ending():  # nothing would wait for a thread started from `atexit`
            self._drain()
            return
        try:
            threading.Thread(target=self._drain, name=THREAD_NAME, daemon=False).start()
        except RuntimeError:  # out of threads
            self._drain()

    def _drain(self) -> None:
        failures = 0
        give_up_at = math.inf
        while True:
            if failures or len(self._rewards) < MAX_ITEMS:
                time.sleep(LINGER + (backoff(failures) if failures else 0))
            failures = 0 if self._send_batch() else failures + 1
            if _process_is_ending():
                give_up_at = min(give_up_at, time.monotonic() + EXIT_GRACE)
            if self._closed or time.monotonic() > give_up_at:
                with self._changed:
                    unsent, self._rewards = list(self._rewards), deque()
                self._next_log = 0.0  # the last word is never held back
                self._drop(unsent, Unavailable(None, "closed", "Still unsent at shutdown."))
            with self._changed:
                if not self._rewards:
                    self._sending = False
                    self._changed.notify_all()
                    return

    def _send_batch(self) -> bool:
        """Send the oldest rewards, and say whether all of them are settled."""
        with self._changed:
            # They stay in the queue meanwhile, so that they count towards its bound.
            batch = list(islice(self._rewards, MAX_ITEMS))
        try:
            outcomes = list(zip(batch, self._send(batch), strict=True))
        except UpperhandError as error:
            outcomes = [(reward, error) for reward in batch]
        except Exception:  # a dead sender would leave `flush` and `close` waiting
            log.exception("Sending rewards failed; they stay queued.")
            return False
        again = [reward for reward, outcome in outcomes if isinstance(outcome, Unavailable)]
        with self._changed:
            for _ in batch:
                self._rewards.popleft()
            self._rewards.extend(again)  # at the back, so that they hold up no others
        for reward, outcome in outcomes:
            if isinstance(outcome, UpperhandError) and not isinstance(outcome, Unavailable):
                self._drop([reward], outcome)
        return not again

    def _drop(self, rewards: list[Json], error: UpperhandError) -> None:
        with self._changed:
            self.dropped += len(rewards)
        if rewards and time.monotonic() >= self._next_log:
            self._next_log = time.monotonic() + 1  # a full queue would flood the log
            log.error("Rewards dropped (%d so far): %s", self.dropped, error)
        if self._on_drop:
            for reward in rewards:
                try:
                    self._on_drop(reward, error)
                except Exception:
                    log.exception("on_drop failed.")
