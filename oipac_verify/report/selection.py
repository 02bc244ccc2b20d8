"""A model selection's audit as plain text."""

from fractions import Fraction
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.report.render.columns import aligned
from oipac_verify.report.render.terminal import join_lines

if TYPE_CHECKING:
    from oipac_verify.auditing.selection import AuditResult

__all__ = ["selection_text"]


def selection_text(found: "AuditResult") -> str:
    """The winner, its three bounds side by side, any claim, and the assumptions."""
    certificate = found.certificate
    tried, ties = certificate.tried, int((certificate.errors == found.errors).sum()) - 1
    share = f"δ/{tried}" if tried < 10**9 else "δ/tried"
    bounds = (
        (f"exact binomial tail at {share}", found.risk_bound, "the guarantee"),
        (f"Hoeffding at {share}", found.hoeffding_bound, "valid, but looser"),
        ("naive: binomial tail at δ", found.naive_bound, "NOT valid after selection" * (tried > 1)),
    )
    lines = [
        f"selected: {found.selected}, of {len(certificate.errors):,} candidates"
        + f" (the first of {ties + 1:,} that tie)" * (ties > 0),
        f"errors: {found.errors:,} of {found.rows:,} rows ({found.errors / found.rows:.6g})",
        f"except with probability δ = {exact_text(Fraction(certificate.delta))}:",
        *aligned(
            (
                method,
                f"risk ≤ {shown_above(bound)}",
                f"accuracy ≥ {shown_below(1 - bound)}",
                "VACUOUS" if bound == 1 else remark,
            )
            for method, bound, remark in bounds
        ),
        f"cost of selection: {float(found.risk_bound - found.naive_bound):.6g}",
        *([f"claim {found.claim.status}: {found.claim.detail}"] if found.claim else []),
        *(f"assumed: {sentence}" for sentence in found.assumptions),
    ]
    return join_lines(lines)
