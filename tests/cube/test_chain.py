"""Cuts: (7) and each side of each line of Theorem 2's proof, against the paper's formulas."""

import math

import numpy as np
import pytest
import sympy

from oipac_verify import verify
from oipac_verify.verifier.constants import theorem_2_checks
from oipac_verify.verifier.cube import cuts as chain
from oipac_verify.verifier.options import Options
from tests.cube import definitions as literal
from tests.cube.documents import example, failures

TRACE, CUT = (0, 1, 2, 3, 7), [0, 1, 3, 5, 7, 12, 13, 14, 15]


@pytest.mark.parametrize("factor", [1, 2**52 - 1, 10**30])
def test_both_sides_of_every_line(factor):
    document, d = example(trace=literal.patterns(TRACE, 4)), 2
    w = literal.fractions(document["weights"])
    rows = [[int(x * 8 * factor) for x in row] for row in w]
    document["weights"] = {"denominator": 8 * factor, "numerators": rows}
    inner = {v: [p for p in range(4) if v ^ 1 << p in CUT] for v in CUT}
    rho = {v: literal.distance(TRACE, v) for v in CUT}

    def total(term):
        return sum(
            term(rho[v], rho[v] + 3601 * d, len(inner[v]), sum(w[v][p] for p in inner[v]))
            for v in CUT
        )

    edges, c, slope = literal.edges(CUT, 4), 2 + 1 / (7202 * d), 900 / 3601
    by_width = total(lambda r, s, deg, w: r + 60 * math.sqrt(d * deg))
    deg_s = total(lambda r, s, deg, w: deg / math.sqrt(s))
    w_s = total(lambda r, s, deg, w: w / math.sqrt(s))
    root_s = total(lambda r, s, deg, w: math.sqrt(s))
    root_deg = total(lambda r, s, deg, w: math.sqrt(deg))
    expected = [
        (by_width, total(lambda r, s, deg, w: s + slope * deg)),
        (edges, edges),
        (edges, by_width),
        (deg_s, c * w_s),
        (w_s, root_s + slope * deg_s),
        ((1 - slope * c) * deg_s, c * root_s),
        (deg_s, 4 * root_s),
        (root_deg**2, deg_s * root_s),
        (root_deg, 2 * root_s),
        (edges, by_width),
        (by_width, total(lambda r, s, deg, w: r + 120 * math.sqrt(d * s))),
    ]
    report = verify(document, cuts=[CUT])
    check = report.check("your_cut[0].chain")
    assert report and check.witness is None and len(check.values["lines"]) == len(expected)
    for step, sides in zip(check.values["steps"], expected, strict=True):
        found = [float(sympy.S(step[side])) for side in ("left", "right")]
        assert found == pytest.approx(sides, rel=1e-12)
    widths = sum(literal.width(TRACE, 4, sum(2**p for p in inner[v])) for v in CUT)
    assert report.check("your_cut[0].7").values["right"] == str(sum(rho.values()) + widths)


ROOT, HAIR = sympy.sqrt(2), sympy.Rational(1, 10**200)


@pytest.mark.parametrize(
    ("left", "right", "statuses"),
    [
        (ROOT, ROOT + 1, ["holds", "holds", "refuted"]),
        (ROOT, ROOT + HAIR, ["holds", "holds", "refuted"]),
        (ROOT + HAIR, ROOT, ["refuted"] * 3),
        ((1 + ROOT) ** 2, 3 + 2 * ROOT, ["refuted", "holds", "holds"]),
        (ROOT, sympy.Rational(math.isqrt(2 * 10**400), 10**200), ["undecided"] * 3),
    ],
)
def test_comparisons(left, right, statuses):
    assert [chain.compare(left, relation, right) for relation in "<≤="] == statuses


def test_one_open_line_leaves_the_chain_undecided(monkeypatch):
    def compare(left, relation, right):
        return chain.Status.UNDECIDED if relation == "=" else chain.Status.HOLDS

    monkeypatch.setattr(chain, "compare", compare)
    assert verify(example()).check("cut[0].chain").status == "undecided"


def test_a_cut_refutes_only_by_more_edges_than_capacity():
    document = example(trace=["--", "+-", "++"])
    cut = {"vertices": [0, 1, 3], "edges": 2, "refutes": {"a_squared": "0", "b": "0"}}
    assert verify(document | {"cuts": [cut]}).check("cut[0].refutes").values == {
        "vertices_by_distance": [3],
        "capacity_by_distance": [0],
        "left": 2,
        "right": 0,
    }
    tie = cut | {"vertices": [0, 2], "edges": 1}
    assert failures(verify(document | {"cuts": [tie]})) == ["cut[0].refutes"]


@pytest.mark.parametrize(
    ("trace", "n", "a_squared", "b"),
    [
        ((0, 1, 3, 7), 3, "1/16", "5/4"),
        ((0, 1, 3, 7), 3, "0", "1"),
        ((0, 1, 3, 7, 15), 4, "1", "1"),
        ((0, 1, 3, 7, 15), 4, "2", "1"),
        ((0, 1, 3, 7, 15), 4, "1/4", "3/2"),
        ((0, 1, 3, 7, 15), 4, "0", "2"),
        ((0, 1, 2, 3), 3, "1/8", "3/4"),
        ((0, 1, 2, 3), 3, "0", "1"),
        ((0, 7), 3, "1", "0"),
        ((0, 1), 2, "1/16", "5/4"),
        ((0, 1, 2, 3, 4, 8, 16), 5, "1/8", "3/4"),
    ],
)
def test_least_means_that_a_cut_does_not_fit_a_smaller_bound(trace, n, a_squared, b):
    document = example(trace=literal.patterns(trace, n), a_squared=a_squared, b=b)
    del document["weights"]
    cuts, d = [range(2**n), trace], document["vc_dimension"]
    a_squared, b = sympy.Rational(a_squared), sympy.Rational(b)

    def too_small(x, y):
        bound = {"a_squared": str(x), "b": str(y)}
        room = [literal.capacity(bound, d, literal.distance(trace, v), n) for v in range(2**n)]
        return min(x, y) < 0 or any(literal.edges(U, n) > sum(room[v] for v in U) for U in cuts)

    lower = (math.ceil(b * d) - 1) / sympy.Integer(d)
    assert verify(document, cuts=cuts).check("least").values == {
        "a_least": too_small(a_squared - HAIR, b),
        "b_least": too_small(a_squared, lower),
        "b_forced_by_trace": too_small(n * n, lower),
    }


def test_7_may_hold_with_equality():
    check = verify(example(), cuts=[np.array([0])]).check("your_cut[0].7")
    assert check.status == "holds" and check.values == {"left": "0", "right": "0"}


def test_sums_over_a_cut_do_not_wrap():
    document = example(trace=literal.patterns(range(128), 7))
    halves = {"denominator": 2**56 - 2, "numerators": [[2**55 - 1] * 7] * 128}
    cut = {"vertices": list(range(128)), "edges": 448}
    assert verify(document | {"weights": halves, "cuts": [cut]})


def test_the_constants_are_checked_at_this_d(tmp_path):
    document = example(trace=literal.patterns(TRACE, 4))
    expected = theorem_2_checks(2, Options())
    for options in ({}, {"smt2": tmp_path}):
        assert [c for c in verify(document, **options).checks if "constants." in c.name] == expected
    assert (tmp_path / "constants.thm2-ratio.smt2").exists()
