"""Metrics, claims, groups, comparisons and thresholds, and the auditor's hold on each."""

import json
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta, binom, binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from oipac_verify import InputError, audit, explain, verify
from tests.cube.documents import plain

FILE = Path(__file__).parents[2] / "examples" / "screening.csv"
FRAME = pd.read_csv(FILE)
ILL, CALLED = FRAME.ill == "yes", FRAME.new == "yes"
NEW = {"label": "ill", "features": ["new"]}
SCORES = {"label": "ill", "scores": "score"}
DIGITS = {"y": np.arange(300) % 10, "a": np.where(np.arange(300) % 30 < 10, 1, np.arange(300) % 10)}


def floor(hits, rows, level):
    return beta.ppf(level, hits, rows - hits + 1)


def test_each_metric_has_the_exact_bound_on_its_side(oipac):
    tp, fp = (ILL & CALLED).sum(), (~ILL & CALLED).sum()
    expected = {
        "recall": floor(tp, ILL.sum(), 0.05),
        "precision": floor(tp, CALLED.sum(), 0.05),
        "fpr": 1 - floor((~ILL).sum() - fp, (~ILL).sum(), 0.05),
    }
    released = audit(FILE, **NEW).to_json()
    for metric, bound in expected.items():
        options = ("--label", "ill", "--features", "new", "--metric", metric, "--json")
        printed = json.loads(oipac("audit", FILE, *options).out)
        assert 0 < (printed["bound"] - bound) * (1 if metric == "fpr" else -1) < 1e-11
        assert all(printed[key] == released[key] for key in ("errors", "risk_bound", "naive_bound"))
    shared = audit(FILE, **NEW, metric=["recall", "fpr"], tried=3).bound
    assert shared == pytest.approx(floor(tp, ILL.sum(), 0.05 / 6))


@pytest.mark.parametrize(
    ("require", "code"),
    [
        ("recall>=0.5", 0),
        ("recall>=0.6", 3),
        ("recall>=0.7", 1),
        ("FPR <= 2%", 0),
        ("fpr<=0.001", 1),
        ("fpr<=0.02,precision>=0.999", 1),
    ],
)
def test_a_claim_is_supported_rejected_or_undecided(require, code):
    found = audit(FILE, **NEW, require=require)
    assert (found.exit_code, bool(found)) == (code, code == 0)
    verdict = verify(found, data=FILE, **NEW, require=require).verdict
    assert verdict == {0: "verified", 1: "refuted", 3: "undecided"}[code]


def test_many_classes_are_counted_as_they_are():
    found = audit(DIGITS, label="y", claimed_accuracy="95%")
    assert (found.errors, found.exit_code) == (90, 1)
    one = audit(DIGITS, label="y", metric="precision", positive=[1])
    assert (one.errors, one.bound) == (90, pytest.approx(floor(30, 120, 0.05)))
    assert "--positive" in verify(one, data=DIGITS).check("positive").detail
    assert verify(one, data=DIGITS, positive=[1])


def test_merged_classes_are_in_the_headline():
    merged = audit(DIGITS, label="y", positive=[9], claimed_accuracy="90%")
    assert (merged.errors, merged.unmerged_errors) == (10, 90)
    assert "MERGED" in str(merged).splitlines()[0] and "MERGED" in merged.claim.detail
    assert "MERGED" in str(verify(merged, data=DIGITS, positive=[9])).splitlines()[1]


@pytest.mark.parametrize(
    ("data", "asked", "positive"),
    [
        (FILE, NEW | {"require": "recall>=0.9"}, ["no"]),
        (DIGITS, {"label": "y", "require": "accuracy>=0.8"}, [9]),
    ],
)
def test_a_claim_cannot_be_met_by_choosing_the_positive_class(data, asked, positive):
    flattering = audit(data, **asked, positive=positive, tried=10**4)
    assert flattering and audit(data, **asked).exit_code == 1
    report = verify(flattering, data=data, **asked)
    assert report.verdict == "undecided" and "changes what" in report.check("positive").detail
    assert verify(flattering, data=data, **asked, positive=positive)


def test_a_metric_with_no_rows_is_vacuous():
    found = audit({"y": [0, 1], "a": [0, 0]}, label="y", require="precision>=0.1")
    assert found.to_json()["vacuous"] and found.exit_code == 3 and "VACUOUS" in str(found)


def test_groups_get_two_sided_intervals_and_a_claim_is_for_each():
    found = audit(FILE, **NEW, by="site", claimed_accuracy=0.88)
    groups = {s.group: s for s in found.statements if s.group}
    for name, right in (ILL == CALLED).groupby(FRAME.site):
        ends = binomtest(right.sum(), len(right)).proportion_ci(1 - 0.05 / 3)
        assert (groups[name].low, groups[name].high) == pytest.approx(ends)
    gap = found.statements[1]
    assert gap.high == max(s.high for s in groups.values()) - groups["coast"].low
    assert audit(FILE, **NEW, claimed_accuracy=0.88) and "'coast'" in found.claim.detail
    assert not found


