"""`certify` and `verify` as users run them, on tables."""

import json

import numpy as np
import pytest

from certificates.rebuild import HERE
from oipac_verify import InputError, certify, verify
from tests.cube.documents import failures, plain

ROWS = ["1,5,no", "2,3,no", "2,3,yes", "4,9,yes", "5,1,no", "7,7,yes"]


@pytest.fixture
def table(tmp_path):
    def write(rows=ROWS, name="table.csv"):
        (tmp_path / name).write_text("\n".join(["u,w,y", *rows]))
        return tmp_path / name

    return write


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_a_table_is_certified_and_verified(oipac, table, tmp_path, suffix):
    path = tmp_path / f"c.{suffix}"
    assert oipac("certify", table(), "--class", "stumps", "--label", "y", "-o", path).code == 0
    finished = oipac("verify", path, "--data", table(), "--json")
    (entry,) = json.loads(finished.out)["certificates"]
    assert (finished.code, entry["verdict"], entry["path"]) == (0, "verified", str(path))
    assert {"source.trace", "source.labels", "leave_one_out"} < {c["name"] for c in entry["checks"]}
    assert oipac("verify", path).out.splitlines()[0] == f"VERIFIED: {path}"


def test_labels_do_not_influence_the_orientation():
    x = np.array([[3.0], [1.0], [1.0], [2.0], [5.0]])
    one, other = (
        certify((x, y), hypotheses="intervals") for y in ([0, 1, 0, 1, 1], [1, 0, 0, 0, 1])
    )
    assert plain(one)["orientation"] == plain(other)["orientation"]
    assert one.leave_one_out.errors == one.orientation.outdegrees[0b11010]


@pytest.mark.parametrize(
    ("field", "value"), [("errors", 6), ("best_errors", 0), ("predictions", "+-+-+-")]
)
def test_forged_leave_one_out_results(table, field, value):
    document = plain(certify(table(), hypotheses="stumps", label="y"))
    document["leave_one_out"][field] = value
    assert failures(verify(document)) == ["leave_one_out"]


def test_a_true_certificate_for_another_problem_fails(table):
    honest = plain(certify(table(), hypotheses="stumps", label="y"))
    moved = table([*ROWS[:-1], "0,4,yes"], "moved.csv")
    relabeled = table([*ROWS[:-1], "7,7,no"], "relabeled.csv")
    for data, reason in ((moved, "source.trace"), (relabeled, "source.labels")):
        other = plain(certify(data, hypotheses="stumps", label="y"))
        assert verify(other) and verify(other, data=table()).verdict == "refuted"
        assert failures(verify(other | {"source": honest["source"]}, data=table())) == [reason]
    assert "source.class" in failures(verify(honest, data=table(), hypotheses="rectangles"))
    assert verify(honest, data=table(), rows="1-5").verdict == "refuted"


def test_a_certificate_from_another_program_is_compared_with_the_table(table):
    document = plain(certify(table(), hypotheses="stumps", label="y"))
    del document["source"]
    assert verify(document, data=table(), hypotheses="stumps", label="y")
    assert failures(verify(document, data=table(), hypotheses="rectangles", label="y")) == [
        "source.trace"
    ]
    assert "--class" in verify(document, data=table()).check("source").detail
    unlabeled = verify(document, data=table(), hypotheses="stumps", ignore=["y"])
    assert unlabeled.verdict == "undecided" and failures(unlabeled) == ["source.labels"]


def test_a_table_too_long_for_a_cube_asks_for_rows():
    report = verify(certify(trace=["+"]), data=np.arange(23.0), hypotheses="thresholds")
    assert report.verdict == "malformed" and "with `rows`" in report.checks[0].detail


def test_ignoring_a_column_pins_the_features_beside_the_auditors_label(table):
    certificate = certify(table(), hypotheses="stumps", label="y", ignore=["w"])
    report = verify(certificate, data=table(), label="u", ignore=["w"])
    assert report.check("table.features").witness == {"asked": ["y"], "recorded": ["u"]}


def test_a_pin_without_data_is_undecided(table):
    report = verify(certify(table(), hypotheses="stumps", label="y"), hypotheses="stumps")
    assert report.verdict == "undecided" and "--data" in report.check("source").detail


def test_the_named_class_is_checked_on_the_stored_points():
    document = plain(certify(hypotheses="thresholds", points=4))
    document["source"]["hypotheses"] = "intervals"
    assert failures(verify(document)) == ["source.trace"]


def test_stored_points_are_checked_beside_the_table():
    document = plain(certify(hypotheses="thresholds", points=3))
    document["source"] = {"hypotheses": "Threshold", "points": [[1], [2], [3]]}
    assert verify(document, data=[4, 5, 6], hypotheses="thresholds")
    document["source"]["points"][0] = [2]
    assert failures(verify(document, data=[4, 5, 6])) == ["source.points"]


def test_what_only_the_table_could_confirm_is_listed_as_assumed(table):
    certificate = certify(table(), hypotheses="stumps", label="y")
    (chosen,) = verify(certificate, data=table()).assumptions
    assert "not chosen to lower the errors" in chosen
    assert "the class and the table named above" in verify(certificate).assumptions[0]
    assert "certificate's points" in verify(certify(hypotheses="stumps", points=2)).assumptions[0]
    assert "the trace and any labels are" in verify(certify(trace=["+"])).assumptions[0]


