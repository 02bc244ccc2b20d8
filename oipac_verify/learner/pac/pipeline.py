"""The proof of Theorem 1 as a procedure: score with two thirds of the rows, and cut on the rest."""

from dataclasses import dataclass

import numpy as np

from oipac_verify.classes import HypothesisClass, resolve
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.learner.pac.scorers import BaggedScorer, SuffixScorer
from oipac_verify.specification.arrangement import Draws
from oipac_verify.specification.bagging import Training
from oipac_verify.specification.runs import check_run, rule_and_bags
from oipac_verify.specification.split import blocks

__all__ = ["Model", "best_threshold", "fit_scorer", "train"]

_PLAIN = Draws(b"")


@dataclass(frozen=True, eq=False)
class Model:
    """A score, and the least value of it that is classed +1; None is −1 everywhere."""

    scorer: BaggedScorer | SuffixScorer
    threshold: int | None
    validation_errors: int
    validation_scores: Scores | None = None

    def margins(self, scores: Scores) -> Scores:
        """How far each score passes the threshold: positive exactly where the class is +1."""
        least = self.scorer.denominator + 1 if self.threshold is None else self.threshold
        return 2 * (scores - least) + 1

    def predict(self, queries: Points) -> Labels:
        """The class of each query, as ±1."""
        return np.sign(self.margins(self.scorer.scores(queries))).astype(np.int8)


def train(
    points: Points,
    labels: Labels,
    hypotheses: str | HypothesisClass = "stumps",
    rule: str | None = None,
    *,
    bags: int | None = None,
    order: Draws = _PLAIN,
    cluster: str | None = None,
) -> Model:
    """Fit points with ±1 labels, in the order given.

    `order` draws the bags, and says how their voters see the features.
    Raises InputError if the class or the rule does not suit them, and LimitError past a limit.

    >>> x = np.array([[5.0], [1], [6], [2], [7], [3], [8], [0], [9]])
    >>> model = train(x, np.where(x[:, 0] > 4, 1, -1), "thresholds")
    >>> model.validation_errors, model.predict(np.array([[0.5], [8.5]])).tolist()
    (0, [-1, 1])
    """
    found = resolve(hypotheses)
    rule, bags = rule_and_bags(found, rule, bags)
    check_run(found, rule, len(points), points.shape[1], bags)
    labels = np.asarray(labels, dtype=np.int8)
    training, validation = blocks(len(points))
    scorer = fit_scorer(points[training], labels[training], found, rule, bags, order, cluster)
    scores = scorer.scores(points[validation])
    return Model(scorer, *best_threshold(scores, labels[validation], bags), scores)


def fit_scorer(
    points: Points,
    labels: Labels,
    hypotheses: HypothesisClass,
    rule: str,
    bags: int | None,
    order: Draws,
    cluster: str | None = None,
) -> BaggedScorer | SuffixScorer:
    """The score that these training rows define."""
    if not bags:
        return SuffixScorer(hypotheses, rule, points, labels)
    if not len(points):
        return BaggedScorer(hypotheses, bags, None)
    return BaggedScorer.fitted(Training.of(hypotheses, points, labels, order), bags, cluster)


def best_threshold(scores: Scores, labels: Labels, bags: int | None) -> tuple[int | None, int]:
    """The threshold with the fewest errors, and their number. docs/run.md has the tie rules."""
    if not len(scores):
        return None, 0
    never = int(scores.max()) + 1 if bags is None else bags + 2
    values = np.append(np.unique(scores), never) if bags is None else np.arange(-bags, never + 1, 2)
    places = values.searchsorted(scores)
    positives, negatives = (
        np.bincount(places[labels == y], minlength=len(values)) for y in (1, -1)
    )
    errors = positives.cumsum() - positives + negatives[::-1].cumsum()[::-1]
    best = values[errors == errors.min()]
    if bags is None and len(best) > 1:
        best = best[best < never]
    threshold = int(best[np.abs(best - bool(bags)).argmin()])
    return None if threshold == never else threshold, int(errors.min())
