"""The verifier's own exact minimizers. Unlike the learner's, they count by value and never sort."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass
from oipac_verify.formats.forest import KINDS, LEAF, Forest
from oipac_verify.specification.voters import Columns, most_changes

__all__ = ["exact_erms"]

Array = NDArray[Any]
Tree = list[tuple[int, float]]

_CELLS = 2**17
"""Short columns are counted together, until they have about so many cells."""


def exact_erms(hypotheses: HypothesisClass, columns: Columns, weights: NDArray[np.int8]) -> Forest:
    """The minimizer on each bag. A row of `weights` has the bag's labels, and 0 for other rows."""
    trees, most = [], most_changes(hypotheses)
    for bag in weights:
        plus, minus = np.flatnonzero(bag > 0), np.flatnonzero(bag < 0)
        if hypotheses.name == "finite":
            trees.append(_best_column(columns, plus, minus))
        elif hypotheses.name == "stumps":
            trees.append(_stump(columns, plus, minus))
        else:
            trees.append(_chain(columns, plus, minus, most))
    return Forest.of(trees)


def _best_column(columns: Columns, plus: Array, minus: Array) -> Tree:
    errors = (columns.points[plus] < 0).sum(axis=0) + (columns.points[minus] > 0).sum(axis=0)
    best = errors[columns.tests // len(KINDS)].argmin()
    return [(columns.tests[best], 1), (LEAF, -1), (LEAF, 1)]


def _counts(columns: Columns, first: int, last: int, rows: Array) -> Array:
    """How many of the rows have each code, for the columns from `first` up to `last` in turn."""
    starts = columns.starts[first : last + 1] - columns.starts[first]
    places = columns.codes[first:last].take(rows, axis=1) + starts[:-1, None]
    return np.bincount(places.ravel(), minlength=starts[-1])


def _stump(columns: Columns, plus: Array, minus: Array) -> Tree:
    """A constant, unless some cut errs less; then the first cut that errs least."""
    rows, total = len(plus) + len(minus), len(plus) - len(minus)
    least, tree = min(len(plus), len(minus)), [(LEAF, 1.0 if total > 0 else -1.0)]
    step = max(1, _CELLS // max(rows, 1))
    for first in range(0, len(columns.tests), step):
        last = min(first + step, len(columns.tests))
        positives, negatives = (_counts(columns, first, last, part) for part in (plus, minus))
        cuts = np.flatnonzero(positives + negatives)
        if not len(cuts):
            break
        owners = columns.starts.searchsorted(cuts + columns.starts[first], "right") - 1
        own = positives[cuts] - negatives[cuts]
        # Each earlier column has added all the bag's labels to the running sum.
        below = own.cumsum() - own - total * (owners - first)
        rising = len(minus) + np.where(columns.categorical[owners], own, below)
        errors = np.minimum(rising, rows - rising)
        best = errors.argmin()
        if errors[best] < least:
            least, sign = errors[best], 1 if rising[best] == errors[best] else -1
            code = cuts[best] + columns.starts[first] - columns.starts[owners[best]]
            tree = [columns.node(owners[best], code), (LEAF, -sign), (LEAF, sign)]
    return tree


def _chain(columns: Columns, plus: Array, minus: Array, most: int) -> Tree:
    """At most so many changes of sign, from −1, with the fewest errors and then the latest.

    The later of two best choices, change by change, is a best choice too. So one choice is the
    latest in every change, and it can be read off from the last change back to the first.
    """
    positives, negatives = (_counts(columns, 0, 1, part) for part in (plus, minus))
    codes = np.flatnonzero(positives + negatives)
    # The errors of the signs −1 and +1 on the first t values.
    wrong = [np.append(0, counts[codes].cumsum()) for counts in (positives, negatives)]
    errors, entries = wrong[0], []
    for changes in range(1, min(most, len(codes)) + 1):
        entries.append(errors - wrong[changes % 2])
        errors = np.minimum.accumulate(entries[-1]) + wrong[changes % 2]
    place, signs = len(codes), np.full(len(codes) + 1, -1)
    for entry in reversed(entries):
        place -= int(entry[place::-1].argmin())
        signs[place:] *= -1
    signs = signs[: max(len(codes), 1)]
    tree: Tree = []
    for before in np.flatnonzero(signs[1:] != signs[:-1]):
        tree += [columns.node(0, codes[before + 1]), (LEAF, signs[before])]
    return [*tree, (LEAF, signs[-1])]
