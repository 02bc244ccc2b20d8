"""The bound on a fitted classifier's own risk, and what every bound on a run assumes."""

from fractions import Fraction

from oipac_verify.bounds.decimals import exact_text, float_above, shown_above
from oipac_verify.bounds.risk import FITTED_ASSUMPTIONS, FITTED_METHOD, fitted_risk_bound
from oipac_verify.classes import is_builtin, reads_predictions
from oipac_verify.formats.run import RunCertificate
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["DELTA", "assumptions", "risk_bound", "risk_check"]

DELTA = Fraction(1, 20)


def assumptions(run: RunCertificate) -> tuple[str, ...]:
    """What no computation can confirm."""
    found = [*FITTED_ASSUMPTIONS, "the label and its positive values were fixed in advance too"]
    if reads_predictions(run.hypotheses):
        found.append("the finite class's models were fitted and chosen without these rows")
    elif not is_builtin(run.hypotheses):
        found.append("your class lists its true trace, and any VC bound that it states is right")
    return tuple(found)


def risk_bound(run: RunCertificate, delta: Fraction) -> Fraction:
    """A bound on the fitted classifier's true risk; 1 if no row validated it."""
    return fitted_risk_bound(run.validation_errors, run.k, delta) if run.k else Fraction(1)


def risk_check(run: RunCertificate, delta: Fraction, ways: int = 1) -> Check:
    """`risk_bound` in words, for a run that may have been chosen in this many `ways`."""
    bound = risk_bound(run, delta / ways)
    detail = (
        f"the classifier's true risk is at most {shown_above(bound, 4)} with probability "
        f"{exact_text(1 - delta)}: {FITTED_METHOD if run.k else 'no row validated it'}"
    )
    values = {
        "risk_bound": float_above(bound),
        "validation_errors": run.validation_errors,
        "rows": run.k,
        "delta": str(delta),
    }
    return Check("risk", Status.HOLDS, detail, "Arb", vacuous=bound >= 1, values=values)
