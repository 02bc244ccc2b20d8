"""Turning fitted models and held-out data into a table of outcomes."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.labels import split_values, values_among
from oipac_verify.formats.tables.record import label_key
from oipac_verify.formats.tables.selection import members
from oipac_verify.learner.pac.models import predictions_of

__all__ = ["outcome_table"]

_METHODS = ("predict_proba", "decision_function")


def outcome_table(
    models: Any, data: Any, *, scores: Any, by: Any, positive: Any
) -> tuple[dict[str, Any], dict[str, str]]:
    """The models' predictions or scores on `data`, and the names of the other columns."""
    if not isinstance(data, tuple) or len(data) != 2:
        raise InputError("with `models`, give the held-out data as a pair (X, y)")
    points, labels = data
    if not isinstance(models, Mapping | list | tuple):
        models = {"model": models}
    if not isinstance(models, Mapping):
        models = {f"model {place}": model for place, model in enumerate(models, 1)}
    # A search saw other rows than these, so only its best model is a candidate here.
    models = {name: getattr(model, "best_estimator_", model) for name, model in models.items()}
    table: dict[str, Any] = {"label": _column(labels)}
    names = {"label": "label"}
    if by is not None:
        names["by"] = "group"
        table["group"] = _column(_groups(points, by))
    if scores is None or scores is False:
        predictions = predictions_of(models, points)
        if taken := table.keys() & predictions.keys():
            raise InputError(f"a model may not be named {taken.pop()!r}; rename it")
        return table | predictions, names
    if len(models) != 1:
        raise InputError(
            f"a threshold is for one model's scores, but there are {len(models)} models"
        )
    name, values = _scores(next(iter(models.values())), points, scores, positive)
    return table | {name: values}, names | {"scores": name}


def _column(cells: Any) -> Any:
    """The cells, which may come as a matrix or a data frame of one column."""
    return np.asarray(cells)[:, 0] if getattr(cells, "shape", ())[1:] == (1,) else cells


def _groups(points: Any, by: Any) -> Any:
    if not isinstance(by, str | Integral):
        return by
    if not isinstance(by, str) and int(by) < 1:
        raise InputError(f"`by` is {by}; columns are counted from 1")
    try:
        return points[by] if isinstance(by, str) else np.asarray(points)[:, int(by) - 1]
    except Exception as error:  # Each library of data frames raises an error of its own.
        raise InputError(
            f"X has no column {by!r}; give `by` a column, or each row's group"
        ) from error


def _scores(model: Any, points: Any, asked: Any, positive: Any) -> tuple[str, NDArray[Any]]:
    """A score that is higher where the positive class is likelier, and how to compute it again."""
    if asked is not True and not (isinstance(asked, str) and asked in _METHODS):
        raise InputError(f"with `models`, `scores` is True or one of {', '.join(_METHODS)}")
    wanted = _METHODS if asked is True else (asked,)
    method = next((name for name in wanted if hasattr(model, name)), None)
    if method is None or not hasattr(model, "classes_"):
        raise InputError(f"the model is not a fitted classifier with {' or '.join(wanted)}")
    classes = [str(value) for value in model.classes_]
    if positive is None and len(classes) > 2:
        raise InputError(f"the model has {len(classes)} classes; name one with --positive")
    named = None if positive is None else members(positive)
    chosen = {*map(label_key, split_values(values_among(classes), named, "the model")[0])}
    columns = [j for j, value in enumerate(classes) if label_key(value) in chosen]
    values = np.asarray(getattr(model, method)(points), dtype=np.float64)
    if values.ndim == 1:  # Between two classes, a decision function speaks for the second.
        return (method, values) if len(classes) - 1 in columns else (f"-{method}", -values)
    return " + ".join(f"{method}[:, {j}]" for j in columns), values[:, columns].sum(axis=1)
