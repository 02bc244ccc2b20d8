"""Hypothesis classes: points in, trace out. They never see a label, and they are trusted."""

from oipac_verify.classes.catalogue import is_builtin, reads_predictions, resolve
from oipac_verify.classes.protocol import HypothesisClass
from oipac_verify.classes.traces import generic_points, trace_of, vc_bound

__all__ = [
    "HypothesisClass",
    "generic_points",
    "is_builtin",
    "reads_predictions",
    "resolve",
    "trace_of",
    "vc_bound",
]
