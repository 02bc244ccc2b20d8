"""Cuts: (7) and each side of each line of Theorem 2's proof, against the paper's formulas."""

import math

import pytest
import sympy

from oipac_verify import verify
from oipac_verify.verifier.cube import chain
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
    assert report and check.witness is None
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
    assert [chain._compare(left, relation, right) for relation in "<≤="] == statuses


def test_one_open_line_leaves_the_chain_undecided(monkeypatch):
    def compare(left, relation, right):
        return chain.Status.UNDECIDED if relation == "=" else chain.Status.HOLDS

    monkeypatch.setattr(chain, "_compare", compare)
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


@pytest.mark.parametrize("name", ["thresholds", "intervals"])
@pytest.mark.parametrize(("a_squared", "b"), [(0, 2), (1, 1), (2, 1), (4, 1), (1, 2), (1, "3/2")])
def test_with_the_whole_cube_as_its_cut_least_means_that_its_edges_do_not_fit(name, a_squared, b):
    document = example(hypotheses=name, points=6, a_squared=a_squared, b=b)
    del document["weights"]
    trace, d = tuple(map(literal.vertex, document["trace"])), document["vc_dimension"]
    rhos = [literal.distance(trace, v) for v in range(64)]
    a_squared, b = sympy.Rational(a_squared), sympy.Rational(b)

    def too_small(x, y):
        bound = {"a_squared": str(x), "b": str(y)}
        return sum(rhos.count(r) * literal.capacity(bound, d, r, 6) for r in set(rhos)) < 192

    lower = (math.ceil(b * d) - 1) / sympy.Integer(d)
    assert verify(document, cuts=[range(64)]).check("least").values == {
        "a_least": not a_squared or too_small(a_squared - HAIR, b),
        "b_least": too_small(a_squared, lower),
        "b_forced_by_trace": too_small(36, lower),
    }
