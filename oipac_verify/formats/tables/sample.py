"""What was read from a table, and the record of it that certificates store."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.container import Section
from oipac_verify.formats.tables.labels import label_key
from oipac_verify.formats.tables.selection import row_ranges
from oipac_verify.formats.tables.table import Levels, listed


class TableRecord(Section, frozen=True, kw_only=True):
    """Which part of which table a certificate is about.

    `columns` names every column, in order. `positive` and `negative` are the label values of the
    whole table, as it spells them. `rows` are the chosen ones among `total_rows`.
    docs/tables.md describes the fields with defaults, and the digests.
    """

    columns: tuple[str, ...]
    features: tuple[str, ...]
    label: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    rows: str
    total_rows: Annotated[int, msgspec.Meta(ge=1, le=10**12)]
    digest: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    canonical: bool = False
    identifiers: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    scores: str | None = None
    by: str | None = None
    groups: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        chosen = set(self.features)
        if not (chosen or self.scores) or len(chosen) < len(self.features):
            raise ValueError("the features must be at least one, with none repeated")
        if self.features != tuple(name for name in self.columns if name in chosen):
            raise ValueError("the features must be among the columns, in their order")
        if self.label in chosen:
            raise ValueError("the label may not be a feature")
        if self.label is not None and self.columns.count(self.label) != 1:
            raise ValueError("the label must be one of the columns")
        if not {*self.identifiers, self.scores, self.by} <= {*self.columns, None}:
            raise ValueError("the identifiers, scores and groups must be among the columns")
        if (self.scores or self.by or self.groups) and not self.classes:
            raise ValueError("scores and groups belong to a record that lists its classes")
        for values in (self.positive + self.negative, self.classes, self.groups):
            if len(set(map(label_key, values))) < len(values):
                raise ValueError("a label value is listed twice")
        if row_ranges(self.rows, self.total_rows) != self.rows:
            raise ValueError("the rows must be increasing ranges that do not touch, as in 1-12,20")

    @property
    def whole(self) -> bool:
        """Whether every row of the table was taken."""
        return self.rows == row_ranges("1-last", self.total_rows)

    def describe(self) -> str:
        """The label, the features and the rows, on one line."""
        signs = f"+1 is {listed(self.positive)}; -1 is {listed(self.negative)}"
        label = "no label" if self.label is None else f"label {self.label!r}"
        chosen = set(self.features)
        others = [name for name in self.columns if name not in chosen]
        features = listed(self.features, 12)
        if len(others) <= 12 < len(chosen):
            rest = f" other than {listed(others, 12)}" if others else ""
            features = f"all {len(chosen):,} columns{rest}"
        if unused := [name for name in self.identifiers if name not in chosen]:
            features += f" (left out, as they only count or name the rows: {listed(unused)})"
        features += "" if self.scores is None else f", scores {self.scores!r}"
        features += "" if self.by is None else f", groups {self.by!r}"
        return (
            f"{label}{f' ({signs})' if self.positive or self.negative else ''}, "
            f"features {features}, rows {self.rows} of {self.total_rows}"
        )


@dataclass(frozen=True, eq=False)
class Sample:
    """The chosen part of a table.

    `points` has a row for each of `rows`, which count from 1. It is float64, or int8 ±1 for a table
    of predictions. A category is its place among its feature's `levels`; a missing value is NaN.
    `labels` is int8 ±1, or None if no label was asked for. The other attributes are the record's.
    """

    points: NDArray[Any]
    labels: NDArray[np.int8] | None
    rows: NDArray[np.int64]
    record: TableRecord
    levels: tuple[Levels, ...]

    @property
    def features(self) -> tuple[str, ...]:
        return self.record.features

    @property
    def label(self) -> str | None:
        return self.record.label

    @property
    def positive(self) -> tuple[str, ...]:
        return self.record.positive

    @property
    def negative(self) -> tuple[str, ...]:
        return self.record.negative

    @property
    def total_rows(self) -> int:
        return self.record.total_rows

    @property
    def digest(self) -> str:
        return self.record.digest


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
        rows.view(f"V{rows.shape[1]}").sort(axis=0)
        digest.update(rows.data)
    else:
        for column in (*points.T, *ends):
            digest.update(
                (column if column.dtype == np.int8 else (column + 0.0).astype("<f8")).tobytes()
            )
    if any(names is not None for names in levels):
        keys = [None if names is None else list(map(label_key, names)) for names in levels]
        digest.update(json.dumps(keys).encode())
    return digest.hexdigest()
