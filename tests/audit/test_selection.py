import json
import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.stats import beta

from oipac_verify import audit, verify
from tests.cube.documents import plain

WRONG = {"tree": 30, "forest": 10, "boosted": 10, "guess": 100}


@pytest.fixture
def table(tmp_path):
    lines = ["y," + ",".join(WRONG)]
    for row in range(200):
        signs = [row % 2, *((row + (row < wrong)) % 2 for wrong in WRONG.values())]
        lines.append(",".join(("no", "yes")[sign] for sign in signs))
    (path := tmp_path / "predictions.csv").write_text("\n".join(lines))
    return path


def test_the_winner_and_its_bounds(oipac, table):
    printed = json.loads(oipac("audit", table, "--label", "y", "--delta", 0.01, "--json").out)
    assert (printed["selected"], printed["errors"], printed["rows"]) == ("forest", 10, 200)
    for key, expected in (
        ("risk_bound", beta.isf(0.01 / 4, 11, 190)),
        ("naive_bound", beta.isf(0.01, 11, 190)),
        ("hoeffding_bound", 0.05 + math.sqrt(math.log(400) / 400)),
    ):
        assert 0 < printed[key] - expected < 1e-11
    text = oipac("audit", table, "--label", "y").out
    assert "the first of 2 that tie" in text
    assert "NOT valid after selection" in text


def test_hidden_candidates_are_paid_for(table):
    found = audit(table, label="y", tried="1e6")
    assert float(found.risk_bound) == pytest.approx(beta.isf(0.05e-6, 11, 190), abs=1e-11)
    assert "3 other columns" in audit(table, label="y", features=["forest"]).assumptions[2]


def test_merged_labels_and_chosen_rows_are_disclosed():
    found = audit({"y": [1, 2, 3, 3], "a": [2, 1, 3, 3]}, label="y", positive=[3], rows="1-3")
    assert found.errors == 0
    assert "two of one sign" in found.assumptions[-2]
    assert "chosen without looking" in found.assumptions[-1]


def test_arrays_are_audited_too():
    labels = np.array([1, -1] * 10)
    found = audit((np.stack([-labels, labels], axis=1), labels))
    assert (found.selected, found.errors) == ("column 2", 0)
    assert audit((-labels[:, None], labels)).to_json()["vacuous"]


@pytest.mark.parametrize(
    ("claimed", "code", "reason"),
    [
        ("0.9", 0, "is supported"),
        ("95%", 3, "neither"),
        ("0.98", 1, "rejected"),
        (1, 1, "rejected"),
    ],
)
def test_a_claimed_accuracy(oipac, table, tmp_path, claimed, code, reason):
    path = tmp_path / "selection.npz"
    finished = oipac("audit", table, "--label", "y", "--claimed-accuracy", claimed, "-o", path)
    assert finished.code == code
    assert reason in finished.out
    assert oipac("verify", path, "--data", table).code == code


def test_without_the_table_it_is_undecided(table):
    certificate = audit(table, label="y").certificate
    report = verify(certificate)
    assert report.verdict == "undecided"
    assert "--data" in report.check("errors").detail
    assert verify(certificate, data=table)
    assert verify(certificate, data=table, label="tree").verdict == "refuted"
    stricter = verify(certificate, data=table, delta="0.001").check("delta").values["bound"]
    assert F(stricter) == audit(table, label="y", delta="0.001").risk_bound


def test_another_table_refutes(table):
    certificate = audit(table, label="y").certificate
    table.write_text(table.read_text().replace("no,yes", "no,no", 1))
    assert verify(certificate, data=table).verdict == "refuted"


@pytest.mark.parametrize(
    ("choice", "name", "option"),
    [
        ({"rows": "11-200"}, "rows", "--rows"),
        ({"features": ["forest"]}, "tried", "--features"),
        ({"ignore": ["guess"]}, "tried", "--ignore"),
        ({"delta": "0.51"}, "delta", "--delta"),
    ],
)
def test_a_choice_that_could_flatter_must_be_the_auditors(table, choice, name, option):
    certificate = audit(table, label="y", **choice).certificate
    report = verify(certificate, data=table)
    assert report.verdict == report.check(name).status == "undecided"
    assert option in report.check(name).detail
    assert report.check("risk_bound").detail.startswith("only if")
    assert verify(certificate, data=table, **choice).check("risk_bound").detail.startswith("except")
    assert verify(certificate, data=table, **choice)


def test_columns_left_out_are_counted_in_the_auditors_table(table):
    document = plain(audit(table, label="y", features=["forest"], tried=3).certificate)
    document["table"]["columns"] = ["y", "forest"]
    report = verify(document, data=table)
    assert report.verdict == "undecided" and "3 other columns" in report.assumptions[2]
    assert verify(audit(table, label="y", features=["forest"], tried=4).certificate, data=table)


