"""What a trace alone determines: distances, Rademacher widths and the VC dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from oipac_verify.runtime.progress import track

__all__ = ["Geometry", "each_third", "spread"]

# Until it has seen a large array freed, glibc returns each block's memory to the system and asks
# for it again, which makes the sweeps several times slower. This array is never touched.
np.empty(2**25 - 2**16, dtype=np.uint8)


@dataclass(frozen=True)
class Geometry:
    """A trace on `n` coordinates. Arrays are indexed by vertex, or by a subset D as a bit mask.

    >>> thresholds = Geometry.of(np.array([0b00, 0b01, 0b11]), 2)
    >>> thresholds.distances.tolist(), thresholds.widths.tolist(), thresholds.vc_dimension
    ([0, 0, 1, 0], [0, 4, 4, 6], 1)
    """

    n: int
    distances: NDArray[np.uint8]

    @classmethod
    def of(cls, patterns: NDArray[Any], n: int) -> Self:
        """From the vertices of a nonempty trace, in n·2ⁿ steps."""
        distances = np.full(2**n, n, dtype=np.uint8)
        distances[patterns] = 0
        return cls(n, spread(distances, step=1))

    @cached_property
    def radius(self) -> int:
        """The largest distance. Every smaller one occurs too, by (3)."""
        return int(self.distances.max())

    @cached_property
    def sizes(self) -> NDArray[np.uint8]:
        """|D| for each subset."""
        return np.bitwise_count(np.arange(2**self.n))

    @cached_property
    def widths(self) -> NDArray[np.int64]:
        """2ⁿ·R_D, in 3ⁿ steps: R_D = |D| − 2·(mean distance from a word on D to the trace)."""
        with track("widths", 3**self.n) as advance:
            sums = _projected_sums(self.distances[:, None], advance)[:, 0]
        sizes = self.sizes.astype(np.int64)
        # There are 2^|D| words on D, so 2ⁿ times twice their mean is their sum times 2^(n+1−|D|).
        return (sizes << self.n) - (sums.astype(np.int64) << (self.n + 1 - sizes))

    def width(self, subset: int) -> Fraction:
        """R_D."""
        return Fraction(int(self.widths[subset]), 2**self.n)

    @cached_property
    def shattered(self) -> int:
        """A largest shattered D. Every word on it has distance 0, which is to say R_D = |D|."""
        is_shattered = self.widths == self.sizes.astype(np.int64) * 2**self.n
        return int(np.where(is_shattered, self.sizes, 0).argmax())

    @property
    def vc_dimension(self) -> int:
        return self.shattered.bit_count()

    @property
    def d(self) -> int:
        return max(1, self.vc_dimension)

    def worst_by_distance(self, losses: NDArray[Any]) -> list[tuple[int, int]]:
        """For each distance from 0, the first vertex with the largest loss, and that loss."""
        shells = (np.flatnonzero(self.distances == rho) for rho in range(self.radius + 1))
        worst = (int(shell[losses[shell].argmax()]) for shell in shells)
        return [(v, int(losses[v])) for v in worst]


def spread(costs: NDArray[Any], *, step: int) -> NDArray[Any]:
    """Lower each vertex's cost, in place, to the least of cost(u) + step·(distance to u)."""
    for p in range(len(costs).bit_length() - 1):
        edges = costs.reshape(-1, 2, 1 << p)
        np.minimum(edges, edges[:, ::-1] + step, out=edges)
    return costs


def each_third(recurse: Callable[[Any], Any], parts: list[Any], words: int) -> list[Any]:
    """Recurse on three parts that hold so many words in all.

    Threads are used at one level only, where a part is large enough to repay a thread and small
    enough that an interrupt does not wait long for it.
    """
    if not 3**16 <= words < 3**17:
        return list(map(recurse, parts))
    from oipac_verify.runtime.threads import in_threads

    return list(in_threads(recurse, parts, threads=3))


def _projected_sums(tables: NDArray[np.uint8], advance: Callable[[int], None]) -> NDArray[Any]:
    """For each column of distances and each D, the sum of the distances of all words on D.

    A word's distance is the least over its completions, so leaving the top coordinate out of D
    takes the minimum of the two halves, and keeping it in adds their sums.
    """
    rows, columns = tables.shape
    k = rows.bit_length() - 1
    if k == 0:
        advance(columns)
        return tables
    minus, plus = tables[: rows // 2], tables[rows // 2 :]
    parts = [np.minimum(minus, plus), minus, plus]
    # NumPy is quick on long rows, so the parts are put side by side while that fits in the cache.
    if columns < 3**5 or (columns < 3**11 and columns * 3**k <= 3**14):
        both = _projected_sums(np.concatenate(parts, axis=1), advance)
        parts = [both[:, i * columns : (i + 1) * columns] for i in range(3)]
    else:
        parts = each_third(lambda part: _projected_sums(part, advance), parts, columns * 3**k)
    # A sum has at most 2ᵏ terms, each below 32.
    sums = np.empty((2, rows // 2, columns), dtype=np.min_scalar_type(31 << k))
    sums[0] = parts[0]
    np.add(parts[1], parts[2], out=sums[1], dtype=sums.dtype)
    return sums.reshape(rows, columns)
