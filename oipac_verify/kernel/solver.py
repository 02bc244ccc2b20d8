"""Running z3 on a script. Only the answer ``unsat`` ever counts towards a proof."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import z3

from oipac_verify.kernel.sequent import Deadline

__all__ = ["Answer", "solve"]

_FIRST_EFFORT = 20_000
_MAX_SETTING = 2**31 - 1
_shared = threading.local()


@dataclass(frozen=True)
class Answer:
    """``sat`` with a model, ``unsat``, or ``unknown``."""

    status: str
    model: z3.ModelRef | None = None


def _attempts(integers: bool) -> Iterator[tuple[z3.Solver, int]]:
    """Solvers to try in turn, with the effort, in z3's own units, that each may spend.

    The time that z3 needs swings widely with its order of variables, so short runs in several
    orders beat one long run. Nearly every script falls to the first attempt, which shares a
    context to save making one; the others start afresh, and so do the same on every machine.
    """
    if not hasattr(_shared, "context"):
        _shared.context = z3.Context()
    for attempt in count():
        context = z3.Context() if attempt else _shared.context
        if integers or attempt % 5 == 2:
            solver = z3.SimpleSolver(ctx=context) if attempt % 2 == 0 else z3.Solver(ctx=context)
            solver.set(random_seed=attempt)
        else:
            tactic = z3.Tactic("qfnra-nlsat", context)
            solver = z3.With(
                tactic, seed=attempt, shuffle_vars=attempt > 0, reorder=not attempt
            ).solver()
        yield solver, int(_FIRST_EFFORT * 1.35**attempt)


def solve(script: str, deadline: Deadline, *, rounds: int = 36) -> Answer:
    """Decide a script in at most `rounds` attempts; raises `UndecidedError` at the deadline."""
    for solver, effort in islice(_attempts("QF_NIRA" in script), rounds):
        milliseconds = 1 + int(min(1000 * deadline.remaining(), _MAX_SETTING - 1))
        solver.set(timeout=milliseconds, rlimit=min(effort, _MAX_SETTING))
        solver.from_string(script)
        result = solver.check()
        if result == z3.unsat:
            return Answer("unsat")
        if result == z3.sat:
            return Answer("sat", solver.model())
    return Answer("unknown")
