"""Cells that hold features: numbers, and on request categories and missing values."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oipac_verify.errors import LimitError
from oipac_verify.formats.tables.labels import coded, end_to_end, values_among
from oipac_verify.formats.tables.record import TRUTH, label_key
from oipac_verify.formats.tables.sample import Levels
from oipac_verify.formats.tables.table import Table, is_missing

MAX_NUMBERS = 10**8
"""Rows times feature columns."""

_EXACT_DIGITS = 15
"""Decimals this short are different floats if they differ, unless they underflow."""


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    """Numbers with this decimal mark. Without an exponent, thousands may be set off."""
    fraction = rf"(?:[{mark}][0-9]*)?"
    plain = rf"(?:[0-9]+{fraction}|[{mark}][0-9]+)(?:[eE][-+−]?[0-9]{{1,9}})?"
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other}'’ \xa0\u2009\u202f][0-9]{{3}})+{fraction}"
    return re.compile(rf"^\s*[-+−]?(?:{plain}|{grouped})\s*$")


_GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_PLAIN = {
    ".": str.maketrans("−", "-", ",'’ \xa0\u2009\u202f"),
    ",": str.maketrans("−,", "-.", ".'’ \xa0\u2009\u202f"),
}
_AMOUNT = r"(?i)^[-+−$€£\s]*([.,]?[0-9][0-9.,'’\s]*(e[-+−]?[0-9]+)?|inf(inity)?)[%$€£\s]*$"
_INFINITE = re.compile(r"[-+]?(inf(inity)?|[0-9.]+e\+?[0-9]+|[0-9]+)", re.IGNORECASE)
_FRACTION = r"^[-+ ]*[0-9]*\.0*[1-9][0-9]* *$"

_FEWEST_IDENTIFIED = 10
"""In a shorter table, a column may well count up or differ in every row by chance."""


def read_points(
    table: Table,
    columns: Sequence[int],
    rows: NDArray[np.int64],
    *,
    mixed: bool = False,
    levels: Sequence[Levels] | None = None,
) -> tuple[NDArray[np.float64], tuple[Levels, ...]]:
    """The matrix of these columns and rows, and each column's levels. Bad columns are rejected.

    With `mixed` they may hold categories and missing values. New rows for a fitted model are read
    with the `levels` that it was fitted with.
    """
    if len(columns) * table.height > MAX_NUMBERS:
        raise LimitError(f"{table.origin} is past the limit of {MAX_NUMBERS:,} numbers")
    frame, found = frame_of(table, columns), list(levels or [None] * len(columns))
    # A column that is known to hold categories need not be tried as numbers.
    known = [name for name, names in zip(frame.columns, found, strict=True) if names is not None]
    numeric = frame.with_columns(pl.lit(0.0).alias(name) for name in known) if known else frame
    mark = table.decimal or _decimal_mark(table, numeric.select(pl.col(pl.String)))
    if len(rows) < table.height:
        frame, numeric = frame[rows], numeric[rows]
    points = numbers(numeric, mark)
    longest = {c.name: c[0] for c in frame.select(pl.col(pl.String).str.len_bytes().max())}
    for k, (j, cells, values) in enumerate(zip(columns, frame, points, strict=True)):
        is_new = mixed and levels is None
        if found[k] is not None or (is_new and (j in table.categories or _is_text(cells, values))):
            points[k], found[k] = _categories(cells, found[k])
        elif (bad := np.isinf(values) if mixed else ~np.isfinite(values)).any():
            row = int(bad.argmax())
            table.reject(j, rows[row], _problem(str(cells[row]).strip(), mark, mixed=mixed))
        elif twins := _rounded_together(cells, values, mark, longest.get(cells.name, 0)):
            problem = (
                f"and the number in row {rows[twins[0]] + 1} differ only past the {_EXACT_DIGITS} "
                "digits that are kept; round or shift the column, or leave it out with --ignore"
            )
            table.reject(j, rows[twins[1]], problem)
    points += 0.0  # This turns −0 into 0.
    return np.ascontiguousarray(points.T), tuple(found)


def frame_of(table: Table, columns: Sequence[int]) -> pl.DataFrame:
    """These columns, named by their positions, with any text that is held as codes written out."""
    frame = pl.DataFrame({str(j): table.column(j) for j in columns})
    return frame.cast({pl.selectors.enum() | pl.selectors.categorical(): pl.String})


def numbers(frame: pl.DataFrame, mark: str) -> NDArray[np.float64]:
    """A row for each column. A missing value is NaN, and a word is infinite."""

    def cast(frame: pl.DataFrame) -> NDArray[np.float64]:
        if mark == ",":
            frame = frame.with_columns(pl.col(pl.String).str.replace_many([".", ","], ["?", "."]))
        return frame.cast(pl.Float64, strict=False).to_numpy(writable=True).T

    # Polars reads the plain numbers, and then the padded ones. Few different cells are left.
    matrix = cast(frame)
    for cells, values in zip(frame, matrix, strict=True):
        odd = np.flatnonzero(~np.isfinite(values))
        if len(odd) and cells.dtype == pl.String:
            values[odd] = cast(cells[odd].str.strip_chars().to_frame())[0]
            odd = odd[~np.isfinite(values[odd])]
        if len(odd):
            spellings, codes = coded(cells[odd])
            values[odd] = np.array([float(_plain(cell, mark)) for cell in spellings])[codes]
    return matrix


def _plain(cell: str, mark: str) -> str:
    """The cell as programs write numbers; "nan" if it is missing, and "inf" if it is a word."""
    cell = cell.strip()
    if _GRAMMAR[mark].fullmatch(cell):
        return cell.translate(_PLAIN[mark])
    return "nan" if is_missing(cell) else TRUTH.get(cell.lower(), "inf")


def _decimal_mark(table: Table, texts: pl.DataFrame) -> str:
    """The mark that some cell can only be read with. Cells that disagree are rejected later."""
    if not texts.width:
        return "."
    # The cell that settles it is mostly near the top.
    for part in (texts.head(20), texts):
        cells = end_to_end(part.get_columns())
        marked = cells.str.contains_any([".", ","]).arg_true()
        cells = cells[marked]
        point, comma = (cells.str.contains(form.pattern) for form in _GRAMMAR.values())
        if (point != comma).any():
            return "." if point.filter(point != comma)[0] else ","
    # Where commas do not separate the cells, 1.250 may well be a thousand and more.
    doubtful = "[.,]" if table.separator in (";", "\t", "|") else ","
    if len(doubts := marked.filter(point & cells.str.contains(doubtful))):
        k, row = divmod(doubts[0], table.height)
        problem = "could have a decimal mark or a thousands mark; settle it with --decimal"
        table.reject(int(texts.columns[k]), row, problem)
    return "."


def _problem(cell: str, mark: str, *, mixed: bool) -> str:
    if is_missing(cell):
        return "is a missing value; fill it in, or leave it out with --rows or --ignore"
    if _INFINITE.fullmatch(cell):
        return "is not a finite number; correct it, or leave the row out with --rows"
    if any(form.fullmatch(cell) for form in _GRAMMAR.values()):
        return f"is not a number with the mark {mark!r}; use one decimal mark throughout"
    other = "list it in --categories" if mixed else "name it with --label"
    return f"is not a number; correct it, or leave the column out with --ignore, or {other}"


def _is_text(cells: pl.Series, values: NDArray[np.float64]) -> bool:
    """Whether a column is categories, rather than amounts such as 7 or 5% with stray words.

    Words must fill at least half of its cells, and many different amounts may not outnumber them.
    """
    if cells.dtype != pl.String or not np.isinf(values).any():
        return False
    amounts = cells.str.contains(_AMOUNT).to_numpy()
    words = np.isinf(values) & ~amounts
    few = cells.filter(amounts).n_unique() <= max(20, cells.filter(words).n_unique())
    return few and bool(2 * words.sum() >= (~np.isnan(values)).sum())


def _categories(cells: pl.Series, levels: Levels) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    """Each cell's place among the levels: one past the last if it is new, and NaN if missing."""
    spellings, codes = coded(cells)
    levels = tuple(values_among(spellings)) if levels is None else levels
    places = {label_key(level): place for place, level in enumerate(levels)}
    found = [np.nan if is_missing(c) else places.get(label_key(c), len(levels)) for c in spellings]
    return np.array(found, np.float64)[codes], levels


