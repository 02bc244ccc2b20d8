"""Opening whatever holds a table: a file, a data frame, a mapping of columns or an array."""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.delimited import open_delimited
from oipac_verify.formats.tables.selection import Selection
from oipac_verify.formats.tables.table import MAX_COLUMNS, Column, Table, default_name

__all__ = ["is_labelled_pair", "open_table"]

_BLOCK_CELLS = 2**22


def open_table(source: Any, selection: Selection) -> Table:
    """The table in `source`, which is anything that `read_sample` takes."""
    if isinstance(source, str | os.PathLike):
        return open_delimited(source, selection.header, selection.words)
    if is_labelled_pair(source):
        points, labels = map(_named_columns, source)
        if len(labels) != 1:
            raise InputError(f"the labels have {len(labels)} columns; give one")
        name, cells = labels[0]
        columns = [*points, ("" if name in dict(points) else name, cells)]
    else:
        columns = _named_columns(source)
    lengths = sorted({len(cells) for _, cells in columns})
    if len(lengths) > 1:
        raise InputError(f"the table's columns differ in length: {lengths[0]} and {lengths[-1]}")
    if not lengths or not lengths[0]:
        raise InputError("the table is empty")
    names = tuple(name.strip() or default_name(j) for j, (name, _) in enumerate(columns))
    return Table("the table", names, _blocks([cells for _, cells in columns]))


def is_labelled_pair(source: Any) -> bool:
    """Whether this is ``(X, y)``, and not two points written as a tuple."""
    if not isinstance(source, tuple) or len(source) != 2:
        return False
    points = source[0]
    return isinstance(points, list | Mapping) or bool(getattr(points, "shape", ()))


def _named_columns(source: Any) -> list[tuple[str, Column]]:
    if hasattr(source, "collect_schema") and hasattr(source, "collect"):
        source = source.collect()
    if hasattr(source, "get_columns"):
        return [(series.name, _column(series)) for series in source.get_columns()]
    if isinstance(source, Mapping) or (hasattr(source, "columns") and hasattr(source, "items")):
        return [(str(name), _column(cells)) for name, cells in source.items()]
    if hasattr(source, "name") and hasattr(source, "to_numpy"):
        return [("" if source.name is None else str(source.name), _column(source))]
    array = _array(source)
    if array.dtype.names:
        return [(name, _column(array[name])) for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise InputError(
            f"cannot read a table from this {type(source).__name__}; give a path, "
            "a data frame, or a dense array with one row for each point"
        )
    matrix = array if array.ndim == 2 else array[:, None]
    if matrix.shape[1] > MAX_COLUMNS:
        raise LimitError(f"the table is past the limit of {MAX_COLUMNS:,} columns")
    return [("", _column(cells)) for cells in matrix.T]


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


def _column(values: Any) -> Column:
    polars = sys.modules.get("polars")
    if polars and isinstance(values, polars.Series):
        kind = values.dtype
        native = kind.is_integer() and not values.has_nulls() and "128" not in str(kind)
        if kind.is_nested() or kind in (polars.Object, polars.Binary):
            values = [str(value) for value in values]
        elif not (native or kind.is_float()):
            text: Column = values.cast(polars.String).fill_null("")
            return text
    array = _array(values)
    if array.ndim != 1:
        raise InputError("each column of the table must be a list of cells")
    if array.dtype.kind in "biuf" and array.itemsize <= 8:
        return np.asarray(array)
    cells = array.tolist() if array.dtype.kind in "OU" else array.astype(str).tolist()
    return np.array(["" if cell is None else str(cell) for cell in cells], dtype=object)


def _blocks(columns: list[Column]) -> Iterator[list[Column]]:
    step = max(1, _BLOCK_CELLS // len(columns))
    for start in range(0, len(columns[0]), step):
        yield [cells[start : start + step] for cells in columns]
