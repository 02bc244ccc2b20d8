"""Forged uses of the rules for laws, sums and integrals. Each is refused for its own reason."""

import pytest

from oipac_verify.kernel import evidence
from oipac_verify.kernel.check import check
from oipac_verify.kernel.rules import infer
from oipac_verify.kernel.sequent import FALSE, FaultyEvidenceError, Sequent
from oipac_verify.kernel.syntax import parse_comparisons, parse_statement
from oipac_verify.prover.search import search
from oipac_verify.runtime.deadline import Deadline

SORTS = {"x": "real", "n": "integer"}


def premises(assume, show, step):
    """What a step leaves to prove, as text."""
    statement = parse_statement(SORTS, [assume], show)
    (node,) = evidence.decode(
        {"verdict": "proved", "order": [], "example": None, "premises": [step]}, statement
    ).premises
    sequent = Sequent(statement.assumptions, statement.goals[0], statement.integers)
    return infer(sequent, node, Deadline(5)).premises


def fade(bound, rate, start="1", **more):
    return {"bound": bound, "rate": rate, "start": start, **more}


def converges(low=None, high=None):
    return {"rule": "converges", "index": "t", "fades": [low, high]}


def telescope(term, primitive, relation="==", limits=(None, None), index="t"):
    terms = [["1", text] for text in term.split(";")]
    step = {"terms": terms, "relation": relation, "primitive": primitive, "limits": list(limits)}
    return {"rule": "telescope", "index": index, **step}


def induction(variable="n", base="0", fresh="m"):
    return {"rule": "induction", "variable": variable, "base": base, "fresh": fresh}


def fact(name, *values):
    return {"rule": "fact", "name": name, "values": [*values, "0", "0"][:3]}


def split(term, *cuts, empty=False):
    return {"rule": "split", "term": term, "cuts": list(cuts), "empty": empty}


def substitute(term, path, low, high, index="u"):
    return {"rule": "substitute", "term": term, "index": index, "path": path, "ends": [low, high]}


def diverges(size="1", **more):
    return {"rule": "diverges", "index": "t", "upper": True, "start": "1", "size": size, **more}


SUM, AREA, TAIL = "sum(t, t, 1, n)", "integral(t, t, 0, x)", "integral(1/t^2, t, 1, oo)"
LINE = "integral(exp(-t^2), t, -oo, oo)"
HARMONIC, POLE = "converges(sum(1/t, t, 1, oo)) > 0", "converges(integral(1/t, t, 0, 1)) > 0"
SLOW = {"value": "0", "parts": [["1 - 1/t", fade("1 - 1/t", "1")]]}


