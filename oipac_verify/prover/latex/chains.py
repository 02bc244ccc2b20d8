"""From a formula to its chains of relations, and the words that stand between them."""

import re
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.items import WORDS, Item, Items, spell, split_at

__all__ = ["BREAK", "COMMA", "Chain", "Link", "chains"]

_MAX_ROW = 300
_MAX_LISTED = 10
# Words that go on with the sentence, where others would be part of a term.
_LINKING = re.compile(
    rf"(?i)\s*([(.,;]|$|\w\.|({'|'.join(sorted(commands.PROSE))}|almost|on|in|at|such|is|are"
    r"|holds?|because|using|from|unless|except|which|while|whereas|but|uniformly|under|we"
    r"|all|any|each|every|that|have)\b)"
)
_ONWARD = re.compile(r"(?i)\W*(and|or|so|then|hence|thus|implies)\b")
_CONTINUING = commands.OPERATORS - {"-", ","}
BREAK = r"\oipac@break"
"""Stands where a line break may or may not mean a product."""
COMMA = r"\oipac@comma"
"""Stands for a comma between two numerals, which may be a decimal point."""


class Link(NamedTuple):
    """One relation of a chain."""

    left: Items
    sign: Item
    right: Items

    @property
    def latex(self) -> str:
        """The relation as plain LaTeX."""
        text = f"{spell(self.left)} {spell([self.sign])} {spell(self.right)}"
        return text.replace(BREAK, r"\;").replace(COMMA, ",")

    @property
    def is_interval(self) -> bool:
        """Whether it says that something lies in an interval, or outside one."""
        is_pair = re.fullmatch(r"[(\[].*,.*[)\]]", spell(self.right)) is not None
        return is_pair and self.sign.text in (r"\in", r"\notin")


@dataclass
class Chain:
    """Sides with a sign between each two. A formula with no sign has one side."""

    sides: list[Items] = field(default_factory=lambda: [()])
    signs: list[Item] = field(default_factory=list)

    @property
    def links(self) -> list[Link]:
        """Each relation. A side such as ``x, y`` gives one for each of its symbols."""
        pairs = zip(self.sides, self.signs, self.sides[1:], strict=False)
        return [
            Link(a, sign, b)
            for left, sign, right in pairs
            for a, b in product(split_at(left, ","), split_at(right, ","))
        ]


def chains(items: Items) -> list[Chain | str]:
    r"""The chains of a formula in order, with its words and punctuation between them.

    A row that begins with a sign or an operator continues the row before, short of any remark.

    >>> from oipac_verify.prover.latex.items import nest
    >>> from oipac_verify.prover.latex.tokens import tokenize
    >>> first, words, _ = chains(nest(tokenize(r"a &< b \\ &+ c \\ &= d \quad \forall a > 0")))
    >>> [link.latex for link in first.links], words
    (['a < b+c', 'b+c = d'], 'for all')
    """
    parts: list[Chain | str] = []
    current: Chain | None = None
    main: Chain | None = None
    # Once a row has had its aligned sign, or a term and then words, any new chain is a remark.
    rest, in_remark, row_has_term, item = list(items)[::-1], False, False, Item("")
    # With no quantifier, words or arrow in the formula, a colon may be that of a ratio.
    has_ratios = not any(
        i.text in (r"\forall", r"\exists", WORDS, *commands.SET_SIGNS) for i in items
    )
    while rest:
        joined, item = current is not None and item.text not in commands.GAPS, rest.pop()
        if item.text in commands.GAPS:
            gaps = [item.text]
            while rest and rest[-1].text in commands.GAPS:
                gaps.append(rest.pop().text)
            following = rest[-1].text if rest else ""
            if r"\\" in gaps:
                if following in _CONTINUING or (following == "-" and in_remark):
                    current = main
                in_remark = row_has_term = False
            if current and _ends_chain(current, gaps, rest):
                current = None
            in_remark |= gaps == ["&", "&"] or ("&" in gaps and following in commands.SIGNS)
        elif item.text == "," and current and _goes_on(current, rest):
            continue
        elif _is_punctuation(item, rest[-1] if rest else Item(""), joined=joined) and not (
            item.text == ":" and has_ratios and rest
        ):
            words = "" if item.close.startswith("(") else item.close
            parts.append(commands.CONNECTIVES.get(item.text, words))
            explains = item.text in (WORDS, r"\forall") and not _ONWARD.match(words)
            current, in_remark = None, in_remark or (row_has_term and explains)
        else:
            if current is None and not row_has_term and item.text in _CONTINUING:
                current = main
            if current is None:
                current = Chain()
                parts.append(current)
                main = main if in_remark and main else current
            row_has_term = True
            if item.text in commands.SIGNS:
                current.signs.append(item)
                current.sides.append(())
            else:
                current.sides[-1] += (item,)
    return parts


