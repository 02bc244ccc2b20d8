"""Names of classes, users' own classes, and arguments that are refused."""

from types import SimpleNamespace

import numpy as np
import pytest

from oipac_verify.classes import (
    generic_points,
    is_builtin,
    reads_predictions,
    resolve,
    trace_of,
    vc_bound,
)
from oipac_verify.errors import InputError


def own(patterns, name="mine", **more):
    return SimpleNamespace(name=name, trace=lambda points: patterns, **more)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("threshold", "thresholds"),
        (" Half-Planes ", "halfplanes"),
        ("half_plane", "halfplanes"),
        ("decision stumps", "stumps"),
        ("axis-parallel rectangles", "rectangles"),
        ("boxes", "rectangles"),
        ("interval: 2", "intervals:2"),
        ("intervals:1", "intervals"),
    ],
)
def test_spellings(spelling, name):
    assert resolve(spelling).name == name
    assert resolve(resolve(spelling)) == resolve(name)


def test_only_finite_reads_predictions():
    classes = ["finite", resolve("finite"), "stumps", "unknown", own([[1]])]
    assert [reads_predictions(each) for each in classes] == [True, True, False, False, False]


@pytest.mark.parametrize("patterns", [[[1, 0], [0, 0], [1, 0]], [[1.0, -1.0], [-1.0, -1.0]]])
def test_an_own_trace_is_made_distinct_and_ordered(patterns):
    assert trace_of(own(patterns), [1, 2]).tolist() == [[False, False], [True, False]]
    assert not is_builtin(own(patterns))


def test_an_own_class_cannot_alter_the_points():
    points = np.array([[1.0], [2.0]])
    trace_of(SimpleNamespace(name="mine", trace=lambda x: x.fill(0) or [[1, 0]]), points)
    assert points.tolist() == [[1], [2]]


def test_the_vc_bound_of_an_own_class_is_optional():
    assert vc_bound(own([]), 3) is None
    assert vc_bound(own([], vc_bound=lambda k: k + 1), 3) == 4


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: resolve("circles"), "no class 'circles'; choose thresholds"),
        (lambda: resolve("intervals:0"), "no class 'intervals:0'"),
        (lambda: resolve("intervals:-2"), "no class 'intervals:-2'"),
        (lambda: resolve(None), "an object with a `name`"),
        (lambda: resolve(SimpleNamespace), "give an instance"),
        (lambda: resolve(own([[1]], name="Stump")), "names a built-in class"),
        (lambda: trace_of(own([[1, 0, 1]]), [1, 2]), r"its shape is \(1, 3\)"),
        (lambda: trace_of(own([[1, 0], [1]]), [1, 2]), "rows differ in length"),
        (lambda: trace_of(own(np.zeros((0, 2))), [1, 2]), r"its shape is \(0, 2\)"),
        (lambda: trace_of(own([[1, 0], [-1, 1]]), [1, 2]), "must hold True and False"),
        (lambda: trace_of(own([[0.5, 1]]), [1, 2]), "must hold True and False"),
        (lambda: trace_of(own([[1, 0]]), [0.0, -0.0]), "points 1 and 2, which are equal"),
        (lambda: trace_of("stumps", [1, np.nan]), "finite"),
        (lambda: trace_of("stumps", ["a"]), "real numbers"),
        (lambda: trace_of("stumps", []), "one row for each point"),
        (lambda: trace_of("stumps", [2**53, 2**53 + 1]), "past the 15 digits"),
        (lambda: trace_of("thresholds", [[1, 2]]), "exactly 1 feature, not 2"),
        (lambda: trace_of("intervals", [[1, 2]]), "exactly 1 feature, not 2"),
        (lambda: trace_of("halfplanes", [1, 2]), "exactly 2 features, not 1"),
        (lambda: trace_of("finite", [0.3, 1]), "takes predictions"),
        (lambda: vc_bound("thresholds", 2), "exactly 1 feature, not 2"),
        (lambda: vc_bound("stumps", 0), "at least one feature"),
        (lambda: vc_bound(own([], vc_bound=lambda k: 2.5), 1), "must be an integer"),
        (lambda: generic_points("finite", 3), "table of predictions"),
        (lambda: generic_points("stumps", 0), "whole number from 1"),
        (lambda: generic_points("stumps", 10**12), "past the limit"),
        (lambda: generic_points(own([], generic_points=lambda n: [1]), 2), "1 points, not 2"),
    ],
)
def test_refusals(call, reason):
    with pytest.raises(InputError, match=reason):
        call()
