"""`python run.py proofs` accepts the standard axioms, and nothing unproved.

CI runs it on the whole development, so these tests give it small files.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oipac_verify.specification.claims.ledgers import LEDGERS, own_steps, shipped

ROOT = Path(__file__).parents[2]
SOURCES = {path.name: path.read_text("utf-8") for path in (ROOT / "proofs/coq").glob("*.v")}


def check(folder, files, **options):
    (folder / "proofs/coq").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / "proofs/coq" / name).write_text(text, "utf-8")
    command = [sys.executable, shutil.copy(ROOT / "run.py", folder), "proofs"]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_each_stated_result_has_a_theorem_whose_axioms_are_printed():
    results = re.findall(r"^Definition ([A-Z]\w+) := forall", SOURCES["Statements.v"], re.MULTILINE)
    assert results == ["Widths", "Lemma_2_1", "Clipped_weights", "Risk_bounds", "Optimal_rate"]
    theorems = SOURCES["Theorems.v"]
    printed = re.search(r"everything := \(([^)]*)\)\.\nPrint Assumptions everything\.", theorems)
    for result in results:
        assert f"\nTheorem {result.lower()} : {result}.\n" in theorems
        assert result.lower() in re.findall(r"\w+", printed[1])
        # A second definition of the name would hide the one that readers are shown.
        assert (
            len(re.findall(rf"(?:Definition|Notation) {result}\b", "".join(SOURCES.values()))) == 1
        )


def test_a_standard_axiom_is_accepted_and_listed(coqc, tmp_path):
    use = "Require Classical_Prop. Print Assumptions Classical_Prop.NNPP."
    done = check(tmp_path, {"Use.v": use})
    assert done.returncode == 0, done.stderr
    assert "checked Use.v\n  standard axiom: Classical_Prop.classic\n" in done.stdout
    assert [path.name for path in (tmp_path / "proofs/coq").iterdir()] == ["Use.v"]


@pytest.mark.parametrize(
    ("lemma", "reason"),
    [
        ("Lemma step : 0 = 1. Admitted.", "Use.v assumes step"),
        ("Axiom step : 0 = 1.", "Use.v assumes step"),
        ("Lemma step : 0 = 1. reflexivity. Qed.", "coqc failed on Wrong.v"),
        (
            "Unset Guard Checking. Fixpoint loop (n : nat) : 0 = 1 := loop n. "
            "Definition step := loop 0.",
            "Use.v assumes loop",
        ),
    ],
)
def test_an_unproved_step_fails_the_check(coqc, tmp_path, lemma, reason):
    use = "From Oipac Require Import Wrong. Definition result := step. Print Assumptions result."
    done = check(tmp_path, {"Wrong.v": lemma, "Use.v": use})
    assert done.returncode == 1
    assert reason in done.stderr


def test_without_coq_it_says_what_to_install(tmp_path):
    done = check(tmp_path, {}, env=os.environ | {"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "apt-get install coq" in done.stderr


def test_no_lemma_is_admitted_even_if_unused():
    for name, text in SOURCES.items():
        assert not re.search(r"\b(Admitted|admit|Axioms?|Parameters?|Conjecture)\b", text), name


@pytest.mark.parametrize("ledger", LEDGERS)
def test_the_lemmas_that_a_ledger_names_exist(ledger):
    proved = re.findall(r"^(?:Lemma|Theorem|Corollary) (\w+)", "".join(SOURCES.values()), re.M)
    theory = shipped(ledger)
    for claim in map(theory.claims.get, own_steps(theory)):
        named = re.findall(r"Coq: (\w+)\.", claim.note or "")
        assert set(named) <= {*proved, "none"}, claim.id
        if claim.assumed and ledger.startswith("bagging"):
            assert named, claim.id
