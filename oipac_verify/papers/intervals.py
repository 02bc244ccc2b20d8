"""Rough bounds on terms, in floats. They only decide which assumptions are worth stating."""

import math
from collections.abc import Callable, Iterable
from typing import TypeAlias

from oipac_verify.kernel.terms import Comparison, Term

__all__ = ["ANY", "TINY", "Interval", "bounds", "is_evident", "narrowed"]

Interval: TypeAlias = tuple[float, float]
ANY: Interval = (-math.inf, math.inf)

_RISING: dict[str, Callable[[float], float]] = {
    "sqrt": lambda x: math.sqrt(max(x, 0)),
    "log": lambda x: math.log(x) if x > 0 else -math.inf,
    "exp": lambda x: math.exp(max(x, -60)) if x < 700 else math.inf,
    "floor": lambda x: x if math.isinf(x) else math.floor(x),
    "ceil": lambda x: x if math.isinf(x) else math.ceil(x),
}
TINY, _HUGE = 1e-25, 1e25
_FIXED = {
    "pi": (math.pi, math.pi),
    "e": (math.e, math.e),
    "kl": (0, math.inf),
    "cosh": (1, math.inf),
}


def bounds(term: Term, of: Callable[[str], Interval]) -> Interval:
    """An interval that holds the term, wherever it is defined, given one `of` each variable."""
    if term.rational is not None and abs(term.rational) < 10**300:
        return float(term.rational), float(term.rational)
    if term.op == "variable":
        return of(term.name)
    args = [bounds(arg, of) for arg in term.args]
    (a, b), (c, d) = (*args, ANY, ANY)[:2]
    match term.op:
        case "+" | "-":
            low, high = (a + c, b + d) if term.op == "+" else (a - d, b - c)
            return ANY if math.isnan(low) or math.isnan(high) else (low, high)
        case "neg":
            return -b, -a
        case "/" if c < 0 <= d or d == 0:
            return ANY
        case "*" | "/":
            factors = (
                (c, d)
                if term.op == "*"
                else (1 / max(c, TINY) if c >= 0 else 1 / c, 1 / min(d, _HUGE))
            )
            ends = [x * y if x and y else 0 for x in (a, b) for y in factors]
            return min(ends), max(ends)
        case "^" if a >= 0 or (c == d and c % 2 == 0):
            least = 1 if a >= 1 and c >= 0 else TINY if a > 0 else 0
            return least, 1 if -1 <= a <= b <= 1 and c >= 0 else math.inf
        case "abs":
            return max(a, -b, 0), max(-a, b)
        case "min" | "max":
            pick = min if term.op == "min" else max
            return pick(a, c), pick(b, d)
        case "gamma" | "factorial" | "lambertw" if a > 0 or (a == 0 and term.op == "factorial"):
            return TINY, math.inf
        case op if op in _RISING:
            return _RISING[op](a), _RISING[op](b)
    return _FIXED.get(term.op, ANY)


def narrowed(name: str, known: Iterable[Comparison], of: Callable[[str], Interval]) -> Interval:
    """The bounds that comparisons put on a variable which stands alone on one side."""
    low, high = ANY
    for item in known:
        for side, other, signs in ((item.left, item.right, "><"), (item.right, item.left, "<>")):
            if side.op == "variable" and side.name == name and item.relation != "!=":
                a, b = bounds(other, of)
                strict = len(item.relation) == 1
                if item.relation[0] in (signs[0], "="):
                    low = max(low, a + strict * _margin(a))
                if item.relation[0] in (signs[1], "="):
                    high = min(high, b - strict * _margin(b))
    return low, high


def _margin(end: float) -> float:
    return 0 if math.isinf(end) else TINY + abs(end) * 1e-12


def is_evident(item: Comparison, of: Callable[[str], Interval]) -> bool:
    """Whether the bounds alone suggest that a comparison holds."""
    low, high = bounds(item.gap, of)
    return {">": low > 0, ">=": low >= 0, "!=": low > 0 or high < 0}.get(item.sign, False)
