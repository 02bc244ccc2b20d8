"""The certificate of a model selection: who won on a validation table, and how bad it can be."""

from typing import ClassVar

from oipac_verify.formats.arrays import IntArray
from oipac_verify.formats.container import Certificate
from oipac_verify.formats.tables import TableRecord
from oipac_verify.runtime.numbers import RationalText

__all__ = ["SelectionCertificate"]


class SelectionCertificate(Certificate, frozen=True):
    """The candidates are `table.features`, and `errors` has a count for each, out of `rows`.

    `selected` is the first with the fewest. Its risk is at most `risk_bound`, and at most
    `hoeffding_bound`, except with probability `delta`, if no more than `tried` were compared.
    `naive_bound` is the bound that it would have if it were the only one.
    """

    kind: ClassVar[str] = "selection"

    table: TableRecord
    rows: int
    errors: IntArray
    selected: str
    tried: int
    delta: RationalText
    risk_bound: RationalText
    hoeffding_bound: RationalText
    naive_bound: RationalText
    claimed_accuracy: RationalText | None = None

    def __post_init__(self) -> None:
        candidates = self.table.features
        if self.table.label is None:
            raise ValueError("the table has no label")
        if self.errors.shape != (len(candidates),) or len(set(candidates)) < len(candidates):
            raise ValueError("errors must hold one count for each candidate, named once")
        if self.selected not in candidates:
            raise ValueError(f"selected is {self.selected!r:.60}, which is not a candidate")
        if not 0 <= int(self.errors.min()) <= int(self.errors.max()) <= self.rows:
            raise ValueError("a count of errors is not between 0 and the rows")

    @property
    def selected_errors(self) -> int:
        """The count of the selected candidate."""
        return int(self.errors[self.table.features.index(self.selected)])
