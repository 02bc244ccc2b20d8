"""Derivatives, and the conditions under which they exist."""

from __future__ import annotations

from collections.abc import Set

from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at, term_at
from oipac_verify.kernel.sequent import FaultyEvidenceError
from oipac_verify.kernel.terms import CONDITIONS, ONE, ZERO, Comparison, Term, number, subterms

__all__ = ["derivative", "jumps", "smoothness_conditions"]


def _plus(a: Term, b: Term) -> Term:
    return b if a is ZERO else a if b is ZERO else a + b


def _minus(a: Term, b: Term) -> Term:
    return a if b is ZERO else -b if a is ZERO else a - b


def _times(a: Term, b: Term) -> Term:
    return ZERO if ZERO in (a, b) else b if a is ONE else a if b is ONE else a * b


def _chain_rule(term: Term, slopes: list[Term]) -> Term:
    a, b, da, db = term.args[0], term.args[-1], slopes[0], slopes[-1]
    match term.op:
        case "+":
            return _plus(da, db)
        case "-":
            return _minus(da, db)
        case "neg":
            return -da
        case "*":
            return _plus(_times(da, b), _times(a, db))
        case "/":
            return _minus(da, _times(term, db)) / b
        case "sqrt":
            return da / (term * 2)
        case "log":
            return da / a
        case "exp":
            return _times(da, term)
        case "abs":
            return _times(da, a / term)
        case "^" if b.rational == 0:
            return ZERO
        case "^" if b.rational is not None:
            return _times(da, b * (a if b.rational == 2 else a ** number(b.rational - 1)))
        case op if op in FUNCTIONS and FUNCTIONS[op].slope and set(slopes[:-1]) <= {ZERO}:
            return _times(db, term_at(FUNCTIONS[op].slope, *term.args))
    raise FaultyEvidenceError(f"{term} has no derivative that the kernel knows")


def derivative(term: Term, name: str) -> Term:
    """The partial derivative of `term`, valid wherever its `smoothness_conditions` hold.

    Raises `FaultyEvidenceError` if the variable stands under an operation with no known slope,
    such as min, floor, a sum, or a power whose exponent is not rational. Every operation with a
    known slope is continuous on its whole domain.

    >>> from oipac_verify.kernel.syntax import parse_term
    >>> derivative(parse_term("x*log(x)"), "x")
    <log(x) + x*(1/x)>
    """
    slopes: dict[Term, Term] = {}
    for part in subterms([term]):
        if name not in part.variables:
            slopes[part] = ZERO
        else:
            inner = [slopes[arg] for arg in part.args]
            slopes[part] = _chain_rule(part, inner) if inner else ONE
    return slopes[term]


def smoothness_conditions(term: Term, name: str) -> list[Comparison]:
    """What makes `term` and all its derivatives in one variable defined, innermost first.

    The subterms that lack the variable are taken to be defined.
    """
    conditions = []
    for part in subterms([term]):
        if name not in part.variables or not part.args:
            continue
        a, b = part.args[0], part.args[-1]
        whole = b.rational is not None and b.rational.denominator == 1
        if part.op in ("log", "sqrt") or (part.op == "^" and not whole):
            conditions.append(Comparison(a, ">", ZERO))
        elif part.op == "abs" or (part.op == "^" and (b.rational or 0) < 0):
            conditions.append(Comparison(a, "!=", ZERO))
        elif part.op == "/" and name in b.variables:
            conditions.append(Comparison(b, "!=", ZERO))
        elif part.op in FUNCTIONS:
            conditions += comparisons_at(FUNCTIONS[part.op].smooth, *part.args)
    return list(dict.fromkeys(conditions))


def jumps(term: Term, names: Set[str]) -> list[Term]:
    """The parts, such as floor(x) and 0^x, that may make a term discontinuous in some variables."""
    return [
        part
        for part in subterms([term])
        if part.variables & names
        and (
            part.op in ("floor", "ceil", *CONDITIONS)
            or (part.op == "^" and part.args[1].variables & names)
            or (part.op in FUNCTIONS and not FUNCTIONS[part.op].is_continuous)
            or (part.args and part.leaf)
        )
    ]
