"""The suffix average (14), a query at a time: the cube rule, and Gibbs on a listed trace."""

from collections.abc import Callable
from math import factorial

import numpy as np

from oipac_verify.classes import HypothesisClass, is_builtin, vc_bound
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.run import RULES, Labels, Points, Scores, block_size
from oipac_verify.runtime.progress import track
from oipac_verify.specification.cube_rule import cube_score
from oipac_verify.specification.gibbs import GRID, list_size
from oipac_verify.specification.listed import listed_votes

__all__ = ["MAX_CUBE_ROWS", "check_run", "denominator", "scores_by_query"]

MAX_CUBE_ROWS = 29
"""The largest cube then has 18 points, and the scores' denominator k·(2k)! fits 64 bits."""


def check_run(hypotheses: HypothesisClass, rule: str, n: int, features: int) -> None:
    """Refuse, before any work, a run that is impossible or past a limit."""
    if not isinstance(rule, str) or rule not in RULES:
        raise InputError(f"the rule is {rule!r:.40}; choose 'gibbs', or 'cube' for the paper's own")
    vc_bound(hypotheses, features)
    if rule == "gibbs":
        list_size(hypotheses, features, 2 * block_size(n))
    elif n > MAX_CUBE_ROWS:
        raise LimitError(
            f"{n:,} rows are past the cube rule's limit of {MAX_CUBE_ROWS}, since it orients a "
            "cube on two thirds of them; use the rule 'gibbs', or fewer rows"
        )


def denominator(rule: str, k: int) -> int:
    """Every value of (14) is a multiple of one over this.

    A vote of the cube rule is a mean over the permutations of at most 2k points.
    """
    return max(1, k * (GRID if rule == "gibbs" else factorial(2 * k)))


def scores_by_query(
    hypotheses: HypothesisClass,
    rule: str,
    points: Points,
    labels: Labels,
    queries: Points,
    check_time: Callable[[], object] = lambda: None,
) -> Scores:
    """(14) times its denominator, from the 2k − 1 training rows. `check_time` may raise."""
    k = (len(points) + 1) // 2
    _, firsts, inverse = np.unique(
        _places(hypotheses, points, queries), axis=0, return_index=True, return_inverse=True
    )
    scores = np.zeros(len(firsts), dtype=np.int64)
    with track("scores", len(firsts)) as advance:
        for index, query in enumerate(queries[firsts]):
            check_time()
            if rule == "gibbs":
                scores[index] = listed_votes(hypotheses, points, labels, query).sum()
            else:
                times = range(k, 2 * k)
                votes = (cube_score(hypotheses, points[:t], labels[:t], query) for t in times)
                scores[index] = int(sum(votes) * factorial(2 * k))
            advance(1)
    return scores[inverse]


def _places(hypotheses: HypothesisClass, points: Points, queries: Points) -> Points:
    """Rows that are equal only for queries with one score.

    A class that only compares values within a feature sees no more than where a query falls among
    the training points.
    """
    family = hypotheses.name.partition(":")[0] if is_builtin(hypotheses) else None
    if family not in ("thresholds", "intervals", "stumps", "rectangles"):
        return queries
    pairs = zip(np.sort(points, axis=0).T, queries.T, strict=True)
    return np.column_stack([x.searchsorted(q) + x.searchsorted(q, "right") for x, q in pairs])
