"""Runs that store their rows: honest ones verify, and each forgery is caught for its reason."""

import copy
import json
from fractions import Fraction

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import beta

import oipac_verify
from oipac_verify import InputError, predict, verify
from oipac_verify.classes.geometry import Geometry
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.learner.pac import by_query, runs, scorers
from oipac_verify.specification import cube_rule
from oipac_verify.specification.orientation import canonical_orientation
from oipac_verify.specification.split import blocks, shuffle
from tests.cube.documents import failures, plain
from tests.runs import literal

POINTS, LABELS = literal.sample("stumps", 62, 0, values=40)
TABLE = {
    "a": POINTS[:, 0],
    "b": POINTS[:, 1],
    "c": POINTS[:, 2],
    "y": np.where(LABELS > 0, "yes", "no"),
}


class Bands:
    name = "bands"

    def trace(self, points):
        sizes = np.abs(points[:, 0] - 20)
        return [sizes <= radius for radius in [-1, *sizes]]


class BoundedBands(Bands):
    def __init__(self, d):
        self.vc_bound = d


def fit(data, rule="gibbs", **options):
    return oipac_verify.fit(data, rule=rule, **options).certificate


@pytest.fixture(scope="module")
def run():
    return fit(TABLE)


def outcome(certificate, **options):
    report = verify(certificate, **{"data": TABLE, **options})
    return report.verdict, failures(report)


def test_an_honest_run_verifies_and_says_what_it_is_about(run):
    report = verify(
        run, data=TABLE, hypotheses="stumps", label="y", features=["c", "a", "b"], seed=0
    )
    assert report
    assert (report.facts["class"], report.facts["rows"]) == ("stumps", "1-62 of 62")
    assert "'a', 'b', 'c'" in report.facts["features"] and "'yes'" in report.facts["label"]
    assert report.facts["split"] == "39 rows train, 20 validate"
    assert report.check("choices").values["charges"] == ["rule", "positive"]
    assert "not the paper's rule" in report.facts["rule"]
    assert report.check("(2)").vacuous and report.check("(13)").vacuous
    assert report.check("range").status == "holds"
    assert "independent" in report.assumptions[0] and "before the labels" in report.assumptions[1]


@pytest.mark.parametrize("delta", ["0.05", "0.9"])
def test_the_risk_bound_pays_for_the_threshold(delta):
    data = literal.sample("stumps", 900, 0, values=1000, noise=0.1)
    run, groups = fit(data), 16 * 17
    pins = {"hypotheses": "stumps", "rule": "gibbs", "features": "1-3", "positive": [1]}
    risk = verify(run, data=data, delta=delta, **pins).check("risk")
    errors = run.validation_errors
    expected = beta.isf(float(delta) / groups, errors + 1, 300 - errors) + 1 / groups
    assert risk.status == "holds" and not risk.vacuous
    assert risk.values["risk_bound"] == pytest.approx(expected)


@pytest.mark.parametrize("rule", ["gibbs", "cube"])
@pytest.mark.parametrize("name", ["thresholds", "intervals", "finite", "rectangles"])
def test_each_class_verifies_from_both_kinds_of_file(name, rule, tmp_path):
    data = literal.sample(name, 14, 1)
    for path in (tmp_path / "run.json", tmp_path / "run.npz"):
        run = fit(data, hypotheses=name, rule=rule, output=path)
        assert predict(path, data[0]).scores.tolist() == predict(run, data[0]).scores.tolist()
    assert verify(path, data=data)
    assert failures(verify(tmp_path / "run.json", data=data, timeout=1e-9)) == ["scores"]


