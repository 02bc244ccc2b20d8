"""Fitting a table into a run certificate, and predicting from one."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oipac_verify.bounds.arguments import probability
from oipac_verify.classes import HypothesisClass, is_builtin, reads_predictions, resolve
from oipac_verify.errors import InputError
from oipac_verify.formats.forest import Forest
from oipac_verify.formats.run import (
    Labels,
    Levels,
    Points,
    RunCertificate,
    check_seed,
    count_scores,
    takes_text,
)
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.learner.pac.csv_output import write_table
from oipac_verify.learner.pac.fit_result import FitResult
from oipac_verify.learner.pac.new_rows import read_features
from oipac_verify.learner.pac.pipeline import Model, train
from oipac_verify.learner.pac.scorers import BaggedScorer, SuffixScorer
from oipac_verify.results import check_destination
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.runtime.output import check_output
from oipac_verify.specification.arrangement import arrange
from oipac_verify.specification.bagging import named_levels
from oipac_verify.specification.risk import DELTA
from oipac_verify.specification.runs import check_run, rule_and_bags
from oipac_verify.specification.split import blocks

__all__ = ["Predictions", "fit", "model_of", "predict", "read_queries", "write_predictions"]

_LAST = "last-last"
"""The last column, as a range, since a feature may well be named "last"."""


class Predictions(NamedTuple):
    """For each row, the predicted label, and its score: the mean vote, in [−1, 1]."""

    labels: NDArray[Any]
    scores: NDArray[np.float64]


def fit(
    data: Any,
    *,
    hypotheses: str | HypothesisClass = "stumps",
    rule: str | None = None,
    bags: int | None = None,
    seed: int = 0,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    ignore: Sequence[str | int] | None = None,
    rows: str | Sequence[int] | None = None,
    positive: Sequence[Any] | None = None,
    header: bool | None = None,
    delta: Rational = DELTA,
    cluster: str | None = None,
    output: PathLike | None = None,
) -> FitResult:
    """Fit a classifier to a table, and bound its true risk. docs/learner.md has the costs.

    Parameters
    ----------
    data
        A table's path, a data frame, an array or a pair ``(X, y)``.
    hypotheses
        The class: "trees" for accuracy, or one such as "stumps" to compete with.
    rule
        "bagging", "gibbs", or "cube" for the paper's own. The default is "bagging" for every class
        that has voters, and otherwise "gibbs".
    bags
        The number of bags, by default 128.
    seed
        It draws the split and the bags. Any but 0 should come from the auditor.
    label, features, ignore, rows, positive, header
        What to take from the table. The label is the last column unless named.
    delta
        The chance that the result's bounds fail. The classifier does not depend on it.
    cluster
        The address of a Dask scheduler on which to fit the bags.
    output
        A .npz or .json file for the run.

    Returns
    -------
    FitResult
        Its `certificate` is the run, which is the model too.

    Raises
    ------
    InputError
        For unusable input; LimitError past a limit.

    Examples
    --------
    >>> run = fit({"dose": range(60), "cured": ["no"] * 25 + ["yes"] * 35})
    >>> run.k, predict(run, {"dose": [3, 50]}).labels.tolist()
    (20, ['no', 'yes'])
    """
    found, seed, level = resolve(hypotheses), check_seed(seed), probability(delta, "delta")
    chosen, bags = rule_and_bags(found, rule, bags)
    if cluster is not None and not bags:
        raise InputError(f"--cluster shares out bags, and the rule {chosen!r} has none")
    check_destination(output, data)
    finite, mixed = reads_predictions(found), takes_text(found.name, chosen)
    selection = Selection(
        _LAST if label is None else label, features, ignore, rows, positive, header
    )
    sample = read_sample(data, selection, predictions=finite, mixed=mixed, canonical=True)
    check_run(found, chosen, len(sample.points), len(sample.record.features), bags)
    order = arrange(sample.points, np.asarray(sample.labels), sample.levels, seed)
    points, labels = sample.points[order.rows], np.asarray(sample.labels)[order.rows]
    model = train(points, labels, found, chosen, bags=bags, order=order, cluster=cluster)
    run = RunCertificate(
        hypotheses=found.name,
        rule=chosen,
        seed=seed,
        table=sample.record,
        denominator=model.scorer.denominator,
        threshold=model.threshold,
        validation_errors=model.validation_errors,
        **_stored(model, points, labels, sample.levels if mixed else None),
    )
    given = {"features": ignore if features is None else features, "positive": positive}
    pinned = frozenset(name for name, value in given.items() if value is not None)
    return FitResult(run, found, level, pinned, order.ties, order.repeats).saved_to(output)


def _stored(model: Model, points: Points, labels: Labels, levels: Levels | None) -> dict[str, Any]:
    """The run's bulk fields: its voters if it is bagged, and otherwise its rows."""
    scorer, scores = model.scorer, np.asarray(model.validation_scores)
    if isinstance(scorer, SuffixScorer):
        name = "predictions" if reads_predictions(scorer.hypotheses) else "points"
        return {name: points, "labels": labels, "scores": scores}
    voters, levels = named_levels(scorer.voters, levels)
    return {
        "tally": count_scores(scores, labels[blocks(len(labels))[1]], scorer.denominator)[1],
        "levels": levels,
        "voters" if isinstance(voters, Forest) else "parameters": voters,
    }


