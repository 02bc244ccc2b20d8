"""A graph that is ready to draw: placed nodes, and the paths and arrowheads of its edges.

A point is a complex number, with the imaginary axis pointing down the page.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

__all__ = ["Band", "Diagram", "Edge", "Node"]

_ARROW_LENGTH, _ARROW_WIDTH = 17, 7


@dataclass(frozen=True)
class Node:
    """A disc, or a box if `width` is given. `look` holds classes of the style sheet.

    `spoken` is what a screen reader says in place of a `note` that is too short to be clear.
    """

    key: str
    at: complex
    label: str
    note: str
    look: str = ""
    radius: float = 28
    width: float = 0
    spoken: str = ""


@dataclass(frozen=True)
class Edge:
    """A curve from `start` to `stop` that is pulled towards `bend`.

    `heads` and `labels` belong to the two `ends`, in order.
    """

    ends: tuple[str, str]
    start: complex
    bend: complex
    stop: complex
    heads: tuple[bool, bool] = (False, False)
    labels: tuple[str, ...] = ()
    look: str = ""

    @property
    def path(self) -> str:
        return f"M{_text(self.start)}Q{_text(self.bend)} {_text(self.stop)}"

    @property
    def arrowheads(self) -> list[str]:
        """The corners of a triangle at each end."""
        return [_arrowhead(tip, self.bend) for tip in (self.start, self.stop)]

    @property
    def label_places(self) -> list[complex]:
        length = abs(self.stop - self.start)
        step = (self.stop - self.start) / length * min(0.28 * length, 75)
        return [self.start + step, self.stop - step]


@dataclass(frozen=True)
class Band:
    """A labelled horizontal stripe behind the graph."""

    label: str
    top: float
    height: float


@dataclass(frozen=True)
class Diagram:
    """One view. `size` is its lower right corner.

    The `claim` above it says what it shows, and the `legend` below it says how to read it.
    """

    name: str
    size: complex
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    legend: str
    bands: Sequence[Band] = ()
    look: str = ""
    claim: str = ""


@lru_cache(maxsize=2**10)
def _arrowhead(tip: complex, behind: complex) -> str:
    """Every exercise sheet draws the same cube, so these are worth keeping."""
    back = (behind - tip) / abs(behind - tip)
    corners = (0, _ARROW_LENGTH + _ARROW_WIDTH * 1j, _ARROW_LENGTH - _ARROW_WIDTH * 1j)
    return " ".join(_text(tip + back * corner) for corner in corners)


def _text(point: complex) -> str:
    return f"{point.real:.0f},{point.imag:.0f}"
