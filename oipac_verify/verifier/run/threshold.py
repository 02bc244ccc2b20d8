"""That the stored threshold is the one that the stored scores force."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Labels, RunCertificate, Scores, count_scores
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
    return _best(*count_scores(scores, labels, bags), bags)


def _best(
    candidates: Scores, counts: NDArray[np.int64], bags: int | None
) -> tuple[int | None, int]:
    negatives, positives = counts.T
    if not counts.any():
        return None, 0
    centre, never = (0, 2**63) if bags is None else (1, bags + 2)
    # Raising the threshold past a score loses its positive rows and gains its negative ones.
    errors = negatives.sum() + np.append(0, (positives - negatives).cumsum())
    pairs = zip(errors.tolist(), [*candidates.tolist(), never], strict=True)
    least, _, threshold = min((wrong, abs(u - centre), u) for wrong, u in pairs)
    return None if threshold == never else threshold, least


def check_threshold(run: RunCertificate) -> Check:
    """The threshold and its count of errors are those of `best_threshold`."""
    threshold, errors = _best(*run.score_counts, run.bags)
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
