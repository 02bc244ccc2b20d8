"""The two sides of a false claim, as numbers at its counterexample."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from oipac_verify.bounds.decimals import shown_above, shown_below
from oipac_verify.errors import InputError
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.syntax import parse_term
from oipac_verify.kernel.terms import Comparison, Statement
from oipac_verify.report.wording import about
from oipac_verify.specification.claims.ledgers import enclose

__all__ = ["sides_at"]

_BITS = 4096
_DIGITS = (6, 12, 18, 24, 30)


def sides_at(statement: Statement, witness: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each comparison of the goal that fails, with digits enough to show that.

    >>> from oipac_verify.kernel.syntax import parse_statement
    >>> print(*sides_at(parse_statement({"x": "real"}, [], "sqrt(x) <= x"), {"x": "1/2"}))
    there the left side is about 0.707107, and the right side is 0.5
    """
    with suppress(InputError):
        point = {name: parse_term(text) for name, text in witness.items()}
        for goal in statement.goals:
            if truth(goal.substitute(point)) == "false":
                yield from _failing(goal, goal.substitute(point), statement.goals == (goal,))


def _failing(goal: Comparison, closed: Comparison, is_alone: bool) -> Iterator[str]:
    if goal.connective:
        for part, instance in zip(goal.parts, closed.parts, strict=True):
            if truth(instance) == "false":
                yield from _failing(part, instance, False)
        return
    ends = [enclose(side, _BITS) for side in closed.sides]
    digits = next((n for n in _DIGITS if len({about(low, n) for low, _ in ends}) == 2), _DIGITS[0])
    left, right = (_number(low, high, digits) for low, high in ends)
    place = "there" if is_alone else f"there, in {goal},"
    yield f"{place} the left side is {left}, and the right side is {right}"


def _number(low: Fraction, high: Fraction, digits: int) -> str:
    text = "0" if low <= 0 <= high else about(low, digits)
    if about(high, digits) != text != "0":
        return f"between {shown_below(low)} and {shown_above(high)}"
    return text if low == high == Fraction(text.replace(",", "")) else f"about {text}"
