"""The learner among scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from oipac_verify import InputError, OneInclusionClassifier, fit, predictions_of, verify
from tests.runs import literal

X, SIGNS = literal.sample("stumps", 240, 0, values=100, noise=0.05)
Y = np.where(SIGNS > 0, "spam", "ham")


def test_scikit_learns_checks_pass(monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    results = check_estimator(OneInclusionClassifier(), on_fail=None)
    assert len(results) > 50
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] != "passed"] == []
    check_dataframe_column_names_consistency("OneInclusionClassifier", OneInclusionClassifier())


def test_a_grid_search_over_a_pipeline_finds_the_class():
    x, y = literal.sample("intervals", 240, 0, values=100, noise=0.05)
    grid = {"oneinclusionclassifier__hypotheses": ["thresholds", "intervals"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), OneInclusionClassifier()), grid, cv=3)
    assert list(search.fit(x, y).best_params_.values()) == ["intervals"]
    assert search.best_score_ > 0.85


@pytest.mark.parametrize(
    "pair",
    [
        (0, 1),
        (-1.0, 1.0),
        (False, True),
        (3, 7),
        ("yes", "zero"),
        ("EU", "NA"),
        ("a,b", "c"),
    ],
)
def test_any_two_labels_give_one_model(pair):
    y = np.array(pair)[(SIGNS > 0) * 1]
    expected = np.array(pair)[(OneInclusionClassifier().fit(X, SIGNS).predict(X) > 0) * 1]
    model = OneInclusionClassifier().fit(X, y)
    assert model.predict(X).dtype == y.dtype and (model.predict(X) == expected).all()
    assert verify(model.certificate_, data=(X, y))


@pytest.mark.parametrize(
    ("pair", "reason"),
    [(("A", "a"), "one label"), (("1", "1.0"), "one label"), (("NA", "x"), "a missing value")],
)
def test_labels_that_the_verifier_would_read_otherwise_are_refused(pair, reason):
    with pytest.raises(InputError, match=f"for {reason}; rename"):
        OneInclusionClassifier().fit(X, np.array(pair)[(SIGNS > 0) * 1])


def test_a_certificate_verifies_against_its_own_rows_or_is_refused():
    counts, y = np.arange(60.0), pd.DataFrame(np.arange(60) // 30)[0]
    for frame in (
        pd.DataFrame(np.c_[counts, -counts]),
        pd.DataFrame({"": counts, "x": y + counts}),
    ):
        model = OneInclusionClassifier().fit(frame, y)
        report = verify(model.certificate_, data=(frame, y))
        assert report and report.check("risk").values["risk_bound"] == model.risk_bound()
    with pytest.raises(InputError, match="differ only past the 15 digits"):
        OneInclusionClassifier().fit(
            pd.DataFrame({"t": 17 * 10**17 + np.arange(60), "b": counts}), y
        )


def test_a_frame_sorted_by_label_teaches_nothing_through_its_row_numbers(caplog):
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(300)}).reset_index()
    y = np.arange(300) // 150
    model = OneInclusionClassifier().fit(frame, y)
    assert model.risk_bound() > 0.5 and "left out: 'index'" in caplog.text
    assert verify(model.certificate_, data=(frame, y)) and len(model.predict(frame)) == 300
    leaky = fit((frame, y), features=["index", "x"])
    assert verify(leaky, data=(frame, y)).check("identifiers").status == "undecided"


def test_a_pipelines_one_nameless_column_is_no_row_index():
    frame = pd.DataFrame({"height": X[:, 0], "survived": Y})
    pipeline = make_pipeline(StandardScaler(), OneInclusionClassifier("thresholds"))
    assert pipeline.fit(frame[["height"]], frame["survived"]).score(frame[["height"]], Y) > 0.9


@pytest.mark.parametrize(
    "library", [pd.DataFrame, pl.DataFrame, lambda c: pd.DataFrame(c).to_numpy()]
)
def test_trees_take_text_and_gaps(library):
    colours = np.where(X[:, 0] > 30, "red", np.where(X[:, 1] > 50, "blue", None)).tolist()
    frame = library({"colour": colours, "size": np.where(X[:, 2] > 80, np.nan, X[:, 2])})
    model = OneInclusionClassifier("trees", bags=16).fit(frame, Y)
    assert model.score(frame, Y) > 0.9 and verify(model.certificate_, data=(frame, Y), bags=16)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frames_certificate_verifies_against_the_saved_table(library, tmp_path):
    columns = {"age": X[:, 0], "size": X[:, 1], "kind": Y}
    frame = library.DataFrame(columns)
    model = OneInclusionClassifier().fit(frame[["age", "size"]], frame["kind"])
    pd.DataFrame(columns).to_csv(tmp_path / "table.csv", index=False)
    report = verify(model.certificate_, data=tmp_path / "table.csv", label="kind")
    assert report and report.check("risk").values["risk_bound"] == model.risk_bound()


def test_a_column_may_have_any_name():
    frame = pd.DataFrame(X, columns=["Unnamed: 0", "last", "1-2"])
    model = OneInclusionClassifier().fit(frame, Y)
    assert (model.predict(frame) == OneInclusionClassifier().fit(X, Y).predict(X)).all()


def test_the_class_is_the_thresholded_score():
    model = pickle.loads(pickle.dumps(OneInclusionClassifier().fit(X, Y)))  # noqa: S301
    scores, spam = model.score_samples(X), model.predict(X) == "spam"
    assert np.abs(scores).max() <= 1 and abs(model.threshold_) <= 1
    assert (spam == (scores >= model.threshold_)).all()
    assert (spam == (model.decision_function(X) > 0)).all()
    assert model.score(X, Y) > 0.9 and model.risk_bound(0.5) < model.risk_bound("1%") < 1


def test_the_randomized_predictors_chance_is_offered_on_request():
    assert not hasattr(OneInclusionClassifier(), "predict_proba")
    model = OneInclusionClassifier(probability=True)
    chances = model.fit(X, Y).predict_proba(X)
    assert chances[:, 1] - chances[:, 0] == pytest.approx(model.score_samples(X))
    assert chances.sum(axis=1) == pytest.approx(1)
    held_out = cross_val_predict(model, X, Y, cv=3, method="predict_proba")
    assert np.mean((held_out[:, 1] > 0.5) == (Y == "spam")) > 0.85
    assert model.fit(X, ["ham"] * len(X)).predict_proba(X[:2]).tolist() == [[1], [1]]


def test_the_score_ranks_and_can_be_calibrated():
    assert cross_val_score(OneInclusionClassifier(), X, Y, cv=3, scoring="roc_auc").min() > 0.85
    calibrated = CalibratedClassifierCV(OneInclusionClassifier(), cv=3).fit(X, Y)
    assert calibrated.predict_proba(X)[Y == "spam", 1].mean() > 0.85


def test_a_drawn_seed_is_recorded():
    run = OneInclusionClassifier(random_state=np.random.RandomState(1)).fit(X, Y).certificate_
    assert verify(run, data=(X, Y)).verdict == "undecided"
    assert verify(run, data=(X, Y), seed=run.seed)


def test_fitted_models_are_a_finite_class_that_survives_cloning():
    models = [DecisionTreeClassifier(max_depth=1), LogisticRegression()]
    models = [model.fit(X[:60], Y[:60]) for model in models] + [lambda x: ["ham"] * len(x)]
    x, y = X[60:], Y[60:]
    assert cross_val_score(OneInclusionClassifier(models), x, y, error_score="raise").mean() > 0.88
    model, table = OneInclusionClassifier(models).fit(x, y), predictions_of(models, x)
    report = verify(model.certificate_, data=(table, y))
    assert report and any("without these rows" in line for line in report.assumptions)
    columns = pd.DataFrame(table)
    assert (
        OneInclusionClassifier("finite").fit(columns, y).predict(columns) == model.predict(x)
    ).all()


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"hypotheses": "nets"}, "no class 'nets'"),
        ({"hypotheses": "thresholds"}, "exactly 1 feature"),
        ({"hypotheses": []}, "no models"),
        ({"hypotheses": [3]}, "model 1 is 3"),
        ({"hypotheses": {"wide": lambda x: x}}, "wide returned the shape"),
        ({"hypotheses": [lambda x: ["eggs"] * len(x)]}, "'eggs' is none of the labels"),
        ({"rule": "erm"}, "the rule is 'erm'"),
        ({"bags": 0}, "`bags` is 0"),
        ({"bags": 8, "rule": "gibbs"}, "belongs to the rule 'bagging'"),
        ({"hypotheses": "trees", "rule": "gibbs"}, "only the rule 'bagging'"),
        ({"hypotheses": "rectangles", "rule": "bagging"}, "no exact ERM"),
        ({"rule": "cube"}, "limit of 29"),
        ({"random_state": 1.5}, "the seed is 1.5"),
    ],
)
def test_bad_settings_are_named(settings, reason):
    with pytest.raises(InputError, match=reason):
        OneInclusionClassifier(**settings).fit(X, Y)