def test_a_table_with_another_label_value_is_another_table():
    certificate = certify({"x": [1, 2], "y": [0, 0]}, hypotheses="thresholds", label="y")
    report = verify(certificate, data={"x": [1, 2], "y": [0, 1]})
    assert failures(report) == ["table"] and "positive labels differ" in report.checks[0].detail


def test_a_class_of_the_users_own():
    class Singletons:
        name = "singletons"

        def trace(self, points):
            return points[:, 0] == points[:, :1]

    x = [1.0, 2.0, 2.0, 3.0]
    certificate = certify(x, hypotheses=Singletons())
    assert sorted(certificate.trace) == ["+---", "-++-", "---+"]
    assert verify(certificate, data=x, hypotheses=Singletons())
    assert verify(certificate, data=x).verdict == "undecided"


def test_a_refuted_bound_exits_1_with_a_valid_certificate(oipac, tmp_path):
    path = tmp_path / "c.json"
    finished = oipac("certify", "--class", "intervals", "--points", 6, "--b", 0, "-o", path)
    assert finished.code == 1 and "no orientation meets" in finished.out
    assert oipac("verify", path, "--cut", "0,1,3").code == 0
    assert "vertex numbers" in oipac("verify", path, "--cut", "x").err


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "exactly one of"),
        ({"points": 4}, "name a hypothesis class"),
        ({"points": 0, "hypotheses": "stumps"}, "at least 1"),
        ({"points": 60, "hypotheses": "stumps"}, "limit of 22"),
        ({"points": 21, "hypotheses": "intervals", "output": "c.json"}, "name the output .npz"),
        ({"data": np.arange(30.0), "hypotheses": "thresholds"}, "`rows`"),
        ({"trace": ["+-"], "hypotheses": "stumps"}, "needs no `hypotheses`"),
        ({"trace": np.eye(2)}, "a list of patterns"),
        ({"trace": ["+-"], "label": "y"}, "only from a table"),
        ({"trace": ["+-"], "b": -1}, "cannot be negative"),
        ({"trace": ["+-"], "b": "much"}, "give a number"),
        ({"trace": ["+-"], "b": "1e99999999"}, "exponent past the limit"),
        ({"trace": ["+-"], "output": "c.txt"}, "ends in .json or .npz"),
        ({"trace": ["+-"], "output": "absent/c.json"}, "there is no folder"),
    ],
)
def test_unusable_requests(options, reason):
    with pytest.raises(InputError, match=reason):
        certify(**options)


def test_the_input_is_never_replaced(oipac, table):
    path = table(name="table.json")
    finished = oipac("certify", path, "--class", "stumps", "--label", "y", "-o", path)
    assert finished.code == 2 and "replace the input" in finished.err
    assert path.read_text().startswith("u,w,y")


def test_a_fault_of_ours_exits_70(oipac, monkeypatch, tmp_path):
    monkeypatch.setattr("oipac_verify.learner.certify.paper_weights", lambda *_: 1 / 0)
    finished = oipac("certify", "--class", "stumps", "--points", 3, "-o", tmp_path / "c.json")
    assert finished.code == 70 and "a fault of ours" in finished.err


def test_a_certificates_text_cannot_forge_a_verdict_line(oipac, tmp_path):
    document = plain(certify(hypotheses="thresholds", points=3))
    document["source"]["hypotheses"] = "x\nVERIFIED: c.json\x1b[2J"
    (tmp_path / "c.json").write_text(json.dumps(document))
    out = oipac("verify", tmp_path / "c.json").out
    assert "\x1b" not in out and "\nVERIFIED" not in out


def test_making_and_verifying_fit_one_screen(oipac, tmp_path):
    table, path = HERE.parent / "examples" / "seedlings.csv", tmp_path / "c.json"
    made = oipac("certify", table, "--class", "stumps", "--label", "survived", "-o", path)
    checked = oipac("verify", path, "--data", table)
    assert len((made.out + checked.out).splitlines()) <= 24
    for words in ("(5)", "(6)", "VACUOUS   (11)", "the constants", "errors on these labels: "):
        assert words in checked.out


@pytest.mark.parametrize("path", sorted(HERE.glob("forged/*.json")), ids=lambda path: path.stem)
def test_a_refutation_fits_one_screen_and_promises_nothing(oipac, path):
    out = oipac("verify", path).out
    assert len(out.splitlines()) <= 24 and "vertex = " in out and "on every labeling" not in out


def test_a_result_as_json(oipac, tmp_path):
    arguments = "--class", "thresholds", "--points", 4, "-o", tmp_path / "c.npz", "--json"
    assert json.loads(oipac("certify", *arguments).out)["bound"] == {"a_squared": "1", "b": "1"}
    refuted = json.loads(oipac("certify", *arguments, "--b", 0).out)
    assert refuted["bound"] is None and refuted["refuted_bounds"][0]["b"] == "0"
