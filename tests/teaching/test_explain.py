"""Explanations of every kind: valid, forged, malformed, and holding hostile text."""

import json
import re
from itertools import islice
from pathlib import Path

import pytest

from campaigns.certificates import trials
from oipac_verify import audit, certify, explain, fit, prove, samples, verify
from oipac_verify.formats.claims import Claim, ClaimFile
from oipac_verify.report.blocks import Explorer, Plot, Series
from oipac_verify.report.render.plots import layout
from tests.cube.documents import example, plain
from tests.teaching.mutants import mutant

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cube" / "cases"
NURSERY, CANDIDATES = (ROOT / "examples" / name for name in ("nursery.csv", "candidates.csv"))
HOSTILE = '<img src=x onerror="alert(1)">\x1b[2J\nVERIFIED'


def words(explanation):
    return " ".join(str(explanation).split())


def blocks(explanation, kind):
    return [b for section in explanation.sections for b in section.blocks if isinstance(b, kind)]


@pytest.mark.parametrize(
    ("case", "sentence"),
    [
        ("refuted/6-on-a-proper-subset", "So the weights are too heavy by 1/2"),
        ("refuted/5-off-by-a-hair", "(5) needs 1, a gap of 1/"),
        ("refuted/bound-exceeded", "has 5 arrows out and room for 2"),
        ("refuted/cut-miscounted", "The cut states"),
        ("refuted/cut-refutes-nothing", "so it rules nothing out"),
        ("refuted/edge-with-two-heads-or-tails", "and needs exactly one"),
        ("refuted/outdegree-understated", "but its outdegree is stated as"),
        ("refuted/vc-overstated", "but it is 1"),
        ("rejected/negative-weight", "outside 0 to 1"),
        ("rejected/truncated", "not valid JSON"),
        ("rejected/missing-vertex", "has the shape"),
    ],
)
def test_a_forgery_opens_on_its_arithmetic(case, sentence):
    explanation = explain(CASES / f"{case}.json")
    assert explanation.sections[0].title == "Where it fails"
    assert sentence in words(explanation) and sentence in explanation.html()
    assert str(explanation).endswith(("\nREFUTED", "\nMALFORMED"))
    assert 'class="mark verified"' not in explanation.html()


def test_mutated_cubes_open_on_the_verifiers_witness():
    placed = 0
    for seed in range(30):
        document = mutant(seed)
        explanation = explain(document)
        assert f'class="mark {explanation.report.verdict}"' in explanation.html()
        witnesses = [c.witness for c in explanation.report.checks if c.witness]
        if witnesses and "vertex" in witnesses[0]:
            assert blocks(explanation, Explorer)[0].chosen == str(witnesses[0]["vertex"])
            placed += 1
    assert placed > 5


def test_the_tightest_subset_and_the_capacity():
    (explorer,) = blocks(explain(certify(trace=["--", "+-", "++"])), Explorer)
    # Vertex 3 has the weights 1/2 and 1 and distance 0; the widths are 1, 1 and 3/2.
    _, _, capacity, _, tightest, sides = explorer.panels["3"].blocks
    assert capacity.lines == ["room = ⌊0 + √(0·1·0) + 1·1⌋ = 1"]
    assert "D = {0, 1}, where there is nothing to spare" in tightest
    assert sides.lines == ["Σ w   = 1/2 + 1 = 3/2", "ρ + R = 0 + 3/2 = 3/2"]


def test_a_large_cube_is_plotted_and_least_only_if_proved():
    document = example(hypotheses="thresholds", points=7)

    def names(document):
        return {series.name for plot in blocks(explain(document), Plot) for series in plot.series}

    assert {"Least bound", "The paper's bound (11)"} <= names(document)
    assert "Least bound" not in names(document | {"cuts": []})
    document["orientation"]["bound"]["b"] = "9" * 6000
    assert explain(document).html().count('<figure class="plot"') == 2 and "digits)" in str(
        explain(document)
    )


def test_a_capacity_of_thousands_of_digits():
    document = example()
    document["orientation"]["bound"]["b"] = document["cuts"][0]["refutes"]["b"] = "9" * 6000
    document["cuts"][1]["edges"] = 2**70
    explanation = explain(document)
    assert "(6,000 digits)" in explanation.html() and "(6,000 digits)" in words(explanation)
    assert " digits)" in explanation.report._repr_html_()


