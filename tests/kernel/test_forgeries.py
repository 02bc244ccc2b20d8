"""Evidence written by hand that aims at the seams between the kernel's parts."""

from itertools import product

import pytest

from oipac_verify import LimitError
from oipac_verify.kernel.balls import Program
from oipac_verify.kernel.check import check, obligations
from oipac_verify.kernel.evidence import Algebra
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.rules import script_for
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.solver import is_unsatisfiable
from oipac_verify.kernel.syntax import parse_statement, parse_term
from oipac_verify.kernel.terms import Comparison, apply, number


@pytest.mark.parametrize("connective", ["and", "or"])
def test_induction_cannot_move_a_replaced_condition_to_another_value(connective):
    claim = parse_statement(
        {"n": "integer"}, ["n == 1"], f"indicator(1 > 0 {connective} 1 > 0) > 2"
    )
    # At the base the condition's parts are 5, and the step holds because its hypothesis is false.
    steps = [None, None, {"rule": "enclose", "box": {}}, None]
    moved = {"rule": "induction", "variable": "n", "fresh": "m", "base": "0", "premises": steps}
    proof = {"rule": "replace", "old": "indicator(1 > 0)", "new": "5 - 4*n"}
    premises = [{**proof, "premises": [None, moved]}]
    evidence = {"verdict": "proved", "order": [0], "example": {"n": "1"}, "premises": premises}
    judgement = check(claim, evidence, 30)
    assert judgement.verdict == "unknown"
    assert "enclosures do not show" in judgement.reason


@pytest.mark.parametrize(("connective", "combine"), [("and", all), ("or", any)])
def test_every_engine_gives_a_connective_the_same_value(connective, combine):
    for parts in product((-2, 0, 1, 5), repeat=2):
        value = int(combine(part > 0 for part in parts))
        equation = Comparison(apply(connective, *map(number, parts)), "==", number(value))
        assert Program([equation.left])({}) == [value]
        assert truth(equation) == "true"
        assert is_unsatisfiable(script_for(Sequent((), equation), Algebra(linear=True)), 30)


def test_an_inner_index_does_not_inherit_what_is_known_of_a_variable_of_its_name():
    # The root is defined for the integer j, but not for the j between 0 and 1.
    show = "0*sum(sqrt(j^2 - j) + integral(i*sqrt(j^2 - j), j, 0, 1), i, 1, 1) == 0"
    needs = obligations(parse_statement({"j": "integer"}, [], show), [])
    assert any(str(need.goal) == "j'^2 - j' >= 0" and "j'" not in need.integers for need in needs)


def test_a_raised_exponent_is_read_to_its_end():
    assert parse_term("x" + "⁰" * 40 + "²") is parse_term("x^2")
    with pytest.raises(LimitError, match="an exponent is beyond"):
        parse_term("x" + "²" * 5000)


def test_a_variable_named_not_keeps_its_meaning():
    assert str(parse_statement({"not": "real"}, [], "not -1 > 0")) == "not - 1 > 0"
