"""What follows from a run whose steps all hold: the rule's bounds, Theorem 1, and the risk."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from oipac_verify.bounds.decimals import exact_text, float_above, shown_above
from oipac_verify.classes import HypothesisClass, vc_bound
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.run import RunCertificate
from oipac_verify.specification.cube_rule import orientation_of
from oipac_verify.specification.gibbs import effective_complexity, list_size
from oipac_verify.specification.guarantees import guarantee
from oipac_verify.verifier.constants import paper_constants, theorem_1_checks
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.run.risk import risk_check
from oipac_verify.verifier.run.scores import leave_one_out
from oipac_verify.verifier.run.steps import EXACT

__all__ = ["CITED", "conclusions"]

CITED = (
    "the steps of the paper that its ledger cites and does not check, for the bounds on the excess "
    "over L* only; `oipac constants` lists them"
)
"""What `conclusions` assumes besides."""

_SOURCES = {
    "paper": ("the paper's Theorem 1", "d"),
    "gibbs": ("the same proof with the Gibbs rule's constants", "K′"),
}


def conclusions(
    run: RunCertificate,
    hypotheses: HypothesisClass,
    delta: Fraction,
    options: Options,
    *,
    ways: int,
    settled: bool,
) -> Iterator[Check]:
    """Each bound on a risk holds for as many `ways` of choosing the run at once.

    Unless all earlier checks are `settled`, it is only a conditional note.
    """
    stated = vc_bound(hypotheses, len(run.table.features))
    # The paper takes d ≥ 1, and what meets (13) at d = 1 meets it at every d.
    d = max(1, stated or 1)
    checks, complexity = _check_rule(run, hypotheses, d) if run.k else ([], None)
    yield from checks
    if any(check.status is Status.REFUTED for check in checks):
        return
    bounds = []
    if stated is None:
        yield Check("(2)", Status.NOTE, "the class states no VC bound, so (2) has no value")
    elif all(check.status is Status.HOLDS for check in checks):
        yield from theorem_1_checks(d, run.n, delta, options)
        bounds.append(_excess("(2)", "paper", Fraction(d), run.n, delta, ways))
    if complexity is not None and delta <= guarantee("gibbs").largest_delta:
        bounds.append(_excess("excess", "gibbs", complexity, run.n, delta, ways))
    for check in (*bounds, risk_check(run, delta, ways)):
        doubt = f"only if all that is undecided holds: {check.detail}"
        yield check if settled else replace(check, status=Status.NOTE, detail=doubt)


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


def _excess(name: str, source: str, size: Fraction, n: int, delta: Fraction, ways: int) -> Check:
    """An excess-risk bound at both ends of the range of L*, which no sample reveals."""
    theorem = guarantee(source)
    whose, symbol = _SOURCES[source]
    least, most = (theorem.excess(size, n, delta / ways, risk=risk) for risk in (0, 1))
    detail = (
        f"by {whose} at {symbol} = {exact_text(size)}, with probability "
        f"{exact_text(1 - delta)} the risk exceeds the class's best, L*, by at most "
        f"{shown_above(least, 4)} if L* = 0, and {shown_above(most, 4)} in any case"
    )
    values = {
        "excess_if_realizable": float_above(least),
        "excess": float_above(most),
        "formula": theorem.formula,
        "rests_on": list(theorem.assumed),
    }
    return Check(name, Status.HOLDS, detail, "Arb", vacuous=least >= 1, values=values)
