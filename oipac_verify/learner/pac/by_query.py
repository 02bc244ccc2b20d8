"""The suffix average (14) at one query, for the cube rule and for Gibbs on a listed trace."""

from fractions import Fraction
from functools import cache
from math import factorial

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, trace_of
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.specification.cube_rule import orientation_of
from oipac_verify.specification.gibbs import complexity, list_size, nearest_vote, weight_table
from oipac_verify.specification.listed import check_list

__all__ = ["cube_score", "query_score"]


def query_score(
    hypotheses: HypothesisClass, rule: str, points: Points, labels: Labels, query: Points
) -> int:
    """(14) times its denominator, from the 2k − 1 training rows."""
    if rule == "gibbs":
        return int(_listed_votes(hypotheses, points, labels, query).sum())
    k = (len(points) + 1) // 2
    votes = (cube_score(hypotheses, points[:t], labels[:t], query) for t in range(k, 2 * k))
    return int(sum(votes) * factorial(2 * k))


def _listed_votes(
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
        check_list(hypotheses, int(np.count_nonzero(listed)), t + 1, size)
        least = int(losses.min())
        weights = listed * weight_table(complexity(size), least).take(losses - least, mode="clip")
        margins[t - k], totals[t - k] = weights @ signs, weights.sum()
    return nearest_vote(margins, totals)


def cube_score(
    hypotheses: HypothesisClass, points: Points, labels: Labels, query: Points
) -> Fraction:
    """The paper's q(x; S): Algorithm 1, averaged over all orders of the points (Section 3.1).

    The points are sorted before the cube is oriented, so that is the average over the
    rearrangements among equal points, the query's place among its equals included.

    >>> from oipac_verify.classes import resolve
    >>> points, labels = np.array([[1.0], [1.0], [2.0]]), np.array([-1, 1, 1])
    >>> cube_score(resolve("thresholds"), points, labels, np.array([1.0]))
    Fraction(0, 1)
    """
    everything = np.vstack([points, query])
    outgoing = orientation_of(hypotheses, everything).outgoing
    order = np.lexsort(everything.T[::-1])
    positive, ordered = np.append(labels > 0, False)[order], everything[order]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))).tolist()
    # Every arrangement of the labels within each block of equal points, the query counted as −1.
    vertices = np.zeros(1, dtype=np.int64)
    for start, stop in zip(starts, [*starts[1:], len(order)], strict=True):
        arrangements = _words(stop - start, int(positive[start:stop].sum())) << start
        vertices = (vertices[:, None] | arrangements).ravel()
        if start <= order.argmax() < stop:
            block = (1 << stop) - (1 << start)
    # The query may stand at any −1 of its block, and is predicted +1 where that edge leads out.
    places = block & ~vertices
    plus = int(np.bitwise_count(outgoing[vertices] & places).sum())
    return Fraction(2 * plus, int(np.bitwise_count(places).sum())) - 1


@cache
def _words(length: int, ones: int) -> NDArray[np.intp]:
    return np.flatnonzero(np.bitwise_count(np.arange(1 << length)) == ones)
