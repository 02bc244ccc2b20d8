"""The Gibbs rule: its integers, each fast algorithm against the definition, and its bounds."""

import math
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from oipac_verify import InputError, LimitError, gibbs_certificate, verify
from oipac_verify.classes import resolve
from oipac_verify.classes.geometry import Geometry
from oipac_verify.learner.compiled import Allowance
from oipac_verify.learner.pac import cuts, intervals, pipeline
from oipac_verify.learner.pac.by_query import query_score
from oipac_verify.learner.pac.gibbs_cube import gibbs_rule, gibbs_weights
from oipac_verify.specification import gibbs
from oipac_verify.specification.listed import listing
from oipac_verify.verifier.run import by_query
from oipac_verify.verifier.run.scores import leave_one_out, suffix_scores
from tests.runs import literal

FAST = ["thresholds", "stumps", "intervals", "finite"]
LISTED = ["intervals:2", "rectangles", "halfplanes"]

train = partial(pipeline.train, rule="gibbs")


@pytest.fixture(params=["uncompiled", "compiled"])
def engine(request, monkeypatch):
    left = 10**18 if request.param == "uncompiled" else -1
    monkeypatch.setattr(cuts, "_NUMPY", Allowance(left))
    monkeypatch.setattr(intervals, "_INTERPRETED", Allowance(left))


def recomputed(model, queries):
    scorer = model.scorer
    return suffix_scores(scorer.hypotheses, scorer.rule, scorer.points, scorer.labels, queries)


@pytest.mark.parametrize(("k", "least"), [(1, 0), (3, 1), (13, 2500), (21, 10**5)])
def test_weights_round_down_by_less_than_two(k, least):
    table = gibbs.weight_table(k, least).tolist()
    assert table == literal.weights(k, least).tolist()
    assert table[0] == 2**32 and table.index(0) == len(table) - 1
    with ctx.workprec(128):
        eta = (arb(k) / (k + least)).sqrt()
        assert all(w <= (-eta * j).exp() * 2**32 < w + 2 for j, w in enumerate(table))


