"""Patterns as vertices of the cube: bit p of a vertex is 1 where column p of its row is +1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oipac_verify.errors import LimitError

__all__ = ["MAX_VERTEX_BITS", "from_vertices", "pattern_of", "to_vertices", "vertices_of"]

MAX_VERTEX_BITS = 62


def to_vertices(matrix: ArrayLike) -> NDArray[np.int64]:
    """The vertex of each row; LimitError past 62 points.

    >>> to_vertices([[1, -1, -1], [-1, 1, 1]]).tolist()
    [1, 6]
    """
    bits = np.asarray(matrix) > 0
    _check_bits(bits.shape[1])
    packed = np.packbits(bits, axis=1, bitorder="little")
    words = np.zeros((len(bits), 8), np.uint8)
    words[:, : packed.shape[1]] = packed
    return words.view("<i8").ravel().astype(np.int64, copy=False)


def from_vertices(vertices: ArrayLike, n: int) -> NDArray[np.bool_]:
    """The rows of these vertices of the n-cube.

    >>> from_vertices([1, 6], 3).tolist()
    [[True, False, False], [False, True, True]]
    """
    _check_bits(n)
    words = np.ascontiguousarray(vertices, "<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(words, axis=1, count=n, bitorder="little").view(np.bool_)


def vertices_of(patterns: Sequence[str]) -> NDArray[np.int64]:
    """The vertices of patterns such as ``-++``, which are known to be well formed."""
    signs = np.frombuffer("".join(patterns).encode(), np.uint8).reshape(len(patterns), -1)
    return to_vertices(signs == ord("+"))


def pattern_of(vertex: int, n: int) -> str:
    """The pattern of one vertex: character p is + where bit p is 1."""
    return "".join("-+"[vertex >> p & 1] for p in range(n))


def _check_bits(n: int) -> None:
    if n > MAX_VERTEX_BITS:
        raise LimitError(f"{n:,} points are past the limit of {MAX_VERTEX_BITS} for one vertex")
