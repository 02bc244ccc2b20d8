"""From a source and a selection to a sample of points, or to a classifier's outcomes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.classes import (
    ClassColumns,
    find_classes,
    refuse_third,
    refuse_twins,
)
from oipac_verify.formats.tables.features import find_identifiers, read_points, restore_decimals
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.labels import Signs, split_values, values_among
from oipac_verify.formats.tables.record import NotInTableError, TableRecord, label_key
from oipac_verify.formats.tables.sample import Outcomes, Sample, digest_of, digest_of_outcomes
from oipac_verify.formats.tables.selection import (
    Columns,
    Selection,
    chosen_rows,
    members,
    one_column,
    recorded_column,
    select_features,
)
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import Table, is_missing

NO_GROUP = "(missing)"
"""The group of the rows whose cell is empty or marks a missing value."""


@fork_safe
def read_sample(
    source: Any,
    selection: Selection | None = None,
    *,
    predictions: bool = False,
    mixed: bool = False,
    canonical: bool = False,
) -> Sample:
    """Read the selected points and labels.

    `source` is a path or `TableFile`, a data frame, a mapping of columns, an array with a row for
    each point, or a pair ``(X, y)``, whose y is the label. With `predictions` the features are
    label values too, and come back as ±1. With `mixed` they may be categories and may have missing
    values. With `canonical`, columns that only count or name the rows are no features by default,
    the digest does not depend on the order of the rows, and 32-bit roundings are undone.

    Raises InputError, naming the place and the fix, for anything that cannot be read in just one
    way, and LimitError past a limit.

    >>> table = {"id": ["a", "b", "c"], "x": [0.5, 2, 3], "ill": ["No", "YES", "no"]}
    >>> sample = read_sample(table, Selection(label="ill", ignore=["id"], rows="1-2"))
    >>> sample.points.tolist(), sample.labels.tolist(), sample.record.positive
    ([[0.5], [2.0]], [-1, 1], ('YES',))
    """
    selection = selection or Selection()
    table = open_table(source, selection)
    columns = choose_columns(table, selection, identify=canonical)
    return sample_of(
        table, columns, selection, predictions=predictions, mixed=mixed, canonical=canonical
    )


@fork_safe
def read_outcomes(
    source: Any, selection: Selection, *, scores: Any = None, by: Any = None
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


def choose_columns(
    table: Table, selection: Selection, *, identify: bool, scores: Any = None, by: Any = None
) -> Columns:
    """The columns that the user means. With `identify`, identifiers are no default features."""
    last = len(table.names) - 1 if table.paired else None
    label = last if selection.label is None else one_column(table, selection.label, "--label")
    scores, by = one_column(table, scores, "--scores"), one_column(table, by, "--by")
    identifiers, features = find_identifiers(table, label) if identify else frozenset(), []
    if scores is None or selection.features is not None:
        taken = {label: "the label", scores: "the scores", by: "the groups"}
        features = select_features(table, selection, taken, identifiers)
    return Columns(label, features, scores, by, identifiers)


def sample_of(
    table: Table,
    columns: Columns,
    selection: Selection,
    *,
    predictions: bool,
    mixed: bool,
    canonical: bool,
) -> Sample:
    """Read an open table's points and labels, with the selection's rows and positive labels."""
    label, features, positive = columns.label, columns.features, selection.positive
    ranges, rows = chosen_rows(table, selection.rows)
    guesses = ClassColumns(table, features if predictions else [])
    targets = guesses if label is None else ClassColumns(table, [label])
    signs: Signs = ((), ())
    if targets.columns:
        classes = find_classes(targets, guesses, members(positive))
        if positive is None and len(classes) > 2:
            refuse_third(targets, guesses, classes)
        signs = split_values(classes, positive, table.place(targets.columns[0]))
    elif positive is not None:
        raise InputError("--positive is given without --label; say which column holds the labels")
    meaning = dict.fromkeys(signs[1], -1) | dict.fromkeys(signs[0], 1)
    labels = None if label is None else targets.translated(meaning, rows)[:, 0]
    points, levels = (
        (guesses.translated(meaning, rows), (None,) * len(features))
        if predictions
        else read_points(table, features, rows, gaps=mixed, text=mixed)
    )
    table.raise_faults()
    if canonical and not predictions:
        restore_decimals(points)
    digest = digest_of(points, labels, levels, canonical=canonical)
    record = _record(table, columns, signs, rows=ranges, digest=digest, canonical=canonical)
    return Sample(points, labels, rows + 1, record, levels)


def outcomes_of(table: Table, columns: Columns, selection: Selection) -> Outcomes:
    """Read an open table's outcomes, with the selection's rows and positive labels."""
    label, features, scores, by, _ = columns
    if label is None:
        raise NotInTableError("it records no label")
    if scores == label:
        raise InputError(f"{table.place(label)} is the label, so it may not hold the scores")
    ranges, rows = chosen_rows(table, selection.rows)
    targets, guesses = ClassColumns(table, [label]), ClassColumns(table, features)
    classes = tuple(find_classes(targets, guesses, members(selection.positive)))
    if len(classes) > 2:
        refuse_twins(targets, classes)
    signed = selection.positive is not None or len(classes) <= 2
    signs = split_values(classes, selection.positive, table.place(label)) if signed else ((), ())
    places = {value: place for place, value in enumerate(classes)}
    labels, predictions = targets.translated(places, rows)[:, 0], guesses.translated(places, rows)
    values = None if scores is None else read_points(table, [scores], rows)[0][:, 0]
    table.raise_faults()
    groups, names = (None, ()) if by is None else _groups(ClassColumns(table, [by]), rows)
    digest = digest_of_outcomes(labels, predictions, values, groups)
    fields = {"rows": ranges, "digest": digest, "classes": classes, "groups": names}
    return Outcomes(labels, predictions, values, groups, _record(table, columns, signs, **fields))


def _groups(column: ClassColumns, rows: NDArray[np.int64]) -> tuple[NDArray[Any], tuple[str, ...]]:
    """Each row's place among the groups that these rows have, and the groups' names."""
    named = {cell: NO_GROUP if is_missing(cell) else cell for cell in column.spellings}
    names = values_among(named.values())
    if len(names) > 2:
        refuse_twins(column, names)
    places = {label_key(name): place for place, name in enumerate(names)}
    groups = column.translated({cell: places[label_key(named[cell])] for cell in named}, rows)
    used, groups = np.unique(groups[:, 0], return_inverse=True)
    return groups.astype(np.int32), tuple(names[place] for place in used)


def _record(table: Table, columns: Columns, signs: Signs, **fields: Any) -> TableRecord:
    """The record of what was read. It cannot name a column whose name another column shares."""

    def name(j: int) -> str:
        return table.names[recorded_column(table, table.names[j])]

    single = {"label": columns.label, "scores": columns.scores, "by": columns.by}
    fields |= {field: name(j) for field, j in single.items() if j is not None}
    return TableRecord(
        columns=table.names,
        features=tuple(map(name, sorted(columns.features))),
        identifiers=tuple(table.names[j] for j in sorted(columns.identifiers)),
        positive=signs[0],
        negative=signs[1],
        total_rows=table.height,
        **fields,
    )
