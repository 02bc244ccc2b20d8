"""Exact sums of square roots, such as 2*sqrt(6)/5 + 3, and their comparison."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd, isqrt
from typing import TypeAlias

from oipac_verify.verifier.outcome import Status

__all__ = ["Exact", "Radical", "compare", "root"]

Exact: TypeAlias = "Radical | Fraction | int"

_SCALE = 2**256
"""The two sides of Cauchy–Schwarz on an honest cut can be closer than a double can tell apart."""


class Radical:
    """The sum of c·√m over some pairs (m, c), with m a positive integer and c rational."""

    def __init__(self, pairs: Iterable[tuple[int, Fraction | int]] = ()) -> None:
        sums: dict[int, Fraction | int] = {}
        for m, c in pairs:
            sums[m] = sums.get(m, 0) + c
        self.terms = [(m, c) for m, c in sums.items() if c]

    def __add__(self, other: Exact) -> "Radical":
        return Radical(self.terms + _terms(other))

    def __mul__(self, other: Exact) -> "Radical":
        pairs = ((m, k, c * b, gcd(m, k)) for m, c in self.terms for k, b in _terms(other))
        return Radical((m * k // shared**2, c * shared) for m, k, c, shared in pairs)

    __radd__, __rmul__ = __add__, __mul__

    def enclosure(self) -> tuple[Fraction, Fraction]:
        """Rationals at most and at least this number. Each root but √1 is off by under 1/_SCALE."""
        middle = sum(c * isqrt(m * _SCALE**2) for m, c in self.terms)
        error = sum(abs(Fraction(c)) for m, c in self.terms if m > 1)
        return Fraction(middle - error, _SCALE), Fraction(middle + error, _SCALE)

    def __float__(self) -> float:
        return float(self.enclosure()[0])

    def __str__(self) -> str:
        written = []
        for m, c in sorted(self.terms, reverse=True):
            top = f"{c.numerator}*sqrt({m})".removeprefix("1*") if m > 1 else str(c.numerator)
            written.append(top if c.denominator == 1 else f"{top}/{c.denominator}")
        return " + ".join(written).replace("+ -", "- ") or "0"


def root(x: Fraction | int) -> Radical:
    """√x. Squares are taken out, so that equal sums cancel; to miss a long one is still sound."""
    inside, outside = x.numerator * x.denominator, 1
    for factor in range(2, min(isqrt(inside), 300) + 1):
        while inside % factor**2 == 0:
            inside, outside = inside // factor**2, outside * factor
    if isqrt(inside) ** 2 == inside:
        inside, outside = 1, outside * isqrt(inside)
    return Radical([(inside, Fraction(outside, x.denominator))])


def compare(left: Exact, relation: str, right: Exact) -> Status:
    """Decide <, ≤ or =. Equal sides cancel exactly, and an enclosure separates unequal ones."""
    gap = Radical(_terms(right) + _terms(-1 * left))
    if not gap.terms:
        return Status.REFUTED if relation == "<" else Status.HOLDS
    low, high = gap.enclosure()
    if low <= 0 <= high:
        return Status.UNDECIDED
    return Status.HOLDS if low > 0 and relation != "=" else Status.REFUTED


def _terms(x: Exact) -> list[tuple[int, Fraction | int]]:
    return x.terms if isinstance(x, Radical) else [(1, x)]
