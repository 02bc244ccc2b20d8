import json
import subprocess
import sys

import pytest

from oipac_verify import prove, verify

CLAIMS = ("files", 0, "content", "claims")
EVIDENCE = ("files", 0, "evidence")
ABSENT = object()


@pytest.fixture
def document(write, linked):
    return json.loads(json.dumps(prove(write(linked), timeout=60).certificate.to_document()))


def text_of(report):
    return json.dumps(report.to_json())


@pytest.mark.parametrize("name", ["proof.json", "proof.npz"])
def test_a_saved_proof_is_verified_and_shows_its_statement(oipac, tmp_path, name):
    proved = oipac("prove", "x^2 >= x", "--assume", "2*x >= 2", "-o", tmp_path / name)
    assert (proved.code, proved.err) == (0, f"wrote {tmp_path / name}\n")
    finished = oipac("verify", tmp_path / name, "--smt2", tmp_path / "smt")
    assert finished.code == 0
    assert "for all real x: if 2*x >= 2, then x^2 >= x" in finished.out
    assert list((tmp_path / "smt").iterdir())


@pytest.mark.parametrize(("claim", "verdict"), [("x > 0", "refuted"), ("1/x != 0", "malformed")])
def test_one_failed_claim_decides_the_certificate(claim, verdict):
    assert verify(prove(["1 < 2", claim]).certificate).verdict == verdict


def test_assumptions_need_the_auditors_consent(document):
    assert verify(document).verdict == "undecided"
    assert verify(document).check("claim.fast-rate").status == "undecided"
    report = verify(document, allow_assumed=True)
    assert report.verdict == "verified"
    assert [text.partition(":")[0] for text in report.assumptions] == ["bernstein"]
    assert report.check("claim.fast-rate").values["lines"] == ["it rests on the assumed bernstein"]
    assert report.check("claim.bernstein").engine == ""
    assert report.check("claim.bernstein").status == "note"


def test_assumptions_alone_verify_nothing(write, linked):
    certificate = prove(write(linked), only="bernstein").certificate
    assert verify(certificate, allow_assumed=True).verdict == "undecided"


FORGERIES = [
    ((*CLAIMS, 2, "show"), "risk <= L", "malformed", "evidence is faulty"),
    ((*CLAIMS, 1, "show"), "3*sqrt(a*b) <= a + b", "malformed", "evidence is faulty"),
    ((*CLAIMS, 1, "assume"), [], "malformed", "evidence is faulty"),
    ((*CLAIMS, 1, "vars", "a"), "integer", "malformed", "evidence is faulty"),
    ((*CLAIMS, 0, "assumed"), False, "malformed", "evidence is faulty"),
    ((*CLAIMS, 0), ABSENT, "malformed", "evidence for 'bernstein', which is not a claim"),
    ((*CLAIMS, 2, "uses"), [], "malformed", "names a use that brings nothing"),
    ((*EVIDENCE, "fast-rate", "claim", "uses"), [3], "malformed", "a use that brings nothing"),
    ((*EVIDENCE, "fast-rate", "claim", "uses"), [[2]], "malformed", "a use that brings nothing"),
    ((*EVIDENCE, "fast-rate", "use 2", "uses"), [2], "malformed", "a use that brings nothing"),
    ((*EVIDENCE, "fast-rate", "use 3"), {}, "malformed", "'use 3', which it does not need"),
    ((*CLAIMS, 2, "uses", 0), "fast-rate", "malformed", "not an earlier claim"),
    ((*CLAIMS, 2, "uses", 1, "with", "a"), "L - 1", "malformed", "evidence is faulty"),
    ((*CLAIMS, 2, "id"), "am-gm", "malformed", "appears 2 times"),
    ((*CLAIMS, 2, "expect"), "proved", "malformed", "no place in a certificate"),
    ((*CLAIMS, 2, "verdict"), "proved", "malformed", "unknown field `verdict`"),
    (CLAIMS, [], "malformed", "there is no [[claim]]"),
    (("files", 0, "content", "constants", "factor"), "1.99", "malformed", "evidence is faulty"),
    (("files", 0, "content", "definitions", "x"), "log(delta)", "malformed", "evidence is faulty"),
    (("files", 0, "content", "quantities", "k", "range"), "k >= 0", "malformed", "is faulty"),
    (("files", 0, "content", "included"), ["am-gm"], "malformed", "must be empty"),
    (("files", 0, "content", "include"), ["a.toml"], "malformed", "unknown field `include`"),
    (("files",), [], "malformed", "holds no claim file"),
    ((*EVIDENCE, "am-gm"), ABSENT, "undecided", "it uses am-gm, which is unknown"),
    ((*EVIDENCE, "fast-rate", "use 2"), ABSENT, "undecided", "side conditions of am-gm are"),
    ((*EVIDENCE, "fast-rate", "claim"), ABSENT, "undecided", "neither a proof nor"),
    ((*EVIDENCE, "fast-rate", "claim"), {"verdict": "proved"}, "malformed", "evidence is faulty"),
    ((*EVIDENCE, "fast-rate", "claim"), True, "malformed", "evidence is faulty"),
]


@pytest.mark.parametrize(("path", "value", "verdict", "reason"), FORGERIES)
def test_forgeries(document, path, value, verdict, reason):
    holder = document
    for key in path[:-1]:
        holder = holder[key]
    if value is ABSENT:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    report = verify(document, allow_assumed=True)
    assert report.verdict == verdict
    assert reason in text_of(report)


def test_a_second_file_cannot_lean_on_the_first(document):
    document["files"].append({"content": document["files"][0]["content"], "evidence": {}})
    report = verify(document, allow_assumed=True)
    statuses = [report.check(f"file{n}.claim.am-gm").status for n in (1, 2)]
    assert statuses == ["holds", "undecided"]


def test_replaying_loads_none_of_the_search():
    code = (
        "import sys, oipac_verify.verifier.proof.check, oipac_verify.verifier.proof.replay;"
        "print([name for name in sys.modules if name.startswith('oipac_verify.prover')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
