"""Sums and products written with dots, such as 1 + x + ... + x^n."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from oipac_verify.kernel.terms import Term, bind, number, subterms, variable

__all__ = ["dotted", "holes"]

_MAX_SIZE = 60


def holes(
    term: Term, filler: Term, kept: Callable[[Term, int], bool] | None = None
) -> Iterator[tuple[Term, Term]]:
    """Each occurrence of a subterm, with the term that has `filler` in its place.

    `kept` tells, from a term and the position of an argument, which arguments to leave alone.
    """
    yield term, filler
    for position, arg in enumerate(term.args):
        for part, changed in () if kept and kept(term, position) else holes(arg, filler, kept):
            yield part, term.with_args((*term.args[:position], changed, *term.args[position + 1 :]))


def dotted(op: str, first: Sequence[Term], last: Term) -> Term | None:
    """The sum or product that runs from the `first` terms to `last`, if they fit one pattern.

    One first term is enough only if it is `last` with a 1 in place of an end such as n or n - 1.

    >>> x, n = variable("x"), variable("n")
    >>> dotted("sum", [number(1), x], x**n)
    <sum(x^i, i, 0, n)>
    """
    if not first or last.size > _MAX_SIZE:
        return None
    used = frozenset().union(*(term.variables for term in first))
    name = next(name for name in ("i", "j", "k", "_i") if name not in used | last.variables)
    index = variable(name)
    point = {v: number(Fraction(k**3 + 73, 31)) for k, v in enumerate(sorted(used))}
    values = [term.substitute(point).rational for term in first]
    candidates = [(variable(v), last.replace({variable(v): index})) for v in last.variables - used]
    for end, body in (*holes(last, index), *candidates):
        for start in (0, 1, 2):
            at = (point | {name: number(start + k)} for k in range(len(first)))
            if None not in values and values == [body.substitute(p).rational for p in at]:
                is_plain = all(t.op in ("variable", "number", "+", "-") for t in subterms([end]))
                is_clear = len(first) > 1 or (start == 1 and is_plain and used and end.variables)
                return bind(op, body, name, number(start), end) if is_clear else None
    return None
