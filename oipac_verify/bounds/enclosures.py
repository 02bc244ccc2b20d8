"""Comparing real numbers with rationals, by Arb balls of growing precision."""

from collections.abc import Callable
from fractions import Fraction

from flint import arb, fmpq

from oipac_verify.runtime.settings import working_precision

__all__ = ["Real", "at_most", "ball", "upper"]

Real = Callable[[], arb]
"""A real number, as a function that encloses it at the working precision."""

_PRECISIONS = (128, 512, 2048, 8192, 32768)


def ball(value: Fraction | int) -> arb:
    """A ball around a rational, at the working precision."""
    return arb(fmpq(value.numerator, value.denominator))


def at_most(number: Real, limit: Fraction | int) -> bool | None:
    """Whether `number` <= `limit`; None if no precision separates them, as when they are equal.

    >>> at_most(lambda: arb(2).log(), Fraction(7, 10))
    True
    """
    for precision in _PRECISIONS:
        with working_precision(precision):
            # Arb's comparisons are true only if they hold for every point of both balls.
            left, right = number(), ball(limit)
            if left <= right:
                return True
            if left > right:
                return False
    return None


def upper(number: Real) -> Fraction:
    """A rational that is at least `number`, and agrees with it to about 30 digits."""
    with working_precision(_PRECISIONS[0]):
        mantissa, exponent = number().upper().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
