"""A maker who has seen the labels tries each free choice, and none gives a flattering pass."""

from fractions import Fraction

import numpy as np
import pytest

from oipac_verify import audit, certify, fit, predict, samples, verify
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.learner.pac import runs
from oipac_verify.specification.arrangement import Arrangement
from oipac_verify.specification.split import shuffle
from tests.cube.documents import failures, plain

ROWS = 120
TARGETS = range(5, 100, 5)


def coins(seed):
    return np.random.default_rng(seed).integers(2, size=ROWS)


def noise(columns):
    return {"y": coins(0), **{f"c{j}": coins(j) for j in range(1, columns + 1)}}


def test_a_pinned_pair_does_not_pay_for_a_third_candidate():
    table = noise(200)
    lucky = audit(table, label="y").selected
    asked = {"label": "y", "compare": "c1,c2", "require": "accuracy>=0.501"}
    found = audit(table, **asked, features=["c1", "c2", lucky])
    assert found.claim.status == "holds"  # It is false, since every candidate is a coin.
    report = verify(found, data=table, **asked)
    assert failures(report) == ["tried"] and "--features" in report.check("tried").detail


def test_a_column_of_ranks_is_no_free_score():
    ranks = {f"r{j}": np.random.default_rng(j).permutation(ROWS) for j in range(20)}
    table = noise(1) | ranks
    found = audit(table, label="y", scores="r7", require="recall>=0.5", tried=2)
    report = verify(found, data=table)
    assert found and failures(report) == ["identifiers"]
    assert "--scores" in report.check("identifiers").detail
    assert verify(found, data=table, scores="r7")


@pytest.mark.parametrize("pin", [{"require": "recall>=0.9"}, {"metric": "recall"}])
def test_a_threshold_does_not_answer_a_question_about_a_model(pin):
    table = noise(1)
    assert audit(table, label="y", require="recall>=0.9").exit_code == 1
    always_yes = audit(table, label="y", scores="c1", require="recall>=0.9")
    report = verify(always_yes, data=table, **pin)
    assert always_yes and failures(report) == ["scores"]
    assert "its own classifier" in report.check("scores").detail
    assert verify(always_yes, data=table, **pin, scores="c1")


def test_a_threshold_answers_if_no_column_could_hold_predictions():
    table = {"y": coins(0), "s": np.random.default_rng(1).random(ROWS)}
    found = audit(table, label="y", scores="s", require="recall>=0.9")
    assert verify(found, data=table, require="recall>=0.9").check("recall").status == "holds"
    assert failures(verify(found, data=table, ignore=["s"])) == ["scores"]
    assert "scores" in failures(verify(found, data=table | {"a": coins(1)}, metric="recall"))


@pytest.mark.parametrize("words", [("no", "yes"), ("False", "True")])
def test_a_threshold_cannot_hide_the_model_by_calling_it_the_groups(words):
    table = {"y": np.where(coins(0), "yes", "no"), "s": np.random.default_rng(1).random(ROWS)}
    asked = {"label": "y", "require": "recall>=0.7"}
    hidden, honest = (table | {"c": np.take(pair, coins(1))} for pair in (words, ("p", "q")))
    found = audit(hidden, **asked, scores="s", by="c")
    assert found and failures(verify(found, data=hidden, **asked)) == ["by"]
    assert verify(found, data=hidden, **asked, scores="s")
    assert verify(audit(honest, **asked, scores="s", by="c"), data=honest, **asked)


def stated_floor(report, metric):
    return Fraction(report.check("delta").values["bounds"][metric][0])


