"""Progress bars for long work. Silent unless a command turns them on for a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

__all__ = ["showing_progress", "track"]

_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Draw tracked work on standard error, and leave nothing behind."""
    from rich.console import Console
    from rich.progress import Progress

    display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def track(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Announce work of `total` steps; call the result, from any thread, with each count done."""
    display = _display.get()
    if display is None:
        yield lambda steps: None
        return
    task = display.add_task(description[:1].upper() + description[1:], total=total)
    display.start()
    try:
        yield lambda steps: display.advance(task, steps)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()
