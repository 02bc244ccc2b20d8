"""What a verified run concludes, figure by figure."""

import math
from fractions import Fraction

import pytest

from oipac_verify import fit, verify
from oipac_verify.specification.gibbs import effective_complexity
from oipac_verify.specification.guarantees import guarantee
from oipac_verify.verifier.run import conclusions
from tests.runs import literal


def checks_of(name, n, rule="gibbs", **options):
    points, labels = literal.sample(name, n, 0, values=1000)
    data = (points[:, :1] if name == "finite" else points), labels
    run = fit(data, hypotheses=name, rule=rule)
    pins = {"hypotheses": name, "rule": rule, "features": run.table.features, "positive": [1]}
    return run, {check.name: check for check in verify(run, data=data, **pins, **options).checks}


@pytest.mark.parametrize(("name", "d", "size"), [("finite", 1, 1), ("stumps", 4, 6 * 21)])
def test_the_bounds_on_the_excess(name, d, size):
    run, checks = checks_of(name, 31, delta="1/2")
    assert checks["constants.thm1-total"].status == "holds"
    assert all("with probability 0.5" in checks[name].detail for name in ("(2)", "risk"))
    share = (d + math.log(96)) / 31
    paper, gibbs = checks["(2)"].values, checks["excess"].values
    assert paper["excess_if_realizable"] == pytest.approx(2e8 * share)
    assert paper["excess"] == pytest.approx(2e8 * (share + math.sqrt(share)))
    expected = guarantee("gibbs").excess(effective_complexity(size, 20), 31, Fraction(1, 2))
    assert gibbs["excess"] == pytest.approx(expected)
    loss = literal.leave_one_out_loss(name, "gibbs", run.inputs[:20], run.signs[:20])
    assert Fraction(checks["leave-one-out"].values["loss"]) == loss


def test_only_a_bound_of_at_least_one_is_vacuous():
    _, checks = checks_of("finite", 1200)
    assert checks["excess"].values["excess_if_realizable"] < 1 < checks["excess"].values["excess"]
    names = ("(2)", "(13)", "excess", "risk", "leave-one-out")
    assert [checks[name].vacuous for name in names] == [True, True, False, False, False]
    barely = checks_of("finite", 600)[1]["excess"]
    assert barely.vacuous and barely.values["excess_if_realizable"] < 2


@pytest.mark.parametrize("above", [0, Fraction(1, 10**9)])
@pytest.mark.parametrize(
    ("name", "bound"), [("leave-one-out", 9 + 2 * 6 + 7 * 4), ("(13)", 9 + 120 * 6 + 7202 * 4)]
)
def test_a_loss_may_equal_its_bound_but_not_pass_it(monkeypatch, name, bound, above):
    monkeypatch.setattr(conclusions, "effective_complexity", lambda *_: Fraction(4))
    monkeypatch.setattr(conclusions, "leave_one_out", lambda *_: (Fraction(bound) + above, 9))
    _, checks = checks_of("stumps", 9)
    assert checks[name].status == ("refuted" if above else "holds")
    assert ("risk" in checks) == (name == "leave-one-out" and not above)


@pytest.mark.parametrize(("above", "status"), [(0, "holds"), (Fraction(1, 10**9), "undecided")])
def test_theorem_1_is_claimed_up_to_the_end_of_its_range(monkeypatch, above, status):
    complexity = Fraction(7202 * 4, 7) + above
    monkeypatch.setattr(conclusions, "effective_complexity", lambda *_: complexity)
    _, checks = checks_of("stumps", 9)
    assert checks["range"].status == status and ("(2)" in checks) == (status == "holds")


def test_the_cube_rule_is_always_in_range():
    _, checks = checks_of("thresholds", 9, "cube")
    assert checks["range"].status == "holds" and "excess" not in checks
