"""Valid, forged and malformed certificates, each with the reason for its verdict."""

import json
import random
import subprocess
import sys
from fractions import Fraction
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import z3

from oipac_verify import InputError, certify, verify
from oipac_verify.runtime.output import export_script
from tests.cube import definitions as literal
from tests.cube.documents import example, failures

CASES = Path(__file__).parent / "cases"
REFUTED = {
    "refuted/5-off-by-a-hair": "weights.5",
    "refuted/5-off-by-one": "weights.5",
    "refuted/6-on-a-proper-subset": "weights.6",
    "refuted/6-sum-wraps-int64": "weights.6",
    "refuted/bound-exceeded": "orientation.bound",
    "refuted/bound-exceeded-by-a-hair": "orientation.bound",
    "refuted/cut-miscounted": "cut[0].edges",
    "refuted/cut-refutes-nothing": "cut[0].refutes",
    "refuted/edge-with-two-heads-or-tails": "orientation.edges",
    "refuted/outdegree-understated": "orientation.outdegrees",
    "refuted/vc-overstated": "vc_dimension",
    "rejected/5-wraps-at-2-to-64": "weights.range",
    "rejected/negative-weight": "weights.range",
}
MALFORMED = {
    "claims-nothing": "nothing is claimed",
    "cut-negative-vertex": "a cut holds -1",
    "cut-repeats-a-vertex": "repeats the vertex 0",
    "duplicate-key": "'vc_dimension' appears twice",
    "fractional-numerator": "Expected `int`, got `float`",
    "future-version": "version 99 is unknown",
    "missing-vertex": "has the shape (31, 5)",
    "misspelt-section": "unknown field `weigths`",
    "truncated": "not valid JSON",
    "zero-denominator": "denominator",
}
LABELED = {"labels": "+++", "predictions": "++++", "errors": 0, "best_errors": 0}
ENGINES = pytest.mark.parametrize("engine", ["sweep", "z3"])


@ENGINES
@pytest.mark.parametrize("path", sorted(CASES.glob("verified/*")), ids=lambda path: path.stem)
def test_valid_cases(path, engine):
    assert verify(path, engine=engine).verdict == "verified"


@ENGINES
@pytest.mark.parametrize(("name", "reason"), REFUTED.items())
def test_forged_cases(name, reason, engine):
    report = verify(CASES / f"{name}.json", engine=engine)
    assert report.verdict == "refuted" and failures(report)[0] == reason
    assert report.check(reason).witness


@pytest.mark.parametrize(("name", "reason"), MALFORMED.items())
def test_malformed_cases(name, reason):
    report = verify(CASES / "rejected" / f"{name}.json")
    assert report.verdict == "malformed" and reason in report.checks[0].detail