def test_grouped_labels_are_paid_for_or_pinned():
    table = {"y": [1, 2, 3, 3], "a": [2, 1, 3, 3], "b": [1, 1, 1, 1]}
    short, paid = (audit(table, label="y", positive=[3], tried=n).certificate for n in (11, 12))
    assert "--positive" in verify(short, data=table).check("tried").detail
    assert verify(short, data=table, positive=[3]) and verify(paid, data=table)
    assert not verify(short, data=table)


def test_a_claim_is_decided_at_the_auditors_delta(table):
    certificate = audit(table, label="y", delta="0.5", claimed_accuracy="0.92").certificate
    assert verify(certificate, data=table, delta="0.5")
    claim = verify(certificate, data=table).check("accuracy")
    assert claim.status == "undecided" and "δ = 0.05" in claim.detail
    assert verify(certificate, data=table, delta="0.01").check("accuracy").status == "undecided"
    assert audit(table, label="y", claimed_accuracy=0).claim.vacuous


def test_a_claim_pays_for_every_candidate(table):
    found = audit(table, label="y")
    edge = 1 - found.risk_bound
    claims = (audit(table, label="y", claimed_accuracy=edge + F(i, 10**12)).claim for i in (0, 1))
    supported, beyond = claims
    assert (supported.status, supported.vacuous, beyond.status) == ("holds", False, "undecided")
    assert f"only {math.floor(edge * 10**6) / 10**6}" in beyond.detail


def test_a_bound_of_one_holds_and_is_labelled_vacuous(table):
    names = ["risk_bound", "hoeffding_bound", "naive_bound", "delta"]
    always_wrong = {"a": [1, 0], "y": [0, 1]}
    for data, vacuous in ((table, []), (always_wrong, names)):
        report = verify(audit(data, label="y").certificate, data=data, delta="0.1")
        assert report and [check.name for check in report.checks if check.vacuous] == vacuous
        assert len(report.assumptions) == 3


def lowered(name):
    return lambda document: {name: str(F(document[name]) - F(1, 10**12))}


@pytest.mark.parametrize(
    ("change", "name", "reason"),
    [
        (lambda _: {"errors": [30, 9, 10, 100]}, "errors", "errors are miscounted"),
        (lambda _: {"errors": [30, 10, 10, 99]}, "errors", "errors are miscounted"),
        (lambda _: {"rows": 201}, "errors", "rows are miscounted"),
        (lambda _: {"selected": "boosted"}, "selected", "not the first"),
        (lambda _: {"tried": 3}, "tried", "fewer candidates"),
        (lambda _: {"tried": 5}, "risk_bound", "not within"),
        (lambda _: {"delta": "1/21"}, "risk_bound", "not within"),
        (lambda document: {"risk_bound": document["naive_bound"]}, "risk_bound", "not within"),
        (lambda _: {"risk_bound": "0"}, "risk_bound", "not within"),
        (lowered("risk_bound"), "risk_bound", "not within"),
        (lowered("naive_bound"), "naive_bound", "not within"),
        (lowered("hoeffding_bound"), "hoeffding_bound", "is below"),
        (lambda _: {"hoeffding_bound": "0"}, "hoeffding_bound", "is below"),
    ],
)
def test_forgeries_are_refuted(table, change, name, reason):
    document = audit(table, label="y").certificate.to_document()
    check = verify(document | change(document), data=table).check(name)
    assert check.status == "refuted"
    assert reason in check.detail


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"errors": [10]}, "one count for each"),
        ({"errors": [30, -1, 10, 100]}, "between 0 and the rows"),
        ({"errors": [30, 10, 10, 201]}, "between 0 and the rows"),
        ({"rows": 10**30}, "limit"),
        ({"rows": 0, "errors": [0] * 4, "risk_bound": "1"}, "0 errors on 0 rows"),
        ({"selected": "y"}, "not a candidate"),
        ({"tried": 0}, "at least 1"),
        ({"delta": "2"}, "between 0 and 1"),
        ({"risk_bound": "2"}, "between 0 and 1"),
        ({"claimed_accuracy": "90"}, "between 0 and 1"),
    ],
)
def test_impossible_certificates_are_malformed(table, change, reason):
    report = verify(audit(table, label="y").certificate.to_document() | change, data=table)
    assert report.verdict == "malformed"
    assert reason in report.check("input").detail


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--label", "y", "--tried", 3], "shows 4 candidates"),
        (["--label", "y", "--delta", 0], "delta is 0"),
        (["--label", "y", "--claimed-accuracy", 95], "between 0 and 1"),
        ([], "--label"),
    ],
)
def test_bad_arguments_exit_2(oipac, table, arguments, reason):
    finished = oipac("audit", table, *arguments)
    assert finished.code == 2
    assert reason in finished.err
