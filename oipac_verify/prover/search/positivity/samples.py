"""Many points of a cone, in floating point, crowded near its centre, its walls and its corners."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np
from flint import fmpq, fmpq_mpoly
from numpy.typing import NDArray

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.quotients import as_fraction
from oipac_verify.kernel.terms import Term, number, variable
from oipac_verify.prover.search.positivity.problems import Fact, Problem, coefficients
from oipac_verify.prover.search.positivity.symmetry import symmetries

__all__ = ["Floats", "Samples"]

Floats: TypeAlias = NDArray[np.float64]

_COUNT = 2_400


def _coordinates(count: int, size: int) -> Floats:
    """Positive rows whose sorted entries differ by amounts of many magnitudes; first the centre."""
    rng = np.random.default_rng(0)
    depths = rng.choice([1.0, 2.5, 5.0], (count, 1)) * rng.random((count, size))
    depths += 9 * (rng.random((count, size)) < 0.12) * (np.arange(count) < count - 50)[:, None]
    rows = rng.permuted(np.cumsum(10**-depths, axis=1), axis=1)
    rows[0] = 1
    return np.asarray(rows / rows.sum(axis=1, keepdims=True))


class Samples:
    """Arrays have a column for each point, and a row for its image under each symmetry.

    `total` is the sum of the cone's walls, and `centre` is where all the walls are 1.
    """

    def __init__(self, problem: Problem) -> None:
        if problem.cone is None or any(a.op != "variable" and not a.args for a in problem.atoms):
            raise UndecidedError("there is no cone to sample")
        self._problem, self.group = problem, symmetries(problem.goal)
        walls, variables = problem.cone
        self._total = sum((wall.polynomial for wall in walls), problem.ring.constant(0))
        self.total = problem.term(self._total)
        pairs = zip(problem.atoms, variables, strict=True)
        forms = {atom.name: form for atom, form in pairs if atom.op == "variable"}
        self.centre = {
            name: number(as_fraction(sum(f.coeffs(), fmpq()))) for name, f in forms.items()
        }
        rows = _coordinates(max(200, _COUNT // len(self.group)), len(walls)).T
        self._values = dict(zip(forms, rows, strict=True))
        self._values = {name: self.of(form) for name, form in forms.items()}
        inside = np.all([self.of(fact.polynomial) > 0 for fact in self._plain_facts], axis=0)
        self._values = {
            name: np.array([self._values[variable(name).substitute(g).name] for g in self.group])[
                :, inside
            ]
            for name in forms
        }
        if inside.sum() < 20:
            raise UndecidedError("too few samples meet the hypotheses")
        self.of_term, self.degree = cache(self._of_term), cache(self._degree)
        self._log = cache(lambda factor: np.log(self.of_term(factor)))

    @property
    def _plain_facts(self) -> list[Fact]:
        return [fact for fact in self._problem.facts if self._problem.is_plain(fact.polynomial)]

    def set_gap(self, gap: Floats, size: Floats) -> None:
        """Record the gap, as infinite where rounding hides it, and where it is least."""
        share = gap[0] / size[0]
        if (share < -1e-9).any():
            raise UndecidedError("the claim fails at a sample")
        self.gap = np.where(share > 1e-11, gap[0], np.inf)
        self.is_tight = bool(share[0] < 1e-11)
        self.tightest = 0 if self.is_tight else int(np.nan_to_num(share, nan=np.inf).argmin())

    def _evaluated(self, terms: Mapping[tuple[int, ...], float]) -> Floats:
        total: Floats = 0 * next(iter(self._values.values()))
        for powers, value in terms.items():
            part = value
            for atom, k in zip(self._problem.atoms, powers, strict=True):
                if k:
                    part = part * self._values[atom.name] ** k
            total = total + part
        return total

    def of(self, polynomial: fmpq_mpoly) -> Floats:
        """The values of a polynomial in the variables."""
        if not self._problem.is_plain(polynomial):
            raise UndecidedError("only polynomials in the variables are sampled")
        return self._evaluated({k: float(c) for k, c in coefficients(polynomial).items()})

    def size(self, polynomial: fmpq_mpoly) -> Floats:
        """A measure of the terms that cancel in a polynomial."""
        return abs(self._evaluated({k: abs(float(c)) for k, c in coefficients(polynomial).items()}))

    def _of_term(self, factor: Term) -> Floats:
        return self.of(self._problem.polynomial(factor))

    def _degree(self, factor: Term) -> int:
        return int(self._problem.polynomial(factor).total_degree())

    def log(self, factors: Mapping[Term, Fraction]) -> Floats:
        """The log of a product of powers of polynomials."""
        parts = (float(k) * self._log(factor) for factor, k in factors.items())
        return sum(parts, 0 * self._log(self.total))

    @cached_property
    def partial_totals(self) -> list[Term]:
        """The total with each wall left out, and with each wall doubled."""
        walls = self._problem.cone.facts if self._problem.cone else ()
        return [self._problem.term(self._total + k * w.polynomial) for w in walls for k in (-1, 1)]
