"""What was read from a table, and its digest."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.tables.record import TableRecord, label_key

Levels: TypeAlias = tuple[str, ...] | None
"""The names of a feature's categories, or None if it holds numbers."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The chosen part of a table.

    `points` has a row for each of `rows`, which count from 1. It is float64, or int8 ±1 for a table
    of predictions. A category is its place among its feature's `levels`; a missing value is NaN.
    `labels` is int8 ±1, or None if no label was asked for.
    """

    points: NDArray[Any]
    labels: NDArray[np.int8] | None
    rows: NDArray[np.int64]
    record: TableRecord
    levels: tuple[Levels, ...]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The chosen rows, in the table's order.

    `labels` and `predictions` hold places in `record.classes`; `predictions` has a contiguous
    column for each feature, in the order of the certificate's record.
    `groups` holds places in `record.groups`.
    """

    labels: NDArray[Any]
    predictions: NDArray[Any]
    scores: NDArray[np.float64] | None
    groups: NDArray[Any] | None
    record: TableRecord

    @property
    def is_positive(self) -> NDArray[np.bool_]:
        """For each class, whether it is among the positive ones."""
        return np.array([value in self.record.positive for value in self.record.classes])


def digest_of(
    points: NDArray[Any],
    labels: NDArray[np.int8] | None,
    levels: Sequence[Levels] = (),
    *,
    canonical: bool = False,
) -> str:
    """SHA-256 of parsed values, so that no way of saving them changes it.

    The order of the rows does not change a `canonical` one. docs/tables.md defines both.
    """
    signs = points.dtype == np.int8
    n, width = points.shape
    kind = ("sorted " if canonical else "") + ("signs" if signs else "numbers")
    digest = hashlib.sha256(f"{n} {width} {kind}\n".encode())
    ends = [] if labels is None else [labels]
    if canonical:
        cells = np.ascontiguousarray(points if signs else points + 0.0, "i1" if signs else ">f8")
        rows = np.column_stack([cells.view(np.int8), *ends])
        rows.view(f"S{rows.shape[1]}").sort(axis=0)
        digest.update(rows.data)
    else:
        for column in (*points.T, *ends):
            plain = column if column.dtype == np.int8 else np.asarray(column + 0.0, "<f8")
            digest.update(np.ascontiguousarray(plain).data)
    if any(names is not None for names in levels):
        keys = [None if names is None else list(map(label_key, names)) for names in levels]
        digest.update(json.dumps(keys).encode())
    return digest.hexdigest()


def digest_of_outcomes(labels: NDArray[Any], predictions: NDArray[Any], *others: Any) -> str:
    """The same for outcomes. The others are the scores and the groups, or None for each."""
    digest = hashlib.sha256(f"{len(labels)} {predictions.shape[1]} outcomes\n".encode())
    for column in (labels, *predictions.T, *others):
        if column is not None:
            digest.update(np.ascontiguousarray(column, column.dtype.newbyteorder("<")).data)
    return digest.hexdigest()
