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
from oipac_verify.runtime.progress import track
from oipac_verify.runtime.threads import in_threads
from oipac_verify.specification.gibbs import stretches, weight_table

__all__ = ["FAST_CLASSES", "gibbs_scores"]

_THREADED_FROM = 500
"""The k from which threads repay their start."""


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
    """(14) times its denominator. Integer sums do not depend on the order of the threads."""
    k = (len(points) + 1) // 2
    voter = FAST_CLASSES[hypotheses.name](points, labels, queries)

    def vote(stretch: tuple[range, int]) -> Scores:
        times, complexity = stretch
        lowest, highest = voter.least(times[0]), voter.least(times[-1])
        rows = [weight_table(complexity, least) for least in range(lowest, highest + 1)]
        tables = np.zeros((len(rows), len(rows[-1])), dtype=np.int64)
        for table, row in zip(tables, rows, strict=True):
            table[: len(row)] = row
        votes = voter.votes(times, lowest, tables)
        advance(len(times))
        return votes

    work = stretches(hypotheses, points.shape[1], k)
    with track("scores", k) as advance:
        parts = in_threads(vote, work) if k >= _THREADED_FROM else map(vote, work)
        return sum(parts, np.zeros(len(queries), dtype=np.int64))
