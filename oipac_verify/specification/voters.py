"""What a voter is: the classes that have one, the cuts that it may use, and how it votes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from oipac_verify.bounds.decimals import round_up
from oipac_verify.bounds.enclosures import upper
from oipac_verify.classes import HypothesisClass, is_builtin, vc_bound
from oipac_verify.formats.forest import AT_LEAST, AT_MOST, KINDS, MISSING, OTHER_THAN, Forest
from oipac_verify.formats.run import Points, Scores
from oipac_verify.runtime.threads import in_threads
from oipac_verify.specification.arrangement import View

__all__ = [
    "COARSE_CODES",
    "Columns",
    "columns_of",
    "has_erm",
    "most_changes",
    "says_plus",
    "votes",
    "width_of",
]

Array = NDArray[Any]

COARSE_CODES = 255
"""A tree tells apart at most this many values of a column, so that a code fits one byte."""

_PAIRS = 2**16
"""Pairs of a voter and a row that are followed at once; so many stay in the processor's cache."""


def has_erm(hypotheses: HypothesisClass) -> bool:
    """Whether the class has an exact empirical risk minimizer."""
    if is_builtin(hypotheses):
        return hypotheses.name in ("stumps", "finite") or most_changes(hypotheses) > 0
    return all(callable(getattr(hypotheses, name, None)) for name in ("erm", "predict"))


def most_changes(hypotheses: HypothesisClass) -> int:
    """How often a threshold or a union of intervals may change sign; 0 for any other class."""
    if is_builtin(hypotheses) and hypotheses.name.startswith("intervals"):
        return vc_bound(hypotheses, 1) or 0
    return int(hypotheses.name == "thresholds")


def width_of(hypotheses: HypothesisClass, features: int) -> Fraction | None:
    """A K ≥ 4 for which every set D of points has a Rademacher width R_D ≤ √(K·|D|).

    Thresholds have 4, by reflecting a random walk. N hypotheses have 2·ln N, by Massart's lemma.
    VC dimension d gives 25·d, by chaining on Haussler's packing bound. None if d is not stated.
    """
    if hypotheses.name == "thresholds":
        return Fraction(4)
    if hypotheses.name == "finite":
        return max(Fraction(4), round_up(upper(lambda: 2 * arb(features).log())))
    d = vc_bound(hypotheses, features)
    return None if d is None else Fraction(25 * max(d, 1))


@dataclass(frozen=True, eq=False)
class Columns:
    """Training rows as small integers, with a row of `codes` for each column that a node can test.

    A node that cuts column c at a code has the test `tests[c]`, and the value at `starts[c]` + code
    in `values`. It sends right the rows of at least that code or, for categories, of any other
    code. No node names the code 0: it is a missing number, or a category too rare for a tree.
    """

    points: Points
    codes: Array
    tests: Array
    starts: Array
    values: Array

    @cached_property
    def categorical(self) -> NDArray[np.bool_]:
        """Which columns hold categories."""
        return np.asarray(self.tests % len(KINDS) == OTHER_THAN)

    @cached_property
    def sorted(self) -> list[tuple[Array, Array]]:
        """For each column, the rows in order of code, and the places there at which a code ends."""
        orders = (codes.argsort().astype(np.int32) for codes in self.codes)
        return [
            (order, np.flatnonzero(np.diff(codes[order], append=-1)).astype(np.int32))
            for order, codes in zip(orders, self.codes, strict=True)
        ]

    def node(self, column: int, code: int) -> tuple[int, float]:
        """The test and the value of a cut."""
        return int(self.tests[column]), float(self.values[self.starts[column] + code])


def columns_of(
    points: Points, views: Sequence[View] | None = None, *, coarse: bool = False
) -> Columns:
    """Code the rows, as `views` sees them or else as they are. `coarse` is for trees.

    A missing number is below every cut. So that it may fall on either side, a feature with missing
    numbers comes a second time, after all the others and in the opposite direction.
    """
    views = list(views or map(View, range(points.shape[1])))
    gaps = np.asarray(np.isnan(points).any(axis=0))
    views += [View(j, -sign) for j, sign, categories in views if gaps[j] and categories is None]
    codes = np.empty((len(views), len(points)), np.uint8 if coarse else np.int32)
    tests, values = [], []
    for column, (feature, sign, categories) in enumerate(views):
        if categories is None:
            kind = AT_LEAST if sign > 0 else AT_MOST
            codes[column], named = _code_numbers(sign * points[:, feature], coarse)
            named = sign * named + 0.0
        else:
            kind = OTHER_THAN
            codes[column], named = _code_categories(points[:, feature], categories, coarse)
        tests.append(len(KINDS) * feature + kind)
        values.append(np.append(0.0, named))
    starts = np.cumsum([0, *map(len, values)])
    return Columns(points, codes, np.array(tests, np.int32), starts, np.concatenate(values))


