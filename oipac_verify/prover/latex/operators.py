r"""How far an operator such as ``\sum``, ``\max_x`` or an expectation reaches."""

import re
from itertools import pairwise

from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.items import Item, Items, spell, split_at, walk

__all__ = ["folded", "indices", "is_expectation", "is_operator", "summands"]

_BINDING = commands.SUMS | commands.EXTREMES
_BETWEEN = re.compile(r"\d+≤[a-z]≤\w+([-+]\w+)?")


def is_expectation(item: Item) -> bool:
    """Whether the item is an E in a font of its own."""
    return item.text in (r"\mathbb", r"\mathbf", r"\mathrm") and spell(item.args[0]) == "E"


def is_operator(item: Item) -> bool:
    """Whether the item is an operator that has taken in its operand."""
    return item.inner is not None and not item.close


def summands(items: Items) -> list[Items]:
    """The items cut before each plus or minus sign that stands between two terms."""
    runs: list[Items] = []
    for previous, item in zip((Item("+"), *items), items, strict=False):
        if not runs or (item.text in ("+", "-") and previous.text not in commands.OPERATORS):
            runs.append(())
        runs[-1] += (item,)
    return runs


def indices(operator: Item) -> set[str]:
    """The letters that an operator binds: those of its subscript, short of sets and ends."""
    found = set()
    for item in operator.sub if operator.text != r"\int" else ():
        if item.text in ("=", r"\in", r"\sim", ":"):
            break
        found |= {part.text for part in walk([item]) if part.is_symbol}
    return found


def folded(items: Items) -> Items:
    """The items, with the operand of each operator as its `inner`.

    An integral ends at its differential. Any other operand is the rest of the product, and with it
    the following terms as far as the last that mentions the operator's index.
    """
    done: Items = ()
    for item in map(_with_plain_ends, reversed(items)):
        if item.text == r"\int" and item.inner is None:
            done = _differential_last(done)
        end = _reach(item, done) if item.inner is None else 0
        done = (item._replace(inner=done[:end]) if end else item, *done[end:])
    return done


def _with_plain_ends(item: Item) -> Item:
    """A sum or product over 1 ≤ i ≤ n, written as one from i = 1 to n."""
    if item.text not in (r"\sum", r"\prod") or item.sup:
        return item
    parts = split_at(item.sub, r"\le")
    if not _BETWEEN.fullmatch("≤".join(map(spell, parts))):
        return item
    low, index, high = parts
    return item._replace(sub=(*index, Item("="), *low), sup=high)


def _differential_last(rest: Items) -> Items:
    """The items after an integral sign, with a dx that leads or tops a fraction put after them."""
    body, dx = rest[2:], rest[:2]
    if rest and rest[0].text == r"\frac" and not rest[0].sup:
        above, below = rest[0].args
        if len(summands(above)) == 1 and spell(below[:1]) != "d":
            fraction = rest[0]._replace(args=(above[:-2] or (Item("1"),), below))
            body, dx = (fraction, *rest[1:]), above[-2:]
    if not body or len(dx) < 2 or spell(dx[:1]) != "d" or not dx[1].is_symbol or dx[1].sup:
        return rest
    if body[0].text in commands.OPERATORS or any(spell([item]) == "d" for item in body):
        return rest
    end = _mentioning(body, {dx[1].text})
    return (*body[:end], *dx, *body[end:]) if dx[1].text in _free(body[:end]) else rest


def _reach(item: Item, rest: Items) -> int:
    """How many of the items after it an item takes in as its operand."""
    if not rest:
        return 0
    if item.text == r"\int":
        pairs = enumerate(pairwise(rest))
        ends = (k + 2 for k, (d, x) in pairs if spell([d]) == "d" and x.is_symbol)
        end = next(ends, len(rest))
        return end + (end < len(rest) and rest[end].text == "(")
    if is_expectation(item):
        bracketed = rest[0].text in ("[", r"\{", "(") and not rest[0].sup
        if bracketed and not (rest[0].text == "(" and rest[1:] and rest[1].text == "("):
            return 1
    elif item.text in commands.EXTREMES:
        if not item.sub and item.text in (r"\max", r"\min"):
            return 0
    elif item.text not in (*commands.SUMS, r"\arg"):
        return 0
    return _mentioning(rest, indices(item))


def _mentioning(rest: Items, bound: set[str]) -> int:
    """How many items make up the first term, and those as far as the last with a bound letter."""
    runs = summands(rest)
    last = max((k for k, run in enumerate(runs) if bound & _free(run)), default=0)
    return sum(map(len, runs[: last + 1]))


def _free(items: Items) -> set[str]:
    """The letters that no operator among the items binds."""
    found = set()
    for position, item in enumerate(items):
        if item.sub and (item.text in _BINDING or is_expectation(item)):
            operand = item.inner or items[position + 1 :]
            found |= _free((*item.sub, *item.sup, *operand)) - indices(item)
            if item.inner is None:
                break
        else:
            found |= {item.text} if item.is_symbol else set()
            found = found.union(*map(_free, (*item.args, item.inner or (), item.sub, item.sup)))
    return found
