"""A target with roots in it, as a sum of polynomials times products of roots."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from math import lcm

from flint import fmpq, fmpq_mpoly

from oipac_verify.kernel.evidence import Cases, Instance, Summand
from oipac_verify.kernel.terms import ZERO, Comparison, Term, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.problems import Effort, Powers, Problem, problem_of

__all__ = ["by_roots", "powers", "root_order"]

_A, _B = variable("a"), variable("b")


def by_roots(problem: Problem) -> dict[Powers, fmpq_mpoly]:
    """The coefficient of each product of roots and absolute values in the target."""
    is_root = [problem.shape.atoms[index].op in ("root", "abs") for index in problem.places]
    groups: dict[Powers, dict[Powers, fmpq]] = {}
    for exponents, value in problem.target.terms():
        key = tuple(int(k) * flag for k, flag in zip(exponents, is_root, strict=False))
        rest = tuple(int(k) - taken for k, taken in zip(exponents, key, strict=False))
        groups.setdefault(key, {})[rest] = value
    return {key: problem.ring.from_dict(terms) for key, terms in groups.items()}


def root_order(problem: Problem) -> int:
    """The least power that clears every root in the target."""
    pairs = zip(problem.places, problem.target.degrees(), strict=False)
    atoms = [problem.shape.atoms[index] for index, degree in pairs if degree > 0]
    return lcm(*(2 if atom.op == "abs" else atom.unit.denominator for atom in atoms))


def powers(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Raise both sides to a power, if that leaves fewer products of roots."""
    problem, cloud = problem_of(goal), goal.cloud
    order = root_order(problem)
    if order == 1 or not 1 <= len(groups := by_roots(problem)) <= (4 if order == 2 else 2):
        return
    sides: dict[bool, list[Term]] = {True: [], False: []}
    for key, coefficient in groups.items():
        is_large = cloud.sign(problem.term(coefficient)) > 0
        whole = coefficient * problem.ring.term(exp_vec=key)
        sides[is_large].append(problem.factored(whole if is_large else -whole))
    if not sides[False]:
        if goal.claim.sign == ">=":
            yield Plan(problem.step(Summand((goal.signed(term),)) for term in sides[True]))
        return
    if not 1 <= len(sides[True]) <= 2 or len(sides[False]) > 2:
        return
    values = {"a": reduce(Term.__add__, sides[True]), "b": reduce(Term.__add__, sides[False])}
    raised = Comparison(_A**order, goal.claim.sign, _B**order)
    if cloud.supports(raised.substitute(values)):
        show = Comparison(_A, goal.claim.sign, _B)
        lemma = Instance((Comparison(_A, ">=", ZERO), raised), show, values, idea="powers")
        claim = show.substitute(values)
        yield Plan(problem.step([Summand((claim,))]), keyed={claim: Plan(lemma)}, final=True)
    elif effort.level and -1 in cloud.signs(values["b"]):
        yield Plan(Cases(Comparison(values["b"], ">=", ZERO)))
