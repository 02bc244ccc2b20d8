"""Candidates for antiderivatives, their analogues for sums, and limits. The kernel checks them.

The commonest forms are guessed here, in milliseconds. The rest are left to sympy, which is
imported only when it is wanted.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from typing import Any

from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.functions import FUNCTIONS, term_at
from oipac_verify.kernel.sequent import FaultyEvidenceError, is_infinite
from oipac_verify.kernel.terms import ONE, ZERO, Term, apply, number, subterms, variable
from oipac_verify.prover.search.clouds import Cloud
from oipac_verify.prover.search.imports import untimed
from oipac_verify.prover.search.roots import simplified, unbarred
from oipac_verify.prover.search.shapes import (
    factors_of,
    holding,
    is_algebraic,
    is_root,
    summands_of,
    total,
)

__all__ = [
    "antiderivative",
    "antidifference",
    "by_gamma",
    "coefficients",
    "limit_of",
    "plain_antiderivative",
    "plain_antidifference",
    "smoothed",
]

#: Calls and returns within sympy, for one question: about a second's worth.
_MAX_CALLS = 2_000_000
_MAX_COUNT, _MAX_DEGREE = 100, 4
_GAMMAS = ("factorial", "gamma", "binomial")
_ARITHMETIC = ("variable", "+", "-", "*", "/", "^", "neg")
_COUNTED = ("^", *_GAMMAS)


def smoothed(term: Term, name: str) -> Term:
    """The term in operations of which the kernel knows the derivative, as far as it can be."""
    if name not in term.variables or not term.args:
        return term
    node = term.with_args(smoothed(arg, name) for arg in term.args)
    if node.op == "^" and node.args[1].rational is None:
        return apply("exp", node.args[1] * apply("log", node.args[0]))
    form = dict(FUNCTIONS[node.op].forms).get("") if node.op in FUNCTIONS else None
    return term_at(form, *node.args) if form else node


def by_gamma(term: Term) -> Term:
    """Binomial coefficients by their formula, so that the ratio of two terms cancels."""
    parts = (part for part in subterms([term]) if part.op == "binomial")
    return term.replace({p: term_at(FUNCTIONS["binomial"].forms[0][1], *p.args) for p in parts})


def coefficients(term: Term, name: str) -> list[Term]:
    """Those of a polynomial of low degree in one variable, from the constant up; else none."""
    found: list[Term] = []
    if any(p.op not in _ARITHMETIC and name in p.variables for p in subterms([term])):
        return []
    with suppress(FaultyEvidenceError):
        while len(found) <= _MAX_DEGREE:
            found.append(simplified(term.substitute({name: ZERO}), None))
            term = simplified(derivative(term, name) / len(found), None)
            if term is ZERO:
                return found
    return []


def _guesses(body: Term, name: str, cloud: Cloud) -> Iterator[Term]:
    """Antiderivatives up to a factor, if the body is u' times a power or exp of u, or Gaussian."""
    growth = simplified(derivative(body, name) / body, cloud)
    yield body / growth
    for u in (part for part in subterms([body]) if name in part.variables):
        if u.op not in ("*", "/", "neg"):
            share = body / derivative(u, name)
            yield from (share * u, share, share * u * apply("log", u))
    narrowness = simplified(-derivative(growth, name) / 2, cloud)
    if name not in narrowness.variables and cloud.sign(narrowness, strict=True) > 0:
        yield apply("erfc", simplified(-growth / (apply("sqrt", narrowness) * 2), cloud))


def _guessed(body: Term, name: str, cloud: Cloud, rounds: int = 2) -> Term | None:
    if name not in body.variables:
        return body * variable(name)
    for guess in _guesses(body, name, cloud):
        factor = simplified(body / derivative(guess, name), cloud)
        if name not in factor.variables:
            return simplified(factor * guess, cloud)
    # An algebraic multiple of one hard factor is integrated by parts, `rounds` times at most.
    hard = [f for f in factors_of(body) if name in f.variables and not is_algebraic(f)]
    if not (rounds and len(hard) == 1 and (first := _by_parts(body, hard[0], name, cloud))):
        return None
    rest = body - derivative(first, name)
    if hard[0].op == "exp":
        rest = simplified(rest / hard[0], cloud) * hard[0]
    second = _guessed(
        rest if hard[0].op == "exp" else simplified(rest, cloud), name, cloud, rounds - 1
    )
    return second and first + second