@pytest.mark.parametrize(("wins", "losses"), [(17, 6), (16, 6), (6, 17), (0, 0), (6, 0), (5, 0)])
def test_a_comparison_is_mcnemars_exact_test(wins, losses):
    a, b = np.repeat([(1, 0), (0, 1), (1, 1)], (wins, losses, 50), axis=0).T
    table = {"y": 0 * a + 1, "a": a, "b": b}
    found = audit(table, label="y", compare=("a", "b"))
    significant = 2 * binom.cdf(min(wins, losses), wins + losses, 0.5) <= 0.05
    assert found.better == ("ab"[wins < losses] if significant else None)
    assert verify(found, data=table)
    assert audit(table, label="y", compare="a,b", tried=3).better is None


def test_a_lower_false_positive_rate_is_better():
    found = audit(FILE, label="ill", compare="new,old", metric="fpr")
    assert found.better == "new" and found.statements[0].high < 0


def test_monotone_thresholds_are_order_statistics():
    ill, well = np.sort(FRAME.score[ILL]), np.sort(FRAME.score[~ILL])[::-1]
    k, j = (int(binom.ppf(0.05, len(side), 0.1)) - 1 for side in (ill, well))
    assert audit(FILE, **SCORES, require="recall>=0.9").threshold == ill[k]
    lowest = FRAME.score[FRAME.score > well[j]].min()
    assert audit(FILE, **SCORES, require="fpr<=0.1").threshold == lowest


@pytest.mark.parametrize("by", [None, "site"])
@pytest.mark.parametrize("require", ["recall>=0.8", "fpr<=0.1", "precision>=0.6"])
def test_no_better_threshold_verifies(require, by):
    found = audit(FILE, **SCORES, require=require, by=by)
    assert found and verify(found, data=FILE, **SCORES, by=by)
    cut, metric = found.threshold, found.question.metrics[0]
    step = (
        FRAME.score[FRAME.score > cut].min()
        if metric == "recall"
        else FRAME.score[FRAME.score < cut].max()
    )
    called = FRAME.score >= step
    about = {"recall": ILL, "fpr": ~ILL, "precision": called}[metric]
    masks = pd.DataFrame({"rows": about, "misses": about & (called != ILL)})
    counts = masks.groupby(FRAME.site if by else 0 * ILL).sum().to_dict("records")
    forged = plain(found.certificate) | {"threshold": float(step)}
    assert "miscounted" in verify(forged, data=FILE, **SCORES).check("errors").detail
    report = verify(forged | {"counts": {metric: counts}}, data=FILE, **SCORES)
    assert report.check("errors").status == "holds" and "tighter" in report.check("bounds").detail


def test_a_threshold_depends_only_on_the_order_of_the_scores():
    asked = {**SCORES, "require": ["accuracy>=0.85", "recall>=0.6"], "metric": "precision"}
    first, second = audit(FRAME, **asked), audit(FRAME.assign(score=FRAME.score * 64 - 9), **asked)
    assert second.threshold == first.threshold * 64 - 9 and first.bound == second.bound > F(1, 2)


def test_a_threshold_is_shown_with_what_it_costs():
    found = audit(FILE, **SCORES, require="recall>=0.8", by="site")
    alarms = (FRAME.score[~ILL] >= found.threshold).sum()
    assert f"false alarm on {alarms:,} of {(~ILL).sum():,} negatives" in " ".join(
        str(found).split()
    )


def test_no_threshold_is_no_pass(oipac, tmp_path):
    options = ("--label", "ill", "--scores", "score", "--require", "recall>=0.999")
    finished = oipac("audit", FILE, *options, "--json", "-o", tmp_path / "none.json")
    assert (finished.code, json.loads(finished.out)["threshold"]) == (3, None)
    assert oipac("verify", tmp_path / "none.json", "--data", FILE, *options).code == 3


