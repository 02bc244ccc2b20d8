"""Candidates from sympy: antiderivatives, their analogues for sums, and limits.

sympy is imported only when one is wanted. The kernel checks whatever it suggests.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.kernel.functions import FUNCTIONS, term_at
from oipac_verify.kernel.sequent import is_infinite
from oipac_verify.kernel.terms import Term, apply, subterms
from oipac_verify.prover.search.clouds import Cloud

__all__ = ["antiderivative", "antidifference", "limit_of", "smoothed"]

#: sympy cannot be interrupted, so it is given only small terms.
_MAX_SIZE, _MAX_COUNT = 40, 100
_COUNTED = ("^", "factorial", "gamma", "binomial")


def smoothed(term: Term, name: str) -> Term:
    """The term in operations of which the kernel knows the derivative, as far as it can be."""
    if name not in term.variables or not term.args:
        return term
    node = term.with_args(smoothed(arg, name) for arg in term.args)
    if node.op == "^" and node.args[1].rational is None:
        return apply("exp", node.args[1] * apply("log", node.args[0]))
    form = dict(FUNCTIONS[node.op].forms).get("") if node.op in FUNCTIONS else None
    return term_at(form, *node.args) if form else node


def _by_sympy(method: Callable[..., Any], cloud: Cloud, name: str, *terms: Term) -> Term | None:
    """Call `method` with sympy, the symbol for `name` and the terms. Signs come from the cloud."""
    import sympy

    from oipac_verify.prover.symbolic import from_sympy, to_sympy

    # Given a large exponent or factorial, it would compute it in full.
    counts = (p.args[-1 if p.op == "^" else 0] for p in subterms(terms) if p.op in _COUNTED)
    large = (not -_MAX_COUNT <= (part.rational or 0) <= _MAX_COUNT for part in subterms(counts))
    if terms[0].size > _MAX_SIZE or any(large):
        return None
    leaves = (part for part in subterms(terms) if part.op == "variable")
    symbols = {
        leaf.name: sympy.Symbol(
            leaf.name, real=True, positive=cloud.sign(leaf, strict=True) > 0 or None
        )
        for leaf in leaves
    }
    try:
        found = method(sympy, symbols[name], *(to_sympy(term, symbols) for term in terms))
        return None if found is None else from_sympy(found)
    except (
        InputError,
        NotImplementedError,
        ArithmeticError,
        LookupError,
        TypeError,
        ValueError,
        sympy.PolynomialError,
    ):
        return None


@lru_cache(maxsize=200)
def antiderivative(body: Term, name: str, cloud: Cloud) -> Term | None:
    """A term whose derivative seems to be `body`."""

    def integrate(sympy: Any, t: Any, integrand: Any) -> Any:
        found = sympy.integrate(integrand, t, conds="none", meijerg=False, heurisch=False)
        return found.replace(sympy.Piecewise, lambda *cases: cases[0][0])

    found = _by_sympy(integrate, cloud, name, body)
    if found is None:
        return None
    # sympy takes logs of negative numbers freely, as they differ only by a constant.
    logs = (part for part in subterms([found]) if part.op == "log" and cloud.sign(part.args[0]) < 0)
    return smoothed(found.replace({log: apply("log", -log.args[0]) for log in logs}), name)


@lru_cache(maxsize=200)
def antidifference(body: Term, name: str, cloud: Cloud) -> Term | None:
    """A term that seems to grow by `body` when the index grows by 1, by Gosper's algorithm."""

    def gosper(sympy: Any, i: Any, summand: Any) -> Any:
        from sympy.concrete.gosper import gosper_term

        ratio = gosper_term(summand, i)
        return None if ratio is None else sympy.factor(ratio * summand)

    return _by_sympy(gosper, cloud, name, body)


def limit_of(term: Term, name: str, end: Term, side: int, cloud: Cloud) -> Term | None:
    """The finite limit that a term seems to have at the lower (`side` 0) or the upper end."""

    def limit(sympy: Any, t: Any, expression: Any, *place: Any) -> Any:
        towards = place[0] if place else sympy.oo if side else -sympy.oo
        return sympy.limit(expression, t, towards, "-" if side else "+")

    return _by_sympy(limit, cloud, name, term, *([] if is_infinite(end) else [end]))
