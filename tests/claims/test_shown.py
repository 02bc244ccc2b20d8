"""What is shown must be what was checked, and a proof must be fit to read."""

import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

from campaigns.linking import parsed_back
from oipac_verify import constants, explain, prove, tighten, verify
from oipac_verify.formats.claims import Claim, ClaimFile, Quantity, Use
from oipac_verify.kernel.check import check
from oipac_verify.kernel.syntax import parse_statement, parse_term
from oipac_verify.report.blocks import BREAK, Explorer, Formula, Jumps
from oipac_verify.report.figures.formulas import breakable
from oipac_verify.report.figures.proof_slack import slacks
from oipac_verify.report.kinds.ledger import typed_statement
from oipac_verify.report.proofs.narrative import narrate
from oipac_verify.report.proofs.simplifying import simpler
from oipac_verify.report.views import text_of
from oipac_verify.specification.claims.ledgers import enclose, shipped
from oipac_verify.specification.claims.links import Theory

FAULTS = Path(__file__).with_name("faults")
X = {"x": "real"}
BENNETT = "(1+x)*log(1+x) - x >= x^2/(2 + 2*x/3)"
HOSTILE = "\\end{document} $ % ★ 漢 é ð <b>"
FILE = ClaimFile(
    constants={"c": 2},
    definitions={"twice(t)": "c*t"},
    quantities={"k": Quantity(type="integer", range="k >= 1"), "q": Quantity(range="0 < q < k")},
    claims=(
        Claim(
            id="chain",
            vars={"eps": "real", "δ": "real"},
            assume=("eps > 0", "0 < δ < 1"),
            show="eps*δ < eps",
            source="Lemma 1",
        ),
        Claim(id="whole", vars={"n": "integer"}, show="n^2 >= n", source=HOSTILE),
        Claim(id="either", vars=X, assume=("x < 0 or x > 1", "x != 5"), show="x^2 > x"),
        Claim(id="cited", assumed=True, show="q <= 1"),
        Claim(
            id="ranged",
            uses=("cited", Use(claim="whole", values={"n": "k"})),
            show="q < twice(k^2)",
        ),
        Claim(id="bennett", vars=X, assume="x >= 0", show=BENNETT),
        Claim(id="loose", vars=X, assume="x > 0", show="x + 25/x >= 10"),
        Claim(id="numbers", show="pi < 22/7"),
        Claim(id="false", vars=X, assume="x == 2", show="sqrt(x) <= 1.41421356"),
    ),
)


@pytest.fixture(scope="module")
def results():
    return prove(FILE, timeout=60)


@pytest.fixture(scope="module")
def page(results):
    return explain(results, allow_assumed=True)


def panels(page):
    blocks = (block for section in page.sections for block in section.blocks)
    (explorer,) = (block for block in blocks if isinstance(block, Explorer))
    return {panel.title: panel.blocks for panel in explorer.panels.values()}


def test_every_printed_statement_parses_back(results, page):
    report, shown = verify(results, allow_assumed=True), panels(page)
    rows = results.table("markdown").splitlines()[2:]
    terminal = " ".join(text_of(results, verbose=True).split())
    for result, row in zip(results, rows, strict=True):
        panel = "".join(block.text for block in shown[result.id] if isinstance(block, Formula))
        for text in (report.check(f"claim.{result.id}").detail, panel, row.split("`")[1]):
            assert parsed_back(text) == result.statement
        assert f"{result.id}: {result.text}" in terminal


def test_a_ledgers_step_is_whole_although_it_keeps_its_names(results):
    theory = Theory(FILE)
    for result in results:
        scope, _, body = typed_statement(result, FILE).rpartition(": ")
        given, _, goals = body.removeprefix("if ").rpartition(", then ")
        assert result.text.startswith(scope)
        assert theory.comparisons(goals, result.claim.vars) == result.statement.goals
        read = theory.comparisons(given, result.claim.vars) if given else ()
        assert read == result.statement.assumptions


@pytest.mark.parametrize("flags", [[], ["--verbose"]])
def test_a_ledger_says_that_a_variable_is_an_integer(oipac, flags):
    assert (
        "for all integer x: x^2 >= x" in oipac("constants", FAULTS / "ledger-int.toml", *flags).out
    )


def test_a_false_claim_shows_both_sides(results, page):
    sides = "the left side is about 1.41421356237, and the right side is 1.41421356"
    assert sides in " ".join(str(results).split()) and sides in page.html()


def test_uses_and_places_are_links(page):
    (uses,) = (block for block in panels(page)["ranged"] if isinstance(block, Jumps))
    assert list(uses.targets.items()) == [("3", "cited"), ("1", "whole")]
    assert 'Lemma 1</td><td data-label="Steps"><a href="#panel-0" data-jump="0">' in page.html()


def test_slack_is_proved_or_absent():
    found = slacks(Theory(FILE), ["loose", "numbers"])
    assert found == {"numbers": "the sides differ by at least 0.001264"}
    paper = shipped("paper")
    assert slacks(paper, ["thm1-cross"]) == {"thm1-cross": "cross = 132 can go down to 131.384049"}
    assert prove(paper.file, only="thm1-cross", constants={"cross": "131.384049"})
    changed = Theory(paper.file.with_constants({"theorem_3": 100}))
    assert "can go" not in str(slacks(changed, ["thm1-cross"]))


