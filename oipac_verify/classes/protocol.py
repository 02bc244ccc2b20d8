"""What a hypothesis class provides, and the checks that the built-in ones share."""

from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oipac_verify.errors import InputError, LimitError

__all__ = ["HypothesisClass", "Patterns", "Points", "check_features", "check_size"]

MAX_PATTERNS = 2**22
MAX_TRACE_CELLS = 2**28
"""Patterns times points."""

Points: TypeAlias = NDArray[np.float64]
"""One row for each point and one column for each feature; rows may repeat."""

Patterns: TypeAlias = NDArray[np.bool_]
"""One row for each pattern and one column for each point; True means +1."""


@runtime_checkable
class HypothesisClass(Protocol):
    """Any object with a `name` and a `trace`; there is nothing to inherit.

    More methods are optional. ``vc_bound(n_features) -> int`` is a proved upper bound on the
    class's VC dimension. ``generic_points(n) -> Points`` gives the points to use when only their
    number is asked for. A class can be bagged if ``erm(points, labels)`` gives the parameters of a
    hypothesis with the fewest errors, and ``predict(parameters, points)`` its signs.
    """

    @property
    def name(self) -> str:
        """The name that certificates record."""

    def trace(self, points: Points) -> ArrayLike:
        """Every pattern that a hypothesis takes on the points, in any order, repeats allowed."""


def check_size(name: str, patterns: int, n: int) -> None:
    """Refuse a trace that is too large to list."""
    most = min(MAX_PATTERNS, MAX_TRACE_CELLS // n)
    if patterns > most:
        raise LimitError(
            f"the trace of {name} on {n:,} points is past the limit of {most:,} patterns "
            "for that many points; use fewer rows or a smaller class"
        )


def check_features(name: str, wanted: int, n_features: int) -> None:
    """Refuse points of the wrong dimension."""
    if n_features != wanted:
        raise InputError(
            f"the class {name} takes exactly {wanted} feature{'s' * (wanted > 1)}, not "
            f"{n_features}; choose with --features, or use stumps or rectangles, "
            "which take any number"
        )
