"""What was read from a table, and the record of it that certificates store."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.container import Section
from oipac_verify.formats.tables.labels import label_key
from oipac_verify.formats.tables.selection import row_ranges
from oipac_verify.formats.tables.table import listed

__all__ = ["Sample", "TableRecord", "digest_of"]


class TableRecord(Section, frozen=True, kw_only=True):
    """Which part of which table a certificate is about.

    `columns` names every column, in order. `positive` and `negative` are the label values of the
    whole table, as it spells them. `rows` are the chosen ones among `total_rows`.
    """

    columns: tuple[str, ...]
    features: tuple[str, ...]
    label: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    rows: str
    total_rows: Annotated[int, msgspec.Meta(ge=1, le=10**12)]
    digest: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]

    def __post_init__(self) -> None:
        chosen = set(self.features)
        if not chosen or len(chosen) < len(self.features):
            raise ValueError("the features must be at least one, with none repeated")
        if self.features != tuple(name for name in self.columns if name in chosen):
            raise ValueError("the features must be among the columns, in their order")
        if self.label in chosen:
            raise ValueError("the label may not be a feature")
        if self.label is not None and self.columns.count(self.label) != 1:
            raise ValueError("the label must be one of the columns")
        values = self.positive + self.negative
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
        return (
            f"{label}{f' ({signs})' if self.positive or self.negative else ''}, "
            f"features {features}, rows {self.rows} of {self.total_rows}"
        )


@dataclass(frozen=True, eq=False)
class Sample:
    """The chosen part of a table.

    `points` has a row for each of `rows`, which count from 1. It is float64, or int8 ±1 for a table
    of predictions. `labels` is int8 ±1, or None if no label was asked for. The other attributes
    are those of the record.
    """

    points: NDArray[Any]
    labels: NDArray[np.int8] | None
    rows: NDArray[np.int64]
    record: TableRecord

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


def digest_of(points: NDArray[Any], labels: NDArray[np.int8] | None) -> str:
    """SHA-256 of parsed values, so that no way of saving them changes it.

    It covers the line "ROWS FEATURES numbers" (or "signs"), each feature in turn as little-endian
    float64 with no negative zero (or as int8), and then any labels as int8.
    """
    signs = points.dtype == np.int8
    n, n_features = points.shape
    digest = hashlib.sha256(f"{n} {n_features} {'signs' if signs else 'numbers'}\n".encode())
    for column in points.T:
        digest.update((column if signs else (column + 0.0).astype("<f8")).tobytes())
    if labels is not None:
        digest.update(labels.tobytes())
    return digest.hexdigest()
