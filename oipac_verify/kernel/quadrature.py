"""Rigorous integrals over a finite range, by Arb's Gauss-Legendre method.

Arb bounds the error by the size of the integrand on a complex neighbourhood of each piece, where
the integrand must be holomorphic. Where we cannot tell that it is, we answer NaN, and Arb halves
the piece or encloses it from its real values alone.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping

from flint import acb, arb, ctx

from oipac_verify.kernel.terms import Term, subterms

__all__ = ["integral"]

_BITS = 100
_MAX_EVALUATIONS = 6_000
_NAN = acb(arb.nan())


def _on_the_right(function: Callable[..., acb]) -> Callable[..., acb]:
    return lambda a, *rest: function(a, *rest) if a.real > 0 else _NAN


# Each is holomorphic on a ball on which it is finite, and on real balls it is the real function.
_MEROMORPHIC = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "gamma")
_OPERATIONS: Mapping[str, Callable[..., acb]] = {
    **{name: getattr(acb, name) for name in _MEROMORPHIC},
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "^": _on_the_right(operator.pow),
    "log": _on_the_right(acb.log),
    "sqrt": _on_the_right(acb.sqrt),
    "atan": lambda a: a.atan() if abs(a.imag) < 1 else _NAN,
    "abs": lambda a: a if a.real > 0 else -a if a.real < 0 else _NAN,
}


def integral(
    body: Term, box: Mapping[str, arb], low: arb, high: arb, real: Callable[[arb], arb]
) -> arb:
    """Enclose the integral of `body` over the variable ``#``; `real` encloses it on a real ball."""
    parts = [part for part in subterms([body]) if part.op != "variable"]
    fixed = {
        p: acb(p.rational.numerator) / p.rational.denominator
        for p in parts
        if p.rational is not None
    }
    fixed |= {part: acb(box[part.name]) for part in subterms([body]) if part.leaf in box}

    def integrand(at: acb, holomorphic: bool) -> acb:
        if not holomorphic:
            return acb(real(at.real))
        values = dict(fixed)
        for part in parts:
            if part not in values:
                args = [values.get(arg, at) for arg in part.args]
                exponent = part.args[1].rational if part.op == "^" else None
                if exponent is not None and exponent.denominator == 1:
                    values[part] = args[0] ** exponent.numerator
                else:
                    values[part] = _OPERATIONS[part.op](*args) if part.op in _OPERATIONS else _NAN
                if not values[part].is_finite():
                    return _NAN
        return values.get(body, at)

    if not (low.is_finite() and high.is_finite()):
        return arb.nan()
    tolerance = arb(2) ** -min(_BITS, ctx.prec)
    found: acb = acb.integral(
        integrand, low, high, rel_tol=tolerance, abs_tol=tolerance, eval_limit=_MAX_EVALUATIONS
    )
    return found.real
