"""Checking sample sizes: each answer is put back into its law."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from flint import arb

from oipac_verify.bounds import sizes
from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.bounds.enclosures import at_most, ball
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.container import Document
from oipac_verify.formats.samples import SamplesCertificate
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status

__all__ = ["PINS", "Law", "assumptions", "check", "facts", "laws", "suffices"]

PINS: frozenset[str] = frozenset()

MAX_VC_DIMENSION = 10**18

_FINITE_FORMULAS = {
    "realizable": "m ≥ ln(|H|/δ)/ε",
    "realizable_exact": "|H|(1−ε)^m ≤ δ",
    "agnostic": "m ≥ 2·ln(2|H|/δ)/ε²",
}


@dataclass(frozen=True)
class Law:
    """`holds(m, epsilon, delta)` says that m samples suffice; it is monotone in each."""

    formula: str
    holds: Callable[[int, Fraction, Fraction], bool | None]
    assumed: tuple[str, ...] = ()


def check(document: Document, options: Options) -> Findings:
    """Decide a samples certificate."""
    certificate = SamplesCertificate.from_document(document)
    known = laws(certificate)
    if not certificate.answers:
        raise InputError("the certificate has no answers, so it claims nothing")
    if others := certificate.answers.keys() - known.keys():
        raise InputError(f"the law {min(others)!r:.40} is not one of {', '.join(known)}")
    checks = tuple(_check_answer(certificate, name, law) for name, law in known.items())
    return Findings(checks, facts(certificate), assumptions(certificate))


def laws(question: SamplesCertificate) -> Mapping[str, Law]:
    """The laws that apply to the question's class, by name."""
    if question.hypotheses is not None:
        size = count(question.hypotheses, "hypotheses")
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
        epsilon = probability(question.epsilon or "", "epsilon")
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
    return {name: exact_text(Fraction(value)) for name, value in given.items() if value is not None}


def assumptions(question: SamplesCertificate) -> tuple[str, ...]:
    """What the answers mean and rest on, in words."""
    drawn = "the samples are independent draws from one distribution, and the class was fixed first"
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


def _check_answer(certificate: SamplesCertificate, name: str, law: Law) -> Check:
    enough = suffices(certificate, law)
    if name not in certificate.answers:
        return Check(name, Status.NOTE, "not claimed")
    text, unknown = certificate.answers[name], certificate.unknown
    if unknown == "samples":
        m = count(text, name)
        valid, smaller = enough(m), m > 1 and enough(m - 1)
        detail, vacuous = f"{m:,} is the least number of samples with {law.formula}", False
    else:
        bound = proportion(text, name)
        valid, smaller = bound == 1 or (bound > 0 and enough(bound)), False
        detail, vacuous = f"{unknown} ≤ {shown_above(bound)}, by {law.formula}", bound == 1
    if valid is False or smaller:
        reason = "is not the least" if smaller else "is too small"
        detail = f"the answer for {unknown} {reason} for {law.formula}"
        return Check(name, Status.REFUTED, detail, "Arb", witness={unknown: text})
    if valid is None or smaller is None:
        return Check(name, Status.UNDECIDED, f"the two sides of {law.formula} are too close", "Arb")
    values = {unknown: text, "rests_on": list(law.assumed)}
    return Check(name, Status.HOLDS, detail, "Arb", vacuous, values=values)
