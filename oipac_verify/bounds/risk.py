"""Bounds on a classifier's risk, from its errors on rows that did not train it."""

from fractions import Fraction
from functools import lru_cache
from math import isqrt

from oipac_verify.bounds.binomial import binomial_bound, check_counts
from oipac_verify.bounds.decimals import round_up
from oipac_verify.bounds.enclosures import ball, upper

__all__ = ["additive_risk_bound", "fitted_risk_bound", "hoeffding_bound", "threshold_charge"]


def hoeffding_bound(errors: int, rows: int, delta: Fraction) -> Fraction:
    """errors/rows + sqrt(ln(1/delta) / (2·rows)), rounded up and at most 1.

    >>> float(hoeffding_bound(10, 100, Fraction(1, 20)))
    0.222387341535
    """
    return _widened(errors, rows, _radius(rows, delta))


def fitted_risk_bound(
    errors: int, rows: int, delta: Fraction, bags: int | None = None, threshold: int | None = None
) -> Fraction:
    """A bound on the risk of a score's threshold, when the threshold was chosen on these rows.

    It is the exact binomial bound, after `threshold_charge`. The score must not depend on these
    rows. A result of 1 is vacuous.

    >>> [round(float(fitted_risk_bound(800, 6340, Fraction(1, 20), *votes)), 4)
    ...  for votes in ((), (128, 0))]
    [0.1441, 0.1393]
    """
    check_counts(errors, rows)
    share, slack = threshold_charge(rows, bags, threshold)
    return min(round_up(binomial_bound(errors, rows, delta * share) + slack), Fraction(1))


def threshold_charge(
    rows: int, bags: int | None, threshold: int | None
) -> tuple[Fraction, Fraction]:
    """The share of δ and the added risk that make a binomial bound hold for all thresholds at once.

    A sum of M votes has M + 2 thresholds, and the one that is never met is None. They share δ by
    weights that are fixed in advance, and greatest at the majority vote, where the best one
    usually is.

    For any other score, sort the thresholds into J groups by the true mass that they class +1, in
    steps of 1/J. The errors common to a whole group form one event, which does not depend on the
    rows and occurs no more often than any member errs. A member's risk is at most 1/J more than
    that event's mass. So J binomial bounds cover every threshold.
    """
    groups = 16 * isqrt(rows)
    if bags is None or bags > 2 * groups:
        return Fraction(1, groups), Fraction(1, groups)
    least = bags + 2 if threshold is None else threshold
    return Fraction(_weight(bags, least), _total_weight(bags)), Fraction(0)


def _weight(bags: int, threshold: int) -> int:
    """A Cauchy curve, which has halved an eighth of the votes away from the majority."""
    return (bags**2 << 20) // (bags**2 + 16 * (threshold - 1) ** 2)


@lru_cache(maxsize=16)
def _total_weight(bags: int) -> int:
    return sum(_weight(bags, threshold) for threshold in range(-bags, bags + 3, 2))


def additive_risk_bound(errors: int, rows: int, delta: Fraction) -> Fraction:
    """errors/rows + sqrt(2·ln(2/delta)/rows), whose failures a simulation of version 1 counts.

    It covers every threshold by the one-sided Dvoretzky-Kiefer-Wolfowitz inequality, used once for
    the false positives and once for the false negatives.
    """
    return _widened(errors, rows, 2 * _radius(rows, delta / 2))


@lru_cache(maxsize=256)
def _radius(rows: int, delta: Fraction) -> Fraction:
    check_counts(0, rows)
    return upper(lambda: (ball(1 / delta - 1).log1p() / (2 * rows)).sqrt())


def _widened(errors: int, rows: int, radius: Fraction) -> Fraction:
    check_counts(errors, rows)
    return min(round_up(Fraction(errors, rows) + radius), Fraction(1))
