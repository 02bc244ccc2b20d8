"""How checks add up to a verdict, and verdicts to an exit code."""

import pytest

from oipac_verify import verify
from oipac_verify.verifier.cube import check
from oipac_verify.verifier.exit_codes import exit_code
from oipac_verify.verifier.outcome import Check, Report, Status
from tests.cube.documents import example, failures


def report(statuses, name="check"):
    return Report(tuple(Check(name, Status(s), "") for s in statuses.split()), path=None, kind=None)


@pytest.mark.parametrize(
    ("statuses", "verdict", "code"),
    [
        ("holds note", "verified", 0),
        ("", "undecided", 3),
        ("note", "undecided", 3),
        ("holds undecided", "undecided", 3),
        ("holds undecided refuted", "refuted", 1),
        ("holds refuted malformed", "malformed", 2),
    ],
)
def test_verdicts(statuses, verdict, code):
    assert report(statuses).verdict == verdict and bool(report(statuses)) == (code == 0)
    assert exit_code([report("holds"), report(statuses)]) == code


def test_the_exit_code_of_a_batch():
    crashed = report("undecided", "fault")
    assert exit_code([]) == 3
    assert exit_code([report("malformed"), report("undecided")]) == 2
    assert exit_code([report("malformed"), crashed]) == 70
    assert exit_code([report("refuted"), crashed]) == 1


def test_a_pin_that_the_kind_cannot_check_is_undecided(monkeypatch):
    monkeypatch.setattr(check, "PINS", check.PINS - {"cuts"})
    assert failures(verify(example(), cuts=[[0]])) == ["pin.cuts"]