def _by_parts(body: Term, hard: Term, name: str, cloud: Cloud) -> Term | None:
    """The product whose derivative is the body and something simpler."""
    multiple = holding(body, hard, ONE)
    if hard.op == "erfc":
        primitive = _guessed(multiple, name, cloud, 0)
        return primitive and primitive * hard
    if hard.op != "exp":
        return None
    slope = derivative(hard.args[0], name)
    if len(line := coefficients(slope, name)) == 2:
        # The multiple's value at the top of a Gaussian stays behind, so that the slope divides.
        level = multiple.substitute({name: simplified(-line[0] / line[1], None)})
        body = body - level * hard if cloud.is_defined(level) else body
    return simplified(body / slope, cloud)


def plain_antiderivative(body: Term, name: str, cloud: Cloud) -> Term | None:
    """An antiderivative that is found without sympy, summand by summand."""
    with suppress(FaultyEvidenceError):
        found = [_guessed(part, name, cloud) for part in summands_of(smoothed(body, name))]
        return None if None in found else total(list(filter(None, found)))
    return None


def plain_antidifference(body: Term, name: str, cloud: Cloud) -> Term | None:
    """A term that grows by `body` when the index grows by 1, found without sympy."""
    if whole := _summed(body, name, cloud):
        return whole
    parts = summands_of(body)
    found = [_summed(part, name, cloud) for part in parts] if parts[1:] else [None]
    return None if None in found else total(list(filter(None, found)))


def _summed(body: Term, name: str, cloud: Cloud) -> Term | None:
    """Sum a constant, or a geometric term. Polynomials among its factors are summed by parts."""
    if name not in body.variables:
        return body * variable(name)
    onward, geometric = {name: variable(name) + 1}, body
    for factor in factors_of(body):
        if coefficients(factor, name)[1:]:
            geometric = holding(geometric, factor, ONE)
    ratio = unbarred(geometric.substitute(onward) / geometric, cloud)
    if name in ratio.variables or ratio is ONE:
        return None
    if geometric is body:
        return body / (ratio - 1)
    rest, found = simplified(body / geometric, None), []
    for _ in coefficients(rest, name):
        found.append(rest / (ratio - 1))
        rest = simplified((rest - rest.substitute(onward)) * ratio / (ratio - 1), None)
    return simplified(total(found), None) * geometric if found else None


class _TooLongError(BaseException):
    """sympy has had its share of calls. It is no Exception, as sympy catches some of those."""


@contextmanager
def _rationed() -> Iterator[None]:
    """sympy has no time limit, so count its calls, which are the same on every machine."""
    calls, before = count(), sys.getprofile()

    def counter(*_: object) -> None:
        if next(calls) > _MAX_CALLS:
            raise _TooLongError

    sys.setprofile(counter)
    try:
        yield
    finally:
        sys.setprofile(before)


@lru_cache(maxsize=500)
def _by_sympy(method: Callable[..., Any], positive: frozenset[str], *terms: Term) -> Term | None:
    """Call `method` with sympy and the terms, in which the variables in `positive` are so."""
    # Given a large exponent or factorial, sympy would compute it in full, within one call.
    counts = (p.args[-1 if p.op == "^" else 0] for p in subterms(terms) if p.op in _COUNTED)
    if any(not -_MAX_COUNT <= (part.rational or 0) <= _MAX_COUNT for part in subterms(counts)):
        return None
    with untimed():
        import sympy

        from oipac_verify.prover.symbolic import from_sympy, to_sympy

    names = (name for term in terms for name in term.variables)
    symbols = {n: sympy.Symbol(n, real=True, positive=n in positive or None) for n in names}
    # Whatever sympy raises, it has no candidate.
    with suppress(Exception, _TooLongError), _rationed():
        return from_sympy(method(sympy, *(to_sympy(term, symbols) for term in terms)))
    return None


