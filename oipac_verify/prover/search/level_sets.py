"""Points that meet an equation which cannot be solved for any variable in closed form."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from flint import arb

from oipac_verify.kernel.terms import Comparison, Term
from oipac_verify.prover.search.clouds import Cloud, meets
from oipac_verify.prover.search.numerics import estimator

__all__ = ["on_level_set"]

_Evaluation = Callable[[Mapping[str, arb]], Sequence[arb]]

_STEPS = 40
_PAIRS = 80
_RADIUS = arb(0, 2.0**-120)


def _crossing(gap: _Evaluation, start: Mapping[str, arb], end: Mapping[str, arb]) -> dict[str, arb]:
    """A narrow box near where the gap changes sign on a segment, by the Illinois method."""

    def at(share: arb) -> dict[str, arb]:
        return {name: (x + share * (end[name] - x)).mid() for name, x in start.items()}

    a, b = arb(0), arb(1)
    low, high = gap(start)[0].mid(), gap(end)[0].mid()
    for _ in range(_STEPS):
        if not abs(high) > 2.0**-150:
            break
        c = (b - high * (b - a) / (high - low)).mid()
        value = gap(at(c))[0].mid()
        a, low = (b, high) if value * high < 0 else (a, low / 2)
        b, high = c, value
    return {name: x * (1 + _RADIUS) for name, x in at(b).items()}


def _pairs(cloud: Cloud, gap: Term) -> Iterator[tuple[Mapping[str, arb], Mapping[str, arb]]]:
    sides: dict[int | None, list[Mapping[str, arb]]] = {1: [], -1: []}
    for point, sign in zip(cloud.points, cloud.signs(gap), strict=True):
        if all(abs(x) < 30 for x in point.values()):
            sides.setdefault(sign, []).append(point)
    for k in range(_PAIRS) if sides[1] and sides[-1] else ():
        yield sides[1][k % len(sides[1])], sides[-1][(k + k // 7) % len(sides[-1])]


def on_level_set(cloud: Cloud, gap: Term, items: Sequence[Comparison]) -> list[Mapping[str, arb]]:
    """Points between those of the cloud at which `gap` vanishes and all the items seem to hold."""
    program = estimator([gap])
    found = Cloud([_crossing(program, *pair) for pair in _pairs(cloud, gap)])
    met = [[meets(item, sign) for sign in found.signs(item.gap)] for item in items]
    return [point for point, *flags in zip(found.points, *met, strict=True) if all(flags)]
