"""Rigorous enclosures of terms, by Arb.

A comparison of balls is true only if it holds for all their points, and never for NaN. So
``not a > b`` says nothing, and only comparisons that come out true are relied on.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import prod
from typing import TypeAlias

from flint import arb, fmpq

from oipac_verify.kernel.functions import FUNCTIONS
from oipac_verify.kernel.quadrature import integral
from oipac_verify.kernel.sequent import is_infinite
from oipac_verify.kernel.terms import (
    BINDERS,
    RELATIONS,
    ZERO,
    Binding,
    Comparison,
    Term,
    apply,
    subterms,
    variable,
)

__all__ = ["Operation", "Program", "body_of", "operation_of", "to_ball", "to_fraction"]

#: A function on balls, and the terms whose enclosures it is given.
Operation: TypeAlias = tuple[Callable[..., arb], tuple[Term, ...]]

#: The most terms of a sum or product that are added up, and the most if it has variables.
_MAX_TERMS, _MAX_OPEN_TERMS = 100_000, 300
_ZERO_OR_ONE = arb(0.5, 0.5)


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


def _arcsine(ball: arb) -> arb:
    """It increases, so its values at the ends will do. Arb gives NaN if the ball passes ±1."""
    if ball > 1 or ball < -1 or not ball.is_finite():
        return arb.nan()
    low, high = (min(max(end, arb(-1)), arb(1)) for end in (ball.lower(), ball.upper()))
    return low.asin().union(high.asin())


def _lambert(ball: arb) -> arb:
    """It increases from -1, where Arb gives NaN."""
    value = ball.lambertw()
    return value if value.is_finite() else ball.upper().lambertw().union(arb(-1))


def _xlogx(ball: arb) -> arb:
    """It falls from 0 on [0, 1/4]."""
    top = ball.upper()
    if ball > 0 or not 0 <= top <= 0.25:
        return ball * ball.log()
    return (top * top.log()).union(arb(0)) if top > 0 else arb(0)


def _kl(p: arb, q: arb) -> arb:
    first, second = (
        _xlogx(a) - (0 if a == 0 else a * b.log()) for a, b in ((p, q), (1 - p, 1 - q))
    )
    return first + second


def _compared(relation: str, left: arb, right: arb) -> arb:
    item = Comparison.of(apply(relation, ZERO, ZERO))
    for value, case in enumerate((item.negated(), item)):
        if RELATIONS[case.relation](left, right):
            return arb(value)
    return _ZERO_OR_ONE


def _connected(combine: Callable[[list[bool]], bool], *parts: arb) -> arb:
    """A part holds if it is positive. It need not be 0 or 1, as a proof may replace it."""
    if combine([part > 0 for part in parts]):
        return arb(1)
    return _ZERO_OR_ONE if combine([not part <= 0 for part in parts]) else arb(0)


_OPERATIONS: Mapping[str, Callable[..., arb]] = {
    **{name: getattr(arb, name) for name in FUNCTIONS if hasattr(arb, name)},
    **{relation: partial(_compared, relation) for relation in RELATIONS},
    "and": partial(_connected, all),
    "or": partial(_connected, any),
    "asin": _arcsine,
    "acos": lambda a: arb.pi() / 2 - _arcsine(a),
    "lambertw": _lambert,
    "factorial": lambda a: (a + 1).gamma(),
    "binomial": lambda a, b: (a + 1).gamma() * (b + 1).rgamma() * (a - b + 1).rgamma(),
    "xlogx": _xlogx,
    "kl": _kl,
    "oo": arb.pos_inf,
    "-oo": arb.neg_inf,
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


def body_of(binder: Term) -> tuple[Term, list[str]]:
    """The body in the index ``#``, and the variables that stand in it for the other arguments."""
    names = [f"#{position}" for position in range(1, len(binder.args) - 1)]
    pairs = zip(binder.args[2:], names, strict=True)
    # Rationals and infinities stay in place, as they decide how an operation is enclosed.
    parts = [a if a.rational is not None or is_infinite(a) else variable(n) for a, n in pairs]
    return binder.with_args([*binder.args[:2], *parts]).body(variable("#")), names


def _enclosing(binder: Term) -> Callable[..., arb]:
    """Sums and products are taken term by term. Where they are defined, their ends are whole."""
    body, names = body_of(binder)
    program = Program([body])
    nested = any(part.op in BINDERS for part in subterms([body]))
    most = (_MAX_OPEN_TERMS if binder.variables else _MAX_TERMS) // (100 if nested else 1)

    def enclosure(low: arb, high: arb, *args: arb) -> arb:
        box = dict(zip(names, args, strict=True))
        if binder.op == "integral":
            return integral(body, box, low, high, lambda at: program({**box, "#": at})[0])
        first, last = (end.unique_fmpz() if abs(end) < 2**60 else None for end in (low, high))
        if binder.op == "converges" or first is None or last is None or last - first >= most:
            return arb.nan()
        values = (program({**box, "#": arb(i)})[0] for i in range(int(first), int(last) + 1))
        return sum(values, arb(0)) if binder.op == "sum" else prod(values, start=arb(1))

    return enclosure


def operation_of(term: Term) -> Operation:
    """A function on balls, and the terms whose enclosures it turns into one of `term`."""
    if term.rational is not None:
        return partial(to_ball, term.rational), ()
    if isinstance(term.leaf, Binding):
        return _enclosing(term), term.args
    if term.leaf:
        return lambda _: arb.nan(), term.args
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

    def __init__(
        self, terms: Sequence[Term], operations: Callable[[Term], Operation] = operation_of
    ) -> None:
        parts = list(subterms(terms))
        slot = {part: index for index, part in enumerate(parts)}
        self._values = [arb(0)] * len(parts)
        self._inputs = [(slot[part], part.name) for part in parts if part.op == "variable"]
        self._outputs = [slot[term] for term in terms]
        self._code: list[tuple[int, Callable[..., arb], list[int]]] = []
        for part in parts:
            if part.op != "variable":
                operation, args = operations(part)
                slots = [slot[arg] for arg in args]
                if part.variables:
                    self._code.append((slot[part], operation, slots))
                else:
                    self._values[slot[part]] = operation(*(self._values[i] for i in slots))

    def __call__(self, box: Mapping[str, arb]) -> list[arb]:
        """Enclose each term over `box`, at the working precision."""
        values = self._values.copy()
        for index, name in self._inputs:
            values[index] = box[name]
        for index, operation, slots in self._code:
            if len(slots) == 2:
                values[index] = operation(values[slots[0]], values[slots[1]])
            else:
                values[index] = operation(*[values[slot] for slot in slots])
        return [values[index] for index in self._outputs]
