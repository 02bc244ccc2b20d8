"""The squares in a certificate of positivity, written out one by one."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from oipac_verify.kernel.evidence import Positive, Summand
from oipac_verify.kernel.terms import ONE, Term, number
from oipac_verify.report.proofs.simplifying import simpler

__all__ = ["squares"]


def squares(step: Positive) -> Iterator[Term]:
    """Each is a positive number, times gaps of known facts, times a square."""
    for change in ({}, *step.symmetries):
        for summand in step.summands:
            facts = [fact.gap.substitute(change) for fact in summand.facts]
            for weight, base in _completed(summand):
                root = simpler(base.substitute(change))
                factors = [number(weight), *facts, ONE if root is ONE else root**2]
                yield reduce(Term.__mul__, [f for f in factors if f is not ONE] or [ONE])


def _completed(summand: Summand) -> Iterator[tuple[Fraction, Term]]:
    """The quadratic form as a weighted sum of squares, by completing one square at a time."""
    rows = [[entry.rational or Fraction(0) for entry in row] for row in summand.gram]
    for k in range(len(rows)):
        if not (pivot := rows[k][k]):
            continue
        column = {i: rows[i][k] / pivot for i in range(k, len(rows)) if rows[i][k]}
        yield pivot, reduce(Term.__add__, (number(c) * summand.basis[i] for i, c in column.items()))
        for i in column:
            for j in (j for j in column if k < j <= i):
                rows[i][j] -= pivot * column[i] * column[j]
