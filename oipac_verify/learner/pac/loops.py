"""Running a hot loop: interpreted while that is quicker than loading Numba, compiled after."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any

__all__ = ["run_loop"]

INTERPRETED_STEPS = 200_000
"""About as many steps as the interpreter takes while Numba would load."""

Loop = Callable[..., None]

_steps: Counter[Loop] = Counter()
_lock = Lock()


def run_loop(loop: Loop, steps: int, *arguments: Any) -> None:
    """Call a loop over integer arrays, which gives the same result either way."""
    with _lock:
        _steps[loop] += steps
        chosen = loop if _steps[loop] <= INTERPRETED_STEPS else _compile(loop)
    chosen(*arguments)


@cache
def _compile(loop: Loop) -> Loop:
    import numba

    machine_code: Loop = numba.njit(loop, nogil=True, cache=True, error_model="numpy")
    return machine_code
