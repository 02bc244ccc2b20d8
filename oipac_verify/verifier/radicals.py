"""Exact comparisons of sums and products of square roots."""

import operator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import arb, fmpq

from oipac_verify.runtime.settings import working_precision
from oipac_verify.verifier.outcome import Status

__all__ = ["ball", "compare", "root"]

_BITS = 256
"""The two sides of Cauchy–Schwarz on an honest cut can be closer than a double can tell apart."""


def root(x: Fraction | int) -> sympy.Expr:
    """√x, left unsimplified when x is too long to look for square factors."""
    return sympy.sqrt(sympy.Rational(x), evaluate=max(x.as_integer_ratio()) < 10**40)


def compare(left: sympy.Expr, relation: str, right: sympy.Expr) -> Status:
    """Decide <, ≤ or =. Arb separates unequal sides, and sympy cancels equal ones exactly."""
    gap = ball(right) - ball(left)
    if gap.contains(0):
        exact = sympy.expand(right - left)
        if exact == 0:
            return Status.REFUTED if relation == "<" else Status.HOLDS
        gap = ball(exact)
    if gap.contains(0):
        return Status.UNDECIDED
    return Status.HOLDS if gap > 0 and relation != "=" else Status.REFUTED


@lru_cache(maxsize=2**12)
def ball(term: sympy.Expr) -> Any:
    """An Arb interval that holds the term's value."""
    with working_precision(_BITS):
        if term.is_Rational:
            return arb(fmpq(term.p, term.q))
        first, *others = map(ball, term.args)
        operation = {sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.Pow: operator.pow}
        return reduce(operation[type(term)], others, first)
