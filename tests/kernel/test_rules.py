"""Each rule on a sound use, and on forgeries that must fail for a named reason."""

import pytest
import z3

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel import evidence, solver
from oipac_verify.kernel.check import check, obligations
from oipac_verify.kernel.rules import infer, script_for
from oipac_verify.kernel.sequent import FaultyEvidenceError
from oipac_verify.kernel.syntax import parse_statement
from oipac_verify.runtime.deadline import Deadline


def step(rule, *last, **parameters):
    """A node with proofs of its last premises; `judge` makes the others routine."""
    return {"rule": rule, **parameters, "premises": list(last)}


def filled(statement, sequent, node):
    if node is None or node["rule"] == "algebra":
        return node
    bare = {"verdict": "contradictory", "proof": {**node, "premises": []}}
    try:
        premises = infer(sequent, evidence.decode(bare, statement).proof, Deadline(30)).premises
    except (FaultyEvidenceError, UndecidedError):
        return node
    given = [None] * (len(premises) - len(node["premises"])) + node["premises"]
    pairs = zip(premises, given, strict=True)
    return {**node, "premises": [filled(statement, *pair) for pair in pairs]}


def judge(claim, proof):
    """The judgement on `assumptions; ... |- goal`, where n is an integer and 1 is an example."""
    given, show = claim.split("|-")
    assume = [text for text in given.split(";") if text.strip()]
    statement = parse_statement({"x": "real", "y": "real", "n": "integer"}, assume, show)
    order = list(range(len(statement.assumptions)))
    *conditions, goal = obligations(statement, order)
    premises = [None] * len(conditions) + [filled(statement, goal, proof)]
    example = {"x": "1", "y": "1", "n": "1"}
    data = {"verdict": "proved", "order": order, "example": example, "premises": premises}
    return check(statement, data, 30)


def slide(anchor, *last, variable="x", rising=True, fresh="u", **more):
    return step(
        "monotone", *last, variable=variable, fresh=fresh, anchor=anchor, rising=rising, **more
    )


FACTS = step("algebra", facts=True)
SOUND = [
    ("x > 0 |- x + 1/x >= 2", None),
    ("x > 0 |- log(x) <= x - 1", FACTS),
    ("0 < x <= y |- log(x) + exp(x) <= log(y) + exp(y)", FACTS),
    ("n > 0; floor(x) > 0 |- n + floor(x) >= 2", None),
    ("|- x^2 + x^2*y^2 >= 0", step("algebra", linear=True)),
    ("x >= 1 |- x + exp(1e15) > exp(-1e15)*0", None),
    ("x >= 1 |- x*exp(20) > 4e8", None),
    ("n > 0 |- n >= 1", step("algebra", integers=True)),
    ("x*y <= 2 |- y*(x + x) <= 4", step("algebra", linear=True)),
    ("x >= 1 |- x > log(2) + 0.3068", step("algebra", bits=64)),
    ("0 <= x <= 1 |- exp(x) < 1.001 + 1.72*x", step("enclose", box={"x": ["0", "1"]})),
    (
        "0 <= x <= 1; x <= y <= 1 |- exp(y - x) > 0.9",
        step("enclose", box={v: ["0", "1"] for v in "xy"}),
    ),
    ("x > 0 |- log(x) < x", step("have", FACTS, None, claim="log(x) <= x - 1")),
    ("|- abs(x) >= x", step("cases", case="x > 0")),
    (
        "|- exp(x*y) > x*y",
        step("instance", FACTS, None, assume=[], show="exp(a) > a", values={"a": "x*y"}),
    ),
    ("x == y |- exp(x) == exp(y)", step("replace", old="x", new="y")),
    ("x > 0 |- log(x^2) == 2*log(x)", step("rewrite", to="0 == 0")),
    (
        "x > 0 |- x^y*x > x^(y + 1)/2",
        step("rewrite", to="1 > 0", factor="x*x^y/2", signs=["x > 0"]),
    ),
    ("x >= 0 |- log(1 + x) <= x", slide("0")),
    ("x > 0 |- log(1 + x) < x", slide("0", strict=True)),
    ("0 < x <= 1 |- x - x*log(x) >= 0", slide("0", FACTS, vanishing=["x"])),
    ("0 < x <= 1 |- log(x) <= x - 1", slide("1", rising=False)),
]

