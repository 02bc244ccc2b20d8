"""Telling by its looks what a piece of a formula is: a function, a vector, a probability."""

import re

from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.items import Item, Items, spell, split_at
from oipac_verify.prover.latex.notation import Notation, Range, stem
from oipac_verify.prover.latex.operators import is_operator, summands

__all__ = [
    "ASYMPTOTIC",
    "has_vectors",
    "is_applied",
    "is_argument",
    "is_derivative",
    "is_divergence",
    "is_indicator",
    "is_mean",
    "is_transposed",
    "lacks_brackets",
    "range_of",
]

ASYMPTOTIC = re.compile(r"(\\tilde\{)?(\\math(cal|rm)\{)?(O|o|\\Omega|\\Theta|poly(log)?)\}*")
_INDICATOR = re.compile(r"\\math(bb|bf)\{[1I]\}")

_PROBABILITY = re.compile(r"\\Pr|\\math(bb|bf|rm)\{(P|Prob)\}")
_NONNEGATIVE = re.compile(
    r"\\deg|\\dim|\\mathbb\{V\}|\\math(rm|bb)\{([vV]ar|KL|kl|TV|VC|rank|diam|dist)\}"
)
_OPERATOR = re.compile(r"E|\\mathrm\{([a-z]{2,}|Var|Cov|Tr|Re|Im|Ent)\}")
_DIVERGENCE = re.compile(r"[Dd]|\\math(rm|cal)\{(D|KL|kl)\}")
_USUAL_NUMBERS = re.compile(
    r"([abcCdjkmnxyz]|\\(alpha|beta|gamma|delta|(var)?epsilon|eta|lambda))(_.*|'*)|[^fghFGH]'*_\{\d+\}"
)
_SEPARATORS = frozenset((",", ";", "|", r"\|", r"\mid", *commands.SIGNS))


def is_applied(item: Item, inner: Items, here: Notation, paper: Notation) -> bool | None:
    """Whether a symbol before a bracket is a function, and not a factor.

    Its other uses decide, first those `here` in the formula. None means that there are none, and
    that it is taken for a factor because such a letter usually is a number.
    """
    head = spell([stem(item)])
    if item.text == r"\mathbb" or head == "E":
        return True
    if any(i.text in _SEPARATORS and i.inner is None for i in inner):
        return True
    if head in ("e", r"\pi") and head not in here.functions:
        return False
    if len(inner) == 1 and (inner[0].is_symbol or inner[0].is_number):
        return True
    if head in here.numbers or head in here.functions:
        return head not in here.numbers
    if _USUAL_NUMBERS.fullmatch(head):
        return False if head in paper.numbers else head in paper.functions or None
    is_number = head in paper.numbers - paper.functions and head[0] not in "fgh"
    return not (is_number and len(summands(inner)) > 1)


def is_argument(group: Item) -> bool:
    """Whether a bracket holds only symbols, so that as a factor it would not have been written."""
    inner = group.inner or ()
    return group.text == "(" and bool(inner) and all(i.is_symbol or i.text == "," for i in inner)


def range_of(function: Item, inner: Items) -> Range:
    """The natural range of a function's value."""
    name = spell([function.bare])
    if _PROBABILITY.fullmatch(name) or (name in ("P", "I") and _is_event(inner)):
        return "unit"
    return "nonnegative" if _NONNEGATIVE.fullmatch(name) or is_divergence(function, inner) else ""


def _is_event(inner: Items) -> bool:
    first = split_at(inner, ",", ";", "|", r"\mid")[0]
    return any(part.text in commands.SIGNS for part in first)


def is_indicator(item: Item, inner: Items) -> bool:
    """Whether a bold 1 or I is an indicator, and not a vector of ones or an information."""
    if not _INDICATOR.fullmatch(spell([item.bare])):
        return False
    if spell(item.args[0]) == "I":
        return _is_event(inner or (item.sub[0].inner or item.sub if item.sub else ()))
    return bool(inner) or not re.fullmatch(r"[a-z\d]*", spell(item.sub))


def is_mean(items: Items) -> bool:
    """Whether they begin with a distribution applied to a function, as Pf and P_n g do."""
    if len(items) < 2 or spell([items[0].bare]) not in ("P", r"\mathbb{P}"):
        return False
    is_function = re.fullmatch(r"(\\\w+\{)?([fgh]|\\ell)\}?", spell([items[1].bare]))
    return bool(is_function) and not (items[2:] and items[2].text == "(")


def lacks_brackets(item: Item, after: Item) -> bool:
    """Whether a name such as tr or E is applied to what follows, with nothing to say how far."""
    return after.is_symbol and _OPERATOR.fullmatch(spell([item.bare])) is not None


def is_divergence(function: Item, inner: Items) -> bool:
    r"""Whether it is written as a Kullback-Leibler divergence is, such as ``D(p \| q)``."""
    named = "kl" in spell([function]).lower() or len(split_at(inner, r"\|")) == 2
    return named and _DIVERGENCE.fullmatch(spell([function.bare])) is not None


def is_transposed(item: Item) -> bool:
    """Whether a factor that has another after it is a transposed vector."""
    mark = spell(item.sup)
    vector = item.text.isalpha() or item.text in ("(", r"\mathbf", r"\theta", r"\beta", r"\phi")
    return r"\top" in mark or (mark in ("T", r"\mathrm{T}") and vector and item.text != "e")


def is_derivative(item: Item) -> bool:
    """Whether it is a fraction such as dy/dx."""
    if item.text != r"\frac" or not all(item.args):
        return False
    above, below = item.args
    return above[0].text == below[0].text in ("d", r"\partial") and any(
        i.is_symbol for i in below[1:2]
    )


def _may_be_bold(item: Item) -> bool:
    """Whether a symbol is bold under its accents, or is a macro whose definition was not found."""
    while item.text in commands.ACCENTS and len(item.args[0]) == 1:
        (item,) = item.args[0]
        if item.text[1:].isalpha() and not item.is_symbol and not item.args:
            return True
    return item.text == r"\mathbf"


def has_vectors(items: Items) -> bool:
    """Whether a product has a factor that is bold, transposed or a derivative."""
    for item, after in zip(items, (*items[1:], None), strict=True):
        acts = is_operator(item) or (after and after.inner is not None)
        indicates = is_indicator(item, ())
        if _may_be_bold(item) and not (acts or indicates):
            return True
        if is_transposed(item) and (r"\top" in spell(item.sup) or (after and after.text != "/")):
            return True
        if item.text in (r"\nabla", r"\partial") or is_derivative(item):
            return True
    return False
