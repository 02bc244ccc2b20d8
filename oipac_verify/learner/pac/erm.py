"""The exact empirical risk minimizers, with the tie rules of docs/run.md.

A weight is a row's label if the row is in the bag, and 0 if not. So the hypothesis h with the
fewest errors is the one with the greatest gain, which is the sum of weight times h.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass
from oipac_verify.formats.forest import LEAF, Forest
from oipac_verify.specification.voters import Columns, most_changes

__all__ = ["exact_erms"]

Array = NDArray[Any]
Tree = list[tuple[int, float]]


def exact_erms(hypotheses: HypothesisClass, columns: Columns, weights: NDArray[np.int8]) -> Forest:
    """The minimizer on each bag, for thresholds, unions of intervals, stumps or a finite class.

    `weights` has a row for each bag. A bag costs about one pass over the columns.

    >>> from oipac_verify.classes import resolve
    >>> from oipac_verify.specification.voters import columns_of
    >>> columns = columns_of(np.array([[1.0], [2], [3]]))
    >>> exact_erms(resolve("thresholds"), columns, np.int8([[-1, 0, 1]])).values.tolist()
    [3.0, -1.0, 1.0]
    """
    if hypotheses.name == "finite":
        return Forest.of(list(_best_columns(columns, weights)))
    if hypotheses.name == "stumps":
        return Forest.of(_stumps(columns, weights))
    most = most_changes(hypotheses)
    return Forest.of([_changes(columns, bag, most) for bag in weights])


def _best_columns(columns: Columns, weights: Array) -> Iterator[Tree]:
    # The products are sums of ±1, which floats hold exactly in any order.
    gains = weights.astype(np.float64) @ columns.points.astype(np.float64)
    for column in gains[:, columns.tests // 3].argmax(axis=1):
        yield [(columns.tests[column], 1), (LEAF, -1), (LEAF, 1)]


def _stumps(columns: Columns, weights: Array) -> list[Tree]:
    """One column at a time, for all the bags at once."""
    bags, totals = np.arange(len(weights)), weights.sum(axis=1, dtype=np.int32)
    best = np.abs(totals)
    trees: list[Tree] = [[(LEAF, 1 if total > 0 else -1)] for total in totals]
    for column, (order, ends) in enumerate(columns.sorted):
        ordered, codes = weights.take(order, axis=1), columns.codes[column]
        lefts = ordered.cumsum(axis=1, dtype=np.int32)
        if len(ends) < len(order):
            lefts = lefts.take(ends, axis=1)
        if columns.categorical[column]:
            lefts = np.diff(lefts, axis=1, prepend=0)
        gains = np.abs(totals[:, None] - 2 * lefts)
        places = gains.argmax(axis=1)
        for bag in np.flatnonzero(gains[bags, places] > best):
            place, row = places[bag], ends[places[bag]]
            if not columns.categorical[column]:
                # The cut is at the bag's next value, so that it depends on no other row.
                row += 1 + (ordered[bag, row + 1 :] != 0).argmax()
            sign = 1 if totals[bag] > 2 * lefts[bag, place] else -1
            best[bag] = gains[bag, place]
            trees[bag] = [columns.node(column, codes[order[row]]), (LEAF, -sign), (LEAF, sign)]
    return trees


def _changes(columns: Columns, weights: Array, most: int) -> Tree:
    """The best hypothesis that starts at −1 and changes sign at most so often, each time late.

    Let P[t] be the weight of the first t values. Up to a constant, the gain is twice the sum of
    P at the changes to −1, less P at the changes to +1. The changes are planned from the last.
    """
    order = columns.sorted[0][0]
    rows = order[weights.take(order) != 0]
    codes = columns.codes[0].take(rows)
    firsts = np.flatnonzero(codes != np.append(-1, codes[:-1]))
    heights = np.append(0, weights.take(rows).cumsum(dtype=np.int64))[np.append(firsts, len(rows))]
    later, plans = np.zeros_like(heights), []
    for change in reversed(range(min(most, len(firsts)))):
        plans.append(later + (heights if change % 2 else -heights))
        later = np.maximum.accumulate(plans[-1][::-1])[::-1]
    places = [0]
    for gains in reversed(plans):
        places.append(len(firsts) - int(gains[places[-1] :][::-1].argmax()))
    places = [place for place in places[1:] if place < len(firsts)]
    sign, tree = -1, []
    for place in places:
        if place:
            tree += [columns.node(0, codes[firsts[place]]), (LEAF, sign)]
        sign = -sign
    return [*tree, (LEAF, sign)]