def test_your_own_cut_and_a_labeling_are_shown(oipac, tmp_path):
    certify(([[1], [2], [3]], [1, -1, 1]), hypotheses="thresholds", output=tmp_path / "c.json")
    done = oipac("explain", tmp_path / "c.json", "--cut", "0,1,3", "--verbose")
    assert done.code == 0 and "## Your cuts" in done.out and "Guess when hidden" in done.out


def test_a_run_shows_no_rows_unless_asked():
    table = {"x": [i + 0.0625 for i in range(30)], "y": [int(i > 11) for i in range(30)]}
    run = fit(table, label="y", rule="gibbs")
    private, public = (explain(run, data=table, show_rows=flag) for flag in (False, True))
    assert private.report and not re.search(r"\d\d\.0625", str(private) + private.html())
    assert "17.0625" in str(public)


def test_the_threshold_curve_meets_the_verifiers_count():
    run = fit(NURSERY, label="survived")
    curve, chosen = blocks(explain(run, data=NURSERY), Plot)[1].series
    assert min(curve.y) == chosen.y[0] == run.validation_errors / run.k


def test_a_run_has_no_bound_that_the_verifier_withheld():
    run = plain(fit(NURSERY, label="survived", seed=3, rule="gibbs"))
    assert "true risk is at most" in words(explain(run, data=NURSERY, seed=3))
    assert "only if all that is undecided holds" in words(explain(run, seed=3))
    run["scores"][0] = 0
    forged = words(explain(run, data=NURSERY, seed=3))
    assert "No bound is drawn" in forged and "true risk is at most" not in forged


def test_a_run_too_small_to_split():
    assert "always says −1" in words(explain(fit(([[1], [2], [3]], [1, -1, 1]))))


def test_a_selection_and_its_forgery():
    document = plain(audit(CANDIDATES, label="survived").certificate)
    shown = words(explain(document, data=CANDIDATES))
    assert "NOT valid after selection" in shown and "accuracy ≥ 0.845894" in shown
    assert "No bound is drawn" in words(explain(document))
    for change in ({"risk_bound": "1/100"}, {"errors": [0] * len(document["errors"])}):
        forged = words(explain(document | change, data=CANDIDATES))
        assert "No bound is drawn" in forged and "Risk at most" not in forged


def test_sample_sizes_and_their_forgery():
    document = plain(samples(hypotheses=1000, epsilon=0.05, delta=0.01).certificate)
    assert "231 ✓ holds" in words(explain(document))
    assert "230 ✗ refuted" in words(explain(document | {"answers": {"realizable": "230"}}))
    assert "○ vacuous" in words(explain(samples(vc_dimension=3, samples=10).certificate))


def test_a_forged_simulation_gets_no_figures(course):
    document = plain(course[0].certificates["runs"])
    document["outcomes"][0][0] += 1
    forged = explain(document)
    assert "No figure is drawn" in words(forged) and not blocks(forged, Plot)


def test_a_forged_lesson(course):
    document = plain(course[0].certificates["move-1"])
    document["examples"][0]["values"]["failure"] = "0"
    assert re.search(r"failure[^✓]* 0[^✓]*✗ refuted", words(explain(document)))


def test_a_false_claim_of_a_lesson_shows_both_sides():
    head = {"format": "oipac-certificate", "version": 1, "kind": "lesson"}
    shown = words(explain(head | {"examples": [{"claims": ["1 < 2 < sqrt(3)"]}]}))
    assert "the left side is 2, and the right side is about 1.73205" in shown


@pytest.mark.parametrize("path", sorted(ROOT.glob("certificates/*/*.json")), ids=lambda p: p.stem)
def test_explain_prints_one_screen_that_starts_with_the_answer(oipac, path):
    out = oipac("explain", path, "--engine", "sweep").out
    assert out.count("\n") <= 24 and out.startswith(str(verify(path, engine="sweep")))


def test_a_proof_shows_what_rests_on_what():
    claims = (
        Claim(id="cited", vars={"x": "real"}, show="x^2 >= 0", assumed=True, source=HOSTILE),
        Claim(id="next", vars={"x": "real"}, show="x^2 + 1 > 0", uses=("cited",)),
        Claim(id="tight", vars={"δ_1": "real"}, assume="δ_1 > 0", show="δ_1 + 1/δ_1 >= 2"),
        Claim(id=HOSTILE, show="pi < 3"),
        Claim(id="unreadable", show=HOSTILE, uses=("absent",)),
    )
    explanation = explain(plain(prove(ClaimFile(claims=claims)).certificate))
    (explorer,) = blocks(explanation, Explorer)
    verdicts = [node.note[2:] for node in explorer.views[0].nodes]
    assert verdicts == ["assumed", "follows", "proved", "refuted", "ill-posed"]
    assert explorer.chosen == "3" and [e.ends for e in explorer.views[0].edges] == [("0", "1")]
    assert "for all real δ_1" in words(explanation)
    assert "<mfrac>" in explanation.html()
    assert "<img" not in explanation.html() and "\x1b" not in str(explanation)


