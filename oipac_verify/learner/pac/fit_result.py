"""What `fit` returns."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

from oipac_verify.bounds.decimals import float_above
from oipac_verify.classes import HypothesisClass
from oipac_verify.formats.run import RunCertificate
from oipac_verify.results import Result
from oipac_verify.specification import risk

__all__ = ["FitResult"]


@dataclass(frozen=True, eq=False, repr=False)
class FitResult(Result[RunCertificate]):
    """A fitted run and its figures. The run's own fields, such as `threshold`, are here too.

    The bounds are those that `verify` gives when it has the same `pinned` choices from the table.
    `repeated_rows` counts the validation rows that equal a training row.
    """

    view = "run"

    certificate: RunCertificate
    hypotheses: HypothesisClass
    delta: Fraction
    pinned: frozenset[str]
    ties: int | None
    repeated_rows: int

    @property
    def exit_code(self) -> int:
        return 0

    @cached_property
    def charged_delta(self) -> Fraction | None:
        """δ less what the open choices cost; None if only an auditor's seed can give a bound."""
        run = self.certificate
        charges = risk.charges(run, self.hypotheses, run.table, self.ties, self.pinned)
        return None if charges is None else self.delta / prod(charges.values())

    @cached_property
    def risk_bound(self) -> Fraction:
        """A bound on the true risk, which holds with probability 1 − `delta`. 1 is vacuous."""
        delta = self.charged_delta
        return Fraction(1) if delta is None else risk.risk_bound(self.certificate, delta)

    @cached_property
    def excess(self) -> tuple[Fraction, ...] | None:
        """For bagged minimizers, bounds on the risk less L*: if L* = 0, and for any L*."""
        run, delta = self.certificate, self.charged_delta
        width = risk.run_width(run, self.hypotheses) if run.bags else None
        return risk.excess_bounds(run, width, delta) if width and delta else None

    @cached_property
    def confusion(self) -> dict[str, int]:
        """The validation rows, by their label and their prediction."""
        (scores, counts), threshold = self.certificate.score_counts, self.certificate.threshold
        cut = len(scores) if threshold is None else scores.searchsorted(threshold)
        names = ("true_negatives", "false_negatives", "false_positives", "true_positives")
        sums = [*counts[:cut].sum(axis=0).tolist(), *counts[cut:].sum(axis=0).tolist()]
        return dict(zip(names, sums, strict=True))

    @property
    def majority_errors(self) -> int:
        """The validation errors of always giving the commoner label."""
        positives = self.confusion["true_positives"] + self.confusion["false_negatives"]
        return min(positives, self.certificate.k - positives)

    def to_json(self) -> dict[str, Any]:
        run = self.certificate
        names = ("excess_if_realizable", "excess")
        return {
            **run.describe(),
            "validation_errors": run.validation_errors,
            "validation_rows": run.k,
            "majority_errors": self.majority_errors,
            "confusion": self.confusion,
            "repeated_rows": self.repeated_rows,
            "risk_bound": float_above(self.risk_bound),
            **dict(zip(names, map(float_above, self.excess or ()), strict=False)),
            "delta": str(self.delta),
            "vacuous": self.risk_bound >= 1,
            "assumptions": risk.assumptions(run),
        }

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "certificate":
            raise AttributeError(name)
        return getattr(self.certificate, name)

    def __repr__(self) -> str:
        run = self.certificate
        return f"<FitResult {run.hypotheses}, {run.rule}: {run.n} rows>"
