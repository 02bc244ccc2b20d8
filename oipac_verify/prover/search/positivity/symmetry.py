"""The permutations of variables that leave a goal as it is, and what they let one assume."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from typing import TypeAlias

from flint import arb

from oipac_verify.kernel.evidence import Cases, Idea, Instance, Positive, Summand
from oipac_verify.kernel.terms import Comparison, Term, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.numerics import estimator
from oipac_verify.prover.search.positivity.problems import Effort, problem_of

__all__ = ["Permutation", "least_first", "symmetries"]

#: The image of each variable that moves.
Permutation: TypeAlias = dict[str, Term]

#: With more variables than this, only rotations and reflections are tried.
_MAX_SHUFFLED = 5


def _candidates(names: Sequence[str]) -> Iterator[Sequence[str]]:
    if len(names) <= _MAX_SHUFFLED:
        yield from permutations(names)
    else:
        for order in (list(names), list(names[::-1])):
            yield from (order[k:] + order[:k] for k in range(len(order)))


@lru_cache(maxsize=200)
def symmetries(goal: Goal) -> list[Permutation]:
    """The group, identity first, that keeps the gap and the set of hypotheses at a sample."""
    names = sorted(goal.claim.variables)
    program = estimator([goal.gap, *(item.gap for item in goal.hypotheses)])

    def fingerprint(point: dict[str, arb]) -> tuple[str, frozenset[tuple[str, str]]]:
        gap, *others = (f"{float(v):.11g}" if v > 0 or v < 0 else "0" for v in program(point))
        return gap, frozenset(zip(others, (item.sign for item in goal.hypotheses), strict=True))

    for point in map(dict, goal.cloud.points):
        sizes = {f"{abs(float(point[name])):.3g}" for name in names} - {"0", "1"}
        if len(sizes) == len(names) and all(1e-3 < float(size) < 1e3 for size in sizes):
            own = fingerprint(point)
            return [
                {a: variable(b) for a, b in zip(names, order, strict=True) if a != b}
                for order in _candidates(names)
                if fingerprint(point | {a: point[b] for a, b in zip(names, order, strict=True)})
                == own
            ]
    return [{}]


def least_first(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Of the variables that symmetries exchange with one another, assume that one is least."""
    problem = problem_of(goal)
    if not problem.is_form or min(problem.target.coeffs(), default=0) >= 0:
        return
    group = symmetries(goal)
    if len(group) == 1 or (problem.cone is None and effort.level < 2):
        return
    least = variable(max(name for change in group for name in change))
    movers = {least.substitute(change): change for change in reversed(group)}
    orbit = sorted(movers, key=str, reverse=True)
    assume = (*goal.hypotheses, *(Comparison(x, ">=", least) for x in orbit[:0:-1]))

    def tournament(best: Term, rest: Sequence[Term]) -> Plan:
        if not rest:
            same = Summand((goal.claim.substitute(movers[best]),))
            finish = Plan(Positive(problem.shape.guessed, (same,)))
            return Plan(Instance(assume, goal.claim, movers[best]), (None, finish))
        idea: Idea | None = "symmetry" if len(rest) == len(orbit) - 1 else None
        winners = (tournament(best, rest[1:]), tournament(rest[0], rest[1:]))
        return Plan(Cases(Comparison(rest[0], ">=", best), idea=idea), winners)

    yield tournament(orbit[0], orbit[1:])
