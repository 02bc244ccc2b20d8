"""One fault at each place in turn: it is found, and its witness holds the right figures."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import z3

from certificates.rebuild import HERE
from oipac_verify import verify
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.cube import subsets, sweeps
from tests.cube import definitions as literal
from tests.cube.documents import example, failures

TRACE = (0b00, 0b01, 0b11)
PLACES = list(product(range(4), range(2)))
ENGINES = pytest.mark.parametrize("engine", ["sweep", "z3"])


def square(*sections):
    document = example(trace=literal.patterns(TRACE, 2))
    return {k: v for k, v in document.items() if not isinstance(v, dict) or k in sections} | {
        "cuts": []
    }


def at(v):
    return {"vertex": v, "pattern": literal.patterns([v], 2)[0], "rho": literal.distance(TRACE, v)}


def refutation(document, name, folder, engine):
    """The witness, once the exported obligation has a counterexample too."""
    check = verify(document, engine=engine, smt2=folder).check(name)
    solver = z3.SimpleSolver()
    solver.from_file(str(folder / f"{name}.smt2"))
    assert check.status == "refuted" and solver.check() == z3.sat
    return check.witness


@ENGINES
@pytest.mark.parametrize("numerator", [-1, 3])
def test_the_range(engine, numerator, tmp_path):
    for v, p in PLACES[1::3]:
        document = square("weights")
        document["weights"]["numerators"][v][p] = numerator
        edge = at(v) | {"coordinate": p, "neighbour": v ^ 1 << p, "weight": f"{numerator}/2"}
        assert refutation(document, "weights.range", tmp_path, engine) == edge
    report = verify(document)
    assert failures(report) == ["weights.range"] and report.check("weights").status == "note"


@ENGINES
def test_5(engine, tmp_path):
    for v, p in PLACES:
        document = square("weights")
        rows = document["weights"]["numerators"]
        rows[v][p] = abs(rows[v][p] - 1)
        witness = refutation(document, "weights.5", tmp_path, engine)
        ends = [witness["vertex"], witness["neighbour"]]
        assert {*ends} == {v, v ^ 1 << p} and witness["coordinate"] == p
        assert witness["ends"] == [str(Fraction(rows[end][p], 2)) for end in ends]
        assert Fraction(witness["left"]) == Fraction(sum(rows[end][p] for end in ends), 2)


@ENGINES
def test_a_rules_bound(engine, tmp_path):
    document = square()
    document["rule"] = {"denominator": 4, "numerators": [[2, 1], [2, 2], [3, 3], [1, 2]]}
    document["rule"]["bound"] = bound = {"a_squared": "0", "b": "1"}
    report = verify(document, engine=engine)
    own = {"a_squared": "0", "b": "1", "worst": at(1), "by_distance": ["1", "3/2"]}
    assert report and report.check("rule.least").values == own
    bound["b"] = "99/100"
    sides = {"left": "1", "right": "99/100"}
    assert refutation(document, "rule.bound", tmp_path, engine) == at(1) | sides


@ENGINES
def test_a_bound_with_a_root(engine, tmp_path):
    """The full square has d = 2; one far corner of the 4-cube is the tail of all its edges."""
    outgoing = [v & 12 | (15 if v == 15 else 0) | (1, 2, 2, 1)[v % 4] for v in range(16)]
    outgoing[13] &= ~2
    document = example(trace=literal.patterns(range(4), 4))
    bound = {"a_squared": "1/4", "b": "1/2"}
    outdegrees = [tails.bit_count() for tails in outgoing]
    document["orientation"] = {"outgoing": outgoing, "outdegrees": outdegrees, "bound": bound}
    report = verify(document, engine=engine)
    assert report and report.check("orientation.own").values.items() >= bound.items()
    assert report.check("orientation.own").values["worst"]["vertex"] == 15
    bound["a_squared"] = "6/25"
    witness = refutation(document, "orientation.bound", tmp_path, engine)
    assert (witness["vertex"], witness["left"], witness["right"]) == (15, "4", "2*sqrt(6)/5 + 3")


def test_outdegrees():
    for v in range(4):
        document = square("orientation")
        document["orientation"]["outdegrees"][v] += 256
        stated = document["orientation"]["outdegrees"][v]
        witness = verify(document).check("orientation.outdegrees").witness
        assert witness == at(v) | {"stated": stated, "counted": stated - 256}


@ENGINES
def test_4_with_a_constant_that_can_fail(engine, monkeypatch, tmp_path):
    document = example(trace=literal.patterns(range(16), 5))
    del document["weights"]
    monkeypatch.setattr(
        sweeps, "paper_constants", lambda: paper_constants() | {"width": Fraction(1)}
    )
    check = verify(document, engine=engine).check("4")
    assert check.status == "holds" and not check.vacuous
    assert (check.values["needed"], check.values["full_width"]) == ("1", "4")
    monkeypatch.setattr(
        sweeps, "paper_constants", lambda: paper_constants() | {"width": Fraction(9, 10)}
    )
    witness = refutation(document, "4", tmp_path, engine)
    assert witness == {"subset": [0, 1, 2, 3], "left": "4", "right": "18/5"}


def test_11_and_12_with_constants_that_can_fail(monkeypatch):
    document = example(data=([1, 2, 3], [1, 0, 1]), hypotheses="thresholds")
    check = verify(document).check("leave_one_out.12")
    errors = document["leave_one_out"]["errors"]
    assert check.vacuous and check.values == {"left": str(Fraction(errors, 3)), "right": "2441"}
    for linear, status, vacuous in ((2, "holds", True), (errors - 1, "holds", errors == 3)):
        constants = paper_constants() | {"root": Fraction(0), "linear": Fraction(linear)}
        monkeypatch.setattr(sweeps, "paper_constants", constants.copy)
        check = verify(document).check("leave_one_out.12")
        assert (check.status, check.vacuous) == (status, vacuous)
    document = example(data=([1, 2, 3], [0, 1, 1]), hypotheses="thresholds")
    constants["linear"] = Fraction(0)
    monkeypatch.setattr(sweeps, "paper_constants", constants.copy)
    assert failures(verify(document)) == ["11", "12", "leave_one_out.12"]


def test_z3_catches_what_a_faulty_sweep_misses(monkeypatch):
    monkeypatch.setattr(sweeps, "_unbalanced", lambda *_: None)
    monkeypatch.setattr(subsets._Search, "run", lambda _: None)
    for name, missed in (("unbalanced-edge", "weights.5"), ("heavy-subset", "weights.6")):
        assert verify(HERE / "forged" / f"{name}.json").check(missed).status == "undecided"


@pytest.mark.parametrize("factor", [1, 3, 2**50 + 1, 2**54 - 1, 2**57 - 1, 10**30])
def test_6_turns_on_one_unit(factor, monkeypatch, tmp_path):
    """Raise one weight as far as (6) allows, and then by one unit more."""
    monkeypatch.setattr(subsets, "_BATCH", 4)
    rng, n, one, tried = random.Random(factor), 5, 32 * factor, 0
    while tried < 3:
        patterns = tuple({rng.randrange(32) & rng.choice((31, 7, 3)) for _ in range(6)})
        v, p = rng.randrange(32), rng.randrange(n)
        document = example(trace=literal.patterns(patterns, n))
        rows = (np.array(document["weights"]["numerators"], object) * 2 * factor).tolist()
        rho = literal.distance(patterns, v)
        room = min(
            (rho + literal.width(patterns, n, D)) * one
            - sum(rows[v][q] for q in literal.members(D, n))
            for D in range(32)
            if D >> p & 1
        )
        if rows[v][p] + room >= one:
            continue
        tried += 1
        del document["orientation"], document["cuts"]
        document["weights"] = {"denominator": one, "numerators": rows}
        rows[v][p] += int(room)
        rows[v ^ 1 << p][p] -= int(room)
        assert verify(document)
        rows[v][p] += 1
        witness = refutation(document, "weights.6", tmp_path, "sweep")
        left, right = Fraction(witness["left"]), Fraction(witness["right"])
        assert witness["vertex"] == v and p in witness["subset"] and (left - right) * one == 1


@ENGINES
@pytest.mark.parametrize("v", [0, 5, 7])
def test_the_first_and_last_vertex_and_subset_are_not_skipped(engine, v, tmp_path):
    """All weights are 1/2, but for three of 1 at v: too much only when D is everything."""
    document = example(trace=literal.patterns([u for u in range(8) if u != 7 - v], 3))
    rows = [[2 if u == v else 0 if u == v ^ 1 << p else 1 for p in range(3)] for u in range(8)]
    document["weights"] = {"denominator": 2, "numerators": rows}
    document["rule"] = document["weights"] | {"bound": {"a_squared": "0", "b": "1"}}
    del document["orientation"], document["cuts"]
    witness = refutation(document, "weights.6", tmp_path, engine)
    assert (witness["vertex"], witness["subset"], witness["right"]) == (v, [0, 1, 2], "11/4")
    assert refutation(document, "rule.bound", tmp_path, engine)["vertex"] == v


def test_6_broken_by_the_least_amount_that_whole_weights_can():
    document = example(trace=literal.patterns(range(1, 16), 4))
    document["weights"] = {"denominator": 1, "numerators": from_vertices(range(16), 4).astype(int)}
    assert verify(document).check("weights.6").witness["right"] == "31/8"


def test_5_names_its_edge_in_a_larger_cube():
    document = example()
    document["weights"]["numerators"][13][1] -= 1
    assert verify(document).check("weights.5").witness["vertex"] == 13


def test_a_rules_total_does_not_wrap():
    rule = {"denominator": 2**63 - 2, "numerators": [[2**62 - 1] * 4] * 16}
    document = example() | {"rule": rule | {"bound": {"a_squared": "0", "b": "1"}}}
    assert failures(verify(document)) == ["rule.bound"]


@ENGINES
def test_4_is_decided_on_the_whole_set_too(engine, monkeypatch):
    """For thresholds on three points R_P is 2, so (4) needs 2/√3, just below 1.155."""
    document = example(hypotheses="thresholds", points=3)
    for width, status, vacuous in (
        ("1.15", "refuted", False),
        ("1.16", "holds", False),
        ("1.7", "holds", False),
        ("1.8", "holds", True),
    ):
        monkeypatch.setattr(
            sweeps, "paper_constants", (paper_constants() | {"width": Fraction(width)}).copy
        )
        check = verify(document, engine=engine).check("4")
        assert (check.status, check.vacuous) == (status, vacuous)
