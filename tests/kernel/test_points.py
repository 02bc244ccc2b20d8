import random

import pytest

from oipac_verify.kernel.points import truth
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.kernel.terms import Comparison
from tests.kernel import oracle

CASES = {
    "true": [
        "0^0 == 1",
        "(-2)^3 == -8",
        "0*pi == 0",
        "abs(pi - e) == pi - e",
        "sqrt(4) == 2",
        "log(22) == log(2) + log(11)",
        "log(12) == 2*log(2) + log(3)",
        "exp(log(7)/2) == sqrt(7)",
        "sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2)",
        "ceil(log(8)/log(2)) == 3",
        "floor(-pi) == -4",
        "ceil(-pi) == -3",
        "sqrt(log(4) - 2*log(2)) == 0",
        "(log(4) - 2*log(2))^0 == 1",
        "min(e, pi) == e",
        "max(e, pi) == pi",
        "abs(e - pi) == pi - e",
        "exp(1e-300) > 1",
        "(1 + 1e-9)^1e9 < e",
        "9^9^9 > 1",
    ],
    "false": ["exp(pi*sqrt(163)) == 640320^3 + 744", "log(6) > log(2) + log(3)", "1/3 != 2/6"],
    "undefined": [
        "0*log(0) == 0",
        "0^(-2) == 0",
        "0^(-1/2) == 0",
        "0^(-pi) == 0",
        "(-8)^(1/3) == -2",
        "(-1)^pi == 1",
        "sqrt(e - pi)^2 < 0",
        "1/(log(4) - 2*log(2)) > 0",
        "log(-1)^0 == 1",
    ],
    "unknown": ["x == x", "exp(exp(exp(100))) > exp(exp(exp(99)))", "floor(exp(1e9)) > 0"],
}


@pytest.mark.parametrize(("text", "expected"), [(t, k) for k in CASES for t in CASES[k]])
def test_closed_comparisons(text, expected):
    assert truth(*parse_comparisons(text)) == expected


def test_agreement_with_mpmath():
    rng, seen = random.Random(0), set()
    for _ in range(1500):
        left, right = (oracle.random_term(rng, [], 3) for _ in range(2))
        item = Comparison(left, rng.choice(["<", "<=", "==", "!=", ">=", ">"]), right)
        expected = oracle.truth(item, {})
        if expected != "murky":
            assert truth(item) == expected, item
            seen.add(expected)
    assert seen == {"true", "false", "undefined"}
