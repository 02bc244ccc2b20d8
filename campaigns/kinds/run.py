"""Runs on up to 15 rows, judged by carrying out the manual's definitions on the auditor's table."""

import hashlib
import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from campaigns.certificates import Case, plain
from oipac_verify import InputError, fit
from oipac_verify.verifier.outcome import Report
from tests.runs import literal

__all__ = ["false_conclusions", "honest", "judge", "mutate"]

_FEATURES = {"thresholds": 1, "intervals": 1, "stumps": 2, "rectangles": 2, "finite": 3}
_CUBE_ROWS = 8


def honest(rng: Random, folder: Path) -> Case:
    """The table has repeated points, and may have a column that is no feature."""
    name, n = rng.choice(list(_FEATURES)), rng.choice((4, 6, 7, 8, 9, 11, 15))
    features = list("abc"[: _FEATURES[name]])
    values = range(2 if name == "finite" else rng.choice((2, 4, 50)))
    table = {key: rng.choices(values, k=n) for key in [*features, *["d"] * rng.randrange(2)]}
    table["y"] = [0, 0, 1, 1, *rng.choices((0, 1), k=n - 4)]
    rule = rng.choice(("gibbs", "cube")) if n <= _CUBE_ROWS else "gibbs"
    return Case(plain(fit(table, hypotheses=name, rule=rule, features=features)), {"data": table})


def mutate(case: Case, rng: Random) -> None:
    changes = (_change_result, _change_result, _change_rows, _change_pins, _refit, _refit)
    rng.choice(changes)(case, rng)


def _change_result(case: Case, rng: Random) -> None:
    """Most forgeries go on to choose the threshold that suits their scores."""
    run, scores = case.document, case.document["scores"]
    labels = run["labels"][2 * len(scores) - 1 :][: len(scores)]
    match rng.randrange(6):
        case 0 | 1 if scores:
            i = rng.randrange(len(scores))
            scores[i] = rng.choice((scores[i] - 1, -scores[i], labels[i] * run["denominator"]))
            run["threshold"], run["validation_errors"] = literal.best_threshold(scores, labels)
        case 2 | 3:
            u = run["threshold"] = rng.choice([*scores, 0, None])
            guesses = [1 if u is not None and score >= u else -1 for score in scores]
            run["validation_errors"] = sum(map(int.__ne__, guesses, labels))
        case 4:
            run["validation_errors"] = abs(run["validation_errors"] + rng.choice((-1, 1)))
        case _:
            run |= rng.choice(
                [{"hypotheses": name} for name in _FEATURES]
                + [{"rule": "gibbs"}, {"seed": 1}, {"denominator": 2 * run["denominator"]}]
            )


def _change_rows(case: Case, rng: Random) -> None:
    run = case.document
    rows, labels = run.get("points") or run["predictions"], run["labels"]
    i, j = rng.sample(range(len(rows)), 2)
    match rng.randrange(4):
        case 0:
            rows[i], rows[j], labels[i], labels[j] = rows[j], rows[i], labels[j], labels[i]
        case 1:
            labels[i] *= -1
        case 2:
            rows[i][-1] *= -1
        case _:
            column = rng.choice(list(case.options["data"].values()))
            column[i] = column[j]


def _change_pins(case: Case, rng: Random) -> None:
    record = case.document["table"]
    pins = {
        "seed": (0, 1, case.document["seed"]),
        "rows": ("1-4", record["rows"]),
        "features": (["a"], record["features"]),
        "label": ("y", "a"),
        "positive": (["0"], ["1"]),
        "hypotheses": ("stumps", case.document["hypotheses"]),
        "delta": ("1/1000", "9/10"),
    }
    name = rng.choice(list(pins))
    case.options[name] = rng.choice(pins[name])


def _refit(case: Case, rng: Random) -> None:
    """A true run, but of another seed, other rows, or a table with one label changed."""
    run, table = case.document, case.options["data"]
    n = len(table["y"])
    settings = {"data": table, "features": run["table"]["features"]}
    settings |= {key: run[key] for key in ("hypotheses", "rule")}
    change: dict[str, Any] = rng.choice(
        [
            {"seed": rng.randrange(1, 2**64)},
            {"rows": sorted(rng.sample(range(1, n + 1), n - 1))},
            {"positive": ["0"]},
            {"features": [rng.choice(list(table)[:-1])]},
            {"data": table | {"y": [*table["y"][:-1], 1 - table["y"][-1]]}},
        ]
    )
    try:
        case.document = plain(fit(**settings | change))
    except InputError:
        return
    if rng.random() < 0.5:
        if "data" in change:
            case.document["table"] = run["table"]
        else:
            case.options |= change


