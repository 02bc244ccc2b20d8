"""A table that is open but not yet interpreted, and what single cells can be."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.record import MAX_COLUMNS, NotInTableError
from oipac_verify.formats.tables.record import listed as listed
from oipac_verify.runtime.files import PathLike

if TYPE_CHECKING:
    import polars as pl

_MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"])
_NUMERIC = re.compile(r"[-+−]?[.,]?[0-9][0-9.,'’\s]*([eE][-+−]?[0-9]+)?")


@dataclass(frozen=True)
class TableFile:
    """A table's path, with what would otherwise be guessed. It goes wherever the path does.

    `separator` is one character, or "tab" or "space". `decimal` is "." or ",". `skip` counts the
    lines above the table and its header. `sheet` names a workbook's sheet; the first is the
    default. `categories` lists columns that hold categories even if they look like numbers.
    """

    path: PathLike
    _: KW_ONLY
    separator: str | None = None
    decimal: str | None = None
    skip: int | None = None
    sheet: str | None = None
    categories: Sequence[str | int] | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is {self.decimal!r:.40}; give '.' or ','")
        if self.skip is not None and not (isinstance(self.skip, int) and self.skip >= 0):
            raise InputError(f"--skip is {self.skip!r:.40}; give a number of lines, from 0")

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__


def _no_cells(column: int) -> "pl.Series":
    raise NotInTableError(f"the cells of {default_name(column)} are not at hand")


@dataclass(frozen=True)
class Table:
    """Named columns of `height` cells. A column is converted when `column` asks for it.

    It then holds either numbers that a float keeps exactly, or text, and it has no nulls.
    `origin` names the table in messages. `separator` is None unless it is a text file. `decimal`
    and `categories` are what the user declared. `indexes` are the columns that are named, or left
    nameless, as pandas and R save row numbers. `paired` says that it was given as ``(X, y)``, so
    that its last column is the label.
    """

    origin: str
    names: tuple[str, ...]
    height: int = 0
    column: Callable[[int], "pl.Series"] = _no_cells
    separator: str | None = None
    decimal: str | None = None
    categories: frozenset[int] = frozenset()
    indexes: frozenset[int] = frozenset()
    paired: bool = False
    faults: list[str] = field(default_factory=list)

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """The columns that bear each name."""
        return _positions(self.names)

    @cached_property
    def loose_positions(self) -> dict[str, list[int]]:
        """The same for names in lower case; "column 3" is the third unless it is a name."""
        defaults = _positions(map(default_name, range(len(self.names))))
        return defaults | _positions(name.casefold() for name in self.names)

    @property
    def has_header(self) -> bool:
        """Whether any column has a name of the user's."""
        return any(name != default_name(j) for j, name in enumerate(self.names))

    def place(self, column: int, row: int | None = None) -> str:
        """A column or a cell, both counted from 0, as a message names it."""
        name = self.names[column]
        where = name if name == default_name(column) else f"column {name[:60]!r}"
        return f"{self.origin}, {where}" + ("" if row is None else f", row {row + 1}")

    def reject(self, column: int, row: int, problem: str) -> None:
        """Note what is wrong with a cell. Reading goes on, so that all bad columns are found."""
        cell = str(self.column(column)[int(row)]).strip()
        self.faults.append(f"{self.place(column, row)}: {cell[:40]!r} {problem}")

    def raise_faults(self) -> None:
        """Raise one InputError for all that was rejected, if anything was."""
        heading = [f"{len(self.faults):,} columns cannot be read:"] if self.faults[1:] else []
        if self.faults:
            raise InputError("\n  ".join(heading + self.faults[:40]))

    def no_column(self, name: str) -> NotInTableError:
        """The error for a name that no column bears."""
        hint = "" if self.has_header else "; if its first row names the columns, say --header"
        return NotInTableError(
            f"{self.origin} has no column {name[:60]!r}; it has {listed(self.names, 12)}{hint}"
        )


def _positions(names: Iterable[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for j, name in enumerate(names):
        positions.setdefault(name, []).append(j)
    return positions


def default_name(column: int) -> str:
    """The name of a column, counted from 0, that has none."""
    return f"column {column + 1}"


def is_labelled_pair(source: Any) -> bool:
    """Whether this is ``(X, y)``, and not two points written as a tuple."""
    first = source[0] if isinstance(source, tuple) and len(source) == 2 else None
    return isinstance(first, list | Mapping) or getattr(first, "shape", ()) != ()


def is_missing(cell: str) -> bool:
    """Whether a cell is empty or is a usual mark for a missing value."""
    return cell.strip().casefold() in _MISSING


def looks_numeric(cell: str) -> bool:
    """Whether a cell is written like a number, with any decimal and thousands marks."""
    return _NUMERIC.fullmatch(cell.strip()) is not None


def check_width(origin: str, width: int) -> None:
    """Refuse a table of too many columns."""
    if width > MAX_COLUMNS:
        raise LimitError(f"{origin} is past the limit of {MAX_COLUMNS:,} columns")
