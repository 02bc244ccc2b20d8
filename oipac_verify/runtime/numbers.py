"""Reading a number that a user gives as the exact fraction that is meant."""

import re
from fractions import Fraction
from typing import TypeAlias

from oipac_verify.errors import InputError, LimitError

__all__ = ["Rational", "parse_rational"]

MAX_EXPONENT = 1000
"""Size of the exponent, and length, of a number that a user types."""

Rational: TypeAlias = Fraction | int | float | str
"""What `parse_rational` takes."""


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
