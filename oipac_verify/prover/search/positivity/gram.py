"""The search for Gram matrices: the target as a sum of weights times squares, exactly.

A solution can be rounded to rationals only if it is positive definite. If the best one is not,
the blocks lose the directions that it does not use, and the program is solved again. This is
called facial reduction.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import log2

import numpy as np
from flint import fmpq_mat, fmpq_mpoly
from msgspec.structs import replace

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Positive, Summand
from oipac_verify.kernel.quotients import as_fraction
from oipac_verify.kernel.terms import ZERO, Comparison, number
from oipac_verify.prover.search.goals import Plan
from oipac_verify.prover.search.positivity.blocks import Block, Setting
from oipac_verify.prover.search.positivity.problems import (
    Effort,
    Powers,
    coefficients,
    rational,
)
from oipac_verify.prover.search.positivity.samples import Floats
from oipac_verify.prover.search.positivity.semidefinite import deepest, pivots, rational_kernel

__all__ = ["squares_plan"]

#: The most work, as the sum of the blocks' sizes to the sixth power, at each level of effort.
_WORK = (0, 17**6, 30**6)
_REDUCTIONS = 4


def _tensors(
    setting: Setting, blocks: Sequence[Block], target: fmpq_mpoly
) -> tuple[list[Powers], list[Floats]]:
    """For each block, what each entry of its Gram matrix adds to each monomial of the sum."""
    rows: dict[Powers, int] = {powers: i for i, powers in enumerate(coefficients(target))}
    layouts = []
    for block in blocks:
        own, terms = np.array(block.monomials), coefficients(block.weight)
        sums = np.array(list(terms))[:, None, None] + own[:, None] + own
        distinct, places = np.unique(sums.reshape(-1, own.shape[1]), axis=0, return_inverse=True)
        entries = [
            (rows.setdefault(powers, len(rows)), column, float(value))
            for column, monomial in enumerate(distinct.tolist())
            for powers, value in setting.averaged(tuple(monomial)).items()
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
    setting: Setting,
    blocks: Sequence[Block],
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

    columns = [coefficients(setting.summed(added(*place))) for place in free]
    for bits in (0, 4, 10, 20):
        unit = Fraction(2) ** (int(log2(depth)) - 2 - bits)
        entries = {
            (b, i, j): rational(round(matrices[b][i, j] / float(unit)) * unit) for b, i, j in places
        }
        total = sum(
            (added(*place) * value for place, value in entries.items() if value),
            setting.ring.constant(0),
        )
        vectors = [*columns, coefficients(target - setting.summed(total))]
        keys = {key for vector in vectors for key in vector}
        solved, rank = fmpq_mat([[vector.get(key, 0) for vector in vectors] for key in keys]).rref()
        if rank != len(free) or solved[rank - 1, rank - 1] != 1:
            return
        for k, place in enumerate(free):
            entries[place] += solved[k, rank]
        yield [
            fmpq_mat(
                [[entries[b, max(i, j), min(i, j)] for j in range(len(m))] for i in range(len(m))]
            )
            for b, m in enumerate(matrices)
        ]


def _solved(
    setting: Setting, blocks: list[Block], target: fmpq_mpoly, effort: Effort
) -> list[tuple[Block, fmpq_mat]]:
    for _ in range(_REDUCTIONS):
        effort.deadline.remaining()
        if not blocks or sum(block.basis.nrows() ** 6 for block in blocks) > _WORK[effort.level]:
            break
        rows, tensors = _tensors(setting, blocks, target)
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
            for grams in _rounded(setting, blocks, target, scaled, matrices, fineness):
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


def squares_plan(setting: Setting, multiplier: fmpq_mpoly, degree: int, effort: Effort) -> Plan:
    """Write the target times a positive multiplier with summands up to this degree."""
    problem, whole = setting.problem, setting.problem.target * multiplier
    target = setting.reduced(whole)
    if target.is_zero():
        raise UndecidedError("the target is zero")
    blocks = setting.blocks(whole, degree, effort)
    blocks += setting.strict_blocks(whole) if problem.goal.claim.sign == ">" else []
    summands = []
    for block, gram in _solved(setting, blocks, target, effort):
        polynomials, size = block.polynomials(), range(gram.nrows())
        triangle = tuple(
            tuple(number(as_fraction(gram[i, j])) for j in size[: i + 1]) for i in size
        )
        facts = tuple(claim for fact in block.facts for claim in fact.factors)
        summands.append(Summand(facts, tuple(map(problem.term, polynomials)), triangle))
        part = sum(gram[i, j] * polynomials[i] * polynomials[j] for i in size for j in size)
        for order in setting.group:
            whole -= setting.image(part * block.weight, order)
    ordered = sorted(problem.equations, key=lambda fact: fact.polynomial.total_degree())
    equations, lemmas = [fact.claim for fact in ordered], {}
    # The kernel's division by several equations may differ from ours, so it is spelled out.
    multiples = setting.divided(whole)[0][: setting.equations] if len(setting.laws) > 1 else []
    for law, multiple in zip(setting.laws, multiples, strict=False):
        zero = Comparison(problem.term(multiple) * problem.term(law), ">=", ZERO)
        own = [fact.claim for fact in ordered if fact.polynomial == law] or equations
        summands.append(Summand((zero,)))
        lemmas[zero] = Plan(Positive((*own, *problem.shape.guessed)))
    step = problem.step(summands, equations)
    extra = () if multiplier.is_one() else (problem.factored(multiplier),)
    changes = tuple(setting.group.values())[1:]
    return Plan(
        replace(step, multipliers=(*step.multipliers, *extra), symmetries=changes), keyed=lemmas
    )
