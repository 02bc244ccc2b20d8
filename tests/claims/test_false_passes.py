"""Files and time limits that must not end in a pass."""

from pathlib import Path

import pytest
import sympy

from oipac_verify import InputError, LimitError, constants, prove, tighten, verify
from oipac_verify.formats.claims import Claim, ClaimFile, Quantity, read_claims
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.prover.decide import forget
from oipac_verify.runtime.pool import Failure
from oipac_verify.verifier.proof import verdicts
from oipac_verify.verifier.proof.verdicts import Decision

FAULTS = Path(__file__).with_name("faults")
X = {"x": "real"}
QUANTITIES = {"q": Quantity(range="0 <= q <= 1"), "k": Quantity(type="integer", range="k >= 1")}


def cited(show, assume=(), variables=X, name=None):
    return Claim(id=name or show, vars=variables, assume=assume, show=show, assumed=True)


@pytest.mark.parametrize(
    ("name", "flags", "code", "reason"),
    [
        ("false-assumed", ["--timeout", "0.01"], 1, "is false at u ="),
        ("e-range", [], 2, "e is a variable here, but also brought in as the constant"),
        ("latex-names", [], 2, "the names ε and ϵ print alike"),
        ("latex-names", ["--table", "latex"], 2, "is a variable here"),
        ("explode", [], 2, "what is assumed in low, high contradicts itself"),
        ("set/main", [], 2, "the constant c is 1 in b.toml, but 100 in an earlier include"),
        ("set/main2", [], 2, "the constant c is 100 in a.toml, but 1 in an earlier include"),
    ],
)
def test_files_that_once_passed(oipac, name, flags, code, reason):
    finished = oipac("prove", FAULTS / f"{name}.toml", "--allow-assumed", *flags)
    assert finished.code == code
    assert reason in " ".join((finished.out + finished.err).split())


def test_a_refutation_that_is_not_checked_in_time_is_undecided():
    report = verify(FAULTS / "flip.json", allow_assumed=True, timeout=0.001)
    assert report.verdict == "undecided"
    assert "the check for a counterexample did not end" in str(report.to_json())


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (Failure("stopped at the time limit"), "unknown"),
        (Decision(Judgement("unknown", "the time ran out"), {"verdict": "refuted"}), "unknown"),
        (Decision(Judgement("unknown", "nothing was found"), {"verdict": "unknown"}), "assumed"),
    ],
)
def test_an_assumed_claim_stands_only_if_its_search_ended_with_nothing(
    monkeypatch, answer, verdict
):
    forget()
    monkeypatch.setattr(verdicts, "run_limited", lambda _, calls, **__: [answer] * len(calls))
    results = prove(ClaimFile(claims=(cited("x^2 >= x"),)), allow_assumed=True)
    assert (results[0].verdict, bool(results)) == (verdict, verdict == "assumed")


@pytest.mark.parametrize(
    "claims",
    [
        [cited("q >= x", "x >= 0")],
        [cited("q*x <= 3", "x >= 7"), cited("q >= 1/2", variables={})],
        [cited("q <= 1/4", variables={}), cited("q >= 1/2", variables={})],
        [cited("q*x >= x/2", "x >= k"), cited("q*x <= x/4", "x >= k")],
        [cited("q^2 <= 1/4 + x^2"), cited("q >= 3/4 - x^2")],
        [cited("q >= 2", "k >= 1 or q > 0", {}, "either")],
    ],
)
def test_assumed_claims_that_cannot_all_hold_are_ill_posed_even_with_no_evidence(claims):
    spare = cited("k <= 100", variables={})
    file = ClaimFile(claims=(*claims, spare), quantities=QUANTITIES)
    results = prove(file, allow_assumed=True)
    assert [result.verdict for result in results] == ["ill-posed"] * len(claims) + ["assumed"]
    document = results.certificate.to_document()
    document["files"][0]["evidence"] = {}
    report = verify(document, allow_assumed=True)
    assert report.verdict == "malformed" and "contradicts itself" in str(report.to_json())


@pytest.mark.parametrize(
    "claims",
    [
        [cited("q*x <= x/2", "x >= 0"), cited("q*x >= x/4", "x >= 0")],
        [cited("log(q) <= x", ("q > 0", "x >= 0")), cited("q <= 0", variables={})],
        [cited("q*x^2 >= q*x", variables={"x": "integer"}), cited("q >= 1", variables={})],
    ],
)
def test_assumed_claims_that_can_hold_together_stand(claims):
    assert prove(ClaimFile(claims=tuple(claims), quantities=QUANTITIES), allow_assumed=True)


@pytest.mark.parametrize(
    ("variables", "show"),
    [
        (["alpha", "α"], "alpha <= α"),
        (["θ", "ϑ"], "θ <= ϑ"),
        (["lambda_1", "λ_1"], "lambda_1 <= λ_1"),
        (["ε"], "sum(ε*epsilon, epsilon, 1, 3) >= 0"),
    ],
)
def test_names_that_print_alike_are_refused(variables, show):
    claim = Claim(id="a", vars=dict.fromkeys(variables, "real"), show=show)
    (result,) = prove(ClaimFile(claims=(claim,)))
    assert result.verdict == "ill-posed" and "print alike" in result.reason


