"""The random arrangement in which a run sees its table, drawn from the table and the seed.

Whoever saves a table chooses the order of its rows and columns, its units, and how its labels and
categories are spelled. If any of those changed the split, they could be tried until the split
flattered the bound. So the table is first put in a canonical form that has none of them. The hash
of that form and the seed then shuffles the rows, the columns and each column's categories, and
tosses a coin for the direction of each numeric column and for the sign of the labels.

Treating the hash as a random function, every one of those draws is uniform and independent of the
data. So nothing about a validation row reaches a voter, not even through the order of the columns.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.forest import MISSING
from oipac_verify.formats.run import Labels, Levels, Points
from oipac_verify.specification.split import blocks, permutation

__all__ = ["Arrangement", "Draws", "View", "arrange"]

Array = NDArray[Any]

_ROUNDS = 6
_MOST_TIES = 2**1000
_MISSING_COLOUR, _LABEL_COLOUR = 2**63, 2**62


class View(NamedTuple):
    """How one feature is seen: numbers times `sign`, or categories in this order."""

    feature: int
    sign: int = 1
    categories: Array | None = None


@dataclass(frozen=True, eq=False)
class Draws:
    """The key that draws the bags, the features in the order used, and the labels' sign.

    By default the features and the labels are taken as they are.
    """

    key: bytes
    views: tuple[View, ...] | None = None
    sign: int = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Arrangement(Draws):
    """The draws, and the rows in the order used.

    `ties` bounds the number of canonical forms that renaming could reach, which is 1 unless the
    table is nearly symmetric; it is None if they are too many to pay for. `repeats` counts the
    validation rows that equal a training row.
    """

    rows: NDArray[np.intp]
    ties: int | None
    repeats: int


def arrange(points: Points, labels: Labels, levels: Levels | None, seed: int) -> Arrangement:
    """The arrangement of a table. The features that have `levels` hold categories.

    >>> x, y = np.array([[3.0], [1], [4], [1], [5], [9]]), np.array([1, -1, 1, 1, -1, 1])
    >>> arrange(x, y, None, 0).key == arrange(-2 * x[::-1], -y[::-1], None, 0).key
    True
    """
    kinds = [names is not None for names in levels or [None] * points.shape[1]]
    features = [_Column.of(cells, text) for cells, text in zip(points.T, kinds, strict=True)]
    label = _Column(np.array([-1, 1]), (labels > 0) * 1, 0, np.full(2, _LABEL_COLOUR, np.uint64))
    _refine([*features, label])
    # The columns go in the order of their colours. A finite class may hold a hypothesis and its
    # negation, whose colours are equal. These go by whether their first value is the first label's.
    ranks = [(column.colour, column.first * label.first > 0) for column in features]
    order = sorted(range(len(features)), key=ranks.__getitem__)
    columns = [*(features[j] for j in order), label]
    # In the canonical form each cell is the rank of its value, and the rows are sorted.
    largest = np.min_scalar_type(max(len(column.values) for column in columns))
    table = np.empty((len(labels), len(columns)), largest.newbyteorder(">"))
    for place, column in enumerate(columns):
        table[:, place] = column.order().argsort()[column.cells]
    words = _words(table)
    rows = words.argsort()
    words = words[rows]
    shape = f"oipac run {seed} {len(labels)} {[column.ordered for column in columns]}\n"
    key = hashlib.sha256(shape.encode() + words.tobytes()).digest()

    shuffled = permutation(key + b"rows", len(rows))
    # Equal rows get the same number, so that repeats can be counted.
    contents = np.append(0, (words[1:] != words[:-1]).cumsum())[shuffled]
    training, validation = blocks(len(rows))
    views = [
        columns[place].view(order[place], kinds[order[place]], key + b"column %d" % place)
        for place in permutation(key + b"columns", len(order)).tolist()
    ]
    return Arrangement(
        key,
        tuple(views),
        label.view(-1, False, key + b"label").sign,
        rows=rows[shuffled],
        ties=_product(_ties(columns, table)),
        repeats=int(np.isin(contents[validation], contents[training]).sum()),
    )


@dataclass(eq=False)
class _Column:
    """A column, in which each cell is a place among the different `values`.

    The first `ordered` values are numbers whose order counts. A column of just two numbers is taken
    as two categories, since 0 and 1 may stand for "no" and "yes". Each value has a colour: a hash
    of the company that it keeps in the table, which no renaming or reordering changes.
    """

    values: Array
    cells: Array
    ordered: int
    colours: Array

    @classmethod
    def of(cls, cells: Array, text: bool) -> "_Column":
        values, places = np.unique(cells, return_inverse=True)
        numbers = int(np.count_nonzero(values == values))
        ordered = 0 if text or numbers == len(values) <= 2 else numbers
        # A number starts with its distance from the nearer end, which negation does not change.
        colours = np.full(len(values), _MISSING_COLOUR if ordered else 0, np.uint64)
        colours[:ordered] = np.minimum(np.arange(1, ordered + 1), np.arange(ordered, 0, -1))
        return cls(values, places.astype(np.min_scalar_type(len(values))), ordered, colours)

    @property
    def colour(self) -> int:
        return int(self.colours.sum())

    @property
    def first(self) -> float:
        """The value that comes first in the canonical order."""
        return float(self.values[self.order()[0]])

    @property
    def tied(self) -> bool:
        """Whether the colours leave the order of the values open."""
        if not self.ordered:
            return len({*self.colours.tolist()}) < len(self.colours)
        numbers = self.colours[: self.ordered]
        return self.ordered > 1 and np.array_equal(numbers, numbers[::-1])

    def order(self) -> Array:
        """Categories go by colour. Numbers go in the direction whose colours are the lesser."""
        if not self.ordered:
            return self.colours.argsort(kind="stable")
        order, numbers = np.arange(len(self.values)), self.colours[: self.ordered]
        first = (numbers != numbers[::-1]).argmax()
        if numbers[first] > numbers[-1 - first]:
            order[: self.ordered] = order[: self.ordered][::-1]
        return order

    def view(self, feature: int, text: bool, key: bytes) -> View:
        """Shuffle the categories, or the two ends of the numbers, which gives their direction."""
        order = self.order()
        if self.ordered:
            order = order[[0, self.ordered - 1]]
        values = self.values[order[permutation(key, len(order))]]
        if text:
            return View(feature, categories=np.nan_to_num(values, nan=MISSING))
        return View(feature, -1 if values[0] > values[-1] else 1)


def _refine(columns: Sequence[_Column]) -> None:
    """Colour refinement: hash each row from its cells, then each value from the rows that hold it.

    Sums do not depend on any order. A collision can only leave a tie, and ties are paid for.
    """
    for _ in range(_ROUNDS):
        rows = np.zeros(len(columns[0].cells), np.uint64)
        for column in columns:
            rows += _mix(column.colours + np.uint64(column.colour))[column.cells]
        rows = _mix(rows)
        for column in columns:
            sums = _mix(column.colours)
            np.add.at(sums, column.cells, rows)
            column.colours = _mix(sums)
        distinct = len({column.colour for column in columns}) == len(columns)
        if distinct and not any(column.tied for column in columns):
            return


def _mix(words: Array) -> Array:
    """The output function of the generator SplitMix64."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words


