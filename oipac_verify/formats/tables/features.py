"""Cells that hold features: numbers, and on request categories and missing values."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.labels import label_key, values_among
from oipac_verify.formats.tables.table import Column, Levels, Table, coded, is_missing
from oipac_verify.runtime.threads import in_threads

if TYPE_CHECKING:
    import polars as pl

MAX_NUMBERS = 10**8
"""Rows times feature columns."""

_FEWEST_IDENTIFIED = 10
"""In a shorter table, a column may well count up or differ in every row by chance."""

_EXACT_DIGITS = 15
"""Decimals this short are different floats if they differ, unless they underflow."""

_Parsed: TypeAlias = tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    """Numbers with this decimal mark, whose thousands may be set off by the other or by a space."""
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other}'’ \xa0\u2009\u202f][0-9]{{3}})+"
    digits = rf"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return re.compile(rf"^\s*[-+−]?(?:{digits})(?:[eE][-+−]?[0-9]{{1,9}})?\s*$")


_GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_PLAIN = {
    ".": str.maketrans("−", "-", ",'’ \xa0\u2009\u202f"),
    ",": str.maketrans("−,", "-.", ".'’ \xa0\u2009\u202f"),
}
_TRUTH = {"true": "1", "false": "0"}
_AMOUNT = r"(?i)^[-+−$€£\s]*([.,]?[0-9][0-9.,'’\s]*(e[-+−]?[0-9]+)?|inf(inity)?)[%$€£\s]*$"
_FRACTION = r"^[-+ ]*[0-9]*\.0*[1-9][0-9]* *$"
_INFINITE = re.compile(r"[-+]?(inf(inity)?|[0-9.]+e\+?[0-9]+|[0-9]+)", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|(?P<mean>average|mean)):?", re.IGNORECASE)


class FeatureCells:
    """The feature columns of a table. With `mixed` they may hold categories and missing values."""

    def __init__(self, table: Table, columns: Sequence[int], *, mixed: bool) -> None:
        if len(columns) * table.height > MAX_NUMBERS:
            raise LimitError(f"{table.origin} is past the limit of {MAX_NUMBERS:,} numbers")
        self.table, self.mixed = table, mixed
        self.cells = {j: _numbers_or_text(table.column(j)) for j in columns}
        self.mark = table.decimal or self._decimal_mark()
        self.faults: list[str] = []

    def read(
        self, rows: NDArray[np.int64], levels: Sequence[Levels] | None = None
    ) -> tuple[NDArray[np.float64], tuple[Levels, ...]]:
        """The matrix at these rows, and each column's levels. Bad columns are added to `faults`.

        New rows for a fitted model are read with the `levels` that it was fitted with.
        """
        columns = [c if len(rows) == len(c) else c[rows] for c in self.cells.values()]
        points, words, long = _matrix(columns, self.mark)
        if not self.mixed:
            words |= np.isnan(points)
        found = list(levels or [None] * len(columns))
        for k, (j, cells) in enumerate(zip(self.cells, columns, strict=True)):
            new = self.mixed and levels is None
            text = new and (j in self.table.categories or _is_text(cells, points[k], words[k]))
            if text or found[k] is not None:
                points[k], found[k] = _categories(cells, found[k])
            elif (bad := words[k] | np.isinf(points[k])).any():
                problem = self._problem(str(cells[int(bad.argmax())]).strip())
                self.faults.append(self.table.fault(j, rows[bad.argmax()], problem))
            elif long[k].any() and (twins := _rounded_together(cells, points[k], self.mark)):
                problem = (
                    f"and the number in row {rows[twins[0]] + 1} differ only past the "
                    f"{_EXACT_DIGITS} digits that are kept; round or shift the column, "
                    "or leave it out with --ignore"
                )
                self.faults.append(self.table.fault(j, rows[twins[1]], problem))
        return np.add(points.T, 0.0, order="C"), tuple(found)  # Adding zero turns −0 into 0.

    def _decimal_mark(self) -> str:
        """The mark that some cell can only be read with. Cells that disagree are refused later."""
        texts = {j: cells for j, cells in self.cells.items() if not isinstance(cells, np.ndarray)}
        # The cell that settles it is mostly near the top.
        for height in (20, self.table.height) if texts else ():
            cells = _joined([column[:height] for column in texts.values()])
            marked = cells.str.contains_any([".", ","]).arg_true()
            cells = cells[marked]
            point, comma = (cells.str.contains(form.pattern) for form in _GRAMMAR.values())
            if (point != comma).any():
                return "." if point.filter(point != comma)[0] else ","
        # Where commas do not separate the cells, 1.250 may well be a thousand and more.
        doubtful = "[.,]" if self.table.separator in (";", "\t", "|") else ","
        if texts and len(doubts := marked.filter(point & cells.str.contains(doubtful))):
            k, row = divmod(doubts[0], self.table.height)
            problem = "could have a decimal mark or a thousands mark; settle it with --decimal"
            raise InputError(self.table.fault(list(texts)[k], row, problem))
        return "."

    def _problem(self, cell: str) -> str:
        if is_missing(cell):
            return "is a missing value; fill it in, or leave it out with --rows or --ignore"
        if _INFINITE.fullmatch(cell):
            return "is not a finite number; correct it, or leave the row out with --rows"
        if _GRAMMAR["," if self.mark == "." else "."].fullmatch(cell):
            return f"is not a number with the mark {self.mark!r}; use one decimal mark throughout"
        other = "list it in --categories" if self.mixed else "name it with --label"
        return f"is not a number; correct it, or leave the column out with --ignore, or {other}"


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


def _role(column: Column) -> str | None:
    """Whether a column "counts" in consecutive integers, or "names" each row with another word."""
    head = column[:50].tolist() if isinstance(column, np.ndarray) else column[:50].to_list()
    # The first rows rule out most columns, which spares them from being read twice.
    if len(set(head)) < len(head) or any(re.match(_FRACTION, str(cell)) for cell in head):
        return None
    cells = _numbers_or_text(column)
    if not isinstance(cells, np.ndarray) and 2 * cells.str.contains(_AMOUNT).sum() < len(cells):
        unique = cells.str.strip_chars().n_unique() == len(cells)
        return "names" if unique and not cells.str.contains(_FRACTION).any() else None
    values = _numbers(cells, ".")[0]
    if values.max() != values.min() + len(values) - 1 or not values.min().is_integer():
        return None
    return "counts" if (np.diff(np.sort(values)) == 1).all() else None


def refuse_summary(table: Table) -> None:
    """Refuse a last row that is captioned as a total or a mean, and whose numbers bear that out."""
    ends = ((j, str(table.column(j)[-1]).strip()) for j in range(len(table.names)))
    first, caption = next(((j, cell) for j, cell in ends if cell), (0, ""))
    if not (found := _SUMMARY.fullmatch(caption)) or table.height < 3:
        return
    if (_numbers_or_text(table.column(first)) == table.column(first)[-1]).sum() > 1:
        return
    columns = [_numbers_or_text(table.column(j)) for j, cell in ends if not is_missing(cell)]
    for mark in _GRAMMAR if columns else ():
        numbers = _matrix(columns, mark)[0]
        above, last = numbers[:, :-1], numbers[:, -1]
        with np.errstate(all="ignore"):
            sums = np.nansum(above, axis=1)
            counts = np.isfinite(above).sum(axis=1) if found["mean"] else 1
            if np.isclose(sums / counts, last, rtol=1e-3, atol=0.005).all():
                raise InputError(
                    f"{table.origin} ends with a {caption!r} row that sums up the rows above it; "
                    "remove it, or choose the rows with --rows"
                )


def _numbers_or_text(cells: Column) -> Column:
    """An array of numbers, or else a Polars series of strings."""
    if isinstance(cells, np.ndarray) and cells.dtype != object:
        return cells
    import polars as pl

    return (
        pl.Series(cells.tolist(), dtype=pl.String)
        if isinstance(cells, np.ndarray)
        else cells.cast(str)
    )


def _joined(columns: Sequence[Any]) -> "pl.Series":
    import polars as pl

    joined: pl.Series = pl.concat(columns, rechunk=len(columns[0]) < 1000)
    return joined


def _matrix(columns: Sequence[Column], mark: str) -> _Parsed:
    """What `_numbers` finds, with a row for each column."""
    shape = (len(columns), len(columns[0]) if columns else 0)
    values, words, long = np.empty(shape), np.empty(shape, np.bool_), np.empty(shape, np.bool_)

    def fill(batch: list[int]) -> None:
        cells = _joined([columns[k] for k in batch]) if len(batch) > 1 else columns[batch[0]]
        parts = (part.reshape(len(batch), -1) for part in _numbers(cells, mark))
        values[batch], words[batch], long[batch] = parts

    # Each call to Polars has a fixed cost, so short columns are parsed end to end.
    texts = [k for k, cells in enumerate(columns) if not isinstance(cells, np.ndarray)]
    step = 2**17 // (shape[1] + 1) + 1
    list(in_threads(fill, [texts[start : start + step] for start in range(0, len(texts), step)]))
    for k in set(range(len(columns))) - set(texts):
        fill([k])
    return values, words, long


def _numbers(cells: Column, mark: str) -> _Parsed:
    """Each cell's number or NaN, which cells are words, and which may have been rounded."""
    words = np.zeros(len(cells), np.bool_)
    if isinstance(cells, np.ndarray):
        values = cells.astype(np.float64)
        values[np.isnan(values)] = np.nan  # A digest needs one bit pattern for NaN.
        return values, words, np.abs(values) >= 2**53 if cells.dtype.kind in "iu" else words
    plain = cells if mark == "." else cells.str.replace_many([".", ","], ["?", "."])
    parsed = plain.cast(float, strict=False)
    if parsed.has_nulls():
        parsed = plain.str.strip_chars().cast(float, strict=False)
    values = parsed.to_numpy(writable=True)
    if len(odd := np.flatnonzero(~np.isfinite(values))):
        spellings, codes = coded(cells[odd])
        values[odd] = np.array([float(_plain(cell, mark)) for cell in spellings])[codes]
        missing = np.array([is_missing(cell) for cell in spellings])[codes]
        words[odd] = np.isnan(values[odd]) & ~missing
    long = cells.str.len_bytes().to_numpy() > _EXACT_DIGITS
    if len(tiny := np.flatnonzero(np.abs(values) < 1e-300)):
        long[tiny] |= cells[tiny].str.contains("[1-9]").to_numpy()
    return values, words, long


