import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oipac_verify import InputError, tighten, verify
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.prover import narrowing
from oipac_verify.prover.grid import Grid
from oipac_verify.verifier.proof.verdicts import Decision


@pytest.mark.parametrize(
    ("claim", "options", "direction", "proved", "refuted"),
    [
        ("x - x^2 <= c", {}, "min", "0.25", "0.249"),
        ("x - x^2 <= 1/c", {}, "max", "4", "4.01"),
        ("x^2 - 6*x >= c", {}, "max", "-9", "-8.99"),
        ("c >= 10^6*pi", {}, "min", "3150000", "3140000"),
        ("x^2 >= 2", {"assume": "x >= c"}, "min", "1.42", "1.41"),
        ("x^2 + c*x + 1 >= 0", {"direction": "min"}, "min", "-2", "-2.01"),
        ("x^2 + c*x + 1 >= 0", {"direction": "max"}, "max", "2", "2.01"),
        ("sqrt(x - 3) >= 0", {"assume": "x >= c"}, "min", "3", "2.99"),
    ],
)
def test_brackets(claim, options, direction, proved, refuted):
    bracket = tighten(claim, "c", digits=3, timeout=60, **options)
    assert bracket
    assert bracket.direction == direction
    assert (bracket.proved, bracket.refuted) == (Fraction(proved), Fraction(refuted))


def test_the_witness_refutes_and_the_saved_proof_verifies(oipac, tmp_path):
    finished = oipac(
        "tighten", "x - x^3 <= c", "c", "--assume", "x >= 0", "--json", "-o", tmp_path / "p.json"
    )
    found = json.loads(finished.out)
    x = Fraction(found["witness"]["x"])
    assert finished.code == 0
    assert x >= 0 and x - x**3 > Fraction(found["refuted"])
    assert verify(tmp_path / "p.json").check("claim.claim").detail.endswith("<= 0.384901")


def test_a_derived_constant_follows_and_assumptions_are_inherited(oipac, write, linked):
    path = write(linked.replace("factor = 2", 'factor = "2*half"\nhalf = 3'))
    finished = oipac("tighten", path, "half", "--digits", 2)
    assert finished.code == 3
    assert "rests on the assumed bernstein" in finished.out
    assert "half can be as low as 1, but not 0.99\n" in finished.out


def test_no_value_is_proved_through_a_false_lemma(write, linked):
    path = write(linked.replace('"a >= 0", "b >= 0"', '"a >= 0"'))
    bracket = tighten(path, "factor", digits=1, allow_assumed=True)
    assert bracket.proved is None and not bracket
    assert "b) is undefined" in str(bracket)


@pytest.mark.parametrize(
    ("claim", "code", "conclusion"),
    [("c^2 < -1", 1, "no value of c was proved"), ("c^2 > -1", 3, "was found to fail")],
)
def test_a_constant_with_no_best_value(oipac, claim, code, conclusion):
    finished = oipac("tighten", claim, "c")
    assert finished.code == code
    assert conclusion in finished.out


def test_unknowns_leave_the_bracket_open(monkeypatch):
    decide = narrowing.decide

    def hesitant(statements, timeout):
        if any(3 < statement.goals[0].left.rational < 4 for statement in statements):
            return [Decision(Judgement("unknown", "too hard"))] * len(statements)
        return decide(statements, timeout)

    monkeypatch.setattr(narrowing, "decide", hesitant)
    bracket = tighten("c >= pi", "c")
    assert bracket.refuted < Fraction("3.1416") < 4 <= bracket.proved
    assert len(bracket.unknown) == narrowing.MAX_UNKNOWNS
    assert bracket.exit_code == 3
    assert "unknowns kept the bracket from closing" in str(bracket)


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("absent", {}, "there is no constant 'absent'"),
        ("factor", {"claims": ["am-gm"]}, "none of the claims to be proved depends on factor"),
        ("factor", {"claims": ["absent"]}, "there is no claim 'absent'"),
        ("factor", {"digits": 0}, "digits is 0"),
        ("factor", {"direction": "up"}, "choose 'min' or 'max'"),
    ],
)
def test_bad_arguments(write, linked, name, options, reason):
    with pytest.raises(InputError, match=reason):
        tighten(write(linked), name, **options)


@given(st.integers(1, 8), st.fractions(-(10**12), 10**12), st.integers(2, 500))
def test_the_grid_is_ordered_and_invertible(digits, value, width):
    grid = Grid(digits)
    position = grid.position(value)
    assert grid.value(position - 1) < value < grid.value(position + 1)
    assert grid.position(grid.value(position)) == position
    assert position < grid.middle(position, position + width) < position + width


def test_an_unknown_claim_is_named(write, linked):
    with pytest.raises(InputError, match="there is no claim 'absent'"):
        tighten(write(linked), "factor", claims=["absent"])
