"""Opening whatever holds a table: a file, a data frame, a mapping of columns or an array."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.features import refuse_summary
from oipac_verify.formats.tables.selection import Selection, find_columns, members
from oipac_verify.formats.tables.table import Column, Table, TableFile, check_width, default_name

_POLARS_TEXT = ("String", "Enum", "Categorical", "Boolean")
"""The types that Polars itself turns into text."""


def open_table(source: Any, selection: Selection, *names: Any) -> Table:
    """The table in anything that `read_sample` takes. `names` are further columns asked for."""
    if isinstance(source, str | os.PathLike):
        from oipac_verify.formats.tables.files import read_file

        file = source if isinstance(source, TableFile) else TableFile(source)
        words = selection.words | Selection(features=[*names, *members(file.categories)]).words
        columns, separator = read_file(file, selection.header, words)
        table = _table(str(file), columns)
        declared = {j for item in members(file.categories) for j in find_columns(table, item)}
        if separator and selection.rows is None:
            refuse_summary(table)
        categories = frozenset(declared) if separator else table.categories | declared
        return replace(table, separator=separator, decimal=file.decimal, categories=categories)
    if not is_labelled_pair(source):
        return _table("the table", _named_columns(source))
    points, labels = map(_named_columns, source)
    if len(labels) != 1:
        raise InputError(f"the labels have {len(labels)} columns; give one")
    name, cells = labels[0]
    table = _table("the table", [*points, ("" if name in dict(points) else name, cells)])
    return replace(table, indexed=False)


def is_labelled_pair(source: Any) -> bool:
    """Whether this is ``(X, y)``, and not two points written as a tuple."""
    if not isinstance(source, tuple) or len(source) != 2:
        return False
    points = source[0]
    return isinstance(points, list | Mapping) or bool(getattr(points, "shape", ()))


def _table(origin: str, columns: list[tuple[str, Any]]) -> Table:
    check_width(origin, len(columns))
    lengths = sorted({len(cells) for _, cells in columns})
    if len(lengths) > 1:
        raise InputError(f"the table's columns differ in length: {lengths[0]} and {lengths[-1]}")
    if not lengths or not lengths[0]:
        raise InputError(f"{origin} is empty")
    names = [name.strip() for name, _ in columns]
    kinds = (type(cells.dtype).__name__ for _, cells in columns)
    return Table(
        origin,
        tuple(name or default_name(j) for j, name in enumerate(names)),
        lengths[0],
        lambda j: _column(columns[j][1]),
        categories=frozenset(j for j, kind in enumerate(kinds) if kind in ("Categorical", "Enum")),
        indexed=names[0] in ("", "Unnamed: 0") and any(names[1:2]),
    )


def _named_columns(source: Any) -> list[tuple[str, Any]]:
    """Each column's name, and its cells as an array or a series."""
    # A pandas frame is taken column by column, since its names may repeat.
    if isinstance(source, Mapping) or (hasattr(source, "items") and hasattr(source, "columns")):
        return [(str(name), _series(cells)) for name, cells in source.items()]
    if not isinstance(source, np.ndarray | list | tuple):
        import narwhals as nw

        frame = nw.from_native(source, allow_series=True, pass_through=True)
        if isinstance(frame, nw.Series):
            return [("" if frame.name is None else str(frame.name), frame)]
        if isinstance(frame, nw.DataFrame | nw.LazyFrame):
            frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
            return [(str(name), frame.get_column(name)) for name in frame.columns]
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
    if hasattr(values, "name") and hasattr(values, "dtype"):
        return _named_columns(values)[0][1]
    array = _array(values)
    if array.ndim != 1:
        raise InputError("each column of the table must be a list of cells")
    return array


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


def _column(cells: Any) -> Column:
    """Numbers stay numbers, and anything else becomes text."""
    if not isinstance(cells, np.ndarray):
        kind, gaps = cells.dtype, cells.null_count() > 0
        native = cells.to_native() if hasattr(cells, "to_native") else cells
        if kind.is_float() or (kind.is_integer() and not gaps and "128" not in str(kind)):
            cells = cells.to_numpy()
        elif hasattr(native, "to_physical") and (
            kind.is_integer() or type(kind).__name__ in _POLARS_TEXT
        ):
            text: Column = native if type(kind).__name__ == "Enum" else native.cast(str)
            return native.cast(str).fill_null("") if gaps else text
        else:
            cells = np.fromiter(cells.to_list(), object)
    if cells.dtype.kind in "biuf" and cells.itemsize <= 8:
        return np.asarray(cells)
    values = cells.tolist() if cells.dtype.kind in "OU" else cells.astype(str).tolist()
    if set(map(type, values)) != {str}:
        values = ["" if cell is None else str(cell) for cell in values]
    return np.array(values, dtype=object)
