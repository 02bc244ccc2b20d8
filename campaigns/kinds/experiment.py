"""Simulations of a few tiny trials, each drawn, fitted and scored again from the definitions."""

import hashlib
import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, product
from pathlib import Path
from random import Random
from typing import Any

import mpmath
import numpy as np

from campaigns.certificates import Case, plain
from campaigns.reals import binomial_tail, nudged, real
from oipac_verify import simulate
from oipac_verify.specification.voters import columns_of
from tests.runs import literal, literal_arrangement, literal_voters

__all__ = ["honest", "judge", "mutate"]

_LINES = {"thresholds": (1, 1000), "intervals": (2, 100)}
"""The VC dimension and the number of points."""


def honest(rng: Random, folder: Path) -> Case:
    family, rule = rng.choice(["hard"] * 8 + list(_LINES)), rng.choice(("gibbs", "bagging", "cube"))
    found = simulate(
        family,
        vc_dimension=rng.randint(2, 3) if family == "hard" else None,
        sizes=rng.sample(range(6, 9 if rule == "cube" else 14), rng.choice((1, 1, 2))),
        best_risks=rng.sample(("0", "1/10", "1/2"), rng.choice((1, 1, 2))),
        trials=rng.randint(1, 3) if family == "hard" else 1,
        delta=rng.choice(("1/20", "1/2", "9/10")),
        seed=rng.randrange(1000),
        rule=rule,
        bags=rng.randint(1, 5) if rule == "bagging" else None,
    )
    return Case(plain(found.certificate), {})


def mutate(case: Case, rng: Random) -> None:
    document, design = case.document, case.document["design"]
    constants, failures, outcomes = (document[k] for k in ("constants", "failures", "outcomes"))
    match rng.randrange(9):
        case 0 | 1:
            rng.choice(outcomes)[rng.randrange(len(outcomes[0]))] += rng.choice((-1, 1, 2**64))
        case 2:
            rng.shuffle(outcomes)
        case 3 | 4:
            name = rng.choice(list(constants))
            constants[name] = nudged(constants[name], rng)
        case 5:
            failures[rng.choice(list(failures))] += rng.choice((-1, 1))
        case 6:
            case.options["seed"] = design["seed"] + rng.randrange(2)
        case 7:
            design["delta"] = rng.choice(("1/100", "1/3", "4/5", nudged(design["delta"], rng)))
        case _:
            risks = [nudged(risk, rng) for risk in design["best_risks"]]
            changes = {"seed": design["seed"] + 1, "rule": "gibbs", "best_risks": risks}
            changes |= {"sizes": design["sizes"][::-1], "vc_dimension": 2}
            design.update([rng.choice(list(changes.items()))])


def judge(case: Case) -> bool | None:
    document, design = case.document, case.document["design"]
    family, d, delta = design["family"], design["vc_dimension"], Fraction(design["delta"])
    cells = list(product(map(Fraction, design["best_risks"]), design["sizes"]))
    possible = 0 < delta < 1 and max(cells)[0] <= 0.5 and d == _LINES.get(family, (d,))[0]
    bags = design.get("bags")
    possible &= (design["rule"] == "bagging") == (bags is not None)
    if document["version"] != 2 or design.get("fitted_bound", "binomial") != "binomial":
        return None
    if not possible or case.options.get("seed", design["seed"]) != design["seed"]:
        return False
    outcomes, ratios, failures = [], {}, Counter[str]()
    with mpmath.workdps(60):
        for best, n in cells:
            cell = family, d, design["rule"], bags, design["seed"], n, best
            trials = [_trial(*cell, trial) for trial in range(design["trials"])]
            share = (d + mpmath.log(real(1 / delta))) / n
            rate = mpmath.sqrt(real(best) * share) + share
            for who, column in (("learner", 0), ("erm", 2)):
                excess = sorted(Fraction(row[column], unit) for row, unit, _ in trials)
                tail = excess[math.ceil((1 - delta) * len(excess)) - 1]
                for name, value in (
                    (f"{who}_mean", sum(excess) / len(excess)),
                    (f"{who}_tail", tail),
                ):
                    ratios[name] = max(ratios.get(name, 0), real(value) / rate)
            for row, unit, size in trials:
                outcomes.append(row)
                failures.update(_failed(row, unit, size, n, best, delta, bags))
        return (
            outcomes == document["outcomes"]
            and all(real(text) >= ratios[name] for name, text in document["constants"].items())
            and all(failures[name] == count for name, count in document["failures"].items())
        )


