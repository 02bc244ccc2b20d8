"""Cells that hold label values, in a label column or in columns of predictions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.table import (
    Column,
    NotInTableError,
    Table,
    is_missing,
    joined,
    listed,
)

__all__ = ["LabelCells", "Vocabulary", "label_key"]

MAX_SPELLINGS = 200
"""Different cells among the labels, or among all the predictions."""

_NUMBER = re.compile(r"[-+]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})(e[-+]?[0-9]{1,2})?")
_TRUTH = {"true": "1", "false": "0"}
_POSITIVE = frozenset(["yes", "y", "t", "+", "pos", "positive", "pass", "present", "on"])
_NEGATIVE = frozenset(["no", "n", "f", "-", "neg", "negative", "fail", "absent", "off", "none"])
_NEGATION = re.compile(r"(not?|non)[ _-]")


def label_key(value: object) -> str:
    """What all spellings of one label value share.

    >>> [label_key(value) for value in (" Yes", "+1", "1,0", True, -0.0, 10)]
    ['yes', '1', '1', '1', '0', '10']
    """
    text = str(value).strip().casefold().replace("−", "-")
    # "1,000" could be a thousand, so only a comma that cannot group digits is a decimal mark.
    number = re.sub(r",(?![0-9]{3}\Z)", ".", text)
    if not _NUMBER.fullmatch(number):
        return _TRUTH.get(text, text)
    plain = f"{Decimal(number):f}" if Decimal(number) else "0"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


@dataclass(frozen=True)
class Vocabulary:
    """The label values that mean +1 and those that mean −1."""

    positive: tuple[str, ...]
    negative: tuple[str, ...]

    @classmethod
    def split(cls, values: Sequence[str], positive: Iterable[Any] | None, place: str) -> Self:
        """Divide distinct values as the user says, or else (of two at most) by the fixed rule."""
        values = sorted(values, key=_rank)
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
        return cls(
            tuple(value for value, key in zip(values, keys, strict=True) if key in chosen),
            tuple(value for value, key in zip(values, keys, strict=True) if key not in chosen),
        )


def _rank(value: str) -> tuple[int, Decimal, str]:
    """Order values from negative to positive: by meaning, by number, then alphabetically."""
    key = label_key(value)
    if _NUMBER.fullmatch(key):
        return (0 if Decimal(key) > 0 else -1), Decimal(key), ""
    negative = key in _NEGATIVE or _NEGATION.match(key) is not None
    return (key in _POSITIVE) - negative, Decimal(0), key


@dataclass
class LabelCells:
    """Some columns of a table, kept as one byte a cell: the index of its spelling."""

    table: Table
    columns: Sequence[int]
    spellings: dict[str, int] = field(default_factory=dict)
    blocks: list[NDArray[np.uint8]] = field(default_factory=list)
    """Each has a row for each column."""

    def add(self, block: list[Column]) -> None:
        """Take in the next rows, with one comparison of all cells for each spelling."""
        cells = joined([block[j] for j in self.columns])
        codes, unread = np.zeros(len(cells), np.uint8), np.ones(len(cells), np.bool_)
        while unread[first := int(unread.argmax())]:
            cell = cells[first]
            code = self.spellings.setdefault(str(cell).strip(), len(self.spellings))
            if code >= MAX_SPELLINGS:
                raise InputError(
                    f"{self.table.place(self.columns[first // len(block[0])])} has too many "
                    f"different values to be labels, such as {listed(list(self.spellings)[-3:])}; "
                    "choose another column, or leave this one out with --ignore"
                )
            same = unread & np.asarray(cells == cell if cell == cell else cells != cells)
            codes += same * np.uint8(code)
            unread ^= same
        self.blocks.append(codes.reshape(len(self.columns), -1))

    def values(self) -> list[str]:
        """One spelling of each value that occurs, in the order met."""
        first: dict[str, str] = {}
        for spelling in self.spellings:
            key = label_key(spelling)
            plain = key if _NUMBER.fullmatch(spelling.lower().replace(",", ".")) else spelling
            if not is_missing(spelling):
                first.setdefault(key, plain)
        return list(first.values())

    def check_two(self, values: Sequence[str]) -> None:
        """Name the first cell that holds a third value."""
        if len(values) > 2:
            third = self._translate({label_key(value): 1 for value in values[2:]})
            row, column = _first(third != 0)
            hint = "" if self.table.has_header else " (if row 1 names the columns, say --header)"
            raise InputError(
                f"{self._place(column, row)} is a third label, among {listed(values)}; "
                f"correct it, or say which values mean +1 with --positive{hint}"
            )

    def signs(self, vocabulary: Vocabulary, rows: NDArray[np.int64]) -> NDArray[np.int8]:
        """The matrix of ±1 at these rows, counted from 1; InputError names any other cell."""
        meaning = {label_key(value): 1 for value in vocabulary.positive}
        meaning |= {label_key(value): -1 for value in vocabulary.negative}
        signs = self._translate({key: sign for key, sign in meaning.items() if not is_missing(key)})
        if len(rows) < len(signs):
            signs = signs[rows - 1]
        if not signs.all():
            index, column = _first(signs == 0)
            row = int(rows[index]) - 1
            problem = (
                "is a missing value; fill it in, or leave the row out with --rows"
                if is_missing(self._cell(column, row))
                else f"is none of the labels {listed(vocabulary.negative + vocabulary.positive)}; "
                "write predictions as the labels are written, or leave the column out with --ignore"
            )
            raise InputError(f"{self._place(column, row)} {problem}")
        return signs

    def _translate(self, meaning: dict[str, int]) -> NDArray[np.int8]:
        lookup = bytes(meaning.get(label_key(spelling), 0) % 256 for spelling in self.spellings)
        lookup = lookup.ljust(256, b"\0")
        pieces = [
            np.frombuffer(codes.tobytes().translate(lookup), np.int8).reshape(codes.shape)
            for codes in self.blocks
        ]
        return np.hstack(pieces).T

    def _cell(self, column: int, row: int) -> str:
        codes = np.concatenate([block[column] for block in self.blocks])
        return list(self.spellings)[int(codes[row])]

    def _place(self, column: int, row: int) -> str:
        return f"{self.table.place(self.columns[column], row)}: {self._cell(column, row)[:40]!r}"


def _first(found: NDArray[np.bool_]) -> tuple[int, int]:
    """The row and the column of the first true entry, reading row by row."""
    row = int(found.any(axis=1).argmax())
    return row, int(found[row].argmax())
