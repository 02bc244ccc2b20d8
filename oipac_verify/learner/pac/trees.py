"""Greedy trees, as docs/run.md defines them: compiled loops that grow them and that vote."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.forest import LEAF, Forest
from oipac_verify.formats.run import Points, Scores
from oipac_verify.learner.compiled import compiled
from oipac_verify.runtime.threads import cores, in_threads
from oipac_verify.specification.bagging import MAX_DEPTH, MERIT_BITS, PATH_FACTOR, Training, window
from oipac_verify.specification.voters import COARSE_CODES, Routes

__all__ = ["compiled_votes", "greedy_trees", "walk_of"]

Array = NDArray[Any]

_FEW_CODES = 16
"""Up to here, sorting the codes that a node holds is quicker than scanning them all."""

_FEWEST_ROWS, _MOST_ROWS = 256, 4096
"""The rows that one thread votes on at a time."""

_NODE = np.dtype(
    [("low", "f8"), ("high", "f8"), ("feature", "u4"), ("inside", "u4"), ("outside", "u4")],
    align=True,
)


def greedy_trees(training: Training, bags: range) -> Forest:
    """The trees of these bags. Each costs about √columns · rows · depth steps."""
    columns, grow = training.columns, compiled(_grow)
    categorical, tried = columns.categorical, window(len(columns.tests))
    trees = []
    for weights, order, state in zip(training.weights(bags), *training.draws(bags), strict=True):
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
    """Write each node's column and cut, or −1 and its vote. A node owns a stretch of `rows`."""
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
                    merit = (left_sum * left_sum << MERIT_BITS) // left
                    merit += ((total - left_sum) * (total - left_sum) << MERIT_BITS) // (
                        size - left
                    )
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


def walk_of(forest: Forest) -> tuple[Array, Array]:
    """The roots, and each node as one record, so that a step reads one line of the cache.

    A leaf has its vote as `low`. A child's top bit says that it is a leaf.
    """
    routes, nodes = Routes.of(forest), np.empty(len(forest.tests), _NODE)
    leaves = routes.features < 0
    marked = np.arange(len(leaves), dtype=np.uint32) | leaves.astype(np.uint32) << 31
    nodes["low"], nodes["high"] = np.where(leaves, forest.values, routes.low), routes.high
    nodes["feature"] = routes.features
    nodes["inside"] = marked.take(routes.inside, mode="clip")
    nodes["outside"] = marked.take(routes.outside, mode="clip")
    return marked[forest.roots], nodes


def compiled_votes(walk: tuple[Array, Array], points: Points) -> Scores:
    """The sum of the voters' ±1 at each point, on all cores."""
    points, follow = np.require(points, np.float64, ["C", "W"]), compiled(_follow)
    scores = np.zeros(len(points), np.int64)
    step = min(max(-(-len(points) // cores()), _FEWEST_ROWS), _MOST_ROWS)

    def vote(first: int) -> None:
        follow(points[first : first + step], *walk, scores[first : first + step])

    list((in_threads if len(points) > step else map)(vote, range(0, len(points), step)))
    return scores


def _follow(points: Array, roots: Array, nodes: Array, scores: Array) -> None:
    """All rows step down a tree together, without branching, so the processor overlaps them."""
    places, moving = np.empty(len(points), np.uint32), np.empty(len(points), np.uint32)
    for root in roots:
        count = 0 if root >> 31 else len(points)
        for row in range(len(points)):
            places[row], moving[row] = root, row
        while count:
            left = 0
            for i in range(count):
                point = moving[i]
                node = nodes[places[point]]
                cell = points[point, node["feature"]]
                within = (node["low"] <= cell) & (cell <= node["high"])
                inside, outside = np.int64(node["inside"]), np.int64(node["outside"])
                child = outside + within * (inside - outside)
                places[point], moving[np.uint32(left)] = child, point
                left += 1 - (child >> 31)
            count = left
        for row in range(len(points)):
            scores[row] += int(nodes[np.uint32(places[row] & 0x7FFFFFFF)]["low"])