def _failed(
    row: Any, unit: int, size: int, n: int, best: Fraction, delta: Fraction, bags: int | None
) -> list[str]:
    """The bounds that were wrong. Those on the learner's excess are at least 1 at these sizes."""
    learner, erm = (best + Fraction(row[column], unit) for column in (0, 2))
    tail, k, odds = binomial_tail(row[3], n, erm), n // 3, mpmath.log(real(size / delta))
    share, slack = literal.threshold_charge(k, bags, row[-1])
    wrong = {
        "selection": tail <= delta / size,
        "selection_naive": tail <= delta,
        "selection_hoeffding": real(erm - Fraction(row[3], n)) > mpmath.sqrt(odds / (2 * n)),
        "fitted": learner > slack and binomial_tail(row[1], k, learner - slack) <= delta * share,
        "realizable": best == 0 and real(erm) > odds / n,
        "realizable_exact": best == 0 and size * (1 - erm) ** n < delta,
        "agnostic": real(erm - best) > mpmath.sqrt(2 * (odds + mpmath.log(2)) / n),
    }
    return [name for name, failed in wrong.items() if failed]


@lru_cache(maxsize=16)
def _source(family: str, d: int, n: int, best: Fraction) -> tuple[Any, ...]:
    """The class, its inputs, its patterns in order, each point's gap, and the ends of the draws."""
    if family == "hard":
        share = Fraction(d - 1, n)
        stake = Fraction(math.isqrt(math.floor(2 * best * share * 4**20)), 2**20) + share
        light = min(2 * best + stake, Fraction(1))
        masses = [(1 - light, Fraction(0)), *[(light / (d - 1), best / (d - 1))] * (d - 1)]
        name = "finite"
        inputs = np.array([[1 if f >> p & 1 else -1 for f in range(2**d)] for p in range(d)])
    else:
        name, size = family, _LINES[family][1]
        masses, inputs = [(Fraction(1, size), best / size)] * size, np.arange(size * 1.0)[:, None]
    patterns = literal.listing(name, inputs)
    parts = (part for mass, flip in masses for part in (mass - flip, flip))
    ends = [math.floor(end * 2**63) for end in accumulate(parts)]
    gaps = [mass - 2 * flip for mass, flip in masses]
    return name, inputs, patterns[np.lexsort(patterns.T)], gaps, ends


@lru_cache(maxsize=256)
def _trial(
    family: str, d: int, rule: str, bags: int | None, seed: int, n: int, best: Fraction, trial: int
) -> tuple[list[int], int, int]:
    """A row of outcomes, its denominator, and the size of the class."""
    name, inputs, patterns, gaps, ends = _source(family, d, n, best)
    text = f"oipac trial {seed} {n} {best} {trial}"
    stream = hashlib.shake_256(text.encode()).digest(8 * n + 8)
    first, *words = (int.from_bytes(stream[8 * i : 8 * i + 8], "little") // 2 for i in range(n + 1))
    target, k = patterns[first % len(patterns)], n // 3
    places, flipped = np.divmod([sum(end <= word for end in ends) for word in words], 2)
    labels = np.where(target[places] != flipped, 1, -1)
    training = inputs[places[: 2 * k - 1]], labels[: 2 * k - 1]
    # On a line, points that compare alike with every training point have one score.
    keys = [tuple(np.sign(training[0] - x).flat) for x in inputs]
    masks = (literal_arrangement.bag(f"{text} ".encode(), index, k) for index in range(bags or 0))
    voters = [literal_voters.erm(name, columns_of(training[0]), training[1] * m) for m in masks]
    score = {
        key: sum(literal_voters.vote(voter, x) for voter in voters)
        if bags
        else literal.suffix_average(name, rule, *training, x)
        for key, x in dict(zip(keys, inputs, strict=True)).items()
    }
    validation = slice(2 * k - 1, 3 * k - 1)
    judged = [score[keys[place]] for place in places[validation]], labels[validation]
    u, errors = (
        literal.best_vote_threshold(*judged, bags) if bags else literal.best_threshold(*judged)
    )
    learner = np.array([u is not None and score[key] >= u for key in keys])
    losses = (patterns[:, places] != (labels > 0)).sum(axis=1)
    unit = math.lcm(*(gap.denominator for gap in gaps))

    def excess(signs: Any) -> int:
        return int(unit * sum(gaps[i] for i in np.flatnonzero(signs != target)))

    row = [excess(learner), errors, excess(patterns[losses.argmin()]), int(losses.min())]
    row += [bags + 2 if u is None else u] if bags else []
    return row, unit, len(patterns)
