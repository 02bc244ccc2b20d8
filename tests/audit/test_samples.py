import json
import math
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from oipac_verify import InputError, samples, verify
from oipac_verify.bounds.sizes import FINITE_LAWS
from oipac_verify.specification.guarantees import guarantee

LECTURE = {"hypotheses": 1000, "epsilon": "0.05", "delta": "0.01"}
inside = st.fractions(F(1, 100), F(99, 100), max_denominator=100)


def real(value):
    return mpmath.mpf(value.numerator) / value.denominator


def test_the_lectures_figures(oipac, tmp_path):
    path = tmp_path / "sizes.json"
    question = ("--hypotheses", 1000, "--epsilon", 0.05, "--delta", 0.01)
    printed = json.loads(oipac("samples", *question, "--json", "-o", path).out)
    assert [printed[k] for k in ("realizable", "realizable_exact", "agnostic")] == [231, 225, 9765]
    assert oipac("verify", path).code == 0
    assert "9,765" in oipac("samples", *question).out
    assert samples(hypotheses="1e6", epsilon=0.1)["realizable"] == 169
    assert samples(hypotheses="1e6", epsilon=0.1, delta=0.01)["realizable"] == 185


@given(st.integers(1, 10**6), inside, inside)
def test_sizes_follow_their_definitions(size, epsilon, delta):
    found = samples(hypotheses=size, epsilon=epsilon, delta=delta)
    m = found["realizable_exact"]
    assert size * (1 - epsilon) ** m <= delta < size * (1 - epsilon) ** (m - 1)
    assert found["realizable"] == math.ceil(math.log(size / delta) / epsilon)
    assert found["agnostic"] == math.ceil(2 * math.log(2 * size / delta) / epsilon**2)
    assert verify(found.certificate)


def test_ceilings_are_exact_where_floats_fail():
    assert samples(hypotheses=1, epsilon="0.9", delta="0.001")["realizable_exact"] == 3
    with mpmath.workdps(200):
        expected = int(mpmath.ceil(2 * mpmath.log(2**501 * 10**40) * 10**60))
    assert samples(hypotheses="2^500", epsilon="1e-30", delta="1e-40")["agnostic"] == expected


def test_what_is_within_the_limits_can_be_read_back():
    assert verify(
        samples(vc_dimension=10**18, epsilon="1e-300", delta="0." + "3" * 462).certificate
    )


def test_epsilon_and_delta_are_rounded_up():
    by_epsilon = samples(hypotheses=50, samples=4000, delta="0.01")
    by_delta = samples(hypotheses=50, samples=4000, epsilon="0.1")
    with mpmath.workdps(60):
        for answer, exact in (
            (by_epsilon["realizable"], mpmath.log(5000) / 4000),
            (by_epsilon["realizable_exact"], 1 - mpmath.root(real(F(1, 5000)), 4000)),
            (by_epsilon["agnostic"], mpmath.sqrt(2 * mpmath.log(10000) / 4000)),
            (by_delta["realizable"], 50 * mpmath.exp(-400)),
            (by_delta["realizable_exact"], 50 * real(F(9, 10)) ** 4000),
            (by_delta["agnostic"], 100 * mpmath.exp(-20)),
        ):
            assert 0 <= real(answer) / exact - 1 < 1e-11
    assert verify(by_epsilon.certificate)
    assert verify(by_delta.certificate)


def test_a_vacuous_answer_is_labelled(oipac):
    found = samples(hypotheses=1000, samples=12)
    assert found.vacuous == ["agnostic"]
    assert [check.name for check in verify(found.certificate).checks if check.vacuous] == [
        "agnostic"
    ]
    assert "1 VACUOUS" in oipac("samples", "--hypotheses", 1000, "--samples", 12).out


def test_a_vc_class_gets_the_papers_bound_and_the_improved_ones():
    found = samples(vc_dimension=3, best_risk=0, epsilon="0.1")
    assert found["paper"] == math.ceil(2e8 * (3 + math.log(48 * 20)) / 0.1)
    assert found["gibbs"] < found["direct"] < found["improved"] < found["paper"]
    assert found["bagging"] == math.ceil(190 * (3 + math.log(20)) / 0.1)
    assert found.best == found.to_json()["best"] == "bagging"
    assert verify(found.certificate)
    back = samples(vc_dimension=3, best_risk=0, samples=found["gibbs"])
    assert F("0.099") < back["gibbs"] <= F("0.1")
    assert "paper" in back.vacuous
    assert verify(samples(vc_dimension=3, samples=10**12, epsilon="0.1").certificate)


@pytest.mark.parametrize(("d", "n"), [(3, 10**6), (40, 10**7)])
def test_the_gibbs_law_takes_its_complexity_from_sauers_lemma(d, n):
    bound, share = guarantee("gibbs"), (d * math.log(math.e * (2 * n / 3) / d) + math.log(20)) / n
    found = samples(vc_dimension=d, best_risk="0.1", samples=n)
    assert found["gibbs"] == pytest.approx(
        bound.root * math.sqrt(share / 10) + bound.linear * share
    )
    report = verify(found.certificate)
    assert "2m/3d" in report.check("gibbs").detail and "at most 0.1" in report.assumptions[1]


def test_one_sample_may_be_the_least_and_two_may_not():
    document = samples(hypotheses=1, epsilon="0.9", delta="0.5").certificate.to_document()
    assert document["answers"]["realizable"] == "1"
    report = verify(document)
    assert report and not any(check.vacuous for check in report.checks)
    assert "not the least" in verify(document | {"answers": {"realizable": "2"}}).checks[0].detail


