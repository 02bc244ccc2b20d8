"""The two rules exactly as they are defined, with no regard for speed."""

import math
from fractions import Fraction
from itertools import permutations

import numpy as np

from oipac_verify.classes import resolve
from oipac_verify.specification.cube_rule import orientation_of
from oipac_verify.specification.gibbs import GRID, complexity, list_size, weight_table
from oipac_verify.specification.listed import listing


def gibbs_vote(hypotheses, points, labels, query):
    hypotheses = resolve(hypotheses)
    patterns = listing(hypotheses, np.vstack([points, query]))
    losses = (patterns[:, :-1] != (labels > 0)).sum(axis=1)
    k = complexity(list_size(hypotheses, points.shape[1], len(points) + 1))
    table = weight_table(k, int(losses.min()))
    weights = table[np.minimum(losses - losses.min(), len(table) - 1)]
    margin = sum(np.where(patterns[:, -1], weights, -weights).tolist())
    return Fraction(
        math.floor(Fraction(GRID * margin, sum(weights.tolist())) + Fraction(1, 2)), GRID
    )


def cube_vote(hypotheses, points, labels, query):
    """Algorithm 1 on every permutation; a sequence is oriented by sorting it, ties in order."""
    everything, m = np.vstack([points, query]), len(points) + 1
    outgoing = orientation_of(resolve(hypotheses), everything).outgoing
    total = 0
    for permutation in permutations(range(m)):
        order = sorted(permutation, key=lambda i: everything[i].tolist())
        vertex = sum(1 << p for p, i in enumerate(order) if i < m - 1 and labels[i] > 0)
        total += 1 if outgoing[vertex] >> order.index(m - 1) & 1 else -1
    return Fraction(total, math.factorial(m))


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
