"""The SMT-LIB export, and the ways in which cvc5's replay fails."""

import pytest

from oipac_verify.errors import InputError
from oipac_verify.ledger import exports
from oipac_verify.ledger.__main__ import main
from oipac_verify.ledger.exports import export, is_current, replay
from oipac_verify.specification.claims.ledgers import shipped
from oipac_verify.specification.claims.links import Theory

pytest.importorskip("cvc5")

LECTURE = ["lecture"]
SATISFIABLE = "; forged\n(set-logic QF_LRA)\n(assert true)\n(check-sat)\n(reset)\n"


@pytest.fixture
def exported(tmp_path):
    export(tmp_path / "lecture.smt2", LECTURE)
    return tmp_path / "lecture.smt2"


def change_the_lecture(monkeypatch, million):
    changed = Theory(shipped("lecture").file.with_constants({"million": million}))
    monkeypatch.setattr(exports, "shipped", lambda name: changed)


def test_cvc5_confirms_a_fresh_export(exported):
    opinion = replay(exported, LECTURE, seconds=20)
    assert (opinion.exit_code, set(opinion.answers.values())) == (0, {"unsat"})


def test_a_disagreement_fails_even_in_a_current_file(exported, monkeypatch):
    monkeypatch.setattr(exports, "is_current", lambda text, ledgers: True)
    exported.write_text(exported.read_text() + SATISFIABLE)
    opinion = replay(exported, LECTURE)
    assert opinion.exit_code == 1
    assert "DISAGREES  forged" in str(opinion)


def test_a_script_that_cvc5_cannot_read_fails(exported, monkeypatch):
    monkeypatch.setattr(exports, "is_current", lambda text, ledgers: True)
    exported.write_text(exported.read_text() + SATISFIABLE.replace("true", "undeclared"))
    opinion = replay(exported, LECTURE)
    assert opinion.exit_code == 1
    assert "UNREADABLE  forged" in str(opinion)


def test_a_changed_ledger_makes_the_export_stale(exported, monkeypatch):
    change_the_lecture(monkeypatch, 170)
    assert replay(exported, LECTURE).exit_code == 1


def test_a_cut_file_is_stale(exported, capsys):
    exported.write_text(exported.read_text().partition("\n")[0])
    assert not is_current(exported.read_text(), LECTURE)
    assert main(["replay", str(exported)]) == 1
    assert "STALE" in capsys.readouterr().out


def test_a_false_ledger_is_not_exported(tmp_path, monkeypatch):
    change_the_lecture(monkeypatch, 168)
    with pytest.raises(InputError, match="not proved"):
        export(tmp_path / "lecture.smt2", LECTURE)
    assert list(tmp_path.iterdir()) == []
