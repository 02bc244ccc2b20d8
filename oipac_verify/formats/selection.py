"""The certificate of an audit: what was asked of a table, the counts, and the bounds."""

import math
from typing import Annotated, ClassVar, Literal, TypeAlias

import msgspec

from oipac_verify.formats.arrays import IntArray
from oipac_verify.formats.container import Certificate, RationalText, Section
from oipac_verify.formats.tables import TableRecord

__all__ = ["Count", "Counts", "Metric", "SelectionCertificate"]

Metric: TypeAlias = Literal["accuracy", "recall", "precision", "fpr"]
_Signed: TypeAlias = Annotated[
    str, msgspec.Meta(pattern=r"\A-?[0-9]{1,999}(/[1-9][0-9]{0,999})?\Z")
]


class Count(Section, frozen=True, eq=True):
    """The `rows` that a metric is about, and the `misses` among them.

    In a comparison, `wins` counts the rows on which only the first candidate is right, and `losses`
    those on which only the second is.
    """

    rows: int
    misses: int
    wins: int = 0
    losses: int = 0

    def __post_init__(self) -> None:
        least, most = min(self.misses, self.wins, self.losses), self.wins + self.losses
        if least < 0 or max(self.misses, most) > self.rows:
            raise ValueError("a count is not between 0 and the rows")


Counts: TypeAlias = dict[Metric, tuple[Count, ...]]
"""For each metric, a count for each of the table's groups, or one count if it has none."""


class SelectionCertificate(Certificate, frozen=True, kw_only=True):
    """docs/selection.md describes the fields.

    Version 1 could only ask about accuracy, and its table's record lists no classes. Its fields
    mean the same today.
    """

    kind: ClassVar[str] = "selection"
    version: ClassVar[int] = 2

    table: TableRecord
    rows: int
    errors: IntArray | None = None
    selected: str | None = None
    threshold: float | None = None
    tried: int
    delta: RationalText
    risk_bound: RationalText | None = None
    hoeffding_bound: RationalText | None = None
    naive_bound: RationalText | None = None
    claimed_accuracy: RationalText | None = None
    metrics: tuple[Metric, ...] = ("accuracy",)
    required: dict[Metric, RationalText] | None = None
    compare: tuple[str, str] | None = None
    counts: Counts | None = None
    bounds: dict[str, tuple[_Signed, _Signed]] | None = None

    def __post_init__(self) -> None:
        candidates = self.table.features
        if self.table.label is None:
            raise ValueError("the table has no label")
        if self.table.scores is not None:
            if candidates or self.errors is not None or self.selected is not None:
                raise ValueError("an audit of scores has no candidates")
            if not math.isfinite(self.threshold or 0):
                raise ValueError("the threshold must be a finite number")
        elif self.threshold is not None:
            raise ValueError("a threshold goes with a column of scores")
        elif self.errors is None or self.errors.shape != (len(candidates),):
            raise ValueError("errors must hold one count for each candidate")
        elif self.selected not in candidates:
            raise ValueError(f"selected is {self.selected!r:.60}, which is not a candidate")
        elif not 0 <= int(self.errors.min()) <= int(self.errors.max()) <= self.rows:
            raise ValueError("a count of errors is not between 0 and the rows")

    @property
    def selected_errors(self) -> int | None:
        """The count of the selected candidate, if there are candidates."""
        if self.errors is None:
            return None
        return int(self.errors[self.table.features.index(self.selected)])