def _rounded_together(
    cells: pl.Series, values: NDArray[np.float64], mark: str, longest: int
) -> tuple[int, int] | None:
    """Two rows whose different numbers became one float. A class could not tell them apart."""
    if longest < len("1e-400"):
        return None
    ordered = np.sort(values if longest > _EXACT_DIGITS else values[np.abs(values) < 1e-300])
    if not len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        return None
    rows = np.flatnonzero(np.isin(values, repeated))
    rows = rows[cells[rows].is_first_distinct().to_numpy()]
    first: dict[float, tuple[Any, str]] = {}
    for row, cell, value in zip(rows, cells[rows], values[rows].tolist(), strict=True):
        twin, other = first.setdefault(value, (row, cell))
        if cell != other and Decimal(_plain(cell, mark)) != Decimal(_plain(other, mark)):
            return twin, int(row)
    return None


def find_identifiers(table: Table, label: int | None) -> frozenset[int]:
    """The columns that only name or count the rows, as far as some other feature remains.

    This depends on each column's set of cells alone: not on their order, nor on the labels.
    """
    others = {j for j in range(len(table.names)) if j != label}
    if table.height < _FEWEST_IDENTIFIED:
        return frozenset()
    roles = {j: _role(table.column(j)) for j in others}
    names = frozenset(j for j in others if roles[j] == "names")
    both = frozenset(j for j in others if roles[j])
    return both if both != others else names if names != others else frozenset()


def _role(cells: pl.Series) -> str | None:
    """Whether a column "counts" in consecutive integers, or "names" each row with another word."""
    # The first rows rule out most columns, which spares them from being read twice.
    head = cells[:50].cast(str).to_list()
    if len(set(head)) < len(head) or any(re.match(_FRACTION, cell) for cell in head):
        return None
    if not cells.dtype.is_numeric():
        cells = cells.cast(str)
        if 2 * cells.str.contains(_AMOUNT).sum() < len(cells):
            unique = cells.str.strip_chars().n_unique() == len(cells)
            return "names" if unique and not cells.str.contains(_FRACTION).any() else None
    values = np.sort(numbers(cells.to_frame(), ".")[0])
    is_whole = np.isfinite(values).all() and values[0].is_integer()
    return "counts" if is_whole and (np.diff(values) == 1).all() else None
