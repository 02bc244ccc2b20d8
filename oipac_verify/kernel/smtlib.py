"""A sequent as a standard SMT-LIB script that is unsatisfiable only if the sequent holds.

Take a point that violates the sequent; every term is defined there. Give each symbol the value
of the term it names. Every assertion is then true, so the script is satisfiable. Solvers' own
division and powers are never used, as they give x/0 and 0^0 arbitrary values.
"""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.terms import RELATIONS, Comparison, Relation, Term, joined
from oipac_verify.runtime.settings import working_precision

__all__ = ["DEFAULT_BITS", "DEFINITIONS", "FACTS", "Encoding", "comparison", "numeral", "script"]

#: The precision of the enclosures given for closed terms such as log(2).
DEFAULT_BITS = 48
_MAX_POWER = 200
_MAX_ROOT = 12


def comparison(left: str, relation: Relation, right: str) -> str:
    """A comparison of two SMT-LIB terms."""
    symbol = {"==": "=", "!=": "distinct"}.get(relation, relation)
    return f"({symbol} {left} {right})"


#: The value of a term with arguments a and b.
DEFINITIONS: dict[str, str] = {
    "+": "(+ {a} {b})",
    "-": "(- {a} {b})",
    "*": "(* {a} {b})",
    "neg": "(- {a})",
    "abs": "(ite (< {a} 0.0) (- {a}) {a})",
    "min": "(ite (< {a} {b}) {a} {b})",
    "max": "(ite (< {a} {b}) {b} {a})",
    **{op: f"(ite ({op} (> {{a}} 0.0) (> {{b}} 0.0)) 1.0 0.0)" for op in ("and", "or")},
    **{str(op): f"(ite {comparison('{a}', op, '{b}')} 1.0 0.0)" for op in RELATIONS},
}
#: What is said of a term t with arguments a and b, when the solver knows no more about it.
FACTS = {
    "floor": ["(<= {t} {a})", "(< {a} (+ {t} 1.0))"],
    "ceil": ["(>= {t} {a})", "(> {a} (- {t} 1.0))"],
    "exp": ["(> {t} 0.0)"],
    "log": ["(> {a} 0.0)"],
    "^": ["(=> (> {a} 0.0) (> {t} 0.0))", "(=> (= {a} 0.0) (= {t} (ite (= {b} 0.0) 1.0 0.0)))"],
}
# With `facts`: the tangents exp(a) >= 1 + a and exp(-a) >= 1 - a, which touch only at a = 0,
# the same two for log, and the values of a power at 0 and 1.
_FURTHER_FACTS = {
    "exp": ["(ite (= {a} 0.0) (= {t} 1.0) (and (> {t} (+ 1.0 {a})) (< (* {t} (- 1.0 {a})) 1.0)))"],
    "log": ["(ite (= {a} 1.0) (= {t} 0.0) (and (< {t} (- {a} 1.0)) (> (* {a} {t}) (- {a} 1.0))))"],
    "^": ["(=> (or (= {a} 1.0) (= {b} 0.0)) (= {t} 1.0))", "(=> (= {b} 1.0) (= {t} {a}))"],
}


def script(logic: str, commands: Sequence[str]) -> str:
    """A whole script around some declarations and assertions."""
    return "\n".join([f"(set-logic {logic})", *commands, "(check-sat)", ""])


def numeral(value: Fraction) -> str:
    """A rational as a constant of sort Real."""
    top, bottom = (f"{Decimal(part):f}.0" for part in (abs(value.numerator), value.denominator))
    text = top if value.denominator == 1 else f"(/ {top} {bottom})"
    return f"(- {text})" if value < 0 else text


def _product(factor: str, count: int) -> str:
    return "1.0" if count == 0 else factor if count == 1 else f"(* {' '.join([factor] * count)})"


def _same_order(a: str, b: str, c: str, d: str) -> str:
    return f"(and (= (< {a} {b}) (< {c} {d})) (= (= {a} {b}) (= {c} {d})))"


