"""The weights of (9), in at most 3ⁿ steps whatever the size of the trace.

The fit π_T(v) depends only on v restricted to T, a word over {−, +, *}. Each word gets a key: its
distance to the trace in the high bits, the index of the first pattern at that distance in the low
ones. The key of a word with a star is the lesser key of its two completions. Summing the fits'
signs back over the words gives, for each v and p, the number of T without p whose fit is + at p.

A problem is a row of keys, one for each vertex of a cube, and its answer is those counts. The top
coordinate of a word is −, + or a star, which gives three problems with one coordinate fewer.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import each_third, spread
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.cube import MAX_POINTS, Weights
from oipac_verify.learner.compiled import Allowance, compiled
from oipac_verify.runtime.progress import track

__all__ = ["paper_weights"]

Keys = NDArray[np.uint32]

_UNIT = 2**MAX_POINTS
"""One unit of distance in a key. It is larger than any pattern's index."""

_BLOCK = 3**13
"""How many words fit in the cache, and so are handled at once."""

_LOW = 7
"""So many coordinates are left to the compiled loop. Its counts reach at most 2⁷, so each fits in
a byte, and one addition of machine words adds eight of them."""

_PLACES = (from_vertices(np.arange(2**_LOW), _LOW) @ 3 ** np.arange(_LOW)).astype(np.uint64)
"""Each vertex's place among the words, read in base 3 with the digit 2 for a star."""

_MAX_ROWS = 2**14
_MAX_KEYS = 2**23
"""How many problems and keys are searched for repeats. A key's counts take about 100 bytes."""

_uncompiled = Allowance(10**7)


def paper_weights(patterns: NDArray[Any], n: int) -> Weights:
    """The weights of (9) over the denominator 2ⁿ⁻¹. Ties go to the earliest of `patterns`.

    Takes at most about 3ⁿ steps and n·2ⁿ words of memory.

    >>> paper_weights(np.array([0b00, 0b01, 0b11]), 2).numerators.tolist()
    [[0, 0], [2, 0], [1, 2], [1, 2]]
    """
    keys = np.full(2**n, (n + 1) * _UNIT, dtype=np.uint32)
    keys[patterns] = np.arange(len(patterns))
    problems, steps = _distinct_problems(spread(keys, step=_UNIT)[None])
    k, words = n - len(steps), _words(problems)
    with track("weights", words) as advance:
        counter = _Counter(patterns, n, not _uncompiled.covers(words), advance)
        counts = counter.solve(problems, list(range(k, n)))
    for places in reversed(steps):
        parts = [counts[rows] for rows in places]
        del counts  # At 22 points each of these takes half a gigabyte.
        counts = _join(parts)
        del parts
    denominator = 2 ** (n - 1)
    numerators = counts[0].astype(np.min_scalar_type(denominator), copy=False)
    for p in range(n):
        # Where the label is +1 the errors are the fits that say −, which are all the others.
        errs_on_minus = numerators.reshape(-1, 2, 1 << p, n)[:, 1, :, p]
        np.subtract(denominator, errs_on_minus, out=errs_on_minus)
    return Weights(denominator, numerators)


def _words(problems: Keys) -> int:
    return int(len(problems) * 3 ** (problems.shape[1].bit_length() - 1))


def _split(problems: Keys) -> list[Keys]:
    half = problems.shape[1] // 2
    minus, plus = problems[:, :half], problems[:, half:]
    return [minus, plus, np.minimum(minus, plus)]


def _join(parts: list[NDArray[Any]]) -> NDArray[Any]:
    """The counts of some problems, from those of the three parts that `_split` gave."""
    rows, half, lanes = parts[0].shape
    counts = np.empty((rows, 2, half, lanes), dtype=np.min_scalar_type(2 * half))
    for sign in (0, 1):
        # Only the part with a star hides the top coordinate, so only it counts there.
        parts[sign][..., half.bit_length() - 1] = 0
        np.add(parts[sign], parts[2], out=counts[:, sign], dtype=counts.dtype)
    return counts.reshape(rows, 2 * half, lanes)


