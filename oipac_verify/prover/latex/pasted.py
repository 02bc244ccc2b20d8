"""A formula pasted from a paper, rewritten in the language of claims."""

import re
from collections.abc import Sequence
from itertools import pairwise

from oipac_verify.errors import InputError
from oipac_verify.kernel.terms import Comparison, all_of
from oipac_verify.prover.latex import commands, is_latex
from oipac_verify.prover.latex.chains import Chain, chains
from oipac_verify.prover.latex.items import Items, UnreadableError, nest, spell, walk
from oipac_verify.prover.latex.macros import Macros
from oipac_verify.prover.latex.notation import Notation
from oipac_verify.prover.latex.reader import Reader
from oipac_verify.prover.latex.relations import comparisons, counters
from oipac_verify.prover.latex.tokens import tokenize

__all__ = ["translate"]

_CONDITION = re.compile(r"\b(for|if|when|whenever|where|with|provided)\b")
_BEYOND = re.compile(
    r"\b(or|unless|except|not|some|exists?|equivalently|iff|only|mod\w*|integers?|natural"
    r"|even|odd|large|small)\b"
)
_TWO_RANGES = "it may give two ranges; prove it for one at a time"
_DELIMITERS = (r"\[", r"\]", r"\(", r"\)")


def translate(show: str, assume: Sequence[str] = ()) -> tuple[str, tuple[str, ...], frozenset[str]]:
    r"""A claim's goal, its assumptions, and its integer variables. Any text may be LaTeX.

    The conditions that the goal itself states, as after ``\forall``, join the assumptions.
    Raises InputError unless all is arithmetic, since nothing says what the rest would mean.

    >>> translate(r"$\ln x \le \frac{a}{e} x^\frac{1}{a} \quad \forall a > 0$", ["x > 0"])[:2]
    ('log(x) <= a/e*x^(1/a)', ('x > 0', 'a > 0'))
    """
    notation, conditions, integers = Notation(), list[str](), set[str]()
    for position, text in enumerate((*assume, show)):
        is_goal = position == len(assume)
        if not is_latex(text):
            conditions += [] if is_goal else [text]
            continue
        try:
            goals, stated, whole = _read(text, notation, is_goal=is_goal)
        except UnreadableError as error:
            raise InputError(f"cannot read the LaTeX {text!r:.60}: {error}") from None
        show = _chained(goals) if is_goal else show
        conditions += map(str, stated)
        integers |= whole
    return show, tuple(conditions), frozenset(integers)


def _read(
    text: str, notation: Notation, *, is_goal: bool
) -> tuple[list[Comparison], list[Comparison], set[str]]:
    tokens = [token for token in Macros().expand(tokenize(text)) if token.text not in _DELIMITERS]
    items = nest(tokens)
    notation.observe(items)
    reader, parts = Reader(notation, formula=items), chains(items)
    related = [part for part in parts if isinstance(part, Chain) and part.signs]
    if not related:
        raise UnreadableError("it has no relation")
    # Conditions that come first end at the last chain that is more than a range, or the longest.
    claims = [chain for chain in related if not _is_range(chain)]
    main = claims[-1] if claims else max(related[::-1], key=lambda c: len(c.links[0].latex))
    goals, conditions, integers = list[Comparison](), list[Comparison](), set[str]()
    is_condition = False
    for part in parts:
        if isinstance(part, str):
            if word := _BEYOND.search(part) or commands.REMARK.search(part):
                raise UnreadableError(f"{word[0]!r} is not read; type it as a claim")
            if re.search(r"\bthen\b", part) and goals:
                raise UnreadableError("it is an implication; give its condition with --assume")
            if conditions and commands.ALSO.search(part):
                raise UnreadableError(_TWO_RANGES)
            is_condition = is_condition or bool(_CONDITION.search(part))
            continue
        is_condition = not is_goal or (is_condition and (bool(goals) or part is not main))
        # A range beside a claim is its condition, though no word says so.
        is_range = bool(claims and part.signs) and _is_range(part)
        if is_range and not (is_condition or goals or part.signs[0].text == r"\in"):
            raise UnreadableError("it may begin with a condition; give that with --assume")
        # In "C := 2 ln 20 < 6", the first sign only names what the second compares.
        is_named = not is_condition and len(part.signs) > 1 and part.signs[0].text == ":="
        for link in part.links[is_named:]:
            read, whole = comparisons(link, reader)
            if link.sign.text == r"\in" and not (is_condition or _bounds(link.left, ())):
                raise UnreadableError("it may claim or assume a range; write it with inequalities")
            is_given = is_condition or is_range or link.sign.text == r"\in"
            (conditions if is_given else goals).extend(read)
            integers |= whole.union(*map(counters, read))
    placed = [spell(k.left) for chain in related for k in chain.links if k.is_interval]
    if len(set(placed)) < len(placed):
        raise UnreadableError(_TWO_RANGES)
    reach = [doubt for doubt in reader.doubts if doubt.startswith(("the argument", "the divisor"))]
    if reach and goals and not any(goal.variables for goal in goals):
        raise UnreadableError(f"it is unclear whether {reach[0]}; add brackets")
    if is_goal and not goals:
        raise UnreadableError("it has no relation to prove")
    for name in sorted({name for item in (*goals, *conditions) for name in item.variables}):
        if notation.is_unread(name):
            raise UnreadableError(
                f"{notation.latex(name):.60} is no arithmetic; put a letter in its place, "
                "as `oipac check` does"
            )
    return goals, conditions, integers


def _is_range(chain: Chain) -> bool:
    """Whether each relation only bounds a lone symbol, as in 0 < x <= n."""
    return all(
        k.sign.text == r"\in" or _bounds(k.left, k.right) or _bounds(k.right, k.left)
        for k in chain.links
    )


def _bounds(side: Items, end: Items) -> bool:
    is_lone = len(side) == 1 and side[0].is_symbol and not side[0].sup
    return (
        is_lone
        and len(end) <= 3
        and all(item.text != side[0].text or item.sub for item in walk(end))
    )


def _chained(goals: list[Comparison]) -> str:
    """The comparisons as one chain where they make one that runs one way."""
    linked = all(a.right is b.left for a, b in pairwise(goals))
    directions = {goal.relation[0] for goal in goals}
    if not linked or "!" in directions or {"<", ">"} <= directions:
        return all_of(goals)
    return str(goals[0].left) + "".join(f" {goal.relation} {goal.right}" for goal in goals)
