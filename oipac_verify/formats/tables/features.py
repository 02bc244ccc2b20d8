"""Cells that hold numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.table import Column, Table, is_missing, joined

__all__ = ["NumberCells"]

MAX_NUMBERS = 10**8
"""Rows times feature columns."""

_SHORT = 1000
"""On fewer cells, Polars spends longer starting an operation than Python does finishing it."""

_EXACT_DIGITS = 15
"""Decimals this short are different floats if they differ, unless they underflow."""


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    """Numbers with this decimal mark, whose thousands may be set off by the other or by a space."""
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other}'’ \xa0\u2009\u202f][0-9]{{3}})+"
    digits = rf"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return re.compile(rf"[-+−]?(?:{digits})(?:[eE][-+−]?[0-9]{{1,9}})?")


_GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_PLAIN = {
    ".": str.maketrans("−", "-", ",'’ \xa0\u2009\u202f"),
    ",": str.maketrans("−,", "-.", ".'’ \xa0\u2009\u202f"),
}
_TRUTH = {"true": "1", "false": "0"}
_OTHER_THAN_PLAIN = re.compile(r"[^0-9.eE+\-]")


@dataclass
class NumberCells:
    """The feature columns of a table."""

    table: Table
    columns: Sequence[int]
    blocks: list[list[Column]] = field(default_factory=list)

    def add(self, block: list[Column]) -> None:
        """Take in the next rows."""
        self.blocks.append([block[j] for j in self.columns])
        if len(self.columns) * sum(len(kept[0]) for kept in self.blocks) > MAX_NUMBERS:
            raise LimitError(f"{self.table.origin} is past the limit of {MAX_NUMBERS:,} numbers")

    def numbers(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """The matrix at these rows, counted from 1; InputError names any cell that is no number."""
        columns = [_whole_column(pieces) for pieces in zip(*self.blocks, strict=True)]
        parsed = [_plain_numbers(cells) for cells in columns]
        mark = "."
        if self.table.separator == ";" or any(values is None for values in parsed):
            mark = self._decimal_mark(columns)
        points = np.empty((len(columns), len(rows)))
        for k, (cells, values) in enumerate(zip(columns, parsed, strict=True)):
            if values is None or (mark == "," and _is_text(cells)):
                values = _styled_numbers(cells, mark)
            points[k] = chosen = values if len(rows) == len(values) else values[rows - 1]
            if not np.isfinite(chosen).all():
                row = int(rows[np.isfinite(chosen).argmin()]) - 1
                raise InputError(self._fault(self.columns[k], row, str(cells[row])))
            if _may_collide(cells, values):
                self._check_distinct(self.columns[k], _texts(cells), values, mark, rows)
        return np.add(points.T, 0.0, order="C")  # Adding zero turns −0 into 0.

    def _decimal_mark(self, columns: list[Column]) -> str:
        """The mark that some cell, in any row, can only be read with."""
        proof: dict[str, str] = {}
        doubt = None
        for (j, cells), sign in product(zip(self.columns, columns, strict=True), ".,"):
            for row, cell in _cells_with(sign, cells):
                fits = [mark for mark, form in _GRAMMAR.items() if form.fullmatch(cell.strip())]
                if len(fits) == 1 and fits[0] not in proof:
                    proof[fits[0]] = f"{self.table.place(j, row)} has {cell[:40]!r}"
                if fits == [sign]:
                    # This mark is now chosen or disputed, so a cell that disagrees is refused.
                    break
                if len(fits) == 2 and not doubt and (sign == "," or self.table.separator == ";"):
                    doubt = f"{self.table.place(j, row)}: {cell[:40]!r}"
        if len(proof) == 2:
            raise InputError(f"{proof[',']}, but {proof['.']}; use one decimal mark throughout")
        if doubt and not proof:
            raise InputError(
                f"{doubt} could have a decimal mark or a thousands mark; save the table with "
                "commas between cells, decimal points, and no thousands marks"
            )
        return next(iter(proof), ".")

    def _fault(self, column: int, row: int, cell: str) -> str:
        start = f"{self.table.place(column, row)}: {cell[:40]!r} is"
        if is_missing(cell):
            return f"{start} a missing value; fill it in, or leave it out with --rows or --ignore"
        if re.fullmatch(r"[-+]?(inf(inity)?|[0-9.]+e\+?[0-9]+|[0-9]+)", cell.strip().lower()):
            return f"{start} not a finite number; correct it, or leave the row out with --rows"
        return (
            f"{start} not a number; correct it, or leave the column out with --ignore "
            "(or name it with --label, if it holds the labels)"
        )

    def _check_distinct(
        self,
        column: int,
        cells: list[str],
        values: NDArray[np.float64],
        mark: str,
        rows: NDArray[np.int64],
    ) -> None:
        """Refuse different numbers that became one float, since classes only compare numbers."""
        first: dict[float, int] = {}
        for row, value in zip((rows - 1).tolist(), values[rows - 1].tolist(), strict=True):
            twin = first.setdefault(value, row)
            cell, other = cells[row], cells[twin]
            if cell != other and Decimal(_plain(cell, mark)) != Decimal(_plain(other, mark)):
                raise InputError(
                    f"{self.table.place(column, row)}: {cell[:40]!r} and {other[:40]!r} in row "
                    f"{twin + 1} differ only past the {_EXACT_DIGITS} digits that are kept; "
                    "round or shift the column, or leave it out with --ignore"
                )


def _whole_column(pieces: Sequence[Column]) -> Column:
    if any(map(_is_text, pieces)):
        pieces = [piece if _is_text(piece) else np.array(_texts(piece), object) for piece in pieces]
    cells = joined(pieces)
    return cells if isinstance(cells, np.ndarray) or len(cells) > _SHORT else cells.to_numpy()


def _cells_with(sign: str, cells: Column) -> Iterator[tuple[int, str]]:
    """The row and the text of each cell that holds this character."""
    if not isinstance(cells, np.ndarray):
        return ((row, cells[row]) for row in cells.str.contains(sign, literal=True).arg_true())
    return (
        (row, cell) for row, cell in enumerate(cells if _is_text(cells) else ()) if sign in cell
    )


def _is_text(cells: Column) -> bool:
    return not isinstance(cells, np.ndarray) or cells.dtype == object


def _texts(cells: Column) -> list[str]:
    return list(map(str, cells.tolist())) if isinstance(cells, np.ndarray) else cells.to_list()


def _plain_numbers(cells: Column) -> NDArray[np.float64] | None:
    """The column's values if every cell is a number as programs write them."""
    if not isinstance(cells, np.ndarray):
        values = cells.cast(float, strict=False)
        if values.has_nulls():
            values = cells.str.strip_chars().cast(float, strict=False)
        return None if values.has_nulls() else values.to_numpy()
    # Python's float also takes underscores and other scripts' digits.
    if cells.dtype == object and _OTHER_THAN_PLAIN.search("".join(cells)):
        return None
    try:
        return cells.astype(np.float64)
    except ValueError:
        return None


