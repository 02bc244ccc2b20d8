"""Scoring queries one at a time, for the rules that need a trace for each."""

import logging
import time
from collections.abc import Callable

import numpy as np

from oipac_verify.classes import HypothesisClass, is_builtin
from oipac_verify.formats.run import Points, Scores
from oipac_verify.runtime.progress import track

__all__ = ["each_query"]

_LONG_SECONDS = 20


def each_query(
    hypotheses: HypothesisClass, points: Points, queries: Points, score: Callable[[Points], int]
) -> Scores:
    """`score` of each query, called once for those that the class cannot tell apart.

    If the first query shows that the rest will take long, an estimate is logged as a warning.
    """
    _, firsts, inverse = np.unique(
        _places(hypotheses, points, queries), axis=0, return_index=True, return_inverse=True
    )
    scores, start = np.zeros(len(firsts), dtype=np.int64), time.process_time()
    with track("scores", len(firsts)) as advance:
        for index, query in enumerate(queries[firsts]):
            scores[index] = score(query)
            advance(1)
            seconds = (time.process_time() - start) * len(firsts)
            if index == 0 and seconds > _LONG_SECONDS:
                logging.getLogger("oipac_verify").warning(
                    f"scoring {len(firsts):,} rows with {hypotheses.name} will take up to about "
                    f"{seconds:,.0f} s, since each needs a trace; stumps and trees are far quicker"
                )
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
