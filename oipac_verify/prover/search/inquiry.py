"""One statement from start to end: is it well posed, and is it true?"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, TypeVar

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel import evidence
from oipac_verify.kernel.check import confirm, obligations
from oipac_verify.kernel.sequent import FALSE, FaultyEvidenceError, Sequent
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.solver import solve
from oipac_verify.kernel.terms import Statement
from oipac_verify.kernel.unknowns import grounded
from oipac_verify.prover.search.accounts import what_is_left, what_was_sampled
from oipac_verify.prover.search.improper import divergence, is_suspect, refutation, undefined_at
from oipac_verify.prover.search.poles import poles
from oipac_verify.prover.search.prover import PausedError, Prover
from oipac_verify.prover.search.witnesses import Hunt, plain_point
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.settings import working_precision

__all__ = ["inquire", "search"]

_BITS = 320
_BUDGET_STEP = 0.75
#: A closed claim that is still open at this level will stay so.
_LAST_CLOSED_LEVEL = 3
#: A counterexample waits until this level for the terms to be shown defined, or undefined.
_PATIENT_LEVEL = 3
#: Processor seconds of the prover's first turn; each later turn is this much longer.
_TURN = 0.25
#: Processor seconds of hunting for points: at first, and for each second of other work.
_FIRST_HUNT = 0.04
_HUNTING_SHARE = 0.2

_Found = TypeVar("_Found", evidence.Refuted, evidence.Undefined)
#: The most points kept as counterexamples that arithmetic alone could not confirm.
_SUSPECTS = 3


def _refuting(point: evidence.Point) -> list[evidence.Refuted]:
    return [evidence.Refuted(point)]


class _Inquiry:
    """Alternates between hunting for points and searching for proofs, with rising effort."""

    def __init__(self, statement: Statement, deadline: Deadline) -> None:
        self._statement, self._deadline = statement, deadline
        self._prover = Prover(deadline)
        self._level = 0
        self._example: evidence.Point | None = None
        self._counterexample: evidence.Refuted | None = None
        self._suspects: list[evidence.Point] = []
        self._hunts: dict[Sequent, Hunt] = {}
        self._started, self._hunted = time.thread_time(), dict[Sequent, float]()
        # Sorting makes the search the same however the assumptions were ordered.
        assumptions = statement.assumptions
        self._waiting = sorted(range(len(assumptions)), key=lambda i: str(assumptions[i]))
        self._order: list[int] = []
        self._open: list[Sequent] = []

    def _given(self, indices: Sequence[int]) -> Sequent:
        assumptions = dict.fromkeys(self._statement.assumptions[index] for index in indices)
        return Sequent(tuple(assumptions), FALSE, self._statement.integers)

    def _without_facts(self, sequent: Sequent) -> Sequent:
        """Facts hold wherever the assumptions do, so they would only hinder the hunt for points."""
        facts = set(self._statement.facts).difference(self._statement.assumptions)
        kept = tuple(item for item in sequent.hypotheses if item not in facts)
        return Sequent(kept, sequent.goal, sequent.integers)

    def _hunt(
        self,
        sequent: Sequent,
        claiming: Callable[[evidence.Point], Iterable[_Found]],
        statement: Statement,
    ) -> _Found | None:
        """Evidence that the kernel accepts, made from a point that violates the sequent."""
        names = sorted({*statement.names, *sequent.names})
        if sequent not in self._hunts:
            self._hunts[sequent], self._hunted[sequent] = Hunt(sequent, names), 0
        other_work = time.thread_time() - self._started - sum(self._hunted.values())
        # Levels rise fast once the prover has nothing left to try, and then hunting takes over.
        allowance = _FIRST_HUNT * (1 + self._level**3 / 20) + _HUNTING_SHARE * other_work
        while self._hunted[sequent] < allowance:
            start = time.thread_time()
            try:
                for point in self._hunts[sequent].round(self._deadline):
                    self._deadline.remaining()
                    for found in claiming(point):
                        if self._is_accepted(statement, found):
                            return found
            finally:
                self._hunted[sequent] += time.thread_time() - start
            if not names:
                break
        return None

    def _is_accepted(self, statement: Statement, found: evidence.Evidence) -> bool:
        try:
            confirm(statement, found, self._deadline)
        except FaultyEvidenceError:
            return False
        except UndecidedError:
            if statement is self._statement and isinstance(found, evidence.Refuted):
                self._suspect(found.witness)
            return False
        return True

    def _suspect(self, point: evidence.Point) -> None:
        new = len(self._suspects) < _SUSPECTS and point not in self._suspects
        if new and is_suspect(self._statement, point):
            self._suspects.append(point)

    def _unsettled(self, settle: Callable[[Sequent], bool]) -> list[Sequent]:
        """Admit each assumption that is defined given those admitted; list what blocks the rest."""
        assumptions = self._statement.assumptions
        while self._waiting:
            known, blocked = self._given(self._order), []
            needs = {i: known.admitting(assumptions[i].sides) for i in self._waiting}
            ready = [index for index, conditions in needs.items() if not conditions]
            for index in () if ready else needs:
                failing = [condition for condition in needs[index] if not settle(condition)]
                blocked += failing
                if not failing:
                    ready = [index]
                    break
            if not ready:
                return blocked
            self._order += ready
            self._waiting = [index for index in self._waiting if index not in ready]
        sides = (side for goal in self._statement.goals for side in goal.sides)
        known = self._given(self._order).showing(FALSE, *self._statement.facts)
        return [item for item in known.admitting(sides) if not settle(item)]

    def _undefined_point(self, condition: Sequent) -> evidence.Undefined | None:
        """A point that fails a condition, while the assumptions not yet admitted are not false."""
        condition = self._without_facts(condition)
        known = condition.showing(FALSE)
        waiting = (self._statement.assumptions[index] for index in self._waiting)
        usable = [
            item
            for item in waiting
            if all(need.goal != condition.goal for need in known.admitting(item.sides))
        ]
        for sequent in dict.fromkeys((condition.showing(condition.goal, *usable), condition)):
            if found := self._hunt(
                sequent, partial(undefined_at, self._statement), self._statement
            ):
                return found
        return None

    def _pole(self, condition: Sequent) -> evidence.Pole | None:
        """Points that enclose a zero of a divisor, for when that zero has no closed form."""
        waiting = (self._statement.assumptions[index] for index in self._waiting)
        bare = self._without_facts(condition).showing(condition.goal, *waiting)
        for pole in poles(bare, self._statement.names):
            if self._is_accepted(self._statement, pole):
                return pole
        return None

    def _is_solvable(self, everything: Sequent) -> bool:
        if self._example is None:
            absurd = Statement(self._statement.variables, self._statement.assumptions, (FALSE,))
            plain = evidence.Refuted(plain_point(absurd))
            is_plain = not self._level and self._is_accepted(absurd, plain)
            found = plain if is_plain else self._hunt(everything, _refuting, absurd)
            self._example = found.witness if found else None
        if self._example is not None:
            return True
        encoding = Encoding(everything, integers=True)
        return (
            encoding.is_exact and solve(encoding.script, self._deadline, range(4)).status == "sat"
        )

    def _attempt(self) -> evidence.Evidence | None:
        """One pass over the questions, at the present level of effort."""
        statement, prover, budget = self._statement, self._prover, _BUDGET_STEP * self._level
        blocked = self._unsettled(prover.closes)
        self._open = blocked
        for condition in blocked:
            if condition.goal.left.op == "converges":
                doubted = not prover.prove(condition, budget + 1) and self._level
                if doubted and (found := divergence(statement, condition, prover, budget + 1)):
                    return found
            elif found := self._undefined_point(condition):
                return found
            if self._level and (pole := self._pole(condition)):
                return pole
        everything = self._given(self._order + self._waiting)
        solvable = self._is_solvable(everything)
        # A proof names hypotheses by position, and for this one the kernel keeps the typed order.
        as_typed = Sequent(statement.assumptions, FALSE, statement.integers)
        if not solvable and prover.prove(as_typed, budget + 1):
            return evidence.Contradictory(prover.proofs[as_typed])
        for goal in map(everything.showing, statement.goals):
            with_facts = goal.showing(goal.goal, *statement.facts)
            if self._counterexample is None and not prover.closes(with_facts):
                self._counterexample = self._hunt(goal, _refuting, statement)
        for point in self._suspects if self._level else ():
            self._counterexample = self._counterexample or refutation(
                statement, point, prover, budget + 1
            )
        blocked = blocked and self._unsettled(partial(prover.prove, budget=budget + 1))
        if self._counterexample is not None:
            settled = not blocked or self._level >= _PATIENT_LEVEL
            return self._counterexample if settled else None
        if blocked or not solvable:
            self._open = blocked
            return None
        sequents = self._open = obligations(statement, self._order)
        if not all(prover.prove(sequent, budget) for sequent in sequents):
            return None
        proofs = tuple(prover.proofs[sequent] for sequent in sequents)
        return evidence.Proved(tuple(self._order), self._example, proofs)

    def account(self) -> str:
        """What was left to prove, where the claim is tightest, and how much was sampled."""
        everything = self._given(self._order + self._waiting)
        hunts = [self._hunts.get(everything.showing(goal)) for goal in self._statement.goals]
        unproved = [item for item in self._open if item not in self._prover.proofs]
        parts = []
        if unproved:
            left = self._prover.subgoal_left(unproved[0])
            parts.append(what_is_left(self._statement, unproved[0], left))
        elif self._example is None and everything in self._hunts:
            parts.append("no point was found that meets the assumptions")
        return "; ".join([*parts, *what_was_sampled([hunt for hunt in hunts if hunt])])

    def run(self) -> evidence.Evidence:
        with suppress(UndecidedError, RecursionError):
            for turn in count(1):
                self._deadline.remaining()
                self._prover.allow(_TURN * turn)
                with suppress(PausedError):
                    if found := self._attempt():
                        return found
                    if self._level >= _LAST_CLOSED_LEVEL and not self._statement.variables:
                        break
                    self._level += 1
        return self._counterexample or evidence.Unknown()


def search(statement: Statement, seconds: float) -> dict[str, Any]:
    """Look for evidence about `statement` for about `seconds` of processor time at most.

    The result is JSON data for `oipac_verify.kernel.check.check`, and means nothing until that
    accepts it. Random choices are seeded. z3 may overrun the time, so a hard limit needs a
    process of its own.

    >>> from oipac_verify.kernel.check import check
    >>> from oipac_verify.kernel.syntax import parse_statement
    >>> claim = parse_statement({"x": "real"}, ["x >= 0"], "log(1 + x) >= x - x^2/2")
    >>> check(claim, search(claim, 30), 30).verdict
    'proved'
    """
    return inquire(statement, seconds)[0]


def inquire(statement: Statement, seconds: float) -> tuple[dict[str, Any], str]:
    """What `search` returns and, if that is nothing, an account of how far the search got."""
    with working_precision(_BITS):
        inquiry = _Inquiry(grounded(statement)[0], Deadline(seconds))
        found = inquiry.run()
        is_open = isinstance(found, evidence.Unknown)
        return evidence.encode(found), inquiry.account() if is_open else ""
