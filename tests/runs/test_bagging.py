"""Bagged runs: honest ones verify, forgeries are caught, and the bounds pay for every choice."""

import json
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import beta, binom

from oipac_verify import InputError, explain, fit, predict, verify
from oipac_verify.bounds.bagging import bagging_excess
from oipac_verify.bounds.risk import fitted_risk_bound, threshold_charge
from oipac_verify.classes import resolve
from oipac_verify.learner.pac import pipeline, scorers
from oipac_verify.specification import risk
from oipac_verify.specification.bagging import Training
from oipac_verify.specification.runs import MAX_BAGS
from oipac_verify.verifier.run.threshold import best_threshold
from tests.cube.documents import failures, plain
from tests.runs import literal
from tests.runs.test_verdicts import nudged

POINTS, LABELS = literal.sample("stumps", 300, 0, values=40, noise=0.1)
TABLE = {
    "id": [f"patient {i}" for i in range(300)],
    "dose": np.where(POINTS[:, 2] > 36, np.nan, POINTS[:, 0]),
    "ward": np.array(["north", "south", "east", ""])[POINTS[:, 1].astype(int) % 4],
    "y": np.where(LABELS > 0, "yes", "no"),
}


class Bands:
    """+1 where |x − 20| is at most a radius."""

    name, vc_bound = "bands", 1

    def trace(self, points):
        return [self.predict([radius], points) for radius in [-1, *np.abs(points[:, 0] - 20)]]

    def erm(self, points, labels):
        radii = [-1, *np.abs(points[:, 0] - 20)]
        return min(radii, key=lambda r: (self.predict([r], points) != (labels > 0)).sum())

    def predict(self, parameters, points):
        return np.abs(points[:, 0] - 20) <= parameters[0]


@pytest.fixture(scope="module")
def run():
    return fit(TABLE, hypotheses="trees", bags=10)


def outcome(certificate, **options):
    report = verify(certificate, **{"data": TABLE, **options})
    return report.verdict, failures(report)


@pytest.mark.parametrize("name", ["thresholds", "intervals:2", "stumps", "finite", "trees"])
def test_each_class_learns_and_verifies_from_both_kinds_of_file(name, tmp_path):
    data = literal.sample(name, 150, 1, values=30, noise=0.05)
    for path in (tmp_path / "run.json", tmp_path / "run.npz"):
        run = fit(data, hypotheses=name, output=path)
        assert run.rule == "bagging" and (predict(path, data[0]).labels == data[1]).mean() > 0.88
        report = verify(path, data=data)
        assert report and report.check("risk").values["risk_bound"] == run.to_json()["risk_bound"]
    assert outcome(path, data=data, timeout=1e-9) == ("undecided", ["scores"])


def test_a_run_holds_no_rows_and_needs_the_table(run):
    document = plain(run.certificate)
    assert not {"points", "labels", "scores"} & document.keys()
    assert "patient" not in json.dumps(document) and "'id', which only identify" in str(run)
    assert outcome(run, data=None) == ("undecided", ["data"])
    assert "risk" not in [check.name for check in verify(run).checks]
    assert "none of its rows" in str(explain(run, data=TABLE, show_rows=True))


def test_the_summary_counts_what_predict_does():
    table = {"x": [0] * 50 + [1] * 40, "y": [0] * 35 + [1] * 55}
    run = fit(table)
    counts = run.to_json()["confusion"]
    assert counts["false_positives"] == 0 and counts["false_negatives"] == run.validation_errors > 0
    assert run.majority_errors == min(counts["true_negatives"], 30 - counts["true_negatives"])
    assert run.repeated_rows == 30 == verify(run, data=table).check("repeats").values["rows"]
    assert len(str(run).splitlines()) < 20 and len(str(verify(run, data=table)).splitlines()) <= 24


@pytest.mark.parametrize("n", [1, 5])
def test_below_six_rows_the_classifier_is_minus_one(n):
    table = {key: cells[:n] for key, cells in TABLE.items() if key != "id"}
    run = fit(table, hypotheses="trees")
    assert (
        verify(run, data=table).check("risk").vacuous and (predict(run, table).scores == -1).all()
    )


@pytest.mark.parametrize("name", ["stumps", "trees"])
def test_a_gap_can_be_learned_and_an_unseen_category_is_none_of_the_known(name):
    kinds = ["a", "b", "c", ""] * 30
    for positive, expected in (("a", [1, 0, 0, 0]), ("", [0, 0, 1, 0])):
        run = fit({"kind": kinds, "y": [int(kind == positive) for kind in kinds]}, hypotheses=name)
        assert predict(run, {"kind": [" A", "b", None, "new"]}).labels.tolist() == expected
    sizes = np.array([1, 2, 3, np.nan] * 30)
    for labels in ([1, 0, 0, 1], [0, 0, 1, 1], [0, 0, 0, 1]):
        run = fit({"size": sizes, "y": labels * 30}, hypotheses=name)
        assert predict(run, {"size": sizes[:4]}).labels.tolist() == labels


