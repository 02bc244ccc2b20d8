"""Comparing verdicts with the labels of a test file, once the prover has finished."""

from collections.abc import Sequence
from dataclasses import dataclass

from oipac_verify.verifier.proof.verdicts import ClaimReport, replay

__all__ = ["Mismatch", "compare_with_labels"]


@dataclass(frozen=True)
class Mismatch:
    """A label that was not confirmed. It is `contradicted` unless something stayed unknown."""

    id: str
    problem: str
    contradicted: bool


def compare_with_labels(results: Sequence[ClaimReport], timeout: float) -> list[Mismatch]:
    """Each verdict that is not the claim's `expect`, and each recorded witness that is none."""
    found = [
        Mismatch(r.id, f"{r.verdict}, but {r.claim.expect} was expected", r.verdict != "unknown")
        for r in results
        if r.claim.expect not in (None, r.verdict)
    ]
    labelled = [(r, r.statement) for r in results if r.claim.witness is not None and r.statement]
    evidence = [
        (
            statement,
            {
                "verdict": "undefined" if result.claim.expect == "ill-posed" else "refuted",
                "witness": {k: str(v) for k, v in (result.claim.witness or {}).items()},
            },
        )
        for result, statement in labelled
    ]
    for (result, _), decision in zip(labelled, replay(evidence, timeout), strict=True):
        if (judgement := decision.judgement).verdict == "unknown":
            problem = f"the recorded witness is not confirmed: {judgement.reason}"
            found.append(Mismatch(result.id, problem, judgement.rejected))
    return found
