"""The shipped ledgers are proved, their constants are tight, and they can fail."""

import json
from fractions import Fraction
from functools import cache

import pytest
from msgspec.structs import replace

from oipac_verify import constants, prove, verify
from oipac_verify.errors import InputError
from oipac_verify.ledger.check import DEFAULT_TIMEOUT
from oipac_verify.ledger.derive import derive
from oipac_verify.report.views import text_of
from oipac_verify.specification.claims.ledgers import LEDGERS, own_steps, shipped

checked = cache(constants)

AM_GM = """
[constants]
c = 3
d = 10
[[claim]]
id = "am-gm"
vars = { x = "real" }
assume = "x >= 0"
show = "c*sqrt(x) <= x + d"
least = { %s }
"""


def own_ledger(folder, least='d = "c^2/4"'):
    path = folder / "mine.toml"
    path.write_text(AM_GM % least)
    return path


def without_link(ledger, step, link):
    file = shipped(ledger).file
    claims = (
        replace(claim, uses=tuple(use for use in claim.links if use.claim != link))
        if claim.id == step
        else claim
        for claim in file.claims
    )
    return replace(file, claims=tuple(claims))


@pytest.mark.parametrize("name", LEDGERS)
def test_every_step_is_proved_or_assumed(name):
    steps = checked(name).steps
    assert [step.id for step in steps if step.verdict not in ("proved", "assumed")] == []
    assert all(step.claim.source for step in steps)
    assert all(step.claim.note for step in checked(name).assumed)


@pytest.mark.parametrize("name", LEDGERS)
def test_each_constant_is_proved_at_its_best_and_refuted_past_it(name):
    limited = [constant for constant in checked(name).constants.values() if constant.step]
    assert [constant.name for constant in limited if constant.best is None] == []
    for constant in limited:
        assert 0 < abs(constant.best.proved - constant.best.refuted) <= constant.best.proved / 10**7
        assert constant.slack >= 0


@pytest.mark.parametrize("name", LEDGERS)
def test_no_assumed_step_is_stated_for_all_values(name):
    assert [step.id for step in checked(name).assumed if step.claim.vars] == []


def test_every_shared_step_serves_some_ledger():
    theories = list(map(shipped, LEDGERS))
    used = {step for theory in theories for step in own_steps(theory)}
    assert {step for theory in theories for step in theory.claims} == used


def test_the_abstract_rests_on_every_assumed_step_but_the_union_bound():
    paper = checked("paper")
    assert [step.id for step in paper.conclusions] == ["eq12", "confidence", "abstract"]
    assert {step.id for step in paper.assumed} - set(paper.steps["abstract"].rests_on) == {
        "thm1-union"
    }


@pytest.mark.parametrize(
    ("ledger", "name", "fails", "holds"),
    [
        ("paper", "ratio", "3.99944", "3.99945"),
        ("paper", "linear", "7201.99993", "7201.99994"),
        ("paper", "drift", "7203.49", "7203.5"),
        ("paper", "lemma_31", "8127.25", "8127.26"),
        ("paper", "absorbed", "222141.38", "222141.39"),
        ("paper", "abstract", "699999999", "700000000"),
        ("gibbs", "linear", "6.9302", "6.9303"),
    ],
)
def test_best_values_agree_with_ones_computed_separately(ledger, name, fails, holds):
    assert Fraction(fails) < checked(ledger).constants[name].best.proved <= Fraction(holds)


@pytest.mark.parametrize(
    ("ledger", "step", "link", "above"),
    [
        ("paper", "thm2-load", "eq4", "abstract"),
        ("paper", "eq13", "symmetrization", "abstract"),
        ("paper", "eq18", "eq17", "abstract"),
        ("paper", "thm1-validated", "thm1-fubini", "abstract"),
        ("improved", "lem33-display", "lem33-minimizer", "bound"),
        ("direct", "direct-any-rate", "direct-minimizer", "bound"),
        ("gibbs", "gibbs-mean", "gibbs-entropy", "bound"),
    ],
)
def test_removing_a_link_breaks_what_depends_on_it(ledger, step, link, above):
    results = prove(without_link(ledger, step, link), only=[above], timeout=DEFAULT_TIMEOUT)
    assert (results[step].verdict, results[above].verdict) == ("refuted", "unknown")


