"""What can be said of sums that are not read, if they run over the same range."""

from collections import Counter
from collections.abc import Collection, Iterator

from oipac_verify.kernel.terms import Comparison, Term, variable
from oipac_verify.papers.sampling import summands
from oipac_verify.prover.latex.notation import Notation, Symbol

__all__ = ["linear_relations", "termwise"]


def termwise(goal: Comparison, notation: Notation) -> Comparison | None:
    """A comparison of the summands which, added up, gives the goal; None if there is none.

    Apart from parts that both sides share, the goal must be linear in sums over the same range.
    A strict comparison is left alone, as the range may be empty.
    """
    sums = _sums(goal.variables, notation)
    bodies = {name: symbol.body for name, symbol in sums.items() if symbol.body}
    if goal.sign not in (">=", "==") or len({symbol.head for symbol in sums.values()}) != 1:
        return None
    # A factor outside the sums must not be taken for the one that changes inside them.
    indices = frozenset().union(*(symbol.indices or symbol.mentions for symbol in sums.values()))
    if any(notation.symbols[name].mentions & indices for name in goal.variables - sums.keys()):
        return None
    left, right = (Counter(summands(side)) for side in goal.sides)
    parts = [term for _, term in (left - right) + (right - left) if term.rational != 0]
    if len(bodies) < len(sums) or not all(_is_linear(part, set(bodies)) for part in parts):
        return None
    return goal.substitute(bodies)


def linear_relations(names: Collection[str], notation: Notation) -> Iterator[Comparison]:
    """Equations that give one of the sums in terms of others, as Σ(a + 2b) is Σa + 2Σb."""
    sums = _sums(names, notation)
    for name, whole in sums.items():
        others = {other for other in sums if other != name and sums[other].head == whole.head}
        parts = {body: variable(other) for other in others if (body := sums[other].body)}
        value = whole.body and whole.body.replace(parts)
        if value and value.variables <= others and _is_linear(value, others):
            yield Comparison(variable(name), "==", value)


def _sums(names: Collection[str], notation: Notation) -> dict[str, Symbol]:
    symbols = ((name, notation.symbols.get(name)) for name in sorted(names))
    return {name: symbol for name, symbol in symbols if symbol and symbol.kind == "sum"}


def _is_linear(term: Term, sums: set[str]) -> bool:
    if term.op in ("+", "-", "neg"):
        return all(_is_linear(arg, sums) for arg in term.args)
    if term.op in ("*", "/"):
        orders = (term.args, term.args[::-1]) if term.op == "*" else (term.args,)
        return any(_is_linear(a, sums) and not b.variables & sums for a, b in orders)
    return term.op == "variable" and term.name in sums
