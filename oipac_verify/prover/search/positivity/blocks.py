"""The polynomials whose squares may occur in a certificate, in one block for each weight.

A weight is a product of facts. The blocks are kept small: symmetric weights are taken once,
symmetries split a block into parts, and each polynomial vanishes where the target does.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, gcd, prod
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpz_mat

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.terms import ZERO, Comparison
from oipac_verify.prover.search.positivity.problems import (
    Effort,
    Fact,
    Powers,
    Problem,
    coefficients,
    is_homogeneous,
)
from oipac_verify.prover.search.positivity.symmetry import symmetries
from oipac_verify.prover.search.positivity.zeros import zeros

__all__ = ["Block", "Setting"]

_MAX_MONOMIALS = 130
_MAX_WEIGHTS = 64
_Order = tuple[int, ...]


class Block(NamedTuple):
    """Squares in the span of the rows of `basis`, which are coefficients of `monomials`."""

    facts: tuple[Fact, ...]
    weight: fmpq_mpoly
    monomials: list[Powers]
    basis: fmpz_mat

    def polynomials(self) -> list[fmpq_mpoly]:
        ring = self.weight.context()
        rows = self.basis.tolist()
        return [ring.from_dict(dict(zip(self.monomials, row, strict=True))) for row in rows]

    def within(self, conditions: Sequence[Sequence[fmpq]]) -> Block:
        """The block of those polynomials whose coefficients in `basis` annul each condition."""
        if not conditions:
            return self
        columns, nullity = fmpq_mat(conditions).numer_denom()[0].nullspace()
        rows = [[int(x) for x in row] for row in columns.transpose().tolist()[:nullity]]
        primitive = [[x // gcd(*row) for x in row] for row in rows]
        return self._replace(
            basis=(fmpz_mat(primitive) * self.basis).lll() if rows else fmpz_mat(0, 0)
        )

    def annulling(self, conditions: Sequence[Sequence[fmpq]]) -> Block:
        """As `within`, for conditions on the coefficients of the monomials."""
        if not conditions or not self.basis.nrows():
            return self
        return self.within((fmpq_mat(conditions) * self.basis.transpose()).tolist())


def _monomials(size: int, degrees: range) -> Iterator[Powers]:
    for degree in degrees:
        for chosen in combinations_with_replacement(range(size), degree):
            yield tuple(chosen.count(i) for i in range(size))


class Setting:
    """A problem with its facts, equations, symmetries and zeros, from which blocks are made."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.ring = problem, problem.ring
        gens = self.ring.gens()
        self.facts = list({str(f.polynomial): f for f in problem.facts}.values())
        self.laws: list[fmpq_mpoly] = []
        for equation in sorted(problem.equations, key=lambda fact: fact.polynomial.total_degree()):
            if law := self.reduced(equation.polynomial):
                self.laws.append(law)
        self.equations = len(self.laws)
        for gen, index, term in zip(gens, problem.places, problem.atoms, strict=True):
            atom = problem.shape.atoms[index]
            if atom.op in ("root", "abs"):
                order = 2 if atom.op == "abs" else atom.unit.denominator
                self.laws.append(gen**order - problem.polynomial(term**order))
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
        known = [problem.target, *self.laws, *(fact.polynomial for fact in self.facts)]
        self.is_homogeneous = all(map(is_homogeneous, known))
        is_plain = all(atom.op == "variable" for atom in problem.atoms) and len(self.laws) <= 1
        self.group = {
            order: change
            for change in (symmetries(problem.goal) if is_plain else [{}])
            if all(atom.substitute(change) in problem.atoms for atom in problem.atoms)
            for order in [
                tuple(problem.atoms.index(atom.substitute(change)) for atom in problem.atoms)
            ]
            if self.reduced(self.image(problem.target, order) - problem.target).is_zero()
        }
        self._zeros = zeros(problem) if len(self.laws) == self.equations else []
        self.averaged = cache(
            lambda powers: coefficients(self.summed(self.ring.term(exp_vec=powers)))
        )

    def image(self, polynomial: fmpq_mpoly, order: _Order) -> fmpq_mpoly:
        """A polynomial with its atoms permuted."""
        return polynomial.compose(*map(self.ring.gen, order))

    def divided(self, polynomial: fmpq_mpoly) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
        """The multiple of each equation that division takes out, and what it leaves."""
        multiples = [self.ring.constant(0) for _ in self.laws]
        while True:
            before = polynomial
            for index, law in enumerate(self.laws):
                quotient, polynomial = divmod(polynomial, law)
                multiples[index] += quotient
            if polynomial == before:
                return multiples, polynomial

    def reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """The remainder modulo the equations."""
        return self.divided(polynomial)[1]

    def summed(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """The sum of a polynomial's images under the symmetries, modulo the equations."""
        images = (self.image(polynomial, order) for order in self.group)
        return self.reduced(sum(images, self.ring.constant(0)))

    def _weights(self, degree: int) -> Iterator[tuple[tuple[Fact, ...], fmpq_mpoly]]:
        """One product of distinct facts from each orbit, the shortest first."""
        seen: set[str] = set()
        for count in range(min(degree, len(self.facts)) + 1):
            if count > 1 and len(seen) + comb(len(self.facts), count) > _MAX_WEIGHTS:
                return
            for facts in combinations(self.facts, count):
                weight = prod((f.polynomial for f in facts), start=self.ring.constant(1))
                if weight.total_degree() <= degree and str(weight) not in seen:
                    seen |= {str(self.image(weight, order)) for order in self.group}
                    yield facts, weight

    def _in_newton_polytope(
        self, target: fmpq_mpoly, weight: fmpq_mpoly, monomials: list[Powers]
    ) -> list[Powers]:
        """Where only signs are known, no summand can have a monomial outside the target's hull."""
        if self.laws or any(len(fact.polynomial) > 1 for fact in self.facts) or not monomials:
            return monomials
        rng, size = random.Random(0), len(monomials[0])
        directions = np.array(
            [rng.choices((-2, -1, -1, 0, 0, 1, 1, 2), k=size) for _ in range(300)]
        ).T
        highest = (np.array(target.monoms(), int) @ directions).max(axis=0)
        heights = (2 * np.array(monomials) + np.array(weight.monoms(), int)) @ directions
        return [m for m, row in zip(monomials, heights, strict=True) if (row <= highest).all()]

    def _split(self, block: Block) -> list[Block]:
        """Part a block by commuting symmetries of its weight; the parts have no cross terms."""
        parts, used = [block], list[_Order]()
        for order in list(self.group)[1:]:
            commutes = all([order[i] for i in other] == [other[i] for i in order] for other in used)
            if not commutes or self.image(block.weight, order) != block.weight:
                continue
            used.append(order)
            fixed, balanced = [], []
            for powers in block.monomials:
                orbit = [self.ring.term(exp_vec=powers)]
                while (image := self.image(orbit[-1], order)) != orbit[0]:
                    orbit.append(image)
                mean = self.reduced(sum(orbit[1:], orbit[0]) / len(orbit))
                fixed.append(mean - orbit[0])
                balanced.append(mean)
            tables = [
                [[p[key] for p in images] for key in {m for p in images for m in p.monoms()}]
                for images in (fixed, balanced)
            ]
            halves = [[part.annulling(table) for table in tables] for part in parts]
            parts = [half for pair in halves for half in pair if half.basis.nrows()]
        return parts

    def blocks(self, target: fmpq_mpoly, degree: int, effort: Effort) -> list[Block]:
        """The blocks for summands of at most this degree."""
        blocks, size = [], len(self.problem.atoms)
        for facts, weight in self._weights(degree):
            effort.deadline.remaining()
            half, odd = divmod(degree - int(weight.total_degree()), 2)
            if self.is_homogeneous and odd:
                continue
            if comb(size + half - self.is_homogeneous, half) > 4 * _MAX_MONOMIALS:
                raise UndecidedError("the squares would have too many monomials")
            every = _monomials(size, range(half * self.is_homogeneous, half + 1))
            standard = [m for m in every if self.reduced(x := self.ring.term(exp_vec=m)) == x]
            monomials = self._in_newton_polytope(target, weight, standard)
            if len(monomials) > _MAX_MONOMIALS:
                raise UndecidedError("the squares would have too many monomials")
            if monomials:
                identity = fmpz_mat([[int(a == b) for a in monomials] for b in monomials])
                conditions = [
                    row for zero in self._zeros for row in zero.conditions(weight, monomials)
                ]
                block = Block(facts, weight, monomials, identity).annulling(conditions)
                blocks += self._split(block) if block.basis.nrows() else []
        return blocks

    def strict_blocks(self, target: fmpq_mpoly) -> list[Block]:
        """Products of strict facts, for a strict goal: 1, or else monomials of the target."""
        strict = {str(f.polynomial): f for f in self.facts if f.claim.sign == ">"}
        names, origin = list(map(str, self.ring.gens())), (0,) * len(self.problem.atoms)
        products: list[tuple[Fact, ...]] = (
            [] if self.is_homogeneous else [(), *((f,) for f in strict.values())]
        )
        for powers, value in coefficients(target).items():
            factors = [name for name, k in zip(names, powers, strict=True) for _ in range(k)]
            if value > 0 and all(name in strict for name in factors):
                products.append(tuple(strict[name] for name in factors))
        one = self.ring.constant(1)
        return [
            Block(facts, prod((f.polynomial for f in facts), start=one), [origin], fmpz_mat([[1]]))
            for facts in products[:12]
        ]
