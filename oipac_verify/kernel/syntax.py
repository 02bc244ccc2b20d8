"""Reading terms and comparisons from text. Nothing is evaluated as Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache, reduce
from typing import TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from oipac_verify.errors import InputError, LimitError
from oipac_verify.kernel.terms import (
    Comparison,
    Relation,
    Sort,
    Statement,
    Term,
    apply,
    decimal,
    number,
    subterms,
    variable,
)

__all__ = [
    "MAX_DEPTH",
    "MAX_DIGITS",
    "MAX_EXPONENT",
    "MAX_LENGTH",
    "Functions",
    "check_name",
    "parse_comparisons",
    "parse_statement",
    "parse_term",
]

#: Characters in one term or chain of comparisons.
MAX_LENGTH = 20_000
#: Operations nested in one another; a sum of n terms is n deep.
MAX_DEPTH = 150
#: Digits in a number, counting the zeros that an exponent such as ``1e-6`` stands for.
MAX_DIGITS = 1_000
#: Magnitude of a numeric exponent after ``^``.
MAX_EXPONENT = 10**18

#: The user's own functions, by name. One may raise `InputError` about its arguments.
Functions: TypeAlias = Mapping[str, Callable[[list[Term]], Term]]

# The Greek letters that cannot be taken for Latin ones.
_LETTERS = "A-Za-z_ΓΔΘΛΞΠΣΦΨΩα-ξπ-ωϑϕϵ"
_NAME = f"[{_LETTERS}][{_LETTERS}0-9]*'*"
_GRAMMAR = rf"""
    chain: sum (RELATION sum)*
    ?sum: product | sum (PLUS | MINUS) product -> binary
    ?product: signed | product (TIMES | OVER) signed -> binary
    ?signed: power | MINUS signed -> negative | "+" signed
    ?power: atom | atom POWER signed -> binary
    ?atom: NUMBER | NAME | "(" sum ")" | "|" sum "|" -> bars
         | NAME "(" sum ("," sum)* ")" -> call
    RELATION: /<=|>=|==|!=|[<>=≤≥≠]/
    PLUS: "+"
    MINUS: /[-\u2212]/
    POWER.2: /\^|\*\*/
    TIMES: /[*\u00b7\u00d7\u22c5]/
    OVER: "/"
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
    NAME: /{_NAME}/
    %ignore /\s+/