def test_a_long_formula_is_broken_into_short_pieces():
    (goal,) = shipped("bagging").statement("all-bags").goals
    pieces = breakable(goal).split(BREAK)
    assert max(map(len, pieces)) < 100 < len(str(goal))
    assert "".join(pieces).count("(") == "".join(pieces).count(")")


def test_a_proof_starts_with_its_idea_and_leaves_out_the_routine(results):
    idea, *steps = results["bennett"].steps()
    assert idea.startswith("Idea: ") and "derivative in x" in idea
    assert len(steps) < len(results["bennett"].checked_steps())
    assert not any("1 + 0" in step or "x_" in step for step in steps)
    assert "It may use whole, with n = k." in results["ranged"].steps()
    assert results["false"].steps() == []


@pytest.mark.parametrize(
    ("show", "assume", "phrases"),
    [
        ("sum(1/i^2, i, 1, n) <= 2 - 1/n", "n >= 1", ["sum(1/i^2, i, 1, "]),
        ("integral(exp(-t), t, 0, oo) == 1", (), ["converges", "Integrating"]),
    ],
)
def test_each_kind_of_rule_is_told(show, assume, phrases):
    variables = {"n": "integer"} if "n >= 1" in assume else {}
    (result,) = prove(show, assume=assume, variables=variables, timeout=60)
    story = "\n".join(result.steps())
    assert story.startswith("Idea: ") and [x for x in phrases if x not in story] == []


def test_a_sum_of_squares_is_written_out():
    statement = parse_statement({"a": "real", "b": "real"}, [], "a^2 + b^2 >= a*b")
    summand = {"basis": ["a", "b"], "gram": [["1"], ["-1/2", "1"]]}
    proof = {"rule": "positive", "summands": [summand], "idea": "am-gm"}
    found = {"verdict": "proved", "order": [], "example": {"a": "0", "b": "0"}, "premises": [proof]}
    assert check(statement, found, 60).verdict == "proved"
    story = narrate(statement, found)
    assert story.idea.startswith("Idea: the inequality of arithmetic and geometric means")
    assert "".join(map(str, story.steps[0][1])).endswith(" is (a - b/2)^2 + 3/4*b^2.")


def test_a_cited_theorem_is_named_in_every_report_of_what_uses_it():
    bound = Claim(id="mills", vars=X, assume="x >= 0", show="erfc(x) <= exp(-x^2)")
    user = Claim(id="user", vars=X, assume="x >= 0", uses=("mills",), show="erfc(x) < 2*exp(-x^2)")
    results = prove(ClaimFile(claims=(bound, user)), timeout=60)
    (theorem,) = results["mills"].cited
    assert results.to_json()["claims"][1]["cited"] == [theorem]
    assert " ".join(str(results).split()).count(f"cites, without proof, {theorem}") == 2
    assert theorem in results.table().splitlines()[-1]
    assert verify(results).assumptions == (f"{theorem}, which the kernel cites without proof",)


def test_a_notebook_typesets_a_proof(results):
    shown = results["bennett"]._repr_html_()
    assert "Idea: " in shown and "<mfrac>" in shown
    assert "<b>" not in results["whole"]._repr_html_()


@pytest.mark.parametrize(
    "text",
    [
        "8*log(1 + 0)*0 + x",
        "-(-1/(1 - x) + 4*x^2/x)",
        "(x^2 - 1)/(x - 1)*sqrt(4*x - x)",
        "2^-x - x/-3",
        "-x^2*exp(0) - (3/4)^2*x^-2",
    ],
)
def test_simplifying_keeps_the_value(text):
    term = parse_term(text)
    assert len(str(simpler(term))) <= len(str(term))
    for value in ("1/3", "7"):
        gap = (term - simpler(term)).substitute({"x": parse_term(value)})
        assert max(map(abs, enclose(gap))) < Fraction(1, 10**30)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("form", ["proofs", "table"])
def test_the_latex_compiles(results, tmp_path, form):
    start = r"\documentclass{article}\usepackage{amsmath,longtable}\begin{document}"
    table = f"{start}\n{results.table('latex')}\n\\end{{document}}"
    (tmp_path / "a.tex").write_text(results.latex() if form == "proofs" else table, "utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "a"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert finished.returncode == 0, finished.stdout[-600:]


def test_many_claims_fill_one_screen_with_the_failures_first(oipac):
    shows = [f"{n} < {n + 1}" for n in range(30)] + ["2 < 1"]
    lines = oipac("prove", *shows).out.splitlines()
    assert lines[0] == "REFUTED: 30 proved, 1 refuted" and "claim-31" in lines[1]
    assert len(lines) <= 24 < len(oipac("prove", *shows, "--verbose").out.splitlines())


@pytest.mark.parametrize(
    "make",
    [
        lambda **more: prove("1 < 2", **more),
        lambda **more: tighten("c >= 1/2", "c", digits=1, **more),
        lambda **more: constants(FAULTS / "ledger-int.toml", **more),
    ],
)
def test_each_result_is_saved_verified_and_shown(tmp_path, make):
    result = make(output=tmp_path / "proof.json")
    assert result and verify(result) and verify(tmp_path / "proof.json")
    assert "proved" in result._repr_html_()