def _plain(cell: str, mark: str) -> str:
    """The cell as programs write numbers, or "nan"."""
    cell = cell.strip()
    if _GRAMMAR[mark].fullmatch(cell):
        return cell.translate(_PLAIN[mark])
    return _TRUTH.get(cell.lower(), "nan")


def _styled_numbers(cells: Column, mark: str) -> NDArray[np.float64]:
    if mark == "," and not isinstance(cells, np.ndarray) and not any(_cells_with(".", cells)):
        plain = _plain_numbers(cells.str.replace(",", ".", literal=True))
        if plain is not None:
            return plain
    texts = _texts(cells)
    values = {cell: float(_plain(cell, mark)) for cell in set(texts)}
    return np.fromiter(map(values.__getitem__, texts), np.float64, len(texts))


def _may_collide(cells: Column, values: NDArray[np.float64]) -> bool:
    """A quick test that is false only if no two different cells became one float."""
    if not isinstance(cells, np.ndarray):
        long = (cells.str.len_bytes() > _EXACT_DIGITS).any()
        zeros = np.abs(values) < 1e-300
        tiny = zeros.any() and cells.filter(zeros).str.contains("[1-9]").any()
        return bool(long or tiny) and cells.n_unique() > len(np.unique(values))
    if cells.dtype == object:
        return len(set(cells)) > len(set(values.tolist()))
    return cells.dtype.kind in "iu" and bool(np.abs(values).max() >= 2**53)
