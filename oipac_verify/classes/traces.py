"""Asking any class, built in or not, for its trace, its VC bound or points to try."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from oipac_verify.classes.catalogue import is_builtin, resolve
from oipac_verify.classes.cuts import distinct
from oipac_verify.classes.protocol import HypothesisClass, Patterns, Points, check_size
from oipac_verify.classes.vertices import MAX_VERTEX_BITS, from_vertices, to_vertices
from oipac_verify.errors import InputError, LimitError

__all__ = ["generic_points", "trace_of", "vc_bound"]

MAX_GENERIC_POINTS = 10**6


def trace_of(hypotheses: str | HypothesisClass, points: ArrayLike) -> Patterns:
    """The distinct patterns of a class on the points, in increasing order of their vertices.

    `points` has a row for each point, or is a list of numbers for one feature. The cost is about
    the size of the result. Raises InputError if the points do not suit the class or a user's
    class returns something other than patterns, and LimitError if the trace is too large.

    >>> trace_of("thresholds", [0.5, 2, 2]).astype(int).tolist()
    [[0, 0, 0], [0, 1, 1], [1, 1, 1]]
    """
    found, matrix = resolve(hypotheses), _checked_points(points)
    if is_builtin(found):
        return _distinct_patterns(np.asarray(found.trace(matrix)))
    patterns = _checked_patterns(found.name, found.trace(matrix.copy()), len(matrix))
    _check_repeated_points(found.name, patterns, matrix)
    return _distinct_patterns(patterns)


def vc_bound(hypotheses: str | HypothesisClass, n_features: int) -> int | None:
    """An upper bound on the class's VC dimension, or None if a user's class states none.

    Raises InputError if the class cannot take this many features.

    >>> vc_bound("intervals:3", 1), vc_bound("stumps", 10), vc_bound("finite", 1000)
    (6, 6, 9)
    """
    found = resolve(hypotheses)
    if n_features < 1:
        raise InputError(f"the class {found.name} needs at least one feature")
    if not hasattr(found, "vc_bound"):
        return None
    bound = found.vc_bound(int(n_features)) if callable(found.vc_bound) else found.vc_bound
    if isinstance(bound, bool) or not isinstance(bound, Integral) or int(bound) < 0:
        raise InputError(f"the vc_bound of {found.name} is {bound!r}; it must be an integer ≥ 0")
    return int(bound)


def generic_points(hypotheses: str | HypothesisClass, n: int) -> Points:
    """A fixed choice of n points in general position: 1, …, n unless the class has its own.

    >>> generic_points("halfplanes", 3).tolist()
    [[1.0, 1.0], [2.0, 4.0], [3.0, 9.0]]
    """
    found = resolve(hypotheses)
    if found.name == "finite":
        raise InputError("the class finite has no points of its own; give a table of predictions")
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 1:
        raise InputError(f"the number of points is {n!r}; give a whole number from 1")
    if n > MAX_GENERIC_POINTS:
        raise LimitError(f"{n:,} points are past the limit of {MAX_GENERIC_POINTS:,}")
    own = getattr(found, "generic_points", None)
    points = _checked_points(own(n) if own else np.arange(1, n + 1))
    if len(points) != n:
        raise InputError(f"generic_points of {found.name} gave {len(points)} points, not {n}")
    return points


def _checked_points(points: ArrayLike) -> Points:
    try:
        given = np.asarray(points)
        matrix = given.astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError("the points must be real numbers, in rows of one length") from error
    if matrix.ndim not in (1, 2) or not matrix.size:
        raise InputError(f"the points have shape {matrix.shape}; give one row for each point")
    if not np.isfinite(matrix).all():
        raise InputError("the points must be finite numbers")
    if given.itemsize > 4 and given.dtype != np.float64:
        merged = len(distinct(matrix)) < len(distinct(given))
        if merged:
            raise InputError("some points differ only past the 15 digits kept; shift or rank them")
    return matrix.reshape(len(matrix), -1)


def _checked_patterns(name: str, trace: ArrayLike, n: int) -> Patterns:
    wanted = f"the trace of {name} must have a row for each pattern and {n} columns"
    try:
        matrix = np.asarray(trace)
    except ValueError as error:
        raise InputError(f"{wanted}; its rows differ in length") from error
    if matrix.ndim != 2 or matrix.shape[1] != n or not len(matrix):
        raise InputError(f"{wanted}; its shape is {matrix.shape}")
    check_size(name, len(matrix), n)
    patterns: Patterns = matrix == 1
    if not ((patterns | (matrix == 0)).all() or (patterns | (matrix == -1)).all()):
        raise InputError(f"the trace of {name} must hold True and False, 1 and 0, or ±1")
    return patterns


def _check_repeated_points(name: str, patterns: Patterns, points: Points) -> None:
    first: dict[tuple[float, ...], int] = {}
    for p, point in enumerate(points.tolist()):
        twin = first.setdefault(tuple(point), p)
        if twin != p and (patterns[:, twin] != patterns[:, p]).any():
            raise InputError(
                f"the trace of {name} gives different signs to points {twin + 1} and {p + 1}, "
                "which are equal"
            )


def _distinct_patterns(patterns: Patterns) -> Patterns:
    n = patterns.shape[1]
    if n <= MAX_VERTEX_BITS:
        vertices = np.sort(to_vertices(patterns))
        return from_vertices(vertices[np.diff(vertices, prepend=-1) > 0], n)
    # With the last point's byte first, byte order is the order of the vertices.
    packed = np.ascontiguousarray(np.packbits(patterns, axis=1, bitorder="little")[:, ::-1])
    _, firsts = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)
    return patterns[firsts]
