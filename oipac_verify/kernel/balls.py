"""Rigorous enclosures of terms, by Arb.

A comparison of balls is true only if it holds for all their points, and never for NaN. So
``not a > b`` says nothing, and only comparisons that come out true are relied on.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial

from flint import arb, fmpq

from oipac_verify.kernel.terms import Term, subterms

__all__ = ["Program", "operation_of", "to_ball", "to_fraction"]


def to_ball(value: Fraction) -> arb:
    """A ball around `value` at the working precision."""
    return arb(fmpq(value.numerator, value.denominator))


def to_fraction(ball: arb) -> Fraction:
    """The midpoint of a finite ball, exactly."""
    mantissa, exponent = ball.mid().man_exp()
    return Fraction(int(mantissa)) * Fraction(2) ** int(exponent)


def _whole_power(exponent: int, base: arb) -> arb:
    """By squaring, as Arb's own power gives NaN for a ball around zero."""
    if exponent < 0:
        return 1 / _whole_power(-exponent, base)
    result = arb(1)
    for bit in f"{exponent:b}":
        result = result * result * base if bit == "1" else result * result
    return result


def _fractional_power(exponent: arb, base: arb) -> arb:
    """For an exponent that is no integer: where the power is defined, the base is >= 0."""
    if exponent > 0 and not base > 0 and base.upper() >= 0:
        return (base.upper() ** exponent).union(arb(0))
    return base**exponent


def _square_root(ball: arb) -> arb:
    return (ball if ball < 0 else ball.nonnegative_part()).sqrt()


_OPERATIONS: Mapping[str, Callable[..., arb]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "sqrt": _square_root,
    "log": arb.log,
    "exp": arb.exp,
    "abs": abs,
    "min": arb.min,
    "max": arb.max,
    "floor": arb.floor,
    "ceil": arb.ceil,
    "pi": arb.pi,
    "e": arb.const_e,
}


def operation_of(term: Term) -> tuple[Callable[..., arb], tuple[Term, ...]]:
    """A function on balls, and the terms whose enclosures it turns into one of `term`."""
    if term.rational is not None:
        return partial(to_ball, term.rational), ()
    exponent = term.args[1].rational if term.op == "^" else None
    if exponent is None:
        return _OPERATIONS[term.op], term.args
    if exponent.denominator == 1:
        return partial(_whole_power, exponent.numerator), term.args[:1]
    return _fractional_power, term.args[::-1]


class Program:
    """Terms compiled for repeated enclosure. Closed subterms are enclosed once, when it is made.

    A call maps a ball for each variable to a ball for each term. That ball holds the term's
    value at every point of the box at which the term is defined; it may be NaN or infinite.

    >>> from oipac_verify.kernel.syntax import parse_term
    >>> Program([parse_term("exp(x)")])({"x": arb(1, 0.01)})[0] > 2.6
    True
    """

    def __init__(self, terms: Sequence[Term]) -> None:
        parts = list(subterms(terms))
        slot = {part: index for index, part in enumerate(parts)}
        self._values = [arb(0)] * len(parts)
        self._inputs = [(slot[part], part.name) for part in parts if part.op == "variable"]
        self._outputs = [slot[term] for term in terms]
        self._code: list[tuple[int, Callable[..., arb], int, int | None]] = []
        for part in parts:
            if part.op != "variable":
                operation, args = operation_of(part)
                slots = [slot[arg] for arg in args]
                if part.variables:
                    second = slots[1] if len(slots) > 1 else None
                    self._code.append((slot[part], operation, slots[0], second))
                else:
                    self._values[slot[part]] = operation(*(self._values[i] for i in slots))

    def __call__(self, box: Mapping[str, arb]) -> list[arb]:
        """Enclose each term over `box`, at the working precision."""
        values = self._values.copy()
        for index, name in self._inputs:
            values[index] = box[name]
        for index, operation, first, second in self._code:
            if second is None:
                values[index] = operation(values[first])
            else:
                values[index] = operation(values[first], values[second])
        return [values[index] for index in self._outputs]
