"""Quotients of polynomials with rational coefficients, in lowest terms."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from oipac_verify.errors import UndecidedError

__all__ = ["GENERATORS", "MAX_DEGREE", "RING", "Quotient", "as_fraction"]

#: The largest whole power that is multiplied out.
MAX_DEGREE = 64
_MAX_PRODUCTS = 2_000_000

RING = fmpq_mpoly_ctx.get(("g", 32), "lex")
#: In rising order: any power of one outranks every monomial in those before it.
GENERATORS: tuple[fmpq_mpoly, ...] = RING.gens()[::-1]


def as_fraction(value: fmpq) -> Fraction:
    """The same rational, as Python's type."""
    return Fraction(int(value.p), int(value.q))


def _product(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    if len(a) * len(b) > _MAX_PRODUCTS or a.total_degree() + b.total_degree() > 16 * MAX_DEGREE:
        raise UndecidedError("a polynomial grew too large")
    return a * b


class Quotient:
    """`top` over `bottom`, which is monic and shares no factor with it.

    Each new `bottom` divides a product of earlier bottoms and of tops that were divided by. So
    at a point where every division made so far is defined, no `bottom` vanishes.
    """

    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> None:
        if bottom is None:
            bottom = RING.constant(1)
        elif bottom.is_zero():
            raise UndecidedError("a denominator is identically zero")
        elif not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top: fmpq_mpoly = top
        self.bottom: fmpq_mpoly = bottom

    @classmethod
    def of(cls, value: Fraction | int) -> Quotient:
        """A constant."""
        return cls(RING.constant(fmpq(value.numerator, value.denominator)))

    @property
    def leading(self) -> Fraction:
        """The leading coefficient of `top`, or zero."""
        return as_fraction(self.top.leading_coefficient())

    @property
    def constant(self) -> Fraction | None:
        """The value, if no generator occurs."""
        return self.leading if self.top.is_constant() and self.bottom.is_one() else None

    @property
    def key(self) -> str:
        """Equal for equal quotients, and only for them."""
        return f"{self.top} : {self.bottom}"

    def monic(self) -> Quotient:
        """This quotient, which must not be zero, divided by `leading`."""
        return self / Quotient.of(self.leading)

    def factors(self) -> tuple[Fraction, list[tuple[fmpq_mpoly, int]]]:
        """A constant and irreducible polynomials with exponents, whose product this is."""
        (above, upper), (below, lower) = self.top.factor(), self.bottom.factor()
        powers = [(p, int(k)) for p, k in upper] + [(p, -int(k)) for p, k in lower]
        return as_fraction(above / below), powers

    def __add__(self, other: Quotient) -> Quotient:
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Quotient(top, _product(self.bottom, other.bottom))

    def __neg__(self) -> Quotient:
        return Quotient(-self.top, self.bottom)

    def __sub__(self, other: Quotient) -> Quotient:
        return self + -other

    def __mul__(self, other: Quotient) -> Quotient:
        return Quotient(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __truediv__(self, other: Quotient) -> Quotient:
        return Quotient(_product(self.top, other.bottom), _product(self.bottom, other.top))

    def __pow__(self, exponent: int) -> Quotient:
        if abs(exponent) > 16 * MAX_DEGREE:
            raise UndecidedError("a polynomial grew too large")
        result = Quotient.of(1)
        for _ in range(abs(exponent)):
            result = result * self if exponent > 0 else result / self
        return result
