"""Audits of every form, judged by counting row by row and by exact binomial sums."""

import hashlib
import struct
from collections.abc import Iterator
from fractions import Fraction
from math import comb
from pathlib import Path
from random import Random
from typing import Any

import mpmath

from campaigns.audit_bounds import difference, group_bounds, limit, targets_of, threshold_passes
from campaigns.certificates import Case, plain
from campaigns.reals import binomial_tail, nudged, real
from oipac_verify import audit

__all__ = ["honest", "judge", "mutate"]

_RISKS = ("risk_bound", "hoeffding_bound", "naive_bound")
_METRICS = ("accuracy", "recall", "precision", "fpr")


def honest(rng: Random, folder: Path) -> Case:
    """The labels are 0, 1 and perhaps 2, of which 1 is positive. Scores have many ties."""
    n, noise = rng.choice((4, 8, 20, 40, 40)), rng.choice((0, 0.1, 0.1, 0.5))
    classes = range(rng.choice((2, 2, 3)))
    labels = [*classes, *rng.choices(classes, k=n - len(classes))]
    form = rng.choice(("plain", "plain", "metrics", "compare", "scores", "scores"))
    metrics = [m for m in _METRICS if form != "compare" or m != "precision"]
    metrics = ["accuracy"] if form == "plain" else rng.sample(metrics, rng.randint(1, 2))
    asked: dict[str, Any] = {"metric": metrics}
    table: dict[str, Any] = {"y": labels}
    if form == "scores":
        table["s"] = [(y == 1) + round(rng.gauss(0, noise), 1) for y in labels]
        asked["scores"] = "s"
    else:
        for name in "abcd"[: 2 if form == "compare" else rng.randint(1, 4)]:
            table[name] = [rng.choice(classes) if rng.random() < noise else y for y in labels]
    if form == "compare":
        asked["compare"] = rng.sample("ab", 2)
    if form != "plain" and rng.random() < 0.4:
        table["g"], asked["by"] = ["p", "q", *rng.choices("pqr", k=n - 2)], "g"
    if form == "scores" or rng.random() < 0.4:
        asked["require"] = "fpr<=0.7" if metrics[0] == "fpr" else f"{metrics[0]}>=0.3"
    if len(classes) > 2 and (form != "plain" or rng.random() < 0.5):
        asked["positive"] = [1]
    delta, tried = rng.choice(("1/20", "1/20", "1/2", "1e-9")), rng.choice((None, None, 5, 10**30))
    found = audit(table, label="y", delta=delta, tried=tried, **asked)
    pins = {"positive": [1]} if "positive" in asked and rng.random() < 0.8 else {}
    return Case(plain(found.certificate), {"data": table, **pins})


def mutate(case: Case, rng: Random) -> None:
    document, table = case.document, case.options["data"]
    risks, bounds = [key for key in _RISKS if key in document], document.get("bounds")
    metric = rng.choice(document["metrics"])
    match rng.randrange(14):
        case 0 | 1 | 2 if bounds:
            ends, side = rng.choice(list(bounds.values())), rng.randrange(2)
            ends[side] = rng.choice(
                (nudged(ends[side], rng), nudged(ends[side], rng), ends[1 - side])
            )
        case 0 | 1 | 2 | 3:
            key = rng.choice((*risks, "delta"))
            document[key] = rng.choice((nudged(document[key], rng),) * 3 + ("0", "1"))
        case 4 | 5:
            edge = (
                1 - Fraction(document["risk_bound"]) if risks else Fraction(rng.randrange(11), 10)
            )
            target = rng.choice((str(abs(edge)), nudged(str(abs(edge)), rng), "1/2", "1", "0"))
            if metric == "accuracy":
                document["claimed_accuracy"] = target
            else:
                document.setdefault("required", {})[metric] = target
        case 6 if "counts" in document:
            count, key = (
                rng.choice(document["counts"][metric]),
                rng.choice(("rows", "misses", "wins")),
            )
            count[key] = abs(count[key] + rng.choice((-1, 1)))
        case 6 | 7 if "errors" in document:
            i = rng.randrange(len(document["errors"]))
            document["errors"][i] = abs(document["errors"][i] + rng.choice((-1, 1)))
        case 7 | 8 | 9 if "threshold" in document:
            # The counts are made true, so only the threshold's own test can object.
            document["threshold"] = rng.choice(table["s"]) + rng.choice((0, 0, 0.01))
            document["counts"] = {m: list(_counts(case, m)) for m in document["metrics"]}
        case 8 if "selected" in document:
            document["selected"] = rng.choice(document["table"]["features"])
        case 9 if "compare" in document:
            document["compare"].reverse()
        case 9 if risks:
            _choose(case, rng)
        case 10:
            document[rng.choice(("rows", "tried"))] += rng.choice((-1, 1))
        case 11:
            column, row = table[rng.choice([n for n in table if n not in "yg"])], rng.randrange(4)
            column[row] = abs(column[row] - 1)
        case 12 if "g" in table and rng.random() < 0.5:
            table["h"] = [rng.randrange(2) for _ in table["g"]]  # It could have held the groups.
            case.options |= rng.choice(({}, {"by": "g"}))
        case 12:
            case.options["metric"] = rng.choice(_METRICS)
        case _:
            case.options["delta"] = rng.choice(("1/1000", "9/10"))


