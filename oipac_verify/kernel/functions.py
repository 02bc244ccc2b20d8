"""What the kernel knows of each special function. Every entry of this table is trusted.

The entries are formulas in the language of claims, in which `a` is the first argument and `b` the
second. The arithmetic operators, sqrt, log, exp, abs, min, max, floor and ceil are built in.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from oipac_verify.kernel.terms import Comparison, Term

__all__ = ["FUNCTIONS", "Function", "comparisons_at", "term_at"]


@dataclass(frozen=True)
class Function:
    """One function. Each field but `domain` speaks only of points at which it is defined.

    `domain` and `forms` hold pairs that begin with a case, which is empty if it always applies.
    """

    arity: int = 1
    #: It is defined if, in each case that applies, the condition holds.
    domain: tuple[tuple[str, str], ...] = ()
    #: In each case, its value in terms of other functions.
    forms: tuple[tuple[str, str], ...] = ()
    #: Its derivative in the last argument, and where it has derivatives of every order.
    slope: str = ""
    smooth: str = ""
    #: What z3 is told of each use. These hold no term that may be undefined.
    facts: tuple[str, ...] = ()
    #: What z3 may be told of two uses, with the arguments a and b.
    order: str = ""
    #: Its value at 0, if its graph is symmetric about that point.
    centre: int | None = None
    #: Some rational arguments, and its values there.
    values: tuple[tuple[str, str], ...] = ()
    is_continuous: bool = True


def _rising(name: str, low: str = "", high: str = "") -> str:
    outside = f"a < {low} or " * bool(low) + f"b > {high} or " * bool(high)
    return f"{outside}a >= b or {name}(a) < {name}(b)"


_NO_POLE = (("a <= 0", "floor(a) != a"),)
_UNIT = (("", "-1 <= a <= 1"),)

FUNCTIONS: Mapping[str, Function] = {
    "sin": Function(
        slope="cos(a)",
        facts=(
            "-1 <= sin(a) <= 1 and sin(a)^2 + cos(a)^2 == 1",
            "a <= 0 or a >= pi or 0 < sin(a) < a",
            "a >= 0 or a <= -pi or a < sin(a) < 0",
            "a != 0 and a != pi and a != -pi or sin(a) == 0",
        ),
        order=_rising("sin", "-pi/2", "pi/2"),
    ),
    "cos": Function(
        slope="-sin(a)",
        facts=(
            "-1 <= cos(a) <= 1",
            "abs(a) >= pi/2 or cos(a) > 0",
            "abs(a) <= pi/2 or abs(a) >= 3*pi/2 or cos(a) < 0",
            "abs(a) != pi/2 and abs(a) != 3*pi/2 or cos(a) == 0",
            "(a != 0 or cos(a) == 1) and (abs(a) != pi or cos(a) == -1)",
        ),
        order="abs(b) > pi or abs(a) >= abs(b) or cos(a) > cos(b)",
    ),
    "tan": Function(domain=(("", "cos(a) != 0"),), forms=(("", "sin(a)/cos(a)"),)),
    "asin": Function(
        domain=_UNIT,
        slope="1/sqrt(1 - a^2)",
        smooth="-1 < a < 1",
        facts=(
            "-pi/2 <= asin(a) <= pi/2 and sin(asin(a)) == a",
            "(a != 1 or asin(a) == pi/2) and (a != -1 or asin(a) == -pi/2)",
        ),
        order=_rising("asin"),
        centre=0,
        values=(("1/2", "pi/6"), ("1", "pi/2")),
    ),
    "acos": Function(domain=_UNIT, forms=(("", "pi/2 - asin(a)"),)),
    "atan": Function(
        slope="1/(1 + a^2)",
        facts=(
            "-pi/2 < atan(a) < pi/2",
            "0 < atan(a) < a or a < atan(a) < 0 or a == 0 == atan(a)",
            "a*atan(a) > abs(a)*pi/2 - 1",
        ),
        order=_rising("atan"),
        centre=0,
        values=(("1", "pi/4"),),
    ),
    "sinh": Function(forms=(("", "(exp(a) - exp(-a))/2"),)),
    "cosh": Function(forms=(("", "(exp(a) + exp(-a))/2"),), facts=("cosh(a) >= 1",)),
    "tanh": Function(forms=(("", "1 - 2/(exp(2*a) + 1)"),), facts=("-1 < tanh(a) < 1",)),
    "atanh": Function(domain=(("", "-1 < a < 1"),), forms=(("", "(log(1 + a) - log(1 - a))/2"),)),
    "erf": Function(forms=(("", "1 - erfc(a)"),), facts=("-1 < erf(a) < 1",)),
    "erfc": Function(
        slope="-2*exp(-a^2)/sqrt(pi)",
        facts=("a > 0 and 0 < erfc(a) < 1 or a < 0 and 1 < erfc(a) < 2 or a == 0 == erfc(a) - 1",),
        order="a >= b or erfc(a) > erfc(b)",
        centre=1,
    ),
    "lambertw": Function(
        domain=(("", "a >= -1/e"),),
        slope="exp(-lambertw(a))/(1 + lambertw(a))",
        smooth="a > -1/e",
        facts=(
            "lambertw(a)*exp(lambertw(a)) == a",
            "a > -1/e and lambertw(a) > -1 or a == -1/e and lambertw(a) == -1",
        ),
        order=_rising("lambertw"),
        values=(("0", "0"),),
    ),
    "gamma": Function(
        domain=_NO_POLE,
        slope="gamma(a)*digamma(a)",
        smooth="a > 0",
        facts=("gamma(a) != 0", "a <= 0 or gamma(a) > 7/8"),
        order=_rising("gamma", "3/2"),
        values=(("1/2", "sqrt(pi)"), ("1", "1")),
    ),
    "digamma": Function(
        domain=_NO_POLE, slope="zeta(2, a)", smooth="a > 0", order=_rising("digamma", "0")
    ),
    # Hurwitz's function, the sum of (b + i)^-a over i >= 0. It holds the derivatives of digamma.
    "zeta": Function(
        arity=2,
        domain=(("", "a > 1 and b > 0"),),
        slope="-a*zeta(a + 1, b)",
        smooth="b > 0",
        facts=("zeta(a, b) > 0",),
    ),
    "factorial": Function(
        domain=(("a < 0", "floor(a) != a"),),
        forms=(("", "gamma(a + 1)"),),
        facts=("a < 0 or factorial(a) > 7/8",),
    ),
    "binomial": Function(
        arity=2,
        domain=(("a < 0", "floor(a) != a"),),
        forms=(
            ("b > -1 and a - b > -1", "gamma(a + 1)/(gamma(b + 1)*gamma(a - b + 1))"),
            ("b < 0 and floor(b) == b", "0"),
            ("a < b and floor(a - b) == a - b", "0"),
        ),
        facts=("b < 0 or b > a or binomial(a, b) >= 1",),
    ),
    "xlogx": Function(domain=(("", "a >= 0"),), forms=(("a > 0", "a*log(a)"), ("a == 0", "0"))),
    "kl": Function(
        arity=2,
        domain=(("", "0 <= a <= 1 and 0 <= b <= 1"), ("a > 0", "b > 0"), ("a < 1", "b < 1")),
        forms=(
            ("0 < a < 1", "a*log(a/b) + (1 - a)*log((1 - a)/(1 - b))"),
            ("a == 0", "-log(1 - b)"),
            ("a == 1", "-log(b)"),
        ),
        is_continuous=False,
    ),
}


@cache
def _comparisons(text: str) -> tuple[Comparison, ...]:
    from oipac_verify.kernel.syntax import parse_comparisons

    return parse_comparisons(text) if text else ()


def comparisons_at(text: str, *args: Term) -> tuple[Comparison, ...]:
    """What a formula of the table says of these arguments."""
    values = dict(zip("abc", args, strict=False))
    return tuple(item.substitute(values) for item in _comparisons(text))


def term_at(text: str, *args: Term) -> Term:
    """The value that a term of the table has at these arguments.

    >>> from oipac_verify.kernel.terms import variable
    >>> term_at(FUNCTIONS["atan"].slope, variable("x") + 1)
    <1/(1 + (x + 1)^2)>
    """
    return comparisons_at(f"{text} == 0", *args)[0].left
