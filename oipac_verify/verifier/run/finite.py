"""Gibbs votes of an explicit list of hypotheses, with no floating point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.specification.gibbs import nearest_vote, weight_table

__all__ = ["Finite"]

Array = NDArray[Any]

_CELLS = 2**16
"""So many pairs of a time and a query, or a hypothesis, stay in the processor's cache."""


class Finite:
    """Hypothesis j is +1 where column j of the points is positive."""

    def __init__(self, points: Points, labels: Labels, queries: Points) -> None:
        self.wrong = np.not_equal(points > 0, labels[:, None] > 0, order="C")
        self.positive = np.ascontiguousarray(queries.T > 0)

    def least(self, t: int) -> int:
        return int(self.wrong[:t].sum(axis=0).min())

    def tally(self, t: int, table: Array) -> tuple[Array, Array]:
        losses = self.wrong[:t].sum(axis=0)
        weights = table.take(losses - losses.min(), mode="clip")
        return self._plus(weights[:, None])[:, 0], weights.sum()

    def votes(self, times: range, complexity: int) -> Scores:
        votes = np.zeros(self.positive.shape[1], dtype=np.int64)
        step = max(24, _CELLS // max(self.positive.shape))
        losses = self.wrong[: times[0] - 1].sum(axis=0, keepdims=True)
        for start in times[::step]:
            rows = self.wrong[start - 1 : min(start + step, times.stop) - 1]
            losses = losses[-1] + rows.cumsum(axis=0)
            leasts, weights = losses.min(axis=1), np.empty(losses.shape[::-1], np.int64)
            # The least loss never falls, so the times that share a table are side by side.
            for least in range(leasts[0], leasts[-1] + 1):
                same = slice(*leasts.searchsorted([least, least + 1]))
                table = weight_table(complexity, least)
                weights[:, same] = table.take(losses[same] - least, mode="clip").T
            total = weights.sum(axis=0)
            votes += nearest_vote(2 * self._plus(weights) - total, total).sum(axis=1)
        return votes

    def _plus(self, weights: Array) -> Array:
        """For each query and each column of weights, the weight of the hypotheses that say +1.

        Eight hypotheses are added at once, from a table of the sums of their 256 subsets.
        """
        plus = np.zeros((self.positive.shape[1], weights.shape[1]), dtype=np.int64)
        subsets = np.zeros((256, weights.shape[1]), dtype=np.int64)
        live = np.flatnonzero(weights.any(axis=1))
        for group in (live[i : i + 8] for i in range(0, len(live), 8)):
            members = np.zeros(len(plus), dtype=np.uint8)
            for bit, j in enumerate(group):
                np.add(subsets[: 1 << bit], weights[j], out=subsets[1 << bit : 2 << bit])
                members += self.positive[j] * np.uint8(1 << bit)
            plus += subsets.take(members, axis=0)
        return plus
