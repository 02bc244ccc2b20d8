"""Each fast algorithm against the literal definition."""

import math
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from oipac_verify import certify, verify
from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.bound import Bound
from oipac_verify.kernel.smtlib import numeral
from oipac_verify.kernel.solver import is_unsatisfiable
from oipac_verify.learner import weights as maker
from oipac_verify.learner.compiled import Allowance
from oipac_verify.learner.least_bound import least_orientation, least_rule_bound
from oipac_verify.learner.weights import paper_weights
from oipac_verify.verifier.cube.statements import Statements, _any_of
from tests.cube import definitions as literal

rationals = st.fractions(0, 9, max_denominator=12)


def geometry_of(trace, n):
    return Geometry.of(np.array(trace), n)


def orientable(geometry, bound):
    """Hall's condition, by NetworkX's maximum flow from edges to their ends."""
    graph, n = nx.DiGraph(), geometry.n
    for v in range(2**n):
        graph.add_edge(v, "sink", capacity=bound.floor(geometry.d, int(geometry.distances[v])))
        for p in range(n):
            graph.add_edge("source", (v | 1 << p, p), capacity=1)
            graph.add_edge((v | 1 << p, p), v)
    return nx.maximum_flow_value(graph, "source", "sink") == n * 2 ** (n - 1)


@given(literal.traces(6))
def test_geometry(case):
    trace, n = case
    geometry = geometry_of(trace, n)
    assert geometry.distances.tolist() == [literal.distance(trace, v) for v in range(2**n)]
    assert geometry.widths.tolist() == [literal.width(trace, n, D) * 2**n for D in range(2**n)]
    assert geometry.vc_dimension == literal.vc_dimension(trace, n)


@given(literal.traces())
def test_weights(case):
    trace, n = case
    weights = paper_weights(np.array(trace), n)
    for v, p in np.ndindex(2**n, n):
        assert weights.at(v, p) == literal.weight(trace, n, v, p)


@pytest.mark.parametrize("n", [7, 8, 9, 13, 17])
def test_weights_and_widths_across_block_and_integer_sizes(n):
    rng = random.Random(n)
    trace = np.array(rng.sample(range(2**n), 9))
    weights, geometry = paper_weights(trace, n), Geometry.of(trace, n)
    subsets = np.arange(2**n)
    for v in (0, 2**n - 1, rng.randrange(2**n)):
        mistakes = np.bitwise_count((v ^ trace[:, None]) & subsets)
        wrong = v ^ trace[mistakes.argmin(axis=0)]
        assert weights.numerators[v].tolist() == [
            ((wrong & ~subsets) >> p & 1).sum() for p in range(n)
        ]
        distances = np.bitwise_count((subsets ^ trace[:, None]) & v).min(axis=0)
        assert geometry.widths[v] == v.bit_count() * 2**n - 2 * int(distances.sum())


@pytest.mark.parametrize("allowance", [0, 10**9])
@pytest.mark.parametrize("name", ["intervals:2", "halfplanes", "rectangles", "stumps"])
def test_weights_are_the_same_on_every_path(name, allowance, monkeypatch):
    """Repeated parts are solved once, blocks drop coordinates, and long traces are renumbered."""
    trace = certify(hypotheses=name, points=10).certificate.patterns[::-1]
    subsets = np.arange(2**10)
    expected = 0
    for shown in subsets:
        fits = trace[np.bitwise_count((subsets[:, None] ^ trace) & shown).argmin(axis=1)]
        expected += ((subsets ^ fits) & ~shown)[:, None] >> np.arange(10) & 1
    monkeypatch.setattr(maker, "_uncompiled", Allowance(allowance))
    monkeypatch.setattr(maker, "_BLOCK", 3**7)
    for rows in (0, 20, 2**14):
        monkeypatch.setattr(maker, "_MAX_ROWS", rows)
        assert np.array_equal(paper_weights(trace, 10).numerators, expected)


