"""Announcing long work. Nothing is shown unless a command has set a `tracker`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

__all__ = ["track", "tracker"]

Tracked = AbstractContextManager[Callable[[int], None]]

tracker: ContextVar[Callable[[str, int | None], Tracked]] = ContextVar("tracker")


def track(description: str, total: int | None = None) -> Tracked:
    """Announce work of `total` steps; call the result, from any thread, with each count done."""
    show = tracker.get(None)
    return show(description, total) if show else nullcontext(lambda steps: None)
