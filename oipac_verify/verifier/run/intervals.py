"""Gibbs votes of intervals, by counting the cuts at each height.

With u(c) the mistakes of the threshold at cut c, the interval from cut i to cut j makes
u(i) − u(j) more mistakes than the empty set.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.specification.gibbs import nearest_vote, weight_table
from oipac_verify.verifier.run.cuts import Line

__all__ = ["Intervals"]

Array = NDArray[Any]

_ENDS = 192


class Intervals:
    """The empty set, and each pair of listed cuts."""

    def __init__(self, points: Points, labels: Labels, queries: Points) -> None:
        self.line = Line(points[:, 0], labels, queries[:, 0])

    def least(self, t: int) -> int:
        heights = self.line.losses(t)
        return int(heights[-1] - _rises(heights).max())

    def tally(self, t: int, table: Array) -> tuple[Array, Array]:
        listed = np.flatnonzero(self.line.seen < t)
        heights = self.line.losses(t)[listed]
        gain = int(_rises(heights).max())
        ends, starts = _by_end(heights, gain, table), _by_end(-heights[::-1], gain, table)[::-1]
        empty = table.take(gain, mode="clip")
        cuts = self.line.cells >> 1
        at = listed.searchsorted(cuts)
        met = (self.line.cells & 1 == 1) & (listed[at] == cuts)
        # A new value doubles its cut. The intervals that end there may now take it in or not, and
        # likewise those that start there; and one more holds the new value alone.
        plus = (starts.cumsum() - ends.cumsum())[at] + np.where(met, 0, ends[at] + empty)
        return plus, starts.sum() + empty + np.where(met, 0, ends[at] + starts[at] + empty)

    def votes(self, times: range, complexity: int) -> Scores:
        votes = np.zeros(len(self.line.cells), dtype=np.int64)
        for t in times:
            plus, total = self.tally(t, weight_table(complexity, self.least(t)))
            votes += nearest_vote(2 * plus - total, total)
        return votes


def _rises(heights: Array) -> Array:
    rises: Array = heights - np.minimum.accumulate(heights)
    return rises


def _by_end(heights: Array, gain: int, table: Array) -> Array:
    """For each j, the sum over i < j of table[gain + heights[i] − heights[j]]."""
    sums = np.zeros(len(heights), dtype=np.int64)
    live = np.flatnonzero(gain - _rises(heights) < len(table))
    for ends in (live[i : i + _ENDS] for i in range(0, len(live), _ENDS)):
        starts = np.flatnonzero(heights[: ends[-1]] < heights[ends].max() - gain + len(table))
        if len(starts):
            low = heights[starts].min()
            width = heights[starts].max() - low + 1
            firsts = ends.searchsorted(starts, "right") * width + heights[starts] - low
            counts = np.bincount(firsts, minlength=len(ends) * width).reshape(-1, width).cumsum(0)
            # A negative index, which is clipped, belongs to a height that has not yet occurred.
            weights = table.take((gain + low - heights[ends, None]) + np.arange(width), mode="clip")
            sums[ends] = np.einsum("ij,ij->i", counts, weights)
    return sums
