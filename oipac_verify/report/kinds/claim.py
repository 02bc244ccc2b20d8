"""One claim of a result, with its proof."""

from typing import TYPE_CHECKING

from oipac_verify.report.blocks import Block
from oipac_verify.report.kinds.claims import claim_blocks

if TYPE_CHECKING:
    from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["summary"]


def summary(result: "ClaimReport", *, verbose: bool = False) -> list[Block]:
    """The statement, the verdict, and the proof for a reader or, if `verbose`, as checked."""
    return list(claim_blocks(result, verbose=verbose, steps=True))
