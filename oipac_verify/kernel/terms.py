"""Terms, comparisons and statements, kept exactly as they were typed.

Nothing here simplifies: ``x/x`` stays a division, because whether it is defined matters.
"""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, Literal, TypeAlias
from weakref import WeakValueDictionary

__all__ = [
    "BINDERS",
    "CONDITIONS",
    "INFINITY",
    "MAX_EXACT_BITS",
    "MINUS_INFINITY",
    "ONE",
    "RELATIONS",
    "ZERO",
    "Binding",
    "Comparison",
    "Declared",
    "Relation",
    "Sort",
    "Statement",
    "Term",
    "all_of",
    "apply",
    "bind",
    "decimal",
    "joined",
    "number",
    "subterms",
    "variable",
]

#: A power whose exact value needs more bits than this is left to ball arithmetic.
MAX_EXACT_BITS = 100_000
_MAX_FACTORIAL = 5_000

Relation: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]
Sort: TypeAlias = Literal["real", "integer"]

RELATIONS: Mapping[Relation, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
#: The operations whose value is 1 where they hold, and 0 elsewhere.
CONDITIONS = frozenset({*RELATIONS, "and", "or"})
BINDERS = ("sum", "prod", "integral")
_NEGATION: Mapping[Relation, Relation] = {
    "<": ">=",
    "<=": ">",
    "==": "!=",
    "!=": "==",
    ">=": "<",
    ">": "<=",
}


def _exact_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    if exponent.denominator != 1 or (base == 0 and exponent < 0):
        return None
    bits = max(abs(base.numerator), base.denominator).bit_length()
    return base**exponent.numerator if bits * abs(exponent) <= MAX_EXACT_BITS else None


def _counting(function: Callable[..., int]) -> Callable[..., Fraction | None]:
    def exact(*args: Fraction) -> Fraction | None:
        small = all(arg.denominator == 1 and 0 <= arg <= _MAX_FACTORIAL for arg in args)
        return Fraction(function(*map(int, args))) if small else None

    return exact


_EXACT: Mapping[str, Callable[..., Fraction | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else None,
    "^": _exact_power,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": lambda a: Fraction(a // 1),
    "ceil": lambda a: Fraction(-(-a // 1)),
    "factorial": _counting(math.factorial),
    "binomial": _counting(math.comb),
    "gamma": lambda a: _EXACT["factorial"](a - 1),
}


@dataclass(frozen=True)
class Binding:
    """The body of a sum, product or integral, which is its `kind`.

    In `template`, the variable ``#0`` is the index, and ``#1``, ``#2``, ... are the largest parts
    of the body that lack it. Those parts are arguments of the term, after its two ends. So code
    that walks or replaces subterms never meets the index, and cannot capture it.
    """

    kind: str
    index: str
    template: Term


@dataclass(frozen=True)
class Declared:
    """An unknown function of one argument, of which only `shapes` such as convex are known."""

    name: str
    shapes: tuple[str, ...]

    @property
    def kind(self) -> str:
        """What is known of it, in words."""
        return " ".join((*self.shapes, "function"))


_Leaf: TypeAlias = Fraction | str | Binding | Declared | None


class _Frozen:
    """Immutable, yet no dataclass: msgspec then leaves it to our hooks, which write text."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class Term(_Frozen):
    """A real-valued term. Build one with `number`, `variable`, `apply` or ``+ - * / **``.

    Equal terms are one object, so comparing and hashing cost nothing. `op` is ``number``
    (a non-negative decimal), ``variable``, ``pi``, ``e``, ``neg``, one of ``+ - * / ^``, a
    function's name, or one of `CONDITIONS`. With a `Binding` as its `leaf`, it is one of
    `BINDERS` or ``converges``, and with a `Declared` it is ``unknown``.

    >>> x = variable("x")
    >>> (x / x + 1).variables
    frozenset({'x'})
    >>> (number(1) / 3 + 1).rational
    Fraction(4, 3)
    """

    op: str
    args: tuple[Term, ...]
    leaf: _Leaf
    variables: frozenset[str]
    depth: int
    size: int

    def __init__(self, op: str, args: tuple[Term, ...], leaf: _Leaf) -> None:
        names = frozenset([leaf] if isinstance(leaf, str) else [])
        parts = (*args, leaf.template) if isinstance(leaf, Binding) else args
        vars(self).update(
            op=op,
            args=args,
            leaf=leaf,
            variables=names.union(*(arg.variables for arg in args)),
            depth=1 + max((part.depth for part in parts), default=0),
            size=1 + sum(part.size for part in parts),
        )

    @property
    def name(self) -> str:
        """The name of a variable."""
        return str(self.leaf)

    @property
    def binding(self) -> Binding:
        """The `Binding` of a sum, product or integral."""
        if not isinstance(self.leaf, Binding):
            raise TypeError(f"{self} has no index")
        return self.leaf

    def body(self, at: Term) -> Term:
        """The body of a sum, product or integral, with `at` for its index."""
        values = {f"#{position}": arg for position, arg in enumerate((at, *self.args[2:]))}
        return self.binding.template.substitute(values)

    def with_args(self, args: Iterable[Term]) -> Term:
        """The same operation on other arguments."""
        return apply(self.op, *args, leaf=self.leaf)

    @cached_property
    def rational(self) -> Fraction | None:
        """The value, if exact arithmetic gives one; then every subterm is defined."""
        if isinstance(self.leaf, Fraction):
            return self.leaf
        if self.variables or self.op not in _EXACT:
            return None
        values = [arg.rational for arg in self.args]
        value = None if None in values else _EXACT[self.op](*values)
        if value is None or (abs(value.numerator) | value.denominator) >> 2 * MAX_EXACT_BITS:
            return None
        return value

    def substitute(self, values: Mapping[str, Term]) -> Term:
        """Replace variables by terms, all at once."""
        return self.replace({variable(name): value for name, value in values.items()})

    def replace(self, replacements: Mapping[Term, Term]) -> Term:
        """Replace subterms, outermost first and all at once."""
        done = dict(replacements)

        def visit(term: Term) -> Term:
            if term not in done:
                done[term] = term.with_args(map(visit, term.args)) if term.args else term
            return done[term]

        return visit(self)

    def __add__(self, other: Term | Fraction | int) -> Term:
        return apply("+", self, _lift(other))

    def __sub__(self, other: Term | Fraction | int) -> Term:
        return apply("-", self, _lift(other))

    def __mul__(self, other: Term | Fraction | int) -> Term:
        return apply("*", self, _lift(other))

    def __truediv__(self, other: Term | Fraction | int) -> Term:
        return apply("/", self, _lift(other))

    def __pow__(self, other: Term | Fraction | int) -> Term:
        return apply("^", self, _lift(other))

    def __neg__(self) -> Term:
        return apply("neg", self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _intern, (self.op, self.args, self.leaf)

    def __str__(self) -> str:
        from oipac_verify.kernel.printing import to_text

        return to_text(self)

    def __repr__(self) -> str:
        return f"<{self}>"


_TERMS: WeakValueDictionary[object, Term] = WeakValueDictionary()
# Its setdefault is not atomic, and substitution would miss a second copy of a variable.
_INTERNING = threading.RLock()


def _intern(op: str, args: tuple[Term, ...], leaf: _Leaf) -> Term:
    key = (op, args, leaf)
    if term := _TERMS.get(key):
        return term
    with _INTERNING:
        return _TERMS.setdefault(key, Term(*key))


def apply(op: str, *args: Term, leaf: _Leaf = None) -> Term:
    """Apply an operator or function to terms; with none, make ``pi`` or ``e``."""
    # An index gains primes until it differs from the variables printed beside it.
    while isinstance(leaf, Binding) and any(leaf.index in arg.variables for arg in args[2:]):
        leaf = Binding(leaf.kind, leaf.index + "'", leaf.template)
    return _intern(op, args, leaf)


def bind(kind: str, body: Term, index: str, low: Term, high: Term) -> Term:
    """The sum, product or integral of `body`, as the variable `index` runs from `low` to `high`.

    >>> x, i = variable("x"), variable("i")
    >>> bind("sum", x**i, "i", ZERO, INFINITY).substitute({"x": i})
    <sum(i^i', i', 0, oo)>
    """
    args = [low, high]

    def visit(term: Term) -> Term:
        if index in term.variables:
            return term.with_args(map(visit, term.args)) if term.args else variable("#0")
        args.append(term)
        return variable(f"#{len(args) - 2}")

    template = visit(body)
    return apply(kind, *args, leaf=Binding(kind, index, template))


def variable(name: str) -> Term:
    """The variable of this name."""
    return _intern("variable", (), name)


def decimal(value: Fraction) -> Term:
    """The literal for `value`, which must be a non-negative finite decimal."""
    return _intern("number", (), value)


def number(value: Fraction | int) -> Term:
    """A rational number, as ``n``, ``-n``, ``p/q`` or ``-p/q``."""
    top = decimal(Fraction(abs(value.numerator)))
    top = -top if value < 0 else top
    return top if value.denominator == 1 else top / value.denominator


def _lift(value: Term | Fraction | int) -> Term:
    return value if isinstance(value, Term) else number(value)


ZERO = number(0)
ONE = number(1)
#: These are no numbers, and stand only as ends of sums, products and integrals.
INFINITY, MINUS_INFINITY = apply("oo"), apply("-oo")


def subterms(terms: Iterable[Term]) -> Iterator[Term]:
    """Each distinct subterm once, arguments before the term that holds them."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for arg in term.args:
                yield from visit(arg)
            yield term

    for term in terms:
        yield from visit(term)


class Comparison(_Frozen):
    """Two terms and the relation claimed between them.

    Comparisons joined by ``and`` or ``or`` are one too: it says that their `indicator` is > 0.
    """

    left: Term
    relation: Relation
    right: Term

    def __init__(self, left: Term, relation: Relation, right: Term) -> None:
        vars(self).update(left=left, relation=relation, right=right)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Comparison) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.left, self.relation, self.right))

    @property
    def gap(self) -> Term:
        """The side claimed to be larger minus the other; for ``==`` and ``!=``, left - right."""
        large, small = self.sides[::-1] if self.relation[0] == "<" else self.sides
        return large if small is ZERO else large - small

    @property
    def sign(self) -> Relation:
        """The relation claimed between `gap` and zero: ``>``, ``>=``, ``==`` or ``!=``."""
        return ">" if self.relation == "<" else ">=" if self.relation == "<=" else self.relation

    @property
    def sides(self) -> tuple[Term, Term]:
        """The left and the right term."""
        return self.left, self.right

    @property
    def variables(self) -> frozenset[str]:
        """The names of the variables that occur."""
        return self.left.variables | self.right.variables

    @property
    def connective(self) -> str | None:
        """``and`` or ``or``, if the comparison is `joined` from its `parts`."""
        joins = self.left.op in ("and", "or") and self.relation == ">" and self.right is ZERO
        return self.left.op if joins else None

    @property
    def parts(self) -> tuple[Comparison, ...]:
        """The two comparisons that the `connective` joins."""
        return tuple(map(Comparison.of, self.left.args))

    @property
    def indicator(self) -> Term:
        """The term that is 1 where the comparison holds, and 0 where it fails."""
        return self.left if self.connective else apply(self.relation, self.left, self.right)

    @staticmethod
    def of(indicator: Term) -> Comparison:
        """The comparison that has this `indicator`."""
        for relation in RELATIONS:
            if indicator.op == relation:
                return Comparison(indicator.args[0], relation, indicator.args[1])
        return Comparison(indicator, ">", ZERO)

    def negated(self) -> Comparison:
        """The comparison that holds exactly where this one is defined and false."""
        if self.connective:
            dual = "or" if self.connective == "and" else "and"
            return joined(dual, (part.negated() for part in self.parts))
        return Comparison(self.left, _NEGATION[self.relation], self.right)

    def substitute(self, values: Mapping[str, Term]) -> Comparison:
        """Replace variables by terms, all at once."""
        left, right = (side.substitute(values) for side in self.sides)
        return Comparison(left, self.relation, right)

    def replace(self, replacements: Mapping[Term, Term]) -> Comparison:
        """Replace subterms, outermost first and all at once."""
        left, right = (side.replace(replacements) for side in self.sides)
        return Comparison(left, self.relation, right)

    def bracketed(self) -> str:
        """The text, in brackets if it has a connective, to stand beside other comparisons."""
        return f"({self})" if self.connective else str(self)

    def __str__(self) -> str:
        if self.connective:
            first, second = self.parts
            start = str(first) if first.connective == self.connective else first.bracketed()
            return f"{start} {self.connective} {second.bracketed()}"
        return f"{self.left} {self.relation} {self.right}"

    def __repr__(self) -> str:
        return f"<{self}>"


def joined(connective: str, items: Iterable[Comparison]) -> Comparison:
    """One comparison that says that all of `items` hold (``and``), or that one does (``or``)."""
    indicators = (item.indicator for item in items)
    return Comparison.of(reduce(lambda a, b: apply(connective, a, b), indicators))


def all_of(items: Sequence[Comparison]) -> str:
    """The text that says that every one of `items` holds."""
    return " and ".join(item.bracketed() if items[1:] else str(item) for item in items)


@dataclass(frozen=True)
class Statement:
    """For all values of `variables` that meet every assumption, every goal holds.

    There are several goals where ``and``, or a chain such as ``0 < x <= 1``, is to be shown.
    A proof may also use `facts`, which the caller must have shown to be defined and true wherever
    the assumptions hold.
    """

    variables: tuple[tuple[str, Sort], ...]
    assumptions: tuple[Comparison, ...]
    goals: tuple[Comparison, ...]
    facts: tuple[Comparison, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the variables, in the order declared."""
        return tuple(name for name, _ in self.variables)

    @property
    def integers(self) -> frozenset[str]:
        """The names of the integer variables."""
        return frozenset(name for name, sort in self.variables if sort == "integer")

    @property
    def unknown_values(self) -> list[Term]:
        """Each use of an unknown function, innermost first."""
        items = (*self.assumptions, *self.goals, *self.facts)
        return [
            t for t in subterms(side for item in items for side in item.sides) if t.op == "unknown"
        ]

    @property
    def functions(self) -> list[Declared]:
        """The unknown functions that occur."""
        leaves = dict.fromkeys(term.leaf for term in self.unknown_values)
        return [leaf for leaf in leaves if isinstance(leaf, Declared)]

    def substitute(self, values: Mapping[str, Term]) -> Statement:
        """Replace variables by terms, and drop their declarations."""
        return Statement(
            tuple(item for item in self.variables if item[0] not in values),
            tuple(item.substitute(values) for item in self.assumptions),
            tuple(item.substitute(values) for item in self.goals),
            tuple(item.substitute(values) for item in self.facts),
        )

    def __str__(self) -> str:
        goals, given = all_of(self.goals), all_of(self.assumptions)
        scope = "".join(f"for every {f.kind} {f.name}, " for f in self.functions)
        return scope + (f"if {given}, then {goals}" if given else goals)
