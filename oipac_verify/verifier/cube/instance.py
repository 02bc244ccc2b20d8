"""One cube under check, and the way that a statement about all its vertices is settled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import pattern_of
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.kernel.solver import is_unsatisfiable
from oipac_verify.verifier.cube.statements import Statements
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.radicals import root

__all__ = ["AS_GIVEN", "Cube", "Witness"]

AS_GIVEN = "the trace and any labels are the intended ones; --data rebuilds them from a table"
_SWEEP = "an exact sweep"
_PATIENCE = 10**4
"""These scripts are long but need no search, so one long run of z3 suits them."""

Witness = Mapping[str, Any] | None
"""The place and the two sides of a failure, or None if a sweep met none."""


@dataclass(frozen=True)
class Cube:
    certificate: CubeCertificate
    geometry: Geometry
    options: Options
    statements: Statements

    def settle(self, name: str, claim: str, witness: Witness, script: Callable[[], str]) -> Check:
        """Conclude from a sweep of the cube. Where z3 is asked too, it must confirm a pass."""
        if self.options.smt2 is not None and self.statements.fit:
            self.options.export(name, script())
        if witness is not None:
            return Check(name, Status.REFUTED, claim, _SWEEP, witness=witness)
        if not self.statements.are_asked:
            return Check(name, Status.HOLDS, claim, _SWEEP)
        if is_unsatisfiable(script(), self.options.timeout, _PATIENCE):
            return Check(name, Status.HOLDS, claim, f"z3 on the whole statement, and {_SWEEP}")
        return Check(name, Status.UNDECIDED, f"{claim}: z3 did not confirm it", "z3")

    def at(self, v: int) -> dict[str, Any]:
        """A vertex as a witness names it."""
        pattern = pattern_of(v, self.geometry.n)
        return {"vertex": v, "pattern": pattern, "rho": int(self.geometry.distances[v])}

    def coordinates(self, mask: int) -> list[int]:
        return [p for p in range(self.geometry.n) if mask >> p & 1]

    def value(self, bound: Bound, rho: int) -> sympy.Expr:
        """The bound at a distance, as an exact number."""
        (a_squared, b), d = bound.coefficients, self.geometry.d
        return sympy.Rational(rho + b * d) + root(a_squared * d * rho)
