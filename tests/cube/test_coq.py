"""Certificates replayed through the checker that is proved sound in Coq."""

import json
import os
import shutil
import subprocess
from itertools import islice

import pytest

from campaigns.coq_cubes import mutants, unproved
from certificates.rebuild import HERE
from oipac_verify import InputError, certify, export_coq
from tests.cube import definitions as literal
from tests.cube.documents import example
from tests.cube.test_verdicts import CASES, REFUTED

needs_coq = pytest.mark.skipif(
    not shutil.which("coqc") and os.environ.get("CI") != "true", reason="Coq is not installed"
)
THEOREMS = {
    "vc_dimension": "dimension",
    "weights.range": "weights_5",
    "weights.5": "weights_5",
    "weights.6": "weights_6",
    "orientation.edges": "orientation",
    "orientation.bound": "orientation",
    "orientation.outdegrees": "outdegrees",
    "cut[0].edges": "cut_0_edges",
    "cut[0].refutes": "cut_0_refutes",
}
FORGED = {CASES / f"{name}.json": THEOREMS[check] for name, check in REFUTED.items()} | {
    HERE / "forged" / "unbalanced-edge.json": "weights_5",
    HERE / "forged" / "heavy-subset.json": "weights_6",
    HERE / "forged" / "edge-without-one-tail.json": "orientation",
    HERE / "forged" / "bound-too-small.json": "orientation",
}


def coqc(path):
    return subprocess.run(["coqc", path], capture_output=True, encoding="utf-8", check=False)


@needs_coq
def test_coqc_accepts_eight_points_and_the_claims_need_no_axiom(oipac, tmp_path):
    path = tmp_path / "eight.v"
    finished = oipac("verify", HERE / "valid" / "seedlings-8.json", "--coq", path)
    assert finished.code == 0 and f"wrote {path}" in finished.out
    names = ("dimension", "weights_5", "weights_6", "orientation", "cut_0_refutes")
    with path.open("a", encoding="utf-8") as file:
        file.writelines(f"Print Assumptions {name}_holds.\n" for name in names)
    checked = coqc(path)
    assert checked.returncode == 0, checked.stderr
    assert checked.stdout.count("Closed under the global context") == len(names)


@needs_coq
def test_coqc_rejects_a_forgery(oipac, tmp_path):
    path = tmp_path / "forged.v"
    assert oipac("verify", HERE / "forged" / "heavy-subset.json", "--coq", path).code == 1
    checked = coqc(path)
    assert checked.returncode and "check_6" in checked.stderr


@needs_coq
def test_the_valid_and_forged_examples():
    valid = [*CASES.glob("verified/*.json"), *HERE.glob("valid/[nt]*.json")]
    failures = unproved([json.loads(path.read_text()) for path in [*valid, *FORGED]])
    assert failures[: len(valid)] == [[]] * 7
    assert [failed[0] for failed in failures[len(valid) :]] == list(FORGED.values())


@needs_coq
def test_mutants_are_accepted_exactly_when_they_are_true():
    documents = list(islice(mutants(seed=0), 80))
    failures = unproved(documents)
    assert [not failed for failed in failures] == list(map(literal.judge, documents))
    assert {"weights_5", "orientation"} < {name for f in failures for name in f}


@pytest.mark.parametrize(
    ("document", "name", "reason"),
    [
        (example, "my-cube.v", "Coq needs a name"),
        (example, "cube.txt", "Coq needs a name"),
        (example, "absent/cube.v", "there is no folder"),
        (lambda: example() | {"kind": "run"}, "cube.v", "only cube certificates"),
        (lambda: example() | {"trace": ["+"]}, "cube.v", "has the shape"),
        (lambda: example() | {"vc_dimension": 2**1024}, "cube.v", "limit of 1,024 bits"),
        (lambda: certify(trace=["+" * 11]), "cube.v", "limit of 10 for Coq"),
    ],
)
def test_what_cannot_be_exported(document, name, reason, tmp_path):
    with pytest.raises(InputError, match=reason):
        export_coq(document(), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_command_says_that_coq_does_not_check_the_source(oipac, tmp_path):
    document = json.loads((HERE / "valid" / "thresholds-4.json").read_text())
    document["source"]["hypotheses"] = "intervals"
    (tmp_path / "cube.json").write_text(json.dumps(document))
    finished = oipac("verify", tmp_path / "cube.json", "--coq", tmp_path / "cube.v")
    assert finished.code == 1 and "source.trace" in finished.out
    assert "but not its source" in " ".join(finished.out.split())


def test_one_file_holds_one_certificate(oipac, tmp_path):
    finished = oipac("verify", HERE / "valid", "--coq", tmp_path / "all.v")
    assert finished.code == 2 and "one certificate" in finished.err


def test_a_certificates_text_stays_out_of_the_file(tmp_path):
    document = example()
    document["source"]["hypotheses"] = "*) Axiom anything : False. (*"
    export_coq(document, tmp_path / "cube.v")
    text = (tmp_path / "cube.v").read_text("utf-8")
    assert "weights_6_holds" in text and "Axiom" not in text and "Admitted" not in text
