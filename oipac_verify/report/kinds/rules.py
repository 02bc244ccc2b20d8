"""An audit of one leave-one-out rule, or a comparison of several."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import least_integer, shown_above
from oipac_verify.report.blocks import Block, Checklist, Mark, Table
from oipac_verify.report.findings import assumed

if TYPE_CHECKING:
    from oipac_verify.auditing.rule_results import ComparisonResult, RuleResult

__all__ = ["summary"]


def summary(result: "RuleResult | ComparisonResult", *, verbose: bool = False) -> list[Block]:
    """Each rule's least bound and worst labeling; with `verbose`, its greatest loss at each ρ."""
    audits = result if isinstance(result, Mapping) else {"your rule": result}
    first = next(iter(audits.values()))
    cube = first.certificate
    header = ["rule", "a", "b", "worst labeling", "loss", "ρ"]
    rows = []
    for name, found in audits.items():
        (a_squared, b), worst = found.bound.coefficients, found.worst
        shown_b = shown_above(b, 4) + " VACUOUS" * found.vacuous(found.bound)
        loss, rho = shown_above(worst.loss, 4), str(worst.best_errors)
        losses = " ".join(shown_above(labeling.loss, 3) for labeling in found.by_distance)
        rows.append([name, _root(a_squared), shown_b, worst.labels, loss, rho, *[losses] * verbose])
    blocks: list[Block] = [
        f"{cube.n} points, {len(cube.trace):,} patterns, d = {max(1, cube.vc_dimension)}",
        "the least b, then the least a, with loss ≤ ρ + a·√(d·ρ) + b·d on every labeling:",
        Table(header + ["greatest loss at ρ = 0, 1, ..."] * verbose, rows),
        "the loss is the rule's mean count of errors, and ρ is the best hypothesis's count",
        f"no deterministic rule has less than {first.optimal}; a fractional rule may",
    ]
    if first.stated:
        blocks.append(f"stated bound {first.stated}:" + " VACUOUS" * first.vacuous(first.stated))
        blocks.append(Checklist([_fate(name, found) for name, found in audits.items()]))
    return [*blocks, assumed(first.assumptions)]


def _root(square: Fraction) -> str:
    thousandths = least_integer(lambda i: i * i >= square * 10**6, -1)
    return shown_above(Fraction(thousandths, 1000))


def _fate(name: str, found: "RuleResult") -> tuple[Mark, str]:
    if (over := found.counterexample) is None:
        return Mark("holds"), name
    broken = f"on {over.labels} the loss is {over.loss} at ρ = {over.best_errors}"
    return Mark("refuted"), f"{name}: {broken}"
