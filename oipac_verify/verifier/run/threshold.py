"""That the stored threshold is the one that the stored scores force."""

from fractions import Fraction

import numpy as np

from oipac_verify.formats.run import Labels, RunCertificate, Scores
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["EXACT", "best_threshold", "check_threshold"]

EXACT = "exact integers"


def best_threshold(
    scores: Scores, labels: Labels, bags: int | None = None
) -> tuple[int | None, int]:
    """The threshold with the fewest errors, and their number. None is −1 everywhere.

    With `bags`, a score is a sum of so many ±1, and every sum is a candidate. Ties then go to the
    one nearest the majority vote. Otherwise the candidates are the scores that occur, ties go to
    the one nearest 0, and −1 everywhere comes last. Either way, the lower of two comes first.
    """
    positives, negatives = np.sort(scores[labels > 0]), np.sort(scores[labels < 0])
    if not len(scores):
        return None, 0
    if bags is None:
        candidates, centre, never = np.unique(scores), 0, 2**63
    else:
        candidates, centre, never = np.arange(-bags, bags + 1, 2), 1, bags + 2
    errors = (
        positives.searchsorted(candidates) + len(negatives) - negatives.searchsorted(candidates)
    )
    pairs = [*zip(errors.tolist(), candidates.tolist(), strict=True), (len(positives), never)]
    least, _, threshold = min((wrong, abs(u - centre), u) for wrong, u in pairs)
    return None if threshold == never else threshold, least


def check_threshold(run: RunCertificate) -> Check:
    """The threshold and its count of errors are those of `best_threshold`."""
    threshold, errors = best_threshold(*run.validation, run.bags)
    stored = {"threshold": run.threshold, "validation_errors": run.validation_errors}
    found = {"threshold": threshold, "validation_errors": errors}
    if stored != found:
        detail = (
            "the count of validation errors is wrong"
            if threshold == run.threshold
            else "the threshold is not the empirical minimizer that the tie rule picks"
        )
        witness = {"stored": stored, "minimizer": found}
        return Check("threshold", Status.REFUTED, detail, EXACT, witness=witness)
    if not run.k:
        return Check("threshold", Status.HOLDS, "as n < 6, the classifier is −1 everywhere", EXACT)
    chosen = "−1 everywhere"
    if threshold is not None:
        chosen = f"+1 from the score {float(Fraction(threshold, run.denominator)):.6g} up"
    detail = f"{chosen} is the empirical minimizer, with {errors:,} errors in {run.k:,} rows"
    return Check("threshold", Status.HOLDS, detail, EXACT, values=found)
