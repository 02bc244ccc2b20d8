"""The rule `positive` on sound uses, and on forgeries that must fail for a named reason."""

import pytest

from tests.kernel.test_rules import judge, step


def positive(*summands, **parameters):
    return step("positive", summands=list(summands), **parameters)


def square(*basis, gram=(("1",),), facts=()):
    return {"basis": list(basis), "gram": [list(row) for row in gram], "facts": list(facts)}


REMAINS = "what remains is not a sum"
SOUND = [
    ("|- x^2 + y^2 >= 2*x*y", positive(square("x - y"))),
    ("|- x^2 + x*y + y^2 >= 0", positive(square("x", "y", gram=[["1"], ["1/2", "1"]]))),
    ("|- x^2*y^4 + exp(x) > 0", positive()),
    ("x >= 1; y >= x |- y^3 >= x", positive(facts=["x >= 1", "y >= x"])),
    ("x > 0; y > 0 |- x/(x + y) != 0", positive(facts=["x > 0", "y > 0"])),
    ("x < 2 |- 1/(2 - x) > 0", positive(facts=["x < 2"])),
    ("x > 0 |- x + 1/x >= 2", positive(square("x - 1"), multipliers=["x"])),
    ("x*y == 1 |- x^2 + y^2 >= 2", positive(square("x - y"), facts=["x*y == 1"])),
    ("x*y == 1 |- x^2*y == x", positive(facts=["x*y == 1"])),
    ("0 < x < 2 |- 2*x > x^2", positive({"facts": ["x > 0", "x < 2"]})),
    ("x >= 0 |- x + 1 >= 2*sqrt(x)", positive(square("sqrt(x) - 1"), facts=["x >= 0"])),
    ("|- x^2 + y^2 + 2 >= 2*x + 2*y", positive(square("x - 1"), symmetries=[{"x": "y"}])),
]
FORGED = {
    "wrong identity": ("|- x^2 + y^2 >= 3*x*y", positive(square("x - y")), REMAINS),
    "negative weight": ("|- 0 >= x^2", positive(square("x", gram=[["-1"]])), "not positive semi"),
    "indefinite": (
        "|- x^2 + 4*x*y + y^2 >= 0",
        positive(square("x", "y", gram=[["1"], ["2", "1"]])),
        "not positive semidefinite",
    ),
    "zero diagonal": (
        "|- 2*x*y >= 0",
        positive(square("x", "y", gram=[["0"], ["1", "0"]])),
        "not positive semidefinite",
    ),
    "two negative eigenvalues": (
        "|- 0 >= x^2 + y^2",
        positive(square("x", "y", gram=[["-1"], ["0", "-1"]])),
        "not positive semidefinite",
    ),
    "variable entry": ("|- x >= 0", positive(square("1", gram=[["x"]])), "triangle of rationals"),
    "long row": ("|- x >= 0", positive(square("1", gram=[["1", "x"]])), "triangle of rationals"),
    "short gram": ("|- x >= 0", positive(square("x", "y")), "triangle of rationals"),
    "no basis": ("|- x >= 0", positive(square(gram=[])), "malformed"),
    "odd power": ("|- x^3 >= 0", positive(), REMAINS),
    "negative atom": ("x <= 1; y <= 1 |- x - 1 >= 0", positive(facts=["x <= 1"]), REMAINS),
    "signed log": ("x > 0 |- log(x) >= 0", positive(facts=["x > 0"]), REMAINS),
    "negative bottom": ("x < 2 |- 1/(x - 2) >= 0", positive(facts=["x < 2"]), REMAINS),
    "unsigned bottom": ("x != 0 |- 1/x >= 0", positive(), REMAINS),
    "square may vanish": ("|- (x - y)^2 > 0", positive(square("x - y")), "gap is >= 0"),
    "even power may vanish": ("|- x^2 > 0", positive(), "gap is >= 0"),
    "root may vanish": ("x >= 0 |- sqrt(x) > 0", positive(facts=["x >= 0"]), "gap is >= 0"),
    "weak fact": ("x > 0; y >= 0 |- x*y > 0", positive(facts=["x > 0", "y >= 0"]), "gap is >= 0"),
    "weak product": ("x >= 0 |- x > 0", positive({"facts": ["x >= 0"]}), "gap is >= 0"),
    "zero weight": ("|- x - x > 0", positive(square("1", gram=[["0"]])), "gap is >= 0"),
    "zero is not positive": ("x == 1 |- x > 1", positive(facts=["x == 1"]), "gap is == 0"),
    "positive is not zero": ("|- x^2 == 0", positive(square("x")), "gap is >= 0"),
    "unequal fact": ("x != 0 |- x >= 0", positive({"facts": ["x != 0"]}), "gives no sign"),
    "unproved fact": ("|- x^3 >= 0", positive(facts=["x >= 0"]), "'x >= 0': it does not"),
    "unproved factor": ("|- x^3 >= 0", positive(square("x", facts=["x >= 0"])), "'x >= 0': it"),
    "unproved equation": ("|- x >= 0", positive(facts=["x == 0"]), "'x == 0': it does not"),
    "signed multiplier": ("|- x >= 0", positive(multipliers=["x"]), "'x > 0': it does not"),
    "zero multiplier": ("|- x >= 0", positive(multipliers=["0"]), "'0 > 0': it does not"),
    "unproved image": (
        "x >= 0 |- x + y >= 0",
        positive({"facts": ["x >= 0"]}, symmetries=[{"x": "y"}]),
        "then y >= 0': it does not",
    ),
    "undefined square": (
        "|- x^2*y^2 >= 0",
        positive(square("x*y*sqrt(x)/sqrt(x)")),
        "'x >= 0': it does not",
    ),
    "undefined fact": ("|- x^2 > 0", positive({"facts": ["x^4/x^2 > 0"]}), "'x^2 != 0': it"),
    "unknown idea": ("|- x^2 >= 0", positive(idea="verified by hand"), "malformed"),
}


@pytest.mark.parametrize(("claim", "proof"), SOUND)
def test_sound_uses(claim, proof):
    judgement = judge(claim, proof)
    assert judgement.verdict == "proved", judgement.reason


@pytest.mark.parametrize("name", FORGED)
def test_forgeries(name):
    claim, proof, reason = FORGED[name]
    judgement = judge(claim, proof)
    assert judgement.rejected
    assert reason in judgement.reason
