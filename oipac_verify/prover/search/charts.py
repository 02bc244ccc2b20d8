"""Coordinates on the set where some comparisons hold.

Variables are placed one after another. The roots of the comparisons, and some landmarks, cut a
variable's line into cells, and a coordinate picks a cell and a spot in it on a logarithmic scale.
So boundaries, their close neighbourhoods and vast values are all easy to reach.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import inf
from typing import NamedTuple

from flint import arb

from oipac_verify.kernel.balls import to_ball
from oipac_verify.kernel.sequent import domain_conditions
from oipac_verify.kernel.terms import (
    BINDERS,
    ONE,
    RELATIONS,
    ZERO,
    Comparison,
    Term,
    number,
    subterms,
    variable,
)
from oipac_verify.prover.search.clouds import fraction_of, meets, sign_of, simplest_between
from oipac_verify.prover.search.numerics import estimator
from oipac_verify.prover.search.roots import roots, simplified
from oipac_verify.prover.search.shapes import numeric_bounds

__all__ = ["Chart", "Coordinate", "best_chart", "switches"]

_TRIALS = 12


class Coordinate(NamedTuple):
    """`cell` in [0, 1) picks a cell; `spot` runs through it, and is infinite at its ends."""

    cell: float
    spot: float


_ENDS = (Coordinate(0, -inf), Coordinate(0.9999, inf))


class _Mark(NamedTuple):
    value: arb
    term: Term


class _Placing(NamedTuple):
    """A variable's value, its closed form if it is a mark, and the marks around it."""

    value: arb
    term: Term | None
    marks: list[_Mark]


def _draw(rng: random.Random, reach: float) -> Coordinate:
    """Mostly central, often out to exp(`reach`), at times beyond or an end."""
    kind = rng.random()
    if kind < 0.14:
        return Coordinate(rng.random(), rng.choice((-inf, inf)))
    if kind > 0.94:
        return Coordinate(rng.random(), rng.choice((-1, 1, 1)) * rng.uniform(30, 90))
    return Coordinate(
        rng.random(), rng.gauss(0, 1.6) if kind < 0.68 else rng.uniform(-reach, reach)
    )


def switches(terms: Sequence[Term]) -> Iterator[Term]:
    """Terms at whose zeros some subterm has a kink, or stops being defined."""
    for part in subterms(terms):
        if part.op in ("abs", "min", "max"):
            yield part.args[0] if part.op == "abs" else part.args[0] - part.args[1]
        elif part.op in RELATIONS:
            yield part.args[0] - part.args[1]
        if part.op not in BINDERS:
            yield from (item.gap for case, item in domain_conditions(part) if not case)


def _spot(low: _Mark | None, high: _Mark | None, spot: float) -> _Mark | arb:
    if low and high:
        if abs(spot) == inf:
            return low if spot < 0 else high
        share = (high.value - low.value) / (1 + arb(abs(spot)).exp())
        return (low.value + share if spot < 0 else high.value - share).mid()
    end = low or high
    if end is None or abs(spot) == inf:
        return end or arb(0)
    # Far spots are stretched, as a log needs a vast argument to become merely large.
    spot += 7 * max(0, min(spot, 16) - 9)
    return (end.value + arb(spot).exp() * (1 + abs(end.value)) * (1 if low else -1)).mid()


def _limit(name: str, items: Sequence[Comparison], side: int) -> arb:
    """The tightest rational bound below (`side` 1) or above (-1) a variable, or an infinity."""
    found = [
        b.value * side for b in numeric_bounds(items) if (b.variable.name, b.side) == (name, side)
    ]
    return side * (to_ball(max(found)) if found else arb.neg_inf())


class _Axis:
    """One variable, with the comparisons that become decidable once it has a value."""

    def __init__(
        self, name: str, items: list[Comparison], marks: list[Term], *, whole: bool
    ) -> None:
        self.name, self.whole, self._items, self._marks = name, whole, items, marks
        self._gaps, self._values = estimator([item.gap for item in items]), estimator(marks)
        # Estimates cannot confirm an equation of sums, so it counts unless it clearly fails.
        self._vague = [any(t.op in BINDERS for t in subterms(item.sides)) for item in items]
        self._pinned = any(
            i.relation == "==" and not v for i, v in zip(items, self._vague, strict=True)
        )
        self._low, self._high = (_limit(name, items, side) for side in (1, -1))
        self._fixed = None if any(mark.variables for mark in marks) else self._sorted({})

    def _sorted(self, point: dict[str, arb]) -> list[_Mark]:
        pairs = map(_Mark, self._values(point), self._marks)
        low, high = self._low, self._high
        inside = (m for m in pairs if m.value.is_finite() and not (m.value < low or m.value > high))
        marks = sorted(inside, key=lambda mark: mark.value.mid())
        return marks[:1] + [b for a, b in pairwise(marks) if b.value > a.value]

    def accepts(self, point: dict[str, arb]) -> bool:
        signs = zip(self._items, map(sign_of, self._gaps(point)), self._vague, strict=True)
        return all(meets(item, sign) or (vague and sign is None) for item, sign, vague in signs)

    def place(self, point: dict[str, arb], coordinate: Coordinate) -> _Placing | None:
        """Add the variable to `point`, in the chosen cell or else the next that will take it."""
        marks = self._fixed or self._sorted(point)
        cells = list(pairwise([None, *marks, None]))
        cells = cells[self._low.is_finite() : len(cells) - self._high.is_finite()] or cells
        # Stepping by a large prime spreads the picks that fail evenly over the other cells.
        start = int(coordinate.cell * len(cells))
        stride = (101, 103, 107, 109, 113, 127)[int(coordinate.cell * 6000) % 6]
        spot = inf if self._pinned else coordinate.spot
        for step in range(len(cells)):
            found = _spot(*cells[(start + step * stride) % len(cells)], spot)
            value, term = found if isinstance(found, _Mark) else (found, None)
            options = [value]
            if self.whole:
                below, term = value.mid().floor(), None
                options = [below, below + 1] if value - below < 0.5 else [below + 1, below]
            for option in options:
                point[self.name] = option
                if self.accepts(point):
                    return _Placing(option, term, marks)
        return None


