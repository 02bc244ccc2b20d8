"""Selections among a few candidates, judged by counting and by exact binomial sums."""

import hashlib
from fractions import Fraction
from pathlib import Path
from random import Random

import mpmath

from campaigns.certificates import Case, plain
from campaigns.reals import binomial_tail, nudged, real
from oipac_verify import audit

__all__ = ["honest", "judge", "mutate"]

_BOUNDS = ("risk_bound", "hoeffding_bound", "naive_bound")


def honest(rng: Random, folder: Path) -> Case:
    n, noise = rng.choice((2, 3, 8, 20, 40)), rng.choice((0, 0.1, 0.5, 1))
    labels = [0, 1, *rng.choices((0, 1), k=n - 2)]
    names = "abcd"[: rng.randint(1, 4)]
    table = {name: [y ^ (rng.random() < noise) for y in labels] for name in names} | {"y": labels}
    delta, tried = rng.choice(("1/20", "1/2", "1e-9")), rng.choice((None, None, 5, 10**30))
    found = audit(table, label="y", delta=delta, tried=tried)
    return Case(plain(found.certificate), {"data": table})


def mutate(case: Case, rng: Random) -> None:
    document, table = case.document, case.options["data"]
    errors, n = document["errors"], len(table["y"])
    match rng.randrange(12):
        case 0 | 1 | 2:
            key = rng.choice((*_BOUNDS, "delta"))
            document[key] = nudged(document[key], rng)
        case 3:
            document[rng.choice(_BOUNDS)] = rng.choice(["0", "1", *map(document.get, _BOUNDS)])
        case 4:
            edge = str(abs(1 - Fraction(document["risk_bound"])))
            document["claimed_accuracy"] = rng.choice((edge, nudged(edge, rng), "1/2", "1", "0"))
        case 5:
            i = rng.randrange(len(errors))
            errors[i] = abs(errors[i] + rng.choice((-1, 1)))
        case 6:
            key = rng.choice(("rows", "tried"))
            document[key] += rng.choice((-1, 1))
        case 7:
            document["selected"] = rng.choice(document["table"]["features"])
        case 8:
            rng.choice(list(table.values()))[rng.randrange(n)] ^= 1
        case 9:
            case.options["delta"] = rng.choice(("1/1000", "9/10"))
        case _:
            _choose(case, rng)


def _choose(case: Case, rng: Random) -> None:
    """A true audit of part of the table, or at a reckless δ, which the auditor may own."""
    table = case.options["data"]
    n, name = len(table["y"]), rng.choice(list(table)[:-1])
    choice = rng.choice([{"rows": f"1-{rng.randint(1, n)}"}, {"features": [name]}, {"delta": 0.99}])
    if len({*table["y"]}) == 2:
        found = audit(table, label="y", tried=rng.choice((None, 4)), **choice)
        case.document = plain(found.certificate)
        if "features" in choice and rng.random() < 0.5:
            case.document["table"]["columns"] = [name, "y"]
        if rng.random() < 0.5:
            case.options |= choice


def judge(case: Case) -> bool | None:
    """None where the label has one value left, so that the record's values may be refused."""
    document, record, options = case.document, case.document["table"], case.options
    table, features, n = options["data"], record["features"], document["rows"]
    total, (positive,) = len(table["y"]), map(int, record["positive"])
    if options.get("rows", f"1-{total}") != f"1-{n}" or record["rows"] not in (f"1-{n}", str(n)):
        return False
    if options.get("features", features) != features or record["label"] in features:
        return False
    *columns, labels = (table[name][:n] for name in (*features, record["label"]))
    signs = bytes(1 if x == positive else 255 for column in (*columns, labels) for x in column)
    digest = hashlib.sha256(f"{n} {len(features)} signs\n".encode() + signs).hexdigest()
    errors = [sum(map(int.__ne__, column, labels)) for column in columns]
    if (record["digest"], record["total_rows"], document["errors"]) != (digest, total, errors):
        return False
    k, delta, tried = min(errors), Fraction(document["delta"]), document["tried"]
    risk, hoeffding, naive = bounds = [Fraction(document[key]) for key in _BOUNDS]
    claimed = Fraction(document.get("claimed_accuracy") or 0)
    if not (0 < delta < 1 and tried >= 1 and max(*bounds, claimed) <= 1):
        return False

    def covers(bound: Fraction, level: Fraction) -> bool:
        return bound == 1 or binomial_tail(k, n, bound) <= level

    with mpmath.workdps(100):
        radius = mpmath.sqrt(mpmath.log(real(tried / delta)) / (2 * n))
        claims = [
            document["selected"] == features[errors.index(k)],
            tried >= (len(features) if "features" in options else len(table) - 1),
            2 * delta <= 1 or "delta" in options,
            covers(risk, delta / tried),
            covers(naive, delta),
            hoeffding == 1 or real(hoeffding - Fraction(k, n)) >= radius,
            covers(1 - claimed, min(delta, Fraction(str(options.get("delta", 1)))) / tried),
        ]
    return all(claims) and (len({*table["y"]}) == 2 or None)