@pytest.mark.parametrize("n", [1, 5])
@pytest.mark.parametrize("rule", ["gibbs", "cube"])
def test_below_six_rows_the_classifier_is_minus_one(n, rule, tmp_path):
    data = {"x": range(n), "y": ["yes", "yes", "no", "yes", "yes"][:n]}
    run = fit(data, rule=rule, output=tmp_path / "run.json")
    assert set(predict(run, data).labels) == {"no" if n > 1 else "not yes"}
    report = verify(tmp_path / "run.json", data=data)
    assert report and report.check("risk").vacuous and report.check("(2)").vacuous
    assert report.check("risk").values["risk_bound"] == 1
    assert outcome(replace(run, threshold=-1), data=data) == ("refuted", ["threshold"])


def test_the_split_is_the_papers():
    for seed in (0, 1, 2**64 - 1):
        assert shuffle(62, seed).tolist() == literal.shuffle(62, seed)
    assert [list(range(1, 63))[block] for block in blocks(62)] == [
        [*range(1, 40)],
        [*range(40, 60)],
    ]


def nudged(document, *path, by=1):
    forged = place = copy.deepcopy(document)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = by(place[path[-1]]) if callable(by) else place[path[-1]] + by
    return forged


@pytest.mark.parametrize(
    ("path", "by", "reason"),
    [
        (("scores", 0), lambda score: score ^ 1, "scores"),
        (("scores", -1), lambda score: score ^ 1, "scores"),
        (("denominator",), 1, "scores"),
        (("threshold",), -1, "threshold"),
        (("threshold",), lambda _: None, "threshold"),
        (("validation_errors",), -1, "threshold"),
        (("points", 0, 2), 2**-40, "shuffle"),
        (("points", -1, 0), 1.0, "shuffle"),
        (("labels", 3), lambda label: -label, "shuffle"),
        (("labels", -1), lambda label: -label, "shuffle"),
        (("seed",), 1, "shuffle"),
        (("hypotheses",), lambda _: "rectangles", "scores"),
        (("table", "digest"), lambda digest: digest[::-1], "table"),
        (("table", "negative"), lambda _: ["approved"], "table"),
        (("table", "positive"), lambda _: ["maybe"], "table"),
    ],
)
def test_a_forged_field_is_refuted(run, path, by, reason):
    report = verify(nudged(plain(run), *path, by=by), data=TABLE)
    assert report.verdict == "refuted" and report.check(reason).status == "refuted"
    assert "risk" not in [check.name for check in report.checks]


@pytest.mark.parametrize(
    ("path", "by", "reason"),
    [
        (("scores",), lambda scores: scores[:-1], "scores has the shape"),
        (("scores", 0), 2**64, "within ± the denominator"),
        (("threshold",), 2**64, "within ± the denominator"),
        (("threshold",), float, "Expected `int | null`"),
        (("labels", 0), lambda label: label + 256, "only 1 and -1"),
        (("points",), lambda points: points[1:], "points has the shape"),
        (("table", "rows"), lambda _: "1-61", "points has the shape"),
        (("table", "features"), lambda _: ["a", "b", "y"], "label may not be a feature"),
        (("table", "features"), lambda names: names[::-1], "in their order"),
        (("table", "label"), lambda _: None, "needs a label"),
        (("seed",), -1, "the seed is -1"),
        (("rule",), lambda _: "erm", "Invalid enum value"),
        (("rule",), lambda _: "cube", "cube rule's limit"),
        (("hypotheses",), lambda _: "Decision stump", "spelled 'stumps'"),
        (("hypotheses",), lambda _: "finite", "no field points"),
        (("hypotheses",), lambda _: "thresholds", "exactly 1 feature"),
    ],
)
def test_an_impossible_field_is_malformed(run, path, by, reason):
    report = verify(nudged(plain(run), *path, by=by), data=TABLE)
    assert report.verdict == "malformed" and reason in report.checks[0].detail


def test_a_forged_row_or_score_is_located(run):
    witness = verify(nudged(plain(run), "points", 4, 0), data=TABLE).check("shuffle").witness
    assert witness["differs_from_stored_row"] == 5
    assert POINTS[witness["table_row"] - 1].tolist() == run.points[4].tolist()
    witness = verify(nudged(plain(run), "scores", 4, by=-1), data=TABLE).check("scores").witness
    assert witness["validation_row"] == 5


