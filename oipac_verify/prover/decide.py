"""Deciding statements in worker processes, each under a time limit, and none of them twice."""

from collections.abc import Sequence

from oipac_verify.kernel.terms import Statement
from oipac_verify.verifier.proof.verdicts import Decision, decide_in_workers

__all__ = ["DEFAULT_TIMEOUT", "decide", "forget"]

DEFAULT_TIMEOUT = 5.0
_REMEMBERED = 5_000
_decided: dict[Statement, Decision] = {}


def decide(statements: Sequence[Statement], timeout: float) -> list[Decision]:
    """Search for evidence on each statement and have the kernel judge it.

    Verdicts other than unknown are remembered, so a file that changes little is quick to prove
    again in the same process.
    """
    found = {statement: _decided.get(statement) for statement in statements}
    fresh = [statement for statement, decision in found.items() if decision is None]
    calls = [(statement, timeout) for statement in fresh]
    decisions = decide_in_workers("oipac_verify.prover.attempt:attempt", calls, timeout, "proving")
    if len(_decided) > _REMEMBERED:
        forget()
    new = dict(zip(fresh, decisions, strict=True))
    _decided.update((k, v) for k, v in new.items() if v.judgement.verdict != "unknown")
    return [found[statement] or new[statement] for statement in statements]


def forget() -> None:
    """Drop the remembered verdicts."""
    _decided.clear()