def test_everything_shown_is_at_the_auditors_delta():
    loose = audit(FILE, **SCORES, require="recall>=0.9", delta=0.5)
    assert "for this threshold" in verify(loose, data=FILE, **SCORES).check("recall").detail
    assert verify(loose, data=FILE, **SCORES, delta=0.5)
    for asked in ({}, {"metric": "recall"}):
        loose, strict = (audit(FILE, **NEW, **asked, delta=d) for d in (0.5, 0.05))
        for shown in (verify(loose, data=FILE, **NEW), explain(loose, data=FILE, **NEW)):
            words = " ".join(str(shown).split())
            assert strict.statements[0].sentence in words
            assert loose.statements[0].sentence not in words


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("metric", "recall", "fpr"),
        ("require", "recall ≥ 50%", "recall>=0.6"),
        ("by", "SITE", "ill"),
        ("compare", "4,3", "old,new"),
        ("scores", None, "score"),
    ],
)
def test_the_question_can_be_pinned(name, right, wrong):
    found = audit(FILE, label="ill", require="recall>=0.5", by="site", compare="new,old")
    assert (
        right is None
        or verify(found, data=FILE, **{name: right}).check(f"pin.{name}").status == "note"
    )
    refusal = verify(found, data=FILE, **{name: wrong}).check(f"pin.{name}")
    assert refusal.status == "refuted" and "you asked for" in refusal.detail


def test_a_candidate_cannot_be_hidden():
    table = {"y": [0, 1, 1], "a": [0, 1, 1], "b": [1, 0, 1], "c": [1, 1, 0]}
    found = audit(table, label="y", compare="a,b")
    assert "--compare" in verify(found, data=table).check("tried").detail
    assert verify(found, data=table, compare="a,b")
    assert verify(audit(table, label="y", tried=3, compare="a,b"), data=table)


def test_a_candidate_cannot_be_hidden_as_the_groups():
    table = {"y": [0, 1, 1], "a": [0, 1, 1], "b": [1, 0, 1], "c": [1, 1, 0]}
    found = audit(table, label="y", by="b")
    assert "hide a candidate" in verify(found, data=table).check("by").detail
    assert verify(found, data=table, by="b")


def test_a_table_saved_another_way_verifies():
    frame = FRAME[["ill", "site", "old", "new"]]
    found = audit(frame, label="ill", by="site", compare="old,new")
    other = frame.assign(site=frame.site.str.upper()).rename(columns=str.upper).iloc[:, ::-1]
    assert verify(found, data=other)


@pytest.mark.parametrize(
    ("change", "name", "reason"),
    [
        ({"bounds": {"recall gap": ["0", "1/10"]}}, "bounds", "tighter than"),
        ({"bounds": {"recall in coast": ["1/2", "1"]}}, "bounds", "tighter than"),
        ({"bounds": {"fpr": ["0", "1"]}}, "bounds", "does not ask for"),
        ({"tried": 2}, "bounds", "tighter than"),
        ({"risk_bound": "1"}, "input", "would not share δ"),
        ({"counts": {}}, "input", "one count for each metric"),
        ({"counts": {"recall": [{"rows": 999, "misses": 0}] * 3}}, "input", "more rows than"),
        ({"counts": {"recall": [{"rows": 1, "misses": 2}] * 3}}, "input", "between 0 and"),
        ({"required": {"fpr": "1"}}, "input", "all that are required"),
        ({"required": {"accuracy": "0"}, "claimed_accuracy": "0"}, "input", "both claimed"),
        ({"threshold": 0.5}, "input", "goes with a column of scores"),
        ({"compare": ["new", "old"]}, "input", "two different columns"),
    ],
)
def test_forged_groups_are_not_verified(change, name, reason):
    document = plain(audit(FILE, **NEW, metric="recall", by="site").certificate)
    check = verify(document | change, data=FILE, **NEW).check(name)
    assert check.status in ("refuted", "malformed") and reason in check.detail


@pytest.mark.parametrize(
    ("asked", "change", "reason"),
    [
        (NEW, {"risk_bound": None}, "three risk bounds"),
        (SCORES | {"require": "fpr<=0.5"}, {"threshold": float("nan")}, "finite number"),
        (SCORES | {"require": "fpr<=0.5"}, {"required": {}}, "required to achieve"),
        (SCORES | {"require": "fpr<=0.5"}, {"selected": "new"}, "has no candidates"),
    ],
)
def test_fields_must_fit_the_question(asked, change, reason):
    assert reason in verify(plain(audit(FILE, **asked).certificate) | change).check("input").detail


def test_a_version_1_record_bounds_accuracy_alone():
    stored = json.loads((FILE.parents[1] / "tests/stored/selection.json").read_text())
    report = verify(stored | {"metrics": ["accuracy", "recall"]})
    assert "can only bound accuracy" in report.check("input").detail