def test_no_check_is_lost_under_optimization():
    paths = sorted(map(str, CASES.glob("*/*.json")))
    command = [sys.executable, "-O", "-m", "oipac_verify", "verify", "--json", *paths]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    verdicts = {c["path"]: c["verdict"] for c in json.loads(finished.stdout)["certificates"]}
    assert finished.returncode == 1
    assert verdicts == {path: verify(path).verdict for path in paths}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda c: c["trace"].append("+"), "differ in length"),
        (lambda c: c["trace"].append("----"), "repeats ----"),
        (lambda c: c["trace"].append("+-+-\n"), "matching regex"),
        (lambda c: c.update(trace=[]), "length >= 1"),
        (lambda c: c.update(trace=["+" * 60]), "limit of 22"),
        (lambda c: c.update(vc_dimension=True), "got `bool`"),
        (lambda c: c.update(vc_dimension=1.0), "got `float`"),
        (lambda c: c.update(version=True), "version True is unknown"),
        (lambda c: c.update(kind="sphere"), "kind 'sphere' is unknown"),
        (lambda c: c["weights"]["numerators"][3].pop(), "rows of one length"),
        (lambda c: c["weights"]["numerators"][3].__setitem__(0, True), "got `bool`"),
        (lambda c: c["orientation"]["outgoing"].__setitem__(0, 16), "outgoing holds 16"),
        (lambda c: c["orientation"]["outgoing"].pop(), "outgoing has the shape"),
        (lambda c: c["orientation"].update(outdegrees=[2]), "outdegrees has the shape"),
        (lambda c: c["orientation"]["bound"].update(b="-1"), "matching regex"),
        (lambda c: c["orientation"]["bound"].update(b="1/0"), "matching regex"),
        (lambda c: c["orientation"]["bound"].update(b=1), "Expected `str`"),
        (lambda c: c["cuts"][0].update(vertices=[]), "nonempty"),
        (lambda c: c["cuts"][0].update(vertices=[16]), "a cut holds 16"),
        (lambda c: c["source"].pop("points"), "either a table or points"),
        (lambda c: c["source"].update(points=[1.0] * 4), "source.points has the shape"),
        (lambda c: c.update(leave_one_out=LABELED), "needs 4 labels and 4 predictions"),
        (lambda c: c.update(leave_one_out=LABELED, orientation=None), "needs the orientation"),
        (lambda c: c.update(trace=["+" * 22]), "the trace needs (4194304, 22)"),
        (lambda c: c["source"]["points"].pop(), "source.points has the shape"),
    ],
)
def test_impossible_shapes(change, reason):
    document = example()
    change(document)
    report = verify(document)
    assert report.verdict == "malformed" and reason in report.checks[0].detail


def test_the_witness_against_6_can_be_checked_by_hand():
    path = CASES / "refuted" / "6-on-a-proper-subset.json"
    document, witness = json.loads(path.read_text()), verify(path).check("weights.6").witness
    trace, v = tuple(map(literal.vertex, document["trace"])), witness["vertex"]
    left = Fraction(sum(document["weights"]["numerators"][v][p] for p in witness["subset"]), 16)
    right = literal.distance(trace, v) + literal.width(
        trace, 5, sum(2**p for p in witness["subset"])
    )
    assert (witness["left"], witness["right"]) == (str(left), str(right)) and left > right


def test_6_on_weights_that_leave_many_vertices_open():
    rng, seen = random.Random(6), set()
    for _ in range(60):
        trace = tuple({f & rng.choice((63, 15)) | 32 for f in rng.sample(range(64), 9)})
        document = example(trace=literal.patterns(trace, 6))
        rows = document["weights"]["numerators"]
        for _ in range(8):
            v, p = rng.randrange(64), rng.randrange(6)
            rows[v][p] = min(32, rows[v][p] + rng.randrange(12))
            rows[v ^ 1 << p][p] = 32 - rows[v][p]
        broken = literal.breaks_6(trace, 6, [[Fraction(x, 32) for x in row] for row in rows])
        six = verify(document, engine="sweep").check("weights.6")
        assert six.status == ("refuted" if broken else "holds")
        seen.add(broken)
    assert seen == {True, False}


def test_integers_of_thousands_of_digits(tmp_path):
    document, factor = example(), 10**5000
    weights = document["weights"]
    weights.update(
        denominator=weights["denominator"] * factor,
        numerators=np.array(weights["numerators"], dtype=object) * factor,
    )
    assert verify(document)
    weights["numerators"][5, 1] += 1
    assert failures(verify(document))[0] == "weights.5"


def test_a_cut_proves_least_only_what_it_refutes():
    document = example(hypotheses="thresholds", points=8)
    assert verify(document).check("least").status == "holds"
    bound = document["orientation"]["bound"]
    for key, name in (("a_squared", "a_least"), ("b", "b_least")):
        looser = document["orientation"] | {"bound": bound | {key: str(Fraction(bound[key]) + 1)}}
        report = verify(document | {"orientation": looser})
        assert report and report.check("least").status == "note"
        assert not report.check("least").values[name]
    assert not any(verify(document | {"cuts": []}).check("least").values.values())