@pytest.mark.parametrize(
    ("show", "step", "reason"),
    [
        ("x > 0", fact("Riemann's hypothesis", "x"), "there is no law named"),
        ("x > 0", induction("x"), "must be an integer variable"),
        ("n > 0", induction(base="n"), "that the base lacks"),
        ("n > x", induction(fresh="x"), "'x' is not fresh"),
        ("x > 0", split("x + 1"), "is no sum or prod or integral"),
        ("x > 0", split(TAIL, empty=True), "an infinite range is not empty"),
        ("x > 0", {"rule": "exponentiate", "term": SUM}, "is no prod"),
        ("x > 0", telescope("prod(t, t, 1, n)", "0"), "is no sum or integral"),
        ("x > 0", telescope(f"{SUM};sum(t, t, 0, n)", "0"), "with the same ends"),
        ("x > 0", telescope(f"{SUM};integral(t, t, 1, n)", "0"), "of one kind"),
        ("x > 0", telescope(SUM, "x", index="x"), "'x' is not fresh"),
        ("x > 0", telescope(SUM, "t", index="n"), "'n' is not fresh"),
        ("x > 0", telescope(TAIL, "-1/t"), "an infinite end needs a limit"),
        ("x > 0", telescope(SUM, "t", limits=(None, SLOW)), "only at the upper end oo"),
        ("x > 0", telescope(TAIL, "t", limits=(None, {**SLOW, "value": "t"})), "not fresh"),
        ("x > 0", telescope(AREA, "floor(t)"), "no derivative that the kernel knows"),
        ("x > 0", telescope(SUM, "0", "!="), "malformed"),
        # With no parts, nothing would tie a limit to the end of the range.
        ("x > 0", telescope(SUM, "t", limits=(None, {"value": "0", "parts": []})), "malformed"),
        ("x > 0", substitute(SUM, "u + 1", "0", "n - 1"), "is no integral"),
        ("x > 0", substitute(TAIL, "1/u", "1", "0"), "needs finite ends"),
        ("x > 0", substitute(AREA, "2*x", "0", "1", index="x"), "'x' is not fresh"),
        ("x > 0", substitute(AREA, "u", "0", "u"), "'u' is not fresh"),
        ("x > 0", substitute(AREA, "x*floor(u)", "0", "1"), "no derivative that the kernel knows"),
        ("x > 0", converges(), "the goal is not converges"),
        (HARMONIC, converges(), "must fade at an infinite end"),
        (HARMONIC, converges(high=fade("1/t", "t")), "'t' is not fresh"),
        (HARMONIC, converges(high=fade("1/t", "2", start="t")), "'t' is not fresh"),
        (HARMONIC, diverges(), "the goal is not converges"),
        ("converges(sum(2^t, t, -oo, 0)) > 0", converges(fade("2^t", "2")), "only at the upper"),
        ("converges(integral(1/(t - floor(t) + 1), t, 0, 1)) > 0", converges(), "may jump"),
        (f"converges({TAIL}) <= 0", diverges(swinging=True), "not for a integral"),
        ("converges(prod(1/2, t, 1, oo)) <= 0", diverges(), "not for a prod"),
        (f"converges({TAIL}) <= 0", diverges("1/t"), "'t' is not fresh"),
    ],
)
def test_a_step_that_does_not_fit(show, step, reason):
    with pytest.raises(FaultyEvidenceError, match=reason):
        premises("1 > 0", show, step)


@pytest.mark.parametrize(
    ("assume", "show", "step", "false"),
    [
        ("x > -1", "x > 0", fact("Stirling's formula", "x - 1"), "x - 1 > 0"),
        ("x < 0", "x > 0", fact("power of a power", "x", "2", "1/2"), "floor(1/2) == 1/2"),
        ("x < 0", "x > 0", fact("power of a product", "x", "1/2", "x"), "x >= 0"),
        ("n >= -1", "n >= 0", induction(), "0 <= n"),
        ("n >= 1", "n != 1", induction(base="1/2"), "floor(1/2) == 1/2"),
        ("n >= 0", "n <= 5", induction(), "n + 1 <= 5"),
        ("n >= 2", "0/(n - 1) == 0", induction(base="1"), "1 - 1 != 0"),
        ("n >= 0", "x > 0", split(SUM, ["2", "3"]), "3 <= n + 1"),
        ("n >= 5", "x > 0", split(SUM, ["2", "4"]), "4 == 2 + 1"),
        ("n >= 5", "x > 0", split(SUM, ["1.5", "2.5"]), "floor(1.5) == 1.5"),
        ("n >= 0", "x > 0", split(SUM, empty=True), "n < 1"),
        ("x < 0", "x > 0", split(AREA, empty=True), "x == 0"),
        ("n >= 1", "x > 0", {"rule": "exponentiate", "term": "prod(t, t, 0, n)"}, "t > 0"),
        ("n >= -5", "x > 0", telescope(SUM, "t*(t - 1)/2"), "1 <= n + 1"),
        ("n >= 0", "x > 0", telescope(SUM, "0", ">"), "1 <= n"),
        ("x >= 0", "x > 0", telescope(AREA, "0", ">"), "0 != x"),
        ("x < 0", "x > 0", telescope("integral(1, t, 0, x)", "0", ">="), "0 >= 1"),
        ("x > 0", "x > 0", telescope("integral(t, t, -1, 1)", "-1/t", "<="), "t != 0"),
        (
            "x > 0",
            "x > 0",
            telescope(TAIL, "1 - 1/t", limits=(None, SLOW)),
            "t*(-(-(1/t)/t)) + 1*(1 - 1/t) <= 0",
        ),
        ("x > 0", "x > 0", substitute(AREA, "2*u", "0", "x"), "2*x == x"),
        ("x > 0", "x > 0", substitute(AREA, "x*u^2", "0", "1/(x - 1)"), "x - 1 != 0"),
        ("x > 0", "x > 0", substitute("integral(t, t, -1, 1)", "1/u", "-1", "1"), "u != 0"),
        ("x > 0", "x > 0", substitute("integral(t, t, 1, 4)", "u^2", "-1", "2"), "2*u != 0"),
        ("x > 0", HARMONIC, converges(high=fade("1/t", "1")), "1 > 1"),
        ("x > 0", HARMONIC, converges(high=fade("1/t^2", "2")), "1/t <= 1/t^2"),
        (
            "x > 0",
            HARMONIC,
            converges(high=fade("1/t", "2", stepwise=True)),
            "t*(1/(t + 1) - 1/t) + 2*(1/t) <= 0",
        ),
        ("x > 0", POLE, converges(), "0 != 0"),
        ("x > 0", POLE, converges(fade("1/t", "-1")), "-1 > -1"),
        ("x > 0", POLE, converges(fade("0", "1", start="0")), "0 < 0"),
        ("x > 0", "converges(integral(1/(0^t + t), t, 0, 1)) > 0", converges(), "0 > 0"),
        ("x > 0", f"converges({TAIL}) <= 0", diverges("0"), "0 != 0"),
        ("x > 0", f"converges({TAIL}) <= 0", diverges(), "1/t^2*t*1 >= 1^2"),
    ],
)
def test_a_forged_step_leaves_a_false_premise(assume, show, step, false):
    (goal,) = parse_comparisons(false)
    verdicts = set()
    for premise in (p for p in premises(assume, show, step) if p.goal == goal):
        sorts = {name: "integer" if name in premise.integers else "real" for name in premise.names}
        claim = parse_statement(sorts, map(str, premise.hypotheses), false)
        verdicts.add(check(claim, search(claim, 10), 10).verdict)
    assert "refuted" in verdicts


