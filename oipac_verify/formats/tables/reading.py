"""From a source and a selection to points and labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.features import FeatureCells, find_identifiers
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.labels import LabelCells, split_values, values_among
from oipac_verify.formats.tables.sample import Sample, TableRecord, digest_of
from oipac_verify.formats.tables.selection import (
    Selection,
    chosen_rows,
    members,
    named_column,
    one_column,
    recorded_column,
    select_features,
)
from oipac_verify.formats.tables.sources import is_labelled_pair, open_table
from oipac_verify.formats.tables.table import Levels, Table, default_name, refuse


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
    and the digest does not depend on the order of the rows.

    Raises InputError, naming the place and the fix, for anything that cannot be read in just one
    way, and LimitError past a limit.

    >>> table = {"id": ["a", "b", "c"], "x": [0.5, 2, 3], "ill": ["No", "YES", "no"]}
    >>> sample = read_sample(table, Selection(label="ill", ignore=["id"], rows="1-2"))
    >>> sample.points.tolist(), sample.labels.tolist(), sample.positive
    ([[0.5], [2.0]], [-1, 1], ('YES',))
    """
    selection = selection or Selection()
    table = open_table(source, selection)
    label = label_column(source, table, selection)
    identifiers = find_identifiers(table, label) if canonical else None
    features = select_features(table, selection, {label: "the label"}, identifiers or frozenset())
    return read_columns(
        table, label, features, selection, identifiers, predictions=predictions, mixed=mixed
    )


def label_column(source: Any, table: Table, selection: Selection) -> int | None:
    """The column that the selection gives as the label, or else the y of a pair."""
    if selection.label is None and is_labelled_pair(source):
        return len(table.names) - 1
    return one_column(table, selection.label, "--label")


def read_columns(
    table: Table,
    label: int | None,
    features: Sequence[int],
    selection: Selection,
    identifiers: frozenset[int] | None,
    *,
    predictions: bool,
    mixed: bool,
) -> Sample:
    """Read an open table's columns. The sample is canonical if `identifiers` is not None."""
    if selection.positive is not None and label is None and not predictions:
        raise InputError("--positive is given without --label; say which column holds the labels")
    for j in features if label is None else [label, *features]:
        named_column(table, table.names[j])  # This refuses a name that several columns bear.
    ranges, rows = chosen_rows(table, selection.rows)
    targets = LabelCells(table, [] if label is None else [label])
    guesses = LabelCells(table, features if predictions else [])
    positive, negative = _two_classes(guesses if label is None else targets, guesses, selection)
    signs = _signs(positive, negative)
    labels = None if label is None else targets.translated(signs, rows)[:, 0]
    cells = guesses if predictions else FeatureCells(table, features, mixed=mixed)
    if isinstance(cells, FeatureCells):
        points, levels = cells.read(rows)
    else:
        points, levels = cells.translated(signs, rows), (None,) * len(features)
    refuse(targets.faults + cells.faults)
    if selection.rows is None and table.separator and label is None and not predictions:
        _refuse_totals(table, points)
    record = TableRecord(
        columns=table.names,
        features=tuple(table.names[j] for j in sorted(features)),
        label=None if label is None else table.names[label],
        positive=positive,
        negative=negative,
        rows=ranges,
        total_rows=table.height,
        digest=digest_of(points, labels, levels, canonical=identifiers is not None),
        canonical=identifiers is not None,
        identifiers=tuple(table.names[j] for j in sorted(identifiers or ())),
    )
    return Sample(points, labels, rows + 1, record, levels)


@fork_safe
def read_features(
    source: Any,
    record: TableRecord,
    *,
    header: bool | None = None,
    rows: str | Sequence[int] | None = None,
    predictions: bool = False,
    levels: Sequence[Levels] | None = None,
) -> NDArray[Any]:
    """Read new points with the features of `record`, in its order.

    Columns are matched by name, so they may be reordered and have others among them. If either
    table has no header they are matched by position. With `levels`, as a sample has them, features
    may be categories or missing, and a new category is one past its feature's last level. The
    rest is as for `read_sample`.

    >>> record = read_sample({"a": [1], "b": [2], "y": ["no"]}, Selection(label="y")).record
    >>> read_features({"b": [20], "note": ["new"], "a": [10]}, record).tolist()
    [[10.0, 20.0]]
    """
    table = open_table(source, Selection(features=record.features, rows=rows, header=header))
    features, chosen = _matching_columns(table, record), chosen_rows(table, rows)[1]
    if len(set(features)) < len(features):
        raise InputError(f"two of the fitted features are one column of {table.origin}")
    cells: LabelCells | FeatureCells
    if predictions:
        cells = LabelCells(table, features)
        points = cells.translated(_signs(record.positive, record.negative), chosen)
    else:
        cells = FeatureCells(table, features, mixed=levels is not None)
        points = cells.read(chosen, levels)[0]
    refuse(cells.faults)
    return points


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


def _two_classes(
    targets: LabelCells, guesses: LabelCells, selection: Selection
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The positive and the negative values. If labels have just one, guesses supply the other."""
    if not targets.cells:
        return (), ()
    positive = None if selection.positive is None else members(selection.positive)
    values = targets.values(positive or ())
    if positive is None:
        targets.check_two(values)
    if len(values) == 1:
        pairs = (values_among([*values, cell], values) for cell in sorted(guesses.spellings))
        values = next((pair for pair in pairs if len(pair) == 2), values)
    return split_values(values, positive, targets.table.place(next(iter(targets.cells))))


def _signs(positive: Sequence[str], negative: Sequence[str]) -> dict[str, int]:
    return dict.fromkeys(negative, -1) | dict.fromkeys(positive, 1)


def _refuse_totals(table: Table, points: NDArray[Any]) -> None:
    """Spreadsheets end with sums that have no caption. In a tiny table that may be chance."""
    last = points[-1]
    with np.errstate(over="ignore", invalid="ignore"):
        summed = np.isclose(points[:-1].sum(axis=0), last, rtol=1e-9, atol=0).all()
    if summed and np.count_nonzero(points[:-1]) >= 6 and (np.abs(last) > np.abs(points[:-1])).all():
        raise InputError(
            f"{table.origin}, row {len(points)} is the sum of the rows above it; remove it if it "
            "holds totals, or else choose the rows with --rows"
        )
