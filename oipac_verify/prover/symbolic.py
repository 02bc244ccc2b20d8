"""Terms as sympy expressions, and back. Only trees are walked: no text is ever evaluated."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from oipac_verify.errors import InputError
from oipac_verify.kernel.syntax import check_name
from oipac_verify.kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    RELATIONS,
    Comparison,
    Term,
    apply,
    bind,
    joined,
    number,
    variable,
)

__all__ = ["comparison_from_sympy", "declarations", "from_sympy", "to_sympy"]

_SAME_NAME = "log exp floor sin cos tan asin acos atan sinh cosh tanh atanh erf erfc gamma"
_FUNCTIONS: Mapping[str, Any] = {
    **{name: getattr(sympy, name) for name in (*_SAME_NAME.split(), "factorial", "binomial")},
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_FOLDED = {sympy.Add: "+", sympy.Mul: "*", sympy.Min: "min", sympy.Max: "max"}
_BINDERS = {sympy.Sum: "sum", sympy.Product: "prod", sympy.Integral: "integral"}
_ONE_NAME = "two different symbols or constants have one name; rename one of them"
_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_OPERATIONS: Mapping[str, Callable[..., Any]] = {
    **_FUNCTIONS,
    **{op: function for function, op in _FOLDED.items()},
    "-": lambda a, b: a - b,
    "/": lambda a, b: a / b,
    "^": sympy.Pow,
    "neg": lambda a: -a,
    "sqrt": sympy.sqrt,
    "pi": lambda: sympy.pi,
    "e": lambda: sympy.E,
}


def to_sympy(term: Term, symbols: Mapping[str, Any]) -> Any:
    """The term over `symbols`. Raises InputError at an operation that is not translated."""
    if term.rational is not None:
        return sympy.Rational(term.rational.numerator, term.rational.denominator)
    if term.op == "variable":
        return symbols[term.name]
    if term.op not in _OPERATIONS:
        raise InputError(f"{term.op} has no counterpart in sympy")
    return _OPERATIONS[term.op](*(to_sympy(arg, symbols) for arg in term.args))


def _product(expression: Any) -> Term:
    """A product as people write it, with one sign and one division."""
    if expression.args[0].is_Number and expression.args[0].is_negative:
        rest = (
            expression.args[1:]
            if expression.args[0] == -1
            else (-expression.args[0], *expression.args[1:])
        )
        return -from_sympy(sympy.Mul(*rest, evaluate=False))
    above, below = [], []
    for factor in expression.args:
        if factor.is_Pow and factor.exp == -1:
            below.append(from_sympy(factor.base))
        else:
            above.append(from_sympy(factor))
    return reduce(Term.__truediv__, below, reduce(Term.__mul__, above) if above else ONE)


def _binder(expression: Any) -> Term:
    body = from_sympy(expression.function)
    for index, *ends in expression.limits:
        if len(ends) != 2:
            raise InputError(f"give both ends for {index} in {expression}")
        low = MINUS_INFINITY if ends[0] == -sympy.oo else from_sympy(ends[0])
        high = INFINITY if ends[1] == sympy.oo else from_sympy(ends[1])
        if any(
            other != index and other.name == index.name for other in expression.atoms(sympy.Symbol)
        ):
            raise InputError(_ONE_NAME)
        body = bind(_BINDERS[expression.func], body, from_sympy(index).name, low, high)
    return body


def from_sympy(expression: Any) -> Term:
    """The term for an expression. Raises InputError at one that the claim language lacks.

    A float stands for the shortest decimal that gives it, so 0.1 is one tenth.

    >>> x = sympy.Symbol("x")
    >>> from_sympy(sympy.sqrt(x) - 0.1 / x)
    <sqrt(x) - 1/10/x>
    """
    function, args = expression.func, expression.args
    if expression.is_Rational:
        return number(Fraction(int(expression.p), int(expression.q)))
    if expression.is_Float and math.isfinite(float(expression)):
        is_double = expression == sympy.Float(float(expression))
        return number(Fraction(repr(float(expression)) if is_double else str(expression)))
    if expression.is_Symbol:
        check_name(expression.name)
        return variable(expression.name)
    if expression in (sympy.pi, sympy.E):
        return apply("pi" if expression == sympy.pi else "e")
    if function is sympy.Mul:
        return _product(expression)
    if function in _BINDERS:
        return _binder(expression)
    if function is sympy.Add:
        terms = map(from_sympy, args)
        return reduce(lambda a, b: a - b.args[0] if b.op == "neg" else a + b, terms)
    if function in _FOLDED:
        return reduce(lambda a, b: apply(_FOLDED[function], a, b), map(from_sympy, args))
    if function is sympy.Pow:
        base, exponent = map(from_sympy, args)
        return apply("sqrt", base) if args[1] == sympy.S.Half else base**exponent
    if function is sympy.polygamma and args[0] == 0:
        return apply("digamma", from_sympy(args[1]))
    if function is sympy.LambertW and len(args) == 1:
        return apply("lambertw", from_sympy(args[0]))
    if function in _NAMES and len(args) == 1 + (function is sympy.binomial):
        return apply(_NAMES[function], *map(from_sympy, args))
    raise InputError(f"the claim language has nothing for sympy's {str(expression)[:80]}")


def comparison_from_sympy(expression: Any) -> Comparison:
    """The comparison for a relation, or for And, Or or Not of some. Raises as `from_sympy`."""
    if expression.func is sympy.Not:
        return comparison_from_sympy(expression.args[0]).negated()
    if expression.func in (sympy.And, sympy.Or):
        connective = "and" if expression.func is sympy.And else "or"
        return joined(connective, map(comparison_from_sympy, expression.args))
    for relation in RELATIONS:
        if getattr(expression, "rel_op", None) == relation:
            return Comparison(from_sympy(expression.lhs), relation, from_sympy(expression.rhs))
    raise InputError(f"expected a comparison, but sympy gave {str(expression)[:80]}")


def declarations(expressions: Iterable[Any]) -> tuple[dict[str, str], list[str]]:
    """The sort of each symbol, and as assumptions the signs that sympy knows for them."""
    expressions = list(expressions)
    symbols = sorted({s for item in expressions for s in item.free_symbols}, key=str)
    sorts = {symbol.name: "integer" if symbol.is_integer else "real" for symbol in symbols}
    constants = {"e": sympy.E, "pi": sympy.pi, "π": sympy.pi}
    hidden = (constants[name] for name in sorts.keys() & constants.keys())
    if len(sorts) < len(symbols) or any(item.has(c) for c in hidden for item in expressions):
        raise InputError(_ONE_NAME)
    return sorts, [sign for symbol in symbols for sign in _sign_of(symbol)]


def _sign_of(symbol: Any) -> list[str]:
    """The symbol's sign as an assumption, if it has one.

    If sympy knows more, such as that it is even, a counterexample could break that, so we refuse.
    """
    facts = symbol.assumptions0
    signs = [fact for fact in _SIGNS if facts.get(fact)][:1]
    kept = dict.fromkeys(("integer" if symbol.is_integer else "real", *signs), True)
    if facts.items() - sympy.Symbol(symbol.name, **kept).assumptions0.items():
        raise InputError(
            f"sympy knows more of {symbol.name} than its sign and whether it is an integer; "
            "use a plain symbol, and give the rest as assumptions"
        )
    return [f"{symbol.name} {_SIGNS[fact]} 0" for fact in signs]
