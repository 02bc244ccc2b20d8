"""Taylor enclosures, against values from mpmath and on dips that lower orders do not see."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb, ctx

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.balls import Program, to_ball
from oipac_verify.kernel.boxes import _Bound, _Expansion, holds_between, show_positive
from oipac_verify.kernel.calculus import smoothness_conditions
from oipac_verify.kernel.syntax import parse_comparisons, parse_term
from oipac_verify.kernel.terms import ONE, ZERO, number
from oipac_verify.runtime.deadline import Deadline
from tests.kernel import oracle


def between(low, high):
    return to_ball(Fraction(low)).union(to_ball(Fraction(high)))


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize("text", ["exp(x)", "x^5", "-1/x", "sqrt(x)"])
def test_taylors_formula_encloses_the_change(text, order):
    """With the centre outside the offsets' ball, a wrong sign or coefficient cannot hide."""
    term, step = parse_term(text), Fraction(1, 64)
    with ctx.workprec(128):
        start, end = (Program([term])({"x": to_ball(x)})[0] for x in (Fraction(1), 1 + step))
        expansion = _Expansion(term, "x", order)
        assert expansion.change({"x": arb(1)}, {"x": between(1, 1 + step)}).contains(end - start)
        near = expansion.change({"x": arb(1)}, {"x": to_ball(1 + step)})
        assert abs(near - (end - start)) < 100 * to_ball(step) ** (order + 1)


@pytest.mark.parametrize("names", [["x"], ["x", "y"]])
def test_no_piece_with_a_negative_value_is_positive(names):
    rng, tried = random.Random(0), 0
    while tried < 150:
        term = oracle.random_term(rng, names, 3, [*oracle.SMOOTH, "abs"])
        corner = {name: Fraction(rng.randint(-4, 8), 4) for name in names}
        width = rng.choice([Fraction(1, 100), Fraction(-1, 100), Fraction(1, 2), -2])
        with suppress(oracle.Undefined, oracle.Murky), ctx.workprec(128):
            above = Fraction(float(oracle.value(term, corner)))
            gap = term - number(above + (1 + abs(above)) / 10**12)
            box = {name: between(x, x + width) for name, x in corner.items()}
            assert not _Bound(gap, names).is_positive(box), (gap, corner, width)
            tried += 1


def test_no_expansion_is_made_across_a_pole_that_its_slopes_do_not_show():
    term = parse_term("(1/(y - 0.3))^0 + x - x")
    with ctx.workprec(64):
        assert not _Bound(term - parse_term("0.9"), ["x", "y"]).is_positive(
            {"x": between(0, 1), "y": between(0, 1)}
        )


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("x^0 + x^1 + x^2", []),
        ("x^(-1) + (x + 1)^(-2)", ["x != 0", "x + 1 != 0"]),
        ("x^(1/2) + (x + 1)^(-3/2) + (x + 2)^(4/3)", ["x > 0", "x + 1 > 0", "x + 2 > 0"]),
        ("x/y + x*(-1) + log(y)", []),
        ("log(sqrt(x)) + 1/abs(x - 1)", ["x > 0", "sqrt(x) > 0", "x - 1 != 0", "abs(x - 1) != 0"]),
    ],
)
def test_what_smoothness_needs(text, conditions):
    assert list(map(str, smoothness_conditions(parse_term(text), "x"))) == conditions


def test_expansions_settle_what_plain_enclosures_cannot():
    term = parse_term("exp(x) - 1 - x - x^2/2 + 1e-9")
    assert 1 < show_positive(term, {"x": (ZERO, ONE)}, [], Deadline(60)) < 200


def test_only_pieces_that_break_a_hypothesis_are_left_out():
    box, term = {"x": (-ONE, ONE)}, parse_term("x + 0.1")
    assert show_positive(term, box, parse_comparisons("0 < x < 5"), Deadline(60))
    with pytest.raises(UndecidedError, match="enclosures do not show"):
        show_positive(term, box, parse_comparisons("-0.2 < x < 5"), Deadline(60))
    with pytest.raises(UndecidedError, match="time ran out"):
        show_positive(term, box, [], Deadline(0))


@pytest.mark.parametrize(("text", "holds"), [("x > -1", True), ("x > 0", False), ("x < 1", False)])
def test_a_comparison_between_two_points(text, holds):
    assert holds_between(*parse_comparisons(text), {"x": ZERO}, {"x": ONE}) == holds
