"""The Gibbs rule in integers, and the leave-one-out bound that survives its rounding.

The class's patterns on all m points, query included, are listed without labels. A pattern with j
more mistakes than the best, which has s, weighs about 2³²·exp(−η·j), with η = √(K/(K+s)). The vote
is the weighted mean of the patterns' signs at the query, rounded to a multiple of 1/`GRID`.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from math import ceil, comb, isqrt
from threading import Lock
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from oipac_verify.bounds.enclosures import Real
from oipac_verify.classes import HypothesisClass, vc_bound
from oipac_verify.errors import LimitError
from oipac_verify.formats.run import Scores
from oipac_verify.runtime.progress import track
from oipac_verify.runtime.settings import working_precision
from oipac_verify.runtime.threads import in_threads

__all__ = [
    "GRID",
    "GRID_BITS",
    "MAX_LIST",
    "complexity",
    "effective_complexity",
    "list_size",
    "nearest_vote",
    "stretches",
    "sum_of_votes",
    "weight_table",
]

GRID_BITS = 15
GRID = 1 << GRID_BITS
WEIGHT_BITS = 32

MAX_LIST = 2**29
"""Patterns in a list, so that a sum of weights has at most 61 bits."""

_LISTED = 2**22
"""The N of a class that lists its trace is at most this, whatever its VC dimension allows."""

_THREADED_FROM = 1024
"""The k from which NumPy's calls are long enough for two threads to overlap."""

_precision_lock = Lock()  # Arb's working precision is shared by all threads.


def list_size(hypotheses: HypothesisClass, features: int, m: int) -> int:
    """N: a bound, from m alone, on the length of the class's list on m points.

    Stumps list both signs of every cut of every feature, and a finite class lists its columns, so
    these two may repeat a pattern. Every other class lists its trace, within Sauer's bound.
    """
    match hypotheses.name:
        case "stumps":
            size = 2 * features * (m + 1)
        case "finite":
            size = features
        case "thresholds":
            size = m + 1
        case "intervals":
            size = m * (m + 1) // 2 + 1
        case _:
            d = vc_bound(hypotheses, features)
            # The first 23 terms already reach the cap, or else sum to all 2^m patterns.
            size = min(sum(comb(m, i) for i in range(min(m if d is None else d, 22) + 1)), _LISTED)
    if size > MAX_LIST:
        raise LimitError(
            f"{hypotheses.name} has up to {size:,} patterns on {m:,} training rows, "
            f"past the Gibbs rule's limit of {MAX_LIST:,}; use fewer rows"
        )
    return size


@lru_cache(maxsize=4096)
def complexity(size: int) -> int:
    """K = max(1, ⌈ln N⌉).

    >>> [complexity(size) for size in (1, 2, 3, 7, 8)]
    [1, 1, 2, 2, 3]
    """
    return 1 + _floor(lambda: arb(size).log())


def effective_complexity(size: int, m: int) -> Fraction:
    """K′: on m points, the rounded rule's leave-one-out loss is at most ρ + 2√(K′ρ) + 7K′.

    The exact rule has this bound with K. Each weight is rounded down by less than 2 and their sum
    is at least 2³², so with ε = N/2³¹ the loss at each point grows by a factor of at most 1 + ε,
    and then by 1/(4·GRID). Since ε·ρ ≤ ε·√(m·ρ), K′ = ((1+ε)√K + ε√m/2)² + m/(28·GRID) will do.

    >>> float(effective_complexity(size=666_667, m=666_666))
    15.701
    """
    k, epsilon = complexity(size), Fraction(2 * size, 1 << WEIGHT_BITS)
    root = isqrt(k * m) + 1
    square = (1 + epsilon) ** 2 * k + (1 + epsilon) * epsilon * root + epsilon**2 * m / 4
    return Fraction(ceil(1000 * (square + Fraction(m, 28 * GRID))), 1000)


@lru_cache(maxsize=2048)
def weight_table(k: int, least: int) -> NDArray[np.int64]:
    """The weights of patterns with `least`, `least` + 1, ... mistakes, up to the first zero.

    Weight j is the top half of v_j, where v_0 = 2⁶⁴ and v_{j+1} = ⌊v_j·⌊2⁶⁴·exp(−η)⌋ / 2⁶⁴⌋. No
    weight falls as `least` grows.

    >>> weight_table(1, 0)[[0, 1, -2, -1]].tolist()
    [4294967296, 1580030168, 1, 0]
    """
    ratio = _floor(lambda: (-(arb(k) / (k + least)).sqrt()).exp() * 2**64)
    value, weights = 1 << 64, []
    while weight := value >> (64 - WEIGHT_BITS):
        weights.append(weight)
        value = value * ratio >> 64
    table = np.array([*weights, 0], dtype=np.int64)
    table.flags.writeable = False
    return table


def nearest_vote(margin: NDArray[np.int64], total: Any) -> NDArray[np.int64]:
    """⌊GRID·margin/total + 1/2⌋, for |margin| ≤ total and 2³² ≤ total ≤ 2⁶¹.

    GRID·margin may not fit 64 bits, so divide by total's high bits first. What that leaves over is
    more than −total/2 and less than 3·total/2, so one comparison finishes the rounding.

    >>> nearest_vote(np.array([-(2**61), 2**45 - 1, 2**45]), 2**61).tolist()
    [-32768, 0, 1]
    """
    high, low = total >> GRID_BITS, total & (GRID - 1)
    vote: NDArray[np.int64] = margin // high
    vote += 2 * (((margin - vote * high) << GRID_BITS) - vote * low) >= total
    return vote


def stretches(hypotheses: HypothesisClass, features: int, k: int) -> Iterator[tuple[range, int]]:
    """The training sizes t = k, ..., 2k − 1 of (14), in short stretches that each have one K.

    Few patterns come within reach of a weight during one stretch, so the rest can be skipped.
    """

    def complexity_at(t: int) -> int:
        return complexity(list_size(hypotheses, features, t + 1))

    times = range(k, 2 * k)
    while times:
        stretch = times[: max(256, 3 * isqrt(k))]
        here = complexity_at(stretch[0])
        stretch = stretch[: bisect_right(stretch, here, key=complexity_at)]
        yield stretch, here
        times = times[len(stretch) :]


def sum_of_votes(
    hypotheses: HypothesisClass, points: NDArray[Any], votes: Callable[[range, int], Scores]
) -> Scores:
    """(14) times its denominator, from the 2k − 1 training points and each stretch's `votes`."""
    k = (len(points) + 1) // 2

    def vote(stretch: tuple[range, int]) -> Scores:
        found = votes(*stretch)
        advance(len(stretch[0]))
        return found

    work = stretches(hypotheses, points.shape[1], k)
    with track("scores", k) as advance:
        return reduce(np.add, (in_threads if k >= _THREADED_FROM else map)(vote, work))


def _floor(number: Real) -> int:
    """The exact floor of a number that is exactly 0, or else irrational."""
    precision = 128
    with _precision_lock:
        while True:
            with working_precision(precision):
                floor = number().floor().unique_fmpz()
            if floor is not None:
                return int(floor)
            precision *= 2
