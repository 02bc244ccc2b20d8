"""Random derivations over small integer ranges, where trying every value gives the truth."""

import random
from itertools import product

import pytest

from oipac_verify import prove
from oipac_verify.formats.claims import Claim, ClaimFile, Quantity, Use
from oipac_verify.kernel.terms import RELATIONS, number

VALUES = range(-2, 3)


def comparison(rng, names):
    left, right = rng.choice(names), rng.choice([*names, "0", "1"])
    return f"{left} {rng.choice(['<=', '>=', '!='])} {right} + {rng.randint(-1, 2)}"


def random_file(rng):
    quantities = {
        name: Quantity(type="integer", range=(f"-2 <= {name} <= 2", comparison(rng, [name, other])))
        for name, other in [("p", "p"), ("q", "p"), ("r", "r")]
    }
    claims, proved = [], []
    for index in range(16):
        names = rng.sample(["x", "p", "q", "r"], 2)
        terms = ["x", "x + 1", "x/2", "-x", "1/x", "q", "0"]
        lemmas = rng.sample(proved, min(len(proved), rng.randint(0, 2)))
        claims.append(
            Claim(
                id=f"c{index}",
                vars={"x": "integer"},
                assume=("-2 <= x <= 2", *[comparison(rng, names)] * rng.randint(0, 1)),
                show=rng.choice([comparison(rng, names), *(lemma.show for lemma in lemmas)]),
                uses=tuple(Use(claim=c.id, values={"x": rng.choice(terms)}) for c in lemmas),
            )
        )
        file = ClaimFile(claims=tuple(claims), quantities=quantities)
        proved = [result.claim for result in prove(file, timeout=60) if result]
    return file


def holds(comparisons, point):
    values = {name: number(int(value)) for name, value in point.items()}
    closed = (item.substitute(values) for item in comparisons)
    return all(RELATIONS[c.relation](c.left.rational, c.right.rational) for c in closed)


@pytest.mark.parametrize("seed", range(3))
def test_every_verdict_agrees_with_brute_force(seed):
    results = prove(random_file(random.Random(seed)), timeout=60)
    decided = [result for result in results if result.verdict in ("proved", "refuted")]
    assert decided
    for result in decided:
        names, given = result.statement.names, result.statement.assumptions
        points = [dict(zip(names, row, strict=True)) for row in product(VALUES, repeat=len(names))]
        truths = {holds(result.statement.goals, p) for p in points if holds(given, p)}
        assert truths == {True} if result.verdict == "proved" else False in truths
