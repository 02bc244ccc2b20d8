"""The search for the best threshold that passes every requirement's test."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.bounds.decimals import least_integer
from oipac_verify.bounds.thresholds import odds_ratios
from oipac_verify.formats.selection import Count, Metric
from oipac_verify.formats.tables import Outcomes
from oipac_verify.specification.audit.metrics import as_misses
from oipac_verify.specification.audit.question import Question
from oipac_verify.specification.audit.statements import group_level, passes

__all__ = ["best_threshold"]

_Array = NDArray[Any]


def best_threshold(question: Question, outcomes: Outcomes, delta: Fraction) -> float | None:
    """The best threshold that is certified in every group, or None. It costs a sort of the scores.

    The first requirement says what is best: the highest threshold for recall, the fewest errors for
    accuracy, and otherwise the lowest threshold, which has the most recall.
    """
    scores, positive = np.asarray(outcomes.scores), outcomes.is_positive[outcomes.labels]
    groups = (
        [True]
        if outcomes.groups is None
        else (outcomes.groups == g for g in range(len(question.record.groups)))
    )
    sides = [
        (np.sort(scores[positive & rows]), np.sort(scores[~positive & rows])) for rows in groups
    ]
    level = group_level(question, delta)
    tests = [
        (metric, side, as_misses(metric, target))
        for metric, target in question.required.items()
        for side in sides
    ]
    # Any other threshold calls the same rows positive as one of these. The last calls none,
    # even if it is rounded to 32 bits.
    top = float(scores.max())
    cuts = np.append(np.unique(scores), max(math.floor(top) + 1.0, top + abs(top) / 2**22))
    cuts = cuts[np.isfinite(cuts)]
    for metric, side, allowed in tests:
        if allowed < 1 and len(cuts):
            rows, misses = _counts(metric, side, cuts)
            cuts = cuts[_may_pass(metric, rows, misses, question.rows, allowed, level)]
    first = next(iter(question.required))
    if first == "accuracy":
        cuts = cuts[np.argsort(sum(_counts(first, side, cuts)[1] for side in sides), kind="stable")]

    def certified(cut: float) -> bool:
        counted = ((m, Count(*map(int, _counts(m, side, cut))), most) for m, side, most in tests)
        return all(passes(m, count, question.rows, most, level) for m, count, most in counted)

    best = next(filter(certified, map(float, cuts[::-1] if first == "recall" else cuts)), None)
    return None if best is None else _for_either_width(best, scores)


def _for_either_width(cut: float, scores: _Array) -> float:
    """A threshold that calls the same 32-bit scores positive, however they are saved or compared.

    The 32-bit 0.3 is 0.30000001192…, but a file has it as 0.3, which must reach the threshold too.
    """
    with np.errstate(over="ignore"):
        if not ((scores.astype(np.float32) == scores).all() and float(np.float32(cut)) == cut):
            return cut
    return min(cut, float(str(np.float32(cut))))


def _counts(metric: Metric, side: tuple[_Array, _Array], cuts: Any) -> tuple[Any, Any]:
    """A metric's rows and misses at each cut, from the sorted positive and negative scores."""
    positives, negatives = side
    if metric == "recall":
        return len(positives), positives.searchsorted(cuts)
    alarms = len(negatives) - negatives.searchsorted(cuts)
    if metric == "fpr":
        return len(negatives), alarms
    missed = positives.searchsorted(cuts)
    if metric == "accuracy":
        return len(positives) + len(negatives), missed + alarms
    return len(positives) - missed + alarms, alarms


def _may_pass(
    metric: Metric, rows: Any, misses: _Array, total: int, allowed: Fraction, level: Fraction
) -> _Array:
    """A mask of the cuts that pass. For precision it is in floats, and may hold a few more."""
    if metric != "precision":
        too_many = least_integer(
            lambda k: not passes(metric, Count(rows, k), total, allowed, level), -1, rows
        )
        return misses < too_many
    hopeful = np.flatnonzero(misses < float(allowed) * rows)
    hits, called, ratios = (rows - misses)[hopeful], rows[hopeful], odds_ratios(total)
    needed = math.log(len(ratios) * level.denominator) - math.log(level.numerator)
    evidence = np.zeros(len(hopeful))
    for ratio in ratios:
        logarithm = hits * math.log(ratio) - called * math.log(ratio - allowed * (ratio - 1))
        evidence += np.exp(np.clip(logarithm - needed, -50, 1))
    mask = np.zeros(len(misses), dtype=bool)
    mask[hopeful] = evidence > 1 - 1e-6
    return mask
