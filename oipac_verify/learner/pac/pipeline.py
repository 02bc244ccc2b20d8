"""The proof of Theorem 1 as a procedure, the same for both leave-one-out rules."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, resolve
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.learner.pac.gibbs import FAST_CLASSES, gibbs_scores
from oipac_verify.specification.split import blocks
from oipac_verify.specification.suffix import check_run, denominator, scores_by_query

__all__ = ["Model", "train"]

_LINE_CLASSES = ("thresholds", "intervals", "stumps")


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted classifier: the training rows define the score, and `threshold` cuts it.

    A threshold of None is the classifier that is −1 everywhere.
    """

    hypotheses: HypothesisClass
    rule: str
    points: Points
    labels: Labels
    validation_scores: Scores
    threshold: int | None = None
    validation_errors: int = 0

    @property
    def k(self) -> int:
        return (len(self.points) + 1) // 2

    @property
    def denominator(self) -> int:
        return denominator(self.rule, self.k)

    def scores(self, queries: Points) -> Scores:
        """The suffix average (14) at each query, times the denominator; −1 where n < 6."""
        if not (self.k and len(queries)):
            return np.full(len(queries), -self.denominator, dtype=np.int64)
        if self.rule == "gibbs" and self.hypotheses.name in FAST_CLASSES:
            return gibbs_scores(self.hypotheses, self.points, self.labels, queries)
        return scores_by_query(self.hypotheses, self.rule, self.points, self.labels, queries)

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

    def margins(self, scores: Scores) -> Scores:
        """How far each score passes the threshold: positive exactly where the class is +1."""
        return (
            2 * (scores - (self.denominator + 1 if self.threshold is None else self.threshold)) + 1
        )

    def predict(self, queries: Points) -> Labels:
        """The class of each query, as ±1."""
        return np.sign(self.margins(self.scores(queries))).astype(np.int8)


def train(
    points: Points,
    labels: Labels,
    hypotheses: str | HypothesisClass = "stumps",
    rule: str = "gibbs",
) -> Model:
    """Fit finite points with ±1 labels, in the order given. docs/learner.md has the costs.

    Raises InputError if the class or the rule does not suit them, and LimitError past a limit.

    >>> x = np.array([[5.0], [1], [6], [2], [7], [3], [8], [0], [9]])
    >>> model = train(x, np.where(x[:, 0] > 4, 1, -1), "thresholds")
    >>> model.k, model.validation_errors, model.predict(np.array([[0.5], [8.5]])).tolist()
    (3, 0, [-1, 1])
    """
    found = resolve(hypotheses)
    check_run(found, rule, *points.shape)
    labels = np.asarray(labels, dtype=np.int8)
    training, validation = blocks(len(points))
    model = Model(found, rule, points[training], labels[training], np.empty(0, dtype=np.int64))
    scores = model.scores(points[validation])
    threshold, errors = _best_threshold(scores, labels[validation])
    return replace(model, validation_scores=scores, threshold=threshold, validation_errors=errors)


def _best_threshold(scores: Scores, labels: Labels) -> tuple[int | None, int]:
    """Fewest errors; then the score nearest 0; then the lower; and −1 everywhere comes last."""
    values, places = np.unique(scores, return_inverse=True)
    positives, negatives = (
        np.bincount(places[labels == y], minlength=len(values)) for y in (1, -1)
    )
    errors = positives.cumsum() - positives + negatives[::-1].cumsum()[::-1]
    if not len(values) or positives.sum() < errors.min():
        return None, int(positives.sum())
    best = values[errors == errors.min()]
    return int(best[np.abs(best).argmin()]), int(errors.min())
