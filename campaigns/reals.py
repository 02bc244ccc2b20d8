"""Numbers for the judges of statistical certificates, without Arb."""

from fractions import Fraction
from math import comb
from random import Random
from typing import Any

import mpmath

__all__ = ["binomial_tail", "nudged", "real"]


def real(value: Fraction | int | str) -> Any:
    """A rational, at mpmath's working precision."""
    exact = Fraction(value)
    return mpmath.mpf(exact.numerator) / exact.denominator


def binomial_tail(k: int, n: int, p: Fraction) -> Fraction:
    """P(Binomial(n, p) ≤ k)."""
    wrong, right = p.numerator, p.denominator - p.numerator
    total = sum(comb(n, i) * wrong**i * right ** (n - i) for i in range(k + 1))
    return Fraction(total, p.denominator**n)


def nudged(text: str, rng: Random) -> str:
    """A rational moved up or down, often by less than a stored bound's rounding."""
    step = Fraction(rng.randint(-9, 9), 10 ** rng.choice((1, 3, 11, 12, 13, 13, 14, 30)))
    return str(Fraction(text) * (1 + step))
