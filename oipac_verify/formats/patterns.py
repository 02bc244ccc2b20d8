"""Patterns as strings such as ``++--`` and as boolean matrices.

Character p of a pattern is column p of the matrix and bit p of the vertex; + is True and 1.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oipac_verify.errors import InputError

__all__ = ["to_matrix", "to_strings"]


def to_matrix(patterns: Sequence[str]) -> NDArray[np.bool_]:
    """One row for each pattern; InputError unless they are strings of + and - of one length.

    >>> to_matrix(["+-", "++"]).tolist()
    [[True, False], [True, True]]
    """
    if isinstance(patterns, str) or not all(isinstance(pattern, str) for pattern in patterns):
        raise InputError("a trace is a list of patterns, such as ['--', '+-', '++']")
    lengths = set(map(len, patterns))
    if len(lengths) != 1 or 0 in lengths:
        raise InputError("a trace needs at least one pattern, and all of one length above 0")
    signs = np.frombuffer("".join(patterns).encode("ascii", "replace"), np.uint8)
    signs = signs.reshape(len(patterns), -1)
    matrix: NDArray[np.bool_] = signs == ord("+")
    strays = ~matrix & (signs != ord("-"))
    if strays.any():
        stray = patterns[int(strays.any(axis=1).argmax())]
        raise InputError(f"the pattern {stray[:60]!r} has a character other than + and -")
    return matrix


def to_strings(matrix: ArrayLike) -> tuple[str, ...]:
    """The rows of a matrix as patterns, with + where an entry is true or above 0.

    >>> to_strings([[1, -1, -1]])
    ('+--',)
    """
    signs = np.where(np.asarray(matrix) > 0, np.uint8(ord("+")), np.uint8(ord("-")))
    text, n = signs.tobytes().decode(), signs.shape[1]
    return tuple(text[start : start + n] for start in range(0, len(text), n))
