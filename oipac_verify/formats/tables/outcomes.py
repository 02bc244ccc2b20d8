"""A table of a classifier's outcomes: labels and predictions of any classes, scores and groups."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.features import read_points
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.labels import LabelCells, split_values, values_among
from oipac_verify.formats.tables.reading import choose_columns, record_of
from oipac_verify.formats.tables.record import NotInTableError, label_key
from oipac_verify.formats.tables.sample import Outcomes
from oipac_verify.formats.tables.selection import Columns, Selection, chosen_rows, members
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import Table, is_missing

NO_GROUP = "(missing)"
"""The group of the rows whose cell is empty or marks a missing value."""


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
    if selection.label is None and not table.paired:
        raise InputError("say which column holds the labels with --label")
    columns = choose_columns(table, selection, identify=True, scores=scores, by=by)
    return outcomes_of(table, columns, selection)


def outcomes_of(table: Table, columns: Columns, selection: Selection) -> Outcomes:
    """Read an open table's columns, with the selection's rows and positive labels."""
    label, features, scores, by, _ = columns
    if label is None:
        raise NotInTableError("it records no label")
    if scores == label:
        raise InputError(f"{table.place(label)} is the label, so it may not hold the scores")
    ranges, rows = chosen_rows(table, selection.rows)
    targets, guesses = LabelCells(table, [label]), LabelCells(table, features)
    named = None if selection.positive is None else members(selection.positive)
    classes = _classes(targets, guesses, named or ())
    signed = named is not None or len(classes) <= 2
    signs = split_values(classes, named, table.place(label)) if signed else ((), ())
    places = {value: place for place, value in enumerate(classes)}
    labels, predictions = targets.translated(places, rows)[:, 0], guesses.translated(places, rows)
    values = None if scores is None else read_points(table, [scores], rows)[0][:, 0]
    table.raise_faults()
    groups, names = (None, []) if by is None else _groups(LabelCells(table, [by]), rows)
    digest = hashlib.sha256(f"{len(rows)} {len(features)} outcomes\n".encode())
    for column in (labels, *predictions.T, values, groups):
        if column is not None:
            digest.update(np.ascontiguousarray(column, column.dtype.newbyteorder("<")).data)
    named_values = {"classes": tuple(classes), "groups": tuple(names)}
    record = record_of(table, columns, ranges, signs, digest.hexdigest(), **named_values)
    return Outcomes(labels, predictions, values, groups, record)


def _classes(targets: LabelCells, guesses: LabelCells, named: Sequence[Any]) -> list[str]:
    """The labels' values, and any class that a model predicts although no row has it.

    Beside two labels a third value is more likely another spelling, such as −1 for 0. And a column
    of mostly other values is no column of predictions. Neither adds a class, so both are refused.
    But if all labels are alike, a single other value is the second class, however often it occurs.
    """
    classes = targets.values(named)
    if len(classes) == 2:
        return classes
    if (
        len(classes) == 1
        and len(pair := values_among([*classes, *guesses.spellings], classes)) == 2
    ):
        return pair
    keys, predicted = set(map(label_key, classes)), set(classes)
    new = np.array([label_key(cell) not in keys for cell in guesses.spellings])
    for codes in guesses.codes if new.any() else ():
        if 2 * new[codes].sum() <= len(codes):
            predicted.update(guesses.spellings[code] for code in np.unique(codes[new[codes]]))
    return values_among(predicted, classes)


def _groups(cells: LabelCells, rows: NDArray[np.int64]) -> tuple[NDArray[Any], list[str]]:
    """Each row's place among the groups that these rows have, and the groups' names."""
    used, codes = np.unique(cells.codes[0, rows], return_inverse=True)
    spellings = [NO_GROUP if is_missing(cells.spellings[c]) else cells.spellings[c] for c in used]
    names = values_among(spellings)
    places = {label_key(name): place for place, name in enumerate(names)}
    return np.array([places[label_key(cell)] for cell in spellings], np.int32)[codes], names