def _choose(case: Case, rng: Random) -> None:
    """A true audit of part of the table, or at a reckless δ, which the auditor may own."""
    table = case.options["data"]
    n, name = len(table["y"]), rng.choice(list(table)[1:])
    choice = rng.choice([{"rows": f"1-{rng.randint(2, n)}"}, {"features": [name]}, {"delta": 0.99}])
    positive = case.options.get("positive")
    found = audit(table, label="y", tried=rng.choice((None, 4)), positive=positive, **choice)
    case.document = plain(found.certificate)
    if "features" in choice and rng.random() < 0.5:
        case.document["table"]["columns"] = ["y", name]
    if rng.random() < 0.5:
        case.options |= choice


def judge(case: Case) -> bool:
    document, options = case.document, case.options
    delta, tried = Fraction(document["delta"]), document["tried"]
    asked = Fraction(str(options.get("delta", "1/20")))
    metrics, targets = document.get("metrics", ["accuracy"]), dict(document.get("required") or {})
    if document.get("claimed_accuracy") is not None:
        targets["accuracy"] = document["claimed_accuracy"]
    if not (0 < delta < 1 and (2 * delta <= 1 or "delta" in options) and _is_of_the_table(case)):
        return False
    if options.get("metric", metrics[0]) not in metrics or not targets.keys() <= {*metrics}:
        return False
    record, n = document["table"], document["rows"]
    scores, groups = record.get("scores"), record.get("groups") or []
    if scores and (document.get("threshold") is None or not targets):
        return False
    if scores and "metric" in options:
        # The auditor may then be asking about predictions, if some column could hold them.
        table = options["data"]
        if "h" in table or len({*table["s"]}) <= len({*table["y"]}):
            return False
    if groups and "h" in options["data"] and "by" not in options:
        return False
    counts = {metric: list(_counts(case, metric)) for metric in metrics}
    shares = len(metrics) + (len(targets) if document.get("compare") else 0)
    sides = tried * (len(groups) * (1 if scores else 2) or 1)
    for metric, text in targets.items():
        allowed = Fraction(text) if metric == "fpr" else 1 - Fraction(text)
        for k, m in ((count["misses"], count["rows"]) for count in counts[metric]):
            test = metric if scores else "recall"  # Without a threshold, the plain binomial tail.
            if not (
                0 <= allowed <= 1
                and threshold_passes(test, k, m, n, allowed, asked / shares / sides)
            ):
                return False
    if metrics == ["accuracy"] and not (scores or groups or document.get("compare")):
        return _risks_hold(document, counts["accuracy"][0]["misses"], delta)
    stated = {m: [{"wins": 0, "losses": 0} | c for c in cs] for m, cs in document["counts"].items()}
    true = {
        name: ends
        for m in metrics
        for name, ends in _bounds(document, m, counts[m], targets, delta / shares)
    }
    return stated == counts and all(
        name in true and Fraction(low) <= true[name][0] and true[name][1] <= Fraction(high)
        for name, (low, high) in (document.get("bounds") or {}).items()
    )


def _is_of_the_table(case: Case) -> bool:
    """Whether the record, the errors and the winner are the table's, with every choice paid for."""
    document, record, options = case.document, case.document["table"], case.options
    table, features, n = options["data"], record["features"], document["rows"]
    total, classes = len(table["y"]), len({*table["y"]})
    if options.get("rows", f"1-{total}") != f"1-{n}" or record["rows"] != f"1-{n}":
        return False
    if options.get("features", features) != features or record["total_rows"] != total:
        return False
    digest = hashlib.sha256(f"{n} {len(features)} outcomes\n".encode())
    for name in (record["label"], *features):
        digest.update(bytes(table[name][:n]))
    if record.get("scores"):
        digest.update(struct.pack(f"<{n}d", *(score + 0.0 for score in table[record["scores"]])))
    if record.get("by"):
        digest.update(struct.pack(f"<{n}i", *map(record["groups"].index, table[record["by"]])))
    columns = len(features) if "features" in options else len(table.keys() - {"y", "g"})
    if record.get("scores"):
        columns = 1  # The target is never pinned here, so the verifier pays for the others itself.
    splits = 6 if classes > 2 and record.get("positive") and "positive" not in options else 1
    bare = not any(map(document.get, ("claimed_accuracy", "required", "counts")))
    if splits > 1 and not bare:
        return False
    if record["digest"] != digest.hexdigest() or document["tried"] < columns * splits:
        return False
    if "positive" in options and record["positive"] != ["1"]:
        return False
    errors = [sum(_outcomes(case, "accuracy", name)[1]) for name in features]
    return not features or (document["errors"], document["selected"]) == (
        errors,
        features[errors.index(min(errors))],
    )


