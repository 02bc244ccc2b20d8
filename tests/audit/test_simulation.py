import json
import math
from fractions import Fraction as F
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import binom

from campaigns.certificates import Case, plain
from campaigns.kinds.experiment import judge
from oipac_verify import InputError, simulate, verify
from oipac_verify.auditing import simulation as experiment
from oipac_verify.formats.experiment import Design
from oipac_verify.specification import experiment_figures as figures
from oipac_verify.specification.distributions import distribution
from oipac_verify.specification.gibbs import effective_complexity
from oipac_verify.specification.guarantees import guarantee
from oipac_verify.specification.trials import Cell

SMALL = {"vc_dimension": 3, "sizes": [30, 90], "best_risks": [0, "0.1"], "trials": 6}


@pytest.fixture(scope="module")
def small():
    return simulate(**SMALL)


@pytest.mark.parametrize(("family", "d"), [("hard", 4), ("thresholds", 1), ("intervals", 2)])
def test_exact_risks_are_the_frequencies_of_the_draws(family, d):
    source = distribution(family, d, 20, F(1, 10))
    draw = source.draw(100_000, "test")
    for pattern in (draw.target, ~draw.target, source.patterns[5]):
        risk = 0.1 + source.excess(pattern, draw) / source.denominator
        assert (pattern[draw.places] != (draw.labels > 0)).mean() == pytest.approx(risk, abs=0.006)


def test_the_hard_family_keeps_erm_at_the_rate():
    found = simulate(sizes=[60, 600], best_risks=[0, "0.2"], trials=40)
    assert all(0.05 < cell.excess["erm_mean"] / cell.rate < 1 for cell in found.figures.cells)
    assert {check.status for check in found.coverage} == {"holds", "note"}


def test_a_constant_may_be_met_exactly():
    found = simulate(vc_dimension=2, sizes=6, best_risks=0, trials=1, seed=0)
    assert found.certificate.constants["erm_mean"] == "0"
    assert verify(found.certificate).check("constant.erm_mean").status == "holds"


def test_the_figures_follow_their_definitions():
    small = simulate(**SMALL)
    cell, rows = small.figures.cells[3], small.certificate.outcomes[18:]
    excess = rows[:, 0] * F(1, distribution("hard", 3, 90, F(1, 10)).denominator)
    u = 3 + math.log(20)
    assert float(cell.rate) == pytest.approx(math.sqrt(0.1 * u / 90) + u / 90)
    assert (cell.excess["learner_mean"], cell.excess["learner_tail"]) == (
        sum(excess) / 6,
        max(excess),
    )
    assert small.figures.constants["learner_tail"] >= max(excess) / cell.rate
    assert {check.name: check.vacuous for check in small.coverage}["coverage.paper"]


@pytest.mark.parametrize("risk", ["0", "3/10"])
def test_constants_and_failures_are_those_of_the_literal_definitions(risk):
    found = simulate(vc_dimension=3, sizes=9, best_risks=risk, trials=25, delta="9/10")
    document = plain(found.certificate)
    assert judge(Case(document, {})) and any(document["failures"].values())
    for name, constant in found.figures.constants.items():
        less = {"constants": {name: str(constant * (1 - F(1, 10**10)))}}
        assert not constant or not judge(Case(document | less, {}))
    tallies = found.figures.tallies
    assert "agnostic" in tallies and ("realizable" in tallies) == (risk == "0")
    vacuous = [tallies[name].vacuous for name in ("selection", "selection_naive", "agnostic")]
    assert vacuous == [0, 0, 25 * (risk != "0")]


def test_on_pure_noise_only_the_naive_bound_fails():
    found = simulate(vc_dimension=8, sizes="30", best_risks=0.5, trials=60, delta="0.2")
    checks = {check.name: check for check in found.coverage}
    assert "more often than" in checks.pop("coverage.selection_naive").detail
    assert all(check.values["failures"] <= 12 for check in checks.values())


@pytest.mark.parametrize(
    ("failures", "status"),
    [
        ((15, 0, 0), "holds"),
        ((16, 0, 0), "refuted"),
        ((11, 10, 10), "holds"),
        ((11, 11, 10), "refuted"),
    ],
)
def test_a_bound_is_rejected_in_one_cell_or_over_all(failures, status):
    """Two bounds in three cells and in all make eight tests, which share 1/1000."""
    assert binom.isf(1 / 8000, [100, 300], 0.05).tolist() == [15, 31]
    tallies = [figures.Tally(100, count, 100) for count in failures]
    cells = [
        figures.CellFigures(6, 0, 1, {}, {"fitted": tally, "selection_naive": tally})
        for tally in tallies
    ]
    fitted, control = figures.Figures(F(1, 20), tuple(cells)).coverage()
    assert (fitted.status, fitted.vacuous, control.status) == (status, True, "note")
    assert f"at most {failures[0]} of 100" in fitted.detail


