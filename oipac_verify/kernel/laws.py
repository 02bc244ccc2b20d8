"""Statements that a proof may use by name. The kernel takes them as true, and does not prove them.

Most restate a definition or a law of powers. Those with a `source` are theorems from the
literature, and a verdict that rests on one says so.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from oipac_verify.kernel import evidence
from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at, term_at
from oipac_verify.kernel.sequent import FaultyEvidenceError, Inference, Sequent
from oipac_verify.runtime.deadline import Deadline

__all__ = ["LAWS", "Law", "fact", "form_name"]


@dataclass(frozen=True)
class Law:
    """Wherever `assume` holds and `given` is defined, `show` is defined and true."""

    assume: str
    show: str
    given: str = "0"
    source: str = ""


def form_name(function: str, case: str) -> str:
    """The name of the law that gives a function's form in one case."""
    return f"the definition of {function}" + f" where {case}" * bool(case)


def _forms() -> dict[str, Law]:
    found = {}
    for name, function in FUNCTIONS.items():
        call = f"{name}({', '.join('ab'[: function.arity])})"
        for case, form in function.forms:
            found[form_name(name, case)] = Law(case, f"{call} == {form}", call)
    return found


_DLMF = "NIST Digital Library of Mathematical Functions"
_STIRLING = "(a - 1/2)*log(a) - a + log(2*pi)/2"
_DIGAMMA = "log(a) - 1/(2*a)"
_GAUSS = "exp(-a^2)/sqrt(pi)"

LAWS: Mapping[str, Law] = {
    **_forms(),
    "sum of exponents": Law("", "a^(b + c) == a^b*a^c", "a^b + a^c"),
    "power of a product": Law("", "(a*c)^b == a^b*c^b", "a^b + c^b"),
    "power of a power": Law("floor(c) == c", "a^(b*c) == (a^b)^c", "(a^b)^c"),
    "magnitude of a power": Law("", "abs(a^b) == abs(a)^b", "a^b"),
    "Stirling's formula": Law(
        "a > 0",
        f"exp({_STIRLING}) < gamma(a) < exp({_STIRLING} + 1/(12*a))"
        f" and gamma(a) > exp({_STIRLING} + 1/(12*a) - 1/(360*a^3))",
        source=f"{_DLMF}, 5.6.1 and 5.11(ii)",
    ),
    "Stirling's formula for digamma": Law(
        "a > 0",
        f"log(a) - 1/a < digamma(a) < {_DIGAMMA} and {_DIGAMMA} - 1/(12*a^2) < digamma(a)"
        f" < {_DIGAMMA} - 1/(12*a^2) + 1/(120*a^4)",
        source=f"{_DLMF}, 5.9.13 and 5.11(ii)",
    ),
    "Stirling's formula for trigamma": Law(
        "a > 0",
        "1/a + 1/(2*a^2) < zeta(2, a) < 1/a + 1/(2*a^2) + 1/(6*a^3)",
        source=f"{_DLMF}, 5.15.8",
    ),
    "Wendel's inequality": Law(
        "a > 0 and 0 <= b <= 1",
        "a*(a + b)^(b - 1)*gamma(a) <= gamma(a + b) <= a^b*gamma(a)",
        source="J. G. Wendel, Note on the gamma function, 1948",
    ),
    "Chernoff's bound on erfc": Law("a >= 0", "erfc(a) <= exp(-a^2)", source=f"{_DLMF}, 7.8.2"),
    "Mills's ratio": Law(
        "a >= 0",
        f"2*{_GAUSS}/(a + sqrt(a^2 + 2)) < erfc(a) <= 2*{_GAUSS}/(a + sqrt(a^2 + 4/pi))",
        source=f"{_DLMF}, 7.8.2",
    ),
    "Boyd's bound on Mills's ratio": Law(
        "a >= 0",
        f"pi*{_GAUSS}/((pi - 1)*a + sqrt(a^2 + pi)) <= erfc(a)",
        source="A. V. Boyd, Inequalities for Mills' ratio, 1959",
    ),
    "the binomial theorem": Law(
        "floor(c) == c >= 0",
        "sum(binomial(c, i)*a^i*b^(c - i), i, 0, c) == (a + b)^c",
        source=f"{_DLMF}, 1.2.2",
    ),
    "the exponential series": Law(
        "", "sum(a^i/factorial(i), i, 0, oo) == exp(a)", source=f"{_DLMF}, 4.2.19"
    ),
    "the series for cosh": Law(
        "", "sum(a^(2*i)/factorial(2*i), i, 0, oo) == cosh(a)", source=f"{_DLMF}, 4.33.2"
    ),
    "the series for zeta": Law(
        "a > 1 and floor(b) == b > 0",
        "sum(1/i^a, i, b, oo) == zeta(a, b)",
        source=f"{_DLMF}, 25.11.1",
    ),
    "the Basel sum": Law("", "zeta(2, 1) == pi^2/6", source=f"{_DLMF}, 25.6.1"),
    "Euler's integral": Law(
        "a > 0 and b > 0 and c > 0",
        "integral(t^(a - 1)*exp(-b*t^c), t, 0, oo) == gamma(a/c)/(c*b^(a/c))",
        source=f"{_DLMF}, 5.9.1",
    ),
    "the beta integral": Law(
        "a > 0 and b > 0",
        "integral(t^(a - 1)*(1 - t)^(b - 1), t, 0, 1) == gamma(a)*gamma(b)/gamma(a + b)",
        source=f"{_DLMF}, 5.12.1",
    ),
    "the duplication formula": Law(
        "a > 0",
        "gamma(a) == 2^(a - 1)*gamma(a/2)*gamma((a + 1)/2)/sqrt(pi)",
        source=f"{_DLMF}, 5.5.5",
    ),
}


def fact(sequent: Sequent, step: evidence.Fact, deadline: Deadline) -> Inference:
    """At a violation the law's assumptions fail at the values, or else its conclusions hold."""
    if step.name not in LAWS:
        raise FaultyEvidenceError(f"there is no law named {step.name[:80]!r}")
    law, values = LAWS[step.name], step.values
    assumed = comparisons_at(law.assume, *values)
    terms = [*values, term_at(law.given, *values), *(item.gap for item in assumed)]
    premises = [*sequent.admitting(terms), *map(sequent.showing, assumed)]
    premises.append(sequent.showing(sequent.goal, *comparisons_at(law.show, *values)))
    if law.source:
        return Inference(premises, f"{step.name}, cited from {law.source}", cited=step.name)
    return Inference(premises, step.name)
