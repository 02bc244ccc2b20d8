"""Whole pieces of evidence: their format, their points, and what a verdict implies."""

import subprocess
import sys

import pytest

from oipac_verify.kernel.check import check
from oipac_verify.kernel.syntax import parse_statement


def claim(assume, show, sort="real"):
    return parse_statement({"x": sort}, assume, show)


def proved(order, premises, example="1"):
    point = example and {"x": example}
    return {"verdict": "proved", "order": order, "example": point, "premises": premises}


def at(verdict, value):
    return {"verdict": verdict, "witness": {"x": value}}


def pole(start, end):
    return {"verdict": "pole", "start": {"x": start}, "end": {"x": end}}


TRUE = claim(["x > 0"], "x + 1/x >= 2")
FALSE = claim(["x > 0"], "x >= 1")
DEEP = None
for _ in range(5_000):
    DEEP = {"rule": "cases", "case": "x > 0", "premises": [DEEP, None]}

ACCEPTED = [
    (TRUE, proved([0], [None, None]), "proved", "can be met at x = 1"),
    (claim(["1/x > 1", "x > 0"], "x < 1"), proved([1, 0], [None] * 2, "1/2"), "proved", "x = 1/2"),
    (claim(["x^3 + x == 3"], "x > 1"), proved([0], [None], None), "proved", "can be met"),
    (claim(["x > 0"], "x > 0", "integer"), proved([0], [None], None), "proved", "can be met"),
    (FALSE, at("refuted", "1/2"), "refuted", "x >= 1 is false at x = 1/2"),
    (claim(["x^2 == 2"], "x < 1"), at("refuted", "sqrt(2)"), "refuted", "at x = sqrt(2)"),
    (claim([], "0 <= x^2 < 4"), at("refuted", "2"), "refuted", "x^2 < 4 is false"),
    (claim([], "x/x == 1"), at("undefined", "0"), "ill-posed", "x/x is undefined at x = 0"),
    (claim(["log(x) > 0"], "x > 1"), at("undefined", "0"), "ill-posed", "log(x) is undefined"),
    (
        claim(["x < x"], "x > 1"),
        {"verdict": "contradictory", "proof": None},
        "ill-posed",
        "contradict",
    ),
    (
        claim(["x > 0"], "1/(exp(x) - 2 - x) > 0"),
        pole("1", "3/2"),
        "ill-posed",
        "between the points",
    ),
    (TRUE, {"verdict": "unknown"}, "unknown", "neither a proof nor"),
]

REJECTED = {
    "no object": (TRUE, [], "malformed"),
    "no verdict": (TRUE, {}, "malformed"),
    "unknown key": (TRUE, {**proved([0], [None, None]), "trust": True}, "unknown field"),
    "unknown rule": (TRUE, proved([0], [None, {"rule": "sorry"}]), "malformed"),
    "false for 0": (TRUE, proved([False], [None, None]), "Expected `int`"),
    "float for 0": (TRUE, proved([0.0], [None, None]), "Expected `int`"),
    "number for a term": (FALSE, at("refuted", 0.5), "formula as text"),
    "code for a term": (FALSE, at("refuted", "exit()"), "malformed"),
    "chain for a claim": (
        TRUE,
        proved([0], [None, {"rule": "have", "claim": "0 < x < 1"}]),
        "not a chain",
    ),
    "endless nesting": (TRUE, proved([0], [None, DEEP]), "malformed"),
    "goal skipped": (FALSE, proved([0], []), "1 premises have 0 proofs"),
    "premise skipped": (
        FALSE,
        proved([0], [{"rule": "have", "claim": "x > 2"}]),
        "2 premises have 0",
    ),
    "spare proof": (TRUE, proved([0], [None] * 3), "2 premises have 3"),
    "second link false": (claim([], "0 <= x^2 < 4"), proved([], [None] * 2), "'x^2 < 4'"),
    "assumption dropped": (TRUE, proved([], [None, None]), "each assumption once"),
    "negative index": (TRUE, proved([-1], [None, None]), "each assumption once"),
    "cancelled division": (claim([], "x/x == 1"), proved([], [None] * 2), "'x != 0'"),
    "squared root": (claim([], "sqrt(x)^2 == x"), proved([], [None] * 2), "'x >= 0'"),
    "zero times log": (claim(["x >= 0"], "0*log(x) == 0"), proved([0], [None] * 2), "then x > 0'"),
    "negative power": (claim([], "x^(-2) > 0"), proved([], [None] * 2), "'x != 0'"),
    "root by a power": (claim([], "x^(1/3) >= 0"), proved([], [None] * 2), "'x >= 0'"),
    "zero to a variable": (claim([], "0^x >= 0"), proved([], [None] * 3), "then x >= 0'"),
    "negative to a variable": (claim([], "0*(-1)^x == 0"), proved([], [None] * 3), "floor(x) == x"),
    "assumption defines itself": (claim(["1/x > 0"], "x > 0"), proved([0], [None] * 2), "'x != 0'"),
    "vacuous": (claim(["x < x"], "x > 5"), proved([0], [None]), "x < x is false at the given"),
    "vacuous without example": (
        claim(["x < x"], "x > 5"),
        proved([0], [None], None),
        "have a solution",
    ),
    "model of an abstraction": (
        claim(["exp(x) < x"], "x > 0"),
        proved([0], [None], None),
        "have a solution",
    ),
    "abstraction, then a root": (
        claim(["exp(x) < sqrt(x^2)", "x > 0"], "x > 0"),
        proved([0, 1], [None] * 2, None),
        "have a solution",
    ),
    "half-open witness": (
        parse_statement({"x": "real", "y": "real"}, [], "x > y"),
        {"verdict": "refuted", "witness": {"x": "0", "y": "x"}},
        "must give each variable",
    ),
    "model in the reals": (
        claim(["2*x == 1"], "x > 0", "integer"),
        proved([0], [None], None),
        "have a solution",
    ),
    "empty witness": (FALSE, {"verdict": "refuted", "witness": {}}, "must give each variable"),
    "open witness": (FALSE, at("refuted", "x"), "must give each variable"),
    "witness outside": (FALSE, at("refuted", "0"), "x > 0 is false at the given point"),
    "witness that holds": (FALSE, at("refuted", "1"), "no goal is false"),
    "undefined witness": (claim([], "1 < 0"), at("refuted", "1/0"), "is undefined at the given"),
    "fraction for an integer": (
        claim(["x > 0"], "x >= 1", "integer"),
        at("refuted", "1/2"),
        "floor(1/2) == 1/2 is false",
    ),
    "undefined is not false": (claim([], "1/x > 0"), at("refuted", "0"), "no goal is false"),
    "undefined assumption": (
        claim(["1/x > 0"], "x > 0"),
        at("refuted", "0"),
        "1/x > 0 is undefined",
    ),
    "defined point": (TRUE, at("undefined", "1"), "no term is undefined"),
    "excluded point": (TRUE, at("undefined", "0"), "x > 0 is false"),
    "pole without a sign change": (TRUE, pole("1", "2"), "no continuous divisor"),
    "excluded pole": (claim(["x != 0"], "1/x > 0"), pole("-1", "1"), "may leave the domain"),
    "pole between integers": (
        claim([], "1/(2*x - 1) > 0", "integer"),
        pole("0", "1"),
        "may leave the domain",
    ),
    "jump over zero": (
        claim([], "1/(floor(x) + 1/2) > 0"),
        pole("-1", "1"),
        "no continuous divisor",
    ),
    "jump of a power": (
        claim([], "1/(0^(x^2) - 1/2) > 0"),
        pole("0", "1"),
        "no continuous divisor",
    ),
    "consistent": (TRUE, {"verdict": "contradictory", "proof": None}, "then a contradiction'"),
}