@pytest.mark.parametrize("settings", [{"rule": "gibbs"}, {"hypotheses": "rectangles"}])
def test_other_runs_refuse_gaps(settings):
    with pytest.raises(InputError, match="missing value"):
        fit(TABLE, features=["dose"], **settings)


def swap_levels(levels):
    return [levels[0], levels[1][::-1]]


@pytest.mark.parametrize(
    ("path", "by", "reason"),
    [
        (("voters", "values", 0), 2**-20, "voters"),
        (("voters", "values", -1), lambda vote: -vote, "voters"),
        (("voters", "tests", 0), lambda test: (test + 3) % 6, "voters"),
        (("levels",), swap_levels, "voters"),
        (("levels", 0), lambda _: ["low"], "voters"),
        (("seed",), 1, "voters"),
        (("hypotheses",), lambda _: "stumps", "voters"),
        (("tally",), lambda tally: [row[::-1] for row in tally[::-1]], "scores"),
        (("threshold",), 1, "threshold"),
        (("threshold",), 2, "threshold"),
        (("validation_errors",), -1, "threshold"),
    ],
)
def test_a_forged_field_is_refuted(run, path, by, reason):
    report = verify(nudged(plain(run.certificate), *path, by=by), data=TABLE)
    assert report.verdict == "refuted" and report.check(reason).status == "refuted"
    assert report.check(reason).witness and "risk" not in [check.name for check in report.checks]


@pytest.mark.parametrize(
    ("path", "by", "reason"),
    [
        (("tally", 0, 0), 1, "each validation row once"),
        (("tally", 0, 0), 2**64, "each validation row once"),
        (("denominator",), 1, "tally has the shape"),
        (("voters", "tests", 0), 6, "feature that the run does not have"),
        (("voters",), lambda _: None, "needs the field voters"),
        (("levels",), lambda levels: levels[:1], "levels has the shape"),
        (("rule",), lambda _: "gibbs", "needs the field points"),
        (("hypotheses",), lambda _: "halfplanes", "no field levels"),
        (("table", "canonical"), lambda _: False, "canonical record"),
    ],
)
def test_an_impossible_field_is_malformed(run, path, by, reason):
    report = verify(nudged(plain(run.certificate), *path, by=by), data=TABLE)
    assert report.verdict == "malformed" and reason in report.checks[0].detail


def test_trees_that_saw_the_validation_rows_are_refuted(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "blocks", lambda n: (slice(100, 299), slice(199, 299)))
        forged = fit(TABLE, hypotheses="trees")
    assert forged.validation_errors < fit(TABLE, hypotheses="trees").validation_errors
    assert outcome(forged) == ("refuted", ["voters"])


def test_the_best_of_many_bags_is_refuted(monkeypatch):
    honest = Training.weights
    with monkeypatch.context() as patch:
        patch.setattr(Training, "weights", lambda self, bags: honest(self, range(5, 5 + len(bags))))
        forged = fit(TABLE, features=["ward"], bags=16)
    assert outcome(forged) == ("refuted", ["voters"])


def test_a_class_of_ones_own_is_bagged_if_it_has_a_minimizer():
    data = POINTS[:60, :1], np.abs(POINTS[:60, 0] - 20) < 9
    run = fit(data, hypotheses=Bands(), bags=9)
    assert predict(run, [20, 39], hypotheses=Bands()).labels.tolist() == [True, False]
    report = verify(run, data=data, hypotheses=Bands())
    assert report and report.check("excess").values["K"] == "25" and "erm" in report.assumptions[3]
    assert outcome(run, data=data) == ("undecided", ["class"])
    forged = replace(run.certificate, parameters=run.parameters + 0.5)
    assert outcome(forged, data=data, hypotheses=Bands()) == ("refuted", ["voters"])
    for method, value, reason in (("erm", np.nan, "finite numbers"), ("predict", 2, "each point")):
        broken = Bands()
        broken.erm = lambda *_: 1
        setattr(broken, method, lambda *_, value=value: value)
        with pytest.raises(InputError, match=reason):
            fit(data, hypotheses=broken)


def test_the_threshold_is_the_best_and_nearest_the_majority():
    rng = np.random.default_rng(0)
    for bags in rng.integers(1, 7, 200).tolist():
        scores, labels = 2 * rng.integers(bags + 1, size=5) - bags, rng.choice([-1, 1], 5)
        expected = literal.best_vote_threshold(scores, labels, bags)
        assert best_threshold(scores, labels, bags) == expected
        assert pipeline.best_threshold(scores, labels, bags) == expected


