"""What a worker does with stored evidence. Only workers import this, and with it the solvers."""

import time

from oipac_verify.kernel.check import check
from oipac_verify.kernel.terms import Statement
from oipac_verify.verifier.proof.verdicts import Decision

__all__ = ["judge"]


def judge(statement: Statement, evidence: object, seconds: float) -> Decision:
    """The kernel's judgement of the evidence."""
    start = time.monotonic()
    return Decision(check(statement, evidence, seconds), seconds=time.monotonic() - start)
