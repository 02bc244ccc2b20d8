"""Deciding and exporting obligations, written as SMT-LIB scripts that assert a counterexample."""

import re
import threading

import z3

from oipac_verify.kernel.solver import export
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Status

__all__ = ["decide"]

_per_thread = threading.local()
"""Two threads in one z3 context crash the process."""


def decide(name: str, script: str, options: Options) -> tuple[Status, dict[str, int]]:
    """Ask z3 about declarations and assertions, and export them if the auditor asked.

    Only unsat holds. Sat refutes, and comes with the value of each declared integer.
    """
    if options.smt2 is not None:
        export(options.smt2, name, f"(set-logic ALL)\n{script}\n(check-sat)\n")
    if not hasattr(_per_thread, "context"):
        _per_thread.context = z3.Context()
    solver = z3.SimpleSolver(ctx=_per_thread.context)
    solver.set(timeout=max(1, round(1000 * options.timeout)), ctrl_c=False)
    solver.from_string(script)
    answer = solver.check()
    if answer == z3.unsat:
        return Status.HOLDS, {}
    if answer != z3.sat:
        return Status.UNDECIDED, {}
    model, declared = solver.model(), re.findall(r"\(declare-const (\w+) Int\)", script)
    return Status.REFUTED, {
        symbol: model.eval(z3.Int(symbol, solver.ctx), model_completion=True).as_long()
        for symbol in declared
    }
