import math
from fractions import Fraction as F

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from oipac_verify.bounds import sizes
from oipac_verify.bounds.arguments import count, probability
from oipac_verify.bounds.binomial import binomial_bound, tail_at_most
from oipac_verify.bounds.decimals import float_above, float_below, least_decimal, shown_above
from oipac_verify.bounds.enclosures import at_most, ball
from oipac_verify.bounds.risk import additive_risk_bound, fitted_risk_bound, hoeffding_bound
from oipac_verify.errors import InputError, LimitError

HAIR = F(1, 10**400)
inside = st.fractions(F(1, 1000), F(999, 1000), max_denominator=1000)
counts = st.integers(1, 90).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def tail(k, n, p):
    return sum(math.comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(k + 1))


@given(counts, inside, st.sampled_from([HAIR, F(1, 10**60), F(1, 10**9)]))
def test_the_tail_is_compared_exactly_even_at_a_tie(sample, p, gap):
    exact = tail(*sample, p)
    assert tail_at_most(*sample, p, exact) is True
    assert tail_at_most(*sample, p, exact * (1 + gap)) is True
    assert tail_at_most(*sample, p, exact * (1 - gap)) is False


@pytest.mark.parametrize(
    ("k", "n"), [(0, 1), (1, 2), (1, 40), (3, 40), (13, 40), (20, 40), (39, 40)]
)
def test_the_tail_on_each_side_of_the_mean(k, n):
    for p in (F(1, 100), F(1, 3), F(9, 10)):
        exact = tail(k, n, p)
        for gap in (F(1, 10), F(1, 10**20)):
            step = gap * min(exact, 1 - exact)
            assert tail_at_most(k, n, p, exact + step) is True
            assert tail_at_most(k, n, p, exact - step) is False


@pytest.mark.parametrize(
    ("errors", "risk", "expected"), [(0, 0, False), (4, 1, True), (5, 1, False)]
)
def test_the_tail_at_the_ends(errors, risk, expected):
    assert tail_at_most(errors, 5, F(risk), F(1, 2)) is expected


def test_no_errors_on_many_rows_need_no_exact_sum():
    assert tail_at_most(0, 10**9, F(3, 10**9), F(1, 20)) is True


def test_a_tie_too_long_to_sum_is_undecided_and_rounds_up():
    assert tail_at_most(50_000, 100_001, F(1, 2), F(1, 2)) is None
    assert binomial_bound(50_000, 100_001, F(1, 2)) == F(1, 2) + F(1, 10**12)


@given(counts, inside)
def test_the_binomial_bound_is_valid_and_least(sample, delta):
    bound = binomial_bound(*sample, delta)
    assert bound == 1 or tail(*sample, bound) <= delta
    assert tail(*sample, bound - F(1, 10**12)) > delta
    assert bound <= hoeffding_bound(*sample, delta) <= 1
    assert bound <= fitted_risk_bound(*sample, delta) <= 1


@pytest.mark.parametrize(
    ("errors", "rows", "delta"), [(600_000, 2 * 10**6, "5e-5"), (3, 10**9, "1e-80")]
)
def test_large_samples_agree_with_scipy(errors, rows, delta):
    expected = beta.isf(float(delta), errors + 1, rows - errors)
    assert float(binomial_bound(errors, rows, F(delta))) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("risk", [F(1, 50), F(3, 10), F(9, 10)])
def test_the_binomial_bound_fails_no_more_often_than_delta(risk):
    failing = [k for k in range(61) if binomial_bound(k, 60, F(1, 3)) < risk]
    assert 0 < tail(max(failing), 60, risk) <= F(1, 3)


@pytest.mark.parametrize("bound", [binomial_bound, hoeffding_bound, fitted_risk_bound])
def test_one_wrong_row_bounds_nothing(bound):
    assert bound(1, 1, F(1, 20)) == 1


def test_radii_are_rounded_up():
    with mpmath.workdps(50):
        for bound, radius in (
            (hoeffding_bound, mpmath.sqrt(mpmath.log(20) / 2000)),
            (additive_risk_bound, mpmath.sqrt(2 * mpmath.log(40) / 1000)),
        ):
            slack = bound(100, 1000, F(1, 20)) - F(1, 10) - F(str(radius))
            assert 0 <= slack < F(1, 10**12)


@pytest.mark.parametrize("bound", [binomial_bound, hoeffding_bound, fitted_risk_bound])
@pytest.mark.parametrize(
    ("errors", "rows", "reason"),
    [(-1, 5, "cannot be"), (6, 5, "cannot be"), (0, 0, "cannot be"), (0, 10**10, "limit")],
)
def test_impossible_counts_are_refused(bound, errors, rows, reason):
    with pytest.raises(InputError, match=reason):
        bound(errors, rows, F(1, 20))


@given(st.integers(1, 50), st.integers(1, 60), inside)
def test_the_exact_size_decides_ties(hypotheses, m, epsilon):
    delta = hypotheses * (1 - epsilon) ** m
    assert sizes.realizable_exact(hypotheses, m, epsilon, delta) is True
    assert sizes.realizable_exact(hypotheses, m, epsilon, delta * (1 - HAIR)) is False
    assert sizes.realizable_exact(hypotheses, m + 10**6, epsilon, delta) is True


def test_balls_leave_an_inexact_equality_undecided():
    assert at_most(lambda: ball(2), 2) is True
    assert at_most(lambda: ball(2).sqrt() ** 2, 2) is None
    assert at_most(lambda: ball(2).sqrt() ** 2, 2 + HAIR) is True
    assert at_most(lambda: ball(2).sqrt() ** 2, 2 - HAIR) is False


@given(st.fractions(0, 1))
def test_printed_numbers_lie_on_the_safe_side(value):
    above, below = float_above(value), float_below(value)
    assert max(F(below), F(repr(below))) <= value <= min(F(above), F(repr(above)))
    assert above - below < 1e-15
    assert F(shown_above(value)) >= value


def test_a_float_is_moved_only_where_it_must_be():
    assert (float_above(F(1, 2)), float_below(F(1, 2))) == (0.5, 0.5)


def test_the_search_stops_at_both_ends():
    assert least_decimal(lambda x: True) == F(1, 10**300)
    assert least_decimal(lambda x: None) == 1


@pytest.mark.parametrize(
    ("read", "text", "error", "reason"),
    [
        (probability, "0", InputError, "strictly between"),
        (probability, "1", InputError, "strictly between"),
        (probability, "5", InputError, "between 0 and 1"),
        (probability, "nan", InputError, "give a number"),
        (probability, "1e-301", LimitError, "below the limit"),
        (probability, "0." + "3" * 463, LimitError, "denominator"),
        (count, "0", InputError, "at least 1"),
        (count, "2.5", InputError, "whole number"),
        (count, True, InputError, "give a number"),
        (count, "9^999999999999", LimitError, "binary digits"),
        (count, "2^10001", LimitError, "binary digits"),
    ],
)
def test_bad_arguments_are_named(read, text, error, reason):
    with pytest.raises(error, match=f"x .*{reason}"):
        read(text, "x")
