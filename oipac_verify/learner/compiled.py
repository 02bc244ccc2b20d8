"""Numba, loaded only for cubes large enough to repay its start-up."""

from collections.abc import Callable
from functools import cache
from typing import Any

__all__ = ["for_cube"]

_INTERPRETED_POINTS = 7


def for_cube(loop: Callable[..., Any], n: int) -> Callable[..., Any]:
    """`loop` itself on a small cube, and its machine code on a large one."""
    return loop if n <= _INTERPRETED_POINTS else _compile(loop)


@cache
def _compile(loop: Callable[..., Any]) -> Callable[..., Any]:
    import numba

    machine_code: Callable[..., Any] = numba.njit(loop, nogil=True, cache=True)
    return machine_code