class Chart:
    """Maps coordinates to points at which every comparison in `items` seems to hold.

    The zeros of the terms in `landmarks` cut cells too, as do 0, 1 and the earlier variables.
    """

    def __init__(
        self,
        items: Sequence[Comparison],
        order: Sequence[str],
        integers: frozenset[str],
        landmarks: Sequence[Term],
    ) -> None:
        self._closed = _Axis("", [item for item in items if not item.variables], [], whole=False)
        self.axes = []
        for index, name in enumerate(order):
            placed = set(order[: index + 1])
            own = [i for i in items if name in i.variables and i.variables <= placed]
            gaps = [item.gap for item in own]
            cuts = [*gaps, *switches(gaps), *landmarks]
            marks = [r for cut in cuts for r in roots(cut, name) if r.variables <= placed]
            marks += [ZERO, ONE, *map(variable, order[:index][-2:])]
            self.axes.append(_Axis(name, own, list(dict.fromkeys(marks)), whole=name in integers))

    def draw(self, rng: random.Random, reach: float = 14) -> list[Coordinate]:
        """Random coordinates."""
        return [_draw(rng, reach) for _ in self.axes]

    def edges(self, rng: random.Random) -> Iterator[list[Coordinate]]:
        """Random coordinates that put each variable in turn at each of its ends, twice."""
        for index, end in product(range(len(self.axes)), 2 * _ENDS):
            coordinates = self.draw(rng, 3)
            coordinates[index] = end
            yield coordinates

    def point(self, coordinates: Sequence[Coordinate]) -> dict[str, arb] | None:
        """The point with these coordinates, unless some variable finds no room."""
        point: dict[str, arb] = {}
        placed = all(axis.place(point, c) for axis, c in zip(self.axes, coordinates, strict=True))
        return point if placed and self._closed.accepts(point) else None

    def exact(self, coordinates: Sequence[Coordinate], digits: int) -> dict[str, Term] | None:
        """A point near `point`'s in closed terms, true to `digits` in its distance from marks."""
        point: dict[str, arb] = {}
        exact: dict[str, Term] = {}
        for axis, coordinate in zip(self.axes, coordinates, strict=True):
            placing = axis.place(point, coordinate)
            if placing is None:
                return None
            if placing.term is not None:
                term = placing.term.substitute(exact)
                value = term.rational
                exact[axis.name] = simplified(term, None) if value is None else number(value)
                continue
            distances = (abs(placing.value - mark.value).mid() for mark in placing.marks)
            centre, room = fraction_of(placing.value), fraction_of(min(distances, default=arb(0)))
            if centre is None or room is None:
                return None
            slack = room / 10**digits
            if not axis.whole or slack >= 1:
                centre = simplest_between(centre - slack, centre + slack)
            point[axis.name], exact[axis.name] = to_ball(centre), number(centre)
        return exact


def _orders(
    items: Sequence[Comparison], names: Sequence[str], rng: random.Random
) -> Iterator[list[str]]:
    """First an order that leaves to the end the variables that comparisons can be solved for."""
    left, order = sorted(names), list[str]()
    while left:
        open_items = [i for i in items if len(i.variables) > 1 and i.variables <= set(left)]

        def trouble(name: str, among: list[Comparison] = open_items) -> tuple[int, int, int]:
            own = [item for item in among if name in item.variables]
            unsolved = sum(not roots(item.gap, name) for item in own)
            pinned = any(item.relation == "==" for item in own)
            return unsolved, -pinned, sum(name in i.variables for i in items if i not in among)

        order.insert(0, min(reversed(left), key=trouble))
        left.remove(order[0])
    yield order
    for _ in range(min(6, 2 * len(order) - 2)):
        yield rng.sample(order, len(order))


def best_chart(
    items: Sequence[Comparison],
    names: Sequence[str],
    rng: random.Random,
    integers: frozenset[str] = frozenset(),
    landmarks: Sequence[Term] = (),
) -> Chart:
    """A chart on which random coordinates often give a point."""
    charts = []
    for order in _orders(items, names, rng):
        chart = Chart(items, order, integers, landmarks)
        hits = sum(chart.point(chart.draw(rng)) is not None for _ in range(_TRIALS))
        charts.append((hits, chart))
        if 2 * hits >= _TRIALS:
            break
    return max(charts, key=lambda pair: pair[0])[1]
