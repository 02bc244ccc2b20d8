"""The Gibbs rule's suffix average for the classes that need no trace, on all cores."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.learner.pac.cuts import Stumps, Thresholds
from oipac_verify.learner.pac.finite import Finite
from oipac_verify.learner.pac.intervals import Intervals
from oipac_verify.specification.gibbs import sum_of_votes, weight_table

__all__ = ["FAST_CLASSES", "gibbs_scores"]


class _Voter(Protocol):
    def least(self, t: int) -> int:
        """The fewest mistakes of a hypothesis on the first t rows."""

    def votes(self, times: range, lowest: int, tables: NDArray[np.int64]) -> Scores:
        """Each query's votes after t rows, summed over `times`.

        Row s − `lowest` of `tables` is the weight table for a least loss s, padded with zeros.
        """


FAST_CLASSES: dict[str, Callable[[Points, Labels, Points], _Voter]] = {
    "thresholds": Thresholds,
    "stumps": Stumps,
    "intervals": Intervals,
    "finite": Finite,
}


def gibbs_scores(
    hypotheses: HypothesisClass, points: Points, labels: Labels, queries: Points
) -> Scores:
    """(14) times its denominator."""
    voter = FAST_CLASSES[hypotheses.name](points, labels, queries)

    def votes(times: range, complexity: int) -> Scores:
        lowest, highest = voter.least(times[0]), voter.least(times[-1])
        rows = [weight_table(complexity, least) for least in range(lowest, highest + 1)]
        tables = np.zeros((len(rows), len(rows[-1])), dtype=np.int64)
        for table, row in zip(tables, rows, strict=True):
            table[: len(row)] = row
        return voter.votes(times, lowest, tables)

    return sum_of_votes(hypotheses, points, votes)
