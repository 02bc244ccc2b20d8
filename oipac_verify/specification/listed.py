"""The Gibbs rule straight from its definition, for any class that can list its trace."""

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, trace_of
from oipac_verify.errors import InputError
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.specification.gibbs import complexity, list_size, nearest_vote, weight_table

__all__ = ["listed_votes", "listing"]


def listing(hypotheses: HypothesisClass, points: Points) -> NDArray[np.bool_]:
    """The patterns that the rule weighs, one a row; see `list_size` for the repeats."""
    m, features = points.shape
    if hypotheses.name == "finite":
        return points.T > 0
    if hypotheses.name == "stumps":
        rising = np.vstack([trace_of("thresholds", column[:, None]) for column in points.T])
        return np.vstack([rising, ~rising])
    trace = trace_of(hypotheses, points)
    _check_size(hypotheses, len(trace), m, list_size(hypotheses, features, m))
    return trace


def listed_votes(
    hypotheses: HypothesisClass, points: Points, labels: Labels, query: Points
) -> Scores:
    """The votes at `query` after k, ..., 2k − 1 of the 2k − 1 rows, all from one trace."""
    k = (len(points) + 1) // 2
    trace = trace_of(hypotheses, np.vstack([query, points]))
    trace = trace[np.lexsort(np.packbits(trace, axis=1).T[::-1])]
    # Sorted like words, a pattern is new on a prefix if it departs there from the one before.
    departs = np.append(0, (trace[1:] != trace[:-1]).argmax(axis=1))
    signs = np.where(trace[:, 0], 1, -1)
    wrong = np.ascontiguousarray((trace[:, 1:] != (labels > 0)).T)
    losses = wrong[: k - 1].sum(axis=0)
    margins, totals = np.empty((2, k), dtype=np.int64)
    for t in range(k, 2 * k):
        losses += wrong[t - 1]
        listed, size = departs <= t, list_size(hypotheses, points.shape[1], t + 1)
        _check_size(hypotheses, int(np.count_nonzero(listed)), t + 1, size)
        least = int(losses.min())
        weights = listed * weight_table(complexity(size), least).take(losses - least, mode="clip")
        margins[t - k], totals[t - k] = weights @ signs, weights.sum()
    return nearest_vote(margins, totals)


def _check_size(hypotheses: HypothesisClass, patterns: int, m: int, size: int) -> None:
    if patterns > size:
        raise InputError(
            f"the class {hypotheses.name!r} has {patterns:,} patterns on {m} points, but its "
            f"stated VC dimension allows at most {size:,}"
        )