@pytest.mark.parametrize(("statement", "data", "verdict", "reason"), ACCEPTED)
def test_accepted(statement, data, verdict, reason):
    judgement = check(statement, data, 30)
    assert (judgement.verdict, judgement.rejected) == (verdict, False)
    assert reason in judgement.reason


@pytest.mark.parametrize("name", REJECTED)
def test_rejected(name):
    statement, data, reason = REJECTED[name]
    judgement = check(statement, data, 30)
    assert (judgement.verdict, judgement.rejected) == ("unknown", True)
    assert reason in judgement.reason


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_no_time_is_no_verdict(seconds):
    judgement = check(TRUE, proved([0], [None, None]), seconds)
    assert (judgement.verdict, judgement.rejected) == ("unknown", False)
    assert "time ran out" in judgement.reason


def test_an_undecidable_witness_is_no_verdict():
    judgement = check(
        claim([], "exp(exp(exp(x))) < exp(exp(exp(x - 1)))"), at("refuted", "100"), 30
    )
    assert (judgement.verdict, judgement.rejected) == ("unknown", False)
    assert "could not be decided" in judgement.reason


def test_an_undecidable_assumption_is_not_met():
    statement = claim(["exp(exp(exp(x))) < exp(exp(exp(x - 1)))"], "x < 0")
    judgement = check(statement, at("refuted", "100"), 30)
    assert (judgement.verdict, judgement.rejected) == ("unknown", False)
    assert "could not be decided at the given point" in judgement.reason


def test_a_goal_that_needs_no_work_is_still_a_step():
    (step,) = check(claim(["x > 0"], "x >= 0"), proved([0], [None]), 30).steps
    assert step.claim == "if x > 0, then x >= 0"


def test_terms_cannot_be_doubled_without_end():
    tower = None
    for _ in range(40):
        tower = {"rule": "replace", "old": "x", "new": "max(x, x)", "premises": [None, tower]}
    assert "symbols" in check(FALSE, proved([0], [tower]), 60).reason


def test_steps_are_numbered_and_scripts_hide_names():
    statement = parse_statement({"assert": "real"}, ["assert > 0"], "assert + 1 > 0")
    have = {"rule": "have", "claim": "assert > -1", "premises": [None, None]}
    judgement = check(statement, {**proved([0], [have]), "example": {"assert": "1"}}, 30)
    assert str(judgement.steps[-1]) == (
        "3. if assert > 0, then assert + 1 > 0  [by way of assert > -1; from 1, 2]"
    )
    assert [number for number, _ in judgement.obligations] == [1, 2]
    assert all(text.count("assert") == text.count("(assert (") for _, text in judgement.obligations)


def test_rational_claims_load_no_solver_and_need_no_assert():
    program = (
        "import sys; from oipac_verify.kernel.check import check;"
        "from oipac_verify.kernel.syntax import parse_statement as p;"
        "print([check(p({}, [], s), {'verdict': 'refuted', 'witness': {}}, 9).verdict"
        " for s in ('1/3 < 0.33', '1/3 < 0.34')], {'z3', 'flint', 'sympy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-O", "-c", program], capture_output=True, text=True)
    assert done.stdout == "['refuted', 'unknown'] set()\n"