def _words(table: Array) -> Array:
    """Each row as one string of bytes."""
    table = np.ascontiguousarray(table)
    return table.view(f"S{table.shape[1] * table.itemsize}").ravel()


def _ties(columns: Sequence[_Column], table: Array) -> Iterator[Iterable[int]]:
    """For each tie that the file's own order broke, the sizes of its groups of twins.

    Twins are equal columns, or categories whose rows are otherwise the same. Swapping twins leaves
    the table as it was, so only the order among the groups is a choice.
    """
    by_colour: defaultdict[int, Counter[bytes]] = defaultdict(Counter)
    for place, column in enumerate(columns):
        by_colour[column.colour][table[:, place].tobytes()] += 1
        if column.tied:
            yield from [(1, 1)] if column.ordered else _category_ties(column, table, place)
    yield from (twins.values() for twins in by_colour.values())


def _category_ties(column: _Column, table: Array, place: int) -> Iterator[Iterable[int]]:
    """The same as `_ties`, for the categories of one column that share a colour."""
    _, kinds, counts = np.unique(column.colours, return_inverse=True, return_counts=True)
    tied = counts[kinds] > 1
    rows = tied[column.cells]
    others = table[rows]
    others[:, place] = 0
    contents: dict[int, list[bytes]] = {value: [] for value in np.flatnonzero(tied).tolist()}
    for value, word in zip(column.cells[rows].tolist(), _words(others).tolist(), strict=True):
        contents[value].append(word)
    by_colour: defaultdict[int, Counter[tuple[bytes, ...]]] = defaultdict(Counter)
    for value, words in contents.items():
        by_colour[int(kinds[value])][tuple(sorted(words))] += 1
    return (twins.values() for twins in by_colour.values())


def _product(ties: Iterable[Iterable[int]]) -> int | None:
    """The number of ways to break all the ties, or None if it passes `_MOST_TIES`.

    Each tie gives a multinomial coefficient, which is built up one factor at a time.
    """
    ways = 1
    for tie in ties:
        placed, *others = sorted(tie, reverse=True)
        for twins in others:
            for count in range(1, twins + 1):
                placed += 1
                ways = ways * placed // count
                if ways > _MOST_TIES:
                    return None
    return ways
