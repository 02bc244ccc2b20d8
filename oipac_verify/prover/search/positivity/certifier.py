"""The order in which methods are tried, and the following of their plans to whole proofs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Proof
from oipac_verify.kernel.rules import infer, is_immediate
from oipac_verify.kernel.sequent import FaultyEvidenceError, Sequent
from oipac_verify.kernel.syntax import MAX_DIGITS, MAX_LENGTH
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.imports import untimed
from oipac_verify.prover.search.positivity.cells import cells
from oipac_verify.prover.search.positivity.glance import at_a_glance
from oipac_verify.prover.search.positivity.homogeneous import (
    homogenization,
    is_scale_free,
    whole_powers,
)
from oipac_verify.prover.search.positivity.means import am_gm, power_means
from oipac_verify.prover.search.positivity.problems import Effort, Method, problem_of
from oipac_verify.prover.search.positivity.radicals import powers, root_order
from oipac_verify.prover.search.positivity.squares import square_factors, sums_of_squares
from oipac_verify.prover.search.positivity.symmetry import least_first
from oipac_verify.prover.search.termwise import halves, tangent_lines

__all__ = ["Certifier"]


def _root_bounds(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """The method of that name, whose module loads NumPy, for the goals that it suits."""
    problem = problem_of(goal)
    if (
        effort.level
        and root_order(problem) > 1
        and not problem.equations
        and is_scale_free(problem)
    ):
        with untimed():
            from oipac_verify.prover.search.positivity.root_bounds import root_bounds

        yield from root_bounds(goal, effort)


_METHODS: tuple[Method, ...] = (
    square_factors,
    lambda goal, effort: tangent_lines(goal),
    lambda goal, effort: halves(goal) if effort.level else (),
    homogenization,
    powers,
    least_first,
    cells,
    power_means,
    whole_powers,
    _root_bounds,
    am_gm,
    sums_of_squares,
)
_MAX_DEPTH = 12
_LONG_NUMBER = re.compile(rf"\b\d{{{MAX_DIGITS}}}")
#: A premise with a gap no larger than this is first put to z3.
_SMALL = 45


def _is_readable(plan: Plan) -> bool:
    """Whether the kernel's parser would read each formula of the plan's first step."""
    texts: list[str] = []
    msgspec.to_builtins(plan.step, enc_hook=lambda item: texts.append(str(item)))
    return not any(len(text) > MAX_LENGTH or _LONG_NUMBER.search(text) for text in texts)


class Certifier:
    """Adds to `proofs`. It asks `closes` for the proofs of routine premises."""

    def __init__(self, proofs: dict[Sequent, Proof], closes: Callable[[Sequent], bool]) -> None:
        self._proofs, self._closes = proofs, closes
        self._goals: dict[Sequent, Goal] = {}
        self._tried: dict[Sequent, int] = {}

    def prove(self, sequent: Sequent, effort: Effort, depth: int = 0) -> bool:
        """Whether some method proves an inequality before the effort's deadline."""
        if sequent in self._proofs:
            return True
        if self._tried.get(sequent, -1) >= effort.level or depth > _MAX_DEPTH:
            return False
        goal = self._goals.setdefault(sequent, Goal(sequent))
        if goal.claim.connective or goal.claim.sign not in (">", ">=") or not goal.holds_for_reals:
            return False
        before, self._tried[sequent] = self._tried.get(sequent, -1), effort.level
        found = self._by_methods(goal, effort, depth)
        if not effort.deadline.left:
            self._tried[sequent] = before
        return found

    def _by_methods(self, goal: Goal, effort: Effort, depth: int) -> bool:
        sequent = goal.sequent
        for method in _METHODS:
            # Exact coefficients can be too large for the floats that guide a method.
            with suppress(UndecidedError, FaultyEvidenceError, OverflowError):
                effort.deadline.remaining()
                for plan in filter(_is_readable, method(goal, effort)):
                    if self._follow(sequent, plan, effort, depth):
                        return True
                    if plan.final:
                        return False
        return False

    def _follow(self, sequent: Sequent, plan: Plan, effort: Effort, depth: int) -> bool:
        """Open premises come first, the largest first of all, so that a failure shows early."""
        effort.deadline.remaining()
        try:
            premises = infer(sequent, plan.step, effort.deadline).premises
        except FaultyEvidenceError:
            return False
        pairs = zip(premises, plan.plans_for(premises), strict=True)
        for premise, way in sorted(pairs, key=lambda pair: (bool(pair[1]), -pair[0].goal.gap.size)):
            if premise in self._proofs or is_immediate(premise):
                self._proofs.setdefault(premise, None)
            elif not (
                self._follow(premise, way, effort, depth)
                if way
                else self._settle(premise, effort, depth)
            ):
                return False
        found = tuple(self._proofs[premise] for premise in premises)
        self._proofs[sequent] = plan.step and msgspec.structs.replace(plan.step, premises=found)
        return True

    def _settle(self, premise: Sequent, effort: Effort, depth: int) -> bool:
        if step := at_a_glance(premise, effort.deadline):
            self._proofs[premise] = step
            return True
        if premise.goal.gap.size <= _SMALL or premise.goal.sign not in (">", ">="):
            return self._closes(premise) or self.prove(premise, effort, depth + 1)
        return self.prove(premise, effort, depth + 1) or self._closes(premise)
