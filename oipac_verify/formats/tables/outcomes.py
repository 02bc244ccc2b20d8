"""A table of a classifier's outcomes: labels and predictions of any classes, scores and groups."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.features import FeatureCells, find_identifiers
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.labels import LabelCells, label_key, split_values, values_among
from oipac_verify.formats.tables.reading import label_column
from oipac_verify.formats.tables.sample import TableRecord
from oipac_verify.formats.tables.selection import (
    Selection,
    chosen_rows,
    members,
    named_column,
    one_column,
    select_features,
)
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import Table, is_missing, refuse

NO_GROUP = "(missing)"
"""The group of the rows whose cell is empty or marks a missing value."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The chosen rows, in the table's order.

    `labels` and `predictions` hold places in `record.classes`; `predictions` has a contiguous
    column for each feature, in the order of the certificate's record.
    `groups` holds places in `record.groups`.
    """

    labels: NDArray[Any]
    predictions: NDArray[Any]
    scores: NDArray[np.float64] | None
    groups: NDArray[Any] | None
    record: TableRecord

    @property
    def is_positive(self) -> NDArray[np.bool_]:
        """For each class, whether it is among the positive ones."""
        return np.array([value in self.record.positive for value in self.record.classes])


@fork_safe
def read_outcomes(
    source: Any,
    selection: Selection,
    *,
    scores: str | int | None = None,
    by: str | int | None = None,
) -> Outcomes:
    """Read labels and predictions as they are, with a column of `scores` and one of groups, `by`.

    The predictions are the selection's features. By default they are all other columns, but for
    those that only count or name the rows; with `scores`, by default there are none. No classes
    are merged: `selection.positive` is only recorded. Raises InputError as `read_sample` does.

    >>> table = {"y": ["cat", "dog", "eel"], "a": ["Cat", "eel", "eel"], "site": [7, 7, 3]}
    >>> read = read_outcomes(table, Selection(label="y"), by="site")
    >>> read.labels.tolist(), read.predictions.T.tolist(), read.groups.tolist(), read.record.groups
    ([0, 1, 2], [[0, 2, 2]], [1, 1, 0], ('3', '7'))
    """
    table = open_table(source, selection, scores, by)
    label = label_column(source, table, selection)
    if label is None:
        raise InputError("say which column holds the labels with --label")
    scored, grouped = one_column(table, scores, "--scores"), one_column(table, by, "--by")
    identifiers, features = find_identifiers(table, label), []
    if scores is None or selection.features is not None:
        taken = {label: "the label", scored: "the scores", grouped: "the groups"}
        features = select_features(table, selection, taken, identifiers)
    return outcomes_of(table, label, features, selection, identifiers, scores=scored, by=grouped)


def outcomes_of(
    table: Table,
    label: int,
    features: Sequence[int],
    selection: Selection,
    identifiers: frozenset[int],
    *,
    scores: int | None,
    by: int | None,
) -> Outcomes:
    """Read an open table's columns, counted from 0."""
    if scores == label:
        raise InputError(f"{table.place(label)} is the label, so it may not hold the scores")
    for j in {label, *features, scores, by}:
        if j is not None:
            named_column(table, table.names[j])  # This refuses a name that several columns bear.
    ranges, rows = chosen_rows(table, selection.rows)
    targets, guesses = LabelCells(table, [label]), LabelCells(table, features)
    named = None if selection.positive is None else members(selection.positive)
    classes = _classes(targets, guesses, named or ())
    signed = named is not None or len(classes) <= 2
    positive, negative = split_values(classes, named, table.place(label)) if signed else ((), ())
    places = {value: place for place, value in enumerate(classes)}
    labels, predictions = targets.translated(places, rows)[:, 0], guesses.translated(places, rows)
    numbers = FeatureCells(table, [] if scores is None else [scores], mixed=False)
    values = numbers.read(rows)[0]
    refuse(targets.faults + guesses.faults + numbers.faults)
    groups, names = (None, []) if by is None else _groups(LabelCells(table, [by]), rows)
    digest = hashlib.sha256(f"{len(rows)} {len(features)} outcomes\n".encode())
    for column in (labels, *predictions.T, *values.T, *([] if groups is None else [groups])):
        digest.update(np.ascontiguousarray(column, column.dtype.newbyteorder("<")).data)
    record = TableRecord(
        columns=table.names,
        features=tuple(table.names[j] for j in sorted(features)),
        label=table.names[label],
        positive=positive,
        negative=negative,
        rows=ranges,
        total_rows=table.height,
        digest=digest.hexdigest(),
        identifiers=tuple(table.names[j] for j in sorted(identifiers)),
        classes=tuple(classes),
        scores=None if scores is None else table.names[scores],
        by=None if by is None else table.names[by],
        groups=tuple(names),
    )
    return Outcomes(labels, predictions, None if scores is None else values[:, 0], groups, record)


def _classes(targets: LabelCells, guesses: LabelCells, named: Sequence[Any]) -> list[str]:
    """The labels' values, and any class that a model predicts although no row has it.

    Beside two labels a third value is more likely another spelling, such as −1 for 0. And a column
    of mostly other values is no column of predictions. Neither adds a class, so both are refused.
    """
    classes = targets.values(named)
    if len(classes) == 2:
        return classes
    keys, predicted = set(map(label_key, classes)), set(classes)
    known = {cell: label_key(cell) in keys for cell in guesses.spellings}
    for spellings, codes in guesses.cells.values():
        new = np.array([not known[cell] for cell in spellings])
        if new.any() and 2 * new[codes].sum() <= len(codes):
            predicted.update(cell for cell in spellings if not known[cell])
    return values_among(predicted, classes)


def _groups(cells: LabelCells, rows: NDArray[np.int64]) -> tuple[NDArray[Any], list[str]]:
    """Each row's place among the groups that these rows have, and the groups' names."""
    [(spellings, codes)] = cells.cells.values()
    spellings = [NO_GROUP if is_missing(cell) else cell for cell in spellings]
    names = values_among(spellings[code] for code in np.flatnonzero(np.bincount(codes[rows])))
    places = {label_key(name): place for place, name in enumerate(names)}
    lookup = np.array([places.get(label_key(cell), -1) for cell in spellings], np.int32)
    return lookup[codes[rows]], names
