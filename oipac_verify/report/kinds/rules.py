"""A comparison of leave-one-out rules as plain text."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import least_integer, shown_above
from oipac_verify.report.render.columns import aligned
from oipac_verify.report.render.terminal import join_lines

if TYPE_CHECKING:
    from oipac_verify.auditing.rules import RuleResult

__all__ = ["rules_text"]


def rules_text(audits: Mapping[str, "RuleResult"]) -> str:
    """Each rule's least bound and worst labeling, its losses by distance, and any stated bound."""
    first = next(iter(audits.values()))
    cube = first.certificate
    rows = [("rule", "a", "b", "worst labeling", "loss", "ρ", "greatest loss at ρ = 0, 1, ...")]
    for name, found in audits.items():
        (a_squared, b), worst = found.bound.coefficients, found.worst
        losses = " ".join(shown_above(labeling.loss, 3) for labeling in found.by_distance)
        shown_b = shown_above(b, 4) + " VACUOUS" * found.vacuous(found.bound)
        loss, rho = shown_above(worst.loss, 4), str(worst.best_errors)
        rows.append((name, _root(a_squared), shown_b, worst.labels, loss, rho, losses))
    lines = [
        f"{cube.n} points, {len(cube.trace):,} patterns, d = {max(1, cube.vc_dimension)}",
        "the least b, then the least a, with loss ≤ ρ + a·√(d·ρ) + b·d on every labeling:",
        *aligned(rows),
        f"no deterministic rule has less than {first.optimal}; a fractional rule may",
    ]
    if first.stated:
        lines.append(f"stated bound {first.stated}:" + " VACUOUS" * first.vacuous(first.stated))
        lines += aligned((name, _fate(found)) for name, found in audits.items())
    return join_lines([*lines, *(f"assumed: {sentence}" for sentence in first.assumptions)])


def _root(square: Fraction) -> str:
    thousandths = least_integer(lambda i: i * i >= square * 10**6, -1)
    return shown_above(Fraction(thousandths, 1000))


def _fate(found: "RuleResult") -> str:
    if (over := found.counterexample) is None:
        return "met"
    return f"REFUTED by {over.labels}: loss {over.loss} at ρ = {over.best_errors}"
