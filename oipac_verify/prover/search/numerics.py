"""Quick estimates of series and integrals. Their error is a guess, so they only steer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import pairwise

from flint import arb

from oipac_verify.kernel.balls import Operation, Program, body_of, operation_of
from oipac_verify.kernel.terms import BINDERS, CONDITIONS, Term, subterms
from oipac_verify.runtime.settings import working_precision

__all__ = ["estimator", "operation_for"]

_BITS = 96
_STEP, _REACH = 1 / 8, 30
#: The terms of a sum that are added one by one.
_TERMS = 48
#: With a parameter beyond this or below its reciprocal, the nodes could miss a narrow feature.
_WIDEST = 10**7
#: Shares of a total: too small to add, the least error that is claimed, and an error that will do.
_NEGLIGIBLE, _FINEST, _ACCURATE = 1e-16, 3e-6, 1e-4
_KINKS, _STEPS = ("abs", "min", "max"), ("floor", "ceil", *CONDITIONS)
#: Kinks are looked for between every so many nodes, and placed by this many halvings.
_STRIDE, _HALVINGS = 3, 24

_Function = Callable[[arb], arb]


@cache
def _node(k: int) -> tuple[arb, arb]:
    """A point of (0, oo) and its weight. The points crowd doubly exponentially towards each end."""
    u = arb(k * _STEP)
    x = (2 * u.sinh()).exp()
    return x.mid(), (x * 2 * _STEP * u.cosh()).mid()


def _half_line(function: _Function, scale: arb) -> tuple[arb, arb]:
    """The integral over (0, oo) by Takahasi and Mori's rule, and where most of it lies.

    The nodes spread from `scale` until they add nothing. The error is judged from the outermost
    nodes, and from rules that leave some nodes out.
    """
    quarters, edges = [arb(0)] * 4, arb(0)
    largest, peak = arb(0), scale
    for direction in (1, -1):
        size = arb(0)
        for k in range(min(direction, 0), direction * _REACH, direction):
            x, weight = _node(k)
            part = function(x * scale) * weight * scale
            if not part.is_finite() and size < largest * _ACCURATE:
                break  # Far out, a body that is already small may overflow.
            quarters[k % 4] += part
            size, before = abs(part).upper(), size
            if size > largest:
                largest, peak = size, (x * scale).mid()
            if abs(k) > 4 and size + before < largest * _NEGLIGIBLE:
                break
        edges += size
    a, b, c, d = quarters
    if all(quarter.is_zero() for quarter in quarters):
        return a, peak
    # Halving the step about squares the relative error of a smooth function. We count on less.
    whole = sum(map(abs, quarters), arb(2) ** -90_000)
    coarsest = abs(a - c) + abs(b - d)
    coarse = abs(a + c - b - d) + coarsest * coarsest / whole
    error = coarse * (coarse.upper() / whole).sqrt() + whole * _FINEST + 8 * edges
    return a + b + c + d + arb(0, 1) * error, peak


def _integral(function: _Function, low: arb, high: arb) -> arb:
    """If the nodes turn out to be badly placed, they are spread once more from the peak."""
    if low.is_nan() or high.is_nan():
        return arb.nan()
    if low < 0 < high:
        return _integral(function, low, arb(0)) + _integral(function, arb(0), high)
    if not low.is_finite():
        return _integral(lambda t: function(-t), -high, -low)
    width = high - low
    if width.is_zero():
        return width

    def stretched(x: arb) -> arb:
        if not width.is_finite():
            return function(low + x)
        return function(low + width * x / (1 + x)) * width / (1 + x) ** 2

    total, peak = _half_line(stretched, arb(1))
    if total.rad() > _ACCURATE * abs(total.mid()) and not 0.3 < peak < 3:
        return _half_line(stretched, peak)[0]
    return total


def _zeros(function: _Function, low: arb, high: arb) -> list[arb]:
    """The places between two ends at which a function is seen to change sign."""

    def place(u: float) -> arb:
        x = (2 * arb(u).sinh()).exp()
        if low.is_finite():
            return (low + (high - low) * x / (1 + x) if high.is_finite() else low + x).mid()
        return (high - 1 / x if high.is_finite() else x - 1 / x).mid()

    grid = [k * _STEP for k in range(-_REACH, _REACH + 1, _STRIDE)]
    found = []
    for (a, first), (b, last) in pairwise((u, function(place(u))) for u in grid):
        if first * last < 0 or (last.is_zero() and not first.is_zero()):
            ends = [a, b]
            for _ in range(_HALVINGS):
                ends[not function(place(sum(ends) / 2)) * first > 0] = sum(ends) / 2
            found.append(place(ends[1]))
    return found


def _sum(function: _Function, low: arb, high: arb) -> arb:
    """The first terms, and Euler and Maclaurin's formula for the rest.

    If the signs alternate, the rest is at most the next term.
    """
    if low.unique_fmpz() is None or (high.is_finite() and high.unique_fmpz() is None):
        return arb.nan()
    terms = [function(low + k) for k in range(_TERMS) if not low + k > high]
    head, rest = sum(terms, arb(0)), low + _TERMS
    if rest > high:
        return head
    second, last, first = *terms[-2:], function(rest)
    if first * last < 0 and abs(first) < abs(last):
        return head + first.union(arb(0))
    if not high.is_finite() and abs(first) < abs(last) < abs(head) * _NEGLIGIBLE**1.5:
        return head + arb(0, _WIDEST) * first
    bend = abs(first - 2 * last + second)
    if high.is_finite():
        # Terms that rise steeply lie far below the area that reaches half a step past the last.
        final, before = function(high), function(high - 1)
        bend += abs(final - before) * (abs(final / before) if abs(final) > abs(before) > 0 else 1)
    tail = _integral(function, rest - 0.5, high + 0.5) + (first - last) / 24
    return head + tail + arb(0, 0.25) * bend


def _value(program: Program, box: Mapping[str, arb], at: arb) -> arb:
    return program({**box, "#": at})[0]


@lru_cache(maxsize=500)
def _estimating(binder: Term) -> Callable[..., arb]:
    body, names = body_of(binder)
    program = Program([body], operation_for)
    exact = operation_of(binder)[0]
    nested = any(part.op in BINDERS for part in subterms([body]))
    parts = [part for part in subterms([body]) if "#" in part.variables]
    kinks = [part for part in parts if part.op in _KINKS]
    switches = [Program([reduce(Term.__sub__, kink.args)], operation_for) for kink in kinks]
    is_rough = any(part.op in _STEPS for part in parts) or bool(kinks and binder.op != "integral")

    def estimate(low: arb, high: arb, *args: arb) -> arb:
        if binder.op != "integral" and high - low < (_TERMS if binder.variables else 2_000):
            return exact(low, high, *args)
        box = dict(zip(names, args, strict=True))

        def function(at: arb) -> arb:
            value = _value(program, box, at)
            return value.log() if binder.op == "prod" else value

        moving = [
            x for x, arg in zip((low, high, *args), binder.args, strict=True) if arg.variables
        ]
        if moving and (nested or not all(x == 0 or 1 / _WIDEST < abs(x) < _WIDEST for x in moving)):
            return arb.nan()
        with working_precision(_BITS):
            if binder.op == "integral":
                turns = (partial(_value, switch, box) for switch in switches)
                cuts = sorted(cut for turn in turns for cut in _zeros(turn, low, high))
                ends = [low, *(cuts[::-1] if high < low else cuts), high]
                total = sum((_integral(function, a, b) for a, b in pairwise(ends)), arb(0))
            else:
                total = _sum(function, low, high)
        total *= arb(1, 0.008) if is_rough else 1
        if not (total.rad() < 0.01 * abs(total.mid()) or (total.is_zero() and not is_rough)):
            return arb.nan()
        return total.exp() if binder.op == "prod" else total

    return estimate


def operation_for(term: Term) -> Operation:
    """As the kernel's `operation_of`, but with an estimate for a sum, product or integral."""
    if term.op == "converges":
        return lambda *_: arb.nan(), term.args
    return (_estimating(term), term.args) if term.op in BINDERS else operation_of(term)


def estimator(terms: Sequence[Term]) -> Program:
    """A `Program` that estimates where the kernel's would be slow or silent."""
    return Program(terms, operation_for)