FORGED = {
    "false leaf": ("x > 0 |- x >= 1", None, "does not follow by algebra"),
    "weak hypothesis": ("x >= 0 |- x > 0", None, "x > 0': it does not follow"),
    "unequal is not greater": ("x != 0 |- x >= 0", None, "x >= 0': it does not follow"),
    "reals as integers": ("x > 0 |- x >= 1", step("algebra", integers=True), "does not follow"),
    "ignored hypothesis": ("x > 0 |- 2*x > 0", step("algebra", ignore=[0]), "does not follow"),
    "tangents touch": ("x > 0 |- log(x) < x - 1", FACTS, "does not follow"),
    "enclosure's edge": ("x >= 1 |- x > log(2) + 0.30686", step("algebra", bits=16), "not follow"),
    "signed product": ("|- x*y >= 0", step("algebra", linear=True), "does not follow"),
    "square may vanish": ("|- x^2 > 0", step("algebra", linear=True), "does not follow"),
    "signed cube": ("|- x*x*x >= 0", step("algebra", linear=True), "does not follow"),
    "cube is no square": ("|- x^3 >= 0", step("algebra", linear=True), "does not follow"),
    "square is no variable": ("|- x^2 == x", step("algebra", linear=True), "does not follow"),
    "half is not whole": ("n > 1/2 |- n >= 3/2", None, "does not follow"),
    "one open end": ("|- x > 0", step("enclose", box={"x": ["1", "x"]}), "must give closed"),
    "box too small above": (
        "x >= 0 |- exp(x) < 3",
        step("enclose", box={"x": ["0", "1"]}),
        "then x <= 1'",
    ),
    "box too small below": (
        "x <= 1 |- exp(x) > 0.5",
        step("enclose", box={"x": ["0", "1"]}),
        "then x >= 0'",
    ),
    "box misses a variable": ("|- x > 0", step("enclose", box={}), "must give closed ends"),
    "box with open ends": ("|- x > 0", step("enclose", box={"x": ["x", "x"]}), "must give closed"),
    "box for an equation": (
        "x == 1 |- x == 0",
        step("enclose", box={"x": ["1", "1"]}),
        "not an inequality",
    ),
    "unproved claim": ("|- x > 0", step("have", claim="x > 1"), "'x > 1': it does not follow"),
    "undefined claim": ("|- x > 0", step("have", claim="sqrt(x - 1) >= 0"), "'x - 1 >= 0'"),
    "undefined case": ("|- x != 0", step("cases", case="1/x > 0"), "'x != 0': it does not"),
    "one case only": ("|- x > 0", step("cases", case="x > 0"), "if x <= 0, then x > 0"),
    "lemma without its assumption": (
        "|- x > 0",
        step("instance", assume=["x > 1"], show="x > 0"),
        "'x > 1'",
    ),
    "false lemma": (
        "x > 0 |- 2*x > 1",
        step("instance", assume=[], show="a > 1", values={"a": "2*x"}),
        "'a > 1'",
    ),
    "lemma at an undefined value": (
        "|- x >= 0",
        step("instance", assume=[], show="a^2 >= 0", values={"a": "sqrt(x + 0)"}),
        "'x + 0 >= 0'",
    ),
    "integer lemma at a real": (
        "x > 0 |- x >= 1",
        step(
            "instance",
            step("algebra", integers=True),
            None,
            assume=["n > 0"],
            show="n >= 1",
            values={"n": "x"},
        ),
        "if n > 0, then n >= 1",
    ),
    "unequal replacement": ("|- x > 0", step("replace", old="x", new="1"), "'x == 1'"),
    "undefined replacement": (
        "|- x >= 0",
        step("replace", old="x", new="sqrt(2*x)^2/2"),
        "'2*x >= 0'",
    ),
    "false identity": ("|- sqrt(x^2) == x", step("rewrite", to="0 == 0"), "is not 1 times"),
    "false sign": ("|- sqrt(x^2) == x", step("rewrite", to="0 == 0", signs=["x >= 0"]), "'x >= 0'"),
    "negative factor": ("|- x >= 0", step("rewrite", to="x^2 >= 0", factor="1/x"), "'x != 0'"),
    "unsigned factor": ("|- x^3 >= 0", step("rewrite", to="x^2 >= 0", factor="x"), "'x >= 0'"),
    "vanishing factor": ("|- x^2 > 0", step("rewrite", to="1 > 0", factor="x*x"), "'x*x > 0'"),
    "weaker relation": ("|- x^2 > 0", step("rewrite", to="x^2 >= 0"), "another kind"),
    "false target": ("|- 2*x > 0", step("rewrite", to="x > 0", factor="2"), "'x > 0'"),
    "wrong side": ("|- x >= 0", slide("0"), "'0 <= x'"),
    "wrong side, falling": ("|- -x >= 0", slide("0", rising=False), "'x <= 0'"),
    "false at the anchor": ("x >= 0 |- x >= 1", slide("0"), "then 0 - 1 >= 0"),
    "wrong slope": ("x >= 0 |- -x >= 0", slide("0"), "then -1 >= 0"),
    "slope of a first power": ("x >= 0 |- -x^1 >= 0", slide("0"), "does not follow"),
    "wrong slope, falling": ("x <= 1 |- x >= 1", slide("1", rising=False), "then -1 >= 0"),
    "tight at the anchor": ("x >= 0 |- x > 0", slide("0"), "then 0 > 0"),
    "strict without moving": ("x >= 0 |- x > 0", slide("0", strict=True), "then 0 < x"),
    "strict but flat": ("x > 0 |- x - x > 0", slide("0", strict=True), "then 1 - 1 > 0"),
    "across a pole": ("x >= 1 |- -1/x >= 0", slide("-1"), "x < u, then x != 0"),
    "across a kink": ("x >= 1 |- abs(x) >= 0.5", slide("-1"), "x < u, then x != 0"),
    "from a pole": ("x > 0 |- -1/x >= 0", slide("0"), "then 0 != 0"),
    "across a jump": ("x >= 0 |- -floor(x) >= 0", slide("0"), "has no derivative"),
    "zero to the zero": ("x > 0 |- 0^x >= 1", slide("0"), "has no derivative"),
    "slope known only at the end": (
        "x >= 1 |- x^2 - 2*x >= 0",
        slide("0"),
        "x < u, then 2*x - 2 >= 0",
    ),
    "slope only at integers": (
        "n >= 0 |- 2*n^3 - 3*n^2 >= 0",
        slide("0", step("algebra", integers=True), variable="n"),
        "n < u, then",
    ),
    "stale variable": ("x >= 0; y <= 1 |- x >= 0*y", slide("0", fresh="y"), "is not fresh"),
    "variable of the anchor": ("|- x >= 0", slide("min(x, u)"), "is not fresh"),
    "anchor that moves along": ("|- x >= 0", slide("x"), "'x >= 0': it does not"),
    "lemma that borrows a hypothesis": (
        "x > 0 |- x - 5 > 0",
        step("instance", assume=[], show="x > 0", values={"x": "x - 5"}),
        "fails on 'x > 0'",
    ),
    "limit of what does not vanish": (
        "x >= 1 |- x*log(x) <= 0",
        slide("1/2", vanishing=["x"]),
        "1/2 == 0",
    ),
    "slope of an equation": ("x >= 0 |- x == 0", slide("0"), "not an inequality"),
}


