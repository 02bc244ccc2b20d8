"""z3, cvc5 and sympy, each asked about a claim as directly as its interface allows."""

from collections.abc import Callable
from fractions import Fraction

import cvc5
import sympy
import z3

from oipac_verify.kernel.terms import RELATIONS, Comparison, Statement, Term

__all__ = ["ask"]

_SIDE_QUERY_SHARE = 0.1


def ask(peer: str, statement: Statement, seconds: float) -> str:
    """A peer's verdict."""
    if peer == "sympy":
        return _ask_sympy(statement)
    solve = _z3 if peer == "z3" else _cvc5
    encoding = _Encoding(statement, has_exp=peer == "cvc5")
    answer = solve(encoding.script(encoding.defined, f"(not {encoding.goal})"), seconds)
    if answer != "unsat":
        return "refuted" if answer == "sat" else "unknown"
    # Where these two stay open, the peer has the benefit of the doubt.
    undefined = solve(encoding.script(f"(not {encoding.defined})"), _SIDE_QUERY_SHARE * seconds)
    solvable = solve(encoding.script(), _SIDE_QUERY_SHARE * seconds)
    return "ill-posed" if undefined == "sat" or solvable == "unsat" else "proved"


def _z3(script: str, seconds: float) -> str:
    solver = z3.Solver()
    solver.set(timeout=round(1000 * seconds))
    solver.from_string(script)
    return str(solver.check())


def _cvc5(script: str, seconds: float) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(round(1000 * seconds)))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic ALL){script}", "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    answer = solver.checkSat()
    return "sat" if answer.isSat() else "unsat" if answer.isUnsat() else "unknown"


def _real(value: Fraction) -> str:
    text = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


class _Encoding:
    """SMT-LIB with roots as polynomial equations, and the solver's own exponential and pi."""

    def __init__(self, statement: Statement, *, has_exp: bool) -> None:
        self._has_exp = has_exp
        self._lines: list[str] = []
        self._conditions: list[str] = []
        self._terms: dict[Term, str] = {}
        self._variables = {}
        for index, (name, sort) in enumerate(statement.variables):
            whole = sort == "integer"
            self._lines.append(f"(declare-const v{index} {'Int' if whole else 'Real'})")
            self._variables[name] = f"(to_real v{index})" if whole else f"v{index}"
        self._assumptions = [self._comparison(item) for item in statement.assumptions]
        self.goal = f"(and true {' '.join(map(self._comparison, statement.goals))})"
        self.defined = f"(and true true {' '.join(self._conditions)})"

    def script(self, *facts: str) -> str:
        return "".join(self._lines + [f"(assert {item})" for item in (*self._assumptions, *facts)])

    def _comparison(self, item: Comparison) -> str:
        relation = {"==": "=", "!=": "distinct"}.get(item.relation, item.relation)
        return f"({relation} {self._term(item.left)} {self._term(item.right)})"

    def _term(self, term: Term) -> str:
        if term not in self._terms:
            exact = term.rational
            self._terms[term] = self._compound(term) if exact is None else _real(exact)
        return self._terms[term]

    def _exp(self, x: str) -> str:
        return f"(exp {x})" if self._has_exp else f"(^ euler {x})"

    def _named(self, condition: str, equation: Callable[[str], str]) -> str:
        name = f"t{len(self._lines)}"
        self._conditions.append(condition)
        self._lines.append(f"(declare-const {name} Real)(assert (=> {condition} {equation(name)}))")
        return name

    def _log(self, x: str) -> str:
        return self._named(f"(> {x} 0.0)", lambda y: f"(= {self._exp(y)} {x})")

    def _root(self, x: str, degree: int) -> str:
        return self._named(
            f"(>= {x} 0.0)", lambda y: f"(and (>= {y} 0.0) (= (* {f'{y} ' * degree}) {x}))"
        )

    def _divide(self, x: str, y: str) -> str:
        self._conditions.append(f"(distinct {y} 0.0)")
        return f"(/ {x} {y})"

    def _power(self, x: str, y: str, exact: Fraction | None) -> str:
        if exact is None or max(abs(exact.numerator), exact.denominator) > 64:
            return self._exp(f"(* {y} {self._log(x)})") if self._has_exp else f"(^ {x} {y})"
        root = x if exact.denominator == 1 else self._root(x, exact.denominator)
        product = f"(* 1.0 1.0 {f'{root} ' * abs(exact.numerator)})"
        return self._divide("1.0", product) if exact < 0 else product

    def _compound(self, term: Term) -> str:
        x, y, *_ = *map(self._term, term.args), "", ""
        forms: dict[str, Callable[[], str]] = {
            "variable": lambda: self._variables[term.name],
            "pi": lambda: "real.pi" if self._has_exp else "pi",
            "e": lambda: "(exp 1.0)" if self._has_exp else "euler",
            "neg": lambda: f"(- {x})",
            "/": lambda: self._divide(x, y),
            "^": lambda: self._power(x, y, term.args[1].rational),
            "sqrt": lambda: self._root(x, 2),
            "exp": lambda: self._exp(x),
            "log": lambda: self._log(x),
            "abs": lambda: f"(ite (< {x} 0.0) (- {x}) {x})",
            "min": lambda: f"(ite (< {x} {y}) {x} {y})",
            "max": lambda: f"(ite (< {x} {y}) {y} {x})",
            "floor": lambda: f"(to_real (to_int {x}))",
            "ceil": lambda: f"(- (to_real (to_int (- {x}))))",
        }
        return forms[term.op]() if term.op in forms else f"({term.op} {x} {y})"


_SYMPY = {
    "+": sympy.Add,
    "-": lambda a, b: a - b,
    "*": sympy.Mul,
    "/": lambda a, b: a / b,
    "^": sympy.Pow,
    "neg": lambda a: -a,
    "pi": lambda: sympy.pi,
    "e": lambda: sympy.E,
    "sqrt": sympy.sqrt,
    "exp": sympy.exp,
    "log": sympy.log,
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
}


def _to_sympy(term: Term, statement: Statement) -> sympy.Expr:
    if term.op == "variable":
        return sympy.Symbol(term.name, real=True, integer=term.name in statement.integers or None)
    if term.rational is not None:
        return sympy.Rational(term.rational)
    return _SYMPY[term.op](*(_to_sympy(arg, statement) for arg in term.args))


def _ask_sympy(statement: Statement) -> str:
    """Evaluation, then `solveset` on one variable, then `ask` and `simplify`."""

    def conjunction(items: tuple[Comparison, ...]) -> sympy.Basic:
        relations = RELATIONS | {"==": sympy.Eq, "!=": sympy.Ne}
        return sympy.And(
            *(relations[c.relation](*(_to_sympy(t, statement) for t in c.sides)) for c in items)
        )

    given, goal = conjunction(statement.assumptions), conjunction(statement.goals)
    if not statement.variables:
        return {sympy.true: "proved", sympy.false: "refuted"}.get(sympy.simplify(goal), "unknown")
    if len(symbols := given.free_symbols | goal.free_symbols) == 1:
        (x,) = symbols
        try:
            domain = sympy.S.Reals if given is sympy.true else given.as_set()
            failures = sympy.solveset(~goal, x, domain)
            if statement.integers:
                failures = failures.intersect(sympy.S.Integers)
            if failures.is_empty is not None:
                return "proved" if failures.is_empty else "refuted"
        except (NotImplementedError, TypeError, ValueError):
            pass
    if sympy.ask(goal, given) or sympy.simplify(goal) is sympy.true:
        return "proved"
    return "unknown"
