"""Reading terms and comparisons from text. Nothing is evaluated as Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NoReturn, TypeAlias

from lark import Token, Tree

from oipac_verify.errors import InputError, LimitError
from oipac_verify.kernel.functions import FUNCTIONS
from oipac_verify.kernel.grammar import MAX_LENGTH, NAME, SUPERSCRIPTS, Node, parse, pointing
from oipac_verify.kernel.terms import (
    BINDERS,
    INFINITY,
    MINUS_INFINITY,
    Comparison,
    Relation,
    Sort,
    Statement,
    Term,
    apply,
    bind,
    decimal,
    joined,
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

#: Operations nested in one another; a sum of n terms is n deep.
MAX_DEPTH = 150
#: Operations in the body of a sum, product or integral, once definitions are written out.
MAX_BODY_SIZE = 20_000
#: Digits in a number, counting the zeros that an exponent such as ``1e-6`` stands for.
MAX_DIGITS = 1_000
#: Magnitude of a numeric exponent after ``^``.
MAX_EXPONENT = 10**18

#: The user's own functions, by name. One may raise `InputError` about its arguments.
Functions: TypeAlias = Mapping[str, Callable[[list[Term]], Term]]

_OPERATORS = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "OVER": "/", "POWER": "^"}
_SPELLINGS: Mapping[str, Relation] = {
    **{"<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">="},
    **{"==": "==", "=": "==", "!=": "!=", "≠": "!="},
}
_CONSTANTS = {"pi": "pi", "π": "pi", "e": "e"}
_LOG_BASES = {"log2": 2, "log10": 10}
_ALIASES = {"ln": "log", "Γ": "gamma", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_UNARY = ("sqrt", "log", "exp", "abs", "floor", "ceil", *_LOG_BASES)
#: No file may take these names. The other functions give way to a file's own names.
_RESERVED = (*_UNARY, "ln", "min", "max")
_ARITIES = {
    **dict.fromkeys(_UNARY, 1),
    **{name: function.arity for name, function in FUNCTIONS.items()},
}
_MISPLACED_INFINITY = "oo can only be an upper end, and -oo a lower end, as in x in (0, oo)"
_OR_NOT = re.compile(r"\b(or|not)\b|[\u2228¬]")
_FACTORIALS = re.compile(r"!(?!=)|(factorial|gamma|Γ|binomial|prod)[(\[]")
_FORMULAS = ("logic", "negation", "chain", "member")
_SORTS: Mapping[str, Sort] = {"real": "real", "integer": "integer"}


def _kind(node: Node) -> str:
    return node.type if isinstance(node, Token) else str(node.data)


def _children(node: Node) -> list[Node]:
    return list(node.children) if isinstance(node, Tree) else []


def _items(node: Node) -> list[Node]:
    """What commas separate."""
    return _children(node) if _kind(node) == "items" else [node]


def _conjuncts(item: Comparison) -> list[Comparison]:
    return [c for p in item.parts for c in _conjuncts(p)] if item.connective == "and" else [item]


class _Reader:
    """Turns one text into terms, and points into the text when it cannot."""

    def __init__(
        self, text: str, names: Container[str] | None, functions: Functions | None
    ) -> None:
        self.text, self.names, self.functions = text, names, functions or {}
        self.declared = names if isinstance(names, Collection) else ()
        self.indices: list[str] = []
        self.tree = parse(text, with_not="not" not in self.functions and "not" not in self.declared)

    def refuse(
        self, problem: str, node: Node | None, error: type[InputError] = InputError
    ) -> NoReturn:
        """Raise an error that points at the node's first token, or at the end of the text."""
        while isinstance(node, Tree):
            node = node.children[node.data in ("chain", "logic")]
        raise error(
            pointing(self.text, problem, None if node is None else node.start_pos)
        ) from None

    def formula(self, node: Node, depth: int = 1) -> list[Comparison]:
        """Comparisons that must all hold."""
        _check_depth(depth)
        if isinstance(node, Token) or node.data not in _FORMULAS:
            self.refuse("expected one of < <= == != >= >", None if node is self.tree else node)
        parts = node.children
        if node.data == "chain":
            return self.chain(parts, depth)
        if node.data == "member":
            return self.member(parts[0], _children(parts[1]), depth)
        if node.data == "negation":
            return _conjuncts(self.condition(parts[0], depth + 1).negated())
        if _kind(parts[1]) == "AND":
            return [item for part in parts[::2] for item in self.formula(part, depth + 1)]
        return [joined("or", (self.condition(part, depth + 1) for part in parts[::2]))]

    def condition(self, node: Node, depth: int) -> Comparison:
        items = self.formula(node, depth)
        _check_depth(depth + len(items) + max(item.indicator.depth for item in items))
        return joined("and", items)

    def chain(self, parts: Sequence[Node], depth: int) -> list[Comparison]:
        """A comma in mid-chain means ``and``. A list at an end is compared name by name."""
        _check_depth(depth)
        for position in range(2, len(parts) - 1, 2):
            items = _items(parts[position])
            if items[2:] or (items[1:] and all(_kind(item) == "NAME" for item in items)):
                problem = "this comma may be read in two ways (write 'and', or x, y in (0, 1))"
                self.refuse(problem, items[1])
            if items[1:]:
                if _OR_NOT.search(self.text):
                    self.refuse("beside 'or' or 'not', write 'and' for this comma", items[1])
                halves = [*parts[:position], items[0]], [items[1], *parts[position + 1 :]]
                return [item for half in halves for item in self.chain(half, depth + 1)]
        relations = [_SPELLINGS[str(token)] for token in parts[1::2]]
        directions = {relation[0] for relation in relations}
        if len(relations) > 1 and ("!" in directions or {"<", ">"} <= directions):
            self.refuse("a chain must run one way, and without !=", parts[3])
        if relations == ["!="] and self.may_be_factorial(*parts):
            self.refuse("this ! may be a factorial (write n! == m, or n != m)", parts[1])
        lists = [_items(part) for part in parts[::2]]
        if len(lists) == 2 and lists[0][1:] and lists[1][1:]:
            self.refuse("only one side of a comparison may be a list", parts[1])
        for item in (item for items in lists if items[1:] for item in items):
            if _kind(item) != "NAME":
                self.refuse("a list may hold only names (write numbers without commas)", item)
        sides = [[self.term(item, depth) for item in items] for items in lists]
        links = zip(relations, pairwise(sides), strict=True)
        return [Comparison(a, sign, b) for sign, (ls, rs) in links for a in ls for b in rs]

    def may_be_factorial(self, left: Node, sign: Node, right: Node) -> bool:
        """Whether a != touches its left side where that looks like ``5!=120`` or ``n!=n*m!``."""
        if not isinstance(sign, Token) or sign != "!=":
            return False
        are_numbers = _kind(left) == _kind(right) == "NUMBER"
        touches = not self.text[: sign.start_pos][-1].isspace()
        return touches and (are_numbers or _FACTORIALS.search(self.text) is not None)

    def member(self, members: Node, interval: Sequence[Node], depth: int) -> list[Comparison]:
        """``x in (0, 1]``, in which an infinite end says nothing."""
        opening, first, _, second, closing = interval
        low, high = self.ends(first, second, depth)
        if low is MINUS_INFINITY and high is INFINITY:
            self.refuse("every variable is real, so leave this interval out", first)
        found = []
        for term in (self.term(item, depth) for item in _items(members)):
            if low is not MINUS_INFINITY:
                found.append(Comparison(low, "<" if opening == "(" else "<=", term))
            if high is not INFINITY:
                found.append(Comparison(term, "<" if closing == ")" else "<=", high))
        return found

    def is_infinity(self, node: Node) -> bool:
        return node == "∞" or (node == "oo" and node not in (*self.declared, *self.indices))

    def ends(self, first: Node, second: Node, depth: int) -> tuple[Term, Term]:
        negated = isinstance(first, Tree) and first.data == "negative" and first.children[1]
        low = MINUS_INFINITY if negated and self.is_infinity(negated) else self.term(first, depth)
        return low, INFINITY if self.is_infinity(second) else self.term(second, depth)

    def term(self, node: Node, depth: int = 1) -> Term:
        _check_depth(depth)
        if isinstance(node, Token):
            return self.name(node) if node.type in ("NAME", "INFINITY") else self.number(node)
        parts = list(node.children)
        match node.data:
            case "bars" | "root" | "factorial":
                op = {"bars": "abs", "root": "sqrt"}.get(node.data, "factorial")
                return apply(op, self.term(parts[0], depth + 1))
            case "negative":
                return -self.term(parts[1], depth + 1)
            case "scaled":
                return self.term(parts[0], depth + 1) * self.term(parts[1], depth + 1)
            case "raised":
                digits = str(parts[1]).translate(str.maketrans(f"⁻{SUPERSCRIPTS}", "-0123456789"))
                exponent = number(int(Decimal(digits)))
                return self.power(self.term(parts[0], depth + 1), exponent, node)
            case "binary":
                left, right = (self.term(part, depth + 1) for part in parts[::2])
                op = _OPERATORS[_kind(parts[1])]
                return self.power(left, right, parts[1]) if op == "^" else apply(op, left, right)
            case "call":
                return self.call(parts[0], _items(parts[1]), depth)
            case "items":
                self.refuse("expected one term, not a list", parts[1])
        return self.refuse("expected a term, not a comparison", node)

    def power(self, base: Term, exponent: Term, place: Node) -> Term:
        if _is_huge(exponent):
            self.refuse(f"an exponent is beyond {MAX_EXPONENT:.0e}", place, LimitError)
        return base**exponent

    def number(self, token: Token) -> Term:
        digits, _, shift = token.lower().partition("e")
        if len(shift) > 9 or len(digits.lstrip("0")) + abs(int(shift or 0)) > MAX_DIGITS:
            self.refuse(f"a number passes {MAX_DIGITS} digits", token, LimitError)
        if re.match("0[0-9]", token):  # As in min(x, 1,000), which would be min(x, 1, 0).
            self.refuse("a number starts with 0 (write numbers without commas)", token)
        return decimal(Fraction(Decimal(str(token))))

    def name(self, token: Token) -> Term:
        declared = token not in _CONSTANTS if self.names is None else token in self.names
        declared = token != "∞" and (declared or token in self.indices)
        if token in _RESERVED or (not declared and token in (*self.functions, *_ARITIES)):
            self.refuse(f"{token} needs its argument in brackets", token)
        if declared:
            return variable(str(token))
        if token in _CONSTANTS:
            return apply(_CONSTANTS[token])
        if self.is_infinity(token):
            self.refuse(_MISPLACED_INFINITY, token)
        return self.refuse(f"{str(token)[:40]!r} is not a declared variable", token)

    def call(self, token: Node, nodes: list[Node], depth: int) -> Term:
        name, depth = str(token), depth + max(1, len(nodes) - 1)
        if name in self.functions:
            args = [self.term(node, depth) for node in nodes]
            try:
                return self.functions[name](args)
            except InputError as error:
                self.refuse(str(error), token, type(error))
        if name in self.declared or name in self.indices:
            self.refuse(f"{name[:40]!r} is not a function here (write * for a product)", token)
        if name in BINDERS:
            return self.binder(token, nodes, depth)
        if name == "indicator" and not nodes[1:]:
            return self.condition(nodes[0], depth).indicator
        name, args = _ALIASES.get(name, name), [self.term(node, depth) for node in nodes]
        if name == "converges" and not args[1:] and args[0].op in BINDERS:
            return apply(name, *args[0].args, leaf=args[0].leaf)
        if name in ("min", "max"):
            if len(args) < 2:
                self.refuse(f"{name} takes two or more arguments", token)
            return reduce(lambda a, b: apply(name, a, b), args)
        if name not in _ARITIES:
            close = get_close_matches(name, [*_ARITIES, *BINDERS, *self.functions], 1, 0.7)
            hint = f"did you mean {close[0]}?" if close else "write * for a product"
            self.refuse(f"{name[:40]!r} is not a function ({hint})", token)
        if len(args) != _ARITIES[name]:
            wanted = "one argument" if _ARITIES[name] == 1 else "two arguments"
            self.refuse(f"{token} takes {wanted}", token)
        if name in _LOG_BASES:
            return apply("log", *args) / apply("log", number(_LOG_BASES[name]))
        return apply(name, *args)

    def binder(self, token: Node, nodes: list[Node], depth: int) -> Term:
        if len(nodes) != 4 or _kind(nodes[1]) != "NAME" or nodes[1] in (*_CONSTANTS, *_RESERVED):
            self.refuse(f"{token} takes a term, the name of its index, and two ends", token)
        low, high = self.ends(nodes[2], nodes[3], depth)
        self.indices.append(str(nodes[1]))
        body = self.term(nodes[0], depth)
        if body.size > MAX_BODY_SIZE:
            self.refuse(f"a body has more than {MAX_BODY_SIZE:,} operations", token, LimitError)
        if any(p.op == "unknown" and nodes[1] in p.variables for p in subterms([body])):
            self.refuse("an unknown function cannot be summed or integrated", token)
        return bind(str(token), body, self.indices.pop(), low, high)


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"a formula nests more than {MAX_DEPTH} operations")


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
    if len(name) > 64 or not re.fullmatch(NAME, name):
        raise InputError(f"{name[:70]!r} is not a name: use up to 64 letters, digits and _")
    if name in _RESERVED:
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
    return reader.term(reader.tree)


def parse_comparisons(
    text: str, names: Container[str] | None = None, *, functions: Functions | None = None
) -> tuple[Comparison, ...]:
    """Read a formula as the comparisons that must all hold. Otherwise like `parse_term`.

    >>> [str(link) for link in parse_comparisons("0 < x ≤ 1")]
    ['0 < x', 'x <= 1']
    >>> parse_comparisons("x, y >= 0 and not x in (1, 2]")
    (<x >= 0>, <y >= 0>, <1 >= x or x > 2>)
    """
    reader = _Reader(text, names, functions)
    items = tuple(reader.formula(reader.tree))
    if names is None and any("oo" in item.variables for item in items):
        raise InputError(_MISPLACED_INFINITY)
    return items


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
