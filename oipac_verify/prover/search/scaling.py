"""Dimensional analysis: the products of variables on which the sign of a term really depends."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from flint import fmpq, fmpq_mat

from oipac_verify.kernel.quotients import as_fraction
from oipac_verify.kernel.terms import Term, subterms, variable
from oipac_verify.prover.search.clouds import Cloud

__all__ = ["invariants"]


def _conditions(term: Term, names: Sequence[str]) -> list[fmpq_mat]:
    """Linear forms that vanish at the units, one a variable, in which the term makes sense."""
    degrees: dict[Term, fmpq_mat] = {}
    found = []
    for part in subterms([term]):
        args = [degrees[arg] for arg in part.args]
        degree = fmpq_mat([[int(part is variable(name)) for name in names]])
        power = Fraction(1, 2) if part.op == "sqrt" else part.op == "^" and part.args[1].rational
        if power:
            degree = args[0] * fmpq(power.numerator, power.denominator)
        elif part.op in ("*", "/"):
            degree = args[0] + args[1] if part.op == "*" else args[0] - args[1]
        elif part.op in ("+", "-", "neg", "abs", "min", "max"):
            degree = args[0]
            found.append(args[0] - args[-1])
        else:
            found += args
        degrees[part] = degree
    return found


def invariants(term: Term, cloud: Cloud) -> dict[str, Term]:
    """For some variables, their products with powers of positive ones that have no unit.

    >>> from flint import arb
    >>> from oipac_verify.kernel.syntax import parse_term
    >>> invariants(parse_term("exp(x^2/s) - 2"), Cloud([{"x": arb(0), "s": arb(1)}]))
    {'x': <x*s^(-1/2)>}
    """
    positive = {name for name in term.variables if cloud.sign(variable(name), strict=True) > 0}
    names = sorted(term.variables, key=lambda name: (name in positive, name))
    rows = [row.entries() for row in _conditions(term, names)]
    reduced, rank = fmpq_mat(rows).rref() if rows else (None, 0)
    found = {}
    for row in reduced.tolist()[:rank] if reduced else ():
        own, *others = (name for name, entry in zip(names, row, strict=True) if entry)
        powers = [variable(n) ** as_fraction(row[names.index(n)]) for n in others if n in positive]
        if powers:
            found[own] = reduce(Term.__mul__, powers, variable(own))
    return found
