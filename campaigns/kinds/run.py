"""Runs on up to 15 rows, judged by carrying out the manual's definitions on the auditor's table."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy.stats import beta

from campaigns.certificates import Case, plain
from oipac_verify import InputError, fit
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.specification.arrangement import View, arrange
from oipac_verify.specification.voters import columns_of
from oipac_verify.verifier.outcome import Report
from tests.runs import literal, literal_arrangement, literal_voters

__all__ = ["false_conclusions", "honest", "judge", "mutate"]

_FEATURES = {"thresholds": 1, "intervals": 1, "stumps": 2, "trees": 3, "rectangles": 2, "finite": 3}
_CHARGES = {
    "thresholds": 20,
    "intervals": 40,
    "stumps": 2.5,
    "trees": 2.5,
    "rectangles": 40,
    "finite": 20,
}
_CUBE_ROWS = 8
_BULK = ("points", "predictions", "labels", "scores", "tally", "levels", "voters", "parameters")


def honest(rng: Random, folder: Path) -> Case:
    """The table has repeated points, and may have text, gaps, and a column that is no feature."""
    name, n = rng.choice([*_FEATURES, "trees"]), rng.choice((4, 6, 7, 8, 9, 11, 15))
    rules = ["bagging"] * 3 * (name != "rectangles")
    rule = rng.choice(rules + (name != "trees") * ["gibbs", *["cube"] * (n <= _CUBE_ROWS)])
    features = list("abc"[: _FEATURES[name]])
    values = range(2 if name == "finite" else rng.choice((2, 4, 50)))
    table: dict[str, list[Any]] = {
        key: rng.choices(values, k=n) for key in [*features, *["d"] * rng.randrange(2)]
    }
    if rule == "bagging" and name in ("stumps", "trees") and rng.random() < 0.6:
        table["a"][rng.randrange(n)] = math.nan
        table["b"] = ["red", "red", "blue", *rng.choices(("red", "blue", "green", ""), k=n - 3)]
    table["y"] = [0, 0, 1, 1, *rng.choices((0, 1), k=n - 4)]
    bags = rng.randint(1, 4) if rule == "bagging" else None
    run = fit(table, hypotheses=name, rule=rule, bags=bags, features=features)
    return Case(plain(run), {"data": table})


def mutate(case: Case, rng: Random) -> None:
    own = _change_voters if "tally" in case.document else _change_rows
    changes = (_change_result, own, own, _change_table, _change_pins, _refit, _refit)
    rng.choice(changes)(case, rng)


def _validation(run: dict[str, Any]) -> tuple[list[int], list[int]]:
    if "tally" not in run:
        return run["scores"], run["labels"][2 * len(run["scores"]) - 1 :][: len(run["scores"])]
    rows = [
        (2 * votes - run["denominator"], label)
        for votes, counts in enumerate(run["tally"])
        for label, count in zip((-1, 1), counts, strict=True)
        for _ in range(count)
    ]
    return [score for score, _ in rows], [label for _, label in rows]


def _best(run: dict[str, Any]) -> tuple[int | None, int]:
    if "tally" in run:
        return literal.best_vote_threshold(*_validation(run), run["denominator"])
    return literal.best_threshold(*_validation(run))


def _change_result(case: Case, rng: Random) -> None:
    """Most forgeries go on to choose the threshold that suits their scores."""
    run = case.document
    scores, labels = _validation(run)
    match rng.randrange(6):
        case 0 | 1 if scores:
            i = rng.randrange(len(scores))
            if "tally" in run:
                run["tally"][
                    rng.choice([j for j, row in enumerate(run["tally"]) if any(row)])
                ].reverse()
            else:
                scores[i] = rng.choice((scores[i] - 1, -scores[i], labels[i] * run["denominator"]))
            run["threshold"], run["validation_errors"] = _best(run)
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


def _change_voters(case: Case, rng: Random) -> None:
    if voters := case.document.get("voters"):
        tests, values, sizes = voters["tests"], voters["values"], voters["sizes"]
        i = rng.randrange(len(tests))
        match rng.randrange(4):
            case 0:
                for nodes, moved in ((tests, sizes[0]), (values, sizes[0]), (sizes, 1)):
                    nodes[:] = nodes[moved:] + nodes[:moved]
            case 1 if tests[i] >= 0:
                tests[i] = rng.randrange(3 * len(case.document["table"]["features"]))
            case 2 if any(levels := case.document.get("levels", ())):
                next(filter(None, levels)).reverse()
            case _:
                values[i] = -values[i] if tests[i] < 0 else values[i] + rng.choice((-1, -0.5, 1))


def _change_rows(case: Case, rng: Random) -> None:
    run = case.document
    rows, labels = run.get("points") or run["predictions"], run["labels"]
    i, j = rng.sample(range(len(rows)), 2)
    match rng.randrange(3):
        case 0:
            rows[i], rows[j], labels[i], labels[j] = rows[j], rows[i], labels[j], labels[i]
        case 1:
            labels[i] *= -1
        case _:
            rows[i][-1] *= -1


def _change_table(case: Case, rng: Random) -> None:
    """Reordering the auditor's rows must change nothing; copying a cell usually must."""
    table = case.options["data"]
    order = rng.sample(range(len(table["y"])), len(table["y"]))
    if rng.random() < 0.7:
        case.options["data"] = {name: [cells[i] for i in order] for name, cells in table.items()}
    else:
        column = rng.choice(list(table.values()))
        column[order[0]] = column[order[1]]


