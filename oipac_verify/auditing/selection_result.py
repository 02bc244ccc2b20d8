"""What `audit` returns."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oipac_verify.bounds.binomial import binomial_bound
from oipac_verify.bounds.decimals import float_above, float_below
from oipac_verify.bounds.risk import hoeffding_bound
from oipac_verify.formats.selection import Counts, SelectionCertificate
from oipac_verify.results import Result
from oipac_verify.specification.audit.metrics import as_misses
from oipac_verify.specification.audit.question import Question
from oipac_verify.specification.audit.statements import Statement, ceiling, total
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["AuditResult", "risk_bounds"]

_GRAVITY = (Status.HOLDS, Status.UNDECIDED, Status.REFUTED)


@dataclass(frozen=True, repr=False)
class AuditResult(Result[SelectionCertificate]):
    """The findings of an audit. It is false if a claim is rejected or undecided.

    `statements` are the bounds that hold together, except with probability δ, and `claims` has the
    fate of each requirement. `data` is the table to give to `verify`, which for fitted models holds
    their predictions. `unmerged_errors` counts the winner's errors on the labels as they are.
    `observed` has the counts of a threshold's recall and fpr on all the rows, whatever was asked.
    """

    view = "selection"

    question: Question
    counts: Counts
    statements: tuple[Statement, ...]
    claims: tuple[Check, ...]
    unmerged_errors: int | None
    observed: Counts
    data: Any
    certificate: SelectionCertificate

    @property
    def selected(self) -> str | None:
        """The first candidate with the fewest errors. An audit of scores has none."""
        return self.certificate.selected

    @property
    def errors(self) -> int | None:
        """The number of errors that it makes."""
        return self.certificate.selected_errors

    @property
    def rows(self) -> int:
        """The number of rows that were audited."""
        return self.certificate.rows

    @property
    def threshold(self) -> float | None:
        """The best threshold that is certified, if any. A score at or above it is positive."""
        return self.certificate.threshold

    @property
    def risk_bound(self) -> Fraction | None:
        """The exact bound on the winner's risk, which pays for every candidate."""
        return self._risks.get("risk_bound")

    @property
    def hoeffding_bound(self) -> Fraction | None:
        """The same by Hoeffding's inequality, which is looser."""
        return self._risks.get("hoeffding_bound")

    @property
    def naive_bound(self) -> Fraction | None:
        """The exact bound if the winner were the only candidate."""
        return self._risks.get("naive_bound")

    @property
    def bound(self) -> Fraction | None:
        """The first metric's floor, or its ceiling if that is the false-positive rate."""
        metric = self.question.metrics[0]
        if not self.counts:
            return None
        rates = [each for each in self.statements if (each.metric, each.form) == (metric, "rate")]
        if not rates:  # A comparison states no rate, so this one stands on its own.
            whole = total(self.counts[metric])
            level = Fraction(self.certificate.delta) / self.question.tried
            return as_misses(metric, ceiling(whole.misses, whole.rows, level))
        rates = [each for each in rates if each.group is None] or rates
        return (
            max(each.high for each in rates) if metric == "fpr" else min(each.low for each in rates)
        )

    @property
    def better(self) -> str | None:
        """The compared candidate that is shown to be better by the first metric, if either is."""
        return next((each.better for each in self.statements if each.form == "difference"), None)

    @property
    def claim(self) -> Check | None:
        """The claim that fared worst, if there was any."""
        return max(self.claims, key=lambda claim: _GRAVITY.index(claim.status), default=None)

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What the bounds rest on, in words."""
        return self.question.assumptions()

    @property
    def exit_code(self) -> int:
        """1 if a claim is rejected, 3 if one is undecided or no threshold is certified, else 0."""
        return {"refuted": 1, "undecided": 3}.get(self.claim.status, 0) if self.claim else 0

    def to_json(self) -> dict[str, Any]:
        """What ``oipac audit --json`` prints."""
        question, risks, bound = self.question, self._risks, self.bound
        outward = float_above if question.metrics[0] == "fpr" else float_below
        fates = {c.name: {"verdict": c.status, "detail": c.detail} for c in self.claims}
        return {
            "selected": self.selected,
            "errors": self.errors,
            "rows": self.rows,
            **{name: float_above(value) for name, value in risks.items()},
            **({"accuracy_bound": float_below(1 - risks["risk_bound"])} if risks else {}),
            "vacuous": bound is None or as_misses(question.metrics[0], bound) == 1,
            "candidates": len(question.record.features),
            "tried": question.tried,
            "delta": float(Fraction(self.certificate.delta)),
            "question": question.describe(),
            "metric": question.metrics[0],
            "bound": None if bound is None else outward(bound),
            **({"threshold": self.threshold} if question.record.scores else {}),
            **({"better": self.better} if question.compare else {}),
            "merged": question.merged,
            "unmerged_errors": self.unmerged_errors,
            "statements": list(map(_statement_json, self.statements)),
            "claim": self.claim and fates[self.claim.name],
            "claims": fates,
            "assumptions": self.assumptions,
        }

    def __repr__(self) -> str:
        return f"<AuditResult {self.question.describe()}: exit code {self.exit_code}>"

    @property
    def _risks(self) -> dict[str, Fraction]:
        if self.errors is None:
            return {}
        return risk_bounds(self.errors, self.question, Fraction(self.certificate.delta))


def risk_bounds(errors: int, question: Question, delta: Fraction) -> dict[str, Fraction]:
    """The three bounds on the winner's risk, each of which takes the whole of δ."""
    rows, level = question.rows, delta / question.tried
    return {
        "risk_bound": binomial_bound(errors, rows, level),
        "hoeffding_bound": hoeffding_bound(errors, rows, level),
        "naive_bound": binomial_bound(errors, rows, delta),
    }


def _statement_json(statement: Statement) -> dict[str, Any]:
    count, paired = statement.count, statement.form == "difference"
    return {
        "metric": statement.metric,
        "form": statement.form,
        "group": statement.group,
        "low": float_below(statement.low),
        "high": float_above(statement.high),
        "vacuous": statement.vacuous,
        "rows": count.rows,
        **({"misses": count.misses} if statement.form == "rate" else {}),
        **(
            {"wins": count.wins, "losses": count.losses, "better": statement.better}
            if paired
            else {}
        ),
        "sentence": statement.sentence,
    }
