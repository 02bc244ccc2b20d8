"""Leave-one-out rules that have a formula, on all labelings at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry, spread
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.cube import Weights

__all__ = ["clipped_weights", "erm_weights", "nearest_neighbour_weights"]

_GRID = 2**20


def clipped_weights(paper: Weights, geometry: Geometry) -> Weights:
    """The weights (9), pushed away from 1/2 and clipped to [0, 1], on a grid of 2⁻²⁰.

    A weight w becomes w + (w − 1/2)·√(K/(2s + K)). Here s is the smaller distance of its edge's two
    ends, and K is the least number from 4 up with R_D² ≤ K·|D| for every D. Floats only define
    this rule: it meets (5) by construction, and its losses are then counted exactly.
    """
    n = geometry.n
    k = max(4.0, ((geometry.widths[1:] / 2**n) ** 2 / geometry.sizes[1:]).max())
    stretch = np.sqrt(k / (2 * np.arange(n + 1) + k))
    numerators = np.empty((2**n, n), dtype=np.int32)
    for p in range(n):
        # The middle axis tells apart the two ends of an edge in direction p.
        s = geometry.distances.reshape(-1, 2, 2**p).min(axis=1)
        w = paper.numerators[:, p].reshape(-1, 2, 2**p)[:, 0] / paper.denominator
        ends = numerators.reshape(-1, 2, 2**p, n)[..., p]
        ends[:, 0] = np.rint(_GRID * np.clip(w + (w - 0.5) * stretch[s], 0, 1))
        ends[:, 1] = _GRID - ends[:, 0]
    return Weights(_GRID, numerators)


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
