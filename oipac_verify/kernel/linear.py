"""A sequent in linear arithmetic: terms are multiplied out, and each product becomes a symbol.

At a point that violates the sequent, give each symbol the value of its product. Every assertion
is then true. Cancelling a/a is safe, as every term is defined there.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.smtlib import DEFINITIONS, FACTS, comparison, numeral, script
from oipac_verify.kernel.terms import CONDITIONS, Comparison, Term

__all__ = ["linear_script"]

_Product: TypeAlias = tuple[tuple[str, int], ...]
_Sum: TypeAlias = dict[_Product, Fraction]

_MAX_PRODUCTS = 2_000
_SAME_SIGN = "(= (> {t} 0.0) (> {a} 0.0))"
_KNOWN = {
    **FACTS,
    **{op: [f"(= {{t}} {DEFINITIONS[op]})"] for op in ("abs", "min", "max", *CONDITIONS)},
    "sqrt": ["(>= {t} 0.0)", _SAME_SIGN],
    "reciprocal": [_SAME_SIGN],
}


def _collected(parts: Iterable[tuple[_Product, Fraction]]) -> _Sum:
    total: _Sum = defaultdict(Fraction)
    for product, coefficient in parts:
        total[product] += coefficient
    return {product: coefficient for product, coefficient in total.items() if coefficient}


def _merged(a: _Product, b: _Product) -> _Product:
    powers = Counter(dict(a))
    powers.update(dict(b))
    return tuple(sorted(item for item in powers.items() if item[1]))


def _times(a: _Sum, b: _Sum) -> _Sum:
    if len(a) * len(b) > _MAX_PRODUCTS:
        raise UndecidedError("a term has too many products to multiply out")
    return _collected((_merged(p, q), c * d) for p, c in a.items() for q, d in b.items())


class _Expansion:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._symbols: dict[object, str] = {}
        self._sums: dict[Term, _Sum] = {}

    def formula(self, item: Comparison) -> str:
        return comparison(self._text(self._sum(item.gap)), item.sign, "0.0")

    def _symbol(self, key: object, facts: Sequence[str], **args: str) -> str:
        if key not in self._symbols:
            name = self._symbols[key] = f"v{len(self._symbols)}"
            self.lines.append(f"(declare-const {name} Real)")
            self.lines += [f"(assert {fact.format(t=name, **args)})" for fact in facts]
        return self._symbols[key]

    def _atom(self, op: str, *sums: _Sum, leaf: object = None) -> _Sum:
        args = [self._text(item) for item in sums] or [""]
        name = self._symbol((op, leaf, *args), _KNOWN.get(op, []), a=args[0], b=args[-1])
        return {((name, 1),): Fraction(1)}

    def _summand(self, product: _Product, coefficient: Fraction) -> str:
        if not product:
            return numeral(coefficient)
        symbol = product[0][0]
        if product != ((symbol, 1),):
            positive = " ".join(f"(> {atom} 0.0)" for atom, _ in product)
            odd = " ".join(f"(>= {atom} 0.0)" if power % 2 else "true" for atom, power in product)
            signs = [f"(=> {positive} (> {{t}} 0.0))", f"(=> {odd} (>= {{t}} 0.0))"]
            symbol = self._symbol(product, signs)
        return symbol if coefficient == 1 else f"(* {numeral(coefficient)} {symbol})"

    def _text(self, total: _Sum) -> str:
        parts = [self._summand(*item) for item in sorted(total.items())] or ["0.0"]
        return f"(+ {' '.join(parts)})" if parts[1:] else parts[0]

    def _sum(self, term: Term) -> _Sum:
        if term not in self._sums:
            self._sums[term] = self._expand(term)
        return self._sums[term]

    def _expand(self, term: Term) -> _Sum:
        if term.rational is not None:
            return _collected([((), term.rational)])
        args = [self._sum(arg) for arg in term.args]
        match term.op:
            case "+":
                return _collected([*args[0].items(), *args[1].items()])
            case "-" | "neg":
                first = args[0].items() if term.op == "-" else ()
                return _collected([*first, *((p, -c) for p, c in args[-1].items())])
            case "*":
                return _times(*args)
            case "^" if term.args[1].rational == 2:
                return _times(args[0], args[0])
            case "/" if len(args[1]) == 1:
                ((product, coefficient),) = args[1].items()
                return _times(args[0], {tuple((a, -n) for a, n in product): 1 / coefficient})
            case "/":
                return _times(args[0], self._atom("reciprocal", args[1]))
        return self._atom(term.op, *args, leaf=term.leaf)


def linear_script(sequent: Sequent) -> str:
    """A QF_LRA script that is unsatisfiable only if the sequent holds."""
    expansion = _Expansion()
    claims = [
        *map(expansion.formula, sequent.hypotheses),
        f"(not {expansion.formula(sequent.goal)})",
    ]
    return script("QF_LRA", [*expansion.lines, *(f"(assert {claim})" for claim in claims)])
