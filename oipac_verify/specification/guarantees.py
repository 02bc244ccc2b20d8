"""The excess-risk bounds in which the ledgers end, as functions of a sample's parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from oipac_verify.bounds.decimals import exact_text, least_integer, round_up
from oipac_verify.errors import InputError
from oipac_verify.formats.claims import lines
from oipac_verify.kernel.terms import Term, number
from oipac_verify.specification.claims.ledgers import enclose, shipped

__all__ = ["GUARANTEES", "Guarantee", "bagging_excess", "guarantee"]

_HALF = Fraction(1, 2)
_APART = ("bound", "bound_root", "bound_linear", "1", _HALF)
# The ledger, its final step, its two coefficients, the numerator in its logarithm, and the
# largest delta. The bound itself is always evaluated from the step.
_SOURCES = {
    "paper": ("paper", "theorem-1", "theorem_1", "theorem_1", "events", Fraction(1)),
    "abstract": ("paper", "abstract", "abstract", "abstract", "1", _HALF),
    "improved": ("improved", *_APART),
    "direct": ("direct", *_APART),
    "gibbs": ("gibbs", *_APART),
    "bagging": ("bagging", *_APART),
}

GUARANTEES = ("paper", "abstract", "improved", "direct", "gibbs")
"""The bounds for learners that are built on a leave-one-out rule; "bagging" is for its own."""


@dataclass(frozen=True)
class Guarantee:
    """With probability 1 - delta, L(h) - L* <= root*sqrt(L* u/n) + linear*u/n.

    Here u = d + log(log_numerator/delta). It holds for all n >= 1, d >= 1 and delta < 1 up to
    `largest_delta`. For the Gibbs rule, d is its complexity at the largest prefix. `assumed`
    lists the steps beneath it that are not machine-checked, and `term` is the bound itself.
    """

    name: str
    title: str
    root: Fraction
    linear: Fraction
    log_numerator: Fraction
    largest_delta: Fraction
    assumed: tuple[str, ...]
    term: Term

    @property
    def formula(self) -> str:
        """The bound on the excess, as text."""
        u = f"(d + log({self.log_numerator}/delta))"
        return f"{exact_text(self.root)}*sqrt(L*{u}/n) + {exact_text(self.linear)}*{u}/n"

    def excess(
        self, d: Fraction | int, n: int, delta: Fraction, risk: Fraction | int = 1
    ) -> Fraction:
        """The bound on the excess if L* is at most `risk`, rounded up and not capped at 1.

        Raises InputError outside the range in which the bound is proved.
        """
        if not (0 < delta < 1 and delta <= self.largest_delta):
            most = "below 1" if self.largest_delta == 1 else f"at most {self.largest_delta}"
            raise InputError(f"the {self.name} bound needs a delta above 0 and {most}")
        if d < 1 or n < 1 or not 0 <= risk <= 1:
            raise InputError(f"the {self.name} bound needs d >= 1, n >= 1 and a risk from 0 to 1")
        values = {"d": number(d), "n": number(n), "delta": number(delta), "L": number(risk)}
        return round_up(enclose(self.term.substitute(values))[1])

    def samples(
        self, d: Fraction | int, epsilon: Fraction, delta: Fraction, risk: Fraction | int = 1
    ) -> int:
        """The least n at which `excess` is at most `epsilon`, which must be positive."""
        if epsilon <= 0:
            raise InputError(f"epsilon is {epsilon}; give a number above 0")
        return least_integer(lambda n: self.excess(d, n, delta, risk) <= epsilon)


@cache
def guarantee(name: str) -> Guarantee:
    """The bound named "bagging" or in `GUARANTEES`, where "paper" is (2); else InputError.

    >>> guarantee("abstract").formula
    '700000000*sqrt(L*(d + log(1/delta))/n) + 700000000*(d + log(1/delta))/n'
    >>> guarantee("abstract").samples(1, Fraction(1), Fraction(1, 2), risk=0)
    1185203027
    """
    if name not in _SOURCES:
        raise InputError(f"there is no bound {name!r}; the bounds are {', '.join(_SOURCES)}")
    ledger, step, root, linear, numerator, largest_delta = _SOURCES[name]
    theory = shipped(ledger)
    (final,) = theory.comparisons(theory.claims[step].show)
    return Guarantee(
        name=name,
        title=theory.file.title,
        root=enclose(theory.term(root))[1],
        linear=enclose(theory.term(linear))[1],
        log_numerator=enclose(theory.term(numerator))[1],
        largest_delta=largest_delta,
        assumed=tuple(
            f"{claim.source}: {claim.note}"
            for claim in map(theory.claims.__getitem__, theory.closure([step, "confidence"]))
            if claim.assumed
        ),
        term=final.right.args[1],  # The step reads risk <= L + term.
    )


def bagging_excess(
    width: Fraction | int, bags: int | None, n: int, delta: Fraction, risk: Fraction | int = 1
) -> Fraction:
    """A bound on the bagged learner's risk less L*, rounded up and capped at 1.

    It holds with probability 1 - `delta` over the `n` rows and the bags, if L* is at most `risk`
    and R_D <= sqrt(`width`*|D|) for every D. With `bags` None, the learner averages over all bags.
    The ledger's steps hold for every margin and rate that meet their conditions, and the learner
    uses neither. So floats may choose them, and the step is then evaluated exactly.

    Raises InputError outside the range in which the bound is proved.

    >>> [float(round(bagging_excess(4, bags, 20_000, Fraction(1, 20), Fraction(1, 10)), 3))
    ...  for bags in (128, 1000, None)]
    [0.204, 0.117, 0.073]
    """
    if not (width > 0 and (bags is None or bags >= 1) and 0 < delta < 1 and 0 <= risk <= 1):
        raise InputError(
            "the bagging bound needs a positive width, at least one bag, a delta between 0 and 1, "
            "and a risk from 0 to 1"
        )
    found = [Fraction(1)]
    if n >= 6:
        given = {"K": Fraction(width), "k": Fraction(n // 3), "L": Fraction(risk)}
        steps = {"all-bags": delta} if bags is None else {"many-bags": delta, "few-bags": delta / 2}
        for step, share in steps.items():
            values = given | {"M": Fraction(bags or 1), "delta": share, "bag_delta": share}
            found += _bagging_step(step, values | _tuned(step, values))
    return min(found)


def _bagging_step(step: str, values: Mapping[str, Fraction]) -> list[Fraction]:
    """The excess that a step of the ledger allows; nothing if the values break its condition."""
    theory, claim = shipped("bagging"), shipped("bagging").claims[step]
    terms = {name: number(value) for name, value in values.items()}
    terms["x"] = theory.term("log(3/delta)").substitute(terms)
    # The first assumption of each step is the width bound, which the caller vouches for.
    for text in lines(claim.assume)[1:]:
        (condition,) = theory.comparisons(text)
        if enclose(condition.gap.substitute(terms))[0] <= 0:
            return []
    (goal,) = theory.comparisons(claim.show)
    return [round_up(enclose(goal.right.substitute(terms))[1] - values["L"])]


def _tuned(step: str, values: Mapping[str, Fraction]) -> dict[str, Fraction]:
    """A margin g below 1/2 and a rate lam at which the step's bound is nearly least."""
    width, k, bags = (float(min(values[key], Fraction(10**100))) for key in ("K", "k", "M"))
    surprise = math.log(values["delta"].denominator) - math.log(values["delta"].numerator)
    x, mean, ln2 = math.log(3) + surprise, k * float(values["L"]), math.log(2)
    errors = mean + math.sqrt(2 * ln2 * mean * x) + ln2 * x / 3

    def total(point: tuple[float, float]) -> float:
        g, lam = (2**exponent for exponent in point)
        if g > 0.499 or lam > 8:
            return math.inf
        growth = 1 if step == "all-bags" else math.expm1(lam) / lam
        training = (math.sqrt(errors + ln2 * width / (4 * g)) + math.sqrt(2 * (1 - g) * x)) ** 2
        extra = k * (x + ln2) / (lam * bags) * (step == "many-bags")
        lift = (math.log(k) + surprise) / (lam * bags) * (step == "few-bags")
        room = 1 - 2 * growth * g - 2 * lift
        return (growth * training + extra) / room if room > 0 else math.inf

    # A pattern search on the two exponents, with ever shorter strides.
    point = (-8.0, 0.0)
    for stride in (2 ** (6 - turn // 3) for turn in range(42)):
        moves = (-stride, 0, stride)
        point = min(
            [point, *((point[0] + a, point[1] + b) for a in moves for b in moves)], key=total
        )
    return {name: Fraction(f"{2**e:.4g}") for name, e in zip(("g", "lam"), point, strict=True)}
