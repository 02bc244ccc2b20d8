"""Rounding in a known direction, and finding the least value that passes a monotone test."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, Inexact
from fractions import Fraction

__all__ = [
    "exact_text",
    "float_above",
    "float_below",
    "least_decimal",
    "least_integer",
    "round_up",
    "shown_above",
    "shown_below",
]

DIGITS = 12
"""Significant digits of a stored bound."""

LEAST_EXPONENT = -300
"""No bound is reported below this power of ten, so that each fits a JSON number."""


def round_up(value: Fraction) -> Fraction:
    """The least decimal of `DIGITS` significant digits that is at least `value`."""
    return Fraction(_divide(value, Context(prec=DIGITS, rounding=ROUND_CEILING)))


def shown_above(value: Fraction, digits: int = 6) -> str:
    """An upper bound as text.

    >>> shown_above(Fraction(1, 3)), shown_below(Fraction(2, 3))
    ('0.333334', '0.666666')
    """
    return f"{_divide(value, Context(prec=digits, rounding=ROUND_CEILING)):g}"


def shown_below(value: Fraction, digits: int = 6) -> str:
    """A lower bound as text."""
    return f"{_divide(value, Context(prec=digits, rounding=ROUND_FLOOR)):g}"


def exact_text(value: Fraction) -> str:
    """A short decimal where the value is one, otherwise p/q.

    >>> exact_text(Fraction(1, 20)), exact_text(Fraction(1, 3))
    ('0.05', '1/3')
    """
    context = Context(prec=30)
    quotient = _divide(value, context)
    return str(value) if context.flags[Inexact] else f"{quotient:g}"


def float_above(value: Fraction) -> float:
    """A JSON number that is at least `value`, whether it is read in binary or as a decimal."""
    number = float(value)
    while min(Fraction(number), Fraction(repr(number))) < value:
        number = math.nextafter(number, math.inf)
    return number


def float_below(value: Fraction) -> float:
    """The counterpart of `float_above` for a lower bound."""
    return 0.0 - float_above(-value)


def least_integer(passes: Callable[[int], object], low: int = 0, high: int | None = None) -> int:
    """The least integer above `low` that passes a monotone test; `high` is taken to pass."""
    if high is None:
        high = max(2, 2 * low)
        while not passes(high):
            low, high = high, high * 256
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if passes(middle) else (middle, high)
    return high


def least_decimal(passes: Callable[[Fraction], object]) -> Fraction:
    """The least decimal of `DIGITS` digits in (0, 1) that passes a monotone test, or else 1.

    A result below 1 has itself passed, so it is safe even if the test is not monotone.

    >>> least_decimal(lambda x: 3 * x >= 1)
    Fraction(166666666667, 500000000000)
    """
    ten = Fraction(10)
    exponent = least_integer(lambda e: passes(ten**e), LEAST_EXPONENT - 1, 0)
    if exponent == LEAST_EXPONENT:
        return ten**exponent
    unit = ten ** (exponent - DIGITS)
    return unit * least_integer(lambda i: passes(i * unit), 10 ** (DIGITS - 1), 10**DIGITS)


def _divide(value: Fraction, context: Context) -> Decimal:
    return context.divide(Decimal(value.numerator), Decimal(value.denominator))
