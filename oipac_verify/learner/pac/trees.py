"""Greedy trees, as docs/run.md defines them: compiled loops that grow them and that vote."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.forest import AT_LEAST, LEAF, MISSING, OTHER_THAN, Forest
from oipac_verify.formats.run import Points, Scores
from oipac_verify.learner.compiled import compiled
from oipac_verify.runtime.threads import cores, in_threads
from oipac_verify.specification.bagging import MAX_DEPTH, MERIT_BITS, PATH_FACTOR, Training, window
from oipac_verify.specification.voters import COARSE_CODES

__all__ = ["compiled_votes", "greedy_trees"]

Array = NDArray[Any]

_FEW_CODES = 16
"""Up to here, sorting the codes that a node holds is quicker than scanning them all."""

_FEWEST_ROWS, _MOST_ROWS = 512, 16384
"""The rows that one thread votes on at a time."""


def greedy_trees(training: Training, bags: range) -> Forest:
    """The trees of these bags. Each costs about √columns · rows · depth steps."""
    columns, grow = training.columns, compiled(_grow)
    categorical, tried = columns.categorical, window(len(columns.tests))
    trees = []
    for weights, order, state in zip(training.weights(bags), *training.starts(bags), strict=True):
        rows = np.flatnonzero(weights).astype(np.uint32)
        nodes = np.full((2 * len(rows) + 1, 2), LEAF - 1, np.int32)
        grow(columns.codes, categorical, training.labels, rows, order, tried, state, nodes)
        trees.append(nodes[nodes[:, 0] >= LEAF])
    chosen, cuts = np.concatenate(trees).T
    splits = chosen != LEAF
    values = np.where(splits, columns.values.take(columns.starts[chosen] + cuts, mode="clip"), cuts)
    tests = np.where(splits, columns.tests[chosen], LEAF).astype(np.int32)
    return Forest(np.array([len(tree) for tree in trees]), tests, values)


def _grow(
    codes: Array,
    categorical: Array,
    labels: Array,
    rows: Array,
    order: Array,
    tried: int,
    state: np.uint64,
    nodes: Array,
) -> None:
    """Write each node's column and cut, or −1 and its vote.

    A node owns a stretch of `rows`. Its entry in `spans` has the start and the end of that stretch,
    the sum of its labels, and its depth.
    """
    spans, states = np.zeros((len(nodes), 4), np.int64), np.empty(len(nodes), np.uint64)
    spans[0, 1], states[0] = len(rows), state
    for row in rows:
        spans[0, 2] += labels[row]
    # One addition counts a row and its label: the low half has the rows, the high half their sum.
    tally, present = np.zeros(COARSE_CODES + 1, np.int64), np.empty(COARSE_CODES + 2, np.uint8)
    spare, node, made = np.empty_like(rows), 0, 1
    while node < made:
        start, stop, total, depth = spans[node, 0], spans[node, 1], spans[node, 2], spans[node, 3]
        size, members = stop - start, rows[start:stop]
        best, chosen, cut, chosen_sum = -1, LEAF, 1 if total > 0 else -1, 0
        first, offset = int(states[node] >> np.uint64(32)) % len(order), 0
        mixed = abs(total) < size and depth < MAX_DEPTH
        # Try whole windows of `tried` columns, until one holds a split or no column is left.
        while mixed and (offset % tried or (best < 0 and offset < len(order))):
            column = order[(first + offset) % len(order)]
            cells, count = codes[column], 0
            offset += 1
            for row in members:
                code = cells[row]
                present[count] = code
                count += tally[code] == 0
                tally[code] += (np.int64(labels[row]) << 32) + 1
            if count > _FEW_CODES:
                count = 0
                for code in range(COARSE_CODES + 1):
                    present[count] = code
                    count += tally[code] != 0
            else:
                for i in range(1, count):
                    code = present[i]
                    while i and present[i - 1] > code:
                        present[i] = present[i - 1]
                        i -= 1
                    present[i] = code
            alone, packed = categorical[column], 0
            for i in range(count):
                code = present[i]
                packed = tally[code] + (0 if alone else packed)
                tally[code] = 0
                left, left_sum = packed & 0xFFFFFFFF, packed >> 32
                if left < size and (code > 0 or not alone):
                    right_sum = total - left_sum
                    merit = (left_sum * left_sum << MERIT_BITS) // left
                    merit += (right_sum * right_sum << MERIT_BITS) // (size - left)
                    if merit > best:
                        best, chosen, chosen_sum = merit, column, left_sum
                        cut = int(code) if alone else (int(code) + int(present[i + 1]) + 1) // 2
        nodes[node, 0], nodes[node, 1] = chosen, cut
        if chosen != LEAF:
            cells, alone, kept, moved = codes[chosen], categorical[chosen], 0, 0
            for row in members:
                right = cells[row] != cut if alone else cells[row] >= cut
                members[kept] = spare[moved] = row
                kept += not right
                moved += right
            for i in range(moved):
                members[kept + i] = spare[i]
            for side in range(2):
                spans[made, 0] = start + kept if side else start
                spans[made, 1] = stop if side else start + kept
                spans[made, 2] = total - chosen_sum if side else chosen_sum
                spans[made, 3] = depth + 1
                states[made] = (states[node] + np.uint64(side + 1)) * np.uint64(PATH_FACTOR)
                made += 1
        node += 1


def compiled_votes(forest: Forest, points: Points) -> Scores:
    """The sum of the voters' ±1 at each point, on all cores."""
    follow, scores = compiled(_follow), np.zeros(len(points), np.int64)
    nodes = (np.require(forest.tests, np.int32, "W"), np.require(forest.values, None, "W"))
    arrays = forest.roots, *nodes, forest.children
    step = min(max(-(-len(points) // cores()), _FEWEST_ROWS), _MOST_ROWS)

    def vote(first: int) -> None:
        columns = np.array(points[first : first + step].T, np.float64, order="C")
        follow(columns, *arrays, scores[first : first + step])

    list((in_threads if len(points) > step else map)(vote, range(0, len(points), step)))
    return scores


def _follow(
    columns: Array, roots: Array, tests: Array, values: Array, children: Array, scores: Array
) -> None:
    """Hand each node all the rows that reach it, so that its test is one loop with no branches."""
    rows, spare = np.empty(len(scores), np.uint32), np.empty(len(scores), np.uint32)
    waiting = np.empty((len(scores), 3), np.int64)  # Each entry holds at least one row.
    for root in roots:
        for row in range(len(rows)):
            rows[row] = row
        waiting[0, 0], waiting[0, 1], waiting[0, 2], count = root, 0, len(rows), 1
        while count:
            count -= 1
            node, start, stop = waiting[count, 0], waiting[count, 1], waiting[count, 2]
            members, value = rows[start:stop], values[node]
            if tests[node] == LEAF:
                for row in members:
                    scores[row] += int(value)
                continue
            cells, kind = columns[tests[node] // 3], tests[node] % 3
            kept, moved = np.uint64(0), np.uint64(0)
            for row in members:
                cell = cells[row]
                if kind == OTHER_THAN:
                    right = cell == cell if value == MISSING else cell != value
                else:
                    right = cell >= value if kind == AT_LEAST else cell <= value
                members[kept] = spare[moved] = row
                kept += np.uint64(not right)
                moved += np.uint64(right)
            middle = start + np.int64(kept)
            for i in range(moved):
                members[kept + np.uint64(i)] = spare[i]
            for side, first, last in ((0, start, middle), (1, middle, stop)):
                if first < last:
                    waiting[count, 0] = children[node] + side
                    waiting[count, 1], waiting[count, 2] = first, last
                    count += 1
