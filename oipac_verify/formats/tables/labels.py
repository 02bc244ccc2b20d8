"""Cells that hold one of a few values: labels, predictions, groups and categories."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.record import NUMBER, NotInTableError, listed
from oipac_verify.formats.tables.record import label_key as label_key
from oipac_verify.formats.tables.table import Table, is_missing

if TYPE_CHECKING:
    import polars as pl

Signs: TypeAlias = tuple[tuple[str, ...], tuple[str, ...]]
"""The label values that mean +1, and those that mean −1."""

MAX_CLASSES = 10_000
"""Different cells among the labels, among the predictions, or among the groups."""

_POSITIVE = frozenset(["yes", "y", "t", "+", "pos", "positive", "pass", "present", "on"])
_NEGATIVE = frozenset(["no", "n", "f", "-", "neg", "negative", "fail", "absent", "off", "none"])
_NEGATION = re.compile(r"(not?|non)[ _-]")


def coded(cells: "pl.Series") -> tuple[list[str], NDArray[Any]]:
    """The different cells of a column, without outer spaces, and which of them each row holds."""
    # Most columns hold two values, which comparisons find ten times as fast as hashing does.
    is_second = cells != cells[:1]
    distinct = cells[[0, is_second.arg_max() or 0]]
    if (cells == distinct[1:]).sum() == is_second.sum():
        codes = is_second.to_numpy().view(np.uint8)
    else:
        distinct = cells.unique()
        codes = cells.replace_strict(distinct, distinct.arg_unique().shrink_dtype()).to_numpy()
    return [str(cell).strip() for cell in distinct.to_numpy()], codes


def values_among(spellings: Iterable[str], named: Iterable[Any] = ()) -> list[str]:
    """One spelling of each value, from negative to positive.

    A mark for a missing value, such as NA, is a value only if the user `named` it.
    """
    kept, values = set(map(label_key, named)), {}
    for spelling in sorted(spellings, reverse=True):
        key = label_key(spelling)
        if key in kept or not is_missing(spelling):
            values[key] = key if NUMBER.fullmatch(spelling.lower().replace(",", ".")) else spelling
    return sorted(values.values(), key=_rank)


def _rank(value: str) -> tuple[int, Decimal, str]:
    """Order values from negative to positive: by meaning, by number, then alphabetically."""
    key = label_key(value)
    if NUMBER.fullmatch(key):
        return (0 if Decimal(key) > 0 else -1), Decimal(key), ""
    negative = key in _NEGATIVE or _NEGATION.match(key) is not None
    return (key in _POSITIVE) - negative, Decimal(0), key


def split_values(values: Sequence[str], positive: Iterable[Any] | None, place: str) -> Signs:
    """Divide the values as the user says, or else by their order."""
    keys = [label_key(value) for value in values]
    if positive is None:
        lone_negative = len(values) == 1 and _rank(values[0])[0] < 0
        chosen = set() if lone_negative else set(keys[-1:])
    else:
        chosen = set(map(label_key, positive))
        if absent := sorted(chosen - set(keys)):
            raise NotInTableError(
                f"{place}: the positive label {listed(absent)} does not occur; "
                f"the values are {listed(values)}"
            )
        if len(keys) > 1 and len(chosen) in (0, len(keys)):
            raise InputError(f"{place}: --positive must take some of {listed(values)}, not all")
    return (
        tuple(value for value, key in zip(values, keys, strict=True) if key in chosen),
        tuple(value for value, key in zip(values, keys, strict=True) if key not in chosen),
    )


class LabelCells:
    """Columns that share their values. `codes[k, row]` is a cell's place among the `spellings`."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table, self.columns = table, columns
        cells = [table.column(j) for j in columns]
        self.spellings, codes = coded(end_to_end(cells)) if cells else ([], np.empty(0, np.uint8))
        self.codes = codes.reshape(len(columns), table.height)
        if len(self.spellings) > MAX_CLASSES:
            counts = [column.n_unique() for column in cells]
            for j, count in zip(columns, counts, strict=True):
                if count >= min(max(counts), MAX_CLASSES):
                    fix = "choose another column, or leave this one out with --ignore"
                    table.reject(j, 0, f"is one of too many different values to be labels; {fix}")
            table.raise_faults()

    def values(self, positive: Sequence[Any]) -> list[str]:
        """The label values. If all are `positive`, a lone mark such as NA is the other class."""
        values = values_among(self.spellings, positive)
        marks = set(map(label_key, self.spellings)) - set(map(label_key, values))
        all_named = positive and set(map(label_key, values)) <= set(map(label_key, positive))
        if all_named and len(marks) == 1 and not marks & {"", "nan", "<na>"}:
            return values_among(self.spellings, [*positive, *marks])
        return values

    def refuse_third(self, values: Sequence[str]) -> None:
        """Name the first cell that holds a third of these values."""
        codes = self.codes.ravel()
        met, keys = set(), set(map(label_key, values))
        for place in np.sort(np.unique(codes, return_index=True)[1]):
            met |= {label_key(self.spellings[codes[place]])} & keys
            if len(met) > 2:
                break
        k, row = divmod(int(place), self.table.height)
        hint = "" if self.table.has_header else " (if row 1 is names, say --header)"
        fix = f"correct it, or say which values mean +1 with --positive{hint}"
        self.table.reject(self.columns[k], row, f"is a third label, among {listed(values)}; {fix}")
        self.table.raise_faults()

    def translated(self, meaning: Mapping[str, int], rows: NDArray[np.int64]) -> NDArray[Any]:
        """What each cell of these rows means. A column with any other cell is rejected."""
        unknown = -2
        by_key = {label_key(value): number for value, number in meaning.items()}
        kind = np.int8 if max(meaning.values(), default=0) < 128 else np.int32
        lookup = np.array([by_key.get(label_key(cell), unknown) for cell in self.spellings], kind)
        matrix = np.empty((len(self.columns), len(rows)), kind)
        for j, codes, column in zip(self.columns, self.codes, matrix, strict=True):
            chosen = codes if len(rows) == len(codes) else codes[rows]
            if len(lookup) == 2:  # This is the same as below, in a tenth of the time.
                column[:] = lookup[0] * (chosen == 0) + lookup[1] * (chosen == 1)
            else:
                column[:] = lookup.take(chosen)
            if column.min() == unknown:
                row = rows[column.argmin()]
                problem = (
                    "is a missing value; fill it in, or leave the row out with --rows"
                    if is_missing(self.spellings[codes[row]])
                    else f"is none of the labels {listed(meaning)}; write predictions as the "
                    "labels are written, or leave the column out with --ignore"
                )
                self.table.reject(j, row, problem)
        return matrix.T


def end_to_end(columns: Sequence["pl.Series"]) -> "pl.Series":
    """Columns as one. Each call to Polars has a fixed cost, and a table may be very wide."""
    import polars as pl

    kinds = {cells.dtype for cells in columns}
    if len(kinds) > 1:
        common = float if all(kind.is_numeric() or kind == pl.Boolean for kind in kinds) else str
        columns = [cells.cast(common) for cells in columns]
    return pl.concat(columns)