@given(rationals, rationals, st.integers(1, 5), st.integers(0, 20), st.integers(1, 1000))
def test_floors(a_squared, b, d, rho, scale):
    value = sympy.Rational(rho + b * d) + sympy.sqrt(sympy.Rational(a_squared * d * rho))
    assert Bound.of(a_squared, b).floor(d, rho, scale) == sympy.floor(scale * value)


@given(literal.traces(9))
def test_the_least_uniform_slack_is_half_the_width(case):
    geometry = geometry_of(*case)
    orientation, _ = least_orientation(geometry, a_squared=Fraction(0))
    width = Fraction(int(geometry.widths[-1]), 2**geometry.n)
    assert Fraction(orientation.bound.b) * geometry.d == math.ceil(width / 2)


@pytest.mark.parametrize(
    ("name", "width", "slack"), [("thresholds", 5.481, 3), ("intervals", 8.207, 5)]
)
def test_known_answers_on_16_points(name, width, slack):
    report = verify(certify(hypotheses=name, points=16, a_squared=0))
    assert report and report.check("least").values["b_least"]
    assert round(float(Fraction(report.check("4").values["full_width"])), 3) == width
    assert Fraction(report.check("orientation.own").values["by_distance"][0]) <= slack
    assert f"b = {Fraction(slack, report.facts['d'])}" in report.check("least").detail


@given(literal.traces())
def test_the_default_bound_is_least(case):
    geometry = geometry_of(*case)
    bound = least_orientation(geometry)[0].bound
    a_squared, b = bound.coefficients
    assert orientable(geometry, bound)
    assert not a_squared or not orientable(geometry, Bound.of(a_squared - Fraction(1, 10**9), b))
    assert not b or not orientable(geometry, Bound.of(10**6, b - Fraction(1, geometry.d)))


@given(literal.traces(8))
def test_the_verifier_concludes_that_it_is_least(case):
    report = verify(certify(trace=literal.patterns(*case)), engine="sweep")
    assert report and all(report.check("least").values.values())


@given(literal.traces(4), rationals.map(lambda x: x / 4), rationals.map(lambda x: x / 4))
def test_a_chosen_bound_gets_an_orientation_or_a_cut(case, a_squared, b):
    certificate = certify(trace=literal.patterns(*case), a_squared=a_squared, b=b)
    bound = Bound.of(a_squared, b)
    assert verify(certificate)
    if orientable(geometry_of(*case), bound):
        assert certificate.orientation.bound.coefficients == (a_squared, b) and not certificate.cuts
    else:
        assert not certificate.orientation
        assert certificate.cuts[-1].refutes.coefficients == (a_squared, b)


@given(literal.traces())
def test_a_rule_attains_its_least_bound(case):
    trace, n = case
    weights, geometry = paper_weights(np.array(trace), n), geometry_of(trace, n)
    a_squared, b = least_rule_bound(geometry, weights.denominator, weights.numerators).coefficients

    def meets(a_squared, b):
        losses = ((sum(weights.at(v, p) for p in range(n)), v) for v in range(2**n))
        bound = {"a_squared": a_squared, "b": b}
        return all(
            literal.within(x, bound, geometry.d, literal.distance(trace, v)) for x, v in losses
        )

    hair = Fraction(1, 10**12)
    assert meets(a_squared, b) and not meets(a_squared, b - hair)
    assert not a_squared or not meets(a_squared - hair, b)


@pytest.mark.parametrize("trace", [(5,), (0, 1, 3, 7, 15), (2, 9, 12, 14)])
def test_the_widths_that_whole_statements_define(trace):
    statements = Statements(certify(trace=literal.patterns(trace, 4)).certificate, "z3")
    wrong = (f"(distinct R{D} {numeral(literal.width(trace, 4, D))})" for D in range(16))
    assert is_unsatisfiable(_any_of(wrong, *statements._distances, *statements._widths), 60)
