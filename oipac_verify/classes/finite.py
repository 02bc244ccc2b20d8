"""A finite class, given by what each of its hypotheses predicts."""

from dataclasses import dataclass

import numpy as np

from oipac_verify.classes.protocol import Patterns, Points
from oipac_verify.errors import InputError

__all__ = ["Finite"]


@dataclass(frozen=True)
class Finite:
    """Hypothesis j is +1 exactly where feature j is 1."""

    name = "finite"

    def trace(self, points: Points) -> Patterns:
        positive: Patterns = points == 1
        if not ((positive | (points == -1)).all() or (positive | (points == 0)).all()):
            raise InputError(
                "the class finite takes predictions as features: all ±1, or all 0 or 1"
            )
        return np.ascontiguousarray(positive.T)

    def vc_bound(self, n_features: int) -> int:
        # Shattering d points takes 2^d hypotheses.
        return n_features.bit_length() - 1
