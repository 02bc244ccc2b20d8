"""The one orientation whose leave-one-out errors on given labels count as a result.

Two orientations with the least bound can make 5 errors and 0 on one labeling, and the canonical
one of `specification.orientation` changes with the order of the coordinates. So the points are
first put in an order that owes nothing to the labels, or to the order of the rows or columns.
"""

from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.bound import Bound
from oipac_verify.specification.orientation import orient_within

__all__ = ["PointOrder"]


class PointOrder:
    """The canonical order of the coordinates of a trace, and of its points if they are known.

    A point is ranked by how many patterns with 0, 1, 2, … plus signs have a plus at it, and then
    by its feature values in increasing order. The order `is_settled` if no pattern tells apart any
    two points of one rank, as with equal points.
    """

    def __init__(self, patterns: NDArray[np.int64], n: int, points: NDArray[Any] | None) -> None:
        columns, sizes = from_vertices(patterns, n).T, np.bitwise_count(patterns)
        values = [[]] * n if points is None else np.sort(points, axis=1).tolist()
        counts = (np.bincount(sizes[column], minlength=n + 1).tolist() for column in columns)
        ranks = list(zip(counts, values, strict=True))
        self.order = sorted(range(n), key=ranks.__getitem__)
        self.ties = [list(tied) for _, tied in groupby(self.order, key=ranks.__getitem__)]
        self.is_settled = all((columns[tied] == columns[tied[0]]).all() for tied in self.ties)

    def orient(self, geometry: Geometry, least: Bound) -> NDArray[np.int32]:
        """The canonical orientation of the reordered cube, written in the given coordinates."""
        # Vertex u of the reordered cube is vertex given[u] of this one. So is a set of directions.
        given = np.zeros(1, dtype=np.int32)
        for p in self.order:
            given = np.concatenate([given, given | 2**p])
        capacities = [min(c, geometry.n + 1) for c in least.capacities(geometry.d, geometry.radius)]
        outgoing = np.empty_like(given)
        outgoing[given] = given[orient_within(geometry.distances[given], capacities)]
        return outgoing

    def mean_errors(self, outgoing: NDArray[Any], v: int) -> Fraction:
        """The mean outdegree as v's labels are rearranged among tied points, as in (13)."""
        vertices = np.arange(len(outgoing))
        for tied in self.ties:
            mask = sum(2**p for p in tied)
            vertices = vertices[np.bitwise_count(vertices & mask) == (v & mask).bit_count()]
        return Fraction(int(np.bitwise_count(outgoing[vertices]).sum()), len(vertices))
