"""Exact numbers, from certificates and from users."""

import re
from fractions import Fraction
from typing import Annotated, TypeAlias

import msgspec

from oipac_verify.errors import InputError, LimitError

__all__ = ["MAX_DIGITS", "Rational", "RationalText", "parse_rational"]

MAX_DIGITS = 20_000
"""Digits of one integer in a certificate."""

MAX_EXPONENT = 1000
"""Size of the exponent, and length, of a number that a user types."""

Rational: TypeAlias = Fraction | int | float | str
"""What `parse_rational` takes."""

RationalText: TypeAlias = Annotated[
    str, msgspec.Meta(pattern=r"\A[0-9]+(/0*[1-9][0-9]*)?\Z", max_length=MAX_DIGITS)
]
"""A certificate's non-negative rational: an integer or p/q, as a string."""


def parse_rational(value: Rational, name: str) -> Fraction:
    """The exact number that a user means; a float means the decimal that it prints as.

    >>> parse_rational(0.05, "delta"), parse_rational("1/20", "delta")
    (Fraction(1, 20), Fraction(1, 20))
    """
    if isinstance(value, Fraction):
        return value
    text = str(value).strip()
    exponent = re.search(r"[eE][-+]?([\d_]+)\Z", text)
    try:
        too_large = len(text) > MAX_EXPONENT or (exponent and int(exponent[1]) > MAX_EXPONENT)
        if not too_large:
            return Fraction(text)
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"{name} is {text!r}; give a number such as 3, 0.05 or 1/20") from error
    raise LimitError(f"{name} has a length or an exponent past the limit of {MAX_EXPONENT}")
