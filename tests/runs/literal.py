"""A run exactly as docs/run.md defines it, with no regard for speed.

The learner and the verifier share `oipac_verify.specification`, so nothing here comes from there.
"""

import hashlib
import math
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import count, permutations, product

import numpy as np

from oipac_verify.classes import trace_of

GRID = 2**15
VC_PER_FEATURE = {"intervals:2": 4, "rectangles": 2, "halfplanes": Fraction(3, 2)}
"""The VC dimension of each listed class that the tests use, over its number of features."""


def shuffle(n, seed):
    stream = hashlib.shake_256(f"oipac shuffle {seed}".encode()).digest(8 * n)
    return sorted(range(n), key=lambda i: int.from_bytes(stream[8 * i : 8 * i + 8], "little"))


def listing(name, points):
    """The Gibbs rule's patterns, one a row."""
    if name == "finite":
        return points.T > 0
    if name in VC_PER_FEATURE:
        return trace_of(name, points)
    rising = np.array([x >= cut for x in points.T for cut in {*x, math.inf}])
    if name == "intervals":
        between = (rising[:, None] & ~rising).reshape(-1, len(points))
        return np.vstack([between[between.any(axis=1)], np.zeros(len(points), bool)])
    return rising if name == "thresholds" else np.vstack([rising, ~rising])


def list_size(name, features, m):
    if name in VC_PER_FEATURE:
        d = int(VC_PER_FEATURE[name] * features)
        return min(sum(math.comb(m, i) for i in range(d + 1)), 2**22)
    sizes = {"thresholds": m + 1, "intervals": m * (m + 1) // 2 + 1, "finite": features}
    return sizes.get(name, 2 * features * (m + 1))


def complexity(size):
    return max(1, math.ceil(Decimal(size).ln()))


@cache
def weights(k, least):
    """Up to the first zero."""
    with localcontext(prec=60):
        ratio = math.floor(2**64 * (-(Decimal(k) / (k + least)).sqrt()).exp())
    values = [2**64]
    while values[-1] >= 2**32:
        values.append(values[-1] * ratio // 2**64)
    return np.array([value // 2**32 for value in values])


def gibbs_vote(name, points, labels, query):
    patterns = listing(name, np.vstack([points, query]))
    losses = (patterns[:, :-1] != (labels > 0)).sum(axis=1)
    least = int(losses.min())
    table = weights(complexity(list_size(name, points.shape[1], len(points) + 1)), least)
    masses = table[np.minimum(losses - least, len(table) - 1)]
    mean = Fraction(int(np.where(patterns[:, -1], masses, -masses).sum()), int(masses.sum()))
    return Fraction(math.floor(GRID * mean + Fraction(1, 2)), GRID)


@cache
def orientation(trace, n):
    """For each vertex, the set of directions in which it is the tail; then c and b."""
    rho = [min((v ^ f).bit_count() for f in trace) for v in range(2**n)]
    b = next(b for b in count() if _relieved(rho, n, [n if r else b for r in rho]))
    for c in sorted({Fraction(j * j, r) for j in range(n + 1) for r in range(1, n + 1)}):
        if out := _relieved(rho, n, [r + math.isqrt(math.floor(c * r)) + b for r in rho]):
            return out, c, b
    raise AssertionError("the last capacities allow anything")


def _relieved(rho, n, capacity):
    def is_tail(v, p):
        return rho[v] > rho[v ^ 1 << p] or (
            rho[v] == rho[v ^ 1 << p] and v.bit_count() % 2 == p % 2
        )

    cube = range(2**n)
    out = [{p for p in range(n) if is_tail(v, p)} for v in cube]
    while over := {v for v in cube if len(out[v]) > capacity[v]}:
        layers = [{v for v in cube if len(out[v]) < capacity[v]}]
        far = set(cube) - layers[0]
        while layer := {v for v in far if any(v ^ 1 << p in layers[-1] for p in out[v])}:
            layers.append(layer)
            far -= layer
        if over & far:
            return None
        for level, p in product(range(len(layers) - 1, 0, -1), range(n)):
            for v in layers[level]:
                if len(out[v]) > capacity[v] and p in out[v] and v ^ 1 << p in layers[level - 1]:
                    out[v].remove(p)
                    out[v ^ 1 << p].add(p)
    return out


def cube_vote(name, points, labels, query):
    """Algorithm 1 on every permutation; a sequence is oriented by sorting it, ties in order."""
    everything, m = np.vstack([points, query]).tolist(), len(points) + 1
    patterns = listing(name, np.array(sorted(everything)))
    out, _, _ = orientation(frozenset((patterns @ 2 ** np.arange(m)).tolist()), m)
    total = 0
    for permutation in permutations(range(m)):
        order = sorted(permutation, key=everything.__getitem__)
        vertex = sum(1 << p for p, i in enumerate(order) if i < m - 1 and labels[i] > 0)
        total += 1 if order.index(m - 1) in out[vertex] else -1
    return Fraction(total, math.factorial(m))


def best_threshold(scores, labels):
    """The threshold, or None for −1 everywhere, and its errors."""

    def errors(u):
        return sum((s >= u) != (y > 0) for s, y in zip(scores, labels, strict=True))

    best = min([*scores, math.inf], key=lambda u: (errors(u), abs(u), u))
    return None if best == math.inf else best, int(errors(best))


def best_vote_threshold(scores, labels, bags):
    """The same for sums of votes."""
    errors, _, u = min(
        (sum((s >= u) != (y > 0) for s, y in zip(scores, labels, strict=True)), abs(u - 1), u)
        for u in range(-bags, bags + 3, 2)
    )
    return None if u > bags or not len(scores) else u, int(errors)


def threshold_charge(k, bags, threshold):
    """The threshold's share of δ, and the risk that is added."""
    groups = 16 * math.isqrt(k)
    if not bags or bags > 2 * groups:
        return Fraction(1, groups), Fraction(1, groups)
    weights = {
        u: 2**20 * bags**2 // (bags**2 + 16 * (u - 1) ** 2) for u in range(-bags, bags + 3, 2)
    }
    return Fraction(weights[bags + 2 if threshold is None else threshold], sum(weights.values())), 0


VOTES = {"gibbs": gibbs_vote, "cube": cube_vote}


def suffix_average(hypotheses, rule, points, labels, query):
    k = (len(points) + 1) // 2
    return sum(VOTES[rule](hypotheses, points[:t], labels[:t], query) for t in range(k, 2 * k)) / k


def leave_one_out_loss(hypotheses, rule, points, labels):
    return sum(
        abs(VOTES[rule](hypotheses, np.delete(points, i, 0), np.delete(labels, i), x) - int(y)) / 2
        for i, (x, y) in enumerate(zip(points, labels, strict=True))
    )


FEATURES = {"thresholds": 1, "intervals": 1, "intervals:2": 1, "stumps": 3, "finite": 11}


def sample(hypotheses, n, seed, *, values=8, noise=0.2):
    """Points on a grid of `values`, so that they repeat, with noisy labels from the class."""
    rng = np.random.default_rng(seed)
    points = rng.integers(values, size=(n, FEATURES.get(hypotheses, 2))).astype(float)
    x = points[:, 0] / values
    labels = np.where((x > 0.3) & ((x < 0.7) | ("intervals" not in hypotheses)), 1, -1)
    if hypotheses == "finite":
        flips = rng.random(points.shape) < np.linspace(0, 0.9, points.shape[1])
        points = np.where(flips, -labels[:, None], labels[:, None]).astype(np.int8)
    return points, np.where(rng.random(n) < noise, -labels, labels).astype(np.int8)
