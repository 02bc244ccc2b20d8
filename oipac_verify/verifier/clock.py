"""The time limit of a long check."""

from collections.abc import Callable
from time import monotonic

__all__ = ["time_limit"]


def time_limit(seconds: float) -> Callable[[], None]:
    """A function to call often, which raises TimeoutError once `seconds` have passed from now."""
    deadline = monotonic() + seconds

    def pause() -> None:
        if monotonic() > deadline:
            raise TimeoutError

    return pause
