"""The verifier's own votes at one query, for the cube rule and for Gibbs on a listed trace."""

from fractions import Fraction
from math import factorial

import numpy as np

from oipac_verify.classes import HypothesisClass, trace_of
from oipac_verify.formats.run import Labels, Points
from oipac_verify.specification.cube_rule import orientation_of
from oipac_verify.specification.gibbs import GRID, complexity, list_size, weight_table
from oipac_verify.specification.listed import check_list

__all__ = ["cube_vote", "query_score"]


def query_score(
    hypotheses: HypothesisClass, rule: str, points: Points, labels: Labels, query: Points
) -> int:
    """(14) times its denominator, from the 2k − 1 training rows."""
    k = (len(points) + 1) // 2
    if rule == "cube":
        votes = (cube_vote(hypotheses, points[:t], labels[:t], query) for t in range(k, 2 * k))
        return int(sum(votes) * factorial(2 * k))
    trace = trace_of(hypotheses, np.vstack([query, points])).T.copy()
    # Patterns that agree on the query and on the rows so far have one number, and count once.
    numbers, losses, score = trace[0].astype(np.intp), np.zeros(trace.shape[1], np.int32), 0
    for t in range(1, 2 * k):
        numbers = 2 * numbers + trace[t]
        numbers = (np.bincount(numbers) > 0).cumsum().take(numbers) - 1
        losses += trace[t] != (labels[t - 1] > 0)
        if t >= k:
            listed = np.empty(numbers.max() + 1, np.intp)
            listed[numbers] = np.arange(len(numbers))
            size, least = list_size(hypotheses, points.shape[1], t + 1), int(losses.min())
            check_list(hypotheses, len(listed), t + 1, size)
            weights = weight_table(complexity(size), least).take(
                losses[listed] - least, mode="clip"
            )
            plus, total = int(weights[trace[0, listed]].sum()), int(weights.sum())
            score += (2 * GRID * (2 * plus - total) + total) // (2 * total)
    return score


def cube_vote(
    hypotheses: HypothesisClass, points: Points, labels: Labels, query: Points
) -> Fraction:
    """The paper's q(x; S): Algorithm 1's mean prediction over all orders of equal points.

    Complete the query with +1. Each order gives a vertex with as many +1s on each point as the
    sample then has, and a coordinate for the query. The prediction is +1 if that edge leads in.
    """
    rows = [tuple(row) for row in np.vstack([points, query]).tolist()]
    outgoing = orientation_of(hypotheses, np.array(rows)).outgoing
    ordered, signs = sorted(rows), [*labels.tolist(), 1]
    masks = {row: sum(1 << p for p, other in enumerate(ordered) if other == row) for row in rows}
    vertices = np.arange(len(outgoing))
    for row, mask in masks.items():
        ones = sum(sign > 0 for other, sign in zip(rows, signs, strict=True) if other == row)
        vertices = vertices[np.bitwise_count(vertices & mask) == ones]
    places = vertices & masks[rows[-1]]
    inward = int(np.bitwise_count(places & ~outgoing[vertices]).sum())
    return Fraction(2 * inward, int(np.bitwise_count(places).sum())) - 1
