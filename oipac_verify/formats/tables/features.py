"""Cells that hold features: numbers, and on request categories and missing values."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oipac_verify.errors import LimitError
from oipac_verify.formats.tables.cells import Distinct, blocks
from oipac_verify.formats.tables.labels import values_among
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
_DIGITS = r"([.,]?[0-9][0-9.,'’\s]*(e[-+−]?[0-9]+)?|inf(inity)?)"
_AMOUNT = rf"^[-+−\p{{Sc}}\s]*(?i:{_DIGITS})[%\p{{Sc}}\s]*$"
"""A number, perhaps written as in 5% or $5."""

_UNIT = r"(\s[^\s0-9]+|[a-zµμ°][^\s0-9]{0,3}|\W*)"
_DECIMAL = r"^\s*([A-Z]{1,3}[\p{Sc}\s])?\W*[0-9][0-9.,]*[.,][0-9]+[A-Z]{0,2}\s*$"
_MEASURE = rf"^[^\w#]*(?i:{_DIGITS}){_UNIT}\s*$|{_DECIMAL}"
"""An amount, or a number as in 5 kg, 5kg, (5), <5, USD 5.20 or 5.2K; but no code, as 5B or E5.2."""

_INFINITE = re.compile(r"[-+]?(inf(inity)?|[0-9.]+e\+?[0-9]+|[0-9]+)", re.IGNORECASE)
_FRACTION = re.compile(r"^[-+ ]*[0-9]*\.0*[1-9][0-9]* *$")

_POWERS = np.array([float(10**i) for i in range(23)])
"""The powers of ten that a float holds exactly."""

_FEWEST_IDENTIFIED = 10
"""In a shorter table, a column may well count up or differ in every row by chance."""


def read_points(
    table: Table,
    columns: Sequence[int],
    rows: NDArray[np.int64],
    *,
    gaps: bool = False,
    text: bool = False,
) -> tuple[NDArray[np.float64], tuple[Levels, ...]]:
    """The matrix of these columns and rows, and each column's levels. Bad columns are rejected.

    With `gaps` the columns may have missing values, and with `text` they may hold categories.
    """
    if len(columns) * table.height > MAX_NUMBERS:
        raise LimitError(f"{table.origin} is past the limit of {MAX_NUMBERS:,} numbers")
    whole = len(rows) == table.height

    def cells_of(j: int) -> pl.Series:
        return table.column(j) if whole else table.column(j)[rows]

    def is_text(j: int, mark: str) -> bool:
        return j in table.categories or _is_text(cells_of(j), numbers(cells_of(j), mark))

    # The columns are sorted so that a certificate cannot steer the mark by their order.
    mark = decimal_mark(table, sorted(columns), is_text if text else None)
    points, levels = np.empty((len(columns), len(rows))), list[Levels]([None] * len(columns))
    for places, block in blocks(table, columns):
        starts = np.arange(len(places))[:, None] * table.height
        block = _written_out(block if whole else block[(starts + rows).ravel()])
        longest = block.str.len_bytes().to_numpy().max() if block.dtype == pl.String else 0
        points[places] = matrix = numbers(block, mark).reshape(len(places), -1)
        # Short cells that gave ordinary numbers need no second look.
        is_plain = np.isfinite(matrix) & ~_may_be_rounded(matrix, longest)
        for k, plain in zip(places, is_plain, strict=True):
            j, values = columns[k], points[k]
            if plain.all() and j not in table.categories:
                continue
            cells = cells_of(j)
            if text and (j in table.categories or _is_text(cells, values)):
                distinct = Distinct(cells)
                levels[k] = names = tuple(values_among(distinct.spellings()))
                points[k] = places_among(names, distinct)
            elif (bad := np.isinf(values) if gaps else ~np.isfinite(values)).any():
                row = int(bad.argmax())
                table.reject(j, rows[row], _problem(str(cells[row]).strip(), mark, text=text))
            elif twins := _rounded_together(cells, values, mark, longest):
                problem = (
                    f"and the number in row {rows[twins[0]] + 1} differ only past the "
                    f"{_EXACT_DIGITS} digits that are kept; round or shift the column, or leave it "
                    "out with --ignore"
                )
                table.reject(j, rows[twins[1]], problem)
    points += 0.0  # This turns −0 into 0.
    return points.T, tuple(levels)


def restore_decimals(points: NDArray[np.float64]) -> None:
    """Replace each 32-bit rounding of a decimal of up to six digits by that decimal.

    A run cuts at values of its table. If 0.7 were fitted, and came back as the 0.699999988 of a
    32-bit float, then every row at that value would fall on the other side of the cut.

    >>> points = np.float32([[0.7, 1 / 3]]).astype(float)
    >>> restore_decimals(points)
    >>> points.tolist()
    [[0.7, 0.3333333432674408]]
    """
    for start in range(0, points.shape[1], step := 2**20 // len(points) + 1):
        part = points[:, start : start + step]
        with np.errstate(over="ignore"):
            narrow = (part.astype(np.float32) == part) & (np.rint(part) != part)
        values = part[narrow]
        # A scale brings six digits before the decimal mark.
        scales = _POWERS[(-1e5 / _POWERS[:-1]).searchsorted(-np.abs(values))]
        decimals = np.rint(values * scales) / scales
        part[narrow] = np.where(decimals.astype(np.float32) == values, decimals, values)


def places_among(levels: Sequence[str], cells: Distinct) -> NDArray[np.float64]:
    """Each cell's place among the levels: one past the last if it is new, and NaN if missing."""
    places, new = {label_key(level): place for place, level in enumerate(levels)}, len(levels)
    found = [np.nan if is_missing(c) else places.get(label_key(c), new) for c in cells.spellings()]
    return cells.replaced(found, pl.Float64)


