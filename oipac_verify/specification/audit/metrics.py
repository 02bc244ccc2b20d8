"""The metrics, each of which is a rate of misses on some of the rows, and requirements on them."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, cast, get_args

from oipac_verify.bounds.arguments import proportion
from oipac_verify.bounds.decimals import exact_text
from oipac_verify.errors import InputError
from oipac_verify.formats.selection import Metric
from oipac_verify.formats.tables.selection import members

__all__ = [
    "ROWS",
    "as_misses",
    "metrics_of",
    "requirement_text",
    "requirements_of",
    "rows_and_misses",
]

ROWS: dict[Metric, str] = {
    "accuracy": "rows",
    "recall": "positive rows",
    "precision": "rows called positive",
    "fpr": "negative rows",
}
"""The rows that each metric is about, in words."""


def rows_and_misses(metric: Metric, positive: Any, called: Any, wrong: Any) -> tuple[Any, Any]:
    """Masks of the rows that a metric is about, and of its misses among them.

    The arguments are masks too: the label is positive, the prediction is, and the two differ.
    """
    if metric == "accuracy":
        return wrong | True, wrong
    rows = {"recall": positive, "precision": called, "fpr": ~positive}[metric]
    return rows, rows & (positive != called)


def as_misses(metric: Metric, value: Fraction) -> Fraction:
    """A metric's value as a rate of misses, or such a rate as the metric's value."""
    return value if metric == "fpr" else 1 - value


def metrics_of(names: str | Sequence[str] | None) -> tuple[Metric, ...]:
    """The metrics that a user names, once each.

    >>> metrics_of("Recall, fpr")
    ('recall', 'fpr')
    """
    return tuple(dict.fromkeys(map(_metric, _items(names))))


def requirements_of(
    texts: str | Sequence[str] | None, accuracy: Any = None
) -> dict[Metric, Fraction]:
    """The target of each metric that a user requires, with a claimed `accuracy` as the last.

    >>> requirements_of("recall>=90%, fpr ≤ 0.01")
    {'recall': Fraction(9, 10), 'fpr': Fraction(1, 100)}
    """
    targets: list[tuple[Metric, Fraction]] = []
    for text in _items(texts):
        found = re.fullmatch(r"([^<>=≥≤]+)(>=|<=|≥|≤)(.+)", text)
        if found is None:
            raise InputError(f"--require is {text!r:.60}; write it as recall>=0.9 or fpr<=0.01")
        metric = _metric(found[1])
        if (found[2] in ("<=", "≤")) != (metric == "fpr"):
            raise InputError(f"--require is {text!r:.60}; only fpr takes <=, and the others >=")
        targets.append((metric, proportion(found[3], f"the required {metric}")))
    if accuracy is not None:
        targets.append(("accuracy", proportion(accuracy, "the claimed accuracy")))
    if len(dict(targets)) < len(targets):
        raise InputError("a metric is required twice; keep the stricter requirement")
    return dict(targets)


def requirement_text(metric: Metric, target: Fraction) -> str:
    """A requirement as it is printed, which `requirements_of` can read back."""
    return f"{metric} {'≤' if metric == 'fpr' else '≥'} {exact_text(target)}"


def _items(texts: str | Sequence[str] | None) -> list[str]:
    return [item.strip() for text in members(texts) for item in str(text).split(",")]


def _metric(text: str) -> Metric:
    name = text.strip().casefold()
    if name not in get_args(Metric):
        raise InputError(f"the metric {text!r:.40} is unknown; choose among {', '.join(ROWS)}")
    return cast(Metric, name)
