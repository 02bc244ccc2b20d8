"""Cells that hold features: numbers, and on request categories and missing values."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.labels import label_key, values_among
from oipac_verify.formats.tables.table import Column, Levels, Table, coded, is_missing

if TYPE_CHECKING:
    import polars as pl

MAX_NUMBERS = 10**8
"""Rows times feature columns."""

_FEWEST_IDENTIFIED = 10
"""In a shorter table, a column may well count up or differ in every row by chance."""

_EXACT_DIGITS = 15
"""Decimals this short are different floats if they differ, unless they underflow."""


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
_AMOUNT = r"^[-+−$€£\s]*[.,]?[0-9][0-9.,'’\s]*([eE][-+−]?[0-9]+)?[%$€£\s]*$"
_INFINITE = re.compile(r"[-+]?(inf(inity)?|[0-9.]+e\+?[0-9]+|[0-9]+)", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|average|mean):?", re.IGNORECASE)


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
        points, found = np.empty((len(self.cells), len(rows))), []
        for k, (j, column) in enumerate(self.cells.items()):
            cells = column if len(rows) == len(column) else column[rows]
            known = None if levels is None else levels[k]
            declared = levels is None and self.mixed and j in self.table.categories
            if known is None and not declared:
                points[k], words = _numbers(cells, self.mark)
                declared = levels is None and self.mixed and _is_text(cells, points[k], words)
                if not declared:
                    self._check(j, rows, cells, points[k], words)
            if known is not None or declared:
                points[k], known = _categories(cells, known)
            found.append(known)
        return np.add(points.T, 0.0, order="C"), tuple(found)  # Adding zero turns −0 into 0.

    def _decimal_mark(self) -> str:
        """The mark that some cell, in any row, can only be read with."""
        # Where commas do not separate the cells, 1.250 may well be a thousand and more.
        doubtful = "[.,]" if self.table.separator in (";", "\t", "|") else ","
        proof: dict[str, str] = {}
        doubt = None
        # One cell settles the mark, and it is mostly near the top. Any that disagrees is refused.
        for height in (50, self.table.height):
            for j, column in self.cells.items():
                if isinstance(column, np.ndarray):
                    continue
                cells = column[:height]
                point, comma = (cells.str.contains(form.pattern) for form in _GRAMMAR.values())
                for mark, only in ((".", point & ~comma), (",", comma & ~point)):
                    if mark not in proof and only.any():
                        proof[mark] = self.table.fault(j, only.arg_true()[0], f"has {mark!r}")
                if not proof and (both := point & comma & cells.str.contains(doubtful)).any():
                    doubt = doubt or self.table.fault(j, both.arg_true()[0], "could have")
                if proof and self.table.height > 1000:
                    return next(iter(proof))
        if len(proof) == 2:
            raise InputError(f"{proof[',']}, but {proof['.']}; use one decimal mark throughout")
        if doubt and not proof:
            raise InputError(
                f"{doubt} a decimal mark or a thousands mark; say which mark is the decimal one "
                "with --decimal '.' or --decimal ','"
            )
        return next(iter(proof), ".")

    def _check(
        self, j: int, rows: NDArray[np.int64], cells: Column, values: Any, words: NDArray[np.bool_]
    ) -> None:
        bad = words | (np.isinf(values) if self.mixed else ~np.isfinite(values))
        if bad.any():
            cell = str(cells[first := int(bad.argmax())]).strip()
            other = "say that it holds --categories" if self.mixed else "name it with --label"
            if is_missing(cell):
                problem = "is a missing value; fill it in, or leave it out with --rows or --ignore"
            elif _INFINITE.fullmatch(cell):
                problem = "is not a finite number; correct it, or leave the row out with --rows"
            else:
                problem = (
                    f"is not a number with {self.mark!r} as its decimal mark; correct it, "
                    f"leave the column out with --ignore, or {other}"
                )
            self.faults.append(self.table.fault(j, rows[first], problem))
        elif twins := _rounded_together(cells, values, self.mark):
            problem = (
                f"and the number in row {rows[twins[0]] + 1} differ only past the {_EXACT_DIGITS} "
                "digits that are kept; round or shift the column, or leave it out with --ignore"
            )
            self.faults.append(self.table.fault(j, rows[twins[1]], problem))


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
    if len(set(column[:50].tolist() if isinstance(column, np.ndarray) else column[:50])) < min(
        50, len(column)
    ):
        return None
    cells = _numbers_or_text(column)
    if not isinstance(cells, np.ndarray):
        # The first test spares most columns of measurements from being read twice.
        if any(part.str.contains(r"^[-+\s]*\d*[.,]\d*[1-9]").any() for part in (cells[:50], cells)):
            return None
        if 2 * cells.str.contains(_AMOUNT).sum() < len(cells):
            return "names" if cells.str.strip_chars().n_unique() == len(cells) else None
    values = _numbers(cells, ".")[0]
    if values.max() != values.min() + len(values) - 1 or not values.min().is_integer():
        return None
    return "counts" if (np.diff(np.sort(values)) == 1).all() else None


def refuse_summary(table: Table) -> None:
    """Refuse a last row that is captioned as a total or a mean, and whose numbers bear that out."""
    cells = (str(table.column(j)[-1]).strip() for j in range(len(table.names)))
    caption = next(filter(None, cells), "")
    if not _SUMMARY.fullmatch(caption) or table.height < 3:
        return
    columns = [_numbers_or_text(table.column(j)) for j in range(len(table.names))]
    for mark in _GRAMMAR:
        numbers = [v for v, _ in (_numbers(cells, mark) for cells in columns) if np.isfinite(v[-1])]
        with np.errstate(over="ignore", invalid="ignore"):
            sums = [(v[-1], np.nansum(v[:-1]), np.isfinite(v[:-1]).sum() or 1) for v in numbers]
            if sums and all(np.isclose([s, s / n], last, rtol=0.02).any() for last, s, n in sums):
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


def _numbers(cells: Column, mark: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each cell's number or NaN, and which cells are neither a number nor a missing value."""
    words = np.zeros(len(cells), np.bool_)
    if isinstance(cells, np.ndarray):
        return np.where(cells == cells, cells, np.nan).astype(np.float64, copy=False), words
    plain = cells if mark == "." else cells.str.replace_many([".", ","], ["?", "."])
    plain = plain.str.strip_chars() if cells[0] != cells[0].strip() else plain
    values = plain.cast(float, strict=False).to_numpy(writable=True)
    if len(odd := np.flatnonzero(~np.isfinite(values))):
        spellings, codes = coded(cells[odd])
        values[odd] = np.array([float(_plain(cell, mark)) for cell in spellings])[codes]
        missing = np.array([is_missing(cell) for cell in spellings])[codes]
        words[odd] = np.isnan(values[odd]) & ~missing
    return values, words