def _positive(term: Term, cloud: Cloud) -> frozenset[str]:
    return frozenset(name for name in term.variables if cloud.sign(variable(name), strict=True) > 0)


def _integrate(sympy: Any, integrand: Any, t: Any) -> Any:
    found = sympy.integrate(integrand, t, conds="none", meijerg=False, heurisch=False)
    return found.replace(sympy.Piecewise, lambda *cases: cases[0][0])


def _gosper(sympy: Any, summand: Any, i: Any) -> Any:
    from sympy.concrete.gosper import gosper_term

    return sympy.factor(gosper_term(summand, i) * summand)


def _multiply(sympy: Any, factor: Any, i: Any) -> Any:
    """The product of the factors before the i-th, from a start that is past their small zeros."""
    k = sympy.Dummy(integer=True)
    found = sympy.combsimp(sympy.product(factor.subs(i, k), (k, 10, i - 1)))
    return found.as_independent(i, as_Add=False)[1] if found.is_rational_function(i) else None


def _limit(sympy: Any, expression: Any, t: Any, side: Any, *place: Any) -> Any:
    towards = place[0] if place else sympy.oo if side else -sympy.oo
    return sympy.limit(expression, t, towards, "-" if side else "+")


def _is_hopeless(body: Term, name: str) -> bool:
    """Whether sympy would take up to a second to find nothing.

    So it is with gammas, with kinks, and with an exponential of a polynomial times a root, a log
    or a general power.
    """
    if any(p.op in (*_GAMMAS, "min", "max") and name in p.variables for p in subterms([body])):
        return True
    moving = [factor for factor in factors_of(body) if name in factor.variables]
    rising = [f for f in moving if f.op in ("exp", "^") and coefficients(f.args[-1], name)[1:]]
    others = (f for f in moving if f not in rising)
    return bool(rising) and any(is_root(f) or f.op in ("log", "^") for f in others)


def antiderivative(body: Term, name: str, cloud: Cloud) -> Term | None:
    """A term whose derivative seems to be `body`, at the points of the cloud."""
    if _is_hopeless(body, name):
        return None
    found = _by_sympy(_integrate, _positive(body, cloud), body, variable(name))
    if found is None:
        return None
    # sympy takes logs of negative numbers freely, as they differ only by a constant.
    # It also leaves in their arguments divisors that cancel.
    logs = {part: simplified(part.args[0], cloud) for part in subterms([found]) if part.op == "log"}
    plain = {log: apply("log", -u if cloud.sign(u) < 0 else u) for log, u in logs.items()}
    return smoothed(found.replace(plain), name)


def antidifference(body: Term, name: str, cloud: Cloud) -> Term | None:
    """A term that seems to grow by `body` when the index grows by 1, by Gosper's algorithm.

    That needs a body with a rational ratio between one term and the next, or else the log of a
    factor whose product has a closed form.
    """
    if body.op == "log":
        product = _by_sympy(_multiply, _positive(body, cloud), body.args[0], variable(name))
        return product and apply("log", product)
    ratio = simplified(body.substitute({name: variable(name) + 1}) / body, None)
    hard = (part for part in subterms([ratio]) if part.op in ("sqrt", "log", "exp", "sin", "cos"))
    if any(name in part.variables for part in hard):
        return None
    return _by_sympy(_gosper, _positive(body, cloud), body, variable(name))


def limit_of(term: Term, name: str, end: Term, side: int, cloud: Cloud) -> Term | None:
    """The finite limit that a term seems to have at the lower (`side` 0) or the upper end."""
    if term.variables != {name} and any(part.op == "exp" for part in subterms([term])):
        return None  # This takes sympy seconds, and the answer tends to depend on the parameters.
    place = [] if is_infinite(end) else [end]
    return _by_sympy(_limit, _positive(term, cloud), term, variable(name), number(side), *place)
