"""The excess-risk bounds in which the ledgers end, as functions of a sample's parameters."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from oipac_verify.bounds.decimals import exact_text, least_integer, round_up
from oipac_verify.errors import InputError
from oipac_verify.kernel.terms import Term, number
from oipac_verify.specification.claims.ledgers import enclose, shipped

__all__ = ["GUARANTEES", "Guarantee", "guarantee"]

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
