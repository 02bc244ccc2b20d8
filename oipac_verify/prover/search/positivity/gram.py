"""The search for Gram matrices: the target as a sum of weights times squares, exactly.

Each weight is a product of facts, and gets a block of polynomials to be squared. A solution can
be rounded to rationals only if it is positive definite. So the blocks lose, beforehand or after a
first solution, each direction that no solution can use; this is called facial reduction.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, gcd, log2, prod
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpz_mat
from msgspec.structs import replace

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Positive, Summand
from oipac_verify.kernel.quotients import as_fraction
from oipac_verify.kernel.terms import ZERO, Comparison, number
from oipac_verify.prover.search.goals import Plan
from oipac_verify.prover.search.positivity.problems import (
    Effort,
    Fact,
    Powers,
    Problem,
    coefficients,
    is_homogeneous,
    rational,
)
from oipac_verify.prover.search.positivity.samples import Floats
from oipac_verify.prover.search.positivity.semidefinite import deepest, pivots, rational_kernel
from oipac_verify.prover.search.positivity.symmetry import symmetries
from oipac_verify.prover.search.positivity.zeros import zeros

__all__ = ["Squares"]

#: The most work, as the sum of the blocks' sizes to the sixth power, at levels 1 and 2.
_WORK = (0, 17**6, 30**6)
_MAX_MONOMIALS = 130
_MAX_WEIGHTS = 64
_REDUCTIONS = 4
_Order = tuple[int, ...]


class _Block(NamedTuple):
    """Squares in the span of the rows of `basis`, which are coefficients of `monomials`."""

    facts: tuple[Fact, ...]
    weight: fmpq_mpoly
    monomials: list[Powers]
    basis: fmpz_mat

    def polynomials(self) -> list[fmpq_mpoly]:
        ring = self.weight.context()
        rows = self.basis.tolist()
        return [ring.from_dict(dict(zip(self.monomials, row, strict=True))) for row in rows]

    def within(self, conditions: Sequence[Sequence[fmpq]]) -> _Block:
        """The block of those polynomials whose coefficients in `basis` annul each condition."""
        if not conditions:
            return self
        columns, nullity = fmpq_mat(conditions).numer_denom()[0].nullspace()
        rows = [[int(x) for x in row] for row in columns.transpose().tolist()[:nullity]]
        primitive = [[x // gcd(*row) for x in row] for row in rows]
        return self._replace(
            basis=(fmpz_mat(primitive) * self.basis).lll() if rows else fmpz_mat(0, 0)
        )

    def annulling(self, conditions: Sequence[Sequence[fmpq]]) -> _Block:
        """As `within`, for conditions on the coefficients of the monomials."""
        if not conditions or not self.basis.nrows():
            return self
        return self.within((fmpq_mat(conditions) * self.basis.transpose()).tolist())


def _monomials(size: int, degrees: range) -> Iterator[Powers]:
    for degree in degrees:
        for chosen in combinations_with_replacement(range(size), degree):
            yield tuple(chosen.count(i) for i in range(size))


class Squares:
    """The certificates for one problem, whose symmetries and zeros are found once."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._ring = problem, problem.ring
        gens = self._ring.gens()
        self.facts = list({str(f.polynomial): f for f in problem.facts}.values())
        self._laws: list[fmpq_mpoly] = []
        for equation in sorted(problem.equations, key=lambda fact: fact.polynomial.total_degree()):
            if law := self._reduced(equation.polynomial):
                self._laws.append(law)
        self._equations = len(self._laws)
        for gen, index, term in zip(gens, problem.places, problem.atoms, strict=True):
            atom = problem.shape.atoms[index]
            if atom.op in ("root", "abs"):
                order = 2 if atom.op == "abs" else atom.unit.denominator
                self._laws.append(gen**order - problem.polynomial(term**order))
                claim = Comparison(term, ">=", ZERO)
                self.facts.append(Fact(gen, claim, (claim,)))
        signed = {
            gen for gen in map(str, gens) if any(str(f.polynomial) == gen for f in self.facts)
        }
        self.is_orthant = len(signed) == len(gens)
        if self.is_orthant:
            self.facts = [
                f
                for f in self.facts
                if str(f.polynomial) in signed or min(f.polynomial.coeffs()) < 0
            ]
        known = [problem.target, *self._laws, *(fact.polynomial for fact in self.facts)]
        self.is_homogeneous = all(map(is_homogeneous, known))
        is_plain = all(atom.op == "variable" for atom in problem.atoms) and len(self._laws) <= 1
        self._group = {
            order: change
            for change in (symmetries(problem.goal) if is_plain else [{}])
            if all(atom.substitute(change) in problem.atoms for atom in problem.atoms)
            for order in [
                tuple(problem.atoms.index(atom.substitute(change)) for atom in problem.atoms)
            ]
            if self._reduced(self._image(problem.target, order) - problem.target).is_zero()
        }
        self._zeros = zeros(problem) if len(self._laws) == self._equations else []
        self._averaged = cache(
            lambda powers: coefficients(self._summed(self._ring.term(exp_vec=powers)))
        )

    def _image(self, polynomial: fmpq_mpoly, order: _Order) -> fmpq_mpoly:
        return polynomial.compose(*map(self._ring.gen, order))

    def _divided(self, polynomial: fmpq_mpoly) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
        """The multiple of each equation that division takes out, and what it leaves."""
        multiples = [self._ring.constant(0) for _ in self._laws]
        while True:
            before = polynomial
            for index, law in enumerate(self._laws):
                quotient, polynomial = divmod(polynomial, law)
                multiples[index] += quotient
            if polynomial == before:
                return multiples, polynomial

    def _reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        return self._divided(polynomial)[1]

    def _summed(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        images = (self._image(polynomial, order) for order in self._group)
        return self._reduced(sum(images, self._ring.constant(0)))

    def _weights(self, degree: int) -> Iterator[tuple[tuple[Fact, ...], fmpq_mpoly]]:
        """One product of distinct facts from each orbit, the shortest first."""
        seen: set[str] = set()
        for count in range(min(degree, len(self.facts)) + 1):
            if count > 1 and len(seen) + comb(len(self.facts), count) > _MAX_WEIGHTS:
                return
            for facts in combinations(self.facts, count):
                weight = prod((f.polynomial for f in facts), start=self._ring.constant(1))
                if weight.total_degree() <= degree and str(weight) not in seen:
                    seen |= {str(self._image(weight, order)) for order in self._group}
                    yield facts, weight

    def _in_newton_polytope(
        self, target: fmpq_mpoly, weight: fmpq_mpoly, monomials: list[Powers]
    ) -> list[Powers]:
        """Where only signs are known, no summand can have a monomial outside the target's hull."""
        if self._laws or any(len(fact.polynomial) > 1 for fact in self.facts) or not monomials:
            return monomials
        rng, size = random.Random(0), len(monomials[0])
        directions = np.array(
            [rng.choices((-2, -1, -1, 0, 0, 1, 1, 2), k=size) for _ in range(300)]
        ).T
        highest = (np.array(target.monoms(), int) @ directions).max(axis=0)
        heights = (2 * np.array(monomials) + np.array(weight.monoms(), int)) @ directions
        return [m for m, row in zip(monomials, heights, strict=True) if (row <= highest).all()]

    def _split(self, block: _Block) -> list[_Block]:
        """Part a block by commuting symmetries of its weight; the parts have no cross terms."""
        parts, used = [block], list[_Order]()
        for order in list(self._group)[1:]:
            commutes = all([order[i] for i in other] == [other[i] for i in order] for other in used)
            if not commutes or self._image(block.weight, order) != block.weight:
                continue
            used.append(order)
            fixed, balanced = [], []
            for powers in block.monomials:
                orbit = [self._ring.term(exp_vec=powers)]
                while (image := self._image(orbit[-1], order)) != orbit[0]:
                    orbit.append(image)
                mean = self._reduced(sum(orbit[1:], orbit[0]) / len(orbit))
                fixed.append(mean - orbit[0])
                balanced.append(mean)
            tables = [
                [[p[key] for p in images] for key in {m for p in images for m in p.monoms()}]
                for images in (fixed, balanced)
            ]
            halves = [[part.annulling(table) for table in tables] for part in parts]
            parts = [half for pair in halves for half in pair if half.basis.nrows()]
        return parts

    def _blocks(self, target: fmpq_mpoly, degree: int, effort: Effort) -> list[_Block]:
        blocks, size = [], len(self._problem.atoms)
        for facts, weight in self._weights(degree):
            effort.deadline.remaining()
            half, odd = divmod(degree - int(weight.total_degree()), 2)
            if self.is_homogeneous and odd:
                continue
            if comb(size + half - self.is_homogeneous, half) > 4 * _MAX_MONOMIALS:
                raise UndecidedError("the squares would have too many monomials")
            every = _monomials(size, range(half * self.is_homogeneous, half + 1))
            standard = [m for m in every if self._reduced(x := self._ring.term(exp_vec=m)) == x]
            monomials = self._in_newton_polytope(target, weight, standard)
            if len(monomials) > _MAX_MONOMIALS:
                raise UndecidedError("the squares would have too many monomials")
            if monomials:
                identity = fmpz_mat([[int(a == b) for a in monomials] for b in monomials])
                conditions = [
                    row for zero in self._zeros for row in zero.conditions(weight, monomials)
                ]
                block = _Block(facts, weight, monomials, identity).annulling(conditions)
                blocks += self._split(block) if block.basis.nrows() else []
        return blocks

    def _strict_blocks(self, target: fmpq_mpoly) -> list[_Block]:
        """Products of strict facts, for a strict goal: 1, or else monomials of the target."""
        strict = {str(f.polynomial): f for f in self.facts if f.claim.sign == ">"}
        names, origin = list(map(str, self._ring.gens())), (0,) * len(self._problem.atoms)
        products: list[tuple[Fact, ...]] = (
            [] if self.is_homogeneous else [(), *((f,) for f in strict.values())]
        )
        for powers, value in coefficients(target).items():
            factors = [name for name, k in zip(names, powers, strict=True) for _ in range(k)]
            if value > 0 and all(name in strict for name in factors):
                products.append(tuple(strict[name] for name in factors))
        one = self._ring.constant(1)
        return [
            _Block(facts, prod((f.polynomial for f in facts), start=one), [origin], fmpz_mat([[1]]))
            for facts in products[:12]
        ]

    def _tensors(
        self, blocks: Sequence[_Block], target: fmpq_mpoly
    ) -> tuple[list[Powers], list[Floats]]:
        """For each block, what each entry of its Gram matrix adds to each monomial of the sum."""
        rows: dict[Powers, int] = {powers: i for i, powers in enumerate(coefficients(target))}
        layouts = []
        for block in blocks:
            own, terms = np.array(block.monomials), coefficients(block.weight)
            sums = np.array(list(terms))[:, None, None] + own[:, None] + own
            distinct, places = np.unique(
                sums.reshape(-1, own.shape[1]), axis=0, return_inverse=True
            )
            entries = [
                (rows.setdefault(powers, len(rows)), column, float(value))
                for column, monomial in enumerate(distinct.tolist())
                for powers, value in self._averaged(tuple(monomial)).items()
            ]
            layouts.append((entries, len(distinct), places.reshape(sums.shape[:3]), terms))
        tensors = []
        for block, (entries, count, places, terms) in zip(blocks, layouts, strict=True):
            table, basis = np.zeros((len(rows), count)), np.array(block.basis.tolist(), float)
            for row, column, value in entries:
                table[row, column] = value
            raw = sum(float(c) * table[:, at] for c, at in zip(terms.values(), places, strict=True))
            tensors.append(basis @ raw @ basis.T)
        return list(rows), tensors

    def _rounded(
        self,
        blocks: Sequence[_Block],
        target: fmpq_mpoly,
        tensors: Sequence[Floats],
        matrices: Sequence[Floats],
        depth: float,
    ) -> Iterator[list[fmpq_mat]]:
        """Round the entries ever more finely, and solve exactly for enough of them."""
        places = [
            (b, i, j) for b, m in enumerate(matrices) for i in range(len(m)) for j in range(i + 1)
        ]
        free = [places[k] for k in pivots(np.array([tensors[b][:, i, j] for b, i, j in places]).T)]
        polynomials = [block.polynomials() for block in blocks]

        def added(b: int, i: int, j: int) -> fmpq_mpoly:
            return blocks[b].weight * polynomials[b][i] * polynomials[b][j] * (1 + (i != j))

        columns = [coefficients(self._summed(added(*place))) for place in free]
        for bits in (0, 4, 10, 20):
            unit = Fraction(2) ** (int(log2(depth)) - 2 - bits)
            entries = {
                (b, i, j): rational(round(matrices[b][i, j] / float(unit)) * unit)
                for b, i, j in places
            }
            total = sum(
                (added(*place) * value for place, value in entries.items() if value),
                self._ring.constant(0),
            )
            vectors = [*columns, coefficients(target - self._summed(total))]
            keys = {key for vector in vectors for key in vector}
            solved, rank = fmpq_mat(
                [[vector.get(key, 0) for vector in vectors] for key in keys]
            ).rref()
            if rank != len(free) or solved[rank - 1, rank - 1] != 1:
                return
            for k, place in enumerate(free):
                entries[place] += solved[k, rank]
            yield [
                fmpq_mat(
                    [
                        [entries[b, max(i, j), min(i, j)] for j in range(len(m))]
                        for i in range(len(m))
                    ]
                )
                for b, m in enumerate(matrices)
            ]

    def _solved(
        self, blocks: list[_Block], target: fmpq_mpoly, effort: Effort
    ) -> list[tuple[_Block, fmpq_mat]]:
        for _ in range(_REDUCTIONS):
            effort.deadline.remaining()
            if (
                not blocks
                or sum(block.basis.nrows() ** 6 for block in blocks) > _WORK[effort.level]
            ):
                break
            rows, tensors = self._tensors(blocks, target)
            # Each basis polynomial is scaled so that its square has a length of about 1.
            scales = [
                2 ** np.round(-np.log2(np.linalg.norm(np.einsum("kii->ki", t), axis=0) + 1e-30) / 2)
                for t in tensors
            ]
            scaled = [t * np.outer(s, s) for t, s in zip(tensors, scales, strict=True)]
            depth, found = deepest(scaled, np.array([float(target[powers]) for powers in rows]))
            spectra = [np.linalg.eigh(matrix) for matrix in found]
            largest = max(float(values[-1]) for values, _ in spectra)
            if largest <= 0 or depth < -1e-6 * largest:
                break
            if depth > 1e-10 * largest:
                matrices = [m * np.outer(s, s) for m, s in zip(found, scales, strict=True)]
                fineness = depth * min(float(s.min()) for s in scales) ** 2
                for grams in self._rounded(blocks, target, scaled, matrices, fineness):
                    if all(min((-gram).charpoly().coeffs()) >= 0 for gram in grams):
                        return list(zip(blocks, grams, strict=True))
            # The kernel is what lies below the widest gap in the small eigenvalues.
            sizes = np.sort(np.concatenate([values for values, _ in spectra]) / largest).clip(1e-11)
            jumps = np.where(sizes[:-1] < 1e-5, sizes[1:] / sizes[:-1], 0)
            if not jumps.any():
                break
            cut = int(jumps.argmax())
            tolerance = float(np.clip(3 / np.sqrt(jumps[cut]), 1e-5, 2e-2))
            smaller = []
            for block, (values, vectors), s in zip(blocks, spectra, scales, strict=True):
                kernel = vectors[:, values / largest < np.sqrt(sizes[cut] * sizes[cut + 1])].T / s
                conditions = rational_kernel(kernel, tolerance) if len(kernel) else []
                smaller.append(block.within([list(map(rational, row)) for row in conditions]))
            blocks = [block for block in smaller if block.basis.nrows()]
        raise UndecidedError("no sum of squares was found")

    def plan(self, multiplier: fmpq_mpoly, degree: int, effort: Effort) -> Plan:
        """Write the target times a positive multiplier with summands up to this degree."""
        problem, whole = self._problem, self._problem.target * multiplier
        target = self._reduced(whole)
        if target.is_zero():
            raise UndecidedError("the target is zero")
        blocks = self._blocks(whole, degree, effort)
        blocks += self._strict_blocks(whole) if problem.goal.claim.sign == ">" else []
        summands = []
        for block, gram in self._solved(blocks, target, effort):
            polynomials, size = block.polynomials(), range(gram.nrows())
            triangle = tuple(
                tuple(number(as_fraction(gram[i, j])) for j in size[: i + 1]) for i in size
            )
            facts = tuple(claim for fact in block.facts for claim in fact.factors)
            summands.append(Summand(facts, tuple(map(problem.term, polynomials)), triangle))
            part = sum(gram[i, j] * polynomials[i] * polynomials[j] for i in size for j in size)
            for order in self._group:
                whole -= self._image(part * block.weight, order)
        ordered = sorted(problem.equations, key=lambda fact: fact.polynomial.total_degree())
        equations, lemmas = [fact.claim for fact in ordered], {}
        # The kernel's division by several equations may differ from ours, so it is spelled out.
        multiples = self._divided(whole)[0][: self._equations] if len(self._laws) > 1 else []
        for law, multiple in zip(self._laws, multiples, strict=False):
            zero = Comparison(problem.term(multiple) * problem.term(law), ">=", ZERO)
            own = [fact.claim for fact in ordered if fact.polynomial == law] or equations
            summands.append(Summand((zero,)))
            lemmas[zero] = Plan(Positive((*own, *problem.shape.guessed)))
        step = problem.step(summands, equations)
        extra = () if multiplier.is_one() else (problem.factored(multiplier),)
        changes = tuple(self._group.values())[1:]
        return Plan(
            replace(step, multipliers=(*step.multipliers, *extra), symmetries=changes), keyed=lemmas
        )
