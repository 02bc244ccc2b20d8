"""Where a target vanishes, and so where every square in a certificate for it must vanish too.

Zeros are sought exactly, on lines along which each variable is 0, 1 or the line's parameter.
Symmetric inequalities are mostly tight on such lines, at rational and at irrational points. In the
plane, all isolated zeros are found too, as the singular points of a curve.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import dropwhile, product, zip_longest
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpq_mpoly, fmpq_poly

from oipac_verify.prover.search.positivity.problems import Powers, Problem, coefficients

__all__ = ["Zero", "zeros"]

_X = fmpq_poly([0, 1])
_MAX_VARIABLES = 5
_MAX_DEGREE = 10
_MAX_ALGEBRAIC = 12
_SHEAR = 7
_FOREVER = 99


class Zero(NamedTuple):
    """On the curve `line`, the target has `factor` `order` times, at an admissible point."""

    line: tuple[fmpq_poly, ...]
    factor: fmpq_poly
    order: int

    def conditions(self, weight: fmpq_mpoly, monomials: Sequence[Powers]) -> list[list[fmpq]]:
        """Rows that annul the coefficients of each polynomial whose square may go with `weight`."""
        needed = (self.order - _order(_on(self.line, weight), self.factor) + 1) // 2
        if needed <= 0:
            return []
        modulus = self.factor**needed
        values = [_monomial(self.line, powers) % modulus for powers in monomials]
        return [[value[k] for value in values] for k in range(modulus.degree())]


def _monomial(line: Sequence[fmpq_poly], powers: Powers) -> fmpq_poly:
    return prod((x**k for x, k in zip(line, powers, strict=True) if k), start=fmpq_poly([1]))


def _univariate(terms: Mapping[int, fmpq]) -> fmpq_poly:
    return fmpq_poly([terms.get(k, 0) for k in range(max(terms, default=0) + 1)])


def _on(line: Sequence[fmpq_poly], polynomial: fmpq_mpoly) -> fmpq_poly:
    x = polynomial.context().gens()[0]
    parts = (sum((c * x**k for k, c in enumerate(part.coeffs())), 0 * x) for part in line)
    return _univariate({m[0]: c for m, c in coefficients(polynomial.compose(*parts)).items()})


def _order(polynomial: fmpq_poly, factor: fmpq_poly) -> int:
    if polynomial.is_zero():
        return _FOREVER
    count = 0
    while (polynomial % factor).is_zero():
        polynomial, count = polynomial // factor, count + 1
    return count


def _real_roots(polynomial: fmpq_poly) -> list[arb]:
    roots: list[Any] = polynomial.numer().complex_roots()
    return [root.real for root, _ in roots if root.imag.is_zero()]


def _admits(facts: Sequence[fmpq_poly], x: arb) -> bool:
    values = (reduce(lambda v, c: v * x + c, fact.coeffs()[::-1], arb(0)) for fact in facts)
    return not any(value < 0 for value in values)


def _on_line(
    problem: Problem, line: tuple[fmpq_poly, ...], only: fmpq_poly | None = None
) -> Iterator[Zero]:
    target = _on(line, problem.target)
    facts = [_on(line, fact.polynomial) for fact in problem.facts]
    ties = [tie for e in problem.equations if not (tie := _on(line, e.polynomial)).is_zero()]
    common = reduce(fmpq_poly.gcd, ties, target)
    if common.is_zero():
        points = (
            fmpq(k, 3) for k in range(-problem.target.total_degree(), problem.target.total_degree())
        )
        yield from (Zero(line, _X - x, 1) for x in points if _admits(facts, arb(x)))
        return
    for factor, order in [(only, _order(common, only))] if only else common.factor()[1]:
        roots = _real_roots(factor)
        # The whole order counts only if the line is admissible on one side of the zero.
        beside = (x + side * arb(2) ** -40 for x in roots for side in (1, -1))
        if not ties and any(_admits(facts, x) for x in beside):
            yield Zero(line, factor, order)
        elif any(_admits(facts, x) for x in roots):
            yield Zero(line, factor, 1)


def _common_root(curves: Sequence[fmpq_mpoly], modulus: fmpq_poly) -> fmpq_poly | None:
    """The one y at which all the curves vanish, as a polynomial in x where `modulus` is zero.

    This is Euclid's algorithm in y, with coefficients in the field that a root x generates.
    """

    def monic(row: list[fmpq_poly]) -> list[fmpq_poly]:
        row = list(dropwhile(fmpq_poly.is_zero, (c % modulus for c in row)))
        inverse = row[0].xgcd(modulus)[1] if row else modulus
        return [c * inverse % modulus for c in row]

    a: list[fmpq_poly] = []
    for terms in map(coefficients, curves):
        highest = range(max((m[1] for m in terms), default=0), -1, -1)
        b = monic([_univariate({m[0]: c for m, c in terms.items() if m[1] == k}) for k in highest])
        while b:
            if len(a) >= len(b):
                a = monic([c - d for c, d in zip_longest(a, b, fillvalue=fmpq_poly([]))])
            else:
                a, b = b, a
    return -a[1] if len(a) == 2 else None


def _singular(problem: Problem) -> Iterator[Zero]:
    """The isolated zeros of a polynomial in two variables, or of a form in three."""
    x, y, *last = problem.ring.gens()
    # After a shear, different zeros have different values of x.
    curve = problem.target.compose(x + _SHEAR * y, y, *(z * 0 + 1 for z in last))
    slopes = [curve.derivative(index) for index in (0, 1)]
    crossing = slopes[1].resultant(curve, 1).gcd(slopes[1].resultant(slopes[0], 1))
    for factor, _ in _univariate({m[0]: c for m, c in coefficients(crossing).items()}).factor()[1]:
        roots = _real_roots(factor) if factor.degree() <= _MAX_ALGEBRAIC else []
        if roots and (root := _common_root([*slopes, curve], factor)) is not None:
            line = (_X + _SHEAR * root, root, *(fmpq_poly([1]) for _ in last))
            facts = [_on(line, fact.polynomial) for fact in problem.facts]
            if any(_admits(facts, value) for value in roots):
                yield Zero(line, factor, 1)


def zeros(problem: Problem) -> list[Zero]:
    """The zeros on the lines of simple patterns, and on random lines through rational ones."""
    size, rng = len(problem.atoms), random.Random(0)
    one, nought = fmpq_poly([1]), fmpq_poly([])
    if size <= _MAX_VARIABLES:
        patterns = [line for line in product((nought, one, _X), repeat=size) if _X in line]
    else:
        patterns = [(_X,) * size]
    found = [zero for line in patterns for zero in _on_line(problem, line)]
    if (
        size == 2 + problem.is_form
        and not problem.equations
        and problem.target.total_degree() <= _MAX_DEGREE
    ):
        found += _singular(problem)
    points: dict[tuple[fmpq, ...], None] = {}
    for zero in (zero for zero in found if zero.factor.degree() == 1):
        point = tuple(part(-zero.factor[0] / zero.factor[1]) for part in zero.line)
        scale = (max(map(abs, point)) if problem.is_form else 1) or None
        if scale:
            points[tuple(value / scale for value in point)] = None
    for point in list(points)[:20] if not problem.equations else ():
        for _ in range(2 * size):
            line = tuple(value + _X * rng.randint(-9 if value else 1, 9) for value in point)
            through = list(_on_line(problem, line, _X))
            found += through
            if not through or through[0].order <= (1 if 0 in point else 2):
                break
    return found
