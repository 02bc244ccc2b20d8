"""Axis-parallel boxes, in any dimension.

A box is an intersection of sides x_j ≥ a and x_j ≤ b, so the trace is the empty pattern together
with every intersection of the sides' patterns. Sets of points are integers here, a bit a point.
"""

from dataclasses import dataclass

import numpy as np

from oipac_verify.classes.cuts import distinct, scattered_points, upper_sets
from oipac_verify.classes.protocol import Patterns, Points, check_size
from oipac_verify.classes.vertices import from_vertices, to_vertices

__all__ = ["Rectangles"]

_SWEEP_POINTS = 24
"""Up to here a sweep of all 2ⁿ sets beats listing a rich trace one pattern at a time."""


@dataclass(frozen=True)
class Rectangles:
    """+1 exactly where a_j ≤ x_j ≤ b_j for every feature j."""

    name = "rectangles"

    def trace(self, points: Points) -> Patterns:
        n, n_features = points.shape
        return _by_sweep(points) if n <= _SWEEP_POINTS and n_features > 2 else _by_listing(points)

    def vc_bound(self, n_features: int) -> int:
        # Among more than 2·n_features points, one lies in the bounding box of the others.
        return 2 * n_features

    def generic_points(self, n: int) -> Points:
        return scattered_points(n)


def _by_sweep(points: Points) -> Patterns:
    """Find, for every set, the intersection of the sides that hold it; keep the sets it equals."""
    n = len(points)
    hull = np.full(2**n, 2**n - 1, np.uint32)
    hull[0] = 0
    for x in (*points.T, *-points.T):
        sides = to_vertices(upper_sets(x))
        hull[sides] = sides
    for p in range(n):
        halves = hull.reshape(-1, 2, 2**p)
        halves[:, 0] &= halves[:, 1]
    boxes = np.flatnonzero(hull == np.arange(2**n, dtype=np.uint32))
    check_size(Rectangles.name, len(boxes), n)
    return from_vertices(boxes, n)


def _by_listing(points: Points) -> Patterns:
    n = len(points)
    boxes = {0, 2**n - 1}
    for x in (*points.T, *-points.T):
        # The boxes bounded in this feature alone are a floor on the size, known before any work.
        m = len(distinct(x))
        check_size(Rectangles.name, m * (m + 1) // 2, n)
    for x in (*points.T, *-points.T):
        # The sides are nested, so each need only cut what the one before it left.
        cut = boxes
        for row in np.packbits(upper_sets(x), axis=1, bitorder="little"):
            side = int.from_bytes(row.tobytes(), "little")
            cut = {box & side for box in cut}
            boxes |= cut
            check_size(Rectangles.name, len(boxes), n)
    width = -(-n // 8)
    packed = np.frombuffer(b"".join(box.to_bytes(width, "little") for box in boxes), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=n, bitorder="little").view(bool)
