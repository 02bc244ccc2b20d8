"""The paper's rule: the canonical orientation, and its average over all permutations."""

import hashlib
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oipac_verify import LimitError, fit, predict, verify
from oipac_verify.classes import resolve
from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.bound import Bound
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.learner.pac.by_query import cube_score
from oipac_verify.learner.pac.pipeline import train
from oipac_verify.specification.orientation import canonical_orientation
from oipac_verify.verifier.run.by_query import cube_vote
from oipac_verify.verifier.run.scores import leave_one_out
from tests.runs import literal

CLASSES = ["thresholds", "intervals", "stumps", "finite", "halfplanes"]


@given(
    st.integers(1, 8).flatmap(
        lambda n: st.tuples(st.just(n), st.sets(st.integers(0, 2**n - 1), min_size=1))
    )
)
def test_the_orientation_meets_the_least_bound_that_a_flow_finds(instance):
    n, patterns = instance
    outgoing, root_squared, slack = canonical_orientation(tuple(sorted(patterns)), n)
    vertices = np.arange(2**n)
    for p in range(n):
        assert ((outgoing ^ outgoing[vertices ^ 1 << p]) >> p & 1).all()
    geometry = Geometry.of(np.array(sorted(patterns)), n)
    bound = Bound.of(root_squared / geometry.d, Fraction(slack, geometry.d))
    assert bound.coefficients == least_orientation(geometry)[0].bound.coefficients
    capacities = np.array(bound.capacities(geometry.d, geometry.radius))
    assert (np.bitwise_count(outgoing) <= capacities[geometry.distances]).all()


@pytest.mark.parametrize("n", range(1, 9))
def test_the_orientation_is_the_one_that_the_manual_defines(n):
    rng = np.random.default_rng(n)
    for size in (1, 2, 3, n + 1, 2 * n, 2 ** (n - 1)):
        trace = frozenset(rng.integers(2**n, size=size).tolist())
        out, root_squared, slack = literal.orientation(trace, n)
        found = canonical_orientation(tuple(sorted(trace)), n)
        assert found.outgoing.tolist() == [sum(1 << p for p in tails) for tails in out]
        assert (found.root_squared, found.slack) == (root_squared, slack)


def test_the_orientation_never_changes():
    """Stored runs depend on every edge."""
    outgoing = canonical_orientation(tuple(2**12 - 2**c for c in range(12, -1, -1)), 12).outgoing
    assert hashlib.sha256(outgoing.astype("<u4").tobytes()).hexdigest()[:16] == "e10a81ea0460693b"


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("seed", range(8))
def test_the_score_is_the_average_over_all_permutations(name, seed):
    points, labels = literal.sample(name, 4 + seed % 3, seed, values=1 + seed % 4, noise=0.4)
    points[-1] = points[0] if seed % 2 else points[-1]
    arguments = points[:-1], labels[:-1], points[-1]
    expected = literal.cube_vote(name, *arguments)
    assert cube_score(resolve(name), *arguments) == cube_vote(resolve(name), *arguments) == expected


@pytest.mark.parametrize("name", CLASSES)
def test_the_suffix_average_and_the_leave_one_out_loss(name):
    points, labels = literal.sample(name, 9, 1, values=3, noise=0.3)
    model = train(points, labels, name, "cube").scorer
    for query, score in zip(points[4:], model.scores(points[4:]).tolist(), strict=True):
        expected = literal.suffix_average(name, "cube", model.points, model.labels, query)
        assert Fraction(score, model.denominator) == expected
    loss, rho = leave_one_out(resolve(name), "cube", points[:5], labels[:5])
    assert rho == (literal.listing(name, points[:5]) != (labels[:5] > 0)).sum(axis=1).min()
    assert loss == literal.leave_one_out_loss(name, "cube", points[:5], labels[:5])


def test_repeated_points_meet_the_least_bound_on_every_labeling():
    points = np.array([[0.0], [1], [1], [1], [1], [1], [2]])
    _, root_squared, slack = canonical_orientation((0, 64, 126, 127), 7)
    for vertex in range(2**7):
        labels = np.where(vertex >> np.arange(7) & 1, 1, -1)
        loss, rho = leave_one_out(resolve("thresholds"), "cube", points, labels)
        assert loss <= Bound.of(root_squared, slack).floor(1, rho)


def test_24_rows_fit_predict_and_verify():
    data = np.arange(24.0), np.arange(24) >= 10
    run = fit(data, hypotheses="thresholds", rule="cube")
    assert predict(run, [-5, 50]).labels.tolist() == [False, True]
    report = verify(run, data=data)
    assert report and report.check("(13)").vacuous and not report.check("leave-one-out").vacuous


def test_more_rows_are_refused():
    with pytest.raises(LimitError, match="30 rows are past the cube rule's limit of 29"):
        fit((np.arange(30.0), np.arange(30) % 2), hypotheses="thresholds", rule="cube")
