"""The probabilities and counts that bounds take, from users and from certificates."""

import re
from fractions import Fraction

from oipac_verify.bounds.decimals import LEAST_EXPONENT, shown_above
from oipac_verify.errors import InputError, LimitError
from oipac_verify.runtime.numbers import Rational, parse_rational

__all__ = ["MAX_COUNT_BITS", "MAX_DENOMINATOR_BITS", "count", "probability", "proportion"]

MAX_COUNT_BITS = 10_000
"""The length of a number of hypotheses, of candidates or of samples."""

MAX_DENOMINATOR_BITS = 1536
"""The length of a probability's denominator, so that p/q is short enough to be read back."""


def proportion(value: Rational, name: str) -> Fraction:
    """A number from 0 to 1, ends included; text may end in a percent sign.

    >>> proportion("95%", "accuracy")
    Fraction(19, 20)
    """
    if isinstance(value, str) and value.rstrip().endswith("%"):
        value = parse_rational(value.rstrip()[:-1], name) / 100
    number = parse_rational(value, name)
    if not 0 <= number <= 1:
        raise InputError(f"{name} is {shown_above(number)}; give a number between 0 and 1")
    if 0 < number < Fraction(10) ** LEAST_EXPONENT:
        raise LimitError(f"{name} is below the limit of 1e{LEAST_EXPONENT}")
    if number.denominator.bit_length() > MAX_DENOMINATOR_BITS:
        raise LimitError(f"{name} has a denominator past the limit of {MAX_DENOMINATOR_BITS} bits")
    return number


def probability(value: Rational, name: str) -> Fraction:
    """A number strictly between 0 and 1."""
    number = proportion(value, name)
    if number in (0, 1):
        raise InputError(f"{name} is {number}; give a number strictly between 0 and 1")
    return number


def count(value: Rational, name: str) -> int:
    """A positive integer; text may be written as 1e6, 1,000,000 or 2^20.

    >>> count("2^20", "hypotheses"), count(1e6, "hypotheses"), count("1,000", "hypotheses")
    (1048576, 1000000, 1000)
    """
    if isinstance(value, str):
        if power := re.fullmatch(r"\s*([0-9]{1,100})\s*(?:\^|\*\*)\s*([0-9]{1,100})\s*", value):
            # The cap keeps the power cheap, and leaves it past the limit if it was.
            value = int(power[1]) ** min(int(power[2]), MAX_COUNT_BITS)
        elif re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+", value):
            value = value.replace(",", "")
    number = Fraction(value) if type(value) is int else parse_rational(value, name)
    if number.numerator.bit_length() > MAX_COUNT_BITS:
        raise LimitError(f"{name} is past the limit of {MAX_COUNT_BITS:,} binary digits")
    if number < 1 or number.denominator != 1:
        raise InputError(f"{name} is {shown_above(number)}; give a whole number, at least 1")
    return number.numerator