def test_pins_remove_their_charges(run):
    pins = {"hypotheses": "trees", "bags": 10, "ignore": ["id"]}
    share, slack = threshold_charge(100, 10, run.threshold)
    for left_out, charge in (
        (None, 1),
        ("hypotheses", 2.5),
        ("bags", 20 * 67),
        ("ignore", 20 / 19),
    ):
        report = verify(run, data=TABLE, **{key: pins[key] for key in pins if key != left_out})
        errors, bound = run.validation_errors, report.check("risk").values["risk_bound"]
        expected = beta.isf(0.05 * float(share) / charge, errors + 1, 100 - errors)
        assert not slack and bound == pytest.approx(expected)
    assert outcome(run, bags=128) == ("refuted", ["bags"])


def test_the_charges_of_each_choice_add_up_to_at_most_one(run):
    def share(choice, name="stumps", rule="bagging", bags=128):
        other = SimpleNamespace(hypotheses=name, rule=rule, bags=bags, table=run.table)
        return 1 / risk.charges(other, resolve(name), run.table, 1, ())[choice]

    names = ["stumps", "trees", "thresholds", "finite", "rectangles", "halfplanes"]
    names += [f"intervals:{count}" for count in range(1, 200)]
    assert Fraction(99, 100) < sum(share("class", name) for name in names) <= 1
    assert sum(share("rule", rule=rule) for rule in ("bagging", "gibbs", "cube")) == 1
    assert 0.99 < sum(1 / risk._bags_charge(bags) for bags in range(1, MAX_BAGS + 1)) <= 1
    for bags in (1, 2, 7, 128):
        thresholds = [*range(-bags, bags + 1, 2), None]
        assert sum(threshold_charge(100, bags, u)[0] for u in thresholds) == 1


def test_the_excess_is_bounded_for_the_runs_own_width_and_bags(run):
    data = literal.sample("thresholds", 6000, 0, values=10**6, noise=0)
    fitted = fit(data, hypotheses="thresholds", bags=200, seed=3)
    pins = {"hypotheses": "thresholds", "rule": "bagging", "bags": 200, "positive": [1], "seed": 3}
    excess = verify(fitted, data=data, **pins).check("excess")
    expected = bagging_excess(4, 200, 6000, Fraction(1, 20), 0)
    assert not excess.vacuous and excess.values["excess_if_realizable"] == pytest.approx(expected)
    assert fitted.excess[0] > expected and run.excess is None
    assert verify(run, data=TABLE).check("excess").status == "note"


@pytest.mark.parametrize("bags", [32, None])
def test_the_bound_covers_the_threshold_that_noise_favours(bags):
    """Every threshold has risk 1/2, which is the hardest case. An unpaid bound fails too often."""
    rng, delta, wrong, unpaid = np.random.default_rng(0), Fraction(1, 5), 0, 0
    for _ in range(200):
        scores = 2 * rng.integers(33 if bags else 10**6, size=100) - 32
        threshold, errors = best_threshold(scores, rng.choice([-1, 1], 100), bags)
        wrong += fitted_risk_bound(errors, 100, delta, bags, threshold) < 0.5
        unpaid += binom.cdf(errors, 100, 0.5) <= delta
    assert wrong <= 200 * delta < unpaid / 2


def test_trees_cover_a_known_risk():
    grid, wrong, slack = np.indices((8, 8)).reshape(2, -1).T + 0.0, 0, []
    chance = np.where((grid[:, 0] > 3) ^ (grid[:, 1] > 3), 0.85, 0.15)
    for seed in range(30):
        rng = np.random.default_rng(seed)
        rows = rng.integers(64, size=600)
        run = fit(
            (grid[rows], rng.random(600) < chance[rows]), hypotheses="trees", bags=16, delta=0.2
        )
        truth = np.where(predict(run, grid).labels, 1 - chance, chance).mean()
        wrong += run.risk_bound < truth
        slack.append(run.risk_bound - truth)
    assert wrong <= 6 and np.mean(slack) < 0.16


def test_a_failed_bag_is_never_left_out(monkeypatch):
    monkeypatch.setattr(scorers, "exact_erms", lambda *_: 1 // 0)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        fit(TABLE, bags=2000)


def test_a_cluster_fits_the_same_run():
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster:
        shared = fit(TABLE, bags=2000, cluster=cluster.scheduler_address)
    assert plain(shared.certificate) == plain(fit(TABLE, bags=2000).certificate)
    with pytest.raises(InputError, match="the rule 'gibbs' has none"):
        fit(TABLE, rule="gibbs", cluster=cluster.scheduler_address)
