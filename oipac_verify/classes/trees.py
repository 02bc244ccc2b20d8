"""Greedy decision trees, which are voters for the learner and have no trace to list."""

from dataclasses import dataclass

from oipac_verify.classes.protocol import Patterns, Points
from oipac_verify.errors import InputError

__all__ = ["Trees"]


@dataclass(frozen=True)
class Trees:
    """Trees of any size. They shatter every set of distinct points, so they have no VC bound."""

    name = "trees"

    def trace(self, points: Points) -> Patterns:
        raise InputError(
            "trees can take every labeling, so they serve only for fitting, with the rule "
            "'bagging'; choose another class, such as stumps"
        )
