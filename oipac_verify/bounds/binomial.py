"""The exact binomial tail, and the bound on a risk that inverting it gives."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import arb, fmpz

from oipac_verify.bounds.decimals import least_decimal, least_integer
from oipac_verify.bounds.enclosures import ball
from oipac_verify.errors import InputError, LimitError
from oipac_verify.runtime.settings import working_precision

__all__ = ["MAX_ROWS", "binomial_bound", "check_counts", "most_errors", "tail_at_most"]

MAX_ROWS = 10**9
_MAX_EXACT_WORK = 10**10


def check_counts(errors: int, rows: int) -> None:
    """Raise InputError unless these can be the errors on, and the size of, a sample."""
    if rows > MAX_ROWS:
        raise LimitError(f"the rows pass the limit of {MAX_ROWS:,}")
    if rows < 1 or not 0 <= errors <= rows:
        raise InputError(f"there cannot be {errors} errors on {rows} rows")


@lru_cache(maxsize=4096)
def binomial_bound(errors: int, rows: int, delta: Fraction) -> Fraction:
    """The least risk, rounded up, at which so few errors have probability at most `delta`.

    This is the one-sided Clopper-Pearson limit: a classifier fixed before the rows were drawn has
    a greater risk with probability at most `delta`. It costs O(sqrt(rows)) ball operations.

    >>> binomial_bound(0, 1, Fraction(1, 20)), float(binomial_bound(10, 100, Fraction(1, 20)))
    (Fraction(19, 20), 0.163717623276)
    """
    check_counts(errors, rows)
    failed, passed = Fraction(0), Fraction(1)

    def passes(risk: Fraction) -> bool:
        # The tail falls as the risk grows, so only a risk between those already tried needs a sum.
        nonlocal failed, passed
        if failed < risk < passed:
            low = tail_at_most(errors, rows, risk, delta)
            failed, passed = (failed, risk) if low else (risk, passed)
        return risk >= passed

    # The estimate only chooses which risks are tried first. If it is good, two sums are enough.
    estimate = _estimate(errors, rows, delta)
    for margin in (1e-13, -1e-13, 1e-10, -1e-10):
        passes(Fraction(estimate * (1 + margin)))
    return least_decimal(passes)


def most_errors(rows: int, risk: Fraction, level: Fraction) -> int:
    """The most errors that show a risk to be below `risk` at this level, or −1 if none do.

    >>> [most_errors(rows, Fraction(1, 10), Fraction(1, 20)) for rows in (28, 29, 100)]
    [-1, 0, 4]
    """
    return least_integer(lambda errors: not tail_at_most(errors, rows, risk, level), -1, rows) - 1


def tail_at_most(errors: int, rows: int, risk: Fraction, level: Fraction) -> bool | None:
    """Whether P(Binomial(rows, risk) <= errors) <= level.

    The answer is None only if 1,000 bits do not separate the two, and the exact sum is too long.
    """
    check_counts(errors, rows)
    if errors == rows or risk in (0, 1):
        return (errors == rows or risk == 0) <= level
    # Sum the tail that lies away from the mean, where the terms fall.
    direct = errors < rows * risk
    last, p, limit = (errors, risk, level) if direct else (rows - errors - 1, 1 - risk, 1 - level)
    for precision in (128, 1024):
        with working_precision(precision):
            target = ball(limit)
            for partial, rest in _partial_sums(last, rows, p):
                if partial > target:
                    return not direct
                if partial + rest < target:
                    return direct
                if rest < partial.rad():
                    break
    if (errors + 1000) * rows * risk.denominator.bit_length() > _MAX_EXACT_WORK:
        return None
    return _exact_tail_at_most(errors, rows, risk, level)


def _estimate(k: int, n: int, level: Fraction) -> float:
    """About the risk at which the tail equals `level`, by bisection in floats."""
    if k == n:
        return 1.0
    with working_precision(128):
        target = float(ball(level).log() - _log_choose(n, k))
    steps = np.arange(1, min(k, 10 * math.isqrt(k) + 50) + 1)
    ratios = np.cumsum(np.log((k + 1 - steps) / (n - k + steps)))
    low, high = k / n, 1.0
    while high - low > 1e-14 * high > 1e-300:
        p = (low + high) / 2
        wrong, right = math.log(p), math.log1p(-p)
        rest = np.exp(ratios + steps * (right - wrong)).sum()
        low, high = (
            (p, high) if k * wrong + (n - k) * right + math.log1p(rest) > target else (low, p)
        )
    return high


def _log_choose(n: int, k: int) -> arb:
    return arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()


def _partial_sums(k: int, n: int, p: Fraction) -> Iterator[tuple[arb, arb]]:
    """Ever longer sums of P(X = i) from i = k < np down, each with a bound on what is left out."""
    total = term = (_log_choose(n, k) + k * ball(p).log() + (n - k) * ball(1 - p).log()).exp()
    odds = ball((1 - p) / p)
    for i in range(k, 0, -1):
        ratio = odds * i / (n - i + 1)
        term *= ratio
        # The ratio is below 1 and falls with i, so a geometric series covers the rest.
        if (k - i) % 16 == 0 and ratio < 1:
            yield total, term / (1 - ratio)
        total += term
    yield total, arb(0)


def _exact_tail_at_most(k: int, n: int, p: Fraction, level: Fraction) -> bool:
    wrong, right = p.numerator, p.denominator - p.numerator
    total = term = fmpz(right) ** n
    for i in range(k):
        term = term * (wrong * (n - i)) // (right * (i + 1))
        total += term
    return bool(total * level.denominator <= fmpz(p.denominator) ** n * level.numerator)
