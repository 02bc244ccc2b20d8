"""What a worker does with stored evidence. Only workers import this, and with it the solvers."""

from oipac_verify.kernel.check import check
from oipac_verify.kernel.terms import Statement
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.specification.claims.outline import read_through
from oipac_verify.verifier.proof.verdicts import Decision

__all__ = ["judge", "read_through"]


def judge(statement: Statement, evidence: object, seconds: float) -> Decision:
    """The kernel's judgement of the evidence."""
    deadline = Deadline(seconds)
    return Decision(check(statement, evidence, seconds), evidence, deadline.spent)
