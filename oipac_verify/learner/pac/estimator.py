"""The learner as a scikit-learn classifier."""

import logging
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from oipac_verify.bounds.arguments import probability
from oipac_verify.bounds.decimals import float_above
from oipac_verify.classes import resolve
from oipac_verify.errors import InputError
from oipac_verify.formats.run import Scores, takes_text
from oipac_verify.formats.tables.record import label_key, listed
from oipac_verify.formats.tables.table import is_missing
from oipac_verify.learner.pac.models import is_models, predictions_of
from oipac_verify.learner.pac.runs import fit, model_of, read_queries
from oipac_verify.runtime.numbers import Rational
from oipac_verify.specification.risk import DELTA

__all__ = ["OneInclusionClassifier"]


class OneInclusionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The learner of "An Optimal Agnostic PAC Algorithm", for two classes.

    Bagged stumps and trees take text columns and missing values. A data frame's column that only
    counts or names the rows is left out. docs/learner.md has the costs and the guarantees.

    Parameters
    ----------
    hypotheses : str, HypothesisClass, or a list or dict of fitted models, default="stumps"
        "trees" for accuracy, or a class to compete with. Models form a finite class; they are
        neither cloned nor refitted, and must not have seen these rows.
    rule : {"bagging", "gibbs", "cube"} or None, default=None
        None is "bagging" where the class has voters, and otherwise "gibbs". "cube" is the paper's,
        and takes at most 29 rows.
    random_state : int, RandomState or None, default=0
        It draws the split and the bags. Any but 0 must be named again when the run is verified.
    bags : int or None, default=None
        The number of bags; None is 128.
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
        rule: str | None = None,
        random_state: Any = 0,
        *,
        bags: int | None = None,
        probability: bool = False,
    ) -> None:
        self.hypotheses = hypotheses
        self.rule = rule
        self.random_state = random_state
        self.bags = bags
        self.probability = probability

    def fit(self, X: Any, y: Any) -> Self:
        """Run the learner. Raises ValueError for unusable data or settings."""
        hypotheses = resolve("finite" if is_models(self.hypotheses) else self.hypotheses)
        label = getattr(y, "name", None)
        y = validate_data(self, y=y)
        table = self._table(X, reset=True)
        check_classification_targets(y)
        classes = np.unique(y)
        shown = listed(list(map(str, classes)))
        if len(classes) > 2:
            raise InputError(f"Only binary classification is supported. y has {shown}")
        if len(set(map(label_key, classes))) < len(classes):
            raise InputError(f"a table takes {shown} for one label; rename one of them")
        if is_missing(first := str(classes[0])):
            raise InputError(f"a table takes the label {first!r} for a missing value; rename it")
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        # An array cannot say what its columns mean, so all are used. A data frame is read as a
        # file is, which leaves out a column that only counts or names the rows.
        named = isinstance(table, dict) or hasattr(table, "columns")
        self._result = fit(
            (table, {label: y} if isinstance(label, str) else y),
            hypotheses=hypotheses,
            rule=self.rule,
            bags=self.bags,
            seed=seed,
            features=None if named else [f"column {j + 1}" for j in range(self.n_features_in_)],
            positive=classes[1:].tolist() or None,
        )
        self.certificate_ = self._result.certificate
        if left_out := self.certificate_.describe().get("left_out"):
            logging.getLogger("oipac_verify").warning(f"left out: {left_out}")
        self.classes_, self._model = classes, model_of(self.certificate_, hypotheses)
        threshold = self.certificate_.threshold
        self.threshold_ = np.inf if threshold is None else threshold / self.certificate_.denominator
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The thresholded class of each row."""
        positive = self.decision_function(X) > 0
        labels: NDArray[Any] = self.classes_[positive * (len(self.classes_) - 1)]
        return labels

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The score less the threshold, nudged to be positive exactly where the class is +1."""
        scores = self._scores(X)
        return self._model.margins(scores) / (2 * self.certificate_.denominator)

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """The mean vote, in [−1, 1]: the randomized rule says +1 with chance (1 + score)/2."""
        return self._scores(X) / self.certificate_.denominator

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

        It is the one that `verify` gives, and assumes independent rows. 1 is vacuous.
        """
        check_is_fitted(self, "certificate_")
        unpinned = replace(self._result, delta=probability(delta, "delta"), pinned=frozenset())
        return float_above(unpinned.risk_bound)

    def _scores(self, X: Any) -> Scores:
        check_is_fitted(self, "certificate_")
        queries = read_queries(self.certificate_, self._table(X, reset=False))
        return self._model.scorer.look_up(queries)

    def _table(self, X: Any, *, reset: bool) -> Any:
        """X as `verify` will read it. Converting it could round or merge its values."""
        if is_models(self.hypotheses):
            # X is the models' business, and may be anything that they take.
            validate_data(self, X, reset=reset, skip_check_array=True)
            return predictions_of(self.hypotheses, X)
        if not hasattr(X, "columns"):
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            if X.dtype == object and not any(isinstance(cell, str) for cell in X.flat):
                X.astype(np.float64)  # scikit-learn expects NumPy's error for other objects.
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X

    def __sklearn_clone__(self) -> Self:
        twin: Self = super().__sklearn_clone__()
        if is_models(self.hypotheses):
            twin.hypotheses = self.hypotheses
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        if isinstance(self.hypotheses, str):
            tags.input_tags.allow_nan = takes_text(self.hypotheses, self.rule or "bagging")
        return tags
