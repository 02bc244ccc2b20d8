"""Reading the rows that a fitted run is asked to predict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables import Selection, TableRecord
from oipac_verify.formats.tables.cells import Distinct
from oipac_verify.formats.tables.classes import ClassColumns
from oipac_verify.formats.tables.features import places_among, read_points
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.sample import Levels
from oipac_verify.formats.tables.selection import chosen_rows, is_nameless, recorded_column
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import Table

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
    table = open_table(source, Selection(features=record.features, rows=rows, header=header))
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
        points = np.empty((len(chosen), len(features)))
        points[:, numeric] = numbers
        for k, names in texts.items():
            points[:, k] = places_among(names, Distinct(table.column(features[k])))[chosen]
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
