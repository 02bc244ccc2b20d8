"""Seeded claims in families. Where a claim's truth is known, so are its right verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from random import Random

from campaigns.positive_claims import cyclic_twins
from oipac_verify.kernel.syntax import parse_comparisons, parse_statement, parse_term
from oipac_verify.kernel.terms import Statement, number
from tests.kernel.oracle import ANY, SPECIAL, estimate, random_term
from tests.search.generated import generate

__all__ = ["FAMILIES", "Generated", "true_and_false_twins"]

# Each range holds 1 and 2, so a claim can be built to fail at either.
_RANGES = ["0 <= #", "0 < #", "1 <= #", "1/2 <= # <= 3", "-1 <= # <= 2", "# <= 2", "# != 0"]
_ANYWHERE = ["@ + @", "@ - @", "@*@", "-@", "@^2", "@^3", "@/2", "abs(@)", "min(@, @)", "exp(@)"]
_ANYWHERE += ["max(@, @)", "floor(@)", "ceil(@)", "@/(1 + @^2)", "sqrt(1 + @^2)", "log(1 + @^2)"]
_POSITIVE = ["1 + @^2", "exp(@)", "1/2 + abs(@)", "max(@, 1/3)", "2^@"]
# In each law, A and B are any terms, P and Q are positive, and Z is any term with a zero in the
# domain. There, the inequalities are tight.
_TIGHT = [
    *("exp(Z) >= 1 + Z", "Z^2 >= log(1 + Z^2)", "exp(Z) + exp(-Z) >= 2 + Z^2", "abs(Z) >= Z"),
    *("A^2 + (A + Z)^2 >= 2*A*(A + Z)", "1 + Z^2/2 >= sqrt(1 + Z^2)", "Z >= floor(Z)"),
    *("ceil(Z) >= Z", "(1 + Z^2)^(3/2) >= 1 + 3*Z^2/2", "sqrt(P) + abs(Z) >= sqrt(P + Z^2)"),
    *("Z*exp(Z) >= exp(Z) - 1", "max(A, A + Z) >= A + Z/2", "2^(Z^2) >= 1 + Z^2/2"),
    *("log(1 + Z^2) >= Z^2/(1 + Z^2)", "(1 + Z^2)^(1 + P) >= 1 + Z^2", "1 >= 0^(Z^2)"),
]
_IDENTITIES = [
    *("log(P*Q) == log(P) + log(Q)", "sqrt(A^2) == abs(A)", "exp(A + B) == exp(A)*exp(B)"),
    *("P^(A + 1) == P*P^A", "floor(A + 1) == floor(A) + 1", "min(A, B) + max(A, B) == A + B"),
    *("log(sqrt(P)) == log(P)/2", "sqrt(P*Q)/sqrt(P) == sqrt(Q)", "A^0 == 1"),
]
# A law beside the same law without its side condition. N is negative somewhere, as Z is zero.
_CARELESS = [
    ("sqrt(N^2) == abs(N)", "sqrt(N^2) == N"),
    ("(N^2)^(3/2) == abs(N)^3", "(N^2)^(3/2) == N^3"),
    ("sqrt(P*N^2) >= N*sqrt(P)", "sqrt(P*N^2) <= N*sqrt(P)"),
    ("abs(N*P) == abs(N)*P", "abs(N*P) == N*P"),
    ("log(P^2) == 2*log(P)", "log(N^2) == 2*log(N)"),
    ("exp(log(P)) == P", "exp(log(Z^2)) == Z^2"),
    ("sqrt(P)*sqrt(P) == P", "sqrt(N)*sqrt(N) == N"),
    ("0^P == 0", "0^(Z^2) == 0"),
    ("P/P == 1", "Z/Z == 1"),
    ("P*log(P) >= P - 1", "Z^2*log(Z^2) >= Z^2 - 1"),
    ("floor(Z/2 + 1/2) > Z/2 - 1/2", "floor(Z/2 + 1/2) > Z/2"),
]
_UNDEFINED = ["1/Z", "log(Z^2)", "sqrt(N)", "Z^(-2)", "N^(1/3)", "0^N", "N^(1/2 + Z)", "1/floor(Z)"]
# Each has assumptions, a true claim and a false one, in which # stands for a small whole number.
_CITED = [
    ("x > #", "gamma(x + 1) > sqrt(2*pi*x)*(x/e)^x", "gamma(x + 1) < sqrt(2*pi*x)*(x/e)^x"),
    ("x > 0", "digamma(#*x) < log(#*x)", "digamma(#*x) < log(#*x) - 0.5001/(#*x)"),
    ("x > 0", "erfc(#*x) < exp(-(#*x)^2)", "erfc(#*x) < 0.999*exp(-(#*x)^2)"),
    ("x > #", "gamma(x + 1/2) <= sqrt(x)*gamma(x)", "gamma(x + 1/2) <= 0.999*sqrt(x)*gamma(x)"),
    (
        "x > 0",
        "gamma(x)*gamma(x + 1/2)*4^x <= (# + 3)*gamma(2*x)",
        "gamma(x)*gamma(x + 1/2)*4^x <= (3 + 1/(# + 1))*gamma(2*x)",
    ),
    (
        "x >= 1",
        "integral(t^(x - 1)*(1 - t)^#, t, 0, 1) == gamma(x)*factorial(#)/gamma(x + # + 1)",
        "integral(t^(x - 1)*(1 - t)^#, t, 0, 1) == gamma(x)*factorial(#)/gamma(x + #)",
    ),
    (
        "x > 0",
        "integral(2*t*sin(t^4 + #), t, 0, x) == integral(sin(u^2 + #), u, 0, x^2)",
        "integral(2*t*sin(t^4 + #), t, 0, x) == integral(sin(u^2 + #), u, 0, x^2) + 1e-9",
    ),
    (
        "x > 0",
        "integral(#*atan(#*t), t, 0, x) == integral(atan(u), u, 0, #*x)",
        "integral(2*t*exp(t^3/#), t, -x, 0) == integral(exp(u^(3/2)/#), u, x^2, 0)",
    ),
    ("n >= #", "sum(binomial(n, i), i, 0, n) == 2^n", "sum(binomial(n, i), i, 1, n) == 2^n"),
]
_POWERS = [
    ("n >= 0", "x^(n + #) == x^n*x^#", "x^(n + #) == abs(x)^n*x^#"),
    ("n >= 0", "x^(2*#*n) >= 0", "x^(2*#*n + 1) >= 0"),
    ("n >= 0 and -1 <= x <= 1", "(#*x)^n <= #^n", "(#*x)^n >= 0"),
]
_INDUCTIVE = [
    (
        "n >= 0",
        "sum(2*i - 1 + #, i, 1, n) == n^2 + #*n",
        "sum(2*i - 1 + #, i, 0, n) == n^2 + #*n + 9",
    ),
    ("n >= 1", "sum(#/i^2, i, 1, n) <= 2*# - #/n", "sum(#/i^2, i, 1, n) < 2*# - #/n"),
    ("n >= #", "sum(1/i, i, #, n) >= log((n + 1)/#)", "sum(1/i, i, #, n) >= log((n + 9)/#)"),
    ("n >= #", "prod(1 + 1/i, i, #, n) == (n + 1)/#", "prod(1 + 1/i, i, #, n) == n/#"),
    ("n >= -2", "sum(#, i, 1, n) == #*max(n, 0)", "sum(#, i, 1, n) == #*n"),
    ("n >= #", "factorial(n) >= 2^(n - 1)", "factorial(n - # + 1) > 2^(n - #)"),
]
_CONVERGENT = [
    *("sum(1/(i*(i + #)), i, 1, oo)", "sum(i/(# + 1)^i, i, 0, oo)", "sum(1/(i^2 + #), i, 1, oo)"),
    *(
        "sum(#^i/factorial(i), i, 0, oo)",
        "sum(1/i^(# + 1), i, #, oo)",
        "integral(log(t)^2, t, 0, #)",
    ),
    *("integral(exp(-t^2/#), t, -oo, #)", "integral(t^#*exp(-2*t), t, 0, oo)"),
    *(
        "integral(1/(# + t^2), t, -oo, oo)",
        "integral(1/sqrt(t), t, 0, #)",
        "integral(sin(t^2), t, #, 1/2)",
    ),
]
_DIVERGENT = [
    *("sum(1/(i + #), i, 1, oo)", "sum(#*(-1)^i, i, 0, oo)", "sum(1/(i - #)^2, i, 0, oo)"),
    *("integral(1/t^#, t, 0, 1)", "integral(1/t^#, t, -1, 1)", "integral(1/sqrt(t), t, #, oo)"),
    *("integral(t/(# + t^2), t, -oo, oo)", "integral(sin(#*t), t, 0, oo)", "sum(i, i, 0, # + 1/2)"),
]
_NOT_PROVED = frozenset({"refuted", "ill-posed"})


@dataclass(frozen=True)
class Generated:
    """A statement, and the verdicts besides unknown that its construction allows."""

    statement: Statement
    allowed: frozenset[str] = frozenset({"proved", *_NOT_PROVED})


class _Setting:
    """Variables with ranges, and terms for the capital letters of a law."""

    def __init__(self, rng: Random) -> None:
        self.rng, self.names = rng, ["x", "y"][: rng.choice((1, 1, 2))]
        self.sorts = {name: rng.choice(("real", "real", "integer")) for name in self.names}
        self.ranges = [rng.choice(_RANGES).replace("#", name) for name in self.names]
        moving = self._filled(rng.choice(_ANYWHERE), 0) if rng.random() < 0.6 else "x"
        term = parse_statement(self.sorts, [], f"{moving} > 0").goals[0].left
        root = rng.choice((1, 2))
        at_root = term.substitute(dict.fromkeys(self.names, number(root)))
        zero = f"{term} - ({at_root})"
        self.letters = {"Z": zero, "N": f"{zero} - {rng.choice(('1', '1e-9'))}"}
        self.letters |= {letter: self._filled("@", 1) for letter in "AB"}
        self.letters |= {letter: self._filled(rng.choice(_POSITIVE), 0) for letter in "PQ"}

    def _filled(self, form: str, depth: int) -> str:
        """The form with a term that is defined everywhere for each @."""
        first, *rest = form.split("@")
        for part in rest:
            leaf = self.rng.choice([*self.names, *self.names, self.rng.choice(("1", "2", "1/3"))])
            inner = self._filled(self.rng.choice(_ANYWHERE), depth - 1) if depth else leaf
            first += f"({inner}){part}"
        return first

    def claim(self, law: str, *assume: str) -> Statement:
        table = str.maketrans({letter: f"({text})" for letter, text in self.letters.items()})
        given = [*self.ranges, *(text.translate(table) for text in assume)]
        return parse_statement(self.sorts, given, law.translate(table))


def true_and_false_twins(rng: Random) -> tuple[Statement, Statement]:
    """A true claim, and one of nearly the same text that is false or undefined somewhere."""
    setting, law = _Setting(rng), rng.choice(_TIGHT)
    margin = f" + 1e-{rng.choice((3, 12, 40))}"
    identity = rng.choice(_IDENTITIES)
    pairs = [(law, law.replace(">=", ">")), (law, law + margin), (identity, identity + margin)]
    true, false = rng.choice([*pairs, rng.choice(_CARELESS)])
    return setting.claim(true), setting.claim(false)


def _true(rng: Random) -> Generated:
    return Generated(true_and_false_twins(rng)[0], frozenset({"proved"}))


def _near_miss(rng: Random) -> Generated:
    return Generated(true_and_false_twins(rng)[1], _NOT_PROVED)


def _ill_posed(rng: Random) -> Generated:
    """A true law with an undefined term that seems to cancel, or with no point to hold at."""
    setting, law, bad = _Setting(rng), rng.choice(_TIGHT), rng.choice(_UNDEFINED)
    absurd = rng.choice(("P <= 0", "floor(A) > A", "exp(A) < 1 + A", "0 < floor(A) < 1"))
    texts = [(f"{law} + 0*({bad})",), (law, f"{bad} == {bad}"), (law, absurd)]
    return Generated(setting.claim(*rng.choice(texts)), frozenset({"ill-posed"}))


def _random(rng: Random) -> Generated:
    setting = _Setting(rng)
    left, right = (random_term(rng, setting.names, depth) for depth in (3, 1))
    return Generated(setting.claim(f"{left} {rng.choice(('<', '<=', '!=', '>=', '>'))} {right}"))


def _tight(rng: Random) -> Generated:
    return Generated(rng.choice(generate(rng.getrandbits(48))))


def _numbered(rng: Random, *texts: str) -> list[str]:
    count = str(rng.randint(1, 4))
    return [text.replace("#", count) for text in texts]


def _twin(table: list[tuple[str, str, str]], rng: Random) -> Generated:
    assume, true, false = _numbered(rng, *rng.choice(table))
    show, verdict = rng.choice(((true, "proved"), (false, "refuted")))
    names = {name for item in parse_comparisons(f"{assume} and {show}") for name in item.variables}
    sorts = {name: sort for name, sort in (("x", "real"), ("n", "integer")) if name in names}
    return Generated(parse_statement(sorts, [assume], show), frozenset({verdict}))


def _special(rng: Random) -> Generated:
    setting = _Setting(rng)
    unary = [name for name in SPECIAL if name not in ("binomial", "zeta", "kl")]
    left, right = (random_term(rng, setting.names, d, [*ANY[:8], *unary]) for d in (2, 1))
    return Generated(setting.claim(f"{left} {rng.choice(('<', '<=', '>=', '>'))} {right}"))


def _connectives(rng: Random) -> Generated:
    def formula(depth: int) -> str:
        if not depth:
            return f"{rng.choice('ABPZ')} {rng.choice(('<', '<=', '!=', '>='))} {rng.choice('01Q')}"
        first, second = (f"{rng.choice(('', '', 'not '))}({formula(depth - 1)})" for _ in range(2))
        return f"{first} {rng.choice(('and', 'or', 'or'))} {second}"

    return Generated(_Setting(rng).claim(formula(rng.randint(1, 2)), formula(1)))


def _series(rng: Random) -> Generated:
    """A bound just above or just below the value that mpmath finds."""
    (text,) = _numbered(rng, rng.choice(_CONVERGENT))
    margin = rng.choice((1, -1)) * Fraction(1, 10 ** rng.choice((1, 3, 6)))
    bound = Fraction(float(estimate(parse_term(text), {}))).limit_denominator(10**9) + margin
    relation = rng.choice(("<=", ">="))
    verdict = "proved" if (margin > 0) == (relation == "<=") else "refuted"
    return Generated(parse_statement({}, [], f"{text} {relation} {bound}"), frozenset({verdict}))


def _divergent(rng: Random) -> Generated:
    (text,) = _numbered(rng, rng.choice(_DIVERGENT))
    show = rng.choice(("@ == @", "0*@ == 0", "@ >= 0", "@ == 0")).replace("@", text)
    return Generated(parse_statement({}, [], show), frozenset({"ill-posed"}))


def _cyclic(rng: Random) -> Generated:
    true, false = cyclic_twins(rng)
    return rng.choice((Generated(true, frozenset({"proved"})), Generated(false, _NOT_PROVED)))


FAMILIES: dict[str, Callable[[Random], Generated]] = {
    "true": _true,
    "near miss": _near_miss,
    "ill-posed": _ill_posed,
    "random": _random,
    "tight on a grid": _tight,
    "special functions": _special,
    "cited facts": partial(_twin, _CITED),
    "connectives": _connectives,
    "whole powers": partial(_twin, _POWERS),
    "induction": partial(_twin, _INDUCTIVE),
    "series and integrals": _series,
    "divergence": _divergent,
    "cyclic": _cyclic,
}