"""
_OPERATORS = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "OVER": "/", "POWER": "^"}
_SPELLINGS: Mapping[str, Relation] = {
    **{"<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">="},
    **{"==": "==", "=": "==", "!=": "!=", "≠": "!="},
}
_CONSTANTS = {"pi": "pi", "π": "pi", "e": "e"}
_UNARY = ("sqrt", "log", "exp", "abs", "floor", "ceil")
_LOG_BASES = {"log2": 2, "log10": 10}
_FUNCTIONS = (*_UNARY, "ln", *_LOG_BASES, "min", "max")
_SORTS: Mapping[str, Sort] = {"real": "real", "integer": "integer"}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="chain", parser="lalr")


class _Reader:
    """Turns one text into terms, and points into the text when it cannot."""

    def __init__(
        self, text: str, names: Container[str] | None, functions: Functions | None
    ) -> None:
        self.text, self.names, self.functions = text, names, functions or {}

    def pointing(self, problem: str, position: int | None) -> str:
        """The problem, then the text around `position` with a caret beneath it."""
        position = len(self.text) if position is None else position
        start = max(0, position - 50)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : position + 25])
        return f"{problem} at column {position + 1}\n  {shown}\n  {' ' * (position - start)}^"

    def chain(self) -> list[Tree[Token] | Token]:
        if len(self.text) > MAX_LENGTH:
            raise LimitError(f"a formula has {len(self.text)} characters; at most {MAX_LENGTH}")
        try:
            return list(_parser().parse(self.text).children)
        except UnexpectedInput as error:
            position = error.pos_in_stream or 0
            problem = f"unexpected {self.text[position : position + 1]!r}"
            if isinstance(error, UnexpectedToken):
                problem = f"unexpected {str(error.token)[:20]!r}"
                if error.token.type == "$END":
                    problem, position = "the formula ends too early", len(self.text)
                elif error.token.type in ("NAME", "NUMBER", "LPAR"):
                    problem += " (write * for a product)"
                elif error.token in ("<", ">") and self.text[position - 1] == "=":
                    problem += f" (write {error.token}=)"
            raise InputError(self.pointing(problem, position)) from None

    def term(self, node: Tree[Token] | Token, depth: int = 1) -> Term:
        if depth > MAX_DEPTH:
            raise LimitError(f"a formula nests more than {MAX_DEPTH} operations")
        if isinstance(node, Token):
            return self.number(node) if node.type == "NUMBER" else self.name(node)
        parts = list(node.children)
        if node.data == "bars":
            return apply("abs", self.term(parts[0], depth + 1))
        head = parts.pop(1 if node.data == "binary" else 0)
        args = [self.term(part, depth + max(1, len(parts) - 1)) for part in parts]
        if node.data == "negative" or not isinstance(head, Token):
            return -args[0]
        if node.data == "call":
            return self.call(head, args)
        if head.type == "POWER" and _is_huge(args[1]):
            problem = f"an exponent is beyond {MAX_EXPONENT:.0e}"
            raise LimitError(self.pointing(problem, head.start_pos))
        return apply(_OPERATORS[head.type], *args)

    def number(self, token: Token) -> Term:
        digits, _, shift = token.lower().partition("e")
        if len(shift) > 9 or len(digits.lstrip("0")) + abs(int(shift or 0)) > MAX_DIGITS:
            raise LimitError(self.pointing(f"a number passes {MAX_DIGITS} digits", token.start_pos))
        if re.match("0[0-9]", token):  # As in min(x, 1,000), which would be min(x, 1, 0).
            problem = "a number starts with 0 (write numbers without commas)"
            raise InputError(self.pointing(problem, token.start_pos))
        return decimal(Fraction(Decimal(str(token))))

    def name(self, token: Token) -> Term:
        declared = token not in _CONSTANTS if self.names is None else token in self.names
        if token in _FUNCTIONS or (token in self.functions and not declared):
            problem = f"{token} needs its argument in brackets"
        elif declared:
            return variable(str(token))
        elif token in _CONSTANTS:
            return apply(_CONSTANTS[token])
        else:
            problem = f"{str(token)[:40]!r} is not a declared variable"
        raise InputError(self.pointing(problem, token.start_pos))

    def call(self, token: Token, args: list[Term]) -> Term:
        name = "log" if token == "ln" else str(token)
        if name in self.functions:
            try:
                return self.functions[name](args)
            except InputError as error:
                raise type(error)(self.pointing(str(error), token.start_pos)) from None
        if name not in _FUNCTIONS:
            known = ", ".join((*_FUNCTIONS, *self.functions))
            problem = f"{name[:40]!r} is not a function ({known}; write * for a product)"
        elif name in ("min", "max"):
            if len(args) > 1:
                return reduce(lambda a, b: apply(name, a, b), args)
            problem = f"{name} takes two or more arguments"
        elif len(args) > 1:
            problem = f"{token} takes one argument"
        elif name in _LOG_BASES:
            return apply("log", *args) / apply("log", number(_LOG_BASES[name]))
        else:
            return apply(name, *args)
        raise InputError(self.pointing(problem, token.start_pos))


def _is_huge(exponent: Term) -> bool:
    """Whether a numeric exponent is past the limit, or too long even to be computed."""
    if exponent.rational is not None:
        return abs(exponent.rational) > MAX_EXPONENT
    return any(
        part.op == "^" and part.rational is None and _is_whole_power(part)
        for part in ([] if exponent.variables else subterms([exponent]))
    )


def _is_whole_power(power: Term) -> bool:
    base, exponent = (arg.rational for arg in power.args)
    return base is not None and abs(base) > 1 and exponent is not None and exponent > MAX_DIGITS


def check_name(name: str) -> None:
    """Raise `InputError` unless `name` can be the name of a variable or constant."""
    if len(name) > 64 or not re.fullmatch(_NAME, name):
        raise InputError(f"{name[:70]!r} is not a name: use up to 64 letters, digits and _")
    if name in _FUNCTIONS:
        raise InputError(f"{name!r} is a function, so it cannot name a variable")


def parse_term(
    text: str, names: Container[str] | None = None, *, functions: Functions | None = None
) -> Term:
    """Read one term, in time linear in its length.

    `names` are the variables it may mention; without them, every name but ``pi`` and ``e``
    is a variable. `functions` are expanded where they are called.
    Raises `InputError` at a fault, and `LimitError` past a limit.

    >>> parse_term("ln(x)**2 / 1e-3")
    <log(x)^2/0.001>
    """
    reader = _Reader(text, names, functions)
    first, *rest = reader.chain()
    if rest:
        position = getattr(rest[0], "start_pos", None)
        raise InputError(reader.pointing("expected a term, not a comparison", position))
    return reader.term(first)


def parse_comparisons(
    text: str, names: Container[str] | None = None, *, functions: Functions | None = None
) -> tuple[Comparison, ...]:
    """Read a comparison, or a chain as its links. Otherwise like `parse_term`.

    >>> [str(link) for link in parse_comparisons("0 < x ≤ 1")]
    ['0 < x', 'x <= 1']
    """
    reader = _Reader(text, names, functions)
    parts = reader.chain()
    relations = [_SPELLINGS[str(token)] for token in parts[1::2]]
    if not relations:
        raise InputError(reader.pointing("expected one of < <= == != >= >", None))
    directions = {relation[0] for relation in relations}
    if len(relations) > 1 and ("!" in directions or {"<", ">"} <= directions):
        position = getattr(parts[3], "start_pos", None)
        raise InputError(reader.pointing("a chain must run one way, and without !=", position))
    terms = [reader.term(part) for part in parts[::2]]
    return tuple(map(Comparison, terms, relations, terms[1:]))


def parse_statement(variables: Mapping[str, str], assume: Iterable[str], show: str) -> Statement:
    """Read a claim; `variables` maps names to ``real`` or ``integer``. Raises as `parse_term`.

    >>> print(parse_statement({"x": "real"}, ["x > 0"], "log(x) <= x - 1"))
    if x > 0, then log(x) <= x - 1
    """
    for name, sort in variables.items():
        check_name(name)
        if sort not in _SORTS:
            raise InputError(f"variable {name} is {sort!r}; expected 'real' or 'integer'")
    return Statement(
        tuple((name, _SORTS[sort]) for name, sort in variables.items()),
        tuple(link for text in assume for link in parse_comparisons(text, variables)),
        parse_comparisons(show, variables),
    )
