"""The bound on the excess risk of bagged minimizers, for a given number of rows and of bags.

The formulas are the steps "all-bags", "many-bags" and "few-bags" of the ledger `bagging`, and a
test holds them to it. docs/bagging-bound.md derives them.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import product

from flint import arb

from oipac_verify.bounds.decimals import round_up
from oipac_verify.bounds.enclosures import ball, upper
from oipac_verify.errors import InputError
from oipac_verify.runtime.settings import working_precision

__all__ = ["bagging_excess", "step_excess"]


def bagging_excess(
    width: Fraction | int, bags: int | None, n: int, delta: Fraction, risk: Fraction | int = 1
) -> Fraction:
    """A bound on the bagged learner's risk less L*, rounded up and capped at 1.

    It holds with probability 1 - `delta` over the `n` rows and the bags, if L* is at most `risk`
    and R_D <= sqrt(`width`*|D|) for every D. With `bags` None, the learner averages over all bags.
    Raises InputError outside the range in which the bound is proved.

    >>> [float(round(bagging_excess(4, bags, 20_000, Fraction(1, 20), Fraction(1, 10)), 3))
    ...  for bags in (128, 1000, None)]
    [0.204, 0.117, 0.073]
    """
    if not (width > 0 and (bags is None or bags >= 1) and 0 < delta < 1 and 0 <= risk <= 1):
        raise InputError(
            "the bagging bound needs a positive width, at least one bag, a delta between 0 and 1, "
            "and a risk from 0 to 1"
        )
    if n < 6:
        return Fraction(1)
    # With few bags, half of delta is for the rows and half for the bags.
    steps = {"all-bags": delta} if bags is None else {"many-bags": delta, "few-bags": delta / 2}
    with working_precision(128):
        size, votes, k, best = map(ball, (width, bags or 1, n // 3, risk))
        least = min(
            _least(partial(step_excess, step, size, votes, k, best, ball(share)))
            for step, share in steps.items()
        )
    return min(round_up(upper(lambda: least)), Fraction(1))


def step_excess(
    step: str, width: arb, bags: arb, k: arb, risk: arb, delta: arb, g: arb, lam: arb
) -> arb | None:
    """A step's excess at the margin `g` and the rate `lam`; None if they break its condition."""
    x, ln2 = (3 / delta).log(), arb.const_log2()
    errors = k * risk + (2 * ln2 * k * risk * x).sqrt() + ln2 * x / 3
    growth = arb(1) if step == "all-bags" else lam.expm1() / lam
    room = 1 - 2 * growth * g - (2 * (k / delta).log() / (lam * bags) if step == "few-bags" else 0)
    if not room > 0:
        return None
    training = ((errors + ln2 * width / (4 * g)).sqrt() + (2 * (1 - g) * x).sqrt()) ** 2
    extra = k * (x + ln2) / (lam * bags) if step == "many-bags" else 0
    total = (growth * training + extra) / room + int(step == "few-bags")
    return (total.sqrt() + (2 * x).sqrt()) ** 2 / k - risk


def _least(excess: Callable[[arb, arb], arb | None]) -> arb:
    """An upper bound on the excess, at a margin and a rate that a search finds to be nearly best.

    The steps hold for every margin and rate, and the learner uses neither. So a poor search can
    only loosen the bound. It moves their logarithms to base 2, in ever shorter strides.
    """

    def at(point: tuple[float, float]) -> arb:
        found = excess(arb(2 ** point[0]), arb(2 ** point[1]))
        return arb.pos_inf() if found is None else found.upper()

    point = (-8.0, 0.0)
    for stride in (2.0 ** (6 - turn // 3) for turn in range(42)):
        moves = product((0, -stride, stride), repeat=2)
        point = min(((point[0] + a, point[1] + b) for a, b in moves), key=at)
    return min(at(point), arb(1))
