"""The values of terms at many points at once, in floats. No verdict rests on them."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.kernel.terms import RELATIONS, Term

__all__ = ["Floats", "Values"]

Floats: TypeAlias = NDArray[np.float64]

_MAX_TERMS = 40
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power},
    **{"neg": np.negative, "min": np.minimum, "max": np.maximum},
    **{"and": np.minimum, "or": np.maximum, "pi": lambda: np.pi, "e": lambda: np.e},
    **{str(relation): test for relation, test in RELATIONS.items()},
}


@cache
def _function(op: str) -> Callable[..., Any]:
    """The function of this name. One that floats lack, such as an integral, gives NaN."""
    if found := _OPERATIONS.get(op) or getattr(np, op, None):
        return found
    from scipy import special

    own: dict[str, Callable[..., Any]] = {
        "factorial": lambda n: special.gamma(n + 1),
        "binomial": special.binom,
        "lambertw": lambda x: np.where(x >= -1 / np.e, special.lambertw(x).real, np.nan),
        "kl": lambda p, q: special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q),
    }
    return own.get(op) or getattr(special, op, lambda *_: np.nan)


class Values:
    """Gives a term's value at each point: NaN where it is undefined, or beyond floats.

    With `noise`, every result is moved by about that share, which shows what rounding can do.
    """

    def __init__(self, points: Mapping[str, Floats], noise: float = 0) -> None:
        self._points, self._noise, self._done = points, noise, dict[Term, Floats]()

    def __call__(self, term: Term) -> Floats:
        if term.op == "variable":
            return self._points[term.name]
        if term.rational is not None and abs(term.rational) < 10**300:
            return np.asarray(float(term.rational))
        if term not in self._done:
            with np.errstate(all="ignore"):
                value = self._computed(term, list(map(self, term.args)))
                if self._noise and term.op not in ("floor", "ceil"):
                    # The shifts differ in size and sign, so that they do not cancel.
                    count = len(self._done)
                    shift = self._noise * (count * 0.618 % 1 + 0.5) * (-1) ** count
                    value = value + shift * (abs(value) + (term.op == "kl"))
            self._done[term] = np.where(np.isfinite(value), value, np.nan)
        return self._done[term]

    def _computed(self, term: Term, args: list[Floats]) -> Any:
        if term.op in ("sum", "prod") and "#0" not in self._points:
            low, high, *rest = np.broadcast_arrays(*map(np.atleast_1d, args))
            index = low + np.arange(_MAX_TERMS)[:, None]
            inner = {f"#{k}": column for k, column in enumerate((index, *rest))}
            body = Values(inner, self._noise)(term.binding.template)
            whole = _function(term.op)(np.where(index <= high, body, term.op == "prod"), axis=0)
            return np.where(high - low < _MAX_TERMS, whole, np.nan)
        if term.leaf is not None or term.op in ("oo", "-oo"):
            return np.nan
        value = np.asarray(_function(term.op)(*args), dtype=float)
        if term.op in ("exp", "^", "*", "/"):
            underflows = (abs(value) < 1e-290) & (args[0] != 0) & (args[-1] != 0)
            return np.where(underflows, np.nan, value)
        return value
