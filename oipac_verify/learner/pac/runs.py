"""Fitting a table into a run certificate, and predicting from one."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, is_builtin, reads_predictions, resolve
from oipac_verify.errors import InputError
from oipac_verify.formats.container import check_suffix
from oipac_verify.formats.run import RunCertificate, check_seed
from oipac_verify.formats.tables import Selection, read_features, read_sample, write_table
from oipac_verify.learner.pac.pipeline import Model, train
from oipac_verify.runtime.files import PathLike, check_output
from oipac_verify.specification.split import blocks, shuffle
from oipac_verify.specification.suffix import check_run, denominator

__all__ = ["Predictions", "fit", "model_of", "predict", "write_predictions"]

_LAST = "last-last"
"""The last column, as a range, since a feature may well be named "last"."""


class Predictions(NamedTuple):
    """For each row, the predicted label and the randomized predictor's score (14), in [−1, 1]."""

    labels: NDArray[Any]
    scores: NDArray[np.float64]


def fit(
    data: Any,
    *,
    hypotheses: str | HypothesisClass = "stumps",
    rule: str = "gibbs",
    seed: int = 0,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    ignore: Sequence[str | int] | None = None,
    rows: str | Sequence[int] | None = None,
    positive: Sequence[Any] | None = None,
    header: bool | None = None,
    output: PathLike | None = None,
) -> RunCertificate:
    """Shuffle a table and run the learner of Theorem 1 on it. docs/learner.md has the costs.

    `data` is a table's path, a data frame, an array or a pair `(X, y)`; `label` to `header` choose
    from it, and the label is the last column unless named. `rule` is "gibbs", or "cube" for the
    paper's own. The `seed` should be the auditor's. The result is the model as well as its
    certificate, and is saved to `output`, if given.
    Raises InputError for unusable input, and LimitError past a limit.

    >>> run = fit({"dose": range(60), "cured": ["no"] * 25 + ["yes"] * 35})
    >>> run.k, predict(run, {"dose": [3, 50]}).labels.tolist()
    (20, ['no', 'yes'])
    """
    found, seed = resolve(hypotheses), check_seed(seed)
    if output is not None:
        check_suffix(output)
        check_output(output, _path(data))
    finite = reads_predictions(found)
    selection = Selection(
        _LAST if label is None else label, features, ignore, rows, positive, header
    )
    sample = read_sample(data, selection, predictions=finite)
    order = shuffle(len(sample.points), seed)
    points, labels = sample.points[order], np.asarray(sample.labels)[order]
    model = train(points, labels, found, rule)
    run = RunCertificate(
        hypotheses=found.name,
        rule="cube" if rule == "cube" else "gibbs",
        seed=seed,
        table=sample.record,
        points=None if finite else points,
        predictions=points if finite else None,
        labels=labels,
        denominator=model.denominator,
        scores=model.validation_scores,
        threshold=model.threshold,
        validation_errors=model.validation_errors,
    )
    if output is not None:
        run.save(output)
    return run


def predict(
    run: RunCertificate | PathLike,
    data: Any,
    *,
    hypotheses: HypothesisClass | None = None,
    rows: str | Sequence[int] | None = None,
    header: bool | None = None,
    output: PathLike | None = None,
) -> Predictions:
    """Classify new rows with a run or its file, at about the cost of fitting as many again.

    Columns are matched by name, or by position where there are no names. A class of your own must
    be passed again as `hypotheses`. The labels are the fitted table's, and several that share a
    sign are joined by "|". Both columns are written to `output`, if given. The run is not verified
    here. Raises InputError if it cannot be read or the table does not suit it.

    >>> run = fit((np.arange(60.0), [0] * 25 + [1] * 35), hypotheses="thresholds")
    >>> predict(run, [3, 50]).labels.tolist()
    [0, 1]
    """
    if output is not None:
        check_output(output, _path(run), _path(data))
    certificate = run if isinstance(run, RunCertificate) else RunCertificate.load(run)
    model, record = model_of(certificate, hypotheses), certificate.table
    finite = reads_predictions(model.hypotheses)
    scores = model.scores(read_features(data, record, header=header, rows=rows, predictions=finite))
    labels = _label_values(record.negative, record.positive)[(model.margins(scores) > 0) * 1]
    predictions = Predictions(labels, scores / model.denominator)
    if output is not None:
        write_predictions(output, predictions)
    return predictions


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
    check_run(found, run.rule, *run.inputs.shape)
    if run.denominator != denominator(run.rule, run.k):
        raise InputError("the run is damaged: its denominator is not its rule's")
    training, _ = blocks(run.n)
    points, labels = run.inputs[training], run.signs[training]
    return Model(found, run.rule, points, labels, run.scores, run.threshold, run.validation_errors)


def _label_values(negative: Sequence[str], positive: Sequence[str]) -> NDArray[Any]:
    """The values of −1 and +1, as integers or truth values where both are spelled so."""
    minus, plus = "|".join(negative), "|".join(positive)
    names = [minus or f"not {plus}", plus or f"not {minus}"]
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names):
        return np.array([int(name) for name in names])
    return np.array([name == "True" for name in names] if {*names} == {"True", "False"} else names)


def _path(source: Any) -> PathLike | None:
    return source if isinstance(source, str | os.PathLike) else None