def test_a_condition_that_no_link_meets_is_not_waived():
    file = without_link("paper", "eq18", "eq13")
    result = prove(file, only=["eq18"], timeout=DEFAULT_TIMEOUT)["eq18"]
    assert result.verdict == "unknown"
    assert "the side conditions of eq16 are refuted" in result.reason


def test_a_changed_input_is_carried_to_the_abstract(oipac):
    finished = oipac("constants", "--set", "width=30", "--json")
    found = json.loads(finished.out)
    values = {constant["name"]: constant["value"] for constant in found["constants"]}
    assert finished.code == 0
    assert (values["root"], values["linear"], values["lemma_33"]) == ("60", "1802", "223000")
    assert Fraction(values["abstract"]) < 3 * 10**8
    assert {claim["id"]: claim["verdict"] for claim in found["claims"]}["abstract"] == "proved"


def test_a_value_past_the_best_is_refuted_and_nothing_above_it_is_proved(oipac):
    finished = oipac("constants", "--set", "abstract=699999999")
    assert finished.code == 1
    assert "REFUTED   abstract-rescale" in finished.out
    assert "UNKNOWN   abstract:" in finished.out
    assert "take the changed constants" in finished.out


def test_nothing_that_rests_on_an_assumed_step_is_printed_as_proved():
    paper = checked("paper")
    every = text_of(paper, verbose=True).splitlines()
    rows = [line.split() for line in every if line.startswith("  proved ")]
    assert [row[1] for row in rows] == [step.id for step in paper.steps if step]
    assert str(paper).startswith("CONDITIONAL") and "follows   abstract:" in str(paper)
    assert len(str(paper).splitlines()) <= 24
    (scope,) = paper.to_json()["scope"]
    assert f"The {len(paper.assumed)} assumed steps are not" in scope
    assert " ".join(str(paper).split()).endswith(scope)
    assert checked("lecture").scope == []


def test_the_shipped_values_stay_unless_something_changes():
    file = shipped("direct").file
    assert derive(file, {}) is file
    changed = derive(file, {"small": 5000}).constants
    moved = {name for name, value in file.constants.items() if str(value) != str(changed[name])}
    assert {"small", "blocks"} <= moved <= {"small", "blocks", "bound_root", "bound_linear"}


def test_the_certificate_is_replayed_and_stays_marked_as_assumed(tmp_path):
    path = tmp_path / "gibbs.json"
    checked("gibbs").certificate.save(path)
    report = verify(path, allow_assumed=True)
    assert report.verdict == "verified"
    assert len(report.assumptions) == len(checked("gibbs").assumed)


def test_a_ledger_of_ones_own(oipac, tmp_path):
    proofs = tmp_path / "proofs.json"
    finished = oipac("constants", own_ledger(tmp_path), "--set", "c=5", "-o", proofs)
    assert finished.code == 0
    assert "d 10 6.25 6.25 0% am-gm" in " ".join(finished.out.split())
    assert verify(proofs)


@pytest.mark.parametrize("formula", ["c^2/5", "c^2/3"])
def test_a_wrong_formula_is_not_reported_as_the_best(oipac, tmp_path, formula):
    finished = oipac("constants", own_ledger(tmp_path, f'd = "{formula}"'))
    assert finished.code == 3
    assert "UNCONFIRMED" in finished.out


@pytest.mark.parametrize(
    ("least", "reason"),
    [
        ('x = "1"', "one formula for a constant"),
        ('d = "c", c = "d"', "depend on each other"),
        ('d = "1/(c - 3)"', "has no value"),
        ('d = "exp(10^9)"', "past the limit"),
    ],
)
def test_an_unusable_formula_is_refused(tmp_path, least, reason):
    path = own_ledger(tmp_path, least)
    path.write_text(path.read_text().replace("c = 3", "c = 3\nb = 1").replace("x + d", "b*x + d"))
    with pytest.raises(InputError, match=reason):
        constants(path, changes={"b": 1})


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["papers"], "there is no ledger 'papers'"),
        (["gibbs", "--set", "width=30"], "no constant 'width'"),
        (["--set", "width"], "give NAME=VALUE"),
        (["--set", "width=sixty"], "sixty"),
        (["--set", "shift=0"], "deriving slope"),
    ],
)
def test_bad_usage_is_named(oipac, arguments, reason):
    finished = oipac("constants", *arguments)
    assert finished.code == 2
    assert reason in finished.err
