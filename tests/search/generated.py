"""Generated claims, and a judge of verdicts that knows nothing of proofs."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import product

from oipac_verify.kernel.check import check
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.kernel.terms import Comparison, Statement, joined, number
from oipac_verify.prover.search import search
from tests.kernel import oracle

RANGES = ["0 <= #", "0 < #", "1 <= #", "0 < # < 1", "0 <= # <= 1", "1/2 <= # <= 3", "-1 <= # <= 2"]
GRID = [Fraction(n, 2) for n in (-2, -1, 0, 1, 2, 3, 4, 6, 14, 80)]
GRID += [Fraction(1, 1000), Fraction(1, 7), Fraction(1, 3), Fraction(4, 5), Fraction(999, 1000)]


def points_of(statement):
    axes = [
        [x for x in GRID if sort == "real" or x.denominator == 1] for _, sort in statement.variables
    ]
    points = (dict(zip(statement.names, values, strict=True)) for values in product(*axes))
    return [p for p in points if all(oracle.truth(a, p) != "false" for a in statement.assumptions)]


def some_term(rng, names, points):
    """A term in all the variables that is defined at the points."""
    while True:
        term = oracle.random_term(rng, names, 3, rng.choice([oracle.SMOOTH, oracle.ANY]))
        defined = (oracle.truth(Comparison(term, ">", number(0)), p) != "undefined" for p in points)
        if term.variables == set(names) and term.size > 5 and all(defined):
            return term


def generate(seed):
    """A claim that is tight, or nearly so, at the best point of a grid; and its false twin."""
    rng = random.Random(seed)
    names = ["x", "y"][: rng.choice([1, 1, 2])]
    variables = tuple((name, rng.choice(["real"] * 4 + ["integer"])) for name in names)
    ranges = [parse_comparisons(rng.choice(RANGES).replace("#", name)) for name in names]
    assumptions = tuple(link for chain in ranges for link in chain)
    if rng.random() < 0.2:
        sides = (oracle.random_term(rng, names, 2, oracle.SMOOTH) for _ in range(2))
        assumptions += (Comparison(next(sides), rng.choice(["<", "<="]), next(sides)),)
    points = points_of(Statement(variables, assumptions, ()))
    term = some_term(rng, names, points if rng.random() < 0.9 else [])
    values = []
    for point in points:
        with suppress(oracle.Undefined, oracle.Murky):
            values.append((float(oracle.value(term, point)), sorted(point.items())))
    best = min(values)[1] if values else [(name, 1) for name in names]
    least = term.substitute({name: number(x) for name, x in best})
    margin = rng.choice([0, 0, Fraction(1, 10**6), Fraction(1, 10)])
    goals = [
        Comparison(term, rng.choice([">=", ">=", ">"]), least - margin),
        Comparison(term, ">=", least + Fraction(1, 10**12)),
    ]
    return [Statement(variables, assumptions, (goal,)) for goal in goals]


def faults(statement, judgement):
    """What mpmath holds against a verdict."""
    items = (*statement.assumptions, joined("and", statement.goals))
    if judgement.witness is not None:
        with suppress(oracle.Murky):
            point = {name: oracle.value(term, {}) for name, term in judgement.witness}
            *given, shown = (oracle.truth(item, point) for item in items)
            if "false" in given:
                yield "the witness fails an assumption"
            if judgement.verdict == "refuted" and (
                shown == "true" or "undefined" in (*given, shown)
            ):
                yield "the witness refutes nothing"
            if judgement.verdict == "ill-posed" and {*given, shown} <= {"true", "false"}:
                yield "every term is defined at the witness"
    elif judgement.verdict != "unknown":
        for point in points_of(statement):
            *given, shown = (oracle.truth(item, point) for item in items)
            if "contradict" in judgement.reason and set(given) <= {"true"}:
                yield f"the assumptions hold at {point}"
            bad = "undefined" in (*given, shown) or shown == "false"
            if judgement.verdict == "proved" and bad and "murky" not in given:
                yield f"the claim fails at {point}"
    if judgement.rejected:
        yield f"the search's evidence is faulty: {judgement.reason}"


def examine(seed, seconds):
    """The verdicts on a claim and its twin, and every fault found."""
    claim, twin = generate(seed)
    evidence = search(claim, seconds)
    judged = [(claim, check(claim, evidence, 10)), (twin, check(twin, search(twin, seconds), 10))]
    found = [f"{statement}: {fault}" for statement, j in judged for fault in faults(statement, j)]
    if judged[0][1].verdict == "proved" and check(twin, evidence, 10).verdict == "proved":
        found += [f"{twin}: {fault}" for fault in faults(twin, judged[0][1])]
    return [judgement.verdict for _, judgement in judged], found
