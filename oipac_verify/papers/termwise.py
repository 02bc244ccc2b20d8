"""Comparing sums that cannot be read, term by term."""

from collections import Counter
from collections.abc import Iterator

from oipac_verify.kernel.terms import Comparison, Term
from oipac_verify.prover.latex.notation import Notation

__all__ = ["termwise"]


def termwise(goal: Comparison, notation: Notation) -> Comparison | None:
    """A comparison of the summands which, added up, gives the goal; None if there is none.

    Apart from parts that both sides share, the goal must be linear in sums over the same range.
    A strict comparison is left alone, as the range may be empty.
    """
    symbols = {name: notation.symbols.get(name) for name in goal.variables}
    sums = {name: s for name, s in symbols.items() if s and s.kind == "sum"}
    bodies = {name: symbol.body for name, symbol in sums.items() if symbol.body is not None}
    if goal.sign not in (">=", "==") or len({symbol.head for symbol in sums.values()}) != 1:
        return None
    left, right = (Counter(_signed(side, 1)) for side in goal.sides)
    parts = [term for _, term in (left - right) + (right - left) if term.rational != 0]
    if len(bodies) < len(sums) or not all(_is_linear(part, set(bodies)) for part in parts):
        return None
    return goal.substitute(bodies)


def _signed(term: Term, sign: int) -> Iterator[tuple[int, Term]]:
    if term.op in ("+", "-"):
        yield from _signed(term.args[0], sign)
        yield from _signed(term.args[1], sign if term.op == "+" else -sign)
    else:
        yield sign, term


def _is_linear(term: Term, sums: set[str]) -> bool:
    if term.op in ("+", "-", "neg"):
        return all(_is_linear(arg, sums) for arg in term.args)
    if term.op in ("*", "/"):
        orders = (term.args, term.args[::-1])[: 1 + (term.op == "*")]
        return any(_is_linear(a, sums) and not b.variables & sums for a, b in orders)
    return term.op == "variable" and term.name in sums
