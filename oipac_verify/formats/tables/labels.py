"""Cells that hold label values, in a label column or in columns of predictions."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.table import (
    NotInTableError,
    Table,
    coded,
    is_missing,
    listed,
    refuse,
)

MAX_CLASSES = 10_000
"""Different cells in one column of labels, predictions or groups."""

_NUMBER = re.compile(r"[-+]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})(e[-+]?[0-9]{1,2})?")
_TRUTH = {"true": "1", "false": "0"}
_POSITIVE = frozenset(["yes", "y", "t", "+", "pos", "positive", "pass", "present", "on"])
_NEGATIVE = frozenset(["no", "n", "f", "-", "neg", "negative", "fail", "absent", "off", "none"])
_NEGATION = re.compile(r"(not?|non)[ _-]")


def label_key(value: object) -> str:
    """What all spellings of one label value share.

    >>> [label_key(value) for value in (" Yes", "+1", "1,0", True, -0.0, "'10'")]
    ['yes', '1', '1', '1', '0', '10']
    """
    text = unicodedata.normalize("NFKC", str(value)).strip().casefold().replace("−", "-")
    if len(text) > 2 and text[0] == text[-1] == "'":
        text = text[1:-1]
    # "1,000" could be a thousand, so only a comma that cannot group digits is a decimal mark.
    number = re.sub(r",(?![0-9]{3}\Z)", ".", text)
    if not _NUMBER.fullmatch(number):
        return _TRUTH.get(text, text)
    plain = f"{Decimal(number):f}" if Decimal(number) else "0"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def values_among(spellings: Iterable[str], named: Iterable[Any] = ()) -> list[str]:
    """One spelling of each value, from negative to positive.

    A mark for a missing value, such as NA, is a value only if the user `named` it.
    """
    kept, values = set(map(label_key, named)), {}
    for spelling in sorted(spellings, reverse=True):
        key = label_key(spelling)
        if key in kept or not is_missing(spelling):
            values[key] = key if _NUMBER.fullmatch(spelling.lower().replace(",", ".")) else spelling
    return sorted(values.values(), key=_rank)


def _rank(value: str) -> tuple[int, Decimal, str]:
    """Order values from negative to positive: by meaning, by number, then alphabetically."""
    key = label_key(value)
    if _NUMBER.fullmatch(key):
        return (0 if Decimal(key) > 0 else -1), Decimal(key), ""
    negative = key in _NEGATIVE or _NEGATION.match(key) is not None
    return (key in _POSITIVE) - negative, Decimal(0), key


def split_values(
    values: Sequence[str], positive: Iterable[Any] | None, place: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The values that mean +1 and those that mean −1: as the user says, or else by their order."""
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
    """Some columns of a table, each as its different spellings and the one that each row holds."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table, self.cells = table, {j: coded(table.column(j)) for j in columns}
        self.faults = [
            f"{table.place(j)} has too many different values to be labels, such as "
            f"{listed(spellings[-3:])}; choose another column, or leave this one out with --ignore"
            for j, (spellings, _) in self.cells.items()
            if len(spellings) > MAX_CLASSES
        ]
        refuse(self.faults)

    @property
    def spellings(self) -> set[str]:
        """Every cell that occurs."""
        return {cell for spellings, _ in self.cells.values() for cell in spellings}

    def values(self, positive: Sequence[Any]) -> list[str]:
        """The label values. If all are `positive`, a lone mark such as NA is the other class."""
        values = values_among(self.spellings, positive)
        marks = set(map(label_key, self.spellings)) - set(map(label_key, values))
        all_named = positive and set(map(label_key, values)) <= set(map(label_key, positive))
        if all_named and len(marks) == 1 and not marks & {"", "nan", "<na>"}:
            return values_among(self.spellings, [*positive, *marks])
        return values

    def check_two(self, values: Sequence[str]) -> None:
        """Name the first cell that holds a third value."""
        met, keys = set(), set(map(label_key, values))
        if len(keys) <= 2:
            return
        for j, (spellings, codes) in self.cells.items():
            for row in np.sort(np.unique(codes, return_index=True)[1]):
                met |= {label_key(spellings[codes[row]])} & keys
                if len(met) > 2:
                    hint = "" if self.table.has_header else " (if row 1 is names, say --header)"
                    problem = (
                        f"is a third label, among {listed(values)}; correct it, "
                        f"or say which values mean +1 with --positive{hint}"
                    )
                    raise InputError(self.table.fault(j, row, problem))

    def translated(self, meaning: Mapping[str, int], rows: NDArray[np.int64]) -> NDArray[Any]:
        """What each cell of these rows means. A column with any other cell is added to `faults`."""
        unknown = -2
        by_key = {label_key(value): number for value, number in meaning.items()}
        by_spelling = {cell: by_key.get(label_key(cell), unknown) for cell in self.spellings}
        kind = np.int8 if max(meaning.values(), default=0) < 128 else np.int32
        matrix = np.empty((len(self.cells), len(rows)), kind)
        for column, (j, (spellings, codes)) in zip(matrix, self.cells.items(), strict=True):
            lookup = np.array([by_spelling[cell] for cell in spellings], kind)
            column[:] = lookup.take(codes if len(rows) == len(codes) else codes[rows])
            if column.min() == unknown:
                row = rows[column.argmin()]
                problem = (
                    "is a missing value; fill it in, or leave the row out with --rows"
                    if is_missing(spellings[codes[row]])
                    else f"is none of the labels {listed(meaning)}; write predictions as the "
                    "labels are written, or leave the column out with --ignore"
                )
                self.faults.append(self.table.fault(j, row, problem))
        return matrix.T
