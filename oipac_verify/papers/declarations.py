"""What a definition or an assumption adds to the context."""

import re
from contextlib import suppress
from dataclasses import replace

from oipac_verify.kernel.terms import ZERO, Comparison, Relation, subterms, variable
from oipac_verify.papers.context import Entry
from oipac_verify.papers.roles import is_head
from oipac_verify.prover.latex.chains import Link
from oipac_verify.prover.latex.items import Items, UnreadableError, spell, split_at
from oipac_verify.prover.latex.reader import Definition, Reader
from oipac_verify.prover.latex.relations import comparisons

__all__ = ["assumed", "described", "hinted", "name_of"]

_SPACE = re.compile(
    r"\\math(bb|bf)\{([RZN]\}(_\{.*\})?\^\{(?![+*]).*|[CFHS]\}.*|Z\}(_\{[\dmnpq]+\}|/.*))(?<!_\{0\})"
    r"|.*\^\{[dn]\}|.*\^\{.*\\times.*\}|(\\math\w+\{)?(M|Mat|[GS]L|SO|SU)\}?(_\{.*\})?\(.*\)"
)
_SIGNS: tuple[tuple[Relation, str], ...] = (
    ("<=", "non-? ?positive"),
    (">", "positive"),
    (">=", "non-? ?negative|natural"),
    ("<", "negative"),
)
_OBJECT = re.compile(
    "matri|vector|set|operator|graph|complex|quaternion|element|polynomial|tensor|gaussian"
)


def name_of(side: Items, reader: Reader) -> str:
    """The variable that a side consists of, or nothing."""
    with suppress(UnreadableError):
        term = reader.side(side)
        if term.op in ("e", "pi") or (len(side) == 1 and side[0].text == r"\mathbf"):
            term = reader.notation.letter(side[0])
        return term.name if term.op == "variable" else ""
    return ""


def described(side: Items, description: str, role: str, reader: Reader) -> list[Entry]:
    """What words such as "positive integers" say of the symbols on a side."""
    entries = []
    for name in filter(None, (name_of(part, reader) for part in split_at(side, ","))):
        if reader.notation.is_unread(name) and description:
            continue
        if _OBJECT.search(description):
            entries.append(Entry(name, role, sort="object"))
            continue
        sorts = {"integer": "integer|natural", "real": "real"}
        sort = next((sort for sort, words in sorts.items() if re.search(words, description)), "")
        sign = next((sign for sign, words in _SIGNS if re.search(words, description)), None)
        holds = Comparison(variable(name), sign, ZERO) if sign else None
        entries.append(Entry(name, role, holds, sort, ranged=True))
    return entries


def _defined(head: Items, body: Items, role: str, reader: Reader) -> Entry:
    """The entry for a name that is set equal to a formula. Raises UnreadableError.

    ``f(x) = x + 1`` defines a function, but ``f(x) = 0`` speaks only of one of its values.
    """
    notation, value = reader.notation, reader.side(body)
    letters = {letter for name in value.variables for letter in notation.symbols[name].mentions}
    arguments = [part[0] for part in split_at(head[1].inner or (), ",", ";")] if head[1:] else []
    if role in ("let", "hint") and any(a.text in letters for a in arguments):
        parameters = tuple(dict.fromkeys(notation.letter(item).name for item in arguments))
        if spell(head[:1]) in notation.special and "integral" in (t.op for t in subterms([value])):
            return Entry(spell(head[:1]), role)  # This only recalls what the special function is.
        if any(reader.depends(value, name) for name in parameters):
            like = value.substitute(dict.fromkeys(parameters, variable("_")))
            return Entry(spell(head[:1]), role, like=like)
        return Entry(spell(head[:1]), role, function=Definition(parameters, value, reader.domain))
    name = name_of(head, reader)
    if not name or name in value.variables:
        raise UnreadableError("it is no definition")
    # Writing out a name for a sum or a supremum would only trade one unknown for another.
    if any(notation.symbols[other].body for other in value.variables):
        return Entry(name, role, like=value)
    return Entry(name, role, value=value)


def assumed(link: Link, middle: Items, role: str, reader: Reader) -> list[Entry]:
    """The entries for one relation that is assumed; `middle` is the middle of a chain of three.

    Raises UnreadableError if it says nothing of numbers.
    """
    sign, left, right = link.sign.text, link.left, link.right
    if sign == "=:" or (sign == "=" and not is_head(left) and len(right) == 1 and is_head(right)):
        left, right = right, left
    if sign in ("=", ":=", "=:") and is_head(left):
        with suppress(UnreadableError):
            return [_defined(left, right, role, reader)]
    subject = name_of(middle, reader) or name_of(left, reader) or name_of(right, reader)
    if subject and (
        sign.startswith(r"\subset") or (sign == r"\in" and _SPACE.fullmatch(spell(right)))
    ):
        return [Entry(subject, role, sort="object")]
    items, integers = comparisons(link, reader)
    if role == "let" and sign in ("=", ":=") and subject in items[0].right.variables:
        return [Entry(subject, role)]  # "Let i = i + 1" gives i a new value.
    sort = "integer" if integers else "real" if sign == r"\in" and not items else ""
    ranged = sign == r"\in" or bool(middle)
    return [Entry(subject, role, item, sort, ranged=ranged) for item in items] or [
        Entry(subject, role, sort=sort)
    ]


def hinted(link: Link, reader: Reader) -> list[Entry]:
    """What a relation that is asserted, and not assumed, tells of the range of a symbol."""
    with suppress(UnreadableError):
        if link.sign.text == r"\in":
            return [replace(e, soft=e.sort != "object") for e in assumed(link, (), "hint", reader)]
        if link.sign.text == "=" and is_head(link.left):
            entry = _defined(link.left, link.right, "hint", reader)
            return [entry] if entry.like else []
    return []