def test_a_search_over_targets_flatters_no_figure_that_is_stated_without_a_condition():
    # The scores of the positive rows are uniform, so a threshold's true recall is 1 less itself.
    rng, passed = np.random.default_rng(0), []
    for _ in range(12):
        table = {"y": [0] + [1] * 300, "s": rng.random(301)}
        audits = (audit(table, label="y", scores="s", require=f"recall>={t}%") for t in TARGETS)
        found = max(audits, key=lambda a: a.threshold + a.bound)
        report = verify(found, data=table)
        assert report and stated_floor(report, "recall") <= 1 - found.threshold
        for name in ("recall", "bounds"):
            check = report.check(name)
            assert check.status == "note" and check.detail.startswith("only if the maker fixed")
        passed.append(found.bound > 1 - found.threshold)
    assert any(passed) and "only if the maker fixed" in str(report)
    assert "required" not in report.facts["question"]
    pinned = verify(found, data=table, require=f"recall>={found.bound}")
    assert stated_floor(pinned, "recall") == found.bound and "only if" not in str(pinned)


def test_the_figure_at_a_threshold_pays_for_the_columns_that_could_have_been_the_scores():
    rng = np.random.default_rng(0)
    table = {"y": coins(0), **{f"s{j}": rng.random(ROWS) for j in range(50)}}
    asked = {"label": "y", "scores": "s7", "require": "recall>=0.8"}
    found = audit(table, **asked)
    open_, pinned = verify(found, data=table), verify(found, data=table, scores="s7")
    assert open_ and stated_floor(open_, "recall") < stated_floor(pinned, "recall")
    assert "no more than 50 scores" in str(open_)
    assert "tried" in failures(verify(found, data=table, require="recall>=0.8"))


def test_a_plan_at_a_larger_delta_than_the_auditors_is_undecided():
    plan = samples(claimed_accuracy="95%", expected="96%", delta=0.5)
    assert verify(plan) and verify(plan, delta=0.5)
    report = verify(plan, delta=0.05)
    assert failures(report) == ["delta"] and "more than your" in report.check("delta").detail


def test_the_column_of_groups_cannot_be_picked_for_its_gap():
    table = {name: np.where(cells, "p", "q") for name, cells in noise(60).items()}
    table |= {"y": coins(0), "a": coins(99)}
    groupings = [f"c{j}" for j in range(1, 61)]
    asked = {"label": "y", "features": ["a"], "delta": 0.5}
    audits = (audit(table, **asked, by=name, tried=1) for name in groupings)
    found = next(a for a in audits if any(s.form == "gap" and s.low > 0 for s in a.statements))
    for pins in ({"features": "a"}, {"ignore": groupings}, {"features": "a", "ignore": "c60"}):
        report = verify(found, data=table, delta=0.5, **pins)
        assert failures(report) == ["by"] and "largest gap" not in str(report)
        assert "say it with --by" in report.check("by").detail
        assert verify(found, data=table, by=found.certificate.table.by, **pins)


def test_the_only_column_that_could_hold_groups_needs_no_pin():
    table = noise(1) | {"site": np.where(coins(2), "p", "q"), "note": coins(3)}
    assert verify(audit(table, label="y", by="site", ignore=["note"]), data=table, ignore=["note"])


def test_an_audit_says_that_its_label_was_the_makers_choice():
    table = noise(1) | {"copy": coins(1)}
    found = audit(table, label="c1", claimed_accuracy=0.9)
    assert "'c1' holds the true labels" in str(verify(found, data=table))
    assert failures(verify(found, data=table, label="y")) == ["table.label"]


@pytest.mark.parametrize(
    "make",
    [
        audit,
        lambda data, **options: fit(data, bags=2, **options),
        lambda data, **options: certify(data, hypotheses="stumps", **options),
        lambda data, **options: certify(data, hypotheses="stumps", rows="1-5", **options),
    ],
    ids=["audit", "run", "local", "cube"],
)
def test_the_label_is_the_y_of_a_pair_and_no_ignored_column(make):
    pair = np.column_stack([coins(1), coins(1)]), coins(0)
    easy = make(pair, label=1)  # The second column predicts the first, and nothing predicts y.
    report = verify(easy, data=pair)
    assert report.verdict == "refuted" and failures(report) == ["table.label"]
    assert "you asked for label 'column 3'" in report.check("table.label").detail
    assert verify(easy, data=pair, label=1).check("table.label").status == "note"

    table = noise(1) | {"copy": coins(1)}
    report = verify(make(table, label="copy"), data=table, ignore=["copy"])
    assert not report and "you ignore 'copy'" in report.check("table.label").detail


