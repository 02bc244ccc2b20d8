"""Loading a large library in the middle of a search, without charging the search for it."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from oipac_verify.runtime.deadline import Deadline

__all__ = ["untimed"]


@contextmanager
def untimed() -> Iterator[None]:
    """Stop the deadlines, and the timer that would kill this worker, for the imports in a block.

    Otherwise a claim's verdict would depend on whether an earlier claim had loaded the library,
    and on whether Python had compiled it before.
    """
    if sys.platform != "win32":
        left, interval = signal.setitimer(signal.ITIMER_PROF, 0)
    start = time.process_time()
    try:
        yield
    finally:
        Deadline.excused += time.process_time() - start
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, left, interval)