def _written_out(cells: pl.Series) -> pl.Series:
    """The cells, with text that is held as codes turned into plain text."""
    return cells.cast(str) if isinstance(cells.dtype, pl.Enum | pl.Categorical) else cells


def numbers(cells: pl.Series, mark: str) -> NDArray[np.float64]:
    """The cells as numbers with this decimal mark. A missing value is NaN; a word is infinite."""

    def cast(cells: pl.Series) -> NDArray[np.float64]:
        if mark == ",":
            cells = cells.str.replace_many([".", ","], ["?", "."])
        # Polars converts a frame on all cores, but a series on one.
        return cells.to_frame().cast(pl.Float64, strict=False).to_series().to_numpy(writable=True)

    if (cells := _written_out(cells)).dtype != pl.String:
        return cells.cast(pl.Float64).to_numpy(writable=True)
    # Polars reads the plain numbers, and then the padded ones. Few different cells are left.
    values = cast(cells)
    if len(odd := np.flatnonzero(~np.isfinite(values))):
        values[odd] = cast(cells[odd].str.strip_chars())
        if len(odd := odd[~np.isfinite(values[odd])]):
            rest = Distinct(cells[odd])
            found = [float(_plain(cell, mark)) for cell in rest.spellings()]
            values[odd] = rest.replaced(found, pl.Float64)
    return values


def _plain(cell: str, mark: str) -> str:
    """The cell as programs write numbers; "nan" if it is missing, and "inf" if it is a word."""
    cell = cell.strip()
    if _GRAMMAR[mark].fullmatch(cell):
        return cell.translate(_PLAIN[mark])
    return "nan" if is_missing(cell) else TRUTH.get(cell.lower(), "inf")


