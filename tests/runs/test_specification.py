"""The edges of the definitions that the learner and the verifier share."""

from fractions import Fraction

import numpy as np
import pytest

from oipac_verify import InputError, fit
from oipac_verify.classes import resolve
from oipac_verify.formats.run import check_seed
from oipac_verify.specification import suffix
from oipac_verify.specification.gibbs import nearest_vote
from oipac_verify.specification.runs import check_run, denominator
from oipac_verify.verifier.run.scores import leave_one_out, suffix_scores
from tests.runs import literal


@pytest.mark.parametrize("seed", [-1, 2**64, True, 1.0, "1"])
def test_a_seed_is_an_integer_of_64_bits(seed):
    with pytest.raises(InputError, match="the seed is"):
        check_seed(seed)


@pytest.mark.parametrize(
    ("name", "rule", "last", "reason"),
    [
        ("stumps", "cube", 29, "cube rule's limit"),
        ("intervals", "gibbs", 49_151, "Gibbs rule's"),
        ("trees", "bagging", 2**21, "trees times rows"),
        ("intervals:64", "bagging", 2**20, "ends of intervals"),
        ("stumps", "bagging", 10**11 // 128, "bags times cells"),
    ],
)
def test_each_limit_is_exact(name, rule, last, reason):
    check_run(resolve(name), rule, last, 1)
    with pytest.raises(InputError, match=reason):
        check_run(resolve(name), rule, last + 1, 1)


@pytest.mark.parametrize(
    ("rule", "features", "reason"), [("erm", 1, "the rule is"), ("cube", 2, "exactly 1 feature")]
)
def test_an_impossible_run_is_refused(rule, features, reason):
    with pytest.raises(InputError, match=reason):
        check_run(resolve("thresholds"), rule, 9, features)


def test_the_denominators():
    assert [denominator("cube", k) for k in (0, 3)] == [1, 3 * 720]
    assert [denominator("gibbs", k) for k in (0, 3)] == [1, 3 * 2**15]


def test_the_lowest_bit_of_the_total_can_decide_a_vote():
    margin, total = 2_621_505_539, 2**32 + 5
    assert nearest_vote(np.array([margin]), total) == (2**16 * margin + total) // (2 * total)


def test_halfplanes_tell_apart_queries_of_the_same_ranks():
    points, labels = np.array([[0.0, 9], [9, 9], [0, 0]]), np.array([-1, 1, 1])
    queries, calls = np.array([[1.0, 8], [8, 1]]), []
    scores = suffix_scores(
        resolve("halfplanes"),
        "gibbs",
        points,
        labels,
        queries,
        lambda: calls.append(1),
    )
    expected = [literal.suffix_average("halfplanes", "gibbs", points, labels, x) for x in queries]
    assert [Fraction(score, 2**16) for score in scores.tolist()] == expected
    assert expected[0] != expected[1] and len(calls) == 2


def test_the_loss_where_the_best_hypothesis_errs_once():
    points, labels = np.arange(6.0)[:, None], np.array([1, -1, -1, 1, 1, 1])
    loss = literal.leave_one_out_loss("thresholds", "gibbs", points, labels)
    assert leave_one_out(resolve("thresholds"), "gibbs", points, labels) == (loss, 1)


def test_a_slow_class_says_how_long_it_will_take(monkeypatch, caplog):
    data = literal.sample("rectangles", 12, 0)
    fit(data, hypotheses="rectangles")
    assert not caplog.records
    monkeypatch.setattr(suffix, "_LONG_SECONDS", -1)
    fit(data, hypotheses="rectangles")
    assert "rows with rectangles will take up to about" in caplog.text