@pytest.mark.parametrize("open_at", [230, 231])
def test_a_comparison_that_balls_leave_open_is_undecided(monkeypatch, open_at):
    document = samples(**LECTURE).certificate.to_document()
    monkeypatch.setitem(
        FINITE_LAWS, "realizable", lambda _, m, *__: None if m == open_at else m > 230
    )
    assert verify(document).check("realizable").status == "undecided"


@pytest.mark.parametrize(
    ("question", "change", "name", "reason"),
    [
        (LECTURE, {"answers": {"realizable": "230"}}, "realizable", "too small"),
        (LECTURE, {"answers": {"realizable": "232"}}, "realizable", "not the least"),
        (LECTURE, {"answers": {"realizable_exact": "224"}}, "realizable_exact", "too small"),
        (LECTURE, {"answers": {"agnostic": "9764"}}, "agnostic", "too small"),
        (LECTURE, {"hypotheses": 2000}, "agnostic", "too small"),
        (LECTURE, {"epsilon": "1/21"}, "agnostic", "too small"),
        (LECTURE, {"delta": "1/10"}, "agnostic", "not the least"),
        ({"hypotheses": 9, "samples": 500}, {"samples": 499}, "agnostic", "epsilon is too small"),
        ({"hypotheses": 9, "samples": 5}, {"answers": {"agnostic": "0"}}, "agnostic", "too small"),
        ({"hypotheses": 9, "samples": 99, "epsilon": 0.5}, {"samples": 98}, "agnostic", "delta is"),
        (
            {"hypotheses": 9, "samples": 5, "epsilon": 0.5},
            {"answers": {"agnostic": "0"}},
            "agnostic",
            "too small",
        ),
        ({"vc_dimension": 2, "epsilon": 0.1}, {"vc_dimension": 3}, "direct", "too small"),
        ({"vc_dimension": 2, "epsilon": 0.1}, {"best_risk": "0"}, "paper", "not the least"),
    ],
)
def test_forgeries_are_refuted(question, change, name, reason):
    check = verify(samples(**question).certificate.to_document() | change).check(name)
    assert check.status == "refuted"
    assert reason in check.detail


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"answers": {}}, "claims nothing"),
        ({"answers": {"paper": "5"}}, "is not one of"),
        ({"answers": {"agnostic": "19531/2"}}, "whole number"),
        ({"answers": {"agnostic": 9765}}, "Expected `str`"),
        ({"hypotheses": 0}, "at least 1"),
        ({"hypotheses": None, "vc_dimension": 0, "best_risk": "0"}, "at least 1"),
        ({"hypotheses": True}, "got `bool`"),
        ({"delta": "1"}, "strictly between"),
        ({"epsilon": "0"}, "strictly between"),
        ({"samples": 7}, "give two of"),
        ({"vc_dimension": 1}, "not both"),
        ({"best_risk": "0"}, "goes with a VC dimension"),
    ],
)
def test_impossible_certificates_are_malformed(change, reason):
    report = verify(samples(**LECTURE).certificate.to_document() | change)
    assert report.verdict == "malformed"
    assert reason in report.check("input").detail


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--epsilon", 0.1], "hypotheses or the VC dimension"),
        (["--vc-dimension", 10**18 + 1, "--epsilon", 0.1], "past the limit"),
        (["--hypotheses", 5], "give two of"),
        (["--hypotheses", 5, "--epsilon", 1.5], "epsilon is 1.5"),
        (["--hypotheses", "9^9^9", "--epsilon", 0.1], "hypotheses is '9^9^9'"),
        (["--hypotheses", 5, "--epsilon", 0.1, "-o", "sizes.txt"], "ends in .json"),
    ],
)
def test_bad_questions_exit_2(oipac, arguments, reason):
    finished = oipac("samples", *arguments)
    assert (finished.code, finished.out) == (2, "")
    assert reason in finished.err


@pytest.mark.parametrize(
    ("asked", "allowed", "rate"),
    [
        ({"claimed_accuracy": "95%", "expected": "96%", "hypotheses": 9}, 0.05, 0.04),
        ({"require": "recall>=0.9", "expected": 0.95, "power": 0.9}, 0.1, 0.05),
        ({"require": "fpr<=0.01", "expected": 0, "delta": 0.01}, 0.01, 0),
    ],
)
def test_a_plan_is_the_least_number_of_rows_with_that_power(asked, allowed, rate):
    found = samples(**asked)
    sizes, level = (
        np.arange(1, found["audit"] + 1),
        asked.get("delta", 0.05) / asked.get("hypotheses", 1),
    )
    misses = binom.ppf(level, sizes, allowed) - 1
    enough = binom.cdf(misses, sizes, rate) >= asked.get("power", 0.8)
    assert enough[-1] and not enough[:-1].any()
    assert found and verify(found)
    forged = found.certificate.to_document() | {"answers": {"audit": str(found["audit"] - 1)}}
    assert "too small" in verify(forged).check("audit").detail


def test_a_plan_decides_an_exact_tie():
    assert samples(claimed_accuracy=0.5, expected=1, delta="1/32")["audit"] == 5


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"claimed_accuracy": 0.95}, "`expected`"),
        ({"require": "recall>=0.5,fpr<=0.5", "expected": 0.9}, "one target"),
        ({"claimed_accuracy": 0.95, "expected": 0.95}, "no better than"),
        ({"claimed_accuracy": 0.9, "expected": 0.95, "samples": 9}, "solves for the samples"),
        ({"require": "fpr<=1e-9", "expected": 0}, "more rows than the limit"),
        ({"require": "fpr<=0.1", "expected": 0, "hypotheses": "2^2000"}, "below the limit"),
    ],
)
def test_impossible_plans_are_refused(asked, reason):
    with pytest.raises(InputError, match=reason):
        samples(**asked)
