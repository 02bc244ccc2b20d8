"""That the stored scores and threshold are the ones that the stored rows force."""

from fractions import Fraction
from itertools import groupby

import numpy as np

from oipac_verify.classes import HypothesisClass
from oipac_verify.errors import UndecidedError
from oipac_verify.formats.run import Labels, RunCertificate, Scores
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.specification.split import blocks
from oipac_verify.specification.suffix import denominator
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.run.scores import suffix_scores

__all__ = ["EXACT", "best_threshold", "check_scores", "check_threshold"]

EXACT = "exact integers"


def check_scores(run: RunCertificate, hypotheses: HypothesisClass, timeout: float) -> Check:
    """Every validation score is (14), bit for bit."""
    if run.denominator != (wanted := denominator(run.rule, run.k)):
        witness: dict[str, object] = {"stored": run.denominator, "rule": wanted}
        detail = "the denominator is not the rule's"
        return Check("scores", Status.REFUTED, detail, EXACT, witness=witness)
    if not run.k:
        return Check("scores", Status.HOLDS, "there are none, as n < 6", EXACT)
    check_time = Deadline(timeout).remaining
    training, validation = blocks(run.n)
    rows = run.inputs[training], run.signs[training]
    try:
        scores = suffix_scores(hypotheses, run.rule, *rows, run.inputs[validation], check_time)
    except UndecidedError:
        detail = f"recomputing the scores took over {timeout:g} s; allow more with --timeout"
        return Check("scores", Status.UNDECIDED, detail)
    wrong = np.flatnonzero(scores != run.scores.astype(np.int64))
    if not len(wrong):
        detail = f"all {run.k:,} validation scores equal the suffix average (14)"
        return Check("scores", Status.HOLDS, detail, EXACT)
    first = int(wrong[0])
    witness = {
        "validation_row": first + 1,
        "stored": int(run.scores[first]),
        "recomputed": int(scores[first]),
    }
    detail = f"{len(wrong):,} of {run.k:,} validation scores differ from the suffix average (14)"
    return Check("scores", Status.REFUTED, detail, EXACT, witness=witness)


def best_threshold(scores: Scores, labels: Labels) -> tuple[int | None, int]:
    """The empirical minimizer of Theorem 1's list, and its errors; None is −1 everywhere.

    Ties go to the score nearest 0, then to the lower one, and −1 everywhere comes last.
    """
    errors = int(np.count_nonzero(labels > 0))
    best, threshold = (errors, 1, 0, 0), None
    descending = sorted(zip(scores.tolist(), labels.tolist(), strict=True), reverse=True)
    for score, rows in groupby(descending, key=lambda row: row[0]):
        errors -= sum(label for _, label in rows)
        if (rank := (errors, 0, abs(score), score)) < best:
            best, threshold = rank, score
    return threshold, best[0]


def check_threshold(run: RunCertificate) -> Check:
    """The threshold and its count of errors are those of `best_threshold`."""
    threshold, errors = best_threshold(run.scores, run.signs[blocks(run.n)[1]])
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
