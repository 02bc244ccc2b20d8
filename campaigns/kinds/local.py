"""One labeling of a few rows, judged by trying every hypothesis and every subset."""

from fractions import Fraction
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any

from campaigns.certificates import Case, plain
from oipac_verify.classes import resolve
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.learner.long_table import certify_labeling
from tests.cube import definitions as literal

__all__ = ["honest", "judge", "mutate"]

_K = {"thresholds": 4, "intervals": 50, "stumps": 75}


def _made(table: dict[str, list[int]], name: str, seed: int, bags: int) -> dict[str, Any]:
    sample = read_sample(table, Selection(label="y"), canonical=True)
    return plain(certify_labeling(sample, resolve(name), seed=seed, bags=bags))


def honest(rng: Random, folder: Path) -> Case:
    n, name = rng.randint(4, 9), rng.choice(list(_K))
    table = {"x": rng.choices(range(n), k=n), "y": [-1, 1, *rng.choices((-1, 1), k=n - 2)]}
    pins = {"seed": rng.choice((0, 0, 7)), "bags": rng.choice((2, 6, 128))}
    return Case(_made(table, name, **pins), {"data": table, **pins})


def mutate(case: Case, rng: Random) -> None:
    document, table = case.document, case.options["data"]
    p, pairs = rng.randrange(len(table["x"])), document["bags"] // 2
    match rng.randrange(9):
        case 0:
            document[rng.choice(("weights", "opposite"))][p] = rng.randint(0, pairs)
        case 1:
            document["weights"][p] = rng.randint(0, pairs)
            document["opposite"][p] = pairs - document["weights"][p]
        case 2:
            document["best_errors"] = rng.randint(0, len(table["x"]))
        case 3:
            values = document["voters"]["values"]
            values[rng.randrange(len(values))] *= -1
        case 4:
            document["seed"] = case.options["seed"] = rng.randrange(3)
        case 5:
            case.options.pop(rng.choice(("seed", "bags")), None)
        case 6:
            document["hypotheses"] = rng.choice(list(_K))
        case 7:
            table["x"][p] += 1
        case _:
            order = rng.sample(range(len(table["x"])), len(table["x"]))
            table.update({name: [cells[i] for i in order] for name, cells in table.items()})


def judge(case: Case) -> bool | None:
    """The voters are compared with the learner's. With K ≥ 4, (6) implies both other bounds."""
    document, options, table = case.document, case.options, case.options["data"]
    name, rho = document["hypotheses"], document["best_errors"]
    made = _made(table, name, options.get("seed", 0), options.get("bags", 128))
    if any(document[key] != made[key] for key in made if key != "table"):
        return False
    labels = literal.vertex("".join("-+"[y > 0] for y in table["y"]))
    trace = map(literal.vertex, literal.trace_on_a_line(name, table["x"]))
    weights = [Fraction(votes, document["bags"] // 2) for votes in document["weights"]]
    subsets = (D for size in range(len(weights)) for D in combinations(weights, size + 1))
    light = all(max(sum(D) - rho, 0) ** 2 <= _K[name] * len(D) for D in subsets)
    true = light and rho == literal.distance(trace, labels)
    if document["table"] == made["table"]:
        return true
    return None if true and document["table"]["digest"] == made["table"]["digest"] else False
