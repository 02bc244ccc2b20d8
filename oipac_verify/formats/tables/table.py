"""A table that is open but not yet interpreted, and what single cells can be."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.runtime.files import PathLike

if TYPE_CHECKING:
    import polars as pl

MAX_COLUMNS = 100_000

Column: TypeAlias = "NDArray[Any] | pl.Series"
"""An array of numbers or of `str` objects, or a Polars series of text with no nulls."""

Levels: TypeAlias = tuple[str, ...] | None
"""The names of a feature's categories, or None if it holds numbers."""

_MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"])
_NUMERIC = re.compile(r"[-+−]?[.,]?[0-9][0-9.,'’\s]*([eE][-+−]?[0-9]+)?")


class NotInTableError(InputError):
    """A column, a row or a label value was asked for that the table does not have."""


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


@dataclass(frozen=True)
class Table:
    """Named columns of `height` cells. Each is converted only when `column` asks for it.

    `origin` names the table in messages. `separator` is None unless it is a text file. `decimal`
    and `categories` are what the user declared. `indexed` says that the first column has no name
    although the others do, which is how pandas and R save row numbers.
    """

    origin: str
    names: tuple[str, ...]
    height: int = 0
    column: Callable[[int], Column] = lambda _: np.empty(0)
    separator: str | None = None
    decimal: str | None = None
    categories: frozenset[int] = frozenset()
    indexed: bool = False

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

    def fault(self, column: int, row: int, problem: str) -> str:
        """A message that names a cell, quotes it, and says what is wrong with it."""
        cell = str(self.column(column)[int(row)]).strip()
        return f"{self.place(column, row)}: {cell[:40]!r} {problem}"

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


def refuse(faults: Sequence[str]) -> None:
    """Raise one InputError for all the bad columns, if there are any."""
    if len(faults) > 1:
        raise InputError("\n  ".join([f"{len(faults):,} columns cannot be read:", *faults[:40]]))
    if faults:
        raise InputError(faults[0])


def coded(cells: Column) -> tuple[list[str], NDArray[Any]]:
    """The different cells of a column, without outer spaces, and which of them each row holds."""
    if not isinstance(cells, np.ndarray):
        import polars as pl

        cells = cells if cells.dtype == pl.Enum else cells.cast(pl.Enum(cells.unique()))
        used, codes = _distinct(cells.to_physical().to_numpy())
        texts = cells.dtype.categories.to_list()  # type: ignore[attr-defined]
        return [texts[code].strip() for code in used], codes
    used, codes = _distinct(cells)
    return [str(cell).strip() for cell in used], codes


def _distinct(cells: NDArray[Any]) -> tuple[list[Any], NDArray[Any]]:
    if cells.dtype == object:
        index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return list(index), np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
    if cells.dtype.kind in "iub" and len(cells):
        # Labels are mostly a few consecutive integers, which need no sorting.
        span = range(int(cells.min()), int(cells.max()) + 1)
        if span.stop - span.start <= 100 and all((cells == value).any() for value in span):
            return list(span), cells.astype(np.uint8) - np.uint8(span.start % 256)
    used, codes = np.unique(cells, return_inverse=True)
    return list(used), codes


def listed(values: Iterable[str], most: int = 8) -> str:
    """The first few of the user's names or values, quoted, for a message."""
    quoted = [repr(value[:40]) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + rest
