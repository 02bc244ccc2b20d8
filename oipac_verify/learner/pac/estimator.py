"""The learner as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from oipac_verify.bounds.arguments import probability
from oipac_verify.bounds.decimals import float_above
from oipac_verify.classes import reads_predictions, resolve
from oipac_verify.errors import InputError
from oipac_verify.formats.run import Scores
from oipac_verify.formats.tables import read_features
from oipac_verify.formats.tables.labels import label_key
from oipac_verify.formats.tables.table import is_missing, listed
from oipac_verify.learner.pac.models import is_models, predictions_of
from oipac_verify.learner.pac.runs import fit, model_of
from oipac_verify.runtime.numbers import Rational
from oipac_verify.verifier.run.risk import DELTA, risk_bound

__all__ = ["OneInclusionClassifier"]


class OneInclusionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The learner of Theorem 1 in "An Optimal Agnostic PAC Algorithm", for two classes.

    docs/learner.md has the costs, and what each rule guarantees.

    Parameters
    ----------
    hypotheses : str, HypothesisClass, or a list or dict of fitted models, default="stumps"
        The class to compete with. Models form a finite class; they are neither cloned nor
        refitted, and must not have seen these rows.
    rule : {"gibbs", "cube"}, default="gibbs"
        The leave-one-out rule. "cube" is the paper's, and takes at most 29 rows.
    random_state : int, RandomState or None, default=0
        The seed of the shuffle. Any but 0 must be named again when the run is verified.
    probability : bool, default=False
        Whether to offer `predict_proba`. As with `SVC`, it need not cross 1/2 where the class
        changes, which scikit-learn otherwise takes for granted. It costs nothing.

    Attributes
    ----------
    classes_ : ndarray
        The labels in sorted order. The second is the paper's +1.
    certificate_ : RunCertificate
        The run, for `verify`, or to `save`.
    threshold_ : float
        The least score that is classed +1; infinite if none is.

    Examples
    --------
    >>> X, y = np.arange(60.0)[:, None], ["no"] * 25 + ["yes"] * 35
    >>> OneInclusionClassifier("thresholds").fit(X, y).predict([[3], [50]]).tolist()
    ['no', 'yes']
    """

    def __init__(
        self,
        hypotheses: Any = "stumps",
        rule: str = "gibbs",
        random_state: Any = 0,
        *,
        probability: bool = False,
    ) -> None:
        self.hypotheses = hypotheses
        self.rule = rule
        self.random_state = random_state
        self.probability = probability

    def fit(self, X: Any, y: Any) -> Self:
        """Run the learner. Raises ValueError for unusable data or settings."""
        hypotheses = resolve("finite" if is_models(self.hypotheses) else self.hypotheses)
        label = getattr(y, "name", None)
        y = validate_data(self, y=y)
        table = self._table(X, reads_predictions(hypotheses), reset=True)
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported. y has {listed(list(map(str, classes)))}"
            )
        # Tables merge spellings such as "a" and "A", and take "NA" as missing; y may not.
        keys = {label_key(value) for value in classes if not is_missing(str(value))}
        if len(keys) < len(classes):
            y = np.where(y == classes[-1], 1, -1)
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.certificate_ = fit(
            (table, {"" if label is None else str(label): y}),
            hypotheses=hypotheses,
            rule=self.rule,
            seed=seed,
            # X is the user's choice, even of a column that a table would take for a row index.
            features=list(table) if isinstance(table, dict) and all(table) else None,
            positive=[np.unique(y)[-1]] if len(classes) == 2 else None,
        )
        self.classes_, self._model = classes, model_of(self.certificate_, hypotheses)
        threshold = self.certificate_.threshold
        self.threshold_ = np.inf if threshold is None else threshold / self._model.denominator
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The thresholded class of each row."""
        positive = self.decision_function(X) > 0
        labels: NDArray[Any] = self.classes_[positive * (len(self.classes_) - 1)]
        return labels

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The score less the threshold, nudged to be positive exactly where the class is +1."""
        scores = self._scores(X)
        return self._model.margins(scores) / (2 * self._model.denominator)

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """The score (14), in [−1, 1]: the randomized rule says +1 with chance (1 + score)/2."""
        return self._scores(X) / self._model.denominator

    def _offers_probability(self) -> bool:
        if not self.probability:
            raise AttributeError("predict_proba needs probability=True; or use score_samples")
        return True

    @available_if(_offers_probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The chance that the randomized predictor gives each of `classes_`; not calibrated."""
        plus = (1 + self.score_samples(X)) / 2
        if len(self.classes_) == 1:
            return np.ones((len(plus), 1))
        return np.column_stack([1 - plus, plus])

    def risk_bound(self, delta: Rational = DELTA) -> float:
        """A bound on the true risk of `predict`, which holds with probability 1 − `delta`.

        It assumes independent rows, and settings chosen without them. 1 is vacuous.
        """
        check_is_fitted(self, "certificate_")
        return float_above(risk_bound(self.certificate_, probability(delta, "delta")))

    def _scores(self, X: Any) -> Scores:
        check_is_fitted(self, "certificate_")
        finite = reads_predictions(self._model.hypotheses)
        table = self._table(X, finite, reset=False)
        return self._model.look_up(
            read_features(table, self.certificate_.table, predictions=finite)
        )

    def _table(self, X: Any, finite: bool, *, reset: bool) -> Any:
        if is_models(self.hypotheses):
            # X is the models' business, and may hold text.
            validate_data(self, X, reset=reset, skip_check_array=True)
            return predictions_of(self.hypotheses, X)
        X = validate_data(self, X, reset=reset, dtype=None if finite else "numeric")
        names = getattr(self, "feature_names_in_", None)
        return X if names is None else dict(zip(names, X.T, strict=True))

    def __sklearn_clone__(self) -> Self:
        twin: Self = super().__sklearn_clone__()
        if is_models(self.hypotheses):
            twin.hypotheses = self.hypotheses
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
