"""Each built-in trace against its literal definition, decided one labeling at a time."""

from fractions import Fraction
from itertools import combinations, groupby, product

import numpy as np
import pytest
import z3
from hypothesis import example, given, settings
from hypothesis import strategies as st

from oipac_verify.classes import generic_points, trace_of, vc_bound
from oipac_verify.classes.rectangles import _by_listing, _by_sweep
from oipac_verify.errors import LimitError


def points_in(dimensions, most=6, values=(-1.5, -0.0, 0.0, 0.1, 0.2, 0.3, 2.0)):
    def rows(k):
        return st.lists(st.tuples(*[st.sampled_from(values)] * k), min_size=1, max_size=most)

    return st.sampled_from(dimensions).flatmap(rows)


def split(points, signs):
    return [[p for p, sign in zip(points, signs, strict=True) if sign == s] for s in (True, False)]


def by_threshold(points, signs):
    inside, outside = split(points, signs)
    return all(p > q for p in inside for q in outside)


def by_intervals(points, signs, most):
    inside, outside = split(points, signs)
    ordered = [sign for _, sign in sorted(zip(points, signs, strict=True))]
    return not set(inside) & set(outside) and sum(sign for sign, _ in groupby(ordered)) <= most


def by_stump(points, signs):
    axes = product(range(len(points[0])), (1, -1))
    return any(by_threshold([way * p[j] for p in points], signs) for j, way in axes)


def by_box(points, signs):
    inside, outside = split(points, signs)
    sides = [(min(x), max(x)) for x in zip(*inside, strict=True)]
    held = (all(a <= x <= b for x, (a, b) in zip(q, sides, strict=True)) for q in outside)
    return not inside or not any(held)


def by_halfplane(points, signs):
    a, b, c = z3.Reals("a b c")
    solver = z3.SolverFor("QF_LRA")
    for point, sign in zip(points, signs, strict=True):
        x, y = (z3.RealVal(str(Fraction(str(value)))) for value in point)
        solver.add((a * x + b * y >= c) == sign)
    return solver.check() == z3.sat


def agrees(name, points, realizes):
    by_vertex = (signs[::-1] for signs in product((False, True), repeat=len(points)))
    expected = [list(signs) for signs in by_vertex if realizes(points, signs)]
    return trace_of(name, points).tolist() == expected


def shatters(trace, size):
    subsets = combinations(range(trace.shape[1]), size)
    return any(len(np.unique(trace[:, subset], axis=0)) == 2**size for subset in subsets)


@given(points_in([1]))
def test_thresholds(points):
    assert agrees("thresholds", points, by_threshold)


@given(points_in([1], 8), st.integers(1, 5))
def test_unions_of_intervals(points, most):
    assert agrees(f"intervals:{most}", points, lambda p, signs: by_intervals(p, signs, most))


@given(points_in([1, 2, 4]))
def test_stumps(points):
    assert agrees("stumps", points, by_stump)


@given(points_in([1, 2, 3, 5], 7))
def test_rectangles(points):
    assert agrees("rectangles", points, by_box)


def test_both_ways_to_rectangles_agree():
    points = np.random.default_rng(0).integers(0, 6, (13, 4)).astype(float)
    assert set(map(bytes, _by_sweep(points))) == set(map(bytes, _by_listing(points)))


@settings(max_examples=30)
@given(points_in([2], 6, (0.1, 0.2, 0.3, -0.0, 0.0)) | points_in([2], 5, (1e300, 5e-324, -7.0, 0)))
@example([(0.1, 0.3), (0.2, 0.6), (0.3, 0.9), (0.2, 0.6), (0.4, 1.2)])
@example([(0, 0), (0, 1), (0, 2), (1, 1), (2, 0), (1, 0)])
def test_halfplanes(points):
    assert agrees("halfplanes", points, by_halfplane)


def test_halfplanes_see_the_decimals_that_were_written():
    assert len(trace_of("halfplanes", [(0.1, 0.3), (0.2, 0.6), (0.3, 0.9)])) == 6
    assert len(trace_of("halfplanes", [(0.1, 0.3), (0.2, 0.6), (0.3, 0.900000000000001)])) == 8


def test_a_finite_class_is_exactly_its_columns():
    assert trace_of("finite", [[1, 1, -1], [-1, -1, 1]]).tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("name", "size"),
    [("thresholds", 71), ("intervals", 70 * 71 // 2 + 1), ("halfplanes", 70 * 69 + 2)],
)
def test_long_traces_have_their_known_size_and_the_order_of_vertices(name, size):
    trace = trace_of(name, generic_points(name, 70))
    vertices = [sum(1 << int(p) for p in np.flatnonzero(row)) for row in trace]
    assert len(trace) == size
    assert vertices == sorted(set(vertices))


@pytest.mark.parametrize(
    "name", ["thresholds", "intervals", "intervals:2", "stumps", "rectangles", "halfplanes"]
)
def test_generic_points_reach_the_vc_bound_and_no_more(name):
    points = generic_points(name, 9)
    trace, bound = trace_of(name, points), vc_bound(name, points.shape[1])
    assert shatters(trace, bound)
    assert not shatters(trace, bound + 1)


@given(points_in([1, 2, 3, 7], 7), st.sampled_from(["stumps", "rectangles", "finite"]))
def test_nothing_larger_than_the_vc_bound_is_shattered(points, name):
    matrix = np.array(points) > 0 if name == "finite" else np.array(points)
    assert not shatters(trace_of(name, matrix), vc_bound(name, matrix.shape[1]) + 1)


@pytest.mark.parametrize(
    ("name", "n"),
    [
        ("thresholds", 20_000),
        ("intervals:999999999", 10_000),
        ("stumps", 10_000),
        ("rectangles", 1000),
        ("halfplanes", 1000),
    ],
)
def test_a_trace_past_the_limit_is_refused(name, n):
    with pytest.raises(LimitError, match=f"on {n:,} points is past the limit"):
        trace_of(name, generic_points(name, n))
