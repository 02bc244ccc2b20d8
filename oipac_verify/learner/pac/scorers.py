"""The two kinds of score: the vote of bagged voters, and the suffix average (14) of a rule.

Either gives integers, which are mean votes times its `denominator`. With fewer than 6 rows there
is nothing to vote, and every score is −1.
"""

import sys
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, is_builtin
from oipac_verify.errors import InputError
from oipac_verify.formats.forest import Forest
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.learner.compiled import Allowance
from oipac_verify.learner.pac.by_query import query_score
from oipac_verify.learner.pac.erm import exact_erms
from oipac_verify.learner.pac.gibbs import FAST_CLASSES, gibbs_scores
from oipac_verify.learner.pac.trees import compiled_votes, greedy_trees
from oipac_verify.runtime.pool import Failure, run_tasks
from oipac_verify.specification.bagging import Training, Voters, scores_of
from oipac_verify.specification.runs import denominator
from oipac_verify.specification.suffix import each_query

__all__ = ["BaggedScorer", "SuffixScorer"]

_LINE_CLASSES = ("thresholds", "intervals", "stumps")

_NUMPY = Allowance(50_000_000)
"""NumPy moves rows down about this many nodes in the time that Numba takes to load."""


@dataclass(frozen=True, eq=False)
class BaggedScorer:
    """The sum of the ±1 of as many voters as the `denominator`."""

    hypotheses: HypothesisClass
    denominator: int
    voters: Voters | None

    @classmethod
    def fitted(cls, training: Training, bags: int, cluster: str | None) -> "BaggedScorer":
        """Fit a voter to each bag, on the local cores or on a Dask cluster."""
        fit, tasks = partial(_fit_bags, training), training.tasks(bags)
        # A user's class need not be safe in threads, and its errors should reach the user whole.
        if cluster is None and (len(tasks) == 1 or not is_builtin(training.hypotheses)):
            return cls(training.hypotheses, bags, training.voters(list(map(fit, tasks))))
        parts = run_tasks(fit, tasks, description="Fitting bags", threads=True, cluster=cluster)
        for part in parts:
            if isinstance(part, Failure):
                raise (InputError if part.bad_input else RuntimeError)(part.reason)
        return cls(training.hypotheses, bags, training.voters(parts))

    def scores(self, queries: Points) -> Scores:
        if self.voters is None:
            return np.full(len(queries), -self.denominator, dtype=np.int64)
        if isinstance(self.voters, Forest):
            depth = (len(self.voters.tests) // self.denominator).bit_length()
            loaded = self.hypotheses.name == "trees" and "numba" in sys.modules
            if loaded or not _NUMPY.covers(len(queries) * self.denominator * depth):
                return compiled_votes(self.voters, queries)
        return scores_of(self.hypotheses, self.voters, queries)

    look_up = scores


def _fit_bags(training: Training, bags: range) -> Any:
    if training.hypotheses.name == "trees":
        return greedy_trees(training, bags)
    return training.minimizers(exact_erms, training.weights(bags))


@dataclass(frozen=True, eq=False)
class SuffixScorer:
    """The suffix average (14) of a leave-one-out rule, which the training rows define."""

    hypotheses: HypothesisClass
    rule: str
    points: Points
    labels: Labels

    @property
    def denominator(self) -> int:
        return denominator(self.rule, (len(self.points) + 1) // 2)

    def scores(self, queries: Points) -> Scores:
        if not (len(self.points) and len(queries)):
            return np.full(len(queries), -self.denominator, dtype=np.int64)
        if self.rule == "gibbs" and self.hypotheses.name in FAST_CLASSES:
            return gibbs_scores(self.hypotheses, self.points, self.labels, queries)
        score = partial(query_score, self.hypotheses, self.rule, self.points, self.labels)
        return each_query(self.hypotheses, self.points, queries, score)

    def look_up(self, queries: Points) -> Scores:
        """`scores`, for a model that is asked often: on a line, the first call tabulates them."""
        on_line = self.points.shape[1] == 1 and self.hypotheses.name in _LINE_CLASSES
        if not (on_line and self.rule == "gibbs"):
            return self.scores(queries)
        starts, scores = self._steps
        return scores[starts.searchsorted(queries[:, 0], "right") - 1]

    @cached_property
    def _steps(self) -> tuple[NDArray[np.float64], Scores]:
        """The score can change only at a training value, and just above it."""
        above = np.nextafter(self.points, np.finfo(np.float64).max)
        starts = np.unique(np.append([self.points, above], -np.inf))
        return starts, self.scores(starts[:, None])
