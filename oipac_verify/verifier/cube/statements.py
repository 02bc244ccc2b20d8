"""Whole statements in SMT-LIB, for z3 to decide with no sweep.

Each script asserts a counterexample and names its place: the vertex v, with the coordinate p or
the subset D. Distances and widths are defined from the trace inside the script.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import product

from oipac_verify.errors import LimitError
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Weights
from oipac_verify.verifier.cube.instance import any_of

__all__ = [
    "check_size",
    "exceeds",
    "heavy_subset",
    "integer",
    "out_of_range",
    "over",
    "over_bound",
    "too_wide",
    "unbalanced",
    "wide_subset",
]

MAX_POINTS = 9
MAX_SCRIPT_BITS = 2**25
"""The longest number's bits times the 4ⁿ cases of (6), each of which writes it out."""


def check_size(certificate: CubeCertificate) -> None:
    """Refuse a certificate whose statements are too long to write."""
    n = certificate.n
    if n > MAX_POINTS:
        raise LimitError(f"{n} points are past the limit of {MAX_POINTS} for --engine z3")
    numbers = [part.denominator for part in (certificate.weights, certificate.rule) if part]
    bounds = [part.bound for part in (certificate.rule, certificate.orientation) if part]
    numbers += [max(x.as_integer_ratio()) for bound in bounds for x in bound.coefficients]
    if max(numbers, default=0).bit_length() > (most := MAX_SCRIPT_BITS // 4**n):
        raise LimitError(f"--engine z3 has a limit of {most:,} bits for a number on {n} points")


def integer(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def _declare(*names: str) -> str:
    return "".join(f"(declare-const {name} Int)\n" for name in names)


def exceeds(scale: int, denominator: int, total: str, rho: str, width: str) -> str:
    """total/denominator > ρ + width/scale, which is a failure of (6)."""
    return f"(> (* {scale} {total}) (* {denominator} (+ (* {scale} {rho}) {width})))"


def over(bound: Bound, d: int, rho: str, total: str, denominator: int) -> str:
    """total/denominator > ρ + √(a²·d·ρ) + b·d, with the root squared away."""
    a_squared, b = (f"(/ {x.numerator}.0 {x.denominator}.0)" for x in bound.coefficients)
    gap = f"(- (/ (to_real {total}) {denominator}.0) (to_real {rho}) (* {b} {d}.0))"
    square = f"(> (* gap gap) (* {a_squared} {d}.0 (to_real {rho})))"
    return f"(let ((gap {gap})) (and (> gap 0.0) {square}))"


def out_of_range(weights: Weights) -> str:
    cases = (
        f"(and (= v {v}) (= p {p}) (not (<= 0 {_weight(weights, v, p)} {weights.denominator})))"
        for v, p in _incidences(weights)
    )
    return _declare("v", "p") + any_of(cases)


def unbalanced(weights: Weights) -> str:
    cases = (
        f"(and (= v {v}) (= p {p}) (distinct {weights.denominator}"
        f" (+ {_weight(weights, v, p)} {_weight(weights, v ^ 1 << p, p)})))"
        for v, p in _incidences(weights)
    )
    return _declare("v", "p") + any_of(cases)


def over_bound(certificate: CubeCertificate, weights: Weights, bound: Bound, d: int) -> str:
    def case(v: int) -> str:
        total = _sum(_weight(weights, v, p) for p in range(certificate.n))
        return f"(and (= v {v}) {over(bound, d, f'rho{v}', total, weights.denominator)})"

    return _distances(certificate) + _declare("v") + any_of(map(case, range(2**certificate.n)))


def heavy_subset(certificate: CubeCertificate, weights: Weights) -> str:
    n = certificate.n
    subsets = [[p for p in range(n) if mask >> p & 1] for mask in range(2**n)]

    def cases(v: int) -> Iterator[str]:
        row = [_weight(weights, v, p) for p in range(n)]
        for mask, subset in enumerate(subsets):
            total = _sum(row[p] for p in subset)
            fails = exceeds(2**n, weights.denominator, total, f"rho{v}", f"width{mask}")
            yield f"(and (= v {v}) (= D {mask}) {fails})"

    every_case = (case for v in range(2**n) for case in cases(v))
    return _distances(certificate) + _widths(n) + _declare("v", "D") + any_of(every_case)


def too_wide(n: int, d: int, constant: Fraction, width: str, size: int) -> str:
    """width/2ⁿ > constant·√(d·size), which is a failure of (4)."""
    p, q = (constant**2).as_integer_ratio()
    return f"(> (* {q} {width} {width}) {p * d * size * 4**n})"


def wide_subset(certificate: CubeCertificate, d: int, constant: Fraction) -> str:
    n = certificate.n
    cases = (
        f"(and (= D {mask}) {too_wide(n, d, constant, f'width{mask}', mask.bit_count())})"
        for mask in range(2**n)
    )
    return _distances(certificate) + _widths(n) + _declare("D") + any_of(cases)


def _incidences(weights: Weights) -> Iterable[tuple[int, ...]]:
    return product(*map(range, weights.numerators.shape))


def _weight(weights: Weights, v: int, p: int) -> str:
    return integer(int(weights.numerators[v, p]))


def _sum(terms: Iterable[str]) -> str:
    return f"(+ 0 0 {' '.join(terms)})"


def _define(name: str, term: str) -> str:
    return f"(define-fun {name} () Int {term})\n"


def _distances(certificate: CubeCertificate) -> str:
    """rhoV is the least number of disagreements between vertex V and a pattern."""
    script = "(define-fun least ((x Int) (y Int)) Int (ite (< x y) x y))\n"
    patterns = certificate.patterns.tolist()
    for v in range(2**certificate.n):
        first, *others = ((v ^ f).bit_count() for f in patterns)
        nested = "".join(f"(least {count} " for count in others)
        script += _define(f"rho{v}", f"{nested}{first}{')' * len(others)}")
    return script


def _widths(n: int) -> str:
    """widthD is 2ⁿ·R_D. The best correlation of signs V on D is |D| − 2·(their distance)."""
    script = []
    for mask in reversed(range(2**n)):
        signs = [v for v in range(2**n) if v & mask == v]
        left_out = ~mask & (mask + 1)
        for v in signs:
            wider = f"far{mask | left_out}_"
            term = f"(least {wider}{v} {wider}{v | left_out})" if left_out < 2**n else f"rho{v}"
            script.append(_define(f"far{mask}_{v}", term))
        best = _sum(f"(- {mask.bit_count()} (* 2 far{mask}_{v}))" for v in signs)
        script.append(_define(f"width{mask}", f"(* {2**n // len(signs)} {best})"))
    return "".join(script)
