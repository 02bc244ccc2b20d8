"""Which columns and rows of a table to use."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.record import (
    NotInTableError,
    TableRecord,
    listed,
    row_ranges,
    row_span,
    span,
)
from oipac_verify.formats.tables.table import Table, default_name


@dataclass(frozen=True)
class Selection:
    """What to take from a table. Columns and rows always keep the table's order.

    A column is a name, a position from 1, ``"last"`` or a range such as ``"3-5"``. Without
    `label` no labels are read. Without `features`, every column is one except the label and those
    in `ignore`. `rows` counts data rows from 1, as ``"1-12,20"`` or as integers. `positive` lists
    the label values that mean +1. `header` says whether a file names its columns, in place of
    telling from its cells.
    """

    label: str | int | None = None
    features: Sequence[str | int] | None = None
    ignore: Sequence[str | int] | None = None
    rows: str | Sequence[int] | None = None
    positive: Sequence[Any] | None = None
    header: bool | None = None


class Columns(NamedTuple):
    """The columns in use, counted from 0, and those that only count or name the rows."""

    label: int | None
    features: Sequence[int]
    scores: int | None
    by: int | None
    identifiers: frozenset[int]


def members(value: Any) -> list[Any]:
    """The members of an argument that may also be a single member, or None."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def select_features(
    table: Table,
    selection: Selection,
    taken: Mapping[int | None, str],
    identifiers: Set[int] = frozenset(),
) -> list[int]:
    """The features' columns, counted from 0. `taken` names the other uses of columns."""
    ignored = {j for item in members(selection.ignore) for j in find_columns(table, item)}
    if selection.features is None:
        rest = [j for j in range(len(table.names)) if j not in taken and j not in ignored]
        features = [j for j in rest if j not in identifiers] or rest
        if indexes := sorted(table.indexes.intersection(features)):
            raise InputError(
                f"{table.place(indexes[0])} has no name of its own, so it may be a row index or "
                f"row names; leave it out with --ignore {indexes[0] + 1}, or list it in --features"
            )
    else:
        asked = Counter(
            j for item in members(selection.features) for j in find_columns(table, item)
        )
        features = sorted(asked.keys() - ignored)
        for j in features:
            if j in taken:
                raise InputError(f"{table.place(j)} is {taken[j]}, so it may not be a feature")
            if asked[j] > 1:
                raise InputError(f"{table.place(j)} is listed twice among the features")
    if not features:
        raise InputError(
            f"no feature is left among {table.origin}'s columns, {listed(table.names)}"
        )
    return features


def one_column(table: Table, item: object, option: str) -> int | None:
    """The column that an option gives, if it is given."""
    if item is None:
        return None
    column, *others = find_columns(table, item)
    if others:
        raise InputError(f"{option} is {item!r}; give one column")
    return column


def recorded_column(table: Table, name: str) -> int:
    """The column that a record names; a record's names are never read as ranges."""
    column = named_column(table, name)
    if column is None:
        raise table.no_column(name)
    return column


def is_nameless(record: TableRecord) -> bool:
    """Whether its features are known by position alone, so that new rows are matched that way."""
    return set(record.features) <= set(map(default_name, range(len(record.columns))))


def named_column(table: Table, name: str) -> int | None:
    """The column of this name: exactly, else but for case and outer space, else as "column 3"."""
    found = table.positions.get(name) or table.loose_positions.get(name.strip().casefold(), [])
    if len(found) > 1:
        raise InputError(f"{table.place(found[0])}: several columns have this name; rename them")
    return found[0] if found else None


def find_columns(table: Table, item: object) -> range:
    """The columns, counted from 0, that one name, position or range stands for."""
    if isinstance(item, bool) or not isinstance(item, str | Integral):
        raise InputError(f"a column is given as {item!r:.60}; give a name or a position from 1")
    named = named_column(table, str(item))
    if named is not None:
        if not isinstance(item, str) and named + 1 != int(item):
            raise InputError(
                f"{table.origin}: {item} is both a name and another column's position; "
                f"write '{item}' for the name or 'column {item}' for the position"
            )
        return range(named, named + 1)
    width = len(table.names)
    if (ends := span(item, width)) is None:
        raise table.no_column(str(item))
    first, last = ends
    if not 1 <= first <= last <= width:
        raise NotInTableError(f"{table.origin} has no column {item}; they run from 1 to {width}")
    return range(first - 1, last)


def chosen_rows(table: Table, rows: str | Sequence[int] | None) -> tuple[str, NDArray[np.int64]]:
    """The chosen rows, or else all: as `row_ranges` writes them, and each counted from 0."""
    ranges = row_ranges("1-last" if rows is None else rows, table.height)
    spans = (row_span(item, table.height) for item in ranges.split(","))
    return ranges, np.concatenate([np.arange(first - 1, last) for first, last in spans])
