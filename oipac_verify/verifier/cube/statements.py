"""Whole statements about a small cube in SMT-LIB. Each script asserts that some case fails.

The distances and widths are defined from the trace inside the script, so z3's answer relies on
nothing that the sweeps compute.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from oipac_verify.errors import LimitError
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Weights
from oipac_verify.kernel.smtlib import numeral, script

__all__ = ["Statements"]

MAX_POINTS = 9
QUICK_POINTS = 8
"""Up to this size z3 takes under a second, so it is asked by default."""

MAX_SCRIPT_BITS = 2**25
"""The bits of the longest number, times the 4ⁿ cases of (6) in which z3 computes with it."""


class Statements:
    """The scripts for one certificate. `fit` says that they are short enough to be written."""

    def __init__(self, certificate: CubeCertificate, engine: str) -> None:
        self.certificate, self.n = certificate, certificate.n
        numbers = [part.denominator for part in (certificate.weights, certificate.rule) if part]
        bounds = [part.bound for part in (certificate.rule, certificate.orientation) if part]
        numbers += [max(x.as_integer_ratio()) for bound in bounds for x in bound.coefficients]
        bits = MAX_SCRIPT_BITS // 4**self.n
        self.fit = self.n <= MAX_POINTS and max(numbers, default=0).bit_length() <= bits
        self.are_asked = engine == "z3" or (
            engine == "auto" and self.fit and self.n <= QUICK_POINTS
        )
        if self.are_asked and not self.fit:
            limit = f"{MAX_POINTS} points" if self.n > MAX_POINTS else f"{bits:,} bits for a number"
            raise LimitError(f"this cube is past the limit of {limit} that z3 has as --engine")

    def out_of_range(self, weights: Weights) -> str:
        return _any_of(f"(not (<= 0.0 {w} 1.0))" for row in _rows(weights) for w in row)

    def unbalanced(self, weights: Weights) -> str:
        w = _rows(weights)
        edges = ((v, v | 1 << p, p) for v in range(len(w)) for p in range(self.n) if ~v >> p & 1)
        return _any_of(f"(distinct (+ {w[u][p]} {w[v][p]}) 1.0)" for u, v, p in edges)

    def over_bound(self, weights: Weights, bound: Bound, d: int) -> str:
        """Some vertex's total is above ρ + √(a²·d·ρ) + b·d. The root is squared away."""
        a_squared, b = (numeral(x * d) for x in bound.coefficients)
        gap = f"(- {self._total(2**self.n - 1)} rho {b})"
        fails = f"(and (> {gap} 0.0) (> (* {gap} {gap}) (* {a_squared} rho)))"
        return self._at_some_vertex(fails, weights)

    def heavy_subset(self, weights: Weights) -> str:
        """Some vertex and subset break (6)."""
        cases = " ".join(f"(> {self._total(D)} (+ rho R{D}))" for D in range(2**self.n))
        return self._at_some_vertex(f"(or {cases})", weights, *self._widths)

    def wide_subset(self, d: int, constant: Fraction) -> str:
        """Some subset breaks (4), both sides of which are squared."""
        limits = (numeral(constant**2 * d * D.bit_count()) for D in range(2**self.n))
        cases = (f"(> (* R{D} R{D}) {limit})" for D, limit in enumerate(limits))
        return _any_of(cases, *self._distances, *self._widths)

    def _total(self, subset: int) -> str:
        return _sum(f"w{p}" for p in range(self.n) if subset >> p & 1)

    def _at_some_vertex(self, fails: str, weights: Weights, *definitions: str) -> str:
        """`fails` is a formula in one vertex's distance rho and its weights w0, w1, and so on."""
        parameters = " ".join(f"(w{p} Real)" for p in range(self.n))
        test = f"(define-fun fails ((rho Real) {parameters}) Bool {fails})"
        cases = (f"(fails rho{v} {' '.join(row)})" for v, row in enumerate(_rows(weights)))
        return _any_of(cases, *self._distances, *definitions, test)

    @cached_property
    def _distances(self) -> list[str]:
        """rhoV is the least number of disagreements between vertex V and a pattern."""
        lines = ["(define-fun least ((x Real) (y Real)) Real (ite (< x y) x y))"]
        patterns = self.certificate.patterns.tolist()
        for v in range(2**self.n):
            first, *others = {(v ^ f).bit_count() for f in patterns}
            nested = "".join(f"(least {count}.0 " for count in others)
            lines.append(_define(f"rho{v}", f"{nested}{first}.0{')' * len(others)}"))
        return lines

    @cached_property
    def _widths(self) -> list[str]:
        """RD is the width of D, and farD_V is the distance on D between the signs V and the trace.

        That distance is the lesser of two on a set with one more coordinate. The best correlation
        of a pattern with V is |D| less twice that distance, and the width is its mean.
        """
        lines = []
        for D in reversed(range(2**self.n)):
            signs = [v for v in range(2**self.n) if v & D == v]
            absent = ~D & (D + 1)  # The lowest bit that D lacks.
            for v in signs:
                wider = f"(least far{D | absent}_{v} far{D | absent}_{v | absent})"
                lines.append(_define(f"far{D}_{v}", wider if absent < 2**self.n else f"rho{v}"))
            best = _sum(f"(- {D.bit_count()}.0 (* 2.0 far{D}_{v}))" for v in signs)
            lines.append(_define(f"R{D}", f"(/ {best} {len(signs)}.0)"))
        return lines


def _any_of(cases: Iterable[str], *definitions: str) -> str:
    return script("ALL", [*definitions, "(assert (or false", *cases, "))"])


def _rows(weights: Weights) -> list[list[str]]:
    rows = weights.numerators.tolist()
    written = {x: numeral(Fraction(x, weights.denominator)) for x in set().union(*rows)}
    return [[written[x] for x in row] for row in rows]


def _sum(terms: Iterable[str]) -> str:
    """The zeros are there because SMT-LIB wants at least two terms."""
    return f"(+ 0.0 0.0 {' '.join(terms)})"


def _define(name: str, term: str) -> str:
    return f"(define-fun {name} () Real {term})"
