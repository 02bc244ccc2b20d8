"""The two sides of a false claim, as numbers at its counterexample."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from oipac_verify.bounds.decimals import shown_above, shown_below
from oipac_verify.errors import InputError, UndecidedError
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.syntax import parse_term
from oipac_verify.kernel.terms import BINDERS, Comparison, Statement, subterms
from oipac_verify.kernel.unknowns import grounded
from oipac_verify.report.wording import about
from oipac_verify.specification.claims.ledgers import enclose

__all__ = ["sides_at"]

_BITS, _FEW_BITS = 2048, 64
_TINY = Fraction(1, 10**300)
_DIGITS = (6, 12, 18, 24, 30)


def sides_at(statement: Statement, witness: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each comparison of the goal that fails, with digits enough to show that.

    >>> from oipac_verify.kernel.syntax import parse_statement
    >>> print(*sides_at(parse_statement({"x": "real"}, [], "sqrt(x) <= x"), {"x": "1/2"}))
    there the left side is about 0.707107, and the right side is 0.5
    """
    with suppress(InputError, UndecidedError):
        plain, calls = grounded(statement)
        point = {name: parse_term(witness[str(calls.get(name, name))]) for name in plain.names}
        for goal, shown in zip(plain.goals, statement.goals, strict=True):
            yield from _failing(shown, goal.substitute(point), statement.goals == (shown,))


def _failing(goal: Comparison, closed: Comparison, is_alone: bool) -> Iterator[str]:
    if truth(closed) != "false":
        return
    if goal.connective:
        for part, instance in zip(goal.parts, closed.parts, strict=True):
            yield from _failing(part, instance, False)
        return
    # A sum or an integral can take very long at a high precision.
    is_costly = any(term.op in BINDERS for term in subterms(closed.sides))
    ends = [enclose(side, _FEW_BITS if is_costly else _BITS) for side in closed.sides]
    digits = next((n for n in _DIGITS if _tells_apart(ends, n)), _DIGITS[0])
    left, right = (_number(low, high, digits) for low, high in ends)
    place = "there" if is_alone else f"there, in {goal},"
    yield f"{place} the left side is {left}, and the right side is {right}"


def _tells_apart(ends: list[tuple[Fraction, Fraction]], digits: int) -> bool:
    left, right = ({about(end, digits) for end in side} for side in ends)
    return left.isdisjoint(right)


def _number(low: Fraction, high: Fraction, digits: int) -> str:
    text = about(low, digits)
    if text == about(high, digits):
        return text if low == high == Fraction(text.replace(",", "")) else f"about {text}"
    if max(-low, high) < _TINY and low <= 0 <= high:
        return "about 0"
    return f"between {shown_below(low, digits)} and {shown_above(high, digits)}"
