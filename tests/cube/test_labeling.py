"""A count of leave-one-out errors is a result only if its maker had no way to choose it."""

import random
from fractions import Fraction
from itertools import pairwise, permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from oipac_verify import certify, verify
from oipac_verify.classes.geometry import Geometry
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.specification.orientation import canonical_orientation, orient_within
from tests.cube import definitions as literal
from tests.cube.documents import plain

X, Y = (
    np.array([[3, 9], [1, 4], [4, 1], [5, 5], [9, 2], [2, 6], [6, 8]]),
    np.array([1, 0] * 3 + [0]),
)


def labeled(document, data):
    report = verify(document, data=data, engine="sweep")
    assert report
    return report.check("leave_one_out")


@given(literal.traces(7))
def test_the_least_capacities_give_the_canonical_orientation(case):
    geometry = Geometry.of(np.array(case[0]), case[1])
    capacities = least_orientation(geometry)[0].bound.capacities(geometry.d, geometry.radius)
    expected = canonical_orientation(*case).outgoing
    assert np.array_equal(orient_within(geometry.distances, capacities), expected)


def test_an_orientation_picked_to_suit_the_labels_gives_no_result():
    """Reversing a path from the labeling to a vertex with room keeps the least bound."""
    result = certify((X, Y), hypotheses="stumps")
    document, v = plain(result), literal.vertex(result.leave_one_out.labels)
    assert labeled(document, (X, Y)).status == "holds"
    orientation, trace = document["orientation"], tuple(map(literal.vertex, result.trace))
    outgoing, paths = orientation["outgoing"], [[v]]
    for path in paths:
        end = path[-1]
        room = result.orientation.bound.floor(result.vc_dimension, literal.distance(trace, end))
        if end != v and outgoing[end].bit_count() < room:
            break
        paths += [[*path, end ^ 2**p] for p in literal.members(outgoing[end], 7)]
    for tail, head in pairwise(path):
        outgoing[tail] ^= tail ^ head
        outgoing[head] ^= tail ^ head
    orientation["outdegrees"] = [tails.bit_count() for tails in outgoing]
    document["leave_one_out"]["errors"] -= 1
    document["leave_one_out"]["predictions"] = literal.patterns([v ^ outgoing[v]], 7)[0]
    check = labeled(document, (X, Y))
    assert check.status == "note" and "not the canonical one" in check.detail
    assert "errors on these labels:" not in str(verify(document, data=(X, Y)))


@pytest.mark.parametrize(
    ("hypotheses", "columns"), [("stumps", 2), ("rectangles", 2), ("intervals", 1)]
)
def test_no_order_of_rows_or_columns_changes_the_count(hypotheses, columns):
    rng, counts = random.Random(0), set()
    for _ in range(8):
        rows = rng.sample(range(7), 7)
        data = X[rows][:, rng.sample(range(columns), columns)], Y[rows]
        check = labeled(certify(data, hypotheses=hypotheses), data)
        counts.add((check.status, check.values["errors"], check.values["mean_errors"]))
    assert len(counts) == 1 and counts.pop()[0] == "holds"


def test_equal_points_count_as_the_mean_over_their_orders():
    orders = [([1, 2, 2, 2, 3], [0, *middle, 0]) for middle in set(permutations([0, 0, 1]))]
    results = [certify(data, hypotheses="thresholds") for data in orders]
    counts = [result.leave_one_out.errors for result in results]
    assert len(set(counts)) > 1
    for data, result in zip(orders, results, strict=True):
        assert result.mean_errors == Fraction(sum(counts), 3)
        assert labeled(result, data).values["mean_errors"] == str(result.mean_errors)
        assert f"{result.mean_errors} on average" in " ".join(str(verify(result)).split())


@pytest.mark.parametrize(
    ("data", "options", "with_table", "reason"),
    [
        ((X, Y), {"hypotheses": "stumps", "b": 3}, True, "not shown to be least"),
        ((X[:, 0], Y), {"hypotheses": "intervals"}, False, "give it with --data"),
        (
            ([[1, 2], [2, 1]], [0, 1]),
            {"hypotheses": "stumps"},
            True,
            "order of the table's columns",
        ),
    ],
)
def test_a_count_that_could_be_chosen_is_a_note(data, options, with_table, reason):
    result = certify(data, **options)
    check = labeled(result, data if with_table else None)
    assert check.status == "note" and reason in check.detail
    assert (result.mean_errors is None) == with_table == ("not a result" in str(result))


def test_a_stored_count_is_a_note():
    stored = Path(__file__).parents[1] / "stored"
    check = labeled(stored / "cube-table.json", stored / "cube.csv")
    assert check.status == "note" and "certify again" in check.detail
