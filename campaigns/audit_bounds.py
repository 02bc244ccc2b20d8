"""The bounds of docs/selection.md and docs/thresholds.md, in exact fractions and by brute force."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import ceil, isqrt

from campaigns.reals import binomial_tail

__all__ = ["difference", "group_bounds", "limit", "targets_of", "threshold_passes"]

Interval = tuple[Fraction, Fraction]


def _rounded_up(value: Fraction) -> Fraction:
    return Fraction(Context(12, ROUND_CEILING).divide(value.numerator, value.denominator))


@cache
def limit(k: int, n: int, level: Fraction) -> Fraction:
    """The Clopper-Pearson limit at 12 digits, for a level at which it is above 1e-10."""
    low, high = Fraction(0), Fraction(1)
    while low < (middle := _rounded_up((low + high) / 2)) < high:
        low, high = (low, middle) if binomial_tail(k, n, middle) <= level else (middle, high)
    last = Fraction(Context(12).next_plus(Context(12).divide(low.numerator, low.denominator)))
    return last if last < high and binomial_tail(k, n, last) <= level else high


def group_bounds(counts: list[tuple[int, int]], level: Fraction) -> Iterator[Interval]:
    """For each group's misses and rows, the rate of misses; and last the largest gap."""
    rates = [(1 - limit(n - k, n, level), limit(k, n, level)) for k, n in counts]
    yield from rates
    pairs = list(permutations(rates, 2))
    yield max(Fraction(0), *(a[0] - b[1] for a, b in pairs)), max(a[1] - b[0] for a, b in pairs)


def difference(wins: int, losses: int, n: int, level: Fraction) -> Interval:
    """The first candidate's rate of hits, less the second's."""

    def least(wins: int, losses: int) -> Fraction:
        m = wins + losses
        if binomial_tail(losses, m, Fraction(1, 2)) <= level / 2:
            edge = max(Fraction(0), 1 - 2 * limit(losses, m, level * 9 / 20))
            return -_rounded_up(edge * (limit(n - m, n, level / 40) - 1))
        return -_rounded_up((2 * limit(losses, m, level / 2) - 1) * limit(m, n, level / 40))

    return least(wins, losses), -least(losses, wins)


def targets_of(metric: str, m: int, n: int) -> list[Fraction]:
    """The rates that a metric with no requirement is tested against, on its m rows of n."""
    steps = 4 + 4 * isqrt(n if metric == "precision" else m)
    return [Fraction(i * i, steps * steps) for i in range(1, steps + 1)]


def threshold_passes(
    metric: str, k: int, m: int, n: int, allowed: Fraction, level: Fraction
) -> bool:
    """The test of a threshold with k misses on the metric's m rows, in a table of n."""
    if allowed in (0, 1):
        return allowed == 1
    if metric == "precision":
        ratios = [1 + Fraction(4, 2**i) for i in range(max(3, len(f"{n:b}") // 2))]
        evidence = sum(r ** (m - k) / (1 + (1 - allowed) * (r - 1)) ** m for r in ratios)
        return evidence * level >= len(ratios)
    if metric == "accuracy":
        parts = 2 + isqrt(ceil(9 * m * allowed))
        allowed, level = allowed - allowed / parts, level / parts
    return binomial_tail(k, m, allowed) <= level
