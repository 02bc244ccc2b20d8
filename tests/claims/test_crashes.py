"""A crash in a worker is a fault of ours, not an unknown."""

import pytest

from oipac_verify import constants, prove
from oipac_verify.prover.decide import forget
from oipac_verify.runtime.pool import Failure, run_limited
from oipac_verify.verifier.proof import verdicts as proof_verdicts

CRASH = Failure("KeyError", is_fault=True)


@pytest.fixture
def crash_on(monkeypatch):
    """Make the work crash on each statement whose text holds the one given."""

    def arrange(text):
        def crashing(function, calls, **options):
            answers = zip(calls, run_limited(function, calls, **options), strict=True)
            return [CRASH if text in str(call[0]) else answer for call, answer in answers]

        forget()
        monkeypatch.setattr(proof_verdicts, "run_limited", crashing)

    return arrange


@pytest.mark.parametrize(("other", "code"), [("1 < 2", 70), ("1/0 < 2", 70), ("2 < 1", 1)])
def test_only_a_refutation_outranks_it(oipac, crash_on, other, code):
    crash_on("x^2")
    finished = oipac("prove", "x^2 >= 0", other)
    assert finished.code == code
    assert "stopped by a fault of ours (KeyError)" in " ".join(finished.out.split())


@pytest.mark.parametrize(("other", "code"), [("1 < 2", 70), ("2 < 1", 1)])
def test_in_the_kernel(oipac, crash_on, tmp_path, other, code):
    prove(["x^2 >= 0", other]).certificate.save(tmp_path / "proof.json")
    crash_on("x^2")
    assert oipac("verify", tmp_path / "proof.json").code == code


def test_on_an_assumed_claim(crash_on, write, linked):
    crash_on("risk")
    results = prove(write(linked), only="bernstein", allow_assumed=True)
    assert (results.exit_code, results[0].verdict) == (70, "unknown")


def test_while_tightening(oipac, crash_on):
    crash_on("x^2")
    finished = oipac("tighten", "x^2 + c >= 0", "c")
    assert finished.code == 70
    assert "stopped by a fault of ours (KeyError)" in " ".join(finished.out.split())


def test_while_confirming_a_best_value(crash_on):
    crash_on("230.99")
    found = constants("lecture")
    assert (found.steps.exit_code, found.exit_code) == (0, 70)
    assert "A fault of ours" in str(found)
