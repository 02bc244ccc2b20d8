"""Columns whose cells name one of a few classes: labels, predictions and groups."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oipac_verify.formats.tables.cells import Distinct, blocks
from oipac_verify.formats.tables.labels import values_among
from oipac_verify.formats.tables.record import label_key, listed
from oipac_verify.formats.tables.table import Table, is_missing

MAX_CLASSES = 10_000
"""Different cells among the labels, among the predictions, or among the groups."""

_UNKNOWN = -2
_WORD = re.compile(r"[^\W\d_]{3}")


class ClassColumns:
    """Columns that share their values. `spellings` has the column and row where each first is."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table, self.columns = table, columns
        self.blocks = [(places, Distinct(cells)) for places, cells in blocks(table, columns)]
        self.spellings: dict[str, tuple[int, int]] = {}
        for places, cells in self.blocks:
            if len(cells.places) > MAX_CLASSES:
                self._refuse_many()
            for spelling, first in zip(cells.spellings(), cells.places, strict=True):
                k, row = divmod(first, table.height)
                self.spellings.setdefault(spelling, (columns[places[k]], row))
            if len(self.spellings) > MAX_CLASSES:
                self._refuse_many()

    def _refuse_many(self) -> None:
        counts = [self.table.column(j).n_unique() for j in self.columns]
        most = min(max(counts), MAX_CLASSES)
        fix = "choose another column, or leave this one out with --ignore"
        for j, count in zip(self.columns, counts, strict=True):
            if count >= most:
                self.table.reject(j, 0, f"is one of too many different values to be labels; {fix}")
        self.table.raise_faults()

    def translated(self, meaning: Mapping[str, int], rows: NDArray[np.int64]) -> NDArray[Any]:
        """What each cell of these rows means. A column with any other cell is rejected."""
        by_key = {label_key(value): number for value, number in meaning.items()}
        is_small = max(meaning.values(), default=0) < 128
        matrix = np.empty((len(self.columns), len(rows)), np.int8 if is_small else np.int32)
        for places, cells in self.blocks:
            numbers = [by_key.get(label_key(cell), _UNKNOWN) for cell in cells.spellings()]
            block = cells.replaced(numbers, pl.Int8 if is_small else pl.Int32).reshape(
                len(places), -1
            )
            matrix[places] = block if len(rows) == self.table.height else block[:, rows]
        for k in np.flatnonzero(matrix.min(axis=1) == _UNKNOWN).tolist():
            j, row = self.columns[k], int(rows[matrix[k].argmin()])
            problem = (
                "is a missing value; fill it in, or leave the row out with --rows"
                if is_missing(str(self.table.column(j)[row]))
                else f"is none of the labels {listed(meaning)}; write predictions as the "
                "labels are written, or leave the column out with --ignore"
            )
            self.table.reject(j, row, problem)
        return matrix.T


def find_classes(labels: ClassColumns, guesses: ClassColumns, positive: Sequence[Any]) -> list[str]:
    """The labels' values, and any class that a model predicts although no row has it."""
    classes = values_among(labels.spellings, positive)
    # Beside two labels, a third value is more likely a slip, such as −1 for 0, than a class.
    if len(classes) == 2:
        return classes
    every = values_among([*classes, *guesses.spellings], classes)
    if len(every) == len(classes):
        return classes
    if len(every) <= 2:
        return every
    # A column that mostly holds other values than the labels holds no predictions. It adds no
    # class, and so it is rejected when it is translated.
    keys, predicted = set(map(label_key, classes)), list(classes)
    for j in guesses.columns:
        cells = Distinct(guesses.table.column(j))
        is_new = [label_key(cell) not in keys for cell in cells.spellings()]
        if cells.replaced(is_new, pl.Boolean).mean() <= 0.5:
            predicted += compress(cells.spellings(), is_new)
    return values_among(predicted, classes)


def refuse_twins(labels: ClassColumns, classes: Sequence[str]) -> None:
    """Refuse codes that differ only in their spelling, since merging them could hide errors.

    Among many classes or groups, 'a' and 'A' may well be two, and so may 1.1 and 1.10. A word is
    one in any case of its letters, and so are 1 and 1.0.
    """
    codes = {key for key in map(label_key, classes) if not _WORD.search(key)}
    firsts: dict[str, str] = {}
    for spelling, (j, row) in labels.spellings.items():
        first = firsts.setdefault(key := label_key(spelling), spelling)
        if key in codes and first.removesuffix(".0") != spelling.removesuffix(".0"):
            fix = "spell them alike if they are one, and otherwise rename one of them"
            labels.table.reject(j, row, f"and {first!r:.40} could be one class or two; {fix}")
            labels.table.raise_faults()


def refuse_third(labels: ClassColumns, guesses: ClassColumns, classes: Sequence[str]) -> None:
    """Name the first cell that holds a third of these classes."""
    table, keys, firsts = labels.table, set(map(label_key, classes)), dict[str, tuple[int, int]]()
    for spelling, place in (*labels.spellings.items(), *guesses.spellings.items()):
        firsts.setdefault(label_key(spelling), place)
    j, row = [place for key, place in firsts.items() if key in keys][2]
    hint = "" if table.has_header else " (if row 1 is names, say --header)"
    fix = f"correct it, or say which values mean +1 with --positive{hint}"
    table.reject(j, row, f"is a third label, among {listed(classes)}; {fix}")
    table.raise_faults()