def _is_punctuation(item: Item, after: Item, *, joined: bool) -> bool:
    """Whether words or a stop end a side. They may be `joined` to it, with no space between."""
    if item.text != WORDS:
        # A dot between two terms may be a product or a decimal point, so it ends nothing.
        ends = after.text in ("", WORDS, *commands.GAPS, *commands.CONNECTIVES)
        return item.text in commands.CONNECTIVES and (item.text != "." or ends or not joined)
    if after.text in ("+", "-", "/", *commands.TIMES):
        return bool(_LINKING.match("".join(item.close.split()[-1:]))) and item.close[:1] != "("
    return not joined or bool(_LINKING.match(item.close))


def _segment(rest: list[Item]) -> list[Item]:
    """What is left of the row, as far as its next punctuation."""
    found = []
    for item in rest[:-_MAX_ROW:-1]:
        if item.text in (r"\\", WORDS) or (item.text in commands.CONNECTIVES and item.text != ","):
            break
        found.append(item)
    return found


def _ends_chain(chain: Chain, gaps: list[str], rest: list[Item]) -> bool:
    """Whether a new formula follows this white space. `rest` is mended where that is unclear."""
    side, following = chain.sides[-1], _segment(rest)
    # Two ampersands begin a new column, while one only aligns.
    if gaps == ["&", "&"] and chain.signs and following and following[0].text in commands.SIGNS:
        return True
    if not side or not following or side[-1].text in commands.OPERATORS or following[0].text == ",":
        return False
    first, texts = following[0], [item.text for item in following]
    has_sign = not commands.SIGNS.isdisjoint(texts)
    if first.text == "-" and has_sign and chain.signs:
        if gaps == [r"\\"] and "&" not in texts:  # Nothing shows whether it goes on.
            rest.append(Item(BREAK))
        return "&" in texts or {*gaps} == {r"\quad"}
    if first.text in commands.OPERATORS or not chain.signs:
        return False
    if first.text == "(" and first.inner and not has_sign:
        if any(item.text in (*commands.SIGNS, WORDS, r"\forall") for item in first.inner):
            rest[-1:] = [*first.inner[::-1], first._replace(text=WORDS, inner=None, close="for")]
            return False
        if len(first.inner) == 1 and len(following) == 1:
            return True
    if not has_sign and gaps != ["&"]:
        rest.append(Item(BREAK))
    return has_sign and (gaps != ["&"] or "&" in texts)


def _goes_on(chain: Chain, rest: list[Item]) -> bool:
    """Take in a comma that lists symbols, as in ``x, y > 0``, or values, as in ``i = 1, 2``."""
    side, following = chain.sides[-1], _segment(rest)
    run = split_at(tuple(following), ",", *commands.SIGNS)[0]
    if not run or not side or run[0].text in commands.GAPS:
        return False
    last = chain.signs[-1].text if chain.signs else ""
    starts_chain = len(following) > len(run) and following[len(run)].text != ","
    if last == "=" and not starts_chain and len(chain.sides[0]) <= 3 and len(chain.signs) == 1:
        values = [*side, Item(",")]
        while rest and rest[-1].text not in (*commands.GAPS, WORDS, ".", *commands.SIGNS):
            values.append(rest.pop())
        chain.signs[-1] = chain.signs[-1]._replace(text=r"\in")
        chain.sides[-1] = (Item(r"\{", inner=tuple(values), close=r"\}"),)
        return True
    if side[-1].is_number and run[0].is_number and not (last and starts_chain):
        chain.sides[-1] += (Item(COMMA),)
        return True
    symbols = all(len(part) == 1 and part[0].is_symbol for part in (*split_at(side, ","), run))
    bounded = last in ("<", r"\le") and [i.is_number for i in chain.sides[0]] == [True]
    if symbols and (bounded or not last) and len(side) < 2 * _MAX_LISTED:
        chain.sides[-1] += (Item(","),)
        return True
    return False
