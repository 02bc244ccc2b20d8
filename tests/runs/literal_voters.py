"""The voters exactly as docs/run.md defines them, one row and one candidate at a time."""

import math
from itertools import combinations_with_replacement, pairwise

LEAF = -1


def goes_right(test, value, point):
    feature, kind = divmod(int(test), 3)
    cell = point[feature]
    if kind == 2:
        return (-1 if math.isnan(cell) else cell) != value
    return cell >= value if kind == 0 else cell <= value


def trees_of(forest):
    nodes = list(zip(forest.tests.tolist(), forest.values.tolist(), strict=True))
    return [
        nodes[root : root + size] for root, size in zip(forest.roots, forest.sizes, strict=True)
    ]


def vote(tree, point):
    node = 0
    while tree[node][0] != LEAF:
        earlier = sum(test != LEAF for test, _ in tree[:node])
        node = 2 * earlier + 1 + goes_right(*tree[node], point)
    return int(tree[node][1])


def erm(name, columns, weights):
    """The first of the class's hypotheses, in the order of the tie rule, with the fewest errors."""
    bag = [i for i, weight in enumerate(weights) if weight]
    return min(
        _hypotheses(name, columns, bag),
        key=lambda tree: sum(vote(tree, columns.points[i]) != weights[i] for i in bag),
    )


def _hypotheses(name, columns, bag):
    held = [sorted({int(codes[i]) for i in bag} - {0}) for codes in columns.codes]
    if name == "finite":
        yield from ([(test, 1), (LEAF, -1), (LEAF, 1)] for test in columns.tests)
    elif name == "stumps":
        yield from ([(LEAF, -1)], [(LEAF, 1)])
        for column, codes in enumerate(held):
            for code in codes:
                for sign in (1, -1):
                    yield [columns.node(column, code), (LEAF, -sign), (LEAF, sign)]
    else:
        changes = 1 if name == "thresholds" else 2 * int(name.partition(":")[2] or 1)
        places = combinations_with_replacement(range(len(held[0]) + 1), changes)
        for chosen in sorted(places, reverse=True):
            signs = [-((-1) ** sum(t <= i for t in chosen)) for i in range(len(held[0]))] or [-1]
            tree = []
            for i in range(1, len(signs)):
                if signs[i] != signs[i - 1]:
                    tree += [columns.node(0, held[0][i]), (LEAF, signs[i - 1])]
            yield [*tree, (LEAF, signs[-1])]


def greedy_tree(columns, weights, order, state, most_depth=64):
    tree, queue = [], [([i for i, weight in enumerate(weights) if weight], int(state), 0)]
    for rows, state, depth in queue:
        total, tried, found = sum(int(weights[i]) for i in rows), math.isqrt(len(order)), []
        for offset in range(0, len(order), tried):
            if not found and abs(total) < len(rows) and depth < most_depth:
                offered = (order[((state >> 32) + offset + j) % len(order)] for j in range(tried))
                found = [split for column in offered for split in _splits(columns, column, rows)]
        if not found:
            tree.append((LEAF, 1 if total > 0 else -1))
            continue
        node, sides = max(
            found,
            key=lambda split: sum(
                1024 * sum(int(weights[i]) for i in side) ** 2 // len(side) for side in split[1]
            ),
        )
        tree.append(node)
        for step, side in enumerate(sides, 1):
            queue.append((side, (state + step) * 6364136223846793005 % 2**64, depth + 1))
    return tree


def _splits(columns, column, rows):
    held = sorted({int(columns.codes[column, i]) for i in rows})
    cuts = [(low + high + 1) // 2 for low, high in pairwise(held)]
    if columns.tests[column] % 3 == 2:
        cuts = [code for code in held if code and len(held) > 1]
    for cut in cuts:
        node = columns.node(column, cut)
        right = [i for i in rows if goes_right(*node, columns.points[i])]
        yield node, ([i for i in rows if i not in right], right)
