"""Two classical leave-one-out rules, on all labelings at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import spread
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.cube import Weights

__all__ = ["erm_weights", "nearest_neighbour_weights"]


def erm_weights(patterns: NDArray[Any], n: int) -> Weights:
    """Predict as the first of `patterns` that has the fewest errors on the other points.

    >>> erm_weights(np.array([0b00, 0b10, 0b11]), 2).numerators.tolist()
    [[0, 0], [1, 1], [0, 1], [1, 0]]
    """
    vertices, unit = np.arange(2**n), len(patterns)
    keys = np.full(2**n, (n + 1) * unit)
    keys[patterns] = np.arange(unit)
    # Each key becomes its vertex's distance, in units, plus the index of the first nearest pattern.
    keys = spread(keys, step=unit)
    wrong = np.empty((2**n, n), dtype=np.uint8)
    for p in range(n):
        fitted = patterns[np.minimum(keys, keys[vertices ^ 1 << p]) % unit]
        wrong[:, p] = (fitted ^ vertices) >> p & 1
    return Weights(1, wrong)


def nearest_neighbour_weights(points: NDArray[Any]) -> Weights:
    """Predict the label of the first nearest other point; with no other point, predict -1.

    >>> nearest_neighbour_weights(np.array([[0.0], [1.0]])).numerators.tolist()
    [[0, 0], [1, 1], [1, 1], [0, 0]]
    """
    n = len(points)
    labels = from_vertices(np.arange(2**n), n)
    if n == 1:
        return Weights(1, labels.astype(np.uint8))
    # Scaling by a power of two is exact, and keeps the squares finite.
    scaled = np.ldexp(points.astype(np.float64), -np.frexp(np.abs(points).max())[1])
    distances = np.square(scaled[:, None] - scaled).sum(axis=2)
    np.fill_diagonal(distances, np.inf)
    return Weights(1, (labels != labels[:, distances.argmin(axis=1)]).astype(np.uint8))
