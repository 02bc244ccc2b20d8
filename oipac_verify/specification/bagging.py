"""The bagging rule: its bags, and what the voter of each bag is.

docs/run.md defines the minimizers and the trees. The learner and the verifier each compute them
with algorithms of their own, from the `Training` below.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isqrt
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, is_builtin
from oipac_verify.errors import InputError
from oipac_verify.formats.forest import KINDS, LEAF, OTHER_THAN, Forest
from oipac_verify.formats.run import Labels, Levels, Points, Scores
from oipac_verify.specification.arrangement import Draws, View
from oipac_verify.specification.split import permutation, words
from oipac_verify.specification.voters import Columns, columns_of, votes

__all__ = [
    "MAX_DEPTH",
    "MERIT_BITS",
    "PATH_FACTOR",
    "Minimizer",
    "Training",
    "Voters",
    "bag_of",
    "named_levels",
    "scores_of",
    "window",
]

Voters: TypeAlias = Forest | NDArray[np.float64]
"""A class of the user's own has a row of parameters for each voter."""

Minimizer: TypeAlias = Callable[[HypothesisClass, Columns, NDArray[np.int8]], Forest]
"""The learner's or the verifier's algorithm for the exact minimizers of the built-in classes."""

MAX_DEPTH = 64

MERIT_BITS = 10
"""A split's merit is the sum over its sides of ⌊2¹⁰·s²/n⌋, for n labels that add up to s. Before
rounding, that ranks the splits of a node just as their Gini impurity does."""

PATH_FACTOR = 6364136223846793005
"""A node's children have the states (state + 1) and (state + 2) times this, modulo 2⁶⁴."""

_TREE_SHARE = 160
"""A tree takes each row with this chance in 256, about the share that a bootstrap sample holds."""

_ROWS_A_TASK = 2**17


def bag_of(key: bytes, index: int, k: int, *, exact: bool = True) -> NDArray[np.bool_]:
    """Which of the 2k − 1 training rows are in a bag.

    The bag of an exact minimizer draws t uniformly from k to 2k − 1, and then takes each of the
    first t rows with chance 1/2. A tree's bag takes each training row with chance 5/8.

    >>> bag_of(b"example", 0, 3).astype(int).tolist()
    [1, 0, 0, 0, 1]
    """
    stream, rows = hashlib.shake_256(key + b"bag %d" % index), 2 * k - 1
    if not exact:
        return np.frombuffer(stream.digest(rows), np.uint8) < _TREE_SHARE
    digest = stream.digest(32 + (rows + 7) // 8)
    t = k + int.from_bytes(digest[:32], "little") % k
    bag = np.unpackbits(np.frombuffer(digest[32:], np.uint8), count=rows, bitorder="little") > 0
    bag[t:] = False
    return bag


def window(columns: int) -> int:
    """How many columns a tree's node tries at a time."""
    return isqrt(columns)


@dataclass(frozen=True, eq=False)
class Training:
    """All that the voters may see. They are fitted to `labels`, the true ones times `sign`."""

    hypotheses: HypothesisClass
    columns: Columns
    labels: Labels
    sign: int
    key: bytes

    @classmethod
    def of(
        cls,
        hypotheses: HypothesisClass,
        points: Points,
        labels: Labels,
        draws: Draws,
    ) -> "Training":
        """From the training rows.

        The drawn directions and sign are applied only where the class is the same after them.
        """
        views: Sequence[View] | None = draws.views
        if views and hypotheses.name in ("thresholds", "finite"):
            views = [View(view.feature) for view in views]
        sign = draws.sign if hypotheses.name in ("stumps", "trees") else 1
        columns = columns_of(points, views, coarse=hypotheses.name == "trees")
        return cls(hypotheses, columns, (sign * labels).astype(np.int8), sign, draws.key)

    def tasks(self, bags: int) -> list[range]:
        """The bags in groups that are worth a task each."""
        step = max(4, _ROWS_A_TASK // len(self.labels))
        return [range(first, min(first + step, bags)) for first in range(0, bags, step)]

    def weights(self, bags: range) -> NDArray[np.int8]:
        """For each bag, the label of each row in it, and 0 for the other rows."""
        k, exact = (len(self.labels) + 1) // 2, self.hypotheses.name != "trees"
        return np.array([bag_of(self.key, index, k, exact=exact) for index in bags]) * self.labels

    def starts(self, bags: range) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        """For each tree, its own order of the columns, and the state of its root."""
        count = len(self.columns.tests)
        orders = [permutation(self.key + b"order %d" % index, count) for index in bags]
        states = [words(self.key + b"root %d" % index, 1) for index in bags]
        return np.array(orders), np.concatenate(states)

    def minimizers(self, erm: Minimizer, weights: NDArray[np.int8]) -> Any:
        """The minimizer on each bag. A user's class gets sorted rows, so it sees a multiset."""
        if is_builtin(self.hypotheses):
            return erm(self.hypotheses, self.columns, weights)
        points, found = self.columns.points, []
        for labels in weights:
            rows = np.flatnonzero(labels)
            rows = rows[np.lexsort([labels[rows], *points[rows].T[::-1]])]
            found.append(cast(Any, self.hypotheses).erm(points[rows], labels[rows]))
        return found

    def voters(self, parts: Sequence[Any]) -> Voters:
        """Join the tasks' results, and undo the `sign` so that they vote for the true labels."""
        if not is_builtin(self.hypotheses):
            return _parameters(self.hypotheses, [row for part in parts for row in part])
        forest = Forest.joined(parts)
        forest.values[forest.tests == LEAF] *= self.sign
        return forest


def named_levels(voters: Voters | None, levels: Levels | None) -> tuple[Any, Levels | None]:
    """The same voters, with only the categories that they name, so that no others are stored."""
    if levels is None or not isinstance(voters, Forest):
        return voters, levels and tuple(None if names is None else () for names in levels)
    features, kinds = np.divmod(voters.tests, len(KINDS))
    naming = np.flatnonzero((features >= 0) & (kinds == OTHER_THAN) & (voters.values >= 0))
    values, kept = voters.values.copy(), list(levels)
    for feature, names in enumerate(levels):
        if names is not None:
            nodes = naming[features[naming] == feature]
            used, values[nodes] = np.unique(values[nodes], return_inverse=True)
            kept[feature] = tuple(names[int(code)] for code in used)
    return Forest(voters.sizes, voters.tests, values), tuple(kept)


def scores_of(hypotheses: Any, voters: Voters, points: Points) -> Scores:
    """The sum of the voters' ±1 at each point."""
    if isinstance(voters, Forest):
        return votes(voters, points)
    total = np.zeros(len(points), np.int64)
    for row in voters:
        signs = np.asarray(hypotheses.predict(row.copy(), points.copy()))
        if signs.shape != total.shape or not np.isin(signs, (-1, 0, 1)).all():
            raise InputError(
                f"predict of {hypotheses.name} must give each point True or False, 1 or 0, or ±1"
            )
        total += np.where(signs == 1, 1, -1)
    return total


def _parameters(hypotheses: HypothesisClass, found: list[Any]) -> NDArray[np.float64]:
    wanted = f"erm of {hypotheses.name} must return finite numbers, as many for every bag"
    try:
        parameters = np.array([np.ravel(row) for row in found], dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(wanted) from error
    if not (parameters.size and np.isfinite(parameters).all()):
        raise InputError(wanted)
    return parameters
