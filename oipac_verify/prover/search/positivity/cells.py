"""Cut a cone into cells, until the target's coefficients in the walls of each show its sign.

On the cell a >= b >= c >= 0, for instance, the target is written in a - b, b - c and c. A few
negative coefficients may remain, if AM-GM on pairs of other monomials outweighs them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import lgamma, log, log2
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Cases, Have, Positive, Summand
from oipac_verify.kernel.quotients import as_fraction
from oipac_verify.kernel.sequent import FALSE
from oipac_verify.kernel.terms import ZERO, Comparison, number
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.problems import (
    Effort,
    Fact,
    Powers,
    Problem,
    coefficients,
    having,
    is_homogeneous,
    problem_of,
)
from oipac_verify.prover.search.shapes import product

__all__ = ["cells"]

#: The most cuts at each level of effort, and along any one branch.
_CUTS = (6, 60, 200)
_MAX_DEPTH = 24
_MAX_OUTWEIGHED = 10
_REACH = 8


class _Cell(NamedTuple):
    """The `walls` of a cell, and the target and the other facts written in them."""

    walls: tuple[Fact, ...]
    target: fmpq_mpoly
    others: tuple[Fact, ...]

    def is_strict(self, powers: Powers) -> bool:
        return all(wall.claim.sign == ">" for wall, k in zip(self.walls, powers, strict=True) if k)


class _Cut(NamedTuple):
    """Compare wall `i` with `ratio` times wall `j`."""

    i: int
    j: int
    ratio: fmpq


def _log(value: fmpq) -> float:
    return log(abs(int(value.p))) - log(int(value.q))


def _moved(powers: Powers, step: Sequence[int], times: int) -> Powers:
    return tuple(k + times * d for k, d in zip(powers, step, strict=True))


def _outweigh(cell: _Cell, terms: dict[Powers, fmpq]) -> list[Summand] | None:
    """Squares of binomials that take every negative coefficient out of `terms`."""
    negative = [powers for powers, value in terms.items() if value < 0]
    if len(negative) > _MAX_OUTWEIGHED:
        return None
    gaps, summands = [wall.claim.gap for wall in cell.walls], []
    for middle in negative:
        pairs = []
        for end in (end for end, value in terms.items() if end > middle and value > 0):
            step = _moved(end, middle, -1)
            other = _moved(middle, step, -1)
            if terms.get(other, 0) > 0:
                pairs.append((_log(terms[end] * terms[other]), end, other, step))
        for _, end, other, step in sorted(pairs, reverse=True)[:4]:
            exponent = _log(terms[other] / terms[end]) / 2 / log(2)
            if abs(exponent) > 60:
                continue
            simple = Fraction(2 ** abs(exponent)).limit_denominator(6) ** (
                1 if exponent > 0 else -1
            )
            ratio = fmpq(simple.numerator, simple.denominator)
            weight = min(-terms[middle] / (2 * ratio), terms[end], terms[other] / ratio**2)
            terms[end] -= weight
            terms[other] -= weight * ratio**2
            terms[middle] += 2 * weight * ratio
            common = [min(pair) for pair in zip(end, other, strict=True)]
            up, down = ([max(0, side * d) for d in step] for side in (1, -1))
            binomial = product(zip(gaps, up, strict=True))
            binomial -= product(zip(gaps, down, strict=True), simple)
            base = product([*zip(gaps, (k // 2 for k in common), strict=True), (binomial, 1)])
            odd = tuple(wall.claim for wall, k in zip(cell.walls, common, strict=True) if k % 2)
            summands.append(Summand(odd, (base,), ((number(as_fraction(weight)),),)))
            if terms[middle] == 0:
                break
        else:
            return None
    return summands


def _strict_power(cell: _Cell, terms: dict[Powers, fmpq]) -> Summand | None:
    """A power of a strict fact that the terms outweigh, for a cell whose walls may all be zero."""
    for fact in (fact for fact in cell.others if fact.claim.sign == ">"):
        count, odd = divmod(int(cell.target.total_degree()), int(fact.polynomial.total_degree()))
        if not odd and count > 0 and min(fact.polynomial.coeffs()) > 0:
            power = coefficients(fact.polynomial**count)
            if weight := min(terms.get(powers, 0) / value for powers, value in power.items()):
                return Summand((fact.claim,) * count, gram=((number(as_fraction(weight)),),))
    return None


def _cut_along(fact: Fact) -> _Cut | None:
    """The cut that brings the cell closer to lying on one side of a linear fact."""
    if fact.polynomial.total_degree() != 1:
        return None
    terms = {powers.index(1): value for powers, value in coefficients(fact.polynomial).items()}
    i, j = max(terms, key=terms.__getitem__), min(terms, key=terms.__getitem__)
    return _Cut(i, j, -terms[j] / terms[i]) if terms[i] > 0 > terms[j] else None


def _best_cut(terms: dict[Powers, fmpq]) -> _Cut:
    """Cut across a line of monomials on which the worst one lies between two positive ones."""

    def size(powers: Powers) -> float:
        """The log of the coefficient's size in Bernstein's basis."""
        return _log(terms[powers]) + sum(lgamma(k + 1) for k in powers)

    negative = sorted((powers for powers, value in terms.items() if value < 0), key=size)
    for worst in negative[::-1][:_REACH]:
        options = []
        for i, j in combinations((i for i, k in enumerate(worst) if k), 2):
            step = [(k == i) - (k == j) for k in range(len(worst))]
            lines = ((_moved(worst, step, s * k) for k in range(1, _REACH)) for s in (1, -1))
            ends = [
                p for line in lines if (p := next((p for p in line if terms.get(p, 0) > 0), ()))
            ]
            if len(ends) == 2:
                length = ends[0][i] - ends[1][i]
                balance = _log(terms[ends[1]] / terms[ends[0]]) / length / log(2)
                ratio = fmpq(2) ** (int(balance) if abs(balance) > 2.5 else 0)
                score = (size(ends[0]) + size(ends[1])) / 2 - 2 * log2(length)
                options.append((score, _Cut(i, j, ratio)))
        if options:
            return max(options)[1]
    i, j = sorted(range(len(negative[-1])), key=negative[-1].__getitem__)[-2:]
    return _Cut(i, j, fmpq(1))


class _Subdivision:
    """One attempt, which raises `UndecidedError` if it meets a negative corner or a limit."""

    def __init__(self, problem: Problem, effort: Effort) -> None:
        self._problem, self._deadline, self._cuts = problem, effort.deadline, _CUTS[effort.level]

    def plan(self, cell: _Cell, depth: int = 0) -> Plan:
        self._deadline.remaining()
        walls = tuple(wall.claim for wall in cell.walls)
        others = tuple(f for f in cell.others if min(f.polynomial.coeffs()) < 0)
        for fact in (fact for fact in others if max(fact.polynomial.coeffs()) < 0):
            if fact.claim.sign == ">" or any(map(cell.is_strict, coefficients(fact.polynomial))):
                clash = Plan(Have(fact.claim.negated()), (Plan(Positive(walls)), None))
                return Plan(Have(FALSE), (clash, Plan(None)))
        terms = coefficients(cell.target)
        rest = dict(terms)
        if (summands := _outweigh(cell, rest)) is not None:
            strict = any(value > 0 and cell.is_strict(powers) for powers, value in rest.items())
            if strict or self._problem.goal.claim.sign == ">=":
                return Plan(self._problem.step(summands, walls))
            if power := _strict_power(cell, rest):
                return Plan(self._problem.step([*summands, power], walls))
        cut = next(filter(None, map(_cut_along, others)), None)
        corner = any(value < 0 and max(powers) == sum(powers) for powers, value in terms.items())
        hopeless = (corner and not others) or min(terms.values(), default=1) > 0 or len(walls) < 2
        self._cuts -= 1
        if (hopeless and not cut) or self._cuts < 0 or depth > _MAX_DEPTH:
            raise UndecidedError("the cells do not show the sign")
        case, halves = self._halves(cell, cut or _best_cut(terms))
        plans = tuple(self.plan(half, depth + 1) for half in halves)
        return Plan(Cases(case, idea=None if depth else "ordering"), plans)

    def _halves(self, cell: _Cell, cut: _Cut) -> tuple[Comparison, list[_Cell]]:
        i, j, ratio = cut
        # The negated case is strict, so it should take the place of a strict wall.
        is_wall_of_fact = any(map(_cut_along, cell.others))
        if not is_wall_of_fact and cell.walls[i].claim.sign == ">" != cell.walls[j].claim.sign:
            i, j, ratio = j, i, 1 / ratio
        weights = {i: ratio.q, j: ratio.p}
        sides = {k: cell.walls[k].polynomial * weight for k, weight in weights.items()}
        case = Comparison(self._problem.term(sides[i]), ">=", self._problem.term(sides[j]))
        halves = []
        for large, small, claim in ((i, j, case), (j, i, case.negated())):
            walls, gens = list(cell.walls), list(cell.target.context().gens())
            walls[large] = Fact(sides[large] - sides[small], claim)
            gens[large] = (gens[large] + gens[small] * weights[small]) / weights[large]
            others = tuple(Fact(f.polynomial.compose(*gens), f.claim) for f in cell.others)
            halves.append(_Cell(tuple(walls), cell.target.compose(*gens), others))
        return case, halves


def cells(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Subdivide, if the target is a homogeneous polynomial. A variable may need a sign first."""
    problem = problem_of(goal)
    if not problem.is_form:
        return
    names = [atom for atom in problem.atoms if atom.op == "variable"]
    if problem.cone is None:
        signed = {fact.claim.variables for fact in problem.facts}
        free = [x for x in names if x.variables not in signed]
        if free and effort.level > 1 and len(names) <= 4:
            yield Plan(Cases(Comparison(free[0], ">=", ZERO)))
        return
    # The walls take the last generators, which are the variables, in a ring of their own.
    ring = problem.ring.drop_gens(list(range(len(problem.atoms) - len(names))))

    def in_walls(polynomial: fmpq_mpoly) -> fmpq_mpoly:
        return polynomial.compose(*variables).project_to_context(ring)

    walls, variables = problem.cone
    others = tuple(
        Fact(in_walls(fact.polynomial), fact.claim)
        for fact in problem.facts
        if is_homogeneous(fact.polynomial) and not any(fact.polynomial.degrees()[: -len(names)])
    )
    plan = _Subdivision(problem, effort).plan(_Cell(walls, in_walls(problem.target), others))
    needed = [*problem.side_conditions, *(wall.claim for wall in walls)]
    is_cut = isinstance(plan.step, Cases)
    yield having((c for c in needed if is_cut and c not in goal.hypotheses), plan)
