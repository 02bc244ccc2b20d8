"""What follows for a leave-one-out rule: its own bound, the paper's (13), and Theorem 1."""

from collections.abc import Iterator
from fractions import Fraction

from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.classes import HypothesisClass, vc_bound
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.run import RunCertificate
from oipac_verify.specification.cube_rule import orientation_of
from oipac_verify.specification.gibbs import effective_complexity, list_size
from oipac_verify.specification.guarantees import guarantee
from oipac_verify.verifier.constants import paper_constants, theorem_1_checks
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.run.risk import excess_check
from oipac_verify.verifier.run.scores import leave_one_out
from oipac_verify.verifier.run.threshold import EXACT

__all__ = ["theorem_1"]

_SOURCES = {
    "paper": ("the paper's Theorem 1", "d"),
    "gibbs": ("the same proof with the Gibbs rule's constants", "K′"),
}


def theorem_1(
    run: RunCertificate,
    hypotheses: HypothesisClass,
    delta: Fraction,
    charged: Fraction | None,
    options: Options,
) -> Iterator[Check]:
    """The bounds are computed at the `charged` δ, and there are none if that is None."""
    stated = vc_bound(hypotheses, len(run.table.features))
    # The paper takes d ≥ 1, and what meets (13) at d = 1 meets it at every d.
    d = max(1, stated or 1)
    checks, complexity = _check_rule(run, hypotheses, d) if run.k else ([], None)
    yield from checks
    if any(check.status is Status.REFUTED for check in checks):
        return
    if stated is None:
        yield Check("(2)", Status.NOTE, "the class states no VC bound, so (2) has no value")
    elif all(check.status is Status.HOLDS for check in checks):
        yield from theorem_1_checks(d, run.n, delta, options)
        if charged:
            yield _excess("(2)", "paper", Fraction(d), run.n, delta, charged)
    if charged and complexity is not None and delta <= guarantee("gibbs").largest_delta:
        yield _excess("excess", "gibbs", complexity, run.n, delta, charged)


def _check_rule(
    run: RunCertificate, hypotheses: HypothesisClass, d: int
) -> tuple[list[Check], Fraction | None]:
    """The rule on the first 2k rows, the largest sample of Lemma 3.1; and the Gibbs rule's K′."""
    m, constants = 2 * run.k, paper_constants()
    points, labels = run.inputs[:m], run.signs[:m]
    paper = Bound.of(constants["root"] ** 2, constants["linear"])
    if run.rule == "gibbs":
        complexity = effective_complexity(list_size(hypotheses, points.shape[1], m), m)
        own = Bound.of(4 * complexity, 7 * complexity)
        formula = f"the Gibbs rule's ρ + 2√(K′ρ) + 7K′, K′ = {exact_text(complexity)}"
        # K′ never falls as m grows, so the largest m decides.
        meets = all(a <= b * d for a, b in zip(own.coefficients, paper.coefficients, strict=True))
        reason = f"with rounding included in K′, 7K′ = {exact_text(7 * complexity)}"
    else:
        complexity, (_, root_squared, slack) = None, orientation_of(hypotheses, points)
        own = Bound.of(root_squared, slack)
        formula = f"the orientation's least bound ρ + √({root_squared}·ρ) + {slack}"
        meets, reason = m <= constants["linear"] * d, f"the largest possible loss, {m},"
    loss, rho = leave_one_out(hypotheses, run.rule, points, labels)
    linear = f"{constants['linear']}·d"
    stated = f"ρ + {constants['root']}√(dρ) + {linear}, d = {d}"
    if meets:
        detail = f"(13) holds on all samples of {run.k + 1:,} to {m:,} rows: {reason} ≤ {linear}"
        in_range = Check("range", Status.HOLDS, f"{detail}, so Theorem 1 applies", EXACT)
    else:
        detail = f"Theorem 1 is not shown to apply: {reason} is more than {linear}, d = {d}"
        in_range = Check("range", Status.UNDECIDED, detail)
    return [
        _check_loss("leave-one-out", loss, rho, m, own, 1, formula),
        _check_loss("(13)", loss, rho, m, paper, d, stated),
        in_range,
    ], complexity


def _check_loss(
    name: str, loss: Fraction, rho: int, m: int, bound: Bound, d: int, formula: str
) -> Check:
    holds = loss.numerator <= bound.floor(d, rho, loss.denominator)
    limit = Fraction(bound.floor(d, rho, 100) + 1, 100)
    detail = (
        f"on {m:,} rows the loss {shown_above(loss)} is {'within' if holds else 'above'} "
        f"{formula} (about {float(limit):,.1f}), where the best hypothesis makes ρ = {rho:,} errors"
    )
    values = {"loss": str(loss), "rho": rho, "rows": m}
    if not holds:
        return Check(name, Status.REFUTED, detail, EXACT, witness=values)
    return Check(name, Status.HOLDS, detail, EXACT, bound.floor(d, rho) >= m, values=values)


def _excess(
    name: str, source: str, size: Fraction, n: int, delta: Fraction, charged: Fraction
) -> Check:
    theorem = guarantee(source)
    whose, symbol = _SOURCES[source]
    bounds = [theorem.excess(size, n, charged, risk=risk) for risk in (0, 1)]
    values = {"formula": theorem.formula, "rests_on": list(theorem.assumed)}
    return excess_check(name, f"{whose} at {symbol} = {exact_text(size)}", bounds, delta, values)
