"""Half-planes, with exact predicates on the decimals that the coordinates print as."""

from dataclasses import dataclass
from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.protocol import Patterns, Points, check_features, check_size

__all__ = ["Halfplanes"]


@dataclass(frozen=True)
class Halfplanes:
    """+1 exactly where a·x + b·y ≥ c."""

    name = "halfplanes"

    def trace(self, points: Points) -> Patterns:
        # Turn a separating line until it touches a positive point p and a negative point q, with
        # the positives on the left of p → q, and take for p the touched positive nearest to q.
        # The positives are then p, the points on the left, and those on the line behind p.
        # Conversely, turning that line slightly about a point just past p cuts off that set.
        n, n_features = points.shape
        check_features(self.name, 2, n_features)
        distinct, original = np.unique(points + 0.0, axis=0, return_inverse=True)
        m = len(distinct)
        check_size(self.name, m * (m - 1) + 2, n)
        xs, ys = _integers(distinct[:, 0]), _integers(distinct[:, 1])
        patterns = [np.zeros((1, m), np.bool_), np.ones((1, m), np.bool_)]
        for p in range(m):
            angles = _angles([x - xs[p] for x in xs], [y - ys[p] for y in ys])
            turns = (angles - np.delete(angles, p)[:, None]) % (2 * m)
            positive = (turns > 0) & (turns <= m)
            positive[:, p] = True
            patterns.append(positive)
        return np.vstack(patterns).take(original.ravel(), axis=1)

    def vc_bound(self, n_features: int) -> int:
        check_features(self.name, 2, n_features)
        return 3

    def generic_points(self, n: int) -> Points:
        """Points of a parabola, so that no three are collinear."""
        x = np.arange(1.0, n + 1)
        return np.column_stack([x, x * x])


def _integers(values: NDArray[np.float64]) -> list[int]:
    """One axis, stretched until its decimals are whole; that changes no pattern."""
    decimals = [Fraction(repr(value)) for value in values.tolist()]
    scale = lcm(*(decimal.denominator for decimal in decimals))
    return [int(decimal * scale) for decimal in decimals]


def _angles(xs: list[int], ys: list[int]) -> NDArray[np.int32]:
    """Number the directions of m vectors anticlockwise, so that half a turn adds m (mod 2m)."""
    # Slopes that differ do so by at least 1/max(x)², so these floors keep their order and ties.
    scale = max(map(abs, xs)) ** 2
    vectors = list(zip(xs, ys, strict=True))
    slopes = [(0, y * scale // x) if x else (1, 0) for x, y in vectors]
    rank = {slope: i for i, slope in enumerate(sorted(set(slopes)))}
    turns = [len(xs) * (vector < (0, 0)) for vector in vectors]
    return np.array([rank[s] + turn for s, turn in zip(slopes, turns, strict=True)], np.int32)