def decimal_mark(
    table: Table, columns: Sequence[int], is_text: Callable[[int, str], bool] | None = None
) -> str:
    """The mark that some cell can only be read with. Cells that disagree are rejected later.

    A column has no say if `is_text` holds of it and of the mark that it suggests.
    """
    if table.decimal:
        return table.decimal
    # Where commas do not separate the cells, 1.250 may well be a thousand and more.
    doubtful, doubt = "[.,]" if table.separator in (";", "\t", "|") else ",", None

    def firsts(found: pl.Series, places: list[int]) -> Iterator[tuple[int, int, str]]:
        """The column, row and likely mark of each column's first, among these cells of a block."""
        for cell in found.filter((found // table.height).is_first_distinct()):
            j, row = columns[places[cell // table.height]], cell % table.height
            mark = "." if _GRAMMAR["."].fullmatch(table.column(j)[row]) else ","
            if not (is_text and is_text(j, mark)):
                yield j, row, mark

    for places, block in blocks(table, columns):
        # The cell that settles it is mostly among the first, which spares us the others.
        for cells in () if block.dtype.is_numeric() else (block[:100], block):
            marked = cells.cast(str).str.contains_any([".", ","]).arg_true()
            texts = cells[marked].cast(str)
            point, comma = (texts.str.contains(form.pattern) for form in _GRAMMAR.values())
            for _, _, mark in firsts(marked.filter(point != comma), places):
                return mark
            both = marked.filter(point & texts.str.contains(doubtful))
            doubt = doubt or next(firsts(both, places), None)
    if doubt:
        problem = "could have a decimal mark or a thousands mark; settle it with --decimal"
        table.reject(*doubt[:2], problem)
    return "."


def _problem(cell: str, mark: str, *, text: bool) -> str:
    if is_missing(cell):
        return "is a missing value; fill it in, or leave it out with --rows or --ignore"
    if _INFINITE.fullmatch(cell):
        return "is not a finite number; correct it, or leave the row out with --rows"
    if any(form.fullmatch(cell) for form in _GRAMMAR.values()):
        return f"is not a number with the mark {mark!r}; use one decimal mark throughout"
    other = "list it in --categories" if text else "name it with --label"
    return f"is not a number; correct it, or leave the column out with --ignore, or {other}"


def _is_text(cells: pl.Series, values: NDArray[np.float64]) -> bool:
    """Whether a column is categories, rather than amounts such as 7 or 5% with stray words.

    Words must fill at least half of its cells. A few different measures, such as "36 months" and
    "60 months", may be categories, but many may not outnumber the other words.
    """
    if not np.isinf(values).any() or cells.dtype.is_numeric():
        return False
    counted = cells.cast(str).filter(~np.isnan(values)).rename("cell").value_counts()
    texts, counts = counted["cell"], counted["count"]
    is_word = ~texts.str.contains(_AMOUNT) & ~texts.str.contains(r"(?i)^\s*(true|false)\s*$")
    measures = texts.str.contains(_MEASURE).sum()
    return (
        measures <= max(20, len(texts) - measures)
        and 2 * counts.filter(is_word).sum() >= counts.sum()
    )


def _may_be_rounded(values: NDArray[np.float64], longest: int) -> NDArray[np.bool_]:
    """Which values could stand for two different numbers, if no cell is longer than this."""
    if len("1e-400") <= longest <= _EXACT_DIGITS:
        return (values < 1e-300) & (values > -1e-300)
    return np.full(values.shape, longest > _EXACT_DIGITS)


def _rounded_together(
    cells: pl.Series, values: NDArray[np.float64], mark: str, longest: int
) -> tuple[int, int] | None:
    """Two rows whose different numbers became one float. A class could not tell them apart."""
    ordered = np.sort(values[_may_be_rounded(values, longest)])
    if not len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        return None
    rows = np.flatnonzero(np.isin(values, repeated))
    rows = rows[cells[rows].is_first_distinct().to_numpy()]
    first: dict[float, tuple[int, str]] = {}
    for row, cell, value in zip(rows.tolist(), cells[rows], values[rows].tolist(), strict=True):
        twin, other = first.setdefault(value, (row, cell))
        if cell != other and Decimal(_plain(cell, mark)) != Decimal(_plain(other, mark)):
            return twin, row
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
    """Whether a column "counts" the rows in integers, or "names" each with another word."""
    # The first rows rule out most columns, which spares them from being read twice.
    head = cells.slice(0, 20).to_list()
    if len(set(head)) < len(head) or any(_FRACTION.match(str(cell)) for cell in head):
        return None
    if not cells.dtype.is_numeric():
        cells = cells.cast(str)
        if 2 * cells.str.contains(_MEASURE).sum() < len(cells):
            unique = cells.str.strip_chars().n_unique() == len(cells)
            return "names" if unique and not cells.str.contains(_FRACTION.pattern).any() else None
    values = np.sort(numbers(cells, "."))
    if not (np.isfinite(values).all() and (values % 1 == 0).all() and np.diff(values).all()):
        return None
    # A counter skips the rows that were dropped. Independent draws from so few integers would all
    # differ with a chance below exp(−n(n − 1)/(2·span)), which is here at most exp(−20).
    n, span = len(values), values[-1] - values[0] + 1
    return "counts" if span <= max(n, n * (n - 1) / 40) else None
