"""Running z3 on a script. Only the answer ``unsat`` ever counts towards a proof.

The time that z3 needs swings a thousandfold with its order of variables, so many short runs in
different orders beat one long run. The runs are numbered, and a proof may name one that works.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable
from dataclasses import dataclass

import z3

from oipac_verify.errors import UndecidedError
from oipac_verify.runtime.deadline import Deadline

__all__ = ["Answer", "is_unsatisfiable", "solve"]

#: In z3's own units of work, which are the same on every machine; about 20 ms.
_EFFORT = 40_000
#: z3 counts some work too lightly, so a run is also stopped after this long for each `_EFFORT`.
_SECONDS = 0.15
_MAX_SETTING = 2**31 - 1
_MAX_RUNS = 64
_shared = threading.local()


@dataclass(frozen=True)
class Answer:
    """``sat`` with a model, ``unsat``, or ``unknown``; and the run that said so."""

    status: str
    run: int = 0
    model: z3.ModelRef | None = None


def _solver(run: int, script: str) -> z3.Solver:
    """Most scripts fall to run 0, which saves making a context; the others start afresh."""
    if not hasattr(_shared, "context"):
        _shared.context = z3.Context()
    context = z3.Context() if run else _shared.context
    if not script.startswith("(set-logic QF_NRA)") or run % 7 == 1:
        solver = z3.Solver(ctx=context) if run % 2 == 0 < run else z3.SimpleSolver(ctx=context)
        solver.set(random_seed=run)
        return solver
    shuffle = run % 7 != 4 and run > 0
    tactic = z3.Tactic("qfnra-nlsat", context)
    return z3.With(tactic, seed=run, shuffle_vars=shuffle, reorder=not shuffle).solver()


def solve(script: str, deadline: Deadline, runs: Iterable[int], patience: int = 1) -> Answer:
    """Make `runs` until one decides the script, each with `patience` times its usual allowance.

    Raises `UndecidedError` at the deadline.
    """
    for run in runs:
        # Every fourth run is twice as long, every eighth four times, and so on.
        length = patience * max(1, (run & -run) // 2)
        allowance = Deadline(min(deadline.remaining(), length * patience * _SECONDS))
        solver = _solver(run, script)
        # With ctrl_c, z3 would swallow an interrupt as one more unknown.
        solver.set(ctrl_c=False, rlimit=min(length * _EFFORT, _MAX_SETTING))
        try:
            solver.from_string(script)
            with allowance.interrupting(solver.interrupt):
                result = solver.check()
        except z3.Z3Exception as error:
            if "out of memory" in str(error):
                raise MemoryError from error
            raise
        if result == z3.unsat:
            return Answer("unsat", run)
        if result == z3.sat:
            return Answer("sat", run, solver.model())
    return Answer("unknown")


def is_unsatisfiable(script: str, seconds: float, patience: int = 1) -> bool:
    """Whether z3 answers ``unsat`` within so many seconds of processor time."""
    try:
        return solve(script, Deadline(seconds), range(_MAX_RUNS), patience).status == "unsat"
    except UndecidedError:
        return False
