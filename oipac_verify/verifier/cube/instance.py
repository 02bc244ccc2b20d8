"""One cube under check, and the way a statement about all its vertices is settled."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from oipac_verify.classes.geometry import Geometry
from oipac_verify.errors import UndecidedError
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.formats.patterns import pattern_of
from oipac_verify.verifier import smt
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["EXACT", "Cube", "Place", "Sweep", "any_of", "decided", "root"]

EXACT = "exact integers"

Place = Mapping[str, int]
"""Where a statement fails: the vertex "v", with the coordinate "p" or the subset "D"."""


@dataclass(frozen=True)
class Sweep:
    """A pass over the cube: a failure if it met one, and its extremes as an SMT-LIB obligation."""

    failure: Place | None
    extremes: str


@dataclass(frozen=True)
class Cube:
    certificate: CubeCertificate
    geometry: Geometry
    options: Options

    def settle(
        self,
        name: str,
        claim: str,
        sweep: Callable[[], Sweep],
        whole: Callable[[], str],
        witness: Callable[[Place], Mapping[str, Any]],
    ) -> Check:
        """Decide a claim from the extremes of a sweep, or from its whole statement.

        It holds only if z3 finds no counterexample, and the sweep, if there was one, found none.
        """
        failure: Place | None
        if self.options.engine == "z3":
            engine = "z3, on the whole statement"
            status, model = smt.decide(name, whole(), self.options)
            failure = model if status is Status.REFUTED else None
        else:
            engine = "z3, on the extremes of an exact sweep"
            try:
                found = sweep()
            except UndecidedError:
                return Check(name, Status.UNDECIDED, f"{claim}: the sweep ran out of time")
            status, failure = smt.decide(name, found.extremes, self.options)[0], found.failure
        if failure is not None:
            return Check(name, Status.REFUTED, claim, engine, witness=witness(failure))
        if status is Status.HOLDS:
            return Check(name, status, claim, engine)
        return Check(name, Status.UNDECIDED, f"{claim}: z3 did not confirm it", engine)

    def at(self, v: int) -> dict[str, Any]:
        """A vertex as a witness names it."""
        pattern = pattern_of(v, self.geometry.n)
        return {"vertex": v, "pattern": pattern, "rho": int(self.geometry.distances[v])}

    def coordinates(self, mask: int) -> list[int]:
        return [p for p in range(self.geometry.n) if mask >> p & 1]

    def edge(self, place: Place) -> dict[str, Any]:
        v, p = place["v"], place["p"]
        return {**self.at(v), "coordinate": p, "neighbour": v ^ 1 << p}

    def value(self, bound: Bound, rho: int) -> sympy.Expr:
        """The bound at a distance, as an exact number."""
        a_squared, b = bound.coefficients
        d = self.geometry.d
        return sympy.Rational(rho + b * d) + root(a_squared * d * rho)


def root(x: Fraction | int) -> sympy.Expr:
    """√x, left unsimplified when x is too long to look for square factors."""
    return sympy.sqrt(sympy.Rational(x), evaluate=max(x.as_integer_ratio()) < 10**40)


def any_of(cases: Iterable[str]) -> str:
    """The SMT-LIB assertion that one of the cases occurs."""
    return "(assert (or false\n  " + "\n  ".join(cases) + "))"


def decided(name: str, holds: bool, claim: str, values: Mapping[str, Any]) -> Check:
    """A claim settled by comparing integers. Its figures are the witness if it fails."""
    if holds:
        return Check(name, Status.HOLDS, claim, EXACT, values=values)
    return Check(name, Status.REFUTED, claim, EXACT, witness=values)
