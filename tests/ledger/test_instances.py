"""The ledgers as the verifier reads them: at one instance, and as risk bounds."""

import math
from fractions import Fraction

import pytest
import z3

from oipac_verify.errors import InputError
from oipac_verify.specification.claims.ledgers import shipped
from oipac_verify.specification.claims.links import Theory
from oipac_verify.specification.guarantees import GUARANTEES, guarantee
from oipac_verify.verifier import constants
from oipac_verify.verifier.constants import paper_constants, theorem_1_checks, theorem_2_checks
from oipac_verify.verifier.options import Options

DELTA = Fraction(1, 20)


def all_checks(d, n, delta, **options):
    settings = Options(**options)
    return theorem_2_checks(d, settings) + theorem_1_checks(d, n, delta, settings)


def test_the_constants_are_those_that_the_paper_prints():
    printed = {"width": 60, "shift": 3601, "root": 120, "linear": 7202, "lemma_31": 8200}
    printed |= {"theorem_3": 17000, "lemma_33": 223000, "theorem_1": 2e8, "abstract": 7e8}
    assert printed.items() <= paper_constants().items()


@pytest.mark.parametrize("d", [1, 22, 10**6])
@pytest.mark.parametrize("n", [1, 8, 10**12])
@pytest.mark.parametrize("delta", [Fraction(999, 1000), Fraction(1, 10**300)])
def test_every_step_holds_at_an_instance(d, n, delta):
    assert {check.status for check in all_checks(d, n, delta)} == {"holds"}


def test_a_step_shows_its_two_sides_at_the_instance():
    sides = {check.name: check.values for check in all_checks(3, 100, DELTA)}
    assert sides["constants.thm1-blocks"] == {"left": "100", "right": "198"}
    assert float(sides["constants.thm2-linear"]["left"]) == pytest.approx(360 * 3601**0.5 + 1)
    assert float(sides["constants.lem33-absorb"]["right"]) == pytest.approx(222142 * math.log(960))


@pytest.mark.parametrize(
    ("change", "step", "status"),
    [
        ({"linear": 7201}, "thm2-linear", "refuted"),
        ({"absorbed": 80000}, "lem33-absorb", "refuted"),
        ({"slope": "0.2"}, "thm2-amgm", "undecided"),
    ],
)
def test_a_false_step_does_not_hold(monkeypatch, change, step, status):
    forged = Theory(shipped("paper").file.with_constants(change))
    monkeypatch.setattr(constants, "shipped", lambda name: forged)
    monkeypatch.setattr(constants, "_theorem_2_once", constants._theorem_2_once.__wrapped__)
    failed = {c.name: c.status for c in all_checks(1, 100, DELTA) if c.status != "holds"}
    assert failed == {f"constants.{step}": status}


@pytest.mark.parametrize(
    ("d", "n", "delta", "need"), [(0, 9, DELTA, "0 >= 1"), (1, 9, Fraction(2), "2 < 1")]
)
def test_an_instance_outside_the_ranges_is_not_vacuously_true(d, n, delta, need):
    with pytest.raises(InputError, match=f"needs {need}"):
        all_checks(d, n, delta)


def test_each_check_is_exported(tmp_path):
    checks = all_checks(2, 100, DELTA, smt2=tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == {check.name for check in checks}
    for path in tmp_path.iterdir():
        solver = z3.Solver()
        solver.from_file(str(path))
        assert solver.check() == z3.unsat


@pytest.mark.parametrize("name", GUARANTEES)
def test_a_guarantee_is_the_formula_that_it_states(name):
    bound = guarantee(name)
    u = (3 + math.log(bound.log_numerator / DELTA)) / 1000
    expected = bound.root * math.sqrt(u / 4) + bound.linear * u
    assert bound.excess(3, 1000, DELTA, Fraction(1, 4)) == pytest.approx(expected, rel=1e-10)
    assert any("Freedman" in sentence for sentence in bound.assumed)
    n = bound.samples(3, Fraction(1, 10), DELTA)
    assert bound.excess(3, n, DELTA) <= Fraction(1, 10) < bound.excess(3, n - 1, DELTA)


def test_the_better_constants_meet_their_targets():
    improved, direct = guarantee("improved"), guarantee("direct")
    assert max(improved.root, improved.linear) <= 2 * 10**6
    assert direct.root <= 600 and direct.linear <= 5 * 10**4
    assert not any("Ours" in sentence for sentence in improved.assumed)
    assert any("Ours" in sentence for sentence in direct.assumed)
    assert (guarantee("bagging").root, guarantee("bagging").linear) == (21, 190)


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("direct", (1, 9, Fraction(3, 4)), "at most 1/2"),
        ("paper", (1, 9, Fraction(1)), "below 1"),
        ("gibbs", (Fraction(1, 2), 9, DELTA), "d >= 1"),
        ("paper", (1, 9, DELTA, 2), "a risk from 0 to 1"),
        ("optimal", (), "no bound 'optimal'"),
    ],
)
def test_a_guarantee_refuses_what_it_does_not_cover(name, arguments, reason):
    with pytest.raises(InputError, match=reason):
        guarantee(name).excess(*arguments)
