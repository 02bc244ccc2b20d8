"""Opening whatever holds a table as Polars columns: a file, a data frame, a mapping or an array."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.files import read_file
from oipac_verify.formats.tables.selection import Selection, find_columns, members
from oipac_verify.formats.tables.table import (
    Table,
    TableFile,
    check_width,
    default_name,
    is_labelled_pair,
)
from oipac_verify.formats.tables.totals import refuse_totals

_INDEX = re.compile(r"Unnamed: 0(\.[0-9]+)?|__index_level_[0-9]+__")
"""What pandas calls a nameless index once it has been saved as CSV or as Parquet."""


def open_table(source: Any, selection: Selection, *names: Any, sparse: bool = False) -> Table:
    """The table in anything that `read_sample` takes. `names` are further columns asked for.

    `sparse` is as for `read_file`.
    """
    if isinstance(source, str | os.PathLike):
        file = source if isinstance(source, TableFile) else TableFile(source)
        asked = (selection.label, selection.features, selection.ignore, names, file.categories)
        words = {
            w.strip().casefold() for part in asked for w in members(part) if isinstance(w, str)
        }
        columns, separator = read_file(file, selection.header, words, sparse=sparse)
        is_first = file.sheet is None and str(file).lower().endswith(".xlsx")
        table = _table(str(file) + " (first sheet)" * is_first, columns)
        declared = {j for item in members(file.categories) for j in find_columns(table, item)}
        categories = frozenset(declared) if separator else table.categories | declared
        table = replace(table, separator=separator, decimal=file.decimal, categories=categories)
        if separator and selection.rows is None:
            refuse_totals(table)
        return table
    if not is_labelled_pair(source):
        return _table("the table", _named_columns(source))
    points, labels = map(_named_columns, source)
    if len(labels) != 1:
        raise InputError(f"the labels have {len(labels)} columns; give one")
    name, cells = labels[0]
    table = _table("the table", [*points, ("" if name in dict(points) else name, cells)])
    return replace(table, indexes=frozenset(), paired=True)


def _table(origin: str, columns: list[tuple[str, Any]]) -> Table:
    check_width(origin, len(columns))
    lengths = sorted({len(cells) for _, cells in columns})
    if len(lengths) > 1:
        raise InputError(f"the table's columns differ in length: {lengths[0]} and {lengths[-1]}")
    if not lengths or not lengths[0]:
        raise InputError(f"{origin} is empty")
    names = [name.strip() for name, _ in columns]
    kinds = (type(cells.dtype).__name__ for _, cells in columns)
    indexes = [j for j, name in enumerate(names) if _INDEX.fullmatch(name)]
    return Table(
        origin,
        tuple(name or default_name(j) for j, name in enumerate(names)),
        lengths[0],
        cache(lambda j: _column(columns[j][1])),
        categories=frozenset(j for j, kind in enumerate(kinds) if re.match("Categor|Enum", kind)),
        indexes=frozenset(indexes + [0] * (not names[0] and any(names[1:2]))),
    )


def _named_columns(source: Any) -> list[tuple[str, Any]]:
    """Each column's name, and its cells as an array, or as a series of Polars or pandas."""
    # A pandas frame is taken column by column, since its names may repeat.
    if isinstance(source, Mapping) or (hasattr(source, "items") and hasattr(source, "columns")):
        return [(str(name), _series(cells)) for name, cells in source.items()]
    if hasattr(source, "name") and hasattr(source, "dtype"):
        return [("" if source.name is None else str(source.name), source)]
    if not isinstance(source, np.ndarray | list | tuple):
        import narwhals as nw

        frame = nw.from_native(source, pass_through=True)
        if isinstance(frame, nw.DataFrame | nw.LazyFrame):
            frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
            return [(cells.name, cells) for cells in frame.to_polars()]
    array = _array(source)
    if array.dtype.names:
        return [(name, _series(array[name])) for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise InputError(
            f"cannot read a table from this {type(source).__name__}; give a path, "
            "a data frame, or a dense array with one row for each point"
        )
    matrix = array if array.ndim == 2 else array[:, None]
    check_width("the table", matrix.shape[1])
    return [("", cells) for cells in matrix.T]


def _series(values: Any) -> Any:
    """One value of a mapping. A list may hold anything, since its column may never be read."""
    if isinstance(values, list | tuple) and any(isinstance(v, list | tuple) for v in values[:1]):
        return np.fromiter(values, object)
    cells = values if hasattr(values, "name") else _array(values)
    if len(getattr(cells, "shape", ())) != 1:
        raise InputError("each column of the table must be a list of cells")
    return cells


def _array(values: Any) -> Any:
    if np.ma.is_masked(values):
        return np.where(values.mask, None, values.data)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError("the table's rows differ in length") from error
    # NumPy rounds the long integers of a list that also holds floats.
    rounded = isinstance(values, list | tuple) and array.dtype.kind == "f"
    return np.array(values, object) if rounded and (np.abs(array) >= 2**53).any() else array


def _column(cells: Any) -> pl.Series:
    """Numbers that a float keeps exactly stay numbers, and anything else becomes text."""
    if not isinstance(cells, pl.Series):
        # pandas would turn integers with gaps into floats, which rounds the long ones.
        gaps = cells.dtype.kind in "iu" and getattr(cells, "hasnans", False)
        array = np.asarray(cells, object if gaps else None)
        if array.dtype.kind == "m":  # As text, NumPy would give a count of its own units.
            array = array.astype("timedelta64[us]").astype(object)
        if array.dtype.kind not in "biuf" or array.itemsize > 8:
            return _as_text(array.tolist() if array.dtype.kind in "OU" else array.astype(str))
        cells = pl.Series(array)
    series: pl.Series = cells
    kind = series.dtype
    if kind.is_float():
        return series.fill_null(np.nan) if series.has_nulls() else series
    if not (
        kind.is_integer() or isinstance(kind, pl.String | pl.Enum | pl.Categorical | pl.Boolean)
    ):
        return _as_text(series.to_list())
    is_long = kind.is_integer() and kind != pl.Int8 and not _fits_a_float(series)
    return series.cast(str).fill_null("") if is_long or series.has_nulls() else series


def _fits_a_float(integers: pl.Series) -> bool:
    return all(isinstance(n, int) and abs(n) < 2**53 for n in (integers.min(), integers.max()))


def _as_text(cells: Any) -> pl.Series:
    try:
        return pl.Series(["" if cell is None else str(cell) for cell in cells], dtype=pl.String)
    except UnicodeEncodeError as error:
        raise InputError(f"the table holds text that is not Unicode: {error}") from error
