"""From a source and a selection to points and labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.features import NumberCells
from oipac_verify.formats.tables.labels import LabelCells, Vocabulary, label_key
from oipac_verify.formats.tables.sample import Sample, TableRecord, digest_of
from oipac_verify.formats.tables.selection import (
    Selection,
    members,
    named_column,
    row_numbers,
    row_ranges,
    select_columns,
)
from oipac_verify.formats.tables.sources import is_labelled_pair, open_table
from oipac_verify.formats.tables.table import Table, default_name

__all__ = ["read_columns", "read_features", "read_sample", "recorded_column"]


def read_sample(
    source: Any, selection: Selection | None = None, *, predictions: bool = False
) -> Sample:
    """Read the selected points and labels, in one pass over the table.

    `source` is the path of a delimited text file, a Polars or pandas data frame, a mapping of
    columns, an array with a row for each point, or a pair ``(X, y)``, whose y is the label. With
    `predictions` the features are label values too, and come back as ±1.

    Raises InputError, naming the place and the fix, for anything that cannot be read in just one
    way, and LimitError past a limit.

    >>> table = {"id": ["a", "b", "c"], "x": [0.5, 2, 3], "ill": ["No", "YES", "no"]}
    >>> sample = read_sample(table, Selection(label="ill", ignore=["id"], rows="1-2"))
    >>> sample.points.tolist(), sample.labels.tolist(), sample.positive
    ([[0.5], [2.0]], [-1, 1], ('YES',))
    """
    selection = selection or Selection()
    table = open_table(source, selection)
    if selection.label is None and is_labelled_pair(source):
        selection = replace(selection, label=default_name(len(table.names) - 1))
    label, features = select_columns(table, selection)
    return read_columns(table, label, features, selection, predictions=predictions)


def read_columns(
    table: Table,
    label: int | None,
    features: Sequence[int],
    selection: Selection,
    *,
    predictions: bool,
) -> Sample:
    """Read an open table's columns, counted from 0, with the selection's rows and positives."""
    if selection.positive is not None and label is None and not predictions:
        raise InputError("--positive is given without --label; say which column holds the labels")
    for j in features if label is None else [label, *features]:
        named_column(table, table.names[j])  # Refuses a name that several columns bear.
    cells = LabelCells(table, features) if predictions else NumberCells(table, features)
    targets = None if label is None else LabelCells(table, [label])
    total = _fill(table, [cells] if targets is None else [targets, cells])
    ranges = row_ranges("1-last" if selection.rows is None else selection.rows, total)
    rows = row_numbers(ranges, total)
    worded = [part for part in (targets, cells) if isinstance(part, LabelCells)]
    vocabulary = _vocabulary(worded, selection) if worded else Vocabulary((), ())
    labels = None if targets is None else targets.signs(vocabulary, rows)[:, 0]
    points = cells.signs(vocabulary, rows) if isinstance(cells, LabelCells) else cells.numbers(rows)
    if selection.rows is None and table.separator and not worded:
        _refuse_totals(table, points)
    record = TableRecord(
        columns=table.names,
        features=tuple(table.names[j] for j in sorted(features)),
        label=None if label is None else table.names[label],
        positive=vocabulary.positive,
        negative=vocabulary.negative,
        rows=ranges,
        total_rows=total,
        digest=digest_of(points, labels),
    )
    return Sample(points, labels, rows, record)


def read_features(
    source: Any,
    record: TableRecord,
    *,
    header: bool | None = None,
    rows: str | Sequence[int] | None = None,
    predictions: bool = False,
) -> NDArray[Any]:
    """Read new points with the features of `record`, in its order.

    Columns are matched by name, so they may be reordered and have others among them. If either
    table has no header they are matched by position: the new one has all the recorded columns,
    all but the label, or just the features. The rest is as for `read_sample`.

    >>> record = read_sample({"a": [1], "b": [2], "y": ["no"]}, Selection(label="y")).record
    >>> read_features({"b": [20], "note": ["new"], "a": [10]}, record).tolist()
    [[10.0, 20.0]]
    """
    table = open_table(source, Selection(features=record.features, header=header))
    features = _matching_columns(table, record)
    cells = LabelCells(table, features) if predictions else NumberCells(table, features)
    total = _fill(table, [cells])
    chosen = row_numbers(row_ranges("1-last" if rows is None else rows, total), total)
    if isinstance(cells, LabelCells):
        return cells.signs(Vocabulary(record.positive, record.negative), chosen)
    return cells.numbers(chosen)


def recorded_column(table: Table, name: str) -> int:
    """The column that a record names; a record's names are never read as ranges."""
    column = named_column(table, name)
    if column is None:
        raise table.no_column(name)
    return column


def _matching_columns(table: Table, record: TableRecord) -> list[int]:
    nameless = set(record.features) <= set(map(default_name, range(len(record.columns))))
    if table.has_header and not nameless:
        return [recorded_column(table, name) for name in record.features]
    unlabelled = tuple(name for name in record.columns if name != record.label)
    for names in (record.columns, unlabelled, record.features):
        if len(names) == len(table.names):
            position = {name: j for j, name in enumerate(names)}
            return [position[name] for name in record.features]
    widths = sorted({len(record.features), len(unlabelled), len(record.columns)})
    raise InputError(
        f"{table.origin} has {len(table.names)} columns; with no names to match, it needs "
        f"{' or '.join(map(str, widths))}, laid out as in the table that was fitted"
    )


def _fill(table: Table, parts: Sequence[LabelCells | NumberCells]) -> int:
    """Hand every block of the table to the parts, and count its rows."""
    total = 0
    for block in table.blocks:
        total += len(block[0])
        for part in parts:
            part.add(block)
    return total


def _vocabulary(parts: list[LabelCells], selection: Selection) -> Vocabulary:
    """The values of the first part; if it has just one, predictions may supply the other."""
    first, last = parts[0], parts[-1]
    values = first.values()
    if selection.positive is None:
        first.check_two(values)
    if len(values) == 1:
        values += [value for value in last.values() if label_key(value) != label_key(values[0])][:1]
    positive = None if selection.positive is None else members(selection.positive)
    return Vocabulary.split(values, positive, first.table.place(first.columns[0]))


def _refuse_totals(table: Table, points: NDArray[Any]) -> None:
    """Spreadsheets end with sums that have no caption. In a tiny table that may be chance."""
    last = points[-1]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = points[:-1].sum(axis=0)
        summed = np.isclose(sums, last, rtol=1e-9, atol=0).all()
    if summed and np.count_nonzero(points[:-1]) >= 6 and (np.abs(last) > np.abs(points[:-1])).all():
        raise InputError(
            f"{table.origin}, row {len(points)} is the sum of the rows above it; remove it if it "
            "holds totals, or else choose the rows with --rows"
        )