def _code_numbers(cells: Array, coarse: bool) -> tuple[Array, Array]:
    """Codes count from 1 in the order of the values; coarse ones group them evenly."""
    distinct, places = np.unique(cells, return_inverse=True)
    count = int(np.count_nonzero(distinct == distinct))
    most = min(count, COARSE_CODES) if coarse else count
    firsts = np.arange(most) * count // max(most, 1)
    codes = np.bincount(firsts, minlength=len(distinct)).cumsum()
    codes[count:] = 0
    return codes[places], distinct[firsts]


def _code_categories(cells: Array, categories: Array, coarse: bool) -> tuple[Array, Array]:
    """Codes count from 1 in the order of the categories that these rows hold.

    Of more than two, a tree names only the commonest, and none that just one row holds.
    """
    places = (np.nan_to_num(cells, nan=MISSING) - MISSING).astype(np.intp)
    order = (categories - MISSING).astype(np.intp)
    counts = np.bincount(places, minlength=order.max() + 1)
    order = order[counts[order] > 0]
    if coarse and len(order) > 2:
        order = order[counts[order] > 1]
        order = order[np.sort((-counts[order]).argsort(kind="stable")[:COARSE_CODES])]
    codes = np.zeros(len(counts), np.intp)
    codes[order] = np.arange(1, len(order) + 1)
    return codes[places], order + MISSING


class _Routes(NamedTuple):
    """Every kind of split as a range. A cell from `low` to `high` leads to the node `inside`.

    Any other cell, or a missing one, leads to `outside`. A leaf's feature is −1.
    """

    features: Array
    low: Array
    high: Array
    inside: Array
    outside: Array

    @classmethod
    def of(cls, forest: Forest) -> "_Routes":
        features, kinds = np.divmod(forest.tests.astype(np.int32), len(KINDS))
        left, values = forest.children, forest.values
        not_missing = (kinds == OTHER_THAN) & (values == MISSING)
        inside_is_left = (kinds == OTHER_THAN) & ~not_missing
        low = np.where((kinds == AT_MOST) | not_missing, -np.inf, values)
        high = np.where((kinds == AT_LEAST) | not_missing, np.inf, values)
        return cls(features, low, high, left + ~inside_is_left, left + inside_is_left)


def says_plus(forest: Forest, points: Points) -> NDArray[np.bool_]:
    """A row for each voter, which is true at the points where it votes +1.

    >>> from oipac_verify.formats.forest import LEAF
    >>> stump = Forest.of([[(0, 2.5), (LEAF, -1), (LEAF, 1)]])
    >>> says_plus(stump, np.array([[2.0], [3], [np.nan]])).tolist()
    [[False, True, False]]
    """
    return np.hstack(list(_ballots(forest, points)))


def votes(forest: Forest, points: Points) -> Scores:
    """The sum of the voters' ±1 at each point."""
    plus = np.concatenate([part.sum(axis=0) for part in _ballots(forest, points)])
    return 2 * plus.astype(np.int64) - len(forest)


def _ballots(forest: Forest, points: Points) -> Iterator[NDArray[np.bool_]]:
    routes, roots = _Routes.of(forest), forest.roots
    step = max(1, _PAIRS // len(forest))

    def follow(first: int) -> NDArray[np.bool_]:
        rows = np.ascontiguousarray(points[first : first + step], dtype=np.float64)
        leaves = np.repeat(roots, len(rows))
        offsets = np.tile(np.arange(len(rows)) * rows.shape[1], len(roots))
        moving = np.flatnonzero(routes.features.take(leaves) >= 0)
        while len(moving):
            nodes = leaves.take(moving)
            cells = rows.take(offsets.take(moving) + routes.features.take(nodes))
            within = (routes.low.take(nodes) <= cells) & (cells <= routes.high.take(nodes))
            nodes = np.where(within, routes.inside.take(nodes), routes.outside.take(nodes))
            leaves[moving] = nodes
            moving = moving[routes.features.take(nodes) >= 0]
        return (forest.values.take(leaves) > 0).reshape(len(roots), -1)

    firsts = range(0, max(len(points), 1), step)
    return in_threads(follow, firsts) if len(firsts) > 1 else map(follow, firsts)