def _plain(cell: str, mark: str) -> str:
    """The cell as programs write numbers, or "nan"."""
    cell = cell.strip()
    if _GRAMMAR[mark].fullmatch(cell):
        return cell.translate(_PLAIN[mark])
    return _TRUTH.get(cell.lower(), "nan")


def _is_text(cells: Column, values: NDArray[np.float64], words: NDArray[np.bool_]) -> bool:
    """Whether a column is categories, rather than amounts such as 7 or 5% with stray words.

    Words must fill at least half of its cells, and many different amounts may not outnumber them.
    """
    if isinstance(cells, np.ndarray) or not words.any():
        return False
    amounts = cells.str.contains(_AMOUNT).to_numpy()
    text = words & ~amounts
    few = cells.filter(amounts).n_unique() <= max(20, cells.filter(text).n_unique())
    return few and bool(2 * text.sum() >= (words | ~np.isnan(values)).sum())


def _categories(cells: Column, levels: Levels) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    """Each cell's place among the levels: one past the last if it is new, and NaN if missing."""
    spellings, codes = coded(cells)
    levels = tuple(values_among(spellings)) if levels is None else levels
    places = {label_key(level): place for place, level in enumerate(levels)}
    found = [np.nan if is_missing(c) else places.get(label_key(c), len(levels)) for c in spellings]
    return np.array(found, np.float64)[codes], levels


def _rounded_together(cells: Column, values: Any, mark: str) -> tuple[int, int] | None:
    """Two rows whose different numbers became one float. A class could not tell them apart."""
    ordered = np.sort(values)
    rows = np.flatnonzero(np.isin(values, ordered[1:][ordered[1:] == ordered[:-1]]))
    if not isinstance(cells, np.ndarray):
        rows = rows[cells[rows].is_first_distinct().to_numpy()]
    first: dict[float, tuple[Any, str]] = {}
    for row, cell, value in zip(rows, map(str, cells[rows]), values[rows].tolist(), strict=True):
        twin, other = first.setdefault(value, (row, cell))
        if cell != other and Decimal(_plain(cell, mark)) != Decimal(_plain(other, mark)):
            return twin, int(row)
    return None