def _outcomes(case: Case, metric: str, name: str | None) -> tuple[list[bool], list[bool]]:
    """For each row, whether the metric is about it, and whether it is a miss."""
    document, table = case.document, case.options["data"]
    labels = table["y"][: document["rows"]]
    guesses = table[name] if name else [int(s >= document["threshold"]) for s in table["s"]]
    only_accuracy = document.get("metrics", ["accuracy"]) == ["accuracy"]
    merged = not name or (only_accuracy and document["table"].get("positive"))
    about, missed = [], []
    for y, guess in zip(labels, guesses, strict=False):
        about.append({"recall": y == 1, "precision": guess == 1, "fpr": y != 1}.get(metric, True))
        wrong = y != guess if metric == "accuracy" and not merged else (y == 1) != (guess == 1)
        missed.append(about[-1] and wrong)
    return about, missed


def _counts(case: Case, metric: str) -> Iterator[dict[str, int]]:
    document, table = case.document, case.options["data"]
    about, missed = _outcomes(case, metric, document.get("selected"))
    pair = [_outcomes(case, metric, name)[1] for name in document.get("compare") or ()]
    first, second = pair or (missed, missed)
    for group in document["table"].get("groups") or [None]:
        rows = [i for i in range(len(about)) if about[i] and (not group or table["g"][i] == group)]
        yield {
            "rows": len(rows),
            "misses": sum(missed[i] for i in rows),
            "wins": sum(second[i] > first[i] for i in rows),
            "losses": sum(first[i] > second[i] for i in rows),
        }


def _bounds(
    document: Any, metric: str, counts: list[dict[str, int]], targets: Any, share: Fraction
) -> Iterator[tuple[str, tuple[Fraction, Fraction]]]:
    places = [f" in {group}" for group in document["table"].get("groups") or ()]
    whole, tried = (
        {key: sum(count[key] for count in counts) for key in counts[0]},
        document["tried"],
    )

    def value(least: Fraction, most: Fraction) -> tuple[Fraction, Fraction]:
        return (least, most) if metric == "fpr" else (1 - most, 1 - least)

    if document.get("compare"):
        level = share / comb(tried, 2) / (1 + len(places))
        for place, count in zip(["", *places], [whole, *counts], strict=False):
            low, high = difference(count["wins"], count["losses"], count["rows"], level)
            yield f"{metric} difference{place}", (-high, -low) if metric == "fpr" else (low, high)
        if metric not in targets:
            return
    share /= tried
    if document["table"].get("scores"):
        for place, count in zip(places or [""], counts, strict=True):
            rates = targets_of(metric, count["rows"], document["rows"])
            if metric in targets:
                rates = [value(Fraction(0), Fraction(targets[metric]))[metric == "fpr"]]
            level = share / len(counts) / len(rates)
            sizes = count["misses"], count["rows"], document["rows"]
            passing = (rate for rate in rates if threshold_passes(metric, *sizes, rate, level))
            yield metric + place, value(Fraction(0), next(passing, Fraction(1)))
        return
    level = share**2 / 6 if places else share
    yield metric, value(Fraction(0), limit(whole["misses"], whole["rows"], level))
    if places:
        *rates_by_group, gap = group_bounds(
            [(c["misses"], c["rows"]) for c in counts], share / 2 / len(places)
        )
        yield f"{metric} gap", gap
        yield from (
            (metric + at, value(*ends)) for at, ends in zip(places, rates_by_group, strict=True)
        )


def _risks_hold(document: Any, k: int, delta: Fraction) -> bool:
    n, tried = document["rows"], document["tried"]
    risk, hoeffding, naive = (Fraction(document[key]) for key in _RISKS)
    if max(risk, hoeffding, naive) > 1:
        return False
    with mpmath.workdps(100):
        radius = mpmath.sqrt(mpmath.log(real(tried / delta)) / (2 * n))
        wide = hoeffding == 1 or real(hoeffding - Fraction(k, n)) >= radius
    levels = ((risk, delta / tried), (naive, delta))
    return bool(wide) and all(p == 1 or binomial_tail(k, n, p) <= level for p, level in levels)