class Encoding:
    """The `script` for a sequent, and the `symbols` that stand for its variables.

    Without `integers`, integer variables, floors and ceilings range over the reals, though a
    positive integer is still at least 1. `facts` adds tangents of exp and log, and monotonicity.
    `is_exact` says that nothing was relaxed, so that a model is a point of the sequent.
    """

    def __init__(
        self,
        sequent: Sequent,
        *,
        integers: bool = False,
        facts: bool = False,
        bits: int = DEFAULT_BITS,
    ) -> None:
        self._sequent, self._integers, self._facts, self._bits = sequent, integers, facts, bits
        self._lines: list[str] = []
        self._names: dict[Term, str] = {}
        self._graph: list[tuple[str, str]] = []
        self._calls: list[Term] = []
        self._logic = "QF_NRA"
        self.symbols: dict[str, str] = {}
        self.is_exact = True
        claims = [*map(self._formula, sequent.hypotheses), self._formula(sequent.goal.negated())]
        self._describe_calls()
        # Each pair (x, y) in the graph has y = exp(x), and exp is strictly increasing.
        for (x1, y1), (x2, y2) in combinations(self._graph, 2):
            self._state(_same_order(x1, x2, y1, y2))
        self._state(*claims)
        self.script = script(self._logic, self._lines)

    def _describe_calls(self) -> None:
        """State what the table says of each special function. That may add calls to the list."""
        for position, call in enumerate(self._calls):
            function = FUNCTIONS[call.op]
            known = [item for fact in function.facts for item in comparisons_at(fact, *call.args)]
            for other in self._calls[: position * self._facts]:
                if other.op == call.op:
                    pairs = zip(call.args, other.args, strict=True)
                    apart = (Comparison(a, "!=", b) for a, b in pairs)
                    known.append(joined("or", [*apart, Comparison(call, "==", other)]))
                    known += comparisons_at(function.order, call.args[0], other.args[0])
                    known += comparisons_at(function.order, other.args[0], call.args[0])
            self._state(*map(self._formula, known))

    def _state(self, *formulas: str) -> None:
        self._lines += [f"(assert {formula})" for formula in formulas]

    def _declare(self, *, whole: bool = False) -> str:
        symbol = f"v{len(self._lines)}"
        self.is_exact &= self._integers or not whole
        if whole and self._integers:
            self._logic = "QF_NIRA"
            self._lines.append(f"(declare-const {symbol} Int)")
            return f"(to_real {symbol})"
        self._lines.append(f"(declare-const {symbol} Real)")
        return symbol

    def _define(self, text: str) -> str:
        symbol = f"t{len(self._lines)}"
        self._lines.append(f"(define-fun {symbol} () Real {text})")
        return symbol

    def _formula(self, item: Comparison) -> str:
        if item.connective:
            return f"({item.connective} {' '.join(map(self._formula, item.parts))})"
        if item.sign == ">" and self._sequent.is_whole(item.gap):
            return comparison(self._name(item.gap), ">=", "1.0")
        return comparison(self._name(item.left), item.relation, self._name(item.right))

    def _name(self, term: Term) -> str:
        if term not in self._names:
            self._names[term] = self._encode(term)
        return self._names[term]

    def _encode(self, term: Term) -> str:
        if term.rational is not None:
            return numeral(term.rational)
        if term.op == "variable":
            symbol = self._declare(whole=term.name in self._sequent.integers)
            self.symbols[term.name] = symbol.removeprefix("(to_real ").removesuffix(")")
            return symbol
        args = [self._name(arg) for arg in term.args]
        if term.op in DEFINITIONS:
            return self._define(DEFINITIONS[term.op].format(a=args[0], b=args[-1]))
        if term.op == "/":
            divisor = term.args[1].rational
            if divisor:
                return self._define(f"(* {numeral(1 / divisor)} {args[0]})")
            return self._quotient(*args)
        if term.op == "sqrt":
            return self._power(args[0], Fraction(1, 2))
        exponent = term.args[1].rational if term.op == "^" else None
        if exponent is None or exponent.denominator > _MAX_ROOT or abs(exponent) > _MAX_POWER:
            return self._abstract(term, args)
        return self._power(args[0], exponent)

    def _quotient(self, top: str, bottom: str) -> str:
        symbol = self._declare()
        self._state(f"(distinct {bottom} 0.0)", f"(= (* {symbol} {bottom}) {top})")
        return symbol

    def _power(self, base: str, exponent: Fraction) -> str:
        root = base
        if exponent.denominator > 1:
            root = self._declare()
            self._state(f"(>= {root} 0.0)", f"(= {_product(root, exponent.denominator)} {base})")
        power = self._define(_product(root, abs(exponent.numerator)))
        return self._quotient("1.0", power) if exponent < 0 else power

    def _abstract(self, term: Term, args: list[str]) -> str:
        """A new symbol for a term that polynomials cannot define, with what is known of it."""
        whole = term.op in ("floor", "ceil")
        symbol = self._declare(whole=whole)
        self.is_exact &= whole
        known = FACTS.get(term.op, [])
        if term.op in FUNCTIONS:
            self._calls.append(term)
        if not term.variables:
            if ends := _enclosure(term, self._bits):
                self._state(f"(<= {ends[0]} {symbol} {ends[1]})")
        elif self._facts:
            known = known + _FURTHER_FACTS.get(term.op, [])
        self._state(*(fact.format(t=symbol, a=args[0], b=args[-1]) for fact in known))
        if self._facts and term.op in ("exp", "e"):
            self._graph.append((args[0] if args else "1.0", symbol))
        elif self._facts and term.op == "log":
            self._graph.append((symbol, args[0]))
        return symbol


@lru_cache(maxsize=1_000)
def _enclosure(term: Term, bits: int) -> tuple[str, ...]:
    """Numerals below and above a closed term; none if it is extreme, as they would be too long."""
    from flint import arb

    from oipac_verify.kernel.balls import Program, to_fraction

    with working_precision(bits + 64):
        (ball,) = Program([term])({})
    if not (abs(ball) < arb(2) ** 4096 and (abs(ball) > arb(2) ** -4096 or ball.is_zero())):
        return ()
    with working_precision(bits):
        return tuple(numeral(to_fraction(end)) for end in (ball.lower(), ball.upper()))
