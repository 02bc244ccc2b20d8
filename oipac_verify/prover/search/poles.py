"""Zeros of a divisor that have no closed form, bracketed by bisection."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product

from oipac_verify.kernel.balls import Program, to_ball
from oipac_verify.kernel.evidence import Pole
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.terms import number
from oipac_verify.prover.search.clouds import fraction_of, sign_of, simplest_between
from oipac_verify.prover.search.goals import cloud_of

__all__ = ["poles"]

_HALVINGS = 24
_PAIRS = 40

_Point = Mapping[str, Fraction]


def _between(a: Fraction, b: Fraction) -> Fraction:
    low, high = sorted((a, b))
    return low if a == b else simplest_between((2 * low + high) / 3, (low + 2 * high) / 3)


def poles(condition: Sequent, names: Sequence[str]) -> Iterator[Pole]:
    """Short segments on which the gap of a ``!=`` goal seems to change sign."""
    if condition.goal.sign != "!=" or not set(condition.names) <= set(names):
        return
    gap = Program([condition.goal.gap])
    cloud = cloud_of(condition.hypotheses, tuple(sorted(names)), condition.integers)
    sides: dict[int | None, list[_Point]] = {1: [], -1: []}
    for point, sign in zip(cloud.points, cloud.signs(condition.goal.gap), strict=True):
        exact = {n: value for n in names if (value := fraction_of(point[n])) is not None}
        if sign in sides and len(exact) == len(names):
            sides[sign].append(exact)
    pairs = (
        (a, b)
        for a, b in product(sides[1], sides[-1])
        if all(a[name] == b[name] for name in condition.integers)
    )
    for above, below in islice(pairs, _PAIRS):
        ends = {1: above, -1: below}
        for _ in range(_HALVINGS):
            middle = {name: _between(ends[1][name], ends[-1][name]) for name in names}
            (ball,) = gap({name: to_ball(x) for name, x in middle.items()})
            ends[sign_of(ball) or 1] = middle
        yield Pole(*({name: number(x) for name, x in end.items()} for end in ends.values()))
