"""Counting errors and misses in a table of outcomes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.selection import Count, Counts, Metric
from oipac_verify.formats.tables import Outcomes
from oipac_verify.specification.audit.metrics import rows_and_misses
from oipac_verify.specification.audit.question import Question

__all__ = ["count_errors", "count_misses"]


def count_errors(outcomes: Outcomes, *, merged: bool) -> NDArray[np.int64]:
    """The errors of each candidate. If `merged`, two classes of one sign count as the same."""
    labels, columns = outcomes.labels, iter(outcomes.predictions.T)
    if merged:
        signs = outcomes.is_positive
        labels, columns = signs[labels], (signs[column] for column in columns)
    return np.array([np.count_nonzero(column != labels) for column in columns], dtype=np.int64)


def count_misses(question: Question, outcomes: Outcomes, choice: str | float) -> Counts:
    """The counts of each metric, for the `choice` of a candidate's name or of a threshold."""
    signs = outcomes.is_positive
    positive = signs[outcomes.labels]

    def masks(metric: Metric, choice: str | float) -> tuple[Any, Any]:
        if not isinstance(choice, str):
            called = np.asarray(outcomes.scores) >= choice
            return rows_and_misses(metric, positive, called, called != positive)
        column = outcomes.predictions[:, question.record.features.index(choice)]
        called = signs[column]
        wrong = called != positive if question.merged else column != outcomes.labels
        return rows_and_misses(metric, positive, called, wrong)

    def by_group(mask: NDArray[np.bool_]) -> list[int]:
        if outcomes.groups is None:
            return [int(np.count_nonzero(mask))]
        return list(map(int, np.bincount(outcomes.groups[mask], None, len(question.record.groups))))

    counts: Counts = {}
    for metric in question.metrics:
        counted = list(masks(metric, choice))
        if question.compare:
            first, second = (masks(metric, name)[1] for name in question.compare)
            counted += [second & ~first, first & ~second]
        counts[metric] = tuple(map(Count, *map(by_group, counted)))
    return counts
