"""Gibbs votes of intervals, without listing the pairs of cuts.

The interval from cut i to cut j errs on (positive rows) − (height j − height i) rows. So its weight
depends on the two heights alone, and the cuts before j enter only by a histogram of their heights.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Scores
from oipac_verify.learner.compiled import Allowance, compiled
from oipac_verify.learner.pac.ranks import Ranks
from oipac_verify.specification.gibbs import nearest_vote

__all__ = ["Intervals"]

Array = NDArray[Any]

_INTERPRETED = Allowance(500_000)


class Intervals(Ranks):
    """The empty set, and each pair of cuts."""

    def least(self, t: int) -> int:
        return self.count(t, 1) - _gain(self.heights(t)[0])

    def votes(self, times: range, lowest: int, tables: NDArray[np.int64]) -> Scores:
        cells, spread = np.unique(self.cells[0], return_inverse=True)
        cuts, equal = cells >> 1, cells & 1 == 1
        heights = self.heights(times[0])[0]
        votes = np.zeros(len(cells), dtype=np.int64)
        for t in times:
            if t > times[0]:
                heights[self.ranks[0, t - 1] + 1 :] += self.labels[t - 1]
            listed = self.births[0] <= t
            levels = heights[listed]
            gain = _gain(levels)
            table = tables[self.count(t, 1) - gain - lowest]
            empty = table[min(gain, len(table) - 1)]
            ending, starting = (
                _ending(levels, gain, table),
                _ending(-levels[::-1], gain, table)[::-1],
            )
            covering = (starting - ending).cumsum()
            # A query in a gap doubles that cut, and the two copies enclose the query alone.
            gap = (listed.cumsum() - listed)[cuts]
            doubles = ~(equal & listed[cuts])
            plus = covering[gap] + doubles * (ending[gap] + empty)
            total = ending.sum() + empty + doubles * (ending[gap] + starting[gap] + empty)
            votes += nearest_vote(2 * plus - total, total)
        return votes[spread]


def _gain(heights: Array) -> int:
    """How many fewer mistakes the best interval makes than the empty set."""
    return int((heights - np.minimum.accumulate(heights)).max())


def _ending(heights: Array, gain: int, table: Array) -> Array:
    """For each cut, the weight of the intervals that end there."""
    levels = heights - heights.min()
    counts, weights = np.zeros(levels.max() + 1, dtype=np.int64), np.zeros(len(levels), np.int64)
    light = _INTERPRETED.covers(len(levels) * min(len(counts), len(table)))
    (_sweep if light else compiled(_sweep))(levels, gain, table, counts, weights)
    return weights


def _sweep(levels: Array, gain: int, table: Array, counts: Array, weights: Array) -> None:
    """`counts` is the histogram of the levels so far, which all lie from `low` to `high`."""
    low = high = levels[0]
    counts[low] = 1
    for j in range(1, len(levels)):
        excess = gain - levels[j] + low
        weight = 0
        for i in range(min(high + 1 - low, len(table) - excess)):
            weight += counts[np.uint32(low + i)] * table[np.uint32(excess + i)]
        weights[j] = weight
        counts[levels[j]] += 1
        low, high = min(low, levels[j]), max(high, levels[j])
