"""Terms evaluated on a cloud of points. The search steers by these values, and trusts none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil, floor

from flint import arb

from oipac_verify.kernel.balls import to_fraction
from oipac_verify.kernel.terms import RELATIONS, Comparison, Term, subterms
from oipac_verify.prover.search.numerics import operation_for

__all__ = ["Cloud", "fraction_of", "meets", "sign_of", "simplest_between"]

_NARROW = arb(2) ** -80
_EXTREME = arb(2) ** 45
_VAST = arb(2) ** 2000


def sign_of(ball: arb) -> int | None:
    """1 or -1 if that is sure, 0 for a narrow ball around zero, and None for no information."""
    if ball > 0:
        return 1
    if ball < 0:
        return -1
    return 0 if ball.rad() < _NARROW and ball.is_finite() else None


def _is_extreme(ball: arb) -> bool:
    return bool(abs(ball) > _EXTREME or 0 < abs(ball) * _EXTREME < 1)


def meets(item: Comparison, sign: int | None) -> bool:
    """Whether a comparison holds where its gap has this sign."""
    return sign is not None and RELATIONS[item.sign](sign, 0)


def fraction_of(ball: arb) -> Fraction | None:
    """The midpoint, unless it is too large or too small to write out."""
    size = abs(ball.mid())
    return to_fraction(ball) if size < _VAST and (size == 0 or size * _VAST > 1) else None


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """A rational of small denominator in [low, high]; a round one, if it is an integer."""
    if low <= 0 <= high:
        return Fraction(0)
    if ceil(low) <= high:
        step = 1
        while ceil(low / (10 * step)) * 10 * step <= high:
            step *= 10
        return Fraction(ceil(low / step) * step if low > 0 else floor(high / step) * step)
    whole = floor(low)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


class Cloud:
    """Points, stored by column so that each subterm is evaluated once on all of them."""

    def __init__(self, points: Sequence[Mapping[str, arb]]) -> None:
        self.points = points
        self._values: dict[Term, list[arb]] = {}
        self._signs: dict[Term, list[int | None]] = {}

    def values(self, term: Term) -> list[arb]:
        """The value at each point."""
        if term not in self._values:
            if term.op == "variable":
                column = [point.get(term.name, arb.nan()) for point in self.points]
            else:
                operation, args = operation_for(term)
                columns = [self.values(arg) for arg in args]
                if term.variables:
                    column = list(map(operation, *columns))
                else:
                    first = [operation(*(c[0] for c in columns))] if self.points else []
                    column = first * len(self.points)
            self._values[term] = column
        return self._values[term]

    def signs(self, term: Term) -> list[int | None]:
        """The sign at each point. A zero is doubted where a vast or minute part may cause it."""
        if term not in self._signs:
            values = self.values(term)
            signs = self._signs[term] = list(map(sign_of, values))
            zeros = [i for i, sign in enumerate(signs) if sign == 0 and not values[i].is_zero()]
            for part in subterms([term] if zeros else []):
                if part.variables and part.op in ("exp", "^", "variable", "-", "log"):
                    sizes = self.values(part)
                    for index in zeros:
                        if _is_extreme(sizes[index]):
                            signs[index] = None
        return self._signs[term]

    def sign(self, term: Term, *, strict: bool = False) -> int:
        """1 if the term seems never negative, -1 if never positive, else 0.

        With `strict`, it must not seem to vanish either.
        """
        seen = set(self.signs(term)) - {None}
        if not seen or {1, -1} <= seen or (strict and 0 in seen):
            return 0
        return -1 if -1 in seen else 1

    def vanishes(self, term: Term) -> bool:
        """Whether the term seems to be zero throughout."""
        return set(self.signs(term)) - {None} == {0}

    def gaps(self, term: Term) -> int:
        """At how many points the term has no value, leaving out those where it may overflow."""
        missing = (i for i, value in enumerate(self.values(term)) if value.is_nan())
        return sum(not any(map(_is_extreme, self.points[index].values())) for index in missing)

    def is_defined(self, term: Term) -> bool:
        """Whether the term has a value at nearly every point; a few may overflow."""
        return 8 * self.gaps(term) <= len(self.points)

    def violations(self, item: Comparison) -> list[int]:
        """The positions of the points at which the comparison seems false."""
        failing = {sign for sign in (-1, 0, 1) if not meets(item, sign)}
        return [index for index, sign in enumerate(self.signs(item.gap)) if sign in failing]

    def supports(self, item: Comparison) -> bool:
        """Whether the comparison seems defined and true throughout."""
        return self.is_defined(item.gap) and not self.violations(item)
