"""The parts of an explanation. They hold plain text and numbers, never markup."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from oipac_verify.report.figures.diagram import Diagram

__all__ = [
    "BREAK",
    "Beside",
    "Block",
    "Box",
    "Cell",
    "Checklist",
    "Code",
    "Explorer",
    "Formula",
    "HandIn",
    "Headline",
    "Jumps",
    "Link",
    "Mark",
    "Plot",
    "Section",
    "Series",
    "Shares",
    "Table",
]

BREAK = r"\allowbreak "
"""Marks where a line may end in a formula's LaTeX. The piece on each side is complete in itself."""


@dataclass(frozen=True)
class Formula:
    """Mathematics, as a terminal shows it and as a page typesets it."""

    text: str
    latex: str


@dataclass(frozen=True)
class Mark:
    """A status or a verdict, which is shown as a symbol and the word."""

    word: str


@dataclass(frozen=True)
class Link:
    """A file beside the page."""

    target: str
    text: str


@dataclass(frozen=True)
class Jumps:
    """The words `lead`, then links to the section's explorer. `targets` maps panels to texts."""

    lead: str
    targets: Mapping[str, str]


@dataclass(frozen=True)
class Code:
    """Lines to be shown as they are."""

    lines: Sequence[str]


Item: TypeAlias = str | int | Formula | Mark | Link | Jumps
Cell: TypeAlias = Item | tuple[Item, ...]
"""The items of a tuple stand one above another."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Headline:
    """The verdict and its subject. In a terminal, nothing else starts at the margin."""

    mark: Mark
    text: str


@dataclass(frozen=True)
class Checklist:
    """Sentences, each beside its status."""

    rows: Sequence[tuple[Mark, str]]


@dataclass(frozen=True)
class Series:
    """One curve. It may hold floats, since it is only drawn and decides nothing."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["points", "line", "steps", "dots"] = "points"


@dataclass(frozen=True)
class Plot:
    """Curves on one pair of axes. With `log`, the vertical axis is logarithmic."""

    caption: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log: bool = False


@dataclass(frozen=True)
class Shares:
    """A whole cut into named parts, each with its size."""

    parts: Sequence[tuple[str, int]]


@dataclass(frozen=True)
class Box:
    """Blocks under a small heading. A page shows a `folded` box only when it is opened."""

    title: str
    blocks: Sequence[Block]
    mark: Mark | None = None
    folded: bool = False


@dataclass(frozen=True)
class Beside:
    """Boxes side by side, where there is room."""

    boxes: Sequence[Box]


@dataclass(frozen=True)
class Explorer:
    """Drawings of one graph, with a panel of details for each node, under the node's key.

    A page opens on the view `shown` and the node `chosen`, and as text only that much appears.
    A view that is named in `own_panels` has those in place of `panels`. The `remarks` stay above
    every panel. A `task` makes this an exercise, and holds what sheet.js needs to take the answer.
    """

    views: Sequence[Diagram]
    panels: Mapping[str, Box]
    chosen: str
    shown: int = 0
    remarks: Sequence[Block] = ()
    own_panels: Mapping[str, Mapping[str, Box]] = field(default_factory=dict)
    task: Mapping[str, object] | None = None

    @property
    def opening(self) -> Box:
        """The panel that is open at first."""
        return self.own_panels.get(self.views[self.shown].name, self.panels)[self.chosen]


@dataclass(frozen=True)
class HandIn:
    """Saves the answers of a page's exercises, inside the `envelope`, as the file `name`.

    The browser keeps unfinished work under the `key`.
    """

    name: str
    key: str
    envelope: Mapping[str, object]


Block: TypeAlias = (
    str
    | Formula
    | Link
    | Jumps
    | Code
    | Headline
    | Checklist
    | Table
    | Plot
    | Shares
    | Box
    | Beside
    | Explorer
    | HandIn
)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