def test_a_threshold_picked_with_test_labels_is_refuted(run):
    test_points, test_labels = literal.sample("stumps", 200, 9, values=40)
    scores = runs.model_of(run).scorer.scores(test_points)
    others = set(run.scores.tolist()) - {run.threshold}
    best = min(others, key=lambda u: (((scores >= u) != (test_labels > 0)).sum(), u))
    errors = int(((run.scores >= best) != (run.labels[blocks(run.n)[1]] > 0)).sum())
    forged = replace(run, threshold=best, validation_errors=errors)
    assert outcome(forged) == ("refuted", ["threshold"])


def test_only_the_tie_rules_minimizer_passes():
    tied = 0
    for seed in range(25):
        data = literal.sample("thresholds", 30, seed, values=100, noise=0.5)
        run = fit(data, hypotheses="thresholds")
        truth = run.labels[blocks(run.n)[1]] > 0
        errors = {u: ((run.scores >= u) != truth).sum() for u in run.scores.tolist()}
        errors[None] = truth.sum()
        best = [u for u in errors if errors[u] == min(errors.values())]
        best.sort(key=lambda u: (np.inf, 0) if u is None else (abs(u), u))
        assert run.threshold == best[0]
        for other in best[1:]:
            tied += 1
            assert outcome(replace(run, threshold=other), data=data) == ("refuted", ["threshold"])
    assert tied > 3


def test_a_hand_picked_seed_is_undecided_until_the_auditor_names_it():
    run = min((fit(TABLE, seed=seed) for seed in range(1, 9)), key=lambda r: r.validation_errors)
    assert outcome(run) == ("undecided", ["seed"])
    assert verify(run, data=TABLE).check("risk").status == "note"
    assert outcome(run, seed=run.seed) == ("verified", [])
    assert outcome(run, seed=0) == ("refuted", ["seed"])
    assert outcome(replace(run, seed=0)) == ("refuted", ["shuffle"])


def test_a_valid_but_not_canonical_orientation_is_refuted(monkeypatch):
    def by_flow(patterns, n):
        orientation, _ = least_orientation(Geometry.of(np.array(patterns), n))
        return canonical_orientation(patterns, n)._replace(outgoing=orientation.outgoing)

    data = literal.sample("thresholds", 12, 2, values=1000, noise=0.3)
    with monkeypatch.context() as patch:
        patch.setattr(cube_rule, "canonical_orientation", by_flow)
        forged = fit(data, hypotheses="thresholds", rule="cube")
    assert outcome(forged, data=data) == ("refuted", ["scores"])


@pytest.mark.parametrize(("name", "rule"), [("stumps", "cube"), ("rectangles", "gibbs")])
def test_the_verifier_does_not_trust_the_learners_votes(monkeypatch, name, rule):
    data, honest = literal.sample(name, 12, 2), by_query.query_score
    monkeypatch.setattr(scorers, "query_score", lambda *arguments: -honest(*arguments))
    assert outcome(fit(data, rule, hypotheses=name), data=data) == ("refuted", ["scores"])


def test_without_data_a_run_is_at_best_undecided(run):
    assert outcome(run, data=None) == ("undecided", ["data"])
    forged = nudged(plain(run), "points", 0, 0, by=0.5)
    assert outcome(forged, data=None) == ("refuted", ["data", "shuffle"])


def test_chosen_rows_are_undecided_until_the_auditor_names_them():
    run = fit(TABLE, rows="1-20,30-62")
    assert outcome(run) == ("undecided", ["rows"])
    assert outcome(run, rows="30-62,1-20") == ("verified", [])
    assert outcome(run, rows="1-62") == ("refuted", ["table.rows"])