def test_a_lemma_cannot_bring_eulers_number_to_a_variable_e():
    user = Claim(id="b", vars={"e": "real"}, assume="e > 2", uses=("a",), show="e > 1")
    result = prove(ClaimFile(claims=(Claim(id="a", show="e < 3"), user)))["b"]
    assert result.verdict == "ill-posed" and "also brought in as the constant" in result.reason


def test_the_including_file_may_settle_a_disagreement(write):
    write("[constants]\nc = 1", "base.toml")
    write('include = "base.toml"\n[set]\nc = 2', "two.toml")
    write("[set]\nc = 3", "stranger.toml")
    main = 'include = ["base.toml", "%s.toml"]\n%s\n[[claim]]\nid = "a"\nshow = "c > 0"'
    assert read_claims(write(main % ("two", "[set]\nc = 5"))).constants == {"c": "5"}
    with pytest.raises(InputError, match="the constant c is 2 in two"):
        read_claims(write(main % ("two", "")))
    with pytest.raises(InputError, match=r"stranger\.toml: there is no constant 'c'"):
        read_claims(write(main % ("stranger", "")))


def test_formulas_that_take_too_long_to_write_out_are_refused():
    report = verify(FAULTS / "big-memory.json")
    assert report.verdict == "malformed" and "pass the limit" in report.checks[0].detail


@pytest.mark.parametrize("command", [prove, constants, lambda file: tighten(file, "c")])
def test_every_command_reads_within_the_limits(monkeypatch, command):
    from oipac_verify.specification.claims import outline

    monkeypatch.setattr(outline, "run_limited", lambda *_, **__: [Failure("stopped")])
    with pytest.raises(LimitError, match="pass the limit"):
        command(ClaimFile(constants={"c": 1}, claims=(Claim(id="a", show="c > 0"),)))


@pytest.mark.parametrize(
    ("functions", "variable", "show", "reason"),
    [
        ({"f": "convex"}, "x", "f(1/x) <= f(1/x)", "1/x is undefined at x = 0"),
        ({"f": "convex"}, "x", "f(log(-1 - x^2)) > 0", "log(-1 - x^2) is undefined"),
        ({"gamma": "convex"}, "x", "Γ(2) == gamma(2)", "gamma is both declared and built in"),
        ({"factorial": "convex"}, "x", "2! == factorial(2)", "both declared and built in"),
        ({}, "oo", "sum(1/2^i, i, 0, ∞) == 2", "oo is a variable here, but also brought in as inf"),
        ({}, "Gamma", "Gamma*(2) == gamma(2)", "brought in as the gamma function"),
        ({}, "ψ", "ψ*(2) == digamma(2)", "brought in as the digamma function"),
    ],
)
def test_functions_hide_nothing(functions, variable, show, reason):
    claim = Claim(id="a", vars={variable: "real"}, show=show)
    (result,) = prove(ClaimFile(functions=functions, claims=(claim,)), timeout=60)
    assert result.verdict == "ill-posed" and reason in result.reason


@pytest.mark.parametrize(
    "shapes",
    [
        ("strictly increasing", "decreasing"),
        ("nondecreasing", "strictly decreasing"),
        ("strictly increasing", "strictly decreasing"),
    ],
)
def test_a_function_that_cannot_exist_refutes_nothing(shapes):
    with pytest.raises(InputError, match="no function is"):
        prove(ClaimFile(functions={"f": shapes}, claims=(Claim(id="a", show="f(0) > 0"),)))


def test_sympy_s_numbers_and_indices_keep_their_meaning():
    x, index = sympy.Symbol("x", positive=True), sympy.Symbol("x", integer=True)
    y, tiny = sympy.Symbol("y"), sympy.Float("1e-400")
    for claim in (sympy.Float("1.00000000000000000001", 30) * y <= y, tiny * y <= 0):
        assert prove(claim, timeout=60)[0].verdict == "refuted"
    with pytest.raises(InputError, match="two different symbols"):
        prove(sympy.Le(sympy.Sum(x, (index, 1, 1)), 1, evaluate=False))


@pytest.mark.parametrize(
    "facts",
    [{"even": True}, {"prime": True}, {"imaginary": True}, {"integer": False}, {"zero": True}],
)
def test_what_sympy_knows_of_a_symbol_is_never_dropped(facts):
    n = sympy.Symbol("n", **facts)
    with pytest.raises(InputError, match="sympy knows more of n"):
        prove(sympy.Ne(n**2, n, evaluate=False))


def test_a_range_that_speaks_of_an_unknown_function_is_never_left_behind():
    claims = (
        Claim(id="a", show="f(0) > 0*q"),
        Claim(id="b", uses=("a",), show="f(0) > 0"),
        Claim(id="c", uses=("b",), show="f(0) > 0"),
    )
    file = ClaimFile(
        functions={"f": ()}, quantities={"q": Quantity(range="f(0) > 0")}, claims=claims
    )
    assert prove(file, timeout=60)["c"].text.endswith("if f(0) > 0, then f(0) > 0")