@pytest.mark.parametrize(
    ("show", "found", "reason"),
    [
        ("x < x + 1", {"verdict": "refuted", "goal": 0, "premises": [None]}, "does not follow"),
        ("x < x + 1", {"verdict": "refuted", "goal": 1}, "no goal at position 1"),
        (f"{TAIL} > x", {"verdict": "undefined", "term": TAIL, "at": "0"}, "not in the range"),
        (f"{TAIL} > x", {"verdict": "undefined", "term": TAIL, "at": "2"}, "is false at the given"),
        (
            f"{TAIL} > x",
            {"verdict": "undefined", "term": TAIL, "premises": [None] * 2},
            "not follow",
        ),
        (
            f"{TAIL} > x",
            {"verdict": "undefined", "term": "integral(1/t, t, -1, 1)", "at": "0"},
            "no term",
        ),
        (
            "sum(1/(2*t - 1), t, 0, 2) > x",
            {"verdict": "undefined", "term": "sum(1/(2*t - 1), t, 0, 2)", "at": "1/2"},
            "not in the range",
        ),
        (f"{LINE} > x", {"verdict": "undefined", "term": LINE, "at": "1/0"}, "i == i is undefined"),
    ],
)
def test_forged_points(show, found, reason):
    judgement = check(parse_statement({"x": "real"}, [], show), {**found, "witness": {"x": "0"}}, 5)
    assert judgement.rejected
    assert reason in judgement.reason


def test_an_inner_index_is_not_taken_for_a_variable_of_the_same_name():
    # 1/(2*n - 1) is defined for the integer n, but not all along the integral.
    show = "sum(1/(2*n - 1) + integral(1/(2*n - 1), n, 0, i), i, 1, 2) > 0"
    term = parse_statement(SORTS, [], show).goals[0].left
    needs = Sequent((), FALSE, frozenset("n")).admitting([term])
    assert any(str(need.goal) == "2*n' - 1 != 0" for need in needs)
