"""Features as ranks among the training values, since a cut depends on nothing else."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Labels, Points

__all__ = ["Ranks"]


class Ranks:
    """Cut c of a feature lies just below its c-th smallest value; the last lies above them all.

    Each array has a row for each feature. `births[c]` is the number of rows from which cut c is
    listed: once its value has been seen, it differs from the next cut. `cells[q]` is 2c for a query
    in the gap of cut c, and 2c + 1 for a query equal to the value above it.
    """

    def __init__(self, points: Points, labels: Labels, queries: Points) -> None:
        self.labels = labels
        distinct = [np.unique(x, return_index=True, return_inverse=True) for x in points.T]
        self.ranks = np.array([ranks for _, _, ranks in distinct], dtype=np.int32)
        # A feature with fewer values is padded with cuts that are never listed.
        self.births = np.full((len(distinct), self.ranks.max() + 2), 2**31 - 1, dtype=np.int32)
        self.births[:, -1] = 0
        self.cells = np.empty(queries.T.shape, dtype=np.int32)
        for j, ((values, firsts, _), asked) in enumerate(zip(distinct, queries.T, strict=True)):
            self.births[j, : len(values)] = firsts + 1
            self.cells[j] = values.searchsorted(asked) + values.searchsorted(asked, "right")
        self._by_rank = self.ranks.argsort(axis=1).astype(np.int32)
        self._signs = labels[self._by_rank]
        self._below = np.array(
            [np.bincount(row + 1, minlength=self.births.shape[1]).cumsum() for row in self.ranks]
        )

    def heights(self, t: int) -> NDArray[Any]:
        """For each cut, the sum of those of the first t labels that lie below it."""
        sums = np.zeros((len(self.ranks), len(self.labels) + 1), dtype=np.int32)
        np.cumsum(self._signs * (self._by_rank < t), axis=1, dtype=np.int32, out=sums[:, 1:])
        return np.array([row.take(below) for row, below in zip(sums, self._below, strict=True)])

    def count(self, t: int, label: int) -> int:
        """How many of the first t rows have this label."""
        return int(np.count_nonzero(self.labels[:t] == label))