def predict(
    run: FitResult | RunCertificate | PathLike,
    data: Any,
    *,
    hypotheses: HypothesisClass | None = None,
    rows: str | Sequence[int] | None = None,
    header: bool | None = None,
    output: PathLike | None = None,
) -> Predictions:
    """Classify new rows. The run is not verified here.

    Parameters
    ----------
    run
        What `fit` returned, its certificate, or the file that it wrote.
    data
        The new rows. Columns are matched by name, or by position where there are no names.
    hypotheses
        The class again, if it is your own.
    rows, header
        What to take from the table.
    output
        A CSV file for the labels and the scores.

    Returns
    -------
    Predictions
        The labels are the fitted table's. Several that share a sign are joined by "|".

    Raises
    ------
    InputError
        If the run cannot be read, or the table does not suit it.

    Examples
    --------
    >>> run = fit((np.arange(60.0), [0] * 25 + [1] * 35), hypotheses="thresholds")
    >>> predict(run, [3, 50]).labels.tolist()
    [0, 1]
    """
    if output is not None:
        check_output(output, *(x for x in (run, data) if isinstance(x, str | os.PathLike)))
    run = run.certificate if isinstance(run, FitResult) else run
    run = run if isinstance(run, RunCertificate) else RunCertificate.load(run)
    model, record = model_of(run, hypotheses), run.table
    scores = model.scorer.scores(read_queries(run, data, header=header, rows=rows))
    labels = _label_values(record.negative, record.positive)[(model.margins(scores) > 0) * 1]
    predictions = Predictions(labels, scores / run.denominator)
    if output is not None:
        write_predictions(output, predictions)
    return predictions


def read_queries(run: RunCertificate, data: Any, **options: Any) -> Points:
    """New rows, coded as the run's own were."""
    finite = reads_predictions(run.hypotheses)
    return read_features(data, run.table, predictions=finite, levels=run.levels, **options)


def write_predictions(path: PathLike | None, predictions: Predictions) -> None:
    """Write CSV to a file, or to standard output."""
    write_table(path, {"prediction": predictions.labels, "score": predictions.scores})


def model_of(run: RunCertificate, hypotheses: str | HypothesisClass | None = None) -> Model:
    """The classifier that a run stores."""
    if hypotheses is None and not is_builtin(run.hypotheses):
        raise InputError(
            f"the class {run.hypotheses!r} is not built in; pass it to predict() as hypotheses="
        )
    found = resolve(run.hypotheses if hypotheses is None else hypotheses)
    if found.name != run.hypotheses:
        raise InputError(f"the run's class is {run.hypotheses!r}, not {found.name!r}")
    check_run(found, run.rule, run.n, len(run.table.features), run.bags)
    scorer: BaggedScorer | SuffixScorer
    if run.bags:
        scorer = BaggedScorer(found, run.bags, run.voters or run.parameters)
    else:
        training, _ = blocks(run.n)
        scorer = SuffixScorer(found, run.rule, run.inputs[training], run.signs[training])
    if run.denominator != scorer.denominator:
        raise InputError("the run is damaged: its denominator is not its rule's")
    return Model(scorer, run.threshold, run.validation_errors)


def _label_values(negative: Sequence[str], positive: Sequence[str]) -> NDArray[Any]:
    """The values of −1 and +1, as integers or truth values where both are spelled so."""
    minus, plus = "|".join(negative), "|".join(positive)
    names = [minus or f"not {plus}", plus or f"not {minus}"]
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names):
        return np.array([int(name) for name in names])
    return np.array([name == "True" for name in names] if {*names} == {"True", "False"} else names)
