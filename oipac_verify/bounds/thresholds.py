"""Tests that a rate of misses is at most `allowed`, which stay valid when a threshold is chosen.

A row is called positive if its score is at least the threshold. Each test here may be put to every
threshold, and the chance that it passes at any threshold whose true rate is above `allowed` is at
most `level`. So there is no list of candidate thresholds to choose, and any that passes may be
used. docs/thresholds.md has the three arguments in full. Each needs 0 < allowed < 1.
"""

import math
from fractions import Fraction

from flint import arb

from oipac_verify.bounds.binomial import tail_at_most
from oipac_verify.bounds.enclosures import at_most, ball

__all__ = ["accuracy_passes", "monotone_passes", "odds_ratios", "precision_passes"]


def monotone_passes(misses: int, rows: int, allowed: Fraction, level: Fraction) -> bool:
    """The test for recall and for the false-positive rate, where the choice costs nothing.

    The sets of missed scores are nested. So if any bad threshold passes, the bad threshold with the
    smallest set passes too, and that one does not depend on the sample.
    """
    return bool(tail_at_most(misses, rows, allowed, level))


def accuracy_passes(misses: int, rows: int, allowed: Fraction, level: Fraction) -> bool:
    """The test for accuracy, whose misses are false negatives and false positives.

    Cut `allowed` into K equal parts. The misses of a bad threshold include the lowest positives up
    to a mass of j parts and the highest negatives up to K − 1 − j parts, for some j below K. These
    K sets do not depend on the sample, so each gets an equal share of the level.
    """
    parts = 2 + math.isqrt(math.ceil(9 * rows * allowed))
    return bool(tail_at_most(misses, rows, allowed * (parts - 1) / parts, level / parts))


def precision_passes(
    misses: int, rows: int, total: int, allowed: Fraction, level: Fraction
) -> bool:
    """The test for precision. `rows` are those called positive, among `total`.

    The worst case is a precision of exactly 1 − allowed at every threshold. Then the labels, from
    the highest score down, are independent coin flips. Their likelihood ratio against any better
    coin is a martingale, and so is the mean of several. By Ville's inequality it ever reaches
    1/level with probability at most `level`.
    """
    ratios = odds_ratios(total)

    def evidence() -> arb:
        terms = (ball(r) ** (rows - misses) / ball(r - allowed * (r - 1)) ** rows for r in ratios)
        return sum(terms, arb(0)) / len(ratios)

    return bool(at_most(lambda: 1 / evidence(), level))


def odds_ratios(total: int) -> list[Fraction]:
    """How much better the odds of those coins are. More rows can tell a smaller advantage.

    >>> [float(ratio) for ratio in odds_ratios(1000)]
    [5.0, 3.0, 2.0, 1.5, 1.25]
    """
    return [1 + Fraction(4, 2**i) for i in range(max(total.bit_length() // 2, 3))]
