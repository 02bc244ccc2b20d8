"""The laws that relate a sample's size to what it can show, and what they assume."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from flint import arb

from oipac_verify.bounds import sizes
from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.binomial import check_counts, most_errors, tail_at_most
from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.bounds.enclosures import at_most, ball
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.samples import Plan, SamplesCertificate
from oipac_verify.specification.audit.metrics import ROWS, as_misses, requirement_text

__all__ = ["Law", "assumptions", "facts", "laws", "rates_of", "suffices"]

MAX_VC_DIMENSION = 10**18

_FINITE_FORMULAS = {
    "realizable": "m ≥ ln(|H|/δ)/ε",
    "realizable_exact": "|H|(1−ε)^m ≤ δ",
    "agnostic": "m ≥ 2·ln(2|H|/δ)/ε²",
}


@dataclass(frozen=True)
class Law:
    """`holds(m, epsilon, delta)` says that m samples suffice.

    If the law is `monotone`, so do more samples, a larger ε and a larger δ.
    """

    formula: str
    holds: Callable[[int, Fraction, Fraction], bool | None]
    assumed: tuple[str, ...] = ()
    monotone: bool = True


def laws(question: SamplesCertificate) -> Mapping[str, Law]:
    """The laws that apply to the question's class, by name."""
    if question.hypotheses is not None:
        size = count(question.hypotheses, "hypotheses")
        if question.plan:
            return {"audit": _audit_law(size, question.plan)}
        return {
            name: Law(_FINITE_FORMULAS[name], partial(law, size))
            for name, law in sizes.FINITE_LAWS.items()
        }
    d = count(question.vc_dimension or 0, "vc_dimension")
    if d > MAX_VC_DIMENSION:
        raise LimitError(f"the VC dimension is past the limit of {MAX_VC_DIMENSION:,}")
    return dict(_vc_laws(d, proportion(question.best_risk or "1", "best_risk")))


def suffices(question: SamplesCertificate, law: Law) -> Callable[[Fraction | int], bool | None]:
    """The law as a test of the question's unknown."""
    if question.samples is None:
        epsilon = (
            rates_of(question.plan)[0]
            if question.plan
            else probability(question.epsilon or "", "epsilon")
        )
        delta = probability(question.delta or "", "delta")
        return lambda m: law.holds(int(m), epsilon, delta)
    m = count(question.samples, "samples")
    if question.epsilon is None:
        delta = probability(question.delta or "", "delta")
        return lambda epsilon: law.holds(m, Fraction(epsilon), delta)
    epsilon = probability(question.epsilon, "epsilon")
    return lambda delta: law.holds(m, epsilon, Fraction(delta))


def facts(question: SamplesCertificate) -> dict[str, str]:
    """The quantities that the question gives."""
    names = ("hypotheses", "vc_dimension", "best_risk", "samples", "epsilon", "delta")
    given = {name: getattr(question, name) for name in names}
    if plan := question.plan:
        given = {plan.metric: plan.target, "expected": plan.expected, "power": plan.power} | given
    return {name: exact_text(Fraction(value)) for name, value in given.items() if value is not None}


def rates_of(plan: Plan) -> tuple[Fraction, Fraction]:
    """The rate of misses that a planned audit allows, and the lower one that is expected."""
    allowed = as_misses(plan.metric, probability(plan.target, f"the required {plan.metric}"))
    expected = as_misses(plan.metric, proportion(plan.expected, f"the expected {plan.metric}"))
    if expected >= allowed:
        raise InputError(
            f"the expected {plan.metric} is no better than the required one, so no number of rows "
            "is likely to support the claim"
        )
    return allowed, expected


def assumptions(question: SamplesCertificate) -> tuple[str, ...]:
    """What the answers mean and rest on, in words."""
    drawn = "the samples are independent draws from one distribution, and the class was fixed first"
    if plan := question.plan:
        expected = exact_text(Fraction(plan.expected))
        return (
            "the test rows are independent draws from one distribution, and the candidates and the "
            "number of rows are fixed before any is seen",
            f"the selected candidate's true {plan.metric} is {expected} or better",
        )
    if question.hypotheses is not None:
        return (
            drawn,
            "realizable: some hypothesis has no error; then any that fits the sample has risk ≤ ε",
            "agnostic: the learner makes the fewest errors on the sample; its excess risk is ≤ ε",
        )
    best = exact_text(Fraction(question.best_risk or 1))
    return (
        drawn,
        f"the class's least risk L* is at most {best}; ε bounds the risk less L*",
        "bagging is for the learner with all bags, gibbs for the Gibbs rule in exact arithmetic, "
        "the others for the paper's learner; "
        "where a bound needs δ ≤ 1/2, a larger δ is read as 1/2",
        "the cited steps of each bound's ledger hold; `oipac verify --json` lists them",
    )


def _audit_law(candidates: int, plan: Plan) -> Law:
    """One more row can lower the chance of support, if it does not allow one more miss."""
    expected, power = rates_of(plan)[1], probability(plan.power, "the power")

    def holds(m: int, allowed: Fraction, delta: Fraction) -> bool | None:
        check_counts(0, m)
        misses = most_errors(m, allowed, delta / candidates)
        # The audit fails if there are more misses than that, which is to say fewer hits.
        return misses >= 0 and tail_at_most(m - misses - 1, m, 1 - expected, 1 - power)

    claim = requirement_text(plan.metric, Fraction(plan.target))
    formula = f"P(an audit on so many {ROWS[plan.metric]} supports {claim}) ≥ {exact_text(power)}"
    return Law(formula, holds, monotone=False)


def _vc_laws(d: int, best_risk: Fraction) -> Iterator[tuple[str, Law]]:
    from oipac_verify.specification.guarantees import GUARANTEES, Guarantee, guarantee

    def holds(bound: Guarantee, n: int, epsilon: Fraction, delta: Fraction) -> bool | None:
        # Unlike `bound.excess`, nothing is rounded here, so the least n is exact.
        def excess() -> arb:
            complexity = ball(d)
            if bound.name == "gibbs":
                # By Sauer's lemma, m >= d points have at most (em/d)^d patterns; and m <= 2n/3.
                complexity *= 1 + ball(max(Fraction(2 * n, 3 * d), Fraction(1))).log()
            odds = bound.log_numerator / min(delta, bound.largest_delta)
            share = (complexity + ball(odds).log()) / n
            return ball(bound.root) * (ball(best_risk) * share).sqrt() + ball(bound.linear) * share

        return at_most(excess, epsilon)

    for bound in map(guarantee, (*GUARANTEES, "bagging")):
        root, linear = (shown_above(value, 9) for value in (bound.root, bound.linear))
        complexity = "d·(1 + ln max(1, 2m/3d))" if bound.name == "gibbs" else "d"
        formula = (
            f"ε ≥ {root}·√(L*·u/m) + {linear}·u/m, u = {complexity} + ln({bound.log_numerator}/δ)"
        )
        yield bound.name, Law(formula, partial(holds, bound), bound.assumed)
