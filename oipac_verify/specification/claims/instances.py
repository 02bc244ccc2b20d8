"""What an assumed claim says about the quantities, at some values of its variables.

Assumed claims that cannot all be true would prove anything. These instances are compared in
order to find that out. A poor choice of values can miss a contradiction, but never invent one.
"""

from collections.abc import Container, Iterator
from fractions import Fraction
from itertools import pairwise, product
from math import prod
from random import Random

from oipac_verify.kernel.sequent import FALSE, Sequent
from oipac_verify.kernel.terms import Comparison, Statement, Term, joined, number, subterms
from oipac_verify.specification.claims.links import Theory

__all__ = ["consequences"]

_MOST_POINTS = 100
_USUAL = [Fraction(text) for text in ("1", "0", "-1", "2", "1/2", "1e-9", "1e9", "-1e9")]


def consequences(theory: Theory, name: str) -> tuple[Comparison, ...]:
    """The claim's goals, at each trial point, and the ranges of its quantities."""
    statement, own = theory.statement(name), theory.claims[name].vars
    ranges = [item for key in statement.names if key not in own for item in theory.ranges[key]]
    conditions = [item for item in statement.assumptions if item not in ranges]
    choices = [list(dict.fromkeys(_values(statement, conditions, key, own))) for key in own]
    points = list(product(*choices)) if prod(map(len, choices)) <= _MOST_POINTS else None
    random, found = Random(0), list[Comparison]()
    for values in points or ([*map(random.choice, choices)] for _ in range(_MOST_POINTS)):
        point = dict(zip(own, values, strict=True))
        found += _instances(statement, conditions, point)
    return tuple(dict.fromkeys(found and ranges + found))


def _values(
    statement: Statement, conditions: list[Comparison], name: str, own: Container[str]
) -> Iterator[Term]:
    """Usual numbers, those in and around the claim's own, and quantities that bound the name."""
    items = [item for item in (*conditions, *statement.goals) if name in item.variables]
    terms = subterms(side for item in items for side in item.sides)
    stated = sorted({term.rational for term in terms if term.rational is not None})
    between = ((a + b) / 2 for a, b in pairwise(stated))
    for value in (*_USUAL, *between, *(x + step for x in stated for step in (0, 1, -1))):
        if value.denominator == 1 or name not in statement.integers:
            yield number(value)
    for side in (side for item in conditions if name in item.variables for side in item.sides):
        is_fixed = side.op == "variable" and side.name not in own
        if is_fixed and (name not in statement.integers or side.name in statement.integers):
            yield side


def _instances(
    statement: Statement, conditions: list[Comparison], point: dict[str, Term]
) -> list[Comparison]:
    """The goals at a point, each as an implication if a condition there is about quantities."""
    given = [item.substitute(point) for item in conditions]
    if any(not item.variables and not _is_true(item) for item in given):
        return []
    goals = [goal.substitute(point) for goal in statement.goals]
    if not (unmet := [item.negated() for item in given if item.variables]):
        return goals
    # The kernel takes the terms of a hypothesis to be defined, which a goal's terms need not be
    # where a condition fails. So an implication is kept only if they are defined everywhere.
    either = (joined("or", (*unmet, goal)) for goal in goals)
    return [
        item
        for item in either
        if all(_is_true(need.goal) for need in Sequent((), FALSE).admitting(item.sides))
    ]


def _is_true(item: Comparison) -> bool:
    from oipac_verify.kernel.points import truth

    return not item.variables and truth(item) == "true"
