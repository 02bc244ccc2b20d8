"""Products of hypotheses with non-negative weights, found by linear programming.

Logs, exponentials and powers are mere atoms here, so bounds on them can be added and multiplied.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, islice
from math import prod

from flint import fmpq

from oipac_verify.kernel.evidence import Positive, Summand
from oipac_verify.kernel.terms import ZERO, Comparison, number
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.linear import Vector, combination
from oipac_verify.prover.search.positivity.problems import Fact, Powers, Problem, coefficients
from oipac_verify.prover.search.shapes import is_algebraic, product

__all__ = ["products"]

_MAX_COLUMNS = 1_500
_MAX_TERMS = 60
_MAX_PAIRS = 60
_ROUNDS = 4


def _shifted(a: Powers, b: Powers, sign: int = 1) -> Powers:
    return tuple(i + sign * j for i, j in zip(a, b, strict=True))


class _Program:
    """Columns, each a product of facts times a monomial, that share monomials with the target."""

    def __init__(self, problem: Problem) -> None:
        self.problem, cloud = problem, problem.goal.cloud
        self._signs = [cloud.sign(atom) for atom in problem.atoms]
        self._nonzero = [problem.seems_positive(atom) for atom in problem.atoms]
        self.columns: dict[tuple[tuple[int, ...], Powers, int], Vector] = {}
        self.facts: list[Fact] = [
            f for f in (*problem.facts, *problem.equations) if 1 < len(f.polynomial) <= _MAX_TERMS
        ]
        self._monomials = set(coefficients(problem.target))

    def _sign(self, powers: Powers) -> int:
        """The sign that a monomial seems to keep, or 0; a divisor must be positive."""
        if any(k < 0 and not flag for k, flag in zip(powers, self._nonzero, strict=True)):
            return 0
        return prod(sign for k, sign in zip(powers, self._signs, strict=True) if k % 2)

    def grow(self, chosen: tuple[int, ...], monomials: list[Powers]) -> None:
        """Add each multiple of a product of facts that has one of these monomials."""
        facts = [self.facts[index] for index in chosen]
        terms = coefficients(
            prod((f.polynomial for f in facts), start=self.problem.ring.constant(1))
        )
        is_zero = len(facts) == 1 and facts[0].claim.sign == "=="
        for shift in (_shifted(monomial, own, -1) for monomial in monomials for own in terms):
            sign = self._sign(shift)
            for side in (1, -1) if is_zero and (sign or min(shift) >= 0) else (sign,) * abs(sign):
                if len(self.columns) < _MAX_COLUMNS and (chosen, shift, side) not in self.columns:
                    column = {_shifted(shift, own): side * value for own, value in terms.items()}
                    self.columns[chosen, shift, side] = column
                    self._monomials |= column.keys()

    def rounds(self) -> Iterator[None]:
        """Pause after each widening of the program."""
        singles = [(index,) for index in range(len(self.facts))]
        pairs = islice(combinations_with_replacement(range(len(self.facts)), 2), _MAX_PAIRS)
        done: set[Powers] = set()
        for level in range(_ROUNDS):
            fresh, done = sorted(self._monomials - done), set(self._monomials)
            for chosen in singles:
                self.grow(chosen, fresh)
            for pair in pairs if level == 1 else ():
                self.grow(pair, list(coefficients(self.problem.target)))
            yield
            if len(self.columns) == _MAX_COLUMNS:
                return

    def _summand(self, chosen: tuple[int, ...], shift: Powers, side: int) -> Summand:
        monomial = product(zip(self.problem.atoms, shift, strict=True), Fraction(side))
        factors = [claim for index in chosen for claim in self.facts[index].factors]
        if factors and factors[0].sign == "==":
            factors[0] = Comparison(monomial * factors[0].gap, "==", ZERO)
        elif any(shift):
            is_strict = self.problem.goal.claim.sign == ">" and self._is_strict((), shift)
            factors.append(Comparison(monomial, ">" if is_strict else ">=", ZERO))
        return Summand(tuple(factors))

    def _is_strict(self, chosen: tuple[int, ...], shift: Powers) -> bool:
        facts = all(self.facts[index].claim.sign == ">" for index in chosen)
        return facts and all(flag for k, flag in zip(shift, self._nonzero, strict=True) if k)

    def plan(self) -> Plan | None:
        """The plan for the columns so far, with monomials of known sign for what they leave."""
        origin = (0,) * len(self._signs)
        spare = {
            ((), m, s): {m: fmpq(s)}
            for m in sorted({origin, *self._monomials})
            if (s := self._sign(m))
        }
        keys, columns = zip(*(self.columns | spare).items(), strict=True)
        strict = {index for index, key in enumerate(keys) if self._is_strict(*key[:2])}
        target, needs_strict = (
            coefficients(self.problem.target),
            self.problem.goal.claim.sign == ">",
        )
        costs = [len(chosen) + 9 * (min(shift) < 0) for chosen, shift, _ in keys]
        weights = combination(columns, target, costs, strict if needs_strict else None)
        if not weights:
            return None
        summands = [
            Summand(self._summand(*keys[index]).facts, gram=((number(weight),),))
            for index, weight in weights.items()
        ]
        zeros = {
            claim: Plan(
                Positive((self.facts[keys[index][0][0]].factors[0], *self.problem.shape.guessed))
            )
            for index, summand in zip(weights, summands, strict=True)
            for claim in summand.facts[:1]
            if claim.sign == "==" and claim not in self.problem.goal.hypotheses
        }
        # A summand that only restates the goal would leave the goal as its own premise.
        is_idle = len(summands) == 1 and not keys[next(iter(weights))][0]
        return None if is_idle else Plan(self.problem.step(summands), keyed=zeros)


def products(goal: Goal) -> Iterator[Plan]:
    """Write the gap as a sum of hypotheses, their products, and monomials, all times monomials."""
    usable = [item for item in goal.hypotheses if item.sign != "!=" and not item.connective]
    if all(len(item.variables) < 2 and is_algebraic(item.gap) for item in usable):
        return
    problem = Problem(goal, usable)
    if not problem.atoms or not 0 < len(problem.target) <= _MAX_TERMS:
        return
    program = _Program(problem)
    for _ in program.rounds() if program.facts else ():
        if plan := program.plan():
            yield plan
            return
