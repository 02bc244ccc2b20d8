"""Rational bounds on y^e for 0 < e < 1 that touch it at chosen points."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd
from typing import NamedTuple

from flint import fmpq_mat, fmpq_poly

from oipac_verify.kernel.evidence import Instance
from oipac_verify.kernel.terms import ZERO, Comparison, Term, variable
from oipac_verify.prover.search.positivity.problems import rational
from oipac_verify.prover.search.shapes import product

__all__ = ["Approximant", "approximant"]

_Y = variable("y")


class Approximant(NamedTuple):
    """A quotient of polynomials, by whole coefficients from the lowest degree up."""

    exponent: Fraction
    is_upper: bool
    top: tuple[int, ...]
    bottom: tuple[int, ...]

    def lemma(self, y: Term) -> Instance:
        """The step that proves the bound for all y >= 0, and uses it at a term."""
        top, bottom = (
            reduce(Term.__add__, (product([(_Y, k)], Fraction(c)) for k, c in enumerate(part) if c))
            for part in (self.top, self.bottom)
        )
        show = Comparison(_Y**self.exponent, "<=" if self.is_upper else ">=", top / bottom)
        return Instance((Comparison(_Y, ">=", ZERO),), show, {"y": y})


@lru_cache(maxsize=2_000)
def approximant(exponent: Fraction, nodes: tuple[Fraction, ...], *, is_upper: bool) -> Approximant:
    """The Padé approximant that is tangent to y^(p/q) wherever y^(1/q) is one of `nodes`.

    With one node, the upper bound is the tangent line. The lower bound also meets y^e at zero.
    Neither crosses it, since y^e is a mixture of the functions y/(y + c).
    """
    p, q, count = exponent.numerator, exponent.denominator, len(nodes)
    r = fmpq_poly([0, 1])
    modulus = reduce(fmpq_poly.__mul__, ((r - rational(node)) ** 2 for node in nodes))
    above = range(0 if is_upper else 1, count + 1)
    below = range(count if is_upper else count + 1)
    columns = [r ** (q * k) % modulus for k in above] + [
        -(r ** (q * k + p)) % modulus for k in below
    ]
    matrix = fmpq_mat([[column[i] for column in columns] for i in range(2 * count)])
    solution = [int(row[0]) for row in matrix.numer_denom()[0].nullspace()[0].tolist()]
    scale = gcd(*solution) * (1 if solution[-1] > 0 else -1)
    whole = [0] * above.start + [value // scale for value in solution]
    return Approximant(exponent, is_upper, tuple(whole[: count + 1]), tuple(whole[count + 1 :]))
