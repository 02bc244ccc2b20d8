"""Gibbs votes of a finite class: one matrix product for each stretch of rows."""

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import LimitError
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.specification.gibbs import nearest_vote

__all__ = ["Finite"]

_QUERIES = 512
MAX_HYPOTHESES = 2**20
"""A sum of so many weights is an integer below 2⁵³, and so exact in float64 in any order."""


class Finite:
    """Hypothesis j is column j of the points."""

    def __init__(self, points: Points, labels: Labels, queries: Points) -> None:
        if points.shape[1] > MAX_HYPOTHESES:
            raise LimitError(f"the finite class is past the limit of {MAX_HYPOTHESES:,} hypotheses")
        self.wrong = np.not_equal(points > 0, labels[:, None] > 0, order="C")
        packed = np.ascontiguousarray(np.packbits(queries > 0, axis=1))
        words = packed.view(f"V{packed.shape[1]}").ravel()
        _, firsts, self.spread = np.unique(words, return_index=True, return_inverse=True)
        self.queries = queries[firsts] > 0

    def least(self, t: int) -> int:
        return int(self.wrong[:t].sum(axis=0, dtype=np.int32).min())

    def votes(self, times: range, lowest: int, tables: NDArray[np.int64]) -> Scores:
        start = self.wrong[: times[0]].sum(axis=0, dtype=np.int32)
        live = np.flatnonzero(start < lowest + sum(tables.shape) - 2)
        losses = np.vstack([start[live], self.wrong[times[0] : times[-1], live]]).cumsum(axis=0)
        least = losses.min(axis=1, keepdims=True)
        weights = tables[least - lowest, np.minimum(losses - least, tables.shape[1] - 1)]
        totals, exact = weights.sum(axis=1), weights.T.astype(np.float64)
        votes = np.empty(len(self.queries), dtype=np.int64)
        for q in range(0, len(votes), _QUERIES):
            positive = self.queries[q : q + _QUERIES].take(live, axis=1)
            plus = (positive.astype(np.float64) @ exact).astype(np.int64)
            votes[q : q + _QUERIES] = nearest_vote(2 * plus - totals, totals).sum(axis=1)
        return votes[self.spread]
