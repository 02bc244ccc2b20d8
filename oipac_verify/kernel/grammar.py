"""The grammar of formulas, and the messages for text that does not fit it."""

from __future__ import annotations

from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from oipac_verify.errors import InputError, LimitError

__all__ = ["MAX_LENGTH", "NAME", "SUPERSCRIPTS", "Node", "parse", "pointing"]

#: Characters in one formula.
MAX_LENGTH = 20_000

# Of the Greek letters, only those that cannot be taken for Latin ones.
_LETTERS = "A-Za-z_ΓΔΘΛΞΠΣΦΨΩα-ξπ-ωϑϕϵ"
NAME = f"[{_LETTERS}][{_LETTERS}0-9]*'*"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NUMBER = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"

# A product without a sign, such as 2x, may not follow / or ^, where readers disagree on what it
# means. For the same reason √ takes one atom, with no exponent, and 2e is refused beside 2e+1.
_GRAMMAR = rf"""
    ?either: both | either OR both -> logic
    ?both: denial | both AND denial -> logic
    ?denial: chain %s
    ?chain: items (RELATION items)* | items _IN interval -> member
    !interval: ("(" | "[") sum "," sum (")" | "]")
    ?items: sum ("," sum)*
    ?sum: product | sum (PLUS | MINUS) product -> binary
    ?product: signed | scaled | product (TIMES | OVER) signed -> binary
            | product TIMES scaled -> binary
    ?scaled: COEFFICIENT power | MINUS scaled -> negative
    ?signed: power | MINUS signed -> negative | "+" signed
    ?power: base | base POWER signed -> binary | base SUPERSCRIPT -> raised | "√" atom -> root
    ?base: atom | atom _BANG -> factorial
    ?atom: NUMBER | NAME | INFINITY | "(" either ")" | "[" either "]" | "|" sum "|" -> bars
         | NAME ("(" either ")" | "[" either "]") -> call
    OR: /or\b|\u2228/
    AND: /and\b|\u2227/
    _NOT.2: /not(?=[(\[]|\s+[-\u2212|]?[{_LETTERS}0-9.(\[√])|¬/
    _IN: /in\b|∈/
    _BANG: /!(?!=)/
    RELATION: /<=|>=|==|!=|[<>=≤≥≠]/
    PLUS: "+"
    MINUS: /[-\u2212]/
    POWER.2: /\^|\*\*/
    TIMES: /[*\u00b7\u00d7\u22c5]/
    OVER: "/"
    INFINITY: "∞"
    SUPERSCRIPT: /⁻?[{SUPERSCRIPTS}]+/
    COEFFICIENT.2: /{_NUMBER}(?![eE]\b|_)(?=[{_LETTERS}(\[√])/
    NUMBER: /{_NUMBER}/
    NAME: /{NAME}/
    %%ignore /\s+/
"""

Node = Tree[Token] | Token


@cache
def _parser(*, with_not: bool) -> Lark:
    return Lark(_GRAMMAR % ("| _NOT denial -> negation" * with_not), start="either", parser="lalr")


def pointing(text: str, problem: str, position: int | None) -> str:
    """The problem, then the text around `position` with a caret beneath it."""
    position = len(text) if position is None else position
    start = max(0, position - 50)
    shown = "".join(c if c.isprintable() else " " for c in text[start : position + 25])
    return f"{problem} at column {position + 1}\n  {shown}\n  {' ' * (position - start)}^"


@lru_cache(maxsize=4_000)
def parse(text: str, *, with_not: bool) -> Node:
    """The tree of a formula. Without `with_not`, the word ``not`` is an ordinary name."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"a formula has {len(text)} characters; at most {MAX_LENGTH}")
    try:
        return _parser(with_not=with_not).parse(text)
    except UnexpectedInput as error:
        position = error.pos_in_stream or 0
        problem = f"unexpected {text[position : position + 1]!r}"
        if isinstance(error, UnexpectedToken):
            problem = f"unexpected {str(error.token)[:20]!r}"
            if error.token.type == "$END":
                problem, position = "the formula ends too early", len(text)
            elif error.token.type in ("NAME", "NUMBER", "COEFFICIENT", "LPAR", "LSQB"):
                problem += " (write * for a product)"
            elif error.token.type in ("POWER", "SUPERSCRIPT", "_BANG"):
                problem += " (use brackets)"
            elif error.token in ("<", ">") and text[position - 1] == "=":
                problem += f" (write {error.token}=)"
        raise InputError(pointing(text, problem, position)) from None