def test_vacuous_bounds_are_labelled():
    report = verify(example())
    assert [check.name for check in report.checks if check.vacuous] == ["4", "11", "12"]
    assert report.check("11").values["b"] == report.check("orientation.own").values["b"]
    assert (
        verify(certify(hypotheses="thresholds", points=4, b=4)).check("orientation.bound").vacuous
    )


def test_a_bound_that_the_trace_itself_could_break_is_not_vacuous():
    report = verify(certify(hypotheses="thresholds", points=4, a_squared=100, b=3))
    assert not report.check("orientation.bound").vacuous


@pytest.mark.parametrize(
    ("section", "named"),
    [
        ("weights", "weights, (5) and (6)"),
        ("orientation", "an orientation, (11) and (12)"),
        ("cuts", "cuts"),
    ],
)
def test_absent_sections_are_named(section, named):
    document = example()
    del document[section]
    assert verify(document).check("not_claimed").detail == named


@pytest.mark.parametrize(
    ("points", "engine", "by_z3"), [(8, "auto", True), (9, "auto", False), (4, "sweep", False)]
)
def test_each_statement_names_the_engine_that_decided_it(points, engine, by_z3):
    report = verify(certify(hypotheses="thresholds", points=points), engine=engine)
    assert report
    for name in ("weights.5", "weights.6", "11"):
        assert ("z3" in report.check(name).engine) == by_z3


def test_a_cube_too_large_for_z3_says_what_was_exported(tmp_path):
    report = verify(certify(trace=["+" * 10]), smt2=tmp_path)
    assert report and "only the constants" in report.check("smt2").detail
    assert {path.name.partition(".")[0] for path in tmp_path.iterdir()} == {"constants"}


def test_a_bare_trace_is_decided_without_a_class_or_the_learner():
    program = "import sys, oipac_verify as o; print(bool(o.verify(sys.argv[1])), *sys.modules)"
    command = [sys.executable, "-c", program, CASES / "verified" / "valid.json"]
    verdict, *modules = subprocess.check_output(command, text=True).split()
    unused = ("classes.catalogue", "cube.source", "learner", "report")
    assert verdict == "True" and not [name for name in modules if name.endswith(unused)]


def test_the_folder_for_obligations_is_made(tmp_path):
    export_script(tmp_path / "new" / "folder", "../a b", "(check-sat)")
    with pytest.raises(InputError, match="cannot make the folder"):
        export_script(tmp_path / "new" / "folder" / ".._a_b.smt2", "name", "")


def test_a_supplied_cut_gets_every_line_of_the_proof():
    report = verify(example(), cuts=[[0, 8, 12], [5]])
    assert report and report.check("your_cut[0].7").values == {"left": "2", "right": "7/2"}
    assert len(report.check("your_cut[0].chain").values["steps"]) == 11
    assert "repeats" in verify(example(), cuts=[[1, 1]]).checks[0].detail


def test_the_chain_fails_on_weights_that_break_5():
    report = verify(CASES / "refuted" / "5-off-by-a-hair.json")
    assert report.check("cut[0].chain").witness["line"] == "|E| = Σ w"


def test_a_time_out_is_undecided(monkeypatch):
    monkeypatch.setattr("time.process_time", count(0, 601).__next__)
    report = verify(example())
    assert report.verdict == "undecided" and "out of time" in report.check("weights.6").detail


def test_an_unknown_from_z3_is_undecided(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    report = verify(example())
    assert report.verdict == "undecided" and "did not confirm" in report.check("11").detail


def test_the_z3_engine_has_a_limit():
    assert "limit of 9 points" in verify(certify(trace=["+" * 10]), engine="z3").checks[0].detail


@ENGINES
def test_exported_obligations_are_unsatisfiable(tmp_path, engine):
    verify(example(), smt2=tmp_path, engine=engine)
    names = {path.stem for path in tmp_path.iterdir()}
    assert {"4", "11", "weights.5", "weights.6"} < names
    for path in tmp_path.iterdir():
        solver = z3.Solver()
        solver.from_file(str(path))
        assert solver.check() == z3.unsat
