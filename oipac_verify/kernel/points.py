"""Exact decisions about closed terms: whether they are defined, and how they compare."""

from __future__ import annotations

from contextlib import suppress
from itertools import zip_longest
from typing import Literal, TypeAlias

from oipac_verify.errors import OipacError, UndecidedError
from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at, term_at
from oipac_verify.kernel.sequent import Sequent, domain_conditions
from oipac_verify.kernel.terms import (
    CONDITIONS,
    ONE,
    RELATIONS,
    ZERO,
    Comparison,
    Term,
    apply,
    number,
    subterms,
)
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.settings import working_precision

__all__ = ["MAX_BITS", "Truth", "is_undefined", "truth"]

#: The highest precision at which a closed term is enclosed.
MAX_BITS = 16_384
_PRECISIONS = (64, 256, 1024, 4096, MAX_BITS)
_IDENTITY_SECONDS = 0.5
#: The most operations in a sum or product that is written out.
_MAX_WRITTEN = 30_000
_SPECIAL = frozenset({*CONDITIONS, *FUNCTIONS, "sum", "prod"})

Truth: TypeAlias = Literal["true", "false", "undefined", "unknown"]


class _UndefinedError(OipacError):
    def __init__(self, term: Term) -> None:
        self.term = term


def _is_zero(term: Term) -> bool:
    """Whether the laws of the normal form, or else z3, show a defined term to be zero."""
    from oipac_verify.kernel.normal import Normaliser

    roots = (part for part in subterms([term]) if part.op in ("sqrt", "^"))
    with suppress(UndecidedError):
        signs = [Comparison(r.args[0], ">", ZERO) for r in roots if _sign(r.args[0]) > 0]
        if Normaliser(signs).forms([term])[0].constant == 0:
            return True
    known_to_z3 = ("sqrt", "^", *FUNCTIONS)
    if not any(part.op in known_to_z3 and part.rational is None for part in subterms([term])):
        return False
    from oipac_verify.kernel.smtlib import Encoding
    from oipac_verify.kernel.solver import solve

    script = Encoding(Sequent((), Comparison(term, "==", ZERO))).script
    return solve(script, Deadline(_IDENTITY_SECONDS), range(3)).status == "unsat"


def _sign(term: Term) -> int:
    """The sign of a closed term that is known to be defined."""
    if term.rational is not None:
        return (term.rational > 0) - (term.rational < 0)

    from oipac_verify.kernel.balls import Program

    for bits in _PRECISIONS:
        with working_precision(bits):
            (ball,) = Program([term])({})
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if ball.is_zero() or (bits == _PRECISIONS[2] and _is_zero(term)):
            return 0
    raise UndecidedError(f"{MAX_BITS} bits do not give the sign of a term")


def _floor(term: Term) -> Term:
    """The floor of a defined closed term: the nearest integer, or the one below it."""

    from oipac_verify.kernel.balls import Program, to_fraction

    for bits in _PRECISIONS:
        with working_precision(bits):
            (ball,) = Program([term])({})
            if ball.rad() * 4 < 1 and abs(ball) < 2**bits:
                nearest = int(to_fraction((ball.mid() + 0.5).mid().floor()))
                below = nearest - (_sign(term - nearest) < 0)
                if _sign(term - below) >= 0 > _sign(term - (below + 1)):
                    return number(below)
    raise UndecidedError(f"{MAX_BITS} bits do not give the floor of a term")


def _holds(item: Comparison, done: dict[Term, Term]) -> bool:
    return bool(RELATIONS[item.sign](_sign(_settled(item.gap, done)), 0))


def _written_out(binder: Term, done: dict[Term, Term]) -> Term:
    """A finite sum or product as an ordinary term, paired off so that it stays shallow."""
    first, last = (int(_floor(end).rational or 0) for end in binder.args[:2])
    if (last - first) * binder.binding.template.size + len(done) > _MAX_WRITTEN:
        raise UndecidedError("a sum or product has too many terms to write out")
    op, empty = ("+", ZERO) if binder.op == "sum" else ("*", ONE)
    parts = [_settled(binder.body(number(index)), done) for index in range(first, last + 1)]
    while len(parts) > 1:
        parts = [apply(op, *pair) for pair in zip_longest(parts[::2], parts[1::2], fillvalue=empty)]
    return parts[0] if parts else empty


def _special(node: Term, done: dict[Term, Term]) -> Term:
    """The value of a condition, a sum or a product, or a function's form in simpler ones."""
    if node.op in CONDITIONS:
        item = Comparison.of(node)
        combine = any if node.op == "or" else all
        parts = [Comparison(arg, ">", ZERO) for arg in node.args] if item.connective else [item]
        return number(int(combine(_holds(part, done) for part in parts)))
    if node.op in ("sum", "prod"):
        return _written_out(node, done)
    for case, form in FUNCTIONS[node.op].forms:
        if all(_holds(item, done) for item in comparisons_at(case, *node.args)):
            return _settled(term_at(form, *node.args), done)
    return node


def _settled(term: Term, done: dict[Term, Term]) -> Term:
    """An equal term without the jumps and edges at which enclosures never become narrow."""
    if term.rational is not None or term in done:
        return done.get(term, term)
    args = [_settled(arg, done) for arg in term.args]
    node = term.with_args(args)
    if term.op in ("converges", "unknown"):
        raise UndecidedError(f"arithmetic cannot decide {term}")
    for case, condition in domain_conditions(node):
        if all(_holds(item, done) for item in case) and not _holds(condition, done):
            raise _UndefinedError(term)
    if node.rational is None and term.op in ("floor", "ceil"):
        node = _floor(args[0]) if term.op == "floor" else -_floor(-args[0])
    elif term.op in ("sqrt", "^") and _sign(args[0]) == 0:
        node = number(int(term.op == "^" and _sign(args[1]) == 0))
    elif term.op == "abs":
        node = -args[0] if _sign(args[0]) < 0 else args[0]
    elif term.op in ("min", "max"):
        node = args[(_sign(args[0] - args[1]) < 0) == (term.op == "max")]
    elif node.rational is None and term.op in _SPECIAL:
        try:
            node = _special(node, done)
        except _UndefinedError:
            raise _UndefinedError(term) from None
    done[term] = done[node] = node
    return node


def truth(item: Comparison) -> Truth:
    """Decide a comparison of closed terms, exactly.

    Rational arithmetic is tried first, then Arb at rising precision up to `MAX_BITS`, with
    exact algebra for equality. A comparison that has variables is ``unknown``.

    >>> from oipac_verify.kernel.syntax import parse_comparisons
    >>> [truth(*parse_comparisons(t)) for t in ("log(8)/log(2) == 3", "e > pi", "0*log(0) == 0")]
    ['true', 'false', 'undefined']
    """
    if item.variables:
        return "unknown"
    try:
        return "true" if _holds(item, {}) else "false"
    except _UndefinedError:
        return "undefined"
    except UndecidedError:
        return "unknown"


def is_undefined(term: Term) -> bool:
    """Whether the arguments of a closed term are defined, and the term itself surely is not."""
    try:
        _settled(term, {})
    except _UndefinedError as error:
        return error.term is term
    except UndecidedError:
        pass
    return False
