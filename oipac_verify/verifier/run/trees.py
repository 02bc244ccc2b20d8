"""The verifier's own greedy trees: a level of many trees at a time, by sorting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.forest import LEAF, Forest
from oipac_verify.specification.bagging import MAX_DEPTH, MERIT_BITS, PATH_FACTOR, Training, window
from oipac_verify.specification.voters import Columns

__all__ = ["greedy_trees"]

Array = NDArray[Any]

_CODE_BITS = 8
_CODE_MASK = (1 << _CODE_BITS) - 1


def greedy_trees(training: Training, bags: range) -> Forest:
    """The trees of these bags, as docs/run.md defines them.

    Each pair of a tree and a row of its bag is in one of the level's nodes, until it meets a leaf.
    """
    columns, (orders, states) = training.columns, training.starts(bags)
    nodes, rows = np.nonzero(training.weights(bags))
    trees, positive = np.arange(len(bags)), training.labels > 0
    levels: list[tuple[Array, Array, Array]] = []
    while len(trees):
        plus = positive.take(rows)
        counts = np.bincount(2 * nodes + plus, minlength=2 * len(trees)).reshape(-1, 2)
        chosen, cuts = np.full(len(trees), -1), np.zeros(len(trees), np.intp)
        pending = counts.all(axis=1) & (len(levels) < MAX_DEPTH)
        count, firsts = orders.shape[1], (states >> np.uint64(32)).astype(np.intp)
        members = nodes, rows, plus
        for tried in range(0, count, window(count)):
            asked = np.flatnonzero(pending)
            if not len(asked):
                break
            held = np.flatnonzero(pending.take(members[0]))
            members = members[0].take(held), members[1].take(held), members[2].take(held)
            places = (firsts[asked, None] + tried + np.arange(window(count))) % count
            offered = orders[trees[asked, None], places]
            owners = (pending.cumsum() - 1).take(members[0])
            best = _best_splits(columns, offered, counts[asked], owners, *members[1:])
            chosen[asked], cuts[asked] = best
            pending &= chosen < 0
        splits = chosen >= 0
        tests = np.where(splits, columns.tests[chosen], LEAF).astype(np.int32)
        majority = np.where(counts[:, 1] > counts[:, 0], 1.0, -1.0)
        values = np.where(splits, columns.values[columns.starts[:-1][chosen] + cuts], majority)
        levels.append((trees, tests, values))

        held = np.flatnonzero(splits.take(nodes))
        nodes, rows = nodes.take(held), rows.take(held)
        codes, cut = columns.codes.take((chosen * len(positive)).take(nodes) + rows), cuts[nodes]
        right = np.where(columns.categorical[chosen].take(nodes), codes != cut, codes >= cut)
        nodes = (2 * splits.cumsum() - 2).take(nodes) + right
        trees = trees[splits].repeat(2)
        children = states[splits, None] + np.array([1, 2], np.uint64)
        states = children.ravel() * np.uint64(PATH_FACTOR)
    trees, tests, values = map(np.concatenate, zip(*levels, strict=True))
    order = trees.argsort(kind="stable")
    return Forest(np.bincount(trees), tests[order], values[order])


def _best_splits(
    columns: Columns, offered: Array, counts: Array, nodes: Array, rows: Array, plus: Array
) -> tuple[Array, Array]:
    """Each node's best column among those `offered` to it, or −1 if none splits it; and the cut.

    A key packs a node, one of its columns, a row's code there, and the row's label. Once the keys
    are sorted, each run that differs only in labels is a candidate for the left side's last code.
    """
    tried, length = offered.shape[1], columns.codes.shape[1]
    kind = np.uint32 if offered.size < 1 << (31 - _CODE_BITS) else np.uint64
    keys: Array = np.empty((tried, len(rows)), kind)
    base = ((nodes * tried << (_CODE_BITS + 1)) + plus).astype(kind)
    for slot in range(tried):
        keys[slot] = columns.codes.take((offered[:, slot] * length).take(nodes) + rows)
        keys[slot] = base + ((keys[slot] + (slot << _CODE_BITS)) << 1)
    keys = keys.ravel()
    keys.sort()
    ends = np.flatnonzero(np.append((keys[1:] ^ keys[:-1]) > 1, True))
    runs = (keys.take(ends) >> 1).astype(np.intp)
    pairs, codes = runs >> _CODE_BITS, runs & _CODE_MASK
    seen, sums = ends + 1, 2 * (keys & 1).cumsum(dtype=np.int64).take(ends) - ends - 1
    sizes, totals = counts.sum(axis=1).repeat(tried), (counts[:, 1] - counts[:, 0]).repeat(tried)
    left = seen - (sizes.cumsum() - sizes).take(pairs)
    left_sum = sums - (totals.cumsum() - totals).take(pairs)
    categorical = columns.categorical[offered].take(pairs)
    if categorical.any():
        left = np.where(categorical, seen - np.append(0, seen[:-1]), left)
        left_sum = np.where(categorical, sums - np.append(0, sums[:-1]), left_sum)
    right, right_sum = sizes.take(pairs) - left, totals.take(pairs) - left_sum
    merits = (left_sum**2 << MERIT_BITS) // left + (right_sum**2 << MERIT_BITS) // np.maximum(
        right, 1
    )
    merits[(right == 0) | (categorical & (codes == 0))] = -1

    starts = pairs.searchsorted(np.arange(len(offered)) * tried)
    greatest = np.maximum.reduceat(merits, starts)
    reached = np.flatnonzero(merits == greatest.repeat(tried).take(pairs))
    best = reached[reached.searchsorted(starts)]
    middle = (codes[best] + codes.take(best + 1, mode="clip") + 1) // 2
    cuts = np.where(categorical[best], codes[best], middle)
    return np.where(greatest < 0, -1, offered.take(pairs[best])), np.where(greatest < 0, 0, cuts)
