"""Sharing the cores among calls that release Python's lock, such as NumPy's and Numba's."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

__all__ = ["CORES_VARIABLE", "cores", "in_threads"]

CORES_VARIABLE = "LOKY_MAX_CPU_COUNT"
"""The variable that limits the cores in use. scikit-learn obeys the same one."""

Task = TypeVar("Task")
Value = TypeVar("Value")


def cores() -> int:
    """How many cores this process may use: all that it is allowed, up to the user's limit."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get(CORES_VARIABLE, "")
    return max(1, min(allowed or 1, int(limit))) if limit.isdecimal() else allowed or 1


def in_threads(
    function: Callable[[Task], Value], tasks: Iterable[Task], threads: int | None = None
) -> Iterator[Value]:
    """Like `map`, with a thread for each core. An interrupt cancels the tasks not yet begun."""
    with ThreadPoolExecutor(threads or cores()) as pool:
        yield from pool.map(function, tasks)
