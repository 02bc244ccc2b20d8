"""`oipac fit` and `oipac predict`, as typed."""

import json
import subprocess
import sys

import pytest

ROWS = [(f"p{i}", i % 7, i - i % 2, "high" if i >= 30 else "low") for i in range(90)]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def table(name, rows, separator=",", end="\n"):
        text = "".join(separator.join(map(str, row)) + end for row in rows)
        (tmp_path / name).write_bytes(text.encode())

    table("table.csv", [("id", "day", "dose", "level"), *ROWS])
    return table


FIT = ("fit", "table.csv", "--label", "level", "--ignore", "id", "-o", "run.npz")


def test_fit_verify_and_predict_by_name(oipac, write, tmp_path):
    fitted = oipac(*FIT, "--positive", "high")
    assert fitted.code == 0 and "true risk is at most" in fitted.out and "assumed" in fitted.out
    assert oipac("verify", "run.npz").code == 3
    write(
        "saved.csv",
        [("id", "day", "dose", "level"), *((a, b, f"{c},0", d) for a, b, c, d in ROWS)],
        ";",
        "\r\n",
    )
    assert oipac("verify", "run.npz", "--data", "saved.csv").code == 0
    (tmp_path / "table.csv").unlink()
    write("new.csv", [("dose", "note", "day"), (2, "x", 1), (80, "y", 1)])
    assert oipac("predict", "run.npz", "new.csv", "-o", "out.csv").code == 0
    written = (tmp_path / "out.csv").read_text()
    assert [line.split(",")[0] for line in written.splitlines()] == ["prediction", "low", "high"]
    assert oipac("predict", "run.npz", "new.csv").out == written


def test_a_feature_named_last_is_not_taken_for_the_label(oipac, write):
    write("table.csv", [("last", "dose", "up"), *((i % 2, i, i // 45) for i in range(90))])
    assert "label: up" in oipac("fit", "table.csv", "-o", "run.npz").out


def test_no_header_and_several_positive_labels(oipac, write):
    write("bare.csv", [(i // 30, i) for i in range(90)])
    fitted = oipac("fit", "bare.csv", "--label", 1, "--positive", "1,2", "-o", "r.json", "--json")
    figures = json.loads(fitted.out)
    report = json.loads(
        oipac("verify", "r.json", "--data", "bare.csv", "--positive", "1,2", "--json").out
    )
    (risk,) = (c for c in report["certificates"][0]["checks"] if c["name"] == "risk")
    assert risk["status"] == "holds" and risk["values"]["risk_bound"] == figures["risk_bound"]
    write("new.csv", [(1,), (88,)])
    lines = oipac("predict", "r.json", "new.csv").out.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["0", "1|2"]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (("p", 1, 1, ""), ["'level'", "row 5", "missing"]),
        (("p", "Monday", 1, "low"), ["'day'", "row 5", "not a number"]),
        (("p", 1, 1, "medium"), ["'level'", "row 5", "third label"]),
    ],
)
def test_a_bad_cell_is_located(oipac, write, tmp_path, row, words):
    write("table.csv", [("id", "day", "dose", "level"), *ROWS[28:32], row, *ROWS[32:]])
    code, _, err = oipac(*FIT)
    assert code == 2 and all(word in err for word in words)
    assert not (tmp_path / "run.npz").exists()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("--features", "dose,level"), "label"),
        (("--seed", -1), "the seed is -1"),
        (("--delta", 1), "delta is 1"),
        (("--class", "intervals"), "exactly 1 feature"),
        (("-o", "table.csv"), ".json or .npz"),
    ],
)
def test_a_bad_option_is_named(oipac, write, arguments, reason):
    code, _, err = oipac(*FIT, *arguments)
    assert code == 2 and reason in err


def test_predict_keeps_its_inputs_and_names_a_missing_column(oipac, write):
    oipac(*FIT)
    for output in ("run.npz", "table.csv"):
        assert "replace the input" in oipac("predict", "run.npz", "table.csv", "-o", output).err
    write("new.csv", [("day", "age"), (1, 2)])
    code, _, err = oipac("predict", "run.npz", "new.csv")
    assert code == 2 and "no column 'dose'" in err


def test_verifying_loads_nothing_of_the_learner(oipac, write):
    oipac(*FIT)
    script = (
        "import sys, oipac_verify; print(oipac_verify.verify('run.npz', data='table.csv').verdict,"
        "[m for m in sys.modules if m.startswith(('oipac_verify.learner', 'numba', 'sklearn'))])"
    )
    assert subprocess.check_output([sys.executable, "-O", "-c", script]).strip() == b"verified []"