@pytest.mark.parametrize(
    ("data", "asked", "reason"),
    [
        (FILE, {"ignore": ["site"]}, "probabilities or scores in 'score'.*`scores`"),
        ({"ill": [0, 1] * 6000, "p": np.linspace(0, 1, 12000)}, {}, "scores in 'p'"),
        (FILE, {"scores": "score"}, "must achieve"),
        (FILE, {"scores": "score", "compare": "old,new"}, "takes the place of"),
        (FILE, {"require": "recall<=0.9"}, "only fpr takes"),
        (FILE, {"require": "recall=0.9"}, "write it as"),
        (FILE, {"require": "accuracy>=0.5", "claimed_accuracy": 0.9}, "required twice"),
        (FILE, {"metric": "f1"}, "is unknown"),
        (FILE, {"compare": "new"}, "takes two"),
        (FILE, {"compare": "old,new", "metric": "precision"}, "cannot be paired"),
        (FILE, {"features": ["new"], "by": "site", "rows": "1"}, "at least two groups"),
        ({"ill": [0, 1] * 600, "a": [0, 1] * 600, "g": range(1200)}, {"by": "g"}, "limit of 1,000"),
        ({"ill": [1, 2, 3], "a": [1, 2, 3]}, {"metric": "recall"}, "`positive`"),
    ],
)
def test_bad_questions_name_their_cure(data, asked, reason):
    with pytest.raises(InputError, match=f"(?s){reason}"):
        audit(data, label="ill", **asked)


def test_fitted_models_and_searches():
    X, y = FRAME[["score"]], FRAME.ill
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2).fit(X[:500], y[:500])
    held = X[500:], y[500:]
    found = audit(held, models=search, by=FRAME.site[500:])
    assert found.errors == (search.predict(held[0]) != held[1]).sum()
    assert found.certificate.tried == 1 and verify(found, data=found.data)
    pair = {"fitted": search, "never": lambda X: ["no"] * len(X)}
    assert audit(held, models=pair, compare="never,fitted").better == "fitted"
    for method, positive, name, scores in (
        (True, "yes", "predict_proba[:, 1]", search.predict_proba(held[0])[:, 1]),
        (True, "no", "predict_proba[:, 0]", search.predict_proba(held[0])[:, 0]),
        ("decision_function", "no", "-decision_function", -search.decision_function(held[0])),
    ):
        cut = audit(held, models=search, scores=method, positive=positive, require="recall>=0.8")
        assert verify(cut, data=cut.data, positive=positive)
        assert f"at a threshold on {name!r}" in cut.question.describe()
        assert (scores[held[1] == positive] >= cut.threshold).mean() > 0.8
        assert (scores[held[1] != positive] >= cut.threshold).mean() < 0.2


def test_labels_and_groups_may_be_frames_of_one_column():
    X = np.column_stack([CALLED, FRAME.site == "coast"])
    asked = {"models": lambda X: np.where(X[:, 0], "yes", "no")}
    found = audit((X, FRAME[["ill"]]), by=pd.DataFrame(X[:, 1]), **asked)
    assert found.to_json() == audit((X, FRAME.ill), by=np.int64(2), **asked).to_json()
    assert found.errors == (CALLED != ILL).sum()


@pytest.mark.parametrize("twins", [("1.1", "1.10"), ("a", "A")])
def test_a_group_is_not_hidden_in_one_of_a_like_code(twins):
    groups = np.repeat([*twins, "2", "3"], [970, 30, 500, 500])
    table = {"y": [1] * 2000, "model": (groups != twins[1]) * 1, "site": groups}
    with pytest.raises(InputError, match=r"could be one class or two; [^\n]*$"):
        audit(table, label="y", by="site", require="accuracy>=0.9")


@pytest.mark.parametrize("score", ["0.3", "0.7", "3e9"])
def test_a_threshold_on_32_bit_scores_holds_at_either_width(score):
    table = {"y": [0, 1] * 50, "s": np.float32([0, score] * 50)}
    forms = [float(score), np.float32(score), float(np.float32(score))]
    low = audit(table, label="y", scores="s", require="recall>=0.8")
    assert all(form >= low.threshold for form in forms) and verify(low, data=table)
    high = audit(table | {"y": [1, 0] * 50}, label="y", scores="s", require="fpr<=0.1")
    assert all(form < high.threshold for form in forms)


def test_a_rejection_is_not_listed_among_what_holds_at_once():
    together, apart = str(audit(FRAME, **NEW, require="recall>=0.9")).split("by a separate test:")
    assert "holds" in together and "is rejected" not in together
    assert "is rejected" in apart


@pytest.mark.parametrize(
    ("data", "asked", "reason"),
    [
        (FILE, {}, "as a pair"),
        (([[1]], [1]), {"by": "age"}, "no column 'age'"),
        (([[1]], [1]), {"scores": "s"}, "is True or one of"),
        (([[1]], [1]), {"scores": True}, "not a fitted classifier"),
        (([[1]], [1]), {"scores": True, "models": [len, len]}, "one model's scores"),
        (([[1]], [1]), {"models": {"label": np.ravel}}, "may not be named"),
    ],
)
def test_bad_models_are_refused(data, asked, reason):
    with pytest.raises(InputError, match=reason):
        audit(data, **{"models": np.ravel} | asked)
