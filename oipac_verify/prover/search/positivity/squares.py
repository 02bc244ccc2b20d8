"""Sums of squares, each times a product of facts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq_mpoly

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Cases, Summand
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, number
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.problems import Effort, problem_of
from oipac_verify.prover.search.shapes import product

__all__ = ["square_factors", "sums_of_squares"]

_MAX_DEGREE = 16


def square_factors(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Take the square factors out of the target, and part the others that keep one sign."""
    problem = problem_of(goal)
    if problem.target.is_zero() or all(k == 1 or len(p) == 1 for p, k in problem.target.factor_squarefree()[1]):
        return
    constant, factors = problem.shape.factorise(Quotient(problem.lifted(problem.target)))
    root = product((factor.term, factor.count // 2) for factor in factors)
    odd = [factor.term for factor in factors if factor.count % 2]
    signed = [term for term in odd if goal.cloud.sign(term) > 0]
    rest = product(((term, 1) for term in odd if term not in signed), constant / abs(constant))
    parts = [*signed, *([] if rest is ONE else [rest])]
    if goal.claim.sign == ">":
        parts, root = [*parts, root**2], ONE
    summand = Summand(tuple(map(goal.signed, parts)), (root,), ((number(abs(constant)),),))
    yield Plan(problem.step([summand]), final=True)


def sums_of_squares(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Squares of the least degree first; with more effort, of the next degree as well."""
    problem = problem_of(goal)
    degree, gens = int(problem.target.total_degree()), problem.ring.gens()
    if not effort.level or degree < 1 or degree > _MAX_DEGREE:
        return
    from oipac_verify.prover.search.positivity.gram import Squares

    squares, one = Squares(problem), problem.ring.constant(1)
    if squares.is_homogeneous:
        positive = [gen if squares.is_orthant else gen**2 for gen in gens]
        multiplier = sum(positive[1:], positive[0])
        options = [(one, degree), (multiplier, degree + int(multiplier.total_degree()))]
    else:
        degree = max(degree, *(int(f.polynomial.total_degree()) for f in problem.equations), 2)
        options = [(one, degree + k) for k in range(3)]
    for multiplier, highest in options:
        with suppress(UndecidedError):
            plan = squares.plan(multiplier, highest, effort)
            if goal.cloud.sign(term := problem.term(multiplier), strict=True):
                yield plan
            else:
                yield Plan(Cases(Comparison(term, ">", ZERO)), (plan, None))
