"""Risk bounds that add a radius to the observed error."""

from fractions import Fraction
from functools import lru_cache

from oipac_verify.bounds.binomial import check_counts
from oipac_verify.bounds.decimals import round_up
from oipac_verify.bounds.enclosures import ball, upper

__all__ = ["FITTED_ASSUMPTIONS", "FITTED_METHOD", "fitted_risk_bound", "hoeffding_bound"]

FITTED_METHOD = (
    "validation error + sqrt(2·ln(2/δ)/k), by the one-sided Dvoretzky–Kiefer–Wolfowitz "
    "inequality, which pays for choosing the threshold on the k validation rows"
)
FITTED_ASSUMPTIONS = (
    "the rows are independent draws from the distribution that new data will come from",
    "the class, the features, the seed and δ were chosen before the labels were seen; "
    "the best of several runs needs δ divided by their number",
)


def hoeffding_bound(errors: int, rows: int, delta: Fraction) -> Fraction:
    """errors/rows + sqrt(ln(1/delta) / (2·rows)), rounded up and at most 1.

    >>> float(hoeffding_bound(10, 100, Fraction(1, 20)))
    0.222387341535
    """
    return _widened(errors, rows, _radius(rows, delta))


def fitted_risk_bound(errors: int, rows: int, delta: Fraction) -> Fraction:
    """A bound on the risk of a score's threshold, when the threshold was chosen on these rows.

    As the threshold moves, the false positives form one nested family of events and the false
    negatives another. By Massart's one-sided form of the Dvoretzky-Kiefer-Wolfowitz inequality,
    which needs delta/2 <= 1/2, every event of one family has a mass within Hoeffding's radius at
    delta/2 of its frequency. So with probability 1 - delta the bound holds for all thresholds at
    once. The score must not depend on these rows. A result of 1 is vacuous.

    >>> float(fitted_risk_bound(1700, 6340, Fraction(1, 20)))
    0.302251619533
    """
    return _widened(errors, rows, 2 * _radius(rows, delta / 2))


@lru_cache(maxsize=256)
def _radius(rows: int, delta: Fraction) -> Fraction:
    check_counts(0, rows)
    return upper(lambda: (ball(1 / delta - 1).log1p() / (2 * rows)).sqrt())


def _widened(errors: int, rows: int, radius: Fraction) -> Fraction:
    check_counts(errors, rows)
    return min(round_up(Fraction(errors, rows) + radius), Fraction(1))