@pytest.mark.parametrize(("claim", "proof"), SOUND, ids=[claim for claim, _ in SOUND])
def test_sound_uses(claim, proof):
    judgement = judge(claim, proof)
    assert judgement.verdict == "proved", judgement.reason


@pytest.mark.parametrize("name", FORGED)
def test_forgeries(name):
    claim, proof, reason = FORGED[name]
    judgement = judge(claim, proof)
    assert (judgement.verdict, judgement.rejected) == ("unknown", True)
    assert reason in judgement.reason


@pytest.mark.parametrize(
    "claim",
    [
        "0 <= x <= 1 |- exp(x) > 1",
        "0 <= x <= 1 |- 0*x > 0",
        "0 <= x <= 1 |- x^(1/3) < 0.9",
        "0 <= x <= 1 |- x^(1/3) > 1e-9",
        "0 <= x <= 1 |- (x - 1/3)^2 > 1e-12",
        "0 <= x <= 1 |- abs(x - 1/3) > 1e-12",
        "0 <= x <= 1 |- floor(x) < 1",
        "0 <= x <= 1 |- 1 - exp(-1e8*(x - 0.3)^2) > 1e-3",
        "0 <= x <= 1; 0 <= y <= 1 |- (x - 0.3)^2 + (y - 0.7)^2 + 0*x*y > 1e-6",
    ],
)
def test_boxes_miss_no_dip(claim):
    box = {name: ["0", "1"] for name in "xy" if f"<= {name}" in claim}
    judgement = judge(claim, step("enclose", box=box))
    assert judgement.verdict == "unknown"
    assert "enclosures do not show" in judgement.reason


def test_no_answer_from_z3_is_no_proof(monkeypatch):
    monkeypatch.setattr(solver, "solve", lambda *_, **__: solver.Answer("unknown"))
    judgement = judge("|- x^2 >= 0", None)
    assert (judgement.verdict, judgement.rejected) == ("unknown", False)
    assert "z3 gave no answer" in judgement.reason


@pytest.mark.parametrize(
    ("message", "raised"), [("out of memory", MemoryError), ("parser error", z3.Z3Exception)]
)
def test_a_failure_of_z3_is_no_answer(monkeypatch, message, raised):
    def fail(*_):
        raise z3.Z3Exception(message)

    monkeypatch.setattr(z3.Solver, "check", fail)
    with pytest.raises(raised):
        judge("|- x^2 >= 0", None)


def test_a_hinted_run_cannot_overrule_the_default_one(monkeypatch):
    honest = solver._solver

    def wrong_but_for_run_0(run, script):
        found = honest(run, script)
        found.add(run == 0)
        return found

    monkeypatch.setattr(solver, "_solver", wrong_but_for_run_0)
    assert "does not follow" in judge("x > 0 |- x^2 >= 1", step("algebra", run=9)).reason


def test_z3_is_a_version_without_the_known_wrong_unsat():
    """Up to 4.15.4, a third of the runs find these assumptions contradictory."""
    assume = ["-40 <= w <= 46", "-2 <= a <= 34", "x != 1 - m*m", "-1 + p*p == x", "s*s == 2"]
    assume += ["x > 0", "-w - l > 0", "m > 0", "s >= p", "-a - i == l - s", "x < 1"]
    statement = parse_statement(dict.fromkeys("waxmpsli", "real"), assume, "0 < 0")
    script = script_for(obligations(statement, range(13))[-1], evidence.Algebra())
    assert "unsat" not in {solver.solve(script, Deadline(60), [run]).status for run in range(40)}
