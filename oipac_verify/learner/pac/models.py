"""Fitted models as a finite class."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError

__all__ = ["is_models", "predictions_of"]


def is_models(hypotheses: object) -> bool:
    """Whether this is a collection of models, and not a class or its name."""
    return isinstance(hypotheses, list | tuple | Mapping)


def predictions_of(models: Sequence[Any] | Mapping[str, Any], X: Any) -> dict[str, NDArray[Any]]:
    """The table of what each model predicts on X: the data of the class "finite".

    A model is a fitted object with `predict`, or a function of X; each is called once. Columns are
    named by a mapping's keys, or else "model 1", "model 2", ... Raises InputError if there are no
    models, or one does not return a label for each row.

    >>> predictions_of([lambda X: X[:, 0] > 1], np.array([[0], [2]]))
    {'model 1': array([False,  True])}
    """
    if not isinstance(models, Mapping):
        models = {f"model {j}": model for j, model in enumerate(models, 1)}
    if not models:
        raise InputError("the finite class has no models; give at least one")
    table = {}
    for name, model in models.items():
        method = getattr(model, "predict", model)
        if not callable(method):
            raise InputError(f"{name} is {model!r:.40}; give a fitted model, or a function of X")
        table[str(name)] = column = np.asarray(method(X))
        if column.ndim != 1:
            raise InputError(f"{name} returned the shape {column.shape}; give a label for each row")
    return table
