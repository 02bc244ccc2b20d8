"""The list of patterns that the Gibbs rule weighs."""

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, trace_of
from oipac_verify.errors import InputError
from oipac_verify.formats.run import Points
from oipac_verify.specification.gibbs import list_size

__all__ = ["check_list", "listing"]


def listing(hypotheses: HypothesisClass, points: Points) -> NDArray[np.bool_]:
    """The patterns that the rule weighs, one a row; see `list_size` for the repeats."""
    m, features = points.shape
    if hypotheses.name == "finite":
        return points.T > 0
    if hypotheses.name == "stumps":
        rising = np.vstack([trace_of("thresholds", column[:, None]) for column in points.T])
        return np.vstack([rising, ~rising])
    trace = trace_of(hypotheses, points)
    check_list(hypotheses, len(trace), m, list_size(hypotheses, features, m))
    return trace


def check_list(hypotheses: HypothesisClass, patterns: int, m: int, size: int) -> None:
    """Refuse a class whose trace is longer than its stated VC dimension allows."""
    if patterns > size:
        raise InputError(
            f"the class {hypotheses.name!r} has {patterns:,} patterns on {m} points, but its "
            f"stated VC dimension allows at most {size:,}"
        )
