"""The orientation that the paper's rule predicts from."""

import numpy as np

from oipac_verify.classes import HypothesisClass, trace_of
from oipac_verify.classes.vertices import to_vertices
from oipac_verify.formats.run import Points
from oipac_verify.specification.orientation import Canonical, canonical_orientation

__all__ = ["orientation_of"]


def orientation_of(hypotheses: HypothesisClass, points: Points) -> Canonical:
    """The orientation on these points, sorted by their first feature, then their second, ..."""
    trace = trace_of(hypotheses, points[np.lexsort(points.T[::-1])])
    return canonical_orientation(tuple(to_vertices(trace).tolist()), len(points))