def test_columns_left_out_are_paid_for_even_if_the_record_hides_them():
    noise = np.random.default_rng(0).choice([-1, 1], (300, 61))
    table = {f"m{j}": column for j, column in enumerate(noise.T)}
    features = [f"m{j}" for j in range(1, 31)]
    run = fit(table, hypotheses="finite", label="m0", features=features)
    hiding = replace(run, table=replace(run.table, columns=("m0", *features)))
    pinned = verify(run, data=table, features=features).check("risk").values["risk_bound"]
    for certificate in (run, hiding):
        report = verify(certificate, data=table)
        assert report.check("risk").values["risk_bound"] > pinned + 0.15
        assert "--features" in report.check("features").detail


@pytest.mark.parametrize(
    ("choice", "ways"),
    [
        ({"ignore": ["b"], "positive": [1]}, (20 * 3 * 3, 2**3 - 2)),
        ({"features": ["a"], "positive": [0, 2]}, (20 * 3 * 3, 2**3 - 2)),
    ],
)
def test_the_bounds_pay_for_each_choice_that_is_not_pinned(choice, ways):
    table = {**TABLE, "y": np.arange(62) % 3}
    run = fit(table, **choice)

    def bounds(delta, **pins):
        report = verify(run, data=table, delta=delta, **pins)
        assert report
        return [report.check(name).values for name in ("(2)", "excess")]

    delta, (columns, positive) = Fraction(1, 2), ({key: choice[key]} for key in choice)
    paid = bounds(delta / (ways[0] * ways[1]), **choice)
    assert paid == bounds(delta) != bounds(delta, **choice)
    assert paid == bounds(delta / ways[0], **columns) == bounds(delta / ways[1], **positive)


@pytest.mark.parametrize(
    ("pin", "reason"),
    [
        ({"hypotheses": "rectangles"}, "class"),
        ({"rule": "cube"}, "rule"),
        ({"bags": 128}, "bags"),
        ({"label": "a"}, "table.label"),
        ({"features": ["a"]}, "table.features"),
        ({"positive": ["no"]}, "table.positive"),
        ({"data": {**TABLE, "b": TABLE["b"] + 1}}, "table"),
    ],
)
def test_another_problem_is_refuted(run, pin, reason):
    assert outcome(run, **pin) == ("refuted", [reason])


def test_the_columns_may_be_saved_in_another_order(run):
    moved = {name: TABLE[name] for name in "cbay"}
    assert outcome(run, data=moved) == ("verified", [])


@pytest.mark.parametrize(("features", "open_checks"), [("a", []), ("ab", ["order"])])
def test_the_order_of_columns_is_no_free_choice_for_ones_own_class(features, open_checks):
    moved = {name: TABLE[name] for name in "cbay"}
    run = fit(moved, rows="1-6", features=list(features), hypotheses=Bands())
    assert outcome(run, rows="1-6", hypotheses=Bands())[1] == open_checks


def test_a_class_of_ones_own_must_come_from_the_auditor():
    run = fit(TABLE, hypotheses=BoundedBands(1), features=["a"])
    assert outcome(run) == ("undecided", ["class"])
    assert outcome(run, hypotheses=BoundedBands(1)) == ("verified", [])
    assert outcome(run, hypotheses=BoundedBands(3)) == ("refuted", ["scores"])
    assert len(predict(run, TABLE, hypotheses=BoundedBands(1)).labels) == 62
    with pytest.raises(InputError, match="'bands' is not built in"):
        predict(run, TABLE)
    with pytest.raises(InputError, match="class is 'bands', not 'stumps'"):
        predict(run, TABLE, hypotheses="stumps")


def test_a_class_may_state_no_vc_bound_but_not_a_false_one():
    report = verify(fit(TABLE, hypotheses=Bands()), data=TABLE, hypotheses=Bands())
    assert report and report.check("(2)").status == "note"
    assert any("its true trace" in sentence for sentence in report.assumptions)
    with pytest.raises(InputError, match="stated VC dimension allows at most 1"):
        fit(TABLE, hypotheses=BoundedBands(0))


def test_the_report_is_json(run):
    assert json.loads(json.dumps(verify(run, data=TABLE).to_json()))["verdict"] == "verified"
