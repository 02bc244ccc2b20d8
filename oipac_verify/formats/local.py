"""The certificate for one labeling of a long table. docs/long-tables.md explains each field."""

from numbers import Integral
from typing import Annotated

from msgspec import Meta

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.arrays import IntArray
from oipac_verify.formats.container import Certificate
from oipac_verify.formats.forest import Forest
from oipac_verify.formats.run import check_seed
from oipac_verify.formats.tables import TableRecord

__all__ = ["DEFAULT_BAGS", "LocalCertificate", "check_bags"]

DEFAULT_BAGS = 128
MAX_BAGS = 4096
MAX_VOTES = 2**32
"""Bags times rows."""


class LocalCertificate(Certificate, frozen=True, kw_only=True):
    """One vertex of the cube and its edges. The rows are in their arranged order.

    Of the `bags`/2 voters that did not see row p, `weights[p]` err there, and `opposite[p]` would
    err if its label were flipped. A class of the user's own stores no `voters`.
    """

    kind = "local"

    hypotheses: Annotated[str, Meta(min_length=1)]
    table: TableRecord
    seed: int
    bags: int
    voters: Forest | None = None
    best_errors: Annotated[int, Meta(ge=0)]
    weights: IntArray
    opposite: IntArray

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.weights)

    def __post_init__(self) -> None:
        check_seed(self.seed)
        check_bags(self.bags, self.n)
        if self.table.label is None:
            raise ValueError("a labeling needs a label column")
        if not self.n or not self.weights.shape == self.opposite.shape == (self.n,):
            raise ValueError("weights and opposite must each list one count for each row")
        for counts in (self.weights, self.opposite):
            if int(counts.min()) < 0 or int(counts.max()) > self.bags // 2:
                raise ValueError(f"a weight counts voters, from 0 to {self.bags // 2}")
        if self.best_errors > self.n:
            raise ValueError("best_errors is more than the number of rows")
        if self.voters is not None and len(self.voters) != self.bags:
            raise ValueError(f"there are {len(self.voters):,} voters for {self.bags:,} bags")


def check_bags(bags: object, rows: int) -> int:
    """Bags come in pairs, and their work is limited."""
    if not isinstance(bags, Integral) or not 2 <= int(bags) <= MAX_BAGS or int(bags) % 2:
        raise InputError(f"--bags is {bags!r:.40}; give an even number from 2 to {MAX_BAGS:,}")
    if int(bags) * rows > MAX_VOTES:
        raise LimitError(f"the bags times the rows are past the limit of {MAX_VOTES:,}")
    return int(bags)
