"""The classes that cut one feature at a time: thresholds, unions of intervals, and stumps."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.protocol import Patterns, Points, check_features, check_size

__all__ = ["Intervals", "Stumps", "Thresholds", "distinct", "scattered_points", "upper_sets"]


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The values that occur, in increasing order. `np.unique` would first import `numpy.ma`."""
    ordered = np.sort(values, axis=None)
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))


def upper_sets(values: NDArray[np.float64]) -> Patterns:
    """The patterns x ≥ t for each value t that occurs, from the full one to the smallest."""
    return values >= distinct(values)[:, None]


def scattered_points(n: int) -> Points:
    """Points spread evenly over a square, no two sharing a coordinate."""
    x = np.arange(1, n + 1)
    # Multiples of 2³² divided by the golden ratio wrap round without clustering.
    y = (x * 2654435769 % 2**32).argsort().argsort() + 1
    return np.column_stack([x, y]).astype(np.float64)


@dataclass(frozen=True)
class Thresholds:
    """+1 exactly where x ≥ t."""

    name = "thresholds"

    def trace(self, points: Points) -> Patterns:
        n, n_features = points.shape
        check_features(self.name, 1, n_features)
        check_size(self.name, len(distinct(points)) + 1, n)
        return np.vstack([upper_sets(points[:, 0]), np.zeros(n, np.bool_)])

    def vc_bound(self, n_features: int) -> int:
        check_features(self.name, 1, n_features)
        return 1


@dataclass(frozen=True)
class Intervals:
    """+1 exactly on a union of at most `most` intervals."""

    most: int = 1

    @property
    def name(self) -> str:
        return "intervals" if self.most == 1 else f"intervals:{self.most}"

    def trace(self, points: Points) -> Patterns:
        # Read from the left, starting at −1, such a union changes sign at most 2·most times.
        # A change at a value flips the upper set of that value.
        n, n_features = points.shape
        check_features(self.name, 1, n_features)
        m = len(distinct(points))
        changes = min(2 * self.most, m)
        size = 0
        for count in range(changes + 1):
            size += comb(m, count)
            check_size(self.name, size, n)
        flips = upper_sets(points[:, 0])
        levels = [np.zeros((1, n), np.bool_)]
        for count in range(changes):
            # A level has `count` changes and is ordered by its last, so its first C(i, count)
            # rows are those whose changes all lie before value i.
            levels.append(np.vstack([levels[-1][: comb(i, count)] ^ flips[i] for i in range(m)]))
        return np.vstack(levels)

    def vc_bound(self, n_features: int) -> int:
        check_features(self.name, 1, n_features)
        return 2 * self.most


@dataclass(frozen=True)
class Stumps:
    """+1 exactly where x_j ≥ t, or exactly where x_j < t, for one feature j."""

    name = "stumps"

    def trace(self, points: Points) -> Patterns:
        check_size(self.name, sum(2 * len(distinct(x)) for x in points.T), len(points))
        upper = np.vstack([upper_sets(x) for x in points.T])
        return np.vstack([upper, ~upper])

    def vc_bound(self, n_features: int) -> int:
        # On m + 1 points there are two constant patterns and at most 2m others for each feature.
        # Once that falls short of 2^(m+1), no m + 1 points are shattered, nor any larger set.
        m = 1
        while 2 + 2 * m * n_features >= 2 ** (m + 1):
            m += 1
        return m

    def generic_points(self, n: int) -> Points:
        return scattered_points(n)
