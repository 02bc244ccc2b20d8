import subprocess
import sys
from pathlib import Path

import pytest

from oipac_verify import InputError, audit, certify, samples, verify_all
from oipac_verify.verifier import batch


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("all/inner").mkdir(parents=True)
    samples(hypotheses=1000, epsilon=0.05, delta=0.01).certificate.save("all/a.json")
    Path("all/b.json").write_text(Path("all/a.json").read_text().replace("231", "230"))
    Path("all/c.json").write_text("{")
    Path("all/notes.txt").write_text("not a certificate")
    samples(hypotheses=5, samples=90).certificate.save("all/inner/d.npz")
    return Path("all")


def verdicts(reports):
    return [report.verdict for report in reports]


def reused(reports):
    return [any("journal" in sentence for sentence in report.assumptions) for report in reports]


def test_a_folder_gives_the_same_reports_here_and_on_a_cluster(folder, cluster):
    reports = verify_all(folder)
    assert verdicts(reports) == ["verified", "refuted", "malformed", "verified"]
    assert reports[3].path == "all/inner/d.npz"
    assert verify_all([folder], cluster=cluster) == reports


def test_an_empty_folder_is_not_a_pass(tmp_path):
    with pytest.raises(InputError, match="holds no"):
        verify_all(tmp_path)


def test_a_crash_is_reported_for_its_certificate_alone(folder, monkeypatch):
    verify = batch.verify
    monkeypatch.setattr(batch, "verify", lambda p, **o: 1 / 0 if "a.json" in p else verify(p, **o))
    reports = verify_all(folder)
    assert verdicts(reports) == ["undecided", "refuted", "malformed", "verified"]
    assert "ZeroDivisionError" in reports[0].check("fault").detail


def test_a_verdict_is_reused_only_if_nothing_changed(folder):
    journal = folder / "journal.json"
    assert not any(reused(verify_all(folder, resume=journal)))
    again = verify_all(folder, resume=journal)
    assert verdicts(again) == ["verified", "refuted", "malformed", "verified"]
    assert reused(again) == [True, True, False, True]
    assert not any(reused(verify_all(folder, resume=journal, label="y")))
    (folder / "a.json").write_text((folder / "a.json").read_text().replace("225", "224"))
    assert verify_all(folder, resume=journal)[0].verdict == "refuted"


def test_a_changed_table_is_read_again(folder):
    (table := Path("table.csv")).write_text("a,y\n1,1\n0,0\n0,1\n")
    audit(table, label="y").certificate.save("audit.json")
    assert verify_all("audit.json", data=table, resume="journal")[0]
    table.write_text("a,y\n1,1\n1,0\n0,1\n")
    assert verify_all("audit.json", data=table, resume="journal")[0].verdict == "refuted"


def test_a_file_that_changes_while_it_is_verified_is_undecided(folder, monkeypatch):
    verify = batch.verify

    def swap(path, **options):
        Path(path).write_bytes((folder / "a.json").read_bytes())
        return verify(path, **options)

    monkeypatch.setattr(batch, "verify", swap)
    (report,) = verify_all(folder / "b.json", resume="journal")
    assert report.verdict == "undecided"
    assert "changed meanwhile" in report.check("input").detail


def test_each_certificate_exports_to_its_own_folder(folder):
    names = ["all/cube.json", "all/inner/cube.json"]
    for n, name in enumerate(names, start=2):
        certify(hypotheses="thresholds", points=n, output=name)
    verify_all(names, smt2="both")
    assert {path.parent.name for path in Path("both").rglob("*.smt2")} == {"1-cube", "2-cube"}
    verify_all(names[0], smt2="one")
    assert list(Path("one").glob("*.smt2"))


def test_one_certificate_loads_no_heavy_library(folder):
    code = (
        "import sys; from oipac_verify import verify_all; print(verify_all('all/a.json'),"
        "{'joblib', 'distributed', 'sklearn', 'numba', 'polars', 'z3', 'sympy'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed == "[<Report all/a.json: verified, 3 checks>] set()\n"


@pytest.fixture
def audits(folder):
    """Two honest audits of different tables, and a certificate that needs none."""
    for name, rows in (("north/a", "1;1\n0;0\n0;1\n"), ("b.v2", "1;1\n0;0\n0;0\n")):
        for root in ("tables", "made"):
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(f"tables/{name}.csv").write_text(f"a;y\n{rows}")
        audit(f"tables/{name}.csv", label="y", output=f"made/{name}.json")
    samples(hypotheses=5, samples=90, output="made/sizes.json")


def test_each_certificate_has_its_own_table(audits, oipac):
    assert verdicts(verify_all("made", data="tables", resume="journal")) == ["verified"] * 3
    assert oipac("verify", "made", "--data", "tables", "--separator", ";").code == 0
    assert oipac("verify", "made", "--data", "tables", "--separator", ",").code != 0
    Path("tables/north/a.csv").write_text(Path("tables/b.v2.csv").read_text())
    assert verdicts(verify_all("made", data="tables", resume="journal"))[1] == "refuted"
    pairs = {"made/b.v2.json": "tables/north/a.csv"}
    assert verdicts(verify_all("made", tables=pairs)) == ["verified", "undecided", "verified"]
    with pytest.raises(InputError, match="in place of `data`"):
        verify_all("made", tables=pairs, data="tables")


def test_a_certificate_with_no_table_or_two_is_undecided(audits):
    certify(hypotheses="thresholds", points=2, output="made/cube.json")
    Path("tables/b.v2.tsv").write_text("")
    two, none, *_ = verify_all("made", data="tables")
    assert (two.verdict, none.verdict) == ("undecided", "undecided")
    assert "keep one" in two.check("data").detail and "cube.csv" in none.check("data").detail