def _change_pins(case: Case, rng: Random) -> None:
    run, record = case.document, case.document["table"]
    pins = {
        "seed": (0, 1, run["seed"]),
        "rows": ("1-4", record["rows"]),
        "features": (["a"], record["features"]),
        "label": ("y", "a"),
        "positive": (["0"], ["1"]),
        "hypotheses": ("stumps", run["hypotheses"]),
        "rule": ("gibbs", run["rule"]),
        "bags": (2, run["denominator"]),
        "delta": ("1/1000", "9/10"),
        "timeout": (10 ** rng.uniform(-6, -2),),
    }
    name = rng.choice(list(pins))
    case.options[name] = rng.choice(pins[name])


def _refit(case: Case, rng: Random) -> None:
    """A true run, but of another seed, other rows, or a table with one label changed."""
    run, table = case.document, case.options["data"]
    n = len(table["y"])
    settings = {"data": table, "features": run["table"]["features"], "bags": _bags(run)}
    settings |= {key: run[key] for key in ("hypotheses", "rule")}
    change: dict[str, Any] = rng.choice(
        [
            {"seed": rng.randrange(1, 2**64)},
            {"rows": sorted(rng.sample(range(1, n + 1), n - 1))},
            {"positive": ["0"]},
            {"bags": 5},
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


def _bags(run: dict[str, Any]) -> int | None:
    return run["denominator"] if run["rule"] == "bagging" else None


def _sample(case: Case) -> Any:
    """The recorded part of the auditor's table. The reader has a campaign of its own."""
    run, record = case.document, case.document["table"]
    selection = Selection(**{key: record[key] for key in ("label", "features", "rows", "positive")})
    mixed = bool(_bags(run)) and run["hypotheses"] in ("stumps", "trees")
    finite = run["hypotheses"] == "finite"
    return read_sample(
        case.options["data"], selection, predictions=finite, mixed=mixed, canonical=True
    )


def judge(case: Case) -> bool | None:
    """None where the time may run out, or the record differs in ways that need not matter."""
    run, record, options = case.document, case.document["table"], case.options
    name, rule, bags = run["hypotheses"], run["rule"], _bags(run)
    recorded = record | run | {"bags": bags, "rows": _rows(record["rows"])}
    pins = {"seed": 0} | options
    pins["rows"] = _rows(options.get("rows", f"1-{len(options['data']['y'])}"))
    if any(pins[key] != recorded[key] for key in pins.keys() & recorded.keys()):
        return False
    if _FEATURES[name] == 1 < len(record["features"]) or name == (
        "rectangles" if bags else "trees"
    ):
        return False
    try:
        sample = _sample(case)
    except InputError:
        return False
    if (record["digest"], record["total_rows"]) != (sample.record.digest, sample.record.total_rows):
        return False
    texts = [names is not None for names in sample.levels]
    key, order, views, sign = literal_arrangement.arrange_array(
        sample.points, sample.labels, run["seed"], texts
    )
    points, labels = sample.points[order], sample.labels[order]
    if bags:
        expected = _bagged(name, bags, points, labels, sample.levels, key, views, sign)
    else:
        expected, k = {"predictions" if name == "finite" else "points": points.tolist()}, _k(labels)
        unit = max(1, k * (literal.GRID if rule == "gibbs" else math.factorial(2 * k)))
        scores = _scores(name, rule, _frozen(points.tolist()), tuple(labels.tolist()), k)
        expected |= {"labels": labels.tolist(), "scores": [unit * score for score in scores]}
        if run["denominator"] != unit:
            return False
    if any(run.get(field) != expected.get(field) for field in _BULK):
        return False
    if (run["threshold"], run["validation_errors"]) != _best(run):
        return False
    lists = {
        key: list(getattr(sample.record, key)) for key in ("columns", "negative", "identifiers")
    }
    same = all(record.get(key, []) == names for key, names in lists.items())
    return (same and "timeout" not in options) or None


def _bagged(
    name: str, bags: int, points: Any, labels: Any, levels: Any, key: bytes, drawn: Any, sign: int
) -> dict[str, Any]:
    """The fields of a bagged run."""
    k, symmetric, views = _k(labels), name in ("stumps", "trees"), []
    for feature, values in drawn:
        if levels[feature] is not None:
            views.append(View(feature, 1, np.array([-1 if x is None else x for x in values])))
        else:
            falls = (
                name not in ("thresholds", "finite")
                and None not in values
                and values[0] > values[-1]
            )
            views.append(View(feature, -1 if falls else 1))
    sign, voters = sign if symmetric else 1, []
    for index in range(bags if k else 0):
        columns = columns_of(points[: 2 * k - 1], views, coarse=name == "trees")
        bag = literal_arrangement.bag(key, index, k, exact=name != "trees")
        weights = sign * labels[: 2 * k - 1] * bag
        if name == "trees":
            order = literal_arrangement.shuffled(
                key + b"order %d" % index, range(len(columns.tests))
            )
            (state,) = literal_arrangement.words(key + b"root %d" % index, 1)
            tree = literal_voters.greedy_tree(columns, weights, order, state)
        else:
            tree = literal_voters.erm(name, columns, weights)
        voters.append([(int(test), value * sign if test < 0 else value) for test, value in tree])
    tally = [[0, 0] for _ in range(bags + 1)]
    for point, label in list(zip(points, labels, strict=True))[2 * k - 1 :][:k]:
        tally[sum(literal_voters.vote(tree, point) > 0 for tree in voters)][int(label > 0)] += 1
    nodes = [node for tree in voters for node in tree]
    named = [
        sorted({int(v) for t, v in nodes if t == 3 * j + 2 and v >= 0}) for j in range(len(levels))
    ]
    fields: dict[str, Any] = {"tally": tally}
    if symmetric:
        pairs = zip(levels, named, strict=True)
        fields["levels"] = [names and [names[code] for code in codes] for names, codes in pairs]
    if k:
        fields["voters"] = {
            "sizes": list(map(len, voters)),
            "tests": [test for test, _ in nodes],
            "values": [
                named[t // 3].index(v) if t >= 0 and t % 3 == 2 and v >= 0 else v for t, v in nodes
            ],
        }
    return fields


def false_conclusions(case: Case, report: Report) -> Iterator[str]:
    """The bound on the risk, what it pays for, and the leave-one-out loss."""
    run, checks = case.document, {check.name: check for check in report.checks}
    if "risk" not in checks:
        return
    if (checks["risk"].status == "holds") != bool(report):
        yield "a risk bound that holds, in a run that is not verified"
    k, errors, bound = len(_validation(run)[0]), run["validation_errors"], 1.0
    if errors < k:
        share, slack = literal.threshold_charge(k, _bags(run), run["threshold"])
        delta = float(Fraction(case.options.get("delta", "0.05")) * share) / _charge(case)
        bound = min(1, beta.isf(delta, errors + 1, k - errors) + float(slack))
    if abs(checks["risk"].values["risk_bound"] - bound) > 1e-10:
        yield "the wrong bound on the risk"
    if checks["risk"].vacuous != (checks["risk"].values["risk_bound"] == 1):
        yield "the wrong label of vacuity"
    if k and not _bags(run):
        rows = _frozen((run.get("points") or run["predictions"])[: 2 * k])
        loss = _loss(run["hypotheses"], run["rule"], rows, tuple(run["labels"][: 2 * k]))
        if Fraction(checks["leave-one-out"].values["loss"]) != loss:
            yield "the wrong leave-one-out loss"


def _charge(case: Case) -> float:
    """The product of the manual's charges. Every number of bags here is a round one."""
    run, options, sample = case.document, case.options, _sample(case)
    name, rule, features = run["hypotheses"], run["rule"], len(sample.record.features)
    columns, usual_rule = len(options["data"]) - 1, "gibbs" if name == "rectangles" else "bagging"
    usual = set(sample.record.features) == set(options["data"]) - {
        sample.record.label,
        *sample.record.identifiers,
    }
    charges = {
        "hypotheses": _CHARGES[name],
        "rule": 1 if name == "trees" else 10 / 9 if rule == usual_rule else 20,
        "bags": 20 * 67 if _bags(run) else 1,
        "features": 1
        if columns == 1
        else 20 / 19
        if usual
        else 20 * columns * math.comb(columns, features),
        "positive": 1 if _bags(run) and name in ("stumps", "trees", "finite") else 2,
    }
    layout = arrange(sample.points, sample.labels, sample.levels, run["seed"]).ties or math.inf
    if options.get("seed"):
        layout = min(layout, 2) * (1 if _bags(run) else 2)
    elif rule == "cube":
        layout *= math.factorial(features) * 2**features
    elif name == "thresholds":
        layout *= 2
    return layout * math.prod(charge for pin, charge in charges.items() if pin not in options)


def _k(labels: Any) -> int:
    return len(labels) // 3 * (len(labels) > 5)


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
