"""Sums of squares, each times a product of facts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Cases, Summand
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, number
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.imports import untimed
from oipac_verify.prover.search.positivity.problems import Effort, problem_of
from oipac_verify.prover.search.positivity.radicals import by_roots
from oipac_verify.prover.search.shapes import product

__all__ = ["square_factors", "sums_of_squares"]

_MAX_DEGREE = 16
_MAX_ROOTS = 4


def square_factors(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Take the square factors out of the target, and part the others that keep one sign."""
    problem = problem_of(goal)
    # Cells deal with a form's simple factors, and would only find them written out at length.
    split = problem.target.factor_squarefree if problem.is_form else problem.target.factor
    counts = [count for polynomial, count in split()[1] if len(polynomial) > 1]
    if sum(counts) < 2 or (problem.is_form and max(counts) == 1):
        return
    constant, factors = problem.shape.factorise(Quotient(problem.lifted(problem.target)))
    root = product((factor.term, factor.count // 2) for factor in factors)
    odd = [factor.term for factor in factors if factor.count % 2]
    signed = [term for term in odd if goal.cloud.sign(term) > 0]
    if not signed and max(counts) == 1:
        return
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
    if (
        not effort.level
        or degree < 1
        or degree > _MAX_DEGREE
        or len(by_roots(problem)) > _MAX_ROOTS
    ):
        return
    with untimed():
        from oipac_verify.prover.search.positivity.blocks import Setting
        from oipac_verify.prover.search.positivity.gram import squares_plan

    setting, one = Setting(problem), problem.ring.constant(1)
    if setting.is_homogeneous:
        positive = [gen if setting.is_orthant else gen**2 for gen in gens]
        multiplier = sum(positive[1:], positive[0])
        options = [(one, degree), (multiplier, degree + int(multiplier.total_degree()))]
    else:
        degree = max(degree, *(int(f.polynomial.total_degree()) for f in problem.equations), 2)
        options = [(one, degree + k) for k in range(3)]
    for multiplier, highest in options:
        with suppress(UndecidedError):
            plan = squares_plan(setting, multiplier, highest, effort)
            if problem.seems_positive(term := problem.term(multiplier)):
                yield plan
            else:
                yield Plan(Cases(Comparison(term, ">", ZERO)), (plan, None))