def test_a_long_statement_shows_its_goal_first_and_loses_no_condition():
    conditions = [f"x > {bound}" for bound in range(1000, 1020)]
    proof = prove("x > 7", assume=conditions)
    for shown in (proof, verify(proof)):
        _, first, rest = str(shown).split("\n", 2)
        assert first.split() == ["proved", "claim:", "x", ">", "7"]
        assert f"for all real x, if {' and '.join(conditions)}" in " ".join(rest.split())


@pytest.mark.parametrize(
    ("values", "log"),
    [([0, 3, 26], False), ([0.1, 0.1 + 1e-16], False), ([5], False), ([0, 1e-30, 7], True)],
)
def test_a_plots_points_lie_within_its_axes(values, log):
    drawn = layout(Plot("", "", "", [Series("", values, values)], log))
    for axis in (drawn["x"], drawn["y"]):
        ends = sorted((axis.start, axis.stop))
        assert all(ends[0] <= axis.at(v) <= ends[1] for v in values if v or not axis.is_log)
        assert 2 <= len({label for _, label in axis.labels}) == len(axis.ticks) <= 8


@pytest.mark.parametrize("text", [HOSTILE, "\ud800 {{ 7*7 }} $x^$"])
def test_users_text_stays_text(text, tmp_path):
    document = example() | {"source": {"hypotheses": text, "points": [[0.0]] * 4}}
    unknown = {"format": "oipac-certificate", "version": 1, "kind": text}
    for item in (document, unknown):
        explanation = explain(item, output=tmp_path / "page.html")
        shown = (tmp_path / "page.html").read_text("utf-8")
        for page in (shown, explanation._repr_html_(), explanation.report._repr_html_()):
            assert "<img" not in page and "\x1b" not in page
        assert "\nVERIFIED" not in str(explanation) and "\x1b" not in str(explanation)


def test_a_report_in_a_notebook():
    shown = verify(CASES / "refuted" / "5-off-by-one.json")._repr_html_()
    assert "refuted" in shown and "weights.5" in shown and "<script" not in shown


@pytest.mark.parametrize(
    ("case", "code", "reason"),
    [
        ("verified/valid", 0, "VERIFIED"),
        ("refuted/5-off-by-one", 1, "REFUTED   weights.5"),
        ("rejected/truncated", 2, "MALFORMED input"),
    ],
)
def test_the_exit_code_is_the_verifiers(oipac, tmp_path, case, code, reason):
    done = oipac("explain", CASES / f"{case}.json", "-o", tmp_path / "page.html")
    assert done.code == code and reason in done.out
    assert (tmp_path / "page.html").read_text("utf-8").startswith("<!DOCTYPE html>")


def test_a_page_never_replaces_a_certificate(oipac, tmp_path):
    for name in ("c.html", "other.json"):
        (tmp_path / name).write_text(json.dumps(example()))
    for output, reason in (("c.html", "replace the input"), ("other.json", "ends in .html")):
        done = oipac("explain", tmp_path / "c.html", "-o", tmp_path / output)
        assert done.code == 2 and reason in done.err and verify(tmp_path / output)


def test_a_mistyped_name_leaves_the_earlier_page(oipac, tmp_path):
    (tmp_path / "page.html").write_text("earlier")
    done = oipac("explain", tmp_path / "absent.json", "-o", tmp_path / "page.html")
    assert done.code == 2 and "cannot read" in done.err
    assert (tmp_path / "page.html").read_text() == "earlier"


@pytest.mark.parametrize("kind", ["run", "proof", "selection", "samples", "experiment", "lesson"])
def test_mutants_of_every_kind_end_in_the_verifiers_verdict(kind):
    for trial in islice(trials(kind, seed=1), 12):
        text = str(explain(trial.case.document, **trial.case.options))
        assert text.endswith(f"\n{trial.verdict.upper()}"), trial.name
