"""Changing a setting that belongs to the whole process, and always putting it back."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["long_integers", "was_loaded_before_fork", "working_precision"]

_PRINTED_DIGITS = 400_000
"""Enough for a product of twenty of the longest integers that a certificate may hold."""


class _Shared:
    """What the threads of this process coordinate through."""

    def __init__(self) -> None:
        self.precision = threading.RLock()
        self.counting = threading.Lock()
        self.holders = 0
        self.digits = 0
        self.inherited_modules: frozenset[str] = frozenset()


_shared = _Shared()


def _start_afresh() -> None:
    """A forked child has none of the threads that may have held the parent's locks."""
    global _shared
    _shared = _Shared()
    _shared.inherited_modules = frozenset(sys.modules)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


def was_loaded_before_fork(module: str) -> bool:
    """Whether this process is a fork that has a library without the threads that it started."""
    return module in _shared.inherited_modules


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute with Arb at so many bits. FLINT has one precision, so threads take turns."""
    from flint import ctx

    with _shared.precision, ctx.workprec(bits):
        yield


@contextmanager
def long_integers() -> Iterator[None]:
    """Lift Python's cap on printing integers. The last thread to leave restores it."""
    shared = _shared
    with shared.counting:
        if not shared.holders:
            shared.digits = sys.get_int_max_str_digits()
            sys.set_int_max_str_digits(shared.digits and max(shared.digits, _PRINTED_DIGITS))
        shared.holders += 1
    try:
        yield
    finally:
        with shared.counting:
            shared.holders -= 1
            if not shared.holders:
                sys.set_int_max_str_digits(shared.digits)
