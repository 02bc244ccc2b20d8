"""One statement from start to end: is it well posed, and is it true?"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

from flint import ctx

from oipac_verify.kernel import evidence
from oipac_verify.kernel.check import confirm, obligations
from oipac_verify.kernel.sequent import (
    FALSE,
    Deadline,
    FaultyEvidenceError,
    Sequent,
    UndecidedError,
)
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.solver import solve
from oipac_verify.kernel.terms import Statement
from oipac_verify.prover.search.prover import PausedError, Prover
from oipac_verify.prover.search.witnesses import Hunt

__all__ = ["search"]

_BITS = 320
_LEVELS = 40
_TURN_SECONDS = 0.2
_HUNTING_SHARE = 0.25


class _Inquiry:
    """Alternates between hunting for points and searching for proofs, with rising effort."""

    def __init__(self, statement: Statement, seconds: float) -> None:
        self.statement, self.seconds = statement, seconds
        self.deadline = Deadline(seconds)
        self.prover = Prover(self.deadline)
        self.example: evidence.Point | None = None
        self.refutation: evidence.Refuted | None = None
        self._hunts: dict[Sequent, Hunt] = {}
        assumptions = statement.assumptions
        self._waiting = sorted(range(len(assumptions)), key=lambda i: str(assumptions[i]))
        self._order: list[int] = []

    def _given(self, indices: Sequence[int]) -> Sequent:
        assumptions = dict.fromkeys(self.statement.assumptions[index] for index in indices)
        return Sequent(tuple(assumptions), FALSE, self.statement.integers)

    def _hunt(
        self, sequent: Sequent, seconds: float, accept: Callable[[evidence.Point], object]
    ) -> evidence.Point | None:
        """A point that violates the sequent, and that `accept` raises nothing on."""
        if sequent not in self._hunts:
            self._hunts[sequent] = Hunt(sequent, sorted(self.statement.names))
        end = time.thread_time() + seconds
        while True:
            for point in self._hunts[sequent].round(self.deadline):
                self.deadline.remaining()
                with suppress(FaultyEvidenceError, UndecidedError):
                    accept(point)
                    return point
            if time.thread_time() > end or not self.statement.variables:
                return None

    def _unsettled(self, settle: Callable[[Sequent], bool]) -> list[Sequent]:
        """Admit each assumption that is defined given those admitted; list what blocks the rest."""
        while True:
            known, blocked = self._given(self._order), []
            needs = {i: known.admitting(self.statement.assumptions[i].sides) for i in self._waiting}
            free = [index for index, sequents in needs.items() if not sequents]
            for index in () if free else needs:
                failing = [s for s in needs[index] if not self.prover.closes(s)]
                failing = [s for s in failing if not settle(s)]
                if not failing:
                    free = [index]
                    break
                blocked += failing
            if not free:
                break
            self._order += free
            self._waiting = [index for index in self._waiting if index not in free]
        if self._waiting:
            return blocked
        needed = known.admitting(side for goal in self.statement.goals for side in goal.sides)
        return [sequent for sequent in needed if not settle(sequent)]

    def _undefined(
        self, conditions: Sequence[Sequent], seconds: float
    ) -> evidence.Undefined | None:
        """A point that fails a condition, while the assumptions not yet admitted are not false."""
        waiting = [self.statement.assumptions[index] for index in self._waiting]
        for condition in conditions:
            usable = [
                item
                for item in waiting
                if all(
                    s.goal != condition.goal for s in condition.showing(FALSE).admitting(item.sides)
                )
            ]
            for sequent in dict.fromkeys((condition.showing(condition.goal, *usable), condition)):
                point = self._hunt(
                    sequent,
                    seconds,
                    lambda p: confirm(self.statement, evidence.Undefined(p), self.deadline),
                )
                if point is not None:
                    return evidence.Undefined(point)
        return None

    def _refute(self, goals: Sequence[Sequent], seconds: float) -> None:
        for sequent in goals:
            if self.refutation is None and not self.prover.closes(sequent):
                point = self._hunt(
                    sequent,
                    seconds,
                    lambda p: confirm(self.statement, evidence.Refuted(p), self.deadline),
                )
                self.refutation = None if point is None else evidence.Refuted(point)

    def _is_solvable(self, everything: Sequent, seconds: float) -> bool:
        if self.example is None:
            absurd = Statement(self.statement.variables, self.statement.assumptions, (FALSE,))
            self.example = self._hunt(
                everything, seconds, lambda p: confirm(absurd, evidence.Refuted(p), self.deadline)
            )
        if self.example is not None:
            return True
        encoding = Encoding(everything, integers=True)
        return encoding.is_exact and solve(encoding.script, self.deadline, range(4)).status == "sat"

    def _attempt(self, level: int, seconds: float) -> evidence.Evidence | None:
        """One pass over the questions, with effort that grows with `level`."""
        prover, budget = self.prover, 0.75 * level
        blocked = self._unsettled(prover.closes)
        if undefined := self._undefined(blocked, seconds):
            return undefined
        everything = self._given(self._order + self._waiting)
        solvable = self._is_solvable(everything, seconds)
        if not solvable and prover.prove(everything, budget + 1):
            return evidence.Contradictory(prover.proofs[everything])
        blocked = blocked and self._unsettled(partial(prover.prove, budget=budget + 1))
        goals = [
            self._given(self._order + self._waiting).showing(goal) for goal in self.statement.goals
        ]
        self._refute(goals, seconds)
        if self.refutation is not None:
            return self.refutation if not blocked or level > 2 else None
        if not blocked and solvable and all(prover.prove(goal, budget) for goal in goals):
            proofs = (
                prover.proofs[s]
                for s in obligations(self.statement, self._order)
                if prover.closes(s)
            )
            return evidence.Proved(tuple(self._order), self.example, tuple(proofs))
        return None

    def run(self) -> evidence.Evidence:
        level = 0
        with suppress(UndecidedError, RecursionError):
            for turn in count():
                self.deadline.remaining()
                span = _TURN_SECONDS * (1 + turn)
                self.prover.allow(span)
                with suppress(PausedError):
                    if found := self._attempt(level, _HUNTING_SHARE * span):
                        return found
                    level = min(level + 1, _LEVELS)
        return self.refutation or evidence.Unknown()


def search(statement: Statement, seconds: float) -> dict[str, Any]:
    """Look for evidence about `statement` for about `seconds` of wall-clock time at most.

    The result is JSON data for `oipac_verify.kernel.check.check`, and means nothing until that
    accepts it. Random choices are seeded. z3 may overrun the time, so a hard limit needs a
    process of its own.

    >>> from oipac_verify.kernel.check import check
    >>> from oipac_verify.kernel.syntax import parse_statement
    >>> claim = parse_statement({"x": "real"}, ["x >= 0"], "log(1 + x) >= x - x^2/2")
    >>> check(claim, search(claim, 30), 30).verdict
    'proved'
    """
    with ctx.workprec(_BITS):
        return evidence.encode(_Inquiry(statement, seconds).run())
