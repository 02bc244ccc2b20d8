"""Bounds of the form of (11): ρ + √(a²·d·ρ) + b·d at distance ρ from the trace."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import isqrt
from typing import Self

from oipac_verify.formats.container import RationalText, Section

__all__ = ["Bound"]

_parsed = lru_cache(maxsize=16)(Fraction)


class Bound(Section, frozen=True):
    """The two coefficients, each a non-negative integer or p/q."""

    a_squared: RationalText
    b: RationalText

    @classmethod
    def of(cls, a_squared: Fraction | int, b: Fraction | int) -> Self:
        return cls(str(a_squared), str(b))

    @classmethod
    def through(cls, losses: Sequence[Fraction | int], d: int, b: Fraction | None = None) -> Self:
        """The least b that allows `losses[0]`, then the least a that allows each `losses[ρ]`.

        >>> print(Bound.through([1, 3, 3], d=1))
        a² = 1, b = 1
        """
        b = Fraction(losses[0], d) if b is None else b
        gaps = ((max(loss - rho - b * d, Fraction(0)), rho) for rho, loss in enumerate(losses))
        return cls.of(max((gap**2 / (d * rho) for gap, rho in gaps if rho), default=0), b)

    @property
    def coefficients(self) -> tuple[Fraction, Fraction]:
        return _parsed(self.a_squared), _parsed(self.b)

    def floor(self, d: int, rho: int, scale: int = 1) -> int:
        """The floor of `scale` times the bound at distance `rho`, exactly.

        With p/q = scale·(ρ + b·d) this is ⌊(p + √x)/q⌋ for x = (q·scale)²·a²·d·ρ, and since p and q
        are integers, rounding √x down first changes nothing.
        """
        a_squared, b = self.coefficients
        p, q = scale * (rho * b.denominator + b.numerator * d), b.denominator
        x = (q * scale) ** 2 * a_squared.numerator * d * rho // a_squared.denominator
        return (p + isqrt(x)) // q

    def capacities(self, d: int, radius: int) -> list[int]:
        """The outdegrees allowed at the distances 0 to `radius`.

        >>> Bound("2", "1/2").capacities(d=1, radius=3)
        [0, 2, 4, 5]
        """
        return [self.floor(d, rho) for rho in range(radius + 1)]

    def total(self, d: int, shells: Sequence[int]) -> int:
        """The sum of the capacities of a set with `shells[ρ]` vertices at distance ρ."""
        return sum(count * self.floor(d, rho) for rho, count in enumerate(shells))

    def __str__(self) -> str:
        return f"a² = {self.a_squared}, b = {self.b}"
