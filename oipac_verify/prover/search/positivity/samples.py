"""Many points of a cone, in floating point, crowded near its centre, its walls and its corners."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from typing import TypeAlias

import numpy as np
from flint import fmpq, fmpq_mpoly
from numpy.typing import NDArray

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.quotients import as_fraction
from oipac_verify.kernel.terms import Term, number, variable
from oipac_verify.prover.search.positivity.problems import Problem, coefficients
from oipac_verify.prover.search.positivity.symmetry import symmetries

__all__ = ["Floats", "Samples"]

Floats: TypeAlias = NDArray[np.float64]

_COUNT = 2_400
_PATTERNS = 256
_NOUGHT = 1e-40


def _coordinates(count: int, size: int) -> Floats:
    """Positive rows: simple patterns with the centre first, points near those, and random ones.

    In a random row the sorted entries differ by amounts of many magnitudes.
    """
    rng = np.random.default_rng(0)
    values = (1, _NOUGHT, 2, 3, 4)[: max(2, 8 - size)]
    patterns = np.array([row for row in product(values, repeat=size) if max(row) >= 1][:_PATTERNS])
    near = patterns * (1 + 0.02 * rng.standard_normal(patterns.shape))
    depths = rng.choice([1.0, 2.5, 5.0], (count, 1)) * rng.random((count, size))
    depths[:-50] += 9 * (rng.random((count - 50, size)) < 0.12)
    rows = np.vstack([patterns, near, rng.permuted(np.cumsum(10**-depths, axis=1), axis=1)])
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
        count = max(200, _COUNT // len(self.group))
        rows = _coordinates(count, len(walls)).T
        self._values = dict(zip(forms, rows, strict=True))
        self._values = {name: self.of(form) for name, form in forms.items()}
        facts = [fact.polynomial for fact in problem.facts if problem.is_plain(fact.polynomial)]
        inside = np.all([self.of(fact) > 1e-10 * self.size(fact) for fact in facts], axis=0)
        self._values = {
            name: np.array([self._values[variable(name).substitute(g).name] for g in self.group])[
                :, inside
            ]
            for name in forms
        }
        self._patterns = int(inside[: (len(inside) - count) // 2].sum())
        if inside.sum() < 20:
            raise UndecidedError("too few samples meet the hypotheses")
        self.of_term, self.degree = cache(self._of_term), cache(self._degree)
        self._log = cache(lambda factor: np.log(self.of_term(factor)))

    def set_gap(self, gap: Floats, size: Floats, against: Floats) -> None:
        """Record the gap, as infinite where rounding hides it, and where it is least.

        `size` measures the terms that cancel in it, and `against` is its negative summands' size.
        """
        share = gap[0] / size[0]
        if (share < -1e-9).any():
            raise UndecidedError("the claim fails at a sample")
        #: Where one side dwarfs the other, nearly all of the gap can be spared.
        self.caution = np.nan_to_num(against[0] / abs(gap[0]), nan=1).clip(1e-7, 1)
        self.gap = np.where((share > 1e-11) & (self.caution > 1e-7), gap[0], np.inf)
        self.tightest = (
            0 if share[0] < 1e-11 else int(np.nan_to_num(share[-50:], nan=1).argmin()) - 50
        )
        #: The patterns at which the claim is an equation, and the size of its summands there.
        self.tight = {int(i): size[0, i] for i in np.flatnonzero(share[: self._patterns] < 1e-13)}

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
