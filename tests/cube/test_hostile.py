"""Certificates built to get past the schema, or to exhaust the verifier."""

import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

from oipac_verify import certify, verify
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import Weights
from oipac_verify.report.render.terminal import report_text
from tests.cube.documents import example, failures


def refusal(document, **options):
    report = verify(document, **options)
    assert report.verdict == "malformed"
    return report.checks[0].detail


def one_pattern(n, **claims):
    envelope = {"format": "oipac-certificate", "version": 1, "kind": "cube"}
    return envelope | {"trace": ["-" * n], "vc_dimension": 0} | claims


@pytest.mark.parametrize("entry", [0.5, Fraction(1, 2), True, np.int64(0), "0", None])
def test_an_array_of_objects_holds_only_integers(entry):
    numerators = np.array([[entry], [1]], dtype=object)
    document = one_pattern(1, weights={"denominator": 1, "numerators": numerators})
    assert "Expected `int`" in refusal(document)


def test_a_mask_hides_nothing():
    document = example()
    stated = np.array(document["orientation"]["outdegrees"])
    stated[3] = 99
    document["orientation"]["outdegrees"] = np.ma.masked_equal(stated, 99)
    assert failures(verify(document)) == ["orientation.outdegrees"]


def test_a_ready_made_section_meets_the_schema_too():
    assert "denominator" in refusal(one_pattern(1, weights=Weights(0, np.zeros((2, 1), int))))
    cut = {"vertices": [0, 1], "edges": 1, "refutes": Bound("0", "-1")}
    assert "matching regex" in refusal(one_pattern(1, cuts=[cut]))


def test_objects_that_are_no_certificate():
    cyclic = {}
    cyclic["trace"] = [cyclic]
    assert "nested past the limit" in refusal(cyclic)
    for value in (None, [], 7, {"format": np.arange(3)}):
        assert "not a certificate" in refusal(value)


def test_points_may_be_integers_that_a_float_holds_exactly():
    document = example(hypotheses="thresholds", points=2)
    document["source"]["points"] = [[0], [2**53]]
    assert verify(document)
    for point, reason in (
        (2**53 + 1, "got `int`"),
        (True, "got `bool`"),
        (np.inf, "finite float64"),
    ):
        document["source"]["points"] = [[0], [point]]
        assert reason in refusal(document)


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (3, "a list of lists"),
        (np.zeros((2, 1, 1)), "a list of lists"),
        ([[0.0], 1.0], "got `list`"),
        (np.zeros((2, 1), np.float32), "finite float64"),
    ],
)
def test_what_is_no_array_of_points(points, reason):
    document = example(hypotheses="thresholds", points=2)
    document["source"]["points"] = points
    assert reason in refusal(document)


def test_the_longest_numbers_can_be_multiplied_and_shown():
    one = 10**19999 + 1
    rule = {"denominator": one, "bound": {"a_squared": "0", "b": "0"}}
    rule["numerators"] = [[0, 0], [one, 1], [0, one], [one, one - 1]]
    assert failures(verify(one_pattern(2, rule=rule))) == ["rule.bound"]


def test_a_report_with_very_long_integers_can_be_printed():
    document = example() | {"vc_dimension": 10**5000}
    document["cuts"][0]["refutes"]["b"] = "9" * 5000
    report = verify(document)
    assert failures(report) == ["vc_dimension", "cut[0].refutes"]
    for text in (report_text(report), json.dumps(report.to_json())):
        assert "1" + "0" * 5000 in text


def test_work_out_of_all_proportion_to_the_file_is_refused():
    def weights(n):
        return {"denominator": 10**19000, "numerators": np.zeros((2**n, n), np.uint8)}

    assert "bits in all" in refusal(one_pattern(17, weights=weights(17)))
    assert "128 bits" in refusal(one_pattern(9, weights=weights(9)), engine="z3")
    rule = weights(9) | {"denominator": 1, "bound": {"a_squared": "0", "b": f"1/{2**128}"}}
    assert "128 bits" in refusal(one_pattern(9, rule=rule), engine="z3")
    cut = {"vertices": [0], "edges": 0, "refutes": {"a_squared": "9" * 9999, "b": "9" * 9999}}
    assert "200,000 digits" in refusal(one_pattern(1, cuts=[cut] * 11))
    document = example()
    document["source"]["points"] = np.zeros((4, 100_001))
    assert "100,000 features" in refusal(document)
    cut = {"vertices": np.array([0, 1, 1] * 10**5, np.uint8), "edges": 1}
    assert "repeats the vertex 1" in refusal(one_pattern(1, cuts=[cut]))


def test_nothing_is_said_of_algorithm_1_without_an_orientation():
    document = example(data=([1, 2], [0, 1]), hypotheses="thresholds")
    document["orientation"] |= {"outgoing": [0] * 4, "outdegrees": [0] * 4}
    report = verify(document)
    assert failures(report) == ["orientation.edges"]
    assert report.check("12").status == report.check("leave_one_out").status == "note"
    assert not {"least", "orientation.own"} & {check.name for check in report.checks}


def test_threads_can_verify_side_by_side():
    certificates = [certify(hypotheses="intervals", points=1 + i % 4) for i in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(verify, certificates))
