"""Reading the rows that a fitted run is asked to predict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables import Selection, TableRecord
from oipac_verify.formats.tables.cells import Distinct
from oipac_verify.formats.tables.classes import ClassColumns
from oipac_verify.formats.tables.features import places_among, read_points, restore_decimals
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.record import label_key
from oipac_verify.formats.tables.sample import Levels
from oipac_verify.formats.tables.selection import chosen_rows, is_nameless, recorded_column
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import Table, default_name, is_missing, looks_numeric

__all__ = ["read_features"]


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

    >>> from oipac_verify.formats.tables import read_sample
    >>> record = read_sample({"a": [1], "b": [2], "y": ["no"]}, Selection(label="y")).record
    >>> read_features({"b": [20], "note": ["new"], "a": [10]}, record).tolist()
    [[10.0, 20.0]]
    """
    selection = Selection(features=record.features, rows=rows, header=header)
    table = open_table(source, selection, sparse=bool(levels))
    if table.separator:
        _refuse_guesses(source, table, record, header, levels or ())
    features, chosen = _matching_columns(table, record), chosen_rows(table, rows)[1]
    if len(set(features)) < len(features):
        raise InputError(f"two of the fitted features are one column of {table.origin}")
    if predictions:
        signs = dict.fromkeys(record.negative, -1) | dict.fromkeys(record.positive, 1)
        points = ClassColumns(table, features).translated(signs, chosen)
    else:
        texts = {k: names for k, names in enumerate(levels or ()) if names is not None}
        numeric = [k for k in range(len(features)) if k not in texts]
        numbers, _ = read_points(table, [features[k] for k in numeric], chosen, gaps=bool(levels))
        if record.canonical:
            restore_decimals(numbers)
        points = np.empty((len(chosen), len(features)))
        points[:, numeric] = numbers
        for k, names in texts.items():
            points[:, k] = _categories(table, features[k], names)[chosen]
    table.raise_faults()
    return points


def _categories(table: Table, column: int, levels: Sequence[str]) -> NDArray[np.float64]:
    """Refuse words that have become numbers, as durations do in a workbook. All would be new."""
    cells = Distinct(table.column(column))
    filled = [cell for cell in cells.spellings() if not is_missing(cell)]
    were_words = bool(levels) and not any(map(looks_numeric, levels))
    if were_words and filled and all(map(looks_numeric, filled)):
        raise InputError(
            f"{table.place(column)} holds only numbers, but it was fitted with categories such as "
            f"{levels[0]!r:.40}; write it as it was written then"
        )
    return places_among(levels, cells)


def _matching_columns(table: Table, record: TableRecord) -> list[int]:
    """The column of the table that holds each of the record's features."""
    labels = [len(table.names) - 1] if table.paired else []
    named = any(name != default_name(j) for j, name in enumerate(table.names) if j not in labels)
    if named and not is_nameless(record):
        return [_named_column(table, name) for name in record.features]
    if named and table.names == record.columns:
        return [record.columns.index(name) for name in record.features]
    # A name that only numbers a column does not show that this column holds the labels.
    if record.label and not record.label.removeprefix("column ").isdigit():
        labels += table.positions.get(record.label, [])
    unlabelled = tuple(name for name in record.columns if name != record.label)
    layouts = {len(names): names for names in (record.features, unlabelled)}
    layouts |= {} if labels else {len(record.columns): record.columns}

    def matched(columns: list[int]) -> tuple[int, ...]:
        if len(columns) not in layouts:
            return ()
        places = dict(zip(layouts[len(columns)], columns, strict=True))
        return tuple(places[name] for name in record.features)

    columns = [j for j in range(len(table.names)) if j not in labels]
    # A saved index may stand where the fitted table had a column out of use, but is no feature.
    if not matched(columns) or table.indexes.intersection(matched(columns)):
        columns = [j for j in columns if j not in table.indexes]
    # In a file, an empty column without a name is either a feature's gaps or no column at all.
    filled = [j for j in columns if named or not table.separator or _is_filled(table, j)]
    readings = {matched(columns), matched(filled)} - {()}
    if len(readings) > 1:
        raise InputError(
            f"{table.place(min({*columns} - {*filled}))} is empty, so it may hold missing values "
            "or be no column; write NA in it, or remove it"
        )
    if not readings:
        besides = " besides its label or index" * (len(columns) < len(table.names))
        raise InputError(
            f"{table.origin} has {len(columns)} columns{besides}; with no names to match, it needs "
            f"{' or '.join(map(str, sorted(layouts)))}, laid out as in the table that was fitted"
        )
    return list(readings.pop())


def _named_column(table: Table, name: str) -> int:
    """A feature that had no name is called by its place, but a column named otherwise is not it."""
    column = recorded_column(table, name)
    if table.names[column].casefold() != name.strip().casefold():
        raise table.no_column(name)
    return column


def _is_filled(table: Table, column: int) -> bool:
    return bool((table.column(column).cast(str).str.strip_chars() != "").any())


def _refuse_guesses(
    source: Any, table: Table, record: TableRecord, header: bool | None, levels: Sequence[Levels]
) -> None:
    """Refuse a file whose first row or whose separator could be read in two ways."""
    only_words = bool(levels) and None not in levels
    if table.has_header:
        is_doubtful = only_words and is_nameless(record)
    else:  # Names such as 2020 look like data.
        is_doubtful = {*record.features} <= {
            str(table.column(j)[0]).strip() for j in range(len(table.names))
        }
    if header is None and is_doubtful:
        raise InputError(
            f"the first row of {table.origin} could be column names or a row of data; say which "
            "with --header or --no-header"
        )
    if table.has_header or len(record.features) > 1 or getattr(source, "separator", None):
        return
    # A file of one column has no separator, so what was found may be inside its cells, as in 0,5.
    is_split = only_words and table.separator == " "
    if len(table.names) == len(record.columns) == 2 and record.label:
        known = {*map(label_key, record.positive + record.negative)}
        cells = Distinct(table.column(record.columns.index(record.label))).spellings()
        is_split = any(label_key(cell) not in known and not is_missing(cell) for cell in cells)
    if is_split:
        raise InputError(
            f"{table.separator!r} in {table.origin} could separate columns or be part of a cell; "
            "give it as --separator, or give 'tab' if there is one column"
        )