def judge(case: Case) -> bool | None:
    """None where a record lists other columns than the table's, which need not matter."""
    run, record, options = case.document, case.document["table"], case.options
    table, name, rule = options["data"], run["hypotheses"], run["rule"]
    rows, total = _rows(record["rows"]), len(table["y"])
    recorded = record | {"hypotheses": name, "seed": run["seed"], "rows": rows}
    pins = {"seed": 0} | options | {"rows": _rows(options.get("rows", f"1-{total}"))}
    if any(pins[key] != recorded[key] for key in pins.keys() & recorded.keys()):
        return False
    features, (positive,) = record["features"], map(int, record["positive"])
    wrong_shape = _FEATURES[name] == 1 < len(features)
    values = sorted(map(int, record["positive"] + record["negative"]))
    if wrong_shape or ("predictions" in run) != (name == "finite") or record["label"] in features:
        return False
    columns = np.array([table[key] for key in (*features, record["label"])])[:, np.array(rows) - 1]
    labels = np.where(columns[-1] == positive, 1, -1).astype(np.int8)
    points = columns[:-1].T.astype("<f8")
    if name == "finite":
        points = np.where(points == positive, 1, -1).astype(np.int8)
    heading = f"{len(rows)} {len(features)} {'signs' if name == 'finite' else 'numbers'}\n"
    digest = hashlib.sha256(heading.encode() + points.T.tobytes() + labels.tobytes()).hexdigest()
    order, k = literal.shuffle(len(rows), run["seed"]), len(rows) // 3 * (len(rows) > 5)
    stored = run.get("points") or run["predictions"]
    if (record["digest"], record["total_rows"], stored, run["labels"]) != (
        (digest, total, points[order].tolist(), labels[order].tolist())
    ):
        return False
    unit = max(1, k * (literal.GRID if rule == "gibbs" else math.factorial(2 * k)))
    scores = [unit * s for s in _scores(name, rule, _frozen(stored), tuple(run["labels"]), k)]
    best = literal.best_threshold(scores, run["labels"][2 * k - 1 :][:k])
    if (run["denominator"], run["scores"]) != (unit, scores):
        return False
    if (run["threshold"], run["validation_errors"]) != best:
        return False
    plain_table = record["columns"] == list(table) and values == sorted({*table[record["label"]]})
    return plain_table or None


def false_conclusions(case: Case, report: Report) -> Iterator[str]:
    """The bound on the risk, what it pays for, and the leave-one-out loss."""
    run, checks = case.document, {check.name: check for check in report.checks}
    if "risk" not in checks:
        return
    if (checks["risk"].status == "holds") != bool(report):
        yield "a risk bound that holds, in a run that is not verified"
    k, columns = len(run["scores"]), len(case.options["data"]) - 1
    features, delta = len(run["table"]["features"]), Fraction(case.options.get("delta", "0.05"))
    if features < columns and "features" not in case.options:
        delta /= (columns - 1) * math.comb(columns, features)
    bound = (
        min(1, run["validation_errors"] / k + math.sqrt(2 * math.log(2 / delta) / k)) if k else 1
    )
    if not 0 <= checks["risk"].values["risk_bound"] - bound < 1e-11:
        yield "the wrong bound on the risk"
    if checks["risk"].vacuous != (bound == 1):
        yield "the wrong label of vacuity"
    if k:
        rows = _frozen((run.get("points") or run["predictions"])[: 2 * k])
        loss = _loss(run["hypotheses"], run["rule"], rows, tuple(run["labels"][: 2 * k]))
        if Fraction(checks["leave-one-out"].values["loss"]) != loss:
            yield "the wrong leave-one-out loss"


def _rows(rows: str | list[int]) -> list[int]:
    if isinstance(rows, list):
        return rows
    spans = [list(map(int, span.split("-"))) for span in rows.split(",")]
    return [row for span in spans for row in range(span[0], span[-1] + 1)]


def _frozen(rows: list[list[float]]) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, rows))


@lru_cache(maxsize=64)
def _scores(name: str, rule: str, rows: Any, labels: Any, k: int) -> list[Fraction]:
    points, signs = np.array(rows), np.array(labels)
    training = points[: 2 * k - 1], signs[: 2 * k - 1]
    return [literal.suffix_average(name, rule, *training, x) for x in points[2 * k - 1 :][:k]]


@lru_cache(maxsize=64)
def _loss(name: str, rule: str, rows: Any, labels: Any) -> Any:
    return literal.leave_one_out_loss(name, rule, np.array(rows), np.array(labels))
