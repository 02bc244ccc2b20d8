"""What a worker does with one statement. Only workers import this, and with it the search."""

from dataclasses import replace

from oipac_verify.kernel.check import check
from oipac_verify.kernel.terms import Statement
from oipac_verify.prover.search import inquire
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.specification.claims.outline import read_through
from oipac_verify.verifier.proof.verdicts import Decision

__all__ = ["attempt", "read_through"]

_SEARCH_SHARE = 0.85


def attempt(statement: Statement, seconds: float) -> Decision:
    """The kernel's judgement of the evidence that the search finds."""
    deadline = Deadline(seconds)
    evidence, account = inquire(statement, _SEARCH_SHARE * seconds)
    left = max(deadline.left, (1 - _SEARCH_SHARE) * seconds)
    judgement = check(statement, evidence, left)
    if account:
        judgement = replace(judgement, reason=f"{judgement.reason}; {account}")
    return Decision(judgement, evidence, deadline.spent)
