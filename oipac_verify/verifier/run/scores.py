"""Recomputing the suffix average (14) and the leave-one-out loss, in integers."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, trace_of
from oipac_verify.formats.run import Labels, Points, RunCertificate, Scores
from oipac_verify.specification.gibbs import (
    GRID,
    complexity,
    list_size,
    nearest_vote,
    sum_of_votes,
    weight_table,
)
from oipac_verify.specification.listed import listing
from oipac_verify.specification.split import blocks
from oipac_verify.specification.suffix import each_query
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.run.by_query import cube_vote, query_score
from oipac_verify.verifier.run.cuts import Cuts
from oipac_verify.verifier.run.finite import Finite
from oipac_verify.verifier.run.intervals import Intervals
from oipac_verify.verifier.run.threshold import EXACT

__all__ = ["check_scores", "leave_one_out", "suffix_scores"]

Array = NDArray[Any]


class _Family(Protocol):
    """A class, with training rows and queries."""

    def least(self, t: int) -> int:
        """The fewest mistakes of a hypothesis on the first t rows."""

    def tally(self, t: int, table: Array) -> tuple[Array, Array]:
        """For each query, the weight of the listed patterns that are +1 there, and of them all.

        A pattern with `least(t)` + j mistakes on t rows weighs `table[j]`; the table ends in 0.
        """

    def votes(self, times: range, complexity: int) -> Scores:
        """Each query's votes after t rows, summed over `times`."""


_FAMILIES: dict[str, Callable[[Points, Labels, Points], _Family]] = {
    "thresholds": partial(Cuts, signs=(1,)),
    "stumps": partial(Cuts, signs=(1, -1)),
    "intervals": Intervals,
    "finite": Finite,
}


def check_scores(
    run: RunCertificate, hypotheses: HypothesisClass, check_time: Callable[[], object]
) -> Check:
    """Every validation score is (14), bit for bit."""
    training, validation = blocks(run.n)
    rows = run.inputs[training], run.signs[training]
    scores = suffix_scores(hypotheses, run.rule, *rows, run.inputs[validation], check_time)
    stored = np.asarray(run.scores, np.int64)
    wrong = np.flatnonzero(scores != stored)
    if not len(wrong):
        detail = f"all {run.k:,} validation scores equal the suffix average (14)"
        return Check("scores", Status.HOLDS, detail, EXACT)
    first = int(wrong[0])
    witness = {
        "validation_row": first + 1,
        "stored": int(stored[first]),
        "recomputed": int(scores[first]),
    }
    detail = f"{len(wrong):,} of {run.k:,} validation scores differ from the suffix average (14)"
    return Check("scores", Status.REFUTED, detail, EXACT, witness=witness)


def suffix_scores(
    hypotheses: HypothesisClass,
    rule: str,
    points: Points,
    labels: Labels,
    queries: Points,
    check_time: Callable[[], object] = lambda: None,
) -> Scores:
    """(14) times its denominator, from 2k − 1 rows. `check_time` raises to stop the work."""
    if rule == "cube" or hypotheses.name not in _FAMILIES:

        def score(query: Points) -> int:
            check_time()
            return query_score(hypotheses, rule, points, labels, query)

        return each_query(hypotheses, points, queries, score)
    family = _FAMILIES[hypotheses.name](points, labels, queries)

    def votes(times: range, complexity: int) -> Scores:
        check_time()
        return family.votes(times, complexity)

    return sum_of_votes(hypotheses, points, votes)


def leave_one_out(
    hypotheses: HypothesisClass, rule: str, points: Points, labels: Labels
) -> tuple[Fraction, int]:
    """The sum of |q(x_i; S⁻ⁱ) − y_i| / 2 over a sample S, and ρ, the best hypothesis's mistakes."""
    m = len(points)
    if rule == "cube":
        votes = (
            cube_vote(hypotheses, np.delete(points, i, axis=0), np.delete(labels, i), points[i])
            for i in range(m)
        )
        loss = sum((abs(q - y) for q, y in zip(votes, labels.tolist(), strict=True)), Fraction(0))
        return loss / 2, int((trace_of(hypotheses, points) != (labels > 0)).sum(axis=1).min())
    if hypotheses.name in _FAMILIES:
        family = _FAMILIES[hypotheses.name](points, labels, points)
    else:
        patterns = listing(hypotheses, points).T
        family = Finite(patterns, labels, patterns)
    rho, k = family.least(m), complexity(list_size(hypotheses, points.shape[1], m))

    def weights(table: Array) -> tuple[Array, Array]:
        """Of the patterns that are right at each point, and of those that are wrong."""
        plus, total = family.tally(m, table)
        return np.where(labels > 0, plus, total - plus), np.where(labels > 0, total - plus, plus)

    # Hiding a label takes one mistake from each pattern that is wrong there. So the least falls
    # from ρ to ρ − 1 exactly where some best pattern is wrong.
    falls = weights(np.array([1, 0]))[1] > 0
    level, lower = weight_table(k, rho), weight_table(k, max(rho - 1, 0))
    right = np.where(falls, weights(lower[1:])[0], weights(level)[0])
    wrong = np.where(falls, weights(lower)[1], weights(np.append(0, level))[1])
    agreement = labels * nearest_vote(labels * (right - wrong), right + wrong)
    return Fraction(m * GRID - int(agreement.sum()), 2 * GRID), rho
