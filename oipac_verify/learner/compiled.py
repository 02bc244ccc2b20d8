"""Compiling a hot loop, but only once there is enough work to repay loading Numba."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from threading import Lock

__all__ = ["Allowance", "compiled"]

Loop = Callable[..., None]

_lock = Lock()


@dataclass
class Allowance:
    """The work that a process does uncompiled: about what it could do while Numba loads.

    This only chooses between loops that give the same integers.
    """

    left: int

    def covers(self, work: int, ahead: int = 0) -> bool:
        """Spend `work`, or else give up for good if that and what lies `ahead` is too much."""
        self.left = self.left - work if work + ahead <= self.left else -1
        return self.left >= 0


def compiled(loop: Loop) -> Loop:
    """The loop's machine code, which releases the GIL and is kept on disk where that is allowed."""
    with _lock:
        return _compile(loop)


@cache
def _compile(loop: Loop) -> Loop:
    import numba

    uncached: Loop = numba.njit(loop, nogil=True, error_model="numpy")
    try:
        cached = numba.njit(loop, nogil=True, cache=True, error_model="numpy")
    except (RuntimeError, OSError):  # No folder can be written to.
        return uncached
    chosen: Loop = cached

    def run(*arguments: object) -> None:
        nonlocal chosen
        try:
            chosen(*arguments)
        except MemoryError:
            raise
        except Exception:
            # Our loops raise nothing else, so this came before the loop began: Numba could not
            # read or write its cache. Recompiling empties a damaged one for the next process.
            chosen = uncached
            with suppress(Exception):
                cached.recompile()
            uncached(*arguments)

    return run