def _distinct_problems(whole: Keys) -> tuple[Keys, list[NDArray[np.intp]]]:
    """Split a problem again and again, keeping one of each set of parts that have the same fits.

    Where the order of the points follows the class, as for intervals, few parts differ. Returns
    the last parts, and for each step the places of each problem's three parts among the next ones.
    """
    problems, steps = whole, []
    while _words(problems) > 3**9 and len(problems) <= _MAX_ROWS and problems.size <= _MAX_KEYS:
        parts = np.concatenate(_split(problems))
        # Taking one distance off all of a problem's keys changes no fit.
        parts -= parts.min(axis=1, keepdims=True) // _UNIT * _UNIT
        seen: dict[bytes, int] = {}
        places = [seen.setdefault(part.tobytes(), len(seen)) for part in parts]
        problems = np.frombuffer(b"".join(seen), np.uint32).reshape(len(seen), -1)
        steps.append(np.reshape(places, (3, -1)))
        if len(problems) == 3 ** len(steps) > 27:  # Nothing has repeated yet, and little will.
            break
    return (problems, steps) if 2 * len(problems) < 3 ** len(steps) else (whole, [])


@dataclass(frozen=True)
class _Counter:
    """Solves problems by visiting all their words."""

    patterns: NDArray[Any]
    n: int
    is_compiled: bool
    advance: Callable[[int], None]

    def solve(self, problems: Keys, hidden: list[int]) -> NDArray[Any]:
        """Counts by problem, vertex and coordinate.

        Of the coordinates above the problems' own, only the `hidden` ones are counted.
        """
        k, words = problems.shape[1].bit_length() - 1, _words(problems)
        if words > _BLOCK and k > _LOW:
            calls = list(zip(_split(problems), (hidden, hidden, [*hidden, k - 1]), strict=True))
            return _join(each_third(lambda call: self.solve(*call), calls, words))
        if words > _BLOCK:
            groups = np.array_split(problems, 3)
            return np.concatenate(each_third(lambda rows: self.solve(rows, hidden), groups, words))
        fits = self.patterns
        if len(fits) > problems.size:  # Of a long trace, a block needs only its own fits.
            used, indices = np.unique((problems % _UNIT).ravel(), return_inverse=True)
            problems = problems // _UNIT * _UNIT + indices.reshape(problems.shape).astype(np.uint32)
            fits = fits[used]
        lanes = [*range(k), *hidden]
        signs = np.zeros((len(fits), -(-len(lanes) // 8) * 8), dtype=np.uint8)
        signs[:, : len(lanes)] = from_vertices(fits, self.n)[:, lanes]
        found = self.block(problems, signs)
        counts = np.zeros((*problems.shape, self.n), dtype=found.dtype)
        counts[..., :k], counts[..., hidden] = found[..., :k], found[..., k : len(lanes)]
        self.advance(words)
        return counts

    def block(self, problems: Keys, signs: NDArray[np.uint8]) -> NDArray[Any]:
        """Counts for problems that fit in the cache, with a lane for each column of `signs`."""
        k = problems.shape[1].bit_length() - 1
        if k == 0:
            return np.asarray(signs.take(problems % _UNIT, axis=0))
        if k > _LOW or not self.is_compiled:
            parts = self.block(np.concatenate(_split(problems)), signs)
            return _join(list(parts.reshape(3, -1, *parts.shape[1:])))
        others = _packed(255 * (1 - np.eye(signs.shape[1])))
        counts = np.empty((*problems.shape, len(others)), dtype=np.uint64)
        scratch = np.empty(3**k, dtype=np.uint32), np.empty(3**k, dtype=np.uint64)
        compiled(_count_low)(problems, k, _packed(signs), others, _PLACES, *scratch, counts)
        return counts.view(np.uint8)


def _packed(rows: NDArray[Any]) -> NDArray[np.uint64]:
    """Rows of bytes as machine words, with one row for each group of eight lanes."""
    return np.ascontiguousarray(rows, dtype=np.uint8).view(np.uint64).T.copy()


def _count_low(
    keys: Keys,
    k: int,
    signs: NDArray[np.uint64],
    others: NDArray[np.uint64],
    places: NDArray[np.uint64],
    words: Keys,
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
