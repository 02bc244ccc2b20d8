"""Quick estimates of series and integrals. Their error is a guess, so they only steer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from flint import arb

from oipac_verify.kernel.balls import Operation, Program, body_of, operation_of
from oipac_verify.kernel.terms import BINDERS, Term, subterms
from oipac_verify.runtime.settings import working_precision

__all__ = ["estimator", "operation_for"]

_BITS = 96
_STEP, _REACH = 1 / 8, 28
#: The terms of a sum that are added one by one.
_TERMS = 48
_WIDEST = 100

_Function = Callable[[arb], arb]


@cache
def _nodes() -> list[tuple[arb, arb]]:
    """Points of (0, oo) that crowd towards both ends doubly exponentially, and their weights."""
    steps = (arb(k * _STEP) for k in range(-_REACH, _REACH + 1))
    pairs = ((2 * u.sinh(), 2 * _STEP * u.cosh()) for u in steps)
    return [(power.exp().mid(), (power.exp() * weight).mid()) for power, weight in pairs]


def _integral(function: _Function, low: arb, high: arb) -> arb:
    """Takahasi and Mori's rule. Its error is judged from fewer nodes, and from the outermost."""
    if low.is_nan() or high.is_nan():
        return arb.nan()
    if not low.is_finite():
        mirrored = _integral(lambda t: function(-t), -high if high.is_finite() else arb(0), -low)
        return mirrored if high.is_finite() else mirrored + _integral(function, arb(0), high)
    if high.is_finite():
        width = high - low
        if width.is_zero():
            return width
        parts = [
            function(low + width * x / (1 + x)) * width * w / (1 + x) ** 2 for x, w in _nodes()
        ]
    else:
        parts = [function(low + x) * w for x, w in _nodes()]
    a, b, c, d = (sum(parts[start::4], arb(0)) for start in range(4))
    # Halving the step squares the relative error, which the sparser rules reveal.
    sparse = (abs(a - c) + abs(b - d)) ** 2 / sum(map(abs, parts), arb(2) ** -9000)
    error = abs(a + c - b - d) + 4 * (sparse + abs(parts[0]) + abs(parts[-1]))
    return a + b + c + d + arb(0, 1) * error


def _sum(function: _Function, low: arb, high: arb) -> arb:
    """The first terms, and an integral for the rest; or, if signs alternate, the next term."""
    if low.unique_fmpz() is None or (high.is_finite() and high.unique_fmpz() is None):
        return arb.nan()
    indices = [low + k for k in range(_TERMS) if not low + k > high]
    head, rest = sum(map(function, indices), arb(0)), low + _TERMS
    if rest > high:
        return head
    first, second = function(rest), function(rest + 1)
    if first * second < 0 and abs(second) < abs(first):
        return head + first.union(arb(0))
    bend = abs(first - second) + (
        abs(function(high) - function(high - 1)) if high.is_finite() else 0
    )
    return head + _integral(function, rest - 0.5, high + 0.5) + arb(0, 0.25) * bend


@lru_cache(maxsize=500)
def _estimating(binder: Term) -> Callable[..., arb]:
    body, names = body_of(binder)
    program = Program([body], operation_for)
    exact = operation_of(binder)[0]
    nested = sum(part.op in BINDERS for part in subterms([body]))

    def estimate(low: arb, high: arb, *args: arb) -> arb:
        if binder.op != "integral" and high - low < (_TERMS if binder.variables else 2_000):
            return exact(low, high, *args)
        box = dict(zip(names, args, strict=True))

        def function(at: arb) -> arb:
            (value,) = program({**box, "#": at})
            return value.log() if binder.op == "prod" else value

        # The nodes would miss the features of a body that is very narrow or very wide.
        moving = [
            x for x, arg in zip((low, high, *args), binder.args, strict=True) if arg.variables
        ]
        if moving and (nested or not all(x == 0 or 1 / _WIDEST < abs(x) < _WIDEST for x in moving)):
            return arb.nan()
        with working_precision(_BITS):
            total = (_integral if binder.op == "integral" else _sum)(function, low, high)
        if not total.rad() < 0.01 * abs(total.mid()) + 1e-9:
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
