"""What one relation says about numbers: a comparison, or that a number lies in a set."""

import re
from functools import partial, reduce

from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Relation, Term, apply, joined, subterms
from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.chains import Link
from oipac_verify.prover.latex.items import Item, UnreadableError, spell, split_at
from oipac_verify.prover.latex.reader import Reader

__all__ = ["comparisons", "counters", "one_of"]

_NUMBERS = re.compile(
    r"\\math(?:bb|bf|rm)\{(?P<set>[NZQR])\}"
    r"(?:[_^]\{(?:(?P<strict>>0|\*|\+\+|\\ge 1)|(?P<weak>\+|\\ge 0|0))\})*"
)
_MAX_MEMBERS = 4


def comparisons(link: Link, reader: Reader) -> tuple[list[Comparison], set[str]]:
    """The comparisons that a relation stands for, and the variables that it makes integers.

    Raises UnreadableError if it is about anything but numbers.
    """
    sign = link.sign.text
    if sign in commands.VAGUE:
        raise UnreadableError(f"{spell([link.sign])} has no exact meaning for numbers")
    if sign == r"\in" and len(link.right) == 1:
        member = reader.side(link.left)
        found, whole = _membership(member, link.right[0], reader)
        return found, {member.name} if whole and member.op == "variable" else set()
    if sign not in (*commands.RELATIONS, *commands.DEFINING):
        raise UnreadableError("it is about sets")
    relation = commands.RELATIONS.get(sign, "==")
    return [Comparison(reader.side(link.left), relation, reader.side(link.right))], set()


def counters(item: Comparison) -> set[str]:
    """The variables that must be integers because a sum or a product ends at them."""
    ends = (e for t in subterms(item.sides) if t.op in ("sum", "prod") for e in t.args[:2])
    return {name for end in ends if _is_plain(end) for name in end.variables}


def one_of(x: Term, values: list[Term]) -> list[Comparison]:
    """That x is one of the values, and so lies between the least and the greatest."""
    if all(value.rational is not None for value in values):
        low, high = (pick(values, key=lambda value: value.rational or 0) for pick in (min, max))
    else:
        low, high = (reduce(partial(apply, op), values) for op in ("min", "max"))
    cases = joined("or", (Comparison(x, "==", value) for value in values))
    return [Comparison(low, "<=", x), Comparison(x, "<=", high), cases]


def _is_plain(term: Term) -> bool:
    return all(part.op in ("variable", "number", "+", "-", "*", "neg") for part in subterms([term]))


def _membership(x: Term, where: Item, reader: Reader) -> tuple[list[Comparison], bool]:
    if found := _NUMBERS.fullmatch(spell([where])):
        whole = found["set"] in "NZ"
        if found["strict"] or (found["weak"] == "+" and whole):
            return [Comparison(x, ">=", ONE) if whole else Comparison(x, ">", ZERO)], whole
        return [Comparison(x, ">=", ZERO)] if found["weak"] or found["set"] == "N" else [], whole
    parts = split_at(where.inner or (), ",", ";")
    if where.inner is None or where.sup or where.sub:
        raise UnreadableError("it is about sets")
    if where.text == "[" and len(parts) == 1:
        return [Comparison(ONE, "<=", x), Comparison(x, "<=", reader.side(parts[0]))], True
    if where.text in ("(", "[") and len(parts) == 2:
        below: Relation = "<" if where.text == "(" else "<="
        above: Relation = "<" if where.close == ")" else "<="
        low, high = (None if spell(p).endswith(r"\infty") else reader.side(p) for p in parts)
        ends = [Comparison(low, below, x)] if low else []
        return ends + ([Comparison(x, above, high)] if high else []), False
    if where.text != r"\{":
        raise UnreadableError("it is about sets")
    return _listed(x, [None if spell(p) == r"\dots" else reader.side(p) for p in parts])


def _listed(x: Term, members: list[Term | None]) -> tuple[list[Comparison], bool]:
    """Membership in a short list of numbers, or in a run of integers, where None is the dots."""
    values = {m.rational: m for m in members if m and m.rational is not None}
    if len(values) == len(members) <= _MAX_MEMBERS:
        return one_of(x, list(values.values())), False
    first, second, last = members[0], members[1 % len(members)], members[-1]
    if first and None in members and _is_plain(first) and (first.rational or 0) % 1 == 0:
        rises = second is first + 1 or (second and (second - first).rational == 1)
        falls = last is not None and (last.op == "neg" or (last.op == "/" and last.args[0] is ONE))
        if rises or (second is None and first.rational is not None and not falls):
            upper = [Comparison(x, "<=", last)] if last else []
            return [Comparison(first, "<=", x), *upper], True
    raise UnreadableError("it is about sets")