@given(st.integers(2**32, 2**61), st.integers(-gibbs.GRID, gibbs.GRID), st.integers(-2, 2))
def test_votes_round_exactly_near_each_half(total, vote, offset):
    margin = min(max((2 * vote + 1) * total // (2 * gibbs.GRID) + offset, -total), total)
    exact = (2 * gibbs.GRID * margin + total) // (2 * total)
    assert gibbs.nearest_vote(np.array([margin]), np.array([total])).tolist() == [exact]


def test_a_vote_halfway_rounds_up():
    margins = np.array([-(2**16) - 1, -(2**16), 2**16 - 1, 2**16])
    assert gibbs.nearest_vote(margins, 2**32).tolist() == [-1, 0, 0, 1]


@pytest.mark.parametrize(("size", "m"), [(1, 4), (10**6, 10**6), (2**29, 32_000), (10**8, 10**8)])
def test_the_effective_complexity_is_its_formula_rounded_up(size, m):
    epsilon = size / 2**31
    root = (1 + epsilon) * math.sqrt(literal.complexity(size)) + epsilon * math.sqrt(m) / 2
    spare = gibbs.effective_complexity(size, m) - (root**2 + m / (7 * 2**17))
    assert 0 <= spare <= 0.001 + epsilon * (1 + epsilon)


@pytest.mark.parametrize("name", FAST + LISTED)
def test_the_list_is_the_manuals(name):
    points, _ = literal.sample(name, 7, 0, values=5)
    found, expected = listing(resolve(name), points), literal.listing(name, points)
    assert sorted(found.tolist()) == sorted(expected.tolist())


def test_a_list_longer_than_the_stated_dimension_allows_is_refused():
    everything = SimpleNamespace(
        name="all", vc_bound=1, trace=lambda x: literal.listing("stumps", x)
    )
    points, labels = literal.sample("thresholds", 3, 0, values=10**6)
    with pytest.raises(InputError, match=r"6 patterns on 3 points.* at most 4"):
        listing(everything, points)
    with pytest.raises(InputError, match=r"6 patterns on 3 points.* at most 4"):
        query_score(everything, "gibbs", points, labels, np.array([-1.0]))
    with pytest.raises(InputError, match=r"6 patterns on 3 points.* at most 4"):
        by_query.query_score(everything, "gibbs", points, labels, np.array([-1.0]))


@pytest.mark.parametrize("name", FAST + LISTED)
def test_stretches_cover_the_suffix_with_the_k_of_each_size(name):
    hypotheses, features = resolve(name), literal.FEATURES.get(name, 2)
    found = [(t, k) for times, k in gibbs.stretches(hypotheses, features, 300) for t in times]
    sizes = {t: literal.list_size(name, features, t + 1) for t in range(300, 600)}
    assert all(gibbs.list_size(hypotheses, features, t + 1) == size for t, size in sizes.items())
    assert found == [(t, math.ceil(math.log(size))) for t, size in sizes.items()]
    points, _ = literal.sample(name, 12, 0, values=10**6)
    assert len(listing(hypotheses, points)) <= gibbs.list_size(hypotheses, features, 12)


@pytest.mark.parametrize("name", FAST + LISTED)
@pytest.mark.parametrize(
    ("n", "values", "noise"), [(6, 2, 0.5), (20, 5, 0.2), (25, 1000, 0.9), (130, 200, 0.03)]
)
def test_scores_are_the_suffix_average(name, n, values, noise, engine):
    n = n if name in FAST else min(n, 15)
    points, labels = literal.sample(name, n, n, values=values, noise=noise)
    model = train(points, labels, name)
    extremes = [points.min(axis=0), points.max(axis=0)] if name == "finite" else [-points[0] - 1]
    queries = np.vstack([points[0], points[n // 3], points[-1], *extremes])
    scores = model.scorer.scores(queries)
    assert recomputed(model, queries).tolist() == scores.tolist()
    for query, score in zip(queries, scores.tolist(), strict=True):
        expected = literal.suffix_average(
            name, "gibbs", model.scorer.points, model.scorer.labels, query
        )
        assert Fraction(score, model.scorer.denominator) == expected


@pytest.mark.parametrize("name", FAST)
@pytest.mark.parametrize(("values", "noise"), [(10**6, 0), (300, 0.05), (10**6, 0.5), (40, 0.97)])
def test_learner_and_verifier_agree_where_each_skips_much(name, values, noise, engine):
    n = 240 if name == "intervals" else 1600
    points, labels = literal.sample(name, n, 1, values=values, noise=noise)
    model = train(points, labels, name)
    assert (recomputed(model, points) == model.scorer.scores(points)).all()


@pytest.mark.parametrize("name", ["thresholds", "intervals"])
def test_on_a_line_the_model_is_a_table(name):
    model = train(*literal.sample(name, 40, 1, values=20), name)
    queries = np.arange(-1, 21, 0.5)[:, None]
    assert (model.scorer.look_up(queries) == model.scorer.scores(queries)).all()


def test_intervals_agree_across_blocks_of_ends_and_threads():
    points, labels = literal.sample("intervals", 1500, 2, values=3000, noise=0.3)
    model = train(points, labels, "intervals")
    assert (recomputed(model, points[999:1499]) == model.validation_scores).all()


def test_the_threaded_verifier_agrees():
    points, labels = literal.sample("stumps", 3000, 2, values=3000)
    model = train(points, labels)
    assert (recomputed(model, points[1999:2999]) == model.validation_scores).all()


@pytest.mark.parametrize("name", FAST + LISTED)
@pytest.mark.parametrize(("values", "noise"), [(4, 0.4), (50, 0), (1000, 0.1)])
def test_leave_one_out_is_the_sum_of_the_losses(name, values, noise):
    points, labels = literal.sample(name, 70 if name in FAST else 9, 3, values=values, noise=noise)
    loss, rho = leave_one_out(resolve(name), "gibbs", points, labels)
    assert loss == literal.leave_one_out_loss(name, "gibbs", points, labels)
    assert rho == (literal.listing(name, points) != (labels > 0)).sum(axis=1).min()


@pytest.mark.parametrize("name", ["stumps", "finite", "rectangles"])
def test_the_order_of_features_and_of_the_shortest_prefix_changes_nothing(name):
    points, labels = literal.sample(name, 30, 4)
    order = np.r_[np.random.default_rng(0).permutation(10), 10:30]
    first, second = train(points, labels, name), train(points[order, ::-1], labels[order], name)
    assert first.validation_scores.tolist() == second.validation_scores.tolist()


def assert_sharper_bound(patterns, n, size, denominator, numerators):
    """exp(η₁ + K(η₁/η₀ − 1))·(ρ + K/η₀) at every labeling, with the rounding's stated cost."""
    k, rho = gibbs.complexity(size), Geometry.of(patterns, n).distances.astype(float)
    eta0, eta1 = np.sqrt(k / (k + rho)), np.sqrt(k / (k + np.maximum(rho - 1, 0)))
    exact = np.exp(eta1 + k * (eta1 / eta0 - 1)) * (rho + k / eta0)
    rounded = exact * (1 + size / 2**31) + n / 2**17
    assert (numerators.sum(axis=1) / denominator <= rounded).all()
    effective = float(gibbs.effective_complexity(size, n))
    assert (rounded <= rho + 2 * np.sqrt(effective * rho) + 7 * effective).all()
    return (rounded < n).any()


@pytest.mark.parametrize("name", FAST + LISTED)
def test_the_rule_verifies_as_a_cube_certificate(name):
    points, labels = literal.sample(name, 9, 5)
    certificate = gibbs_certificate(name, points)
    report = verify(certificate)
    rule = certificate.rule
    assert report and str(rule.bound) in report.check("rule.least").detail
    vertex = sum(1 << p for p in range(9) if labels[p] > 0)
    loss = Fraction(int(rule.numerators[vertex].sum()), rule.denominator)
    assert loss == literal.leave_one_out_loss(name, "gibbs", points, labels)


def test_the_sharper_bound_holds_where_it_could_fail():
    rng = np.random.default_rng(6)
    for size in (1, 2, 3, 7, 20):
        patterns = rng.integers(2**14, size=size)
        assert assert_sharper_bound(patterns, 14, size, *gibbs_weights(patterns, 14))
    patterns = 2**14 - 2 ** np.arange(15)
    assert assert_sharper_bound(patterns, 14, 15, *gibbs_rule("thresholds", range(14)))


def test_a_list_too_long_for_64_bits_is_refused():
    with pytest.raises(LimitError, match="Gibbs rule's limit"):
        train(np.zeros((50_000, 1)), np.ones(50_000), "intervals")
