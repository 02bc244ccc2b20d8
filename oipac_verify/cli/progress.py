"""Progress bars for long work, on a terminal's standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

__all__ = ["show_progress"]


@contextmanager
def show_progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Draw a bar while the block runs, and leave nothing behind."""
    display = _display()
    task = display.add_task(description[:1].upper() + description[1:], total=total)
    display.start()
    try:
        yield lambda steps: display.advance(task, steps)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