@pytest.mark.parametrize(
    "make",
    [
        lambda data, **options: fit(data, bags=2, **options),
        lambda data, **options: certify(data, hypotheses="stumps", **options),
        lambda data, **options: certify(data, hypotheses="stumps", rows="1-5", **options),
    ],
    ids=["run", "local", "cube"],
)
def test_a_report_describes_the_auditors_table_and_not_the_records(make):
    table = noise(2)
    document = plain(make(table, label="y", features=["c1"]).certificate)
    record = document.get("source", document)["table"]
    # The record hides the label behind its position, and calls a column an identifier.
    record |= {"columns": ["column 1", "c1", "C2"], "label": "column 1", "identifiers": ["C2"]}
    report = verify(document, data=table)
    assert report and "column 1" not in str(report.facts) and "C2" not in str(report.facts)


def test_a_run_says_that_it_lists_the_columns_in_another_order():
    table = noise(2)
    run = fit(dict(reversed(table.items())), label="y", bags=2)
    assert "lists the columns 'c2', 'c1', 'y'" in str(verify(run, data=table))


def test_predict_takes_nameless_columns_from_the_places_that_were_verified():
    rng = np.random.default_rng(0)
    points = rng.random((ROWS, 2))
    labels = points[:, 0] > 0.5
    document = plain(fit((points[:, ::-1], labels), bags=2).certificate)
    record = document["table"]
    record["features"] = record["columns"][:2] = ["column 2", "column 1"]
    assert (
        predict(runs.RunCertificate.from_document(document), points).labels != labels
    ).sum() > 30
    report = verify(document, data=(points, labels))
    assert failures(report) == ["order"] and "other places" in report.check("order").detail


@pytest.mark.parametrize("pins", [{}, {"ignore": ["c2"]}])
def test_a_run_of_version_1_cannot_learn_from_row_numbers(monkeypatch, pins):
    table = noise(2) | {"y": np.sort(coins(0)), "id": np.arange(ROWS)}
    released = read_sample(table, Selection(label="y", **pins))
    monkeypatch.setattr(runs, "read_sample", lambda *_, **__: released)
    order = Arrangement(b"", rows=shuffle(ROWS, 7), ties=1, repeats=0)
    monkeypatch.setattr(runs, "arrange", lambda *_: order)
    run = fit(table, rule="gibbs", seed=7).certificate
    assert run.validation_errors < 3
    report = verify(run, data=table, seed=7, **pins)
    assert failures(report) == ["identifiers"] and report.check("risk").status == "note"


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
def test_a_run_cannot_learn_from_a_saved_index_that_skips_numbers(name):
    table = {name: np.arange(ROWS) ** 2, "c1": coins(1), "y": np.sort(coins(0))}
    run = fit(table, features=[1, 2])
    assert run.validation_errors < 3  # The labels are coins, but the table is sorted by them.
    report = verify(run, data=table)
    assert failures(report) == ["identifiers"] and report.check("risk").status == "note"
    assert verify(run, data=table, features=[1, 2])


def test_leaving_out_a_saved_index_is_not_charged_as_a_choice():
    table = {"Unnamed: 0": np.arange(ROWS) ** 2, **noise(2)}
    plain_run, run = fit(noise(2), label="y"), fit(table, label="y", ignore=[1])
    assert verify(run, data=table).check("risk") == verify(plain_run, data=noise(2)).check("risk")
    assert verify(audit(table, label="y", ignore=[1]), data=table)


def test_the_auditors_seed_does_not_pay_for_another_order_of_columns():
    table = {"a": np.arange(12) ** 2, "b": coins(1)[:12], "y": coins(0)[:12]}
    swapped = {name: table[name] for name in "bay"}
    run = fit(swapped, rule="cube", seed=7)
    assert verify(run, data=swapped, seed=7).check("risk").status == "holds"
    risk = verify(run, data=table, seed=7).check("risk")
    assert risk.status == "note" and "no bound is established" in risk.detail
