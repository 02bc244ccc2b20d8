"""A claim about unknown functions, restated as one about numbers.

Each value f(t) becomes a variable, and the shapes of f become assumptions on those variables.
Nothing is lost or gained. A function with the shapes gives values that meet the assumptions. From
values that meet them, straight lines between the points give back such a function.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations, permutations

from oipac_verify.errors import LimitError
from oipac_verify.kernel.terms import (
    Comparison,
    Declared,
    Relation,
    Statement,
    Term,
    joined,
    variable,
)

__all__ = ["MAX_VALUES", "SHAPES", "grounded"]

#: The most values of unknown functions in one claim.
MAX_VALUES = 12

#: How f(a) compares with f(b) where a < b.
_ORDERS: Mapping[str, Relation] = {
    "nondecreasing": "<=",
    "nonincreasing": ">=",
    "strictly increasing": "<",
    "strictly decreasing": ">",
}
#: How f compares with its chords.
_CHORDS: Mapping[str, Relation] = {"convex": "<=", "concave": ">="}
SHAPES = ("monotone", *_ORDERS, *_CHORDS)

_Value = tuple[Term, Term]


def _consequences(shape: str, values: list[_Value]) -> Iterator[Comparison]:
    """What it says of some values that they lie on a function of this shape."""
    if shape == "monotone" and values[1:]:
        ways = ("nondecreasing", "nonincreasing")
        yield joined("or", (joined("and", _consequences(way, values)) for way in ways))
    for (a, fa), (b, fb) in permutations(values, 2):
        unordered = Comparison(a, ">=", b)
        if shape in _ORDERS:
            yield joined("or", [unordered, Comparison(fa, _ORDERS[shape], fb)])
        for c, fc in values if shape in _CHORDS else ():
            if fc not in (fa, fb):
                chord = Comparison((c - a) * fb, _CHORDS[shape], (c - b) * fa + (b - a) * fc)
                yield joined("or", [unordered, Comparison(b, ">=", c), chord])


def _consistency(function: Declared, values: list[_Value]) -> Iterator[Comparison]:
    if len(values) == 1:
        # This says only that the argument is defined, which nothing else would ask.
        yield Comparison(values[0][0], "==", values[0][0])
    for (a, fa), (b, fb) in combinations(values, 2):
        yield joined("or", [Comparison(a, "!=", b), Comparison(fa, "==", fb)])
    for shape in function.shapes:
        yield from _consequences(shape, values)


def grounded(statement: Statement) -> tuple[Statement, dict[str, Term]]:
    """The statement without unknown functions, and the value that each new variable stands for."""
    calls = statement.unknown_values
    if not calls:
        return statement, {}
    if len(calls) > MAX_VALUES:
        raise LimitError(f"a claim has more than {MAX_VALUES} values of unknown functions")
    stem = "f"
    while any(name.startswith(stem + "_") for name in statement.names):
        stem += "f"
    names = {call: variable(f"{stem}_{position}") for position, call in enumerate(calls, 1)}
    values: dict[Declared, list[_Value]] = {}
    for call, name in names.items():
        if isinstance(call.leaf, Declared):
            values.setdefault(call.leaf, []).append((call.args[0].replace(names), name))
    shapes = (item for entry in values.items() for item in _consistency(*entry))
    assumptions, goals, facts = (
        tuple(item.replace(names) for item in group)
        for group in (statement.assumptions, statement.goals, statement.facts)
    )
    variables = (*statement.variables, *((name.name, "real") for name in names.values()))
    return Statement(variables, (*assumptions, *shapes), goals, facts), {
        name.name: call for call, name in names.items()
    }