@pytest.mark.parametrize(("delta", "status"), [(F(1, 2000), "refuted"), (F(1, 1999), "holds")])
def test_the_level_of_each_test_is_exact(delta, status):
    """One failure in one trial has the chance δ. One cell and the total make two tests."""
    cell = figures.CellFigures(6, 0, 1, {}, {"fitted": figures.Tally(1, 1, 0)})
    assert next(figures.Figures(delta, (cell,)).coverage()).status == status


@pytest.mark.parametrize(
    ("family", "d", "n", "patterns"),
    [("hard", 3, 21, 8), ("thresholds", 1, 21, 15), ("thresholds", 1, 30, 21)],
)
def test_the_gibbs_bound_is_taken_at_the_largest_prefix(family, d, n, patterns):
    cell, delta = Cell(family, d, "gibbs", seed=0, n=n, best_risk=F(1, 10)), F(1, 20)
    complexity = effective_complexity(patterns, 2 * n // 3)
    expected = guarantee("gibbs").excess(complexity, n, delta, F(1, 10))
    assert dict(figures._learner_bounds(cell, delta))["gibbs"] == expected


def test_a_bound_of_exactly_1_is_vacuous_and_never_wrong():
    design = Design("thresholds", 1, "gibbs", (6,), ("0",), trials=1, seed=0, delta="1/20")
    always_wrong = distribution("thresholds", 1, 6, F(0)).denominator
    tallies = figures.Figures.of(design, np.array([[always_wrong, 2, 0, 0]])).tallies
    assert tallies["fitted"] == figures.Tally(trials=1, failures=0, vacuous=1)


def test_a_tail_is_the_quantile_rounded_up():
    design = Design("thresholds", 1, "gibbs", (6,), ("0",), trials=5, seed=0, delta="3/10")
    outcomes = np.array([[excess, 0, 0, 0] for excess in (4, 0, 3, 1, 2)])
    assert figures.Figures.of(design, outcomes).cells[0].excess["learner_tail"] == F(3, 1000)


def test_each_rule_is_held_to_its_own_bounds():
    design = {"vc_dimension": 2, "sizes": 6, "best_risks": 0, "trials": 1}
    gibbs, cube = (simulate(**design, rule=rule).figures.tallies for rule in ("gibbs", "cube"))
    assert gibbs.keys() - cube.keys() == {"gibbs"} and cube["paper"].vacuous == 1


def test_bagging_is_held_to_its_own_bound_where_that_could_fail():
    found = simulate("thresholds", sizes=3000, best_risks=0, trials=3, rule="bagging")
    assert found and found.figures.tallies["bagging"] == figures.Tally(trials=3)
    assert "paper" not in found.figures.tallies
    outcomes = np.array(found.certificate.outcomes)
    outcomes[0, -1] += 2
    check = verify(found.certificate.to_document() | {"outcomes": outcomes}).check("trials")
    assert check.detail == "threshold is wrong"


def test_version_1_counts_the_failures_of_the_additive_bound(small):
    document = small.certificate.to_document()
    del document["design"]["fitted_bound"]
    old, new = verify(document | {"version": 1}), verify(document)
    assert old and old.facts["fitted_bound"] == "additive"
    vacuous = [report.check("coverage.fitted").values["vacuous"] for report in (old, new)]
    assert vacuous[0] > vacuous[1]


def test_an_invalid_bound_would_be_rejected(oipac, monkeypatch):
    monkeypatch.setattr(figures, "threshold_charge", lambda *_: (10, 0))
    finished = oipac("simulate", "--sizes", 30, "--best-risks", 0.3, "--trials", 40, "--json")
    assert finished.code == 1
    assert json.loads(finished.out)["bounds"]["fitted"]["status"] == "refuted"


def test_the_seed_alone_decides_the_results(small, cluster):
    assert simulate(**SMALL, cluster=cluster).to_json() == small.to_json()
    assert simulate(**SMALL, seed=1).to_json()["cells"] != small.to_json()["cells"]


def test_an_interrupted_sweep_resumes(small, tmp_path, monkeypatch):
    fit, fitted = experiment._scores, []

    def counted(*arguments):
        fitted.append(1)
        if len(fitted) == 15:
            raise KeyboardInterrupt
        return fit(*arguments)

    monkeypatch.setattr(experiment, "_scores", counted)
    monkeypatch.setattr("oipac_verify.runtime.pool._WORTH_SHARING_SECONDS", math.inf)
    with pytest.raises(KeyboardInterrupt):
        simulate(**SMALL, resume=tmp_path / "journal")
    assert simulate(**SMALL, resume=tmp_path / "journal").to_json() == small.to_json()
    assert len(fitted) == 15 + 12


@pytest.mark.parametrize(
    "design",
    [
        ["--family", "thresholds", "--sizes", "20,40"],
        ["--family", "intervals", "--sizes", 24],
        ["--rule", "bagging", "--bags", 9, "--family", "intervals", "--sizes", 24],
        ["--rule", "cube", "--vc-dimension", 2, "--sizes", 7],
    ],
)
def test_the_command_writes_a_certificate_and_a_plot(oipac, tmp_path, design):
    path, plot = tmp_path / "experiment.npz", tmp_path / "plot.svg"
    finished = oipac("simulate", *design, "--trials", 2, "-o", path, "--plot", plot)
    assert finished.code == 0
    assert "Largest ratio" in finished.out
    assert ElementTree.parse(plot).getroot().tag.endswith("svg")
    assert oipac("verify", path).code == 0


@pytest.mark.parametrize(
    ("column", "name"),
    list(enumerate(["learner_excess", "validation_errors", "erm_excess", "erm_errors"])),
)
def test_a_forged_outcome_is_refuted(small, column, name):
    outcomes = np.array(small.certificate.outcomes)
    outcomes[-1, column] -= 1
    check = verify(small.certificate.to_document() | {"outcomes": outcomes}).check("trials")
    assert (check.status, check.detail) == ("refuted", f"{name} is wrong")
    assert (check.witness["n"], check.witness["trial"]) == (90, 5)


@pytest.mark.parametrize(
    ("part", "change", "name", "status", "reason"),
    [
        ("design", {"seed": 1}, "trials", "refuted", "is wrong"),
        ("design", {"vc_dimension": 4}, "trials", "refuted", "is wrong"),
        ("design", {"sizes": [30, 900]}, "trials", "refuted", "is wrong"),
        ("design", {"best_risks": ["0", "1/5"]}, "trials", "refuted", "is wrong"),
        ("design", {"delta": "1/2"}, "constant.erm_mean", "refuted", "too small"),
        ("constants", {"learner_tail": "1/100"}, "constant.learner_tail", "refuted", "too small"),
        ("failures", {"fitted": 1}, "failures.fitted", "refuted", "miscounted"),
        ("failures", {"mine": 0}, "input", "malformed", "not a figure"),
        ("design", {"sizes": [30, 10**6], "vc_dimension": 10}, "input", "malformed", "131,072"),
        ("design", {"rule": "cube"}, "input", "malformed", "cube rule's limit"),
        ("design", {"trials": 5}, "input", "malformed", "shape"),
        ("design", {"delta": "0"}, "input", "malformed", "strictly between"),
        ("design", {"family": "moons"}, "input", "malformed", "not one of"),
        ("design", {"sizes": [30, 10**7]}, "input", "malformed", "limit"),
    ],
)
def test_other_forgeries_are_rejected(small, part, change, name, status, reason):
    document = small.certificate.to_document()
    check = verify(document | {part: document[part] | change}).check(name)
    assert check.status == status
    assert reason in check.detail


def test_the_auditors_seed_and_time_limit(small):
    assert verify(small.certificate, seed=0)
    assert verify(small.certificate, seed=1).check("seed").status == "refuted"
    assert "the seed is '0'" in verify(small.certificate, seed="0").check("input").detail
    assert verify(small.certificate, timeout=1e-9).verdict == "undecided"


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        ({"family": "thresholds", "vc_dimension": 3}, "VC dimension 1, not 3"),
        ({"vc_dimension": 1}, "at least 2"),
        ({"vc_dimension": 11}, "past the limit"),
        ({"best_risks": [0.6]}, "from 0 to 1/2"),
        ({"sizes": [5]}, "at least 6"),
        ({"sizes": [30, 30]}, "twice"),
        ({"trials": 10**6}, "limits are"),
        ({"seed": -1}, "seed"),
        ({"rule": "cube"}, "cube"),
        ({"bags": 8}, "for the rule 'bagging', and for no other"),
    ],
)
def test_impossible_designs_are_refused(design, reason):
    with pytest.raises(InputError, match=reason):
        simulate(**design)
