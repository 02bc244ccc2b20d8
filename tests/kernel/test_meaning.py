"""Normal forms, derivatives, enclosures and scripts, each against values from mpmath."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import ctx
from mpmath import mp

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.balls import Program, to_ball
from oipac_verify.kernel.calculus import derivative, smoothness_conditions
from oipac_verify.kernel.linear import linear_script
from oipac_verify.kernel.normal import Normaliser
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.solver import solve
from oipac_verify.kernel.syntax import parse_comparisons, parse_term
from oipac_verify.kernel.terms import Comparison, number, variable
from oipac_verify.prover.search.shapes import Shape
from oipac_verify.runtime.deadline import Deadline
from tests.kernel import oracle

MANY = " + ".join(f"x{index}" for index in range(33))


def samples(count, operations=oracle.ANY, depth=3):
    """Terms with a point, on either side of zero, and their value there."""
    rng = random.Random(count)
    while count:
        term = oracle.random_term(rng, ["x", "y"], depth, operations)
        point = {name: Fraction(rng.randint(-6, 9), rng.choice([1, 2, 3])) for name in "xy"}
        with suppress(oracle.Undefined, oracle.Murky):
            yield term, point, oracle.value(term, point)
            count -= 1


def close(a, b, digits=40):
    with mp.workdps(oracle.DIGITS):
        return abs(mp.convert(a) - mp.convert(b)) <= (1 + abs(mp.convert(a))) / 10**digits


class Unguessing(Shape):
    sign = Normaliser.sign


def test_normal_forms_keep_the_value():
    compared = 0
    for term, point, expected in samples(1200, depth=4):
        with suppress(UndecidedError, oracle.Murky):
            shape = Unguessing(term, None)
            assert close(expected, oracle.value(shape.term(shape.value), point)), (term, point)
            compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("signs", "term", "vanishes"),
    [
        ([], "log(x*y/2) - log(abs(x)) - log(abs(y)) + log(2)", True),
        ([], "exp(x + y) - exp(x/2)^2*exp(y)", True),
        ([], "sqrt(x^2) - abs(x)", True),
        ([], "min(x, y) + max(x, y) - x - y", True),
        ([], "e - exp(1)", True),
        ([], "exp(x/(x + 1)) - e*exp(-1/(x + 1))", True),
        ([], "sqrt(x + 1)^2 - abs(x + 1)", True),
        ([], "pi^x*pi^(1 - x) - pi", True),
        ([], "(x^(2/13))^13 - abs(x)", False),
        ([], "(x^(2/3))^3 - x^2", True),
        ([], "log(22) - log(2)", False),
        ([], "sqrt(x/13) - sqrt(x)", False),
        ([], "sqrt(x^2) - x", False),
        ([], "exp(log(x^2)/2) - x", False),
        (["x <= 0"], "sqrt(x^2) + x", True),
        (["x == 0"], "sqrt(x^2) + x", False),
        (["x != 0"], "sqrt(x^2) - x", False),
        (["x > 0"], "x^y*x^(1 - y) - x", True),
        (["x >= 0"], "x^y*x^(1 - y) - x", False),
        (["x < 0"], "x^y - (-x)^y", False),
    ],
)
def test_laws_and_the_signs_they_need(signs, term, vanishes):
    normaliser = Normaliser([link for text in signs for link in parse_comparisons(text)])
    assert (normaliser.forms([parse_term(term)])[0].constant == 0) == vanishes


@pytest.mark.parametrize("text", ["((x + y + z + 1)^60)^60", "1/(x - x)", "log(x - x)", MANY])
def test_normal_forms_give_up_cleanly(text):
    with pytest.raises(UndecidedError, match=r"too large|zero|more than 32 atoms"):
        Normaliser().forms([parse_term(text)])


def test_derivatives_match_difference_quotients():
    step, compared = Fraction(1, 10**30), 0
    for term, point, start in samples(600, [*oracle.SMOOTH, "abs", "neg"]):
        if all(oracle.truth(item, point) == "true" for item in smoothness_conditions(term, "x")):
            with suppress(oracle.Murky), mp.workdps(oracle.DIGITS):
                end = oracle.value(term, {**point, "x": point["x"] + step})
                slope = (mp.convert(end) - mp.convert(start)) / mp.convert(step)
                assert close(slope, oracle.value(derivative(term, "x"), point), 12), term
                compared += 1
    assert compared > 400


@pytest.mark.parametrize(
    ("text", "low", "high", "values"),
    [
        ("x^(1/3)", -1, 8, [0, 2]),
        ("x^(1/3)", 0, 0, [0]),
        ("x^(1/3)", -1, Fraction(1, 8), [0, Fraction(1, 2)]),
        ("x^(3/2)", 0, 9, [0, 27]),
        ("sqrt(x)", 0, 0, [0]),
        ("sqrt(x)", -1, Fraction(1, 4), [0, Fraction(1, 2)]),
    ],
)
def test_roots_are_enclosed_up_to_the_edge_of_their_domain(text, low, high, values):
    (ball,) = Program([parse_term(text)])({"x": to_ball(low).union(to_ball(high))})
    assert ball.is_finite()
    assert all(ball.contains(to_ball(value)) for value in values)


def test_enclosures_hold_the_value():
    with ctx.workprec(64):
        for term, point, expected in samples(900):
            box = {name: to_ball(x).union(to_ball(x - Fraction(1, 8))) for name, x in point.items()}
            (ball,) = Program([term])(box)
            centre = Fraction(float(expected))
            slack = (1 + abs(centre)) / 10**12
            assert not (ball > to_ball(centre + slack) or ball < to_ball(centre - slack)), term


@pytest.mark.parametrize(
    "encode",
    [
        linear_script,
        lambda sequent: Encoding(sequent).script,
        lambda sequent: Encoding(sequent, facts=True, integers=True).script,
    ],
    ids=["linear", "plain", "facts"],
)
def test_a_violation_satisfies_the_script(encode):
    for term, point, expected in samples(150):
        centre = Fraction(float(expected))
        slack = (1 + abs(centre)) / 10**9
        pinned = [Comparison(variable(name), "==", number(x)) for name, x in point.items()]
        above = Comparison(term, ">", number(centre - slack))
        false = Sequent((*pinned, above), Comparison(term, ">", number(centre + slack)))
        assert solve(encode(false), Deadline(60), [0]).status != "unsat", false
