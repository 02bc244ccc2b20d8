"""From a source and a selection to points and labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.features import find_identifiers, read_points
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.labels import LabelCells, Signs, split_values, values_among
from oipac_verify.formats.tables.record import TableRecord
from oipac_verify.formats.tables.sample import Levels, Sample, digest_of
from oipac_verify.formats.tables.selection import (
    Columns,
    Selection,
    chosen_rows,
    is_nameless,
    members,
    one_column,
    recorded_column,
    select_features,
)
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import Table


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
    >>> sample.points.tolist(), sample.labels.tolist(), sample.record.positive
    ([[0.5], [2.0]], [-1, 1], ('YES',))
    """
    selection = selection or Selection()
    table = open_table(source, selection)
    columns = choose_columns(table, selection, identify=canonical)
    return sample_of(
        table, columns, selection, predictions=predictions, mixed=mixed, canonical=canonical
    )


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
    """Read an open table's columns, with the selection's rows and positive labels."""
    label, features = columns.label, columns.features
    if selection.positive is not None and label is None and not predictions:
        raise InputError("--positive is given without --label; say which column holds the labels")
    ranges, rows = chosen_rows(table, selection.rows)
    targets = LabelCells(table, [] if label is None else [label])
    guesses = LabelCells(table, features if predictions else [])
    values = _two_classes(guesses if label is None else targets, guesses, selection)
    signs = _signs(*values)
    labels = None if label is None else targets.translated(signs, rows)[:, 0]
    points, levels = (
        (guesses.translated(signs, rows), (None,) * len(features))
        if predictions
        else read_points(table, features, rows, mixed=mixed)
    )
    table.raise_faults()
    if selection.rows is None and table.separator and label is None and not predictions:
        _refuse_totals(table, points)
    digest = digest_of(points, labels, levels, canonical=canonical)
    record = record_of(table, columns, ranges, values, digest, canonical=canonical)
    return Sample(points, labels, rows + 1, record, levels)


def record_of(
    table: Table, columns: Columns, rows: str, values: Signs, digest: str, **fields: Any
) -> TableRecord:
    """The record of what was read. It cannot name a column whose name another column shares."""

    def name(j: int) -> str:
        return table.names[recorded_column(table, table.names[j])]

    single = {"label": columns.label, "scores": columns.scores, "by": columns.by}
    fields |= {field: name(j) for field, j in single.items() if j is not None}
    return TableRecord(
        columns=table.names,
        features=tuple(map(name, sorted(columns.features))),
        identifiers=tuple(table.names[j] for j in sorted(columns.identifiers)),
        positive=values[0],
        negative=values[1],
        rows=rows,
        total_rows=table.height,
        digest=digest,
        **fields,
    )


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
    if predictions:
        signs = _signs(record.positive, record.negative)
        points = LabelCells(table, features).translated(signs, chosen)
    else:
        points = read_points(table, features, chosen, mixed=levels is not None, levels=levels)[0]
    table.raise_faults()
    return points


def _matching_columns(table: Table, record: TableRecord) -> list[int]:
    if table.has_header and not is_nameless(record):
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


def _two_classes(targets: LabelCells, guesses: LabelCells, selection: Selection) -> Signs:
    """The positive and the negative values. If labels have just one, guesses supply the other."""
    if not targets.columns:
        return (), ()
    positive = None if selection.positive is None else members(selection.positive)
    values = targets.values(positive or ())
    if positive is None and len(values) > 2:
        targets.refuse_third(values)
    if len(values) == 1:
        pairs = (values_among([*values, cell], values) for cell in sorted(guesses.spellings))
        values = next((pair for pair in pairs if len(pair) == 2), values)
    return split_values(values, positive, targets.table.place(targets.columns[0]))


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
