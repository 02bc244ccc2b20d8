"""Distributions on finitely many points, on which the risk of any classifier is known exactly."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import trace_of
from oipac_verify.errors import InputError, LimitError
from oipac_verify.specification.split import words

__all__ = ["FAMILIES", "FIXED_DIMENSIONS", "MAX_DIMENSION", "Distribution", "Draw", "distribution"]

MAX_DIMENSION = 10


@dataclass(frozen=True)
class Draw:
    """A target hypothesis, and a sample: the place of each point in the support, and its label.

    `key` draws the learner's bags.
    """

    target: NDArray[np.bool_]
    places: NDArray[np.intp]
    labels: NDArray[np.int8]
    key: bytes


class Distribution:
    """Point i has mass `masses[i]`, of which `flips[i]`, at most half, disagrees with the target.

    The target is one of the class's `patterns`, so it is the best classifier, and its risk is the
    sum of `flips`. Risks are integers over `denominator`. The learner sees the rows of `inputs`.
    """

    def __init__(
        self,
        hypotheses: str,
        inputs: NDArray[Any],
        masses: Sequence[Fraction],
        flips: Sequence[Fraction],
    ) -> None:
        self.hypotheses, self.inputs = hypotheses, inputs
        self.patterns = trace_of(hypotheses, inputs)
        gaps = [mass - 2 * flip for mass, flip in zip(masses, flips, strict=True)]
        self.denominator = math.lcm(*(gap.denominator for gap in gaps))
        self._gaps = np.array([int(gap * self.denominator) for gap in gaps], dtype=object)
        outcomes = chain.from_iterable((m - f, f) for m, f in zip(masses, flips, strict=True))
        self._ends = np.array([int(end * 2**63) for end in accumulate(outcomes)], dtype=np.uint64)

    def draw(self, n: int, name: str) -> Draw:
        """A uniform target and n points, from the 63-bit words of SHAKE-256 of `name`."""
        drawn = words(name.encode(), n + 1) >> 1
        target = self.patterns[int(drawn[0]) % len(self.patterns)]
        places, flipped = np.divmod(np.searchsorted(self._ends, drawn[1:], side="right"), 2)
        labels = np.where(target[places] != flipped, 1, -1).astype(np.int8)
        return Draw(target, places, labels, f"{name} ".encode())

    def excess(self, positive: NDArray[np.bool_], draw: Draw) -> int:
        """The risk of a classifier on the support, less the target's, times `denominator`."""
        return int(self._gaps[positive != draw.target].sum())


@lru_cache(maxsize=16)
def _uniform(hypotheses: str, size: int, noise: Fraction) -> Distribution:
    grid = np.arange(size, dtype=np.float64)[:, None]
    return Distribution(hypotheses, grid, [Fraction(1, size)] * size, [noise / size] * size)


def _hard(d: int, n: int, best_risk: Fraction) -> Distribution:
    """The family of Devroye, Györfi and Lugosi behind lower bound (1), on d shattered points.

    One heavy point is free of noise. The other d − 1 hold all of it, and lean to the target by just
    too little for n samples to tell: together by about √(2L*(d−1)/n) + (d−1)/n.
    """
    share = Fraction(d - 1, n)
    stake = Fraction(math.isqrt(int(2 * best_risk * share * 2**40)), 2**20) + share
    light = min(2 * best_risk + stake, Fraction(1))
    masses = [1 - light, *[light / (d - 1)] * (d - 1)]
    flips = [Fraction(0), *[best_risk / (d - 1)] * (d - 1)]
    signs = 2 * (np.arange(2**d) >> np.arange(d)[:, None] & 1) - 1
    return Distribution("finite", signs.astype(np.int8), masses, flips)


FAMILIES: Mapping[str, Callable[[int, int, Fraction], Distribution]] = {
    "hard": _hard,
    "thresholds": lambda d, n, best_risk: _uniform("thresholds", 1000, best_risk),
    "intervals": lambda d, n, best_risk: _uniform("intervals", 100, best_risk),
}
FIXED_DIMENSIONS = {"thresholds": 1, "intervals": 2}


@lru_cache(maxsize=4)
def distribution(family: str, d: int, n: int, best_risk: Fraction) -> Distribution:
    """The member of a family for samples of size n, whose class has VC dimension d.

    >>> source = distribution("hard", 3, 100, Fraction(0))
    >>> draw = source.draw(100, "example")
    >>> Fraction(source.excess(draw.target ^ [False, True, True], draw), source.denominator)
    Fraction(1, 50)
    """
    if family not in FAMILIES:
        raise InputError(f"the family {family!r:.40} is not one of {', '.join(FAMILIES)}")
    if d != FIXED_DIMENSIONS.get(family, max(d, 2)):
        wanted = FIXED_DIMENSIONS.get(family, "at least 2")
        raise InputError(f"the family {family} has VC dimension {wanted}, not {d}")
    if d > MAX_DIMENSION:
        raise LimitError(f"the VC dimension is past the limit of {MAX_DIMENSION} for a simulation")
    if not 0 <= best_risk <= Fraction(1, 2):
        raise InputError(f"the best risk is {best_risk}; give a number from 0 to 1/2")
    return FAMILIES[family](d, n, best_risk)
