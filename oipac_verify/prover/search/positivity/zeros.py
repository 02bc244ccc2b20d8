"""Where a target vanishes, and so where every square in a certificate for it must vanish too.

Zeros are sought exactly, on lines along which each variable is 0, 1 or the line's parameter.
Symmetric inequalities are tight on such lines, at rational and at irrational points.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpq_mpoly, fmpq_poly

from oipac_verify.prover.search.positivity.problems import Powers, Problem, coefficients

__all__ = ["Zero", "zeros"]

_X = fmpq_poly([0, 1])
_MAX_VARIABLES = 5
_FOREVER = 99


class Zero(NamedTuple):
    """On `line` the target has the irreducible `factor`, `order` times, at an admissible point."""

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


def _on(line: Sequence[fmpq_poly], polynomial: fmpq_mpoly) -> fmpq_poly:
    ring = polynomial.context()
    x = ring.gens()[0]
    restricted = polynomial.compose(*(x * part[1] + part[0] for part in line))
    terms = {powers[0]: value for powers, value in coefficients(restricted).items()}
    return fmpq_poly([terms.get(k, 0) for k in range(max(terms, default=0) + 1)])


def _order(polynomial: fmpq_poly, factor: fmpq_poly) -> int:
    if polynomial.is_zero():
        return _FOREVER
    count = 0
    while (polynomial % factor).is_zero():
        polynomial, count = polynomial // factor, count + 1
    return count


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
        every: list[Any] = factor.numer().complex_roots()
        roots = [root.real for root, _ in every if root.imag.is_zero()]
        # The whole order counts only if the line is admissible on one side of the zero.
        beside = (x + side * arb(2) ** -40 for x in roots for side in (1, -1))
        if not ties and any(_admits(facts, x) for x in beside):
            yield Zero(line, factor, order)
        elif any(_admits(facts, x) for x in roots):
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
