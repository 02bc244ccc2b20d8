"""The weights of (9), in 3ⁿ steps whatever the size of the trace.

The fit π_T(v) depends only on v restricted to T, a word over {−, +, *}. Each word gets a key: its
distance to the trace in the high bits, the index of the first pattern at that distance in the low
ones. The key of a word with a star is the lesser key of its two completions. Summing the fits'
signs back over the words gives, for each v and p, the number of T without p whose fit is + at p.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import BLOCK, each_third, spread
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.cube import MAX_POINTS, Weights
from oipac_verify.learner.compiled import for_cube
from oipac_verify.runtime.progress import track

__all__ = ["paper_weights"]

_UNIT = 2**MAX_POINTS
"""One unit of distance in a key. It is larger than any pattern's index."""

_LOW = 7
"""So many coordinates are left to the compiled loop. Its counts reach at most 2⁷, so each fits in
a byte, and one addition of machine words adds eight of them."""

_PLACES = (from_vertices(np.arange(2**_LOW), _LOW) @ 3 ** np.arange(_LOW)).astype(np.uint64)
"""Each vertex's place among the words, read in base 3 with the digit 2 for a star."""


def paper_weights(patterns: NDArray[Any], n: int) -> Weights:
    """The weights of (9) over the denominator 2ⁿ⁻¹. Ties go to the earliest of `patterns`.

    Takes about 3ⁿ steps and n·2ⁿ words of memory.

    >>> paper_weights(np.array([0b00, 0b01, 0b11]), 2).numerators.tolist()
    [[0, 0], [2, 0], [1, 2], [1, 2]]
    """
    keys = np.full(2**n, (n + 1) * _UNIT, dtype=np.uint32)
    keys[patterns] = np.arange(len(patterns))
    lanes = 8 * -(-n // 8)
    signs = _packed(from_vertices(patterns, lanes))
    others = _packed(255 * (1 - np.eye(lanes)))
    with track("weights", 3**n) as advance:

        def low_counts(block: NDArray[np.uint32], k: int) -> NDArray[Any]:
            counts = np.empty((*block.shape, len(signs)), dtype=np.uint64)
            scratch = np.empty(3**k, dtype=np.uint32), np.empty(3**k, dtype=np.uint64)
            for_cube(_count_low, n)(block, k, signs, others, _PLACES, *scratch, counts)
            advance(len(block) * 3**k)
            return counts.view(np.uint8)

        plus = _counts(spread(keys, step=_UNIT)[None], low_counts)[0, :, :n]
    denominator = 2 ** (n - 1)
    numerators = plus.astype(np.min_scalar_type(denominator))
    for p in range(n):
        # Where the label is +1 the errors are the fits that say −, which are all the others.
        errs_on_minus = numerators.reshape(-1, 2, 1 << p, n)[:, 1, :, p]
        np.subtract(denominator, errs_on_minus, out=errs_on_minus)
    return Weights(denominator, numerators)


def _packed(rows: NDArray[Any]) -> NDArray[np.uint64]:
    """Rows of bytes as machine words, with one row for each group of eight coordinates."""
    return np.ascontiguousarray(rows, dtype=np.uint8).view(np.uint64).T.copy()


def _counts(
    keys: NDArray[np.uint32],
    low_counts: Callable[[NDArray[np.uint32], int], NDArray[Any]],
) -> NDArray[Any]:
    """For each row of keys, each vertex v and each p: how many T without p have a fit with + at p.

    The top coordinate of a word is −, + or a star, which gives three problems with one coordinate
    fewer. Only the third hides that coordinate, so only it counts there.
    """
    rows, size = keys.shape
    k = size.bit_length() - 1
    if k <= _LOW:
        return low_counts(keys, k)
    minus, plus = keys[:, : size // 2], keys[:, size // 2 :]
    parts = [minus, plus, np.minimum(minus, plus)]
    if rows * 3**k <= BLOCK:
        parts = np.split(_counts(np.concatenate(parts), low_counts), 3)
    else:
        parts = each_third(lambda part: _counts(part, low_counts), parts, rows * 3**k)
    counts = np.empty((rows, 2, *parts[0].shape[1:]), dtype=np.min_scalar_type(2**k))
    for sign in (0, 1):
        parts[sign][..., k - 1] = 0
        np.add(parts[sign], parts[2], out=counts[:, sign], dtype=counts.dtype)
    return counts.reshape(rows, size, -1)


def _count_low(
    keys: NDArray[np.uint32],
    k: int,
    signs: NDArray[np.uint64],
    others: NDArray[np.uint64],
    places: NDArray[np.uint64],
    words: NDArray[np.uint32],
    sums: NDArray[np.uint64],
    counts: NDArray[np.uint64],
) -> None:
    """The same recursion on k coordinates, in place. Unsigned indices let the loops vectorize."""
    for row in range(keys.shape[0]):
        for v in range(1 << k):
            words[places[v]] = keys[row, v]
        for p in range(k):
            step = places[1 << p]
            for v in range(0, 1 << k, 2 << p):
                for i in range(places[v], places[v] + step):
                    words[i + step + step] = min(words[i], words[i + step])
        for group in range(signs.shape[0]):
            for i in range(sums.shape[0]):
                sums[i] = signs[group, words[i] & np.uint32(_UNIT - 1)]
            for p in range(k - 1, -1, -1):
                step, shown = places[1 << p], others[group, p]
                for v in range(0, 1 << k, 2 << p):
                    for i in range(places[v], places[v] + step):
                        hidden = sums[i + step + step]
                        sums[i] = (sums[i] & shown) + hidden
                        sums[i + step] = (sums[i + step] & shown) + hidden
            for v in range(1 << k):
                counts[row, v, group] = sums[places[v]]
