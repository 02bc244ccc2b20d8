"""The shortest of a few forms of a term, which is equal to it wherever the term is defined."""

from fractions import Fraction
from functools import lru_cache, reduce
from itertools import permutations
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, number

__all__ = ["simpler", "simpler_comparison"]

_LARGEST_TERM = 400
_HIGHEST_POWER = 8
_MOST_MONOMIALS = 300
_VALUES = {("log", ONE): ZERO, ("log", apply("e")): ONE, ("exp", ZERO): ONE}
_VALUES |= {("sqrt", ZERO): ZERO, ("sqrt", ONE): ONE, ("cos", ZERO): ONE, ("cosh", ZERO): ONE}
_VALUES |= {(name, ZERO): ZERO for name in ("sin", "tan", "sinh", "tanh", "atan", "erf")}


@lru_cache(maxsize=2**10)
def simpler(term: Term) -> Term:
    """The term with its arithmetic done: factored, or collected by its functions, if that is short.

    >>> from oipac_verify.kernel.syntax import parse_term
    >>> simpler(parse_term("8*log(1 + 0)*0 + 1/(1 + u) - 1 + u"))
    <u^2/(u + 1)>
    """
    if not term.args or term.size > _LARGEST_TERM:
        return term
    atoms: dict[Term, Any] = {}
    value = _to_sympy(term, atoms)
    if value.has(sympy.nan, sympy.zoo):
        return term
    forms = [value]
    if _monomials(term) <= _MOST_MONOMIALS**2:
        top, bottom = sympy.fraction(sympy.cancel(value))
        if sympy.count_ops(top) <= _MOST_MONOMIALS:
            functions = [symbol for atom, symbol in atoms.items() if atom.args]
            parts = sympy.collect(top, functions, evaluate=False).items()
            forms.append(sympy.Add(*(key * _factored(part, bottom) for key, part in parts)))
            forms.append(_factored(top, bottom))
    terms = {symbol: atom for atom, symbol in atoms.items()}
    return min([term, *(_from_sympy(form, terms) for form in forms)], key=lambda t: len(str(t)))


def _factored(top: Any, bottom: Any) -> Any:
    """A quotient of polynomials in factors. sympy's own method is random, and can take minutes."""
    constant, product = sympy.Integer(1), sympy.Integer(1)
    for part, side in ((top, 1), (bottom, -1)):
        if part.is_number:
            constant *= part**side
            continue
        polynomial = sympy.Poly(part)
        ring = fmpq_mpoly_ctx.get(("x", len(polynomial.gens)), "lex")
        content, factors = ring.from_dict(
            {m: fmpq(c.p, c.q) for m, c in polynomial.terms()}
        ).factor()
        constant *= sympy.Rational(str(content)) ** side
        for factor, count in factors:
            terms = {tuple(map(int, m)): sympy.Rational(str(c)) for m, c in factor.terms()}
            product *= sympy.Poly.from_dict(terms, polynomial.gens).as_expr() ** (side * int(count))
    is_kept_apart = product.is_Add and constant not in (0, 1, -1)
    return sympy.Mul(constant, product, evaluate=not is_kept_apart)


def simpler_comparison(item: Comparison) -> Comparison:
    """The comparison with each side made simpler."""
    if item.connective:
        return item
    return Comparison(simpler(item.left), item.relation, simpler(item.right))


def _power(term: Term) -> int | None:
    """The exponent of a small whole power."""
    exponent = term.args[1].rational if term.op == "^" else None
    is_small = (
        exponent is not None and exponent.denominator == 1 and abs(exponent) <= _HIGHEST_POWER
    )
    return int(exponent or 0) if is_small else None


def _monomials(term: Term) -> int:
    """A rough bound on the length of the term once multiplied out, cut off where it is huge."""
    if (power := _power(term)) is not None:
        count = _monomials(term.args[0]) ** abs(power)
    elif term.op in ("+", "-", "neg"):
        count = sum(map(_monomials, term.args))
    else:
        count = _monomials(term.args[0]) * _monomials(term.args[1]) if term.op in ("*", "/") else 1
    return min(int(count), 10**9)


def _to_sympy(term: Term, atoms: dict[Term, Any]) -> Any:
    """The term as a quotient of polynomials, with a symbol for each variable and function."""
    if term.rational is not None:
        return sympy.Rational(term.rational.numerator, term.rational.denominator)
    if (power := _power(term)) is not None:
        return _to_sympy(term.args[0], atoms) ** power
    if term.op in ("+", "-", "*", "/", "neg"):
        a, b = _to_sympy(term.args[0], atoms), _to_sympy(term.args[-1], atoms)
        return {"+": a + b, "-": a - b, "*": a * b, "/": a / b, "neg": -a}[term.op]
    if term.args and term.leaf is None:
        term = term.with_args(map(simpler, term.args))
        plain = _VALUES.get((term.op, term.args[0])) or _as_power(term)
        if plain is not term or term.rational is not None:
            return _to_sympy(plain, atoms)
    elif term.args:
        term = term.with_args([*map(simpler, term.args[:2]), *term.args[2:]])
    # sympy sorts symbols by name, so this puts variables before functions in a product.
    return atoms.setdefault(term, sympy.Symbol(f"{int(bool(term.args))}{term}"))


def _as_power(term: Term) -> Term:
    """a^b for exp(b*log(a)), which is how the search writes it; otherwise the term itself."""
    inner = term.args[0]
    if term.op == "exp" and inner.op == "log":
        return inner.args[0]
    for log, exponent in permutations(inner.args) if (term.op, inner.op) == ("exp", "*") else ():
        if log.op == "log":
            return log.args[0] ** exponent
    return term


def _from_sympy(value: Any, terms: dict[Any, Term]) -> Term:
    if value.is_Rational:
        return number(Fraction(int(value.p), int(value.q)))
    if value.is_Symbol:
        return terms[value]
    if value.is_Add:
        first, *rest = sorted(value.as_ordered_terms(), key=_is_negative)
        total = _from_sympy(first, terms)
        for part in rest:
            size = _from_sympy(-part if _is_negative(part) else part, terms)
            total = total - size if _is_negative(part) else total + size
        return total
    coefficient, factors = value.as_coeff_mul()
    top, bottom = [number(abs(int(coefficient.p)))], [number(int(coefficient.q))]
    for base, exponent in (factor.as_base_exp() for factor in factors):
        factor = _from_sympy(base, terms)
        power = factor if abs(exponent) == 1 else factor ** abs(int(exponent))
        (top if exponent > 0 else bottom).append(power)
    top, bottom = ([item for item in side if item is not ONE] or [ONE] for side in (top, bottom))
    top[0] = -top[0] if coefficient < 0 else top[0]
    above, below = (reduce(Term.__mul__, side) for side in (top, bottom))
    return above if below is ONE else above / below


def _is_negative(value: Any) -> bool:
    return bool(value.as_coeff_Mul()[0] < 0)
