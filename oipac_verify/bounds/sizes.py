"""When a sample is large enough for a finite class.

Each law says whether m samples give accuracy `epsilon` with probability 1 - `delta`, for
0 < epsilon, delta < 1. It is monotone in each of the three, so bisection solves for any of them.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction

from oipac_verify.bounds.enclosures import at_most, ball

__all__ = ["FINITE_LAWS", "agnostic", "realizable", "realizable_exact"]


def realizable(hypotheses: int, m: int, epsilon: Fraction, delta: Fraction) -> bool | None:
    """Whether m >= ln(|H|/delta) / epsilon.

    >>> [realizable(1000, m, Fraction(1, 20), Fraction(1, 100)) for m in (230, 231)]
    [False, True]
    """
    return at_most(lambda: ball(hypotheses / delta).log(), m * epsilon)


def realizable_exact(hypotheses: int, m: int, epsilon: Fraction, delta: Fraction) -> bool | None:
    """Whether |H|·(1 - epsilon)^m <= delta; equality is decided too.

    >>> realizable_exact(4, 5, Fraction(1, 2), Fraction(1, 8))
    True
    """
    survival, share = 1 - epsilon, delta / hypotheses
    # Equal fractions have equal denominators, so a longer power cannot tie, and balls decide it.
    if m * (survival.denominator.bit_length() - 1) <= share.denominator.bit_length():
        return survival**m <= share
    return at_most(lambda: m * ball(survival).log() - ball(share).log(), 0)


def agnostic(hypotheses: int, m: int, epsilon: Fraction, delta: Fraction) -> bool | None:
    """Whether m >= 2·ln(2|H|/delta) / epsilon²."""
    return at_most(lambda: ball(2 * hypotheses / delta).log(), m * epsilon**2 / 2)


FINITE_LAWS: Mapping[str, Callable[..., bool | None]] = {
    law.__name__: law for law in (realizable, realizable_exact, agnostic)
}
