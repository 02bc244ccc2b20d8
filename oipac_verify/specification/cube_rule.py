"""The paper's rule: Algorithm 1 on the canonical orientation, symmetrized as in Section 3.1.

The points are sorted before the cube is oriented. So the average over all m! permutations is the
average over the rearrangements among equal points, the query's place among its equals included.
"""

from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, trace_of
from oipac_verify.classes.vertices import to_vertices
from oipac_verify.formats.run import Labels, Points
from oipac_verify.specification.orientation import Canonical, canonical_orientation

__all__ = ["cube_score", "orientation_of"]


def orientation_of(hypotheses: HypothesisClass, points: Points) -> Canonical:
    """The orientation on these points, sorted by their first feature, then their second, ..."""
    trace = trace_of(hypotheses, points[np.lexsort(points.T[::-1])])
    return canonical_orientation(tuple(to_vertices(trace).tolist()), len(points))


def cube_score(
    hypotheses: HypothesisClass, points: Points, labels: Labels, query: Points
) -> Fraction:
    """q(x; S), from one orientation.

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
