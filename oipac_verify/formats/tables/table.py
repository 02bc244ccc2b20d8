"""A table that is open but not yet interpreted, and what single cells can be."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError

if TYPE_CHECKING:
    import polars as pl

__all__ = [
    "Column",
    "NotInTableError",
    "Table",
    "default_name",
    "is_missing",
    "joined",
    "listed",
    "looks_numeric",
]

MAX_COLUMNS = 100_000

Column: TypeAlias = "NDArray[Any] | pl.Series"
"""An array of numbers or of `str` objects, or a Polars series of strings with no nulls.

Only large tables use Polars, because importing it takes longer than reading a small one.
"""

_MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"])
_NUMERIC = re.compile(r"[-+−]?[.,]?[0-9][0-9.,'’\s]*([eE][-+−]?[0-9]+)?")


class NotInTableError(InputError):
    """A column, a row or a label value was asked for that the table does not have."""


@dataclass(frozen=True)
class Table:
    """Named columns, whose cells arrive once, a block of rows at a time.

    `origin` names the table in messages. `separator` is None unless it is a file.
    """

    origin: str
    names: tuple[str, ...]
    blocks: Iterator[list[Column]]
    separator: str | None = None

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


def joined(columns: Sequence[Column]) -> Column:
    """The columns end to end."""
    series = [column for column in columns if not isinstance(column, np.ndarray)]
    if len(series) < len(columns):
        return np.concatenate([c if isinstance(c, np.ndarray) else c.to_numpy() for c in columns])
    import polars as pl

    return pl.concat(series, rechunk=False)


def listed(values: Iterable[str], most: int = 8) -> str:
    """The first few of the user's names or values, quoted, for a message."""
    quoted = [repr(value[:40]) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + rest
