"""Time limits, counted in processor time so that a busy machine does not change a verdict."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from oipac_verify.errors import InputError, UndecidedError

__all__ = ["Deadline", "backstop", "check_timeout"]

_POLL_SECONDS = 0.002


def check_timeout(timeout: float) -> None:
    """Raise InputError unless this is a usable number of seconds."""
    if not 0 < timeout <= 10**6:
        raise InputError(f"timeout is {timeout}; give seconds above 0, at most 1,000,000")


def backstop(seconds: float) -> float:
    """How long the wall clock waits for work that may use so many seconds of processor time."""
    return min(20 * seconds + 30, threading.TIMEOUT_MAX)


class Deadline:
    """The moment at which this process will have used `seconds` more of processor time."""

    excused = 0.0
    """The processor time that this process spent on loading libraries, which no deadline counts."""

    def __init__(self, seconds: float) -> None:
        self._start, self._seconds = time.process_time() - Deadline.excused, seconds
        self._latest = time.monotonic() + backstop(seconds)

    @property
    def spent(self) -> float:
        """The processor time used since the deadline was set."""
        return time.process_time() - Deadline.excused - self._start

    @property
    def left(self) -> float:
        """The seconds that remain, which are 0 once the deadline has passed."""
        return max(0.0, min(self._seconds - self.spent, self._latest - time.monotonic()))

    def remaining(self) -> float:
        """The seconds that remain. Raises UndecidedError if none do, so long loops call this."""
        seconds = self.left
        if not seconds > 0:
            raise UndecidedError("the time ran out")
        return seconds

    @contextmanager
    def interrupting(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Once the deadline passes, call `interrupt` from another thread until the block ends.

        This is for a library call that cannot look at the deadline itself.
        """
        done = threading.Event()

        def watch() -> None:
            while not done.wait(max(self.left, _POLL_SECONDS)):
                if not self.left:
                    interrupt()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
