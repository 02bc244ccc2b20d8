"""The bags of a long table's certificate: random halves, in complementary pairs.

Each row is left out of exactly one bag of each pair. The bags are drawn from the table's
arrangement, so no order of its rows or columns changes them.
"""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass
from oipac_verify.formats.forest import Forest
from oipac_verify.formats.tables import Sample
from oipac_verify.specification.arrangement import arrange
from oipac_verify.specification.bagging import Minimizer, Training, Voters, scores_of
from oipac_verify.specification.voters import says_plus

__all__ = ["Halves"]

_ROWS_A_TASK = 2**20


class Halves:
    """A labeled table in its arranged order, with one side's algorithm for the exact minimizers."""

    def __init__(
        self, hypotheses: HypothesisClass, sample: Sample, seed: int, erm: Minimizer
    ) -> None:
        self.hypotheses, self.erm = hypotheses, erm
        points, labels = sample.points, np.asarray(sample.labels)
        self.arrangement = order = arrange(points, labels, sample.levels, seed)
        self.points, self.positive = points[order.rows], labels[order.rows] > 0
        self.training = Training.of(hypotheses, self.points, labels[order.rows], order)

    def tasks(self, bags: int) -> list[range]:
        """The pairs, in groups that are worth a task each."""
        pairs, step = range(bags // 2), max(1, _ROWS_A_TASK // len(self.points))
        return [pairs[first : first + step] for first in pairs[::step]]

    def bags(self, pairs: range) -> NDArray[np.bool_]:
        """Which rows each bag holds. A pair is the bits of a hash, and then their complement."""
        n, bags = len(self.points), []
        for pair in pairs:
            digest = hashlib.shake_256(self.arrangement.key + b"pair %d" % pair).digest(n // 8 + 1)
            half = np.unpackbits(np.frombuffer(digest, np.uint8), count=n, bitorder="little") > 0
            bags += [half, ~half]
        return np.array(bags)

    def voters(self, bags: NDArray[np.bool_]) -> Voters:
        """The minimizer on each bag. The labels outside a bag are erased before it is found."""
        seen = bags * self.training.labels
        return self.training.voters([self.training.minimizers(self.erm, seen)])

    def says_plus(self, voters: Voters) -> NDArray[Any]:
        """For each voter, the rows at which it votes +1."""
        if isinstance(voters, Forest):
            return says_plus(voters, self.points)
        return np.array([scores_of(self.hypotheses, row[None], self.points) > 0 for row in voters])

    def best_errors(self) -> int:
        """ρ, which is the errors of the minimizer on all the rows."""
        best = self.voters(np.ones((1, len(self.points)), dtype=bool))
        return int(np.count_nonzero(self.says_plus(best) != self.positive))
