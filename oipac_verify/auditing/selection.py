"""Auditing a choice among candidates that were scored on one validation table."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.binomial import binomial_bound
from oipac_verify.bounds.decimals import float_above, float_below
from oipac_verify.bounds.risk import hoeffding_bound
from oipac_verify.errors import InputError
from oipac_verify.formats.selection import SelectionCertificate
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.runtime.numbers import Rational
from oipac_verify.verifier.outcome import Check
from oipac_verify.verifier.selection import assumptions, check_accuracy, count_errors

__all__ = ["AuditResult", "audit"]


@dataclass(frozen=True)
class AuditResult:
    """The winner and its bounds. `claim` is the fate of a claimed accuracy, if there was one."""

    selected: str
    errors: int
    rows: int
    risk_bound: Fraction
    hoeffding_bound: Fraction
    naive_bound: Fraction
    claim: Check | None
    assumptions: tuple[str, ...]
    certificate: SelectionCertificate

    def to_json(self) -> dict[str, Any]:
        """What ``oipac audit --json`` prints."""
        claim = self.claim and {"verdict": self.claim.status, "detail": self.claim.detail}
        return {
            "selected": self.selected,
            "errors": self.errors,
            "rows": self.rows,
            "risk_bound": float_above(self.risk_bound),
            "accuracy_bound": float_below(1 - self.risk_bound),
            "hoeffding_bound": float_above(self.hoeffding_bound),
            "naive_bound": float_above(self.naive_bound),
            "vacuous": self.risk_bound == 1,
            "candidates": len(self.certificate.errors),
            "tried": self.certificate.tried,
            "delta": float(Fraction(self.certificate.delta)),
            "claim": claim,
            "assumptions": self.assumptions,
        }


def audit(
    table: Any,
    *,
    label: str | int | None = None,
    delta: Rational = "0.05",
    tried: Rational | None = None,
    claimed_accuracy: Rational | None = None,
    features: Sequence[str | int] | None = None,
    ignore: Sequence[str | int] | None = None,
    rows: str | Sequence[int] | None = None,
    positive: Sequence[Any] | None = None,
    header: bool | None = None,
) -> AuditResult:
    """Pick the candidate with the fewest errors, and bound its true risk, paying for the choice.

    `table` is a path, a data frame, a dictionary of columns or `(predictions, labels)`, with a
    column for each candidate. `tried` counts all candidates, if more were tried than it shows.
    The bound inverts the binomial tail at `delta / tried`. The arguments from `features` on choose
    part of the table. The cost is that of reading it; InputError names what is wrong with it.

    >>> columns = {"a": [1, 0, 0, 0] * 50, "b": [1, 1, 0, 0] * 50, "y": [1, 1, 0, 1] * 50}
    >>> found = audit(columns, label="y")
    >>> found.selected, found.errors, round(float(found.risk_bound), 4)
    ('b', 50, 0.316)
    """
    confidence = probability(delta, "delta")
    claim = None if claimed_accuracy is None else proportion(claimed_accuracy, "the accuracy")
    paid = None if tried is None else count(tried, "tried")
    # Labels and predictions look alike, so a default column would be a silent guess.
    if label is None and not isinstance(table, tuple):
        raise InputError("name the column of true labels with --label")
    selection = Selection(
        label=label, features=features, ignore=ignore, rows=rows, positive=positive, header=header
    )
    sample = read_sample(table, selection, predictions=True)
    counts = count_errors(sample)
    paid = paid or len(counts)
    if paid < len(counts):
        raise InputError(f"tried is {paid}, but the table shows {len(counts):,} candidates")
    selected, errors, size = sample.features[counts.argmin()], int(counts.min()), len(sample.points)
    exact = binomial_bound(errors, size, confidence / paid)
    hoeffding = hoeffding_bound(errors, size, confidence / paid)
    naive = binomial_bound(errors, size, confidence)
    certificate = SelectionCertificate(
        table=sample.record,
        rows=size,
        errors=counts,
        selected=selected,
        tried=paid,
        delta=str(confidence),
        risk_bound=str(exact),
        hoeffding_bound=str(hoeffding),
        naive_bound=str(naive),
        claimed_accuracy=None if claim is None else str(claim),
    )
    return AuditResult(
        selected=selected,
        errors=errors,
        rows=size,
        risk_bound=exact,
        hoeffding_bound=hoeffding,
        naive_bound=naive,
        claim=check_accuracy(certificate, confidence),
        assumptions=assumptions(sample.record, paid),
        certificate=certificate,
    )