def _plain(cell: str, mark: str) -> str:
    """The cell as programs write numbers, or "nan"."""
    cell = cell.strip()
    if _GRAMMAR[mark].fullmatch(cell):
        return cell.translate(_PLAIN[mark])
    return _TRUTH.get(cell.lower(), "nan")


def _is_text(cells: Column, values: NDArray[np.float64], words: NDArray[np.bool_]) -> bool:
    """Whether at least half of the cells that are filled are words, and not amounts such as 5%."""
    if isinstance(cells, np.ndarray) or not words.any():
        return False
    text = words & ~cells.str.contains(_AMOUNT).to_numpy()
    return bool(2 * text.sum() >= (words | ~np.isnan(values)).sum())


def _categories(cells: Column, levels: Levels) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    """Each cell's place among the levels: one past the last if it is new, and NaN if missing."""
    spellings, codes = coded(cells)
    levels = tuple(values_among(spellings)) if levels is None else levels
    places = {label_key(level): place for place, level in enumerate(levels)}
    found = [np.nan if is_missing(c) else places.get(label_key(c), len(levels)) for c in spellings]
    return np.array(found, np.float64)[codes], levels


def _rounded_together(cells: Column, values: Any, mark: str) -> tuple[int, int] | None:
    """Two rows whose different numbers became one float. A class could not tell them apart."""
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind not in "iu" or np.abs(values).max() < 2**53:
            return None
    elif not _may_round(cells, values):
        return None
    first: dict[float, tuple[int, str]] = {}
    for row, (cell, value) in enumerate(zip(map(str, cells), values.tolist(), strict=True)):
        twin, other = first.setdefault(value, (row, cell))
        if cell != other and Decimal(_plain(cell, mark)) != Decimal(_plain(other, mark)):
            return twin, row
    return None


def _may_round(cells: "pl.Series", values: NDArray[np.float64]) -> bool:
    """A quick test that is false only if no two different cells became one float."""
    tiny = np.flatnonzero(np.abs(values) < 1e-300)
    if not (
        (cells.str.len_bytes() > _EXACT_DIGITS).any() or cells[tiny].str.contains("[1-9]").any()
    ):
        return False
    numbers = ~np.isnan(values)
    distinct = len(np.unique(values[numbers]))
    return bool(distinct < numbers.sum() and distinct < cells.filter(numbers).n_unique())
