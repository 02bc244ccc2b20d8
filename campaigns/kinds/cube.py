"""Cubes of one to five points, judged by the paper's definitions."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

from campaigns.certificates import Case, plain
from oipac_verify import certify
from oipac_verify.verifier.outcome import Report
from tests.cube import definitions as literal

__all__ = ["false_conclusions", "honest", "judge", "mutate"]

_HAIR = Fraction(1, 10**40)
_SECTIONS = ("weights", "rule", "orientation", "cuts")


def honest(rng: Random, folder: Path) -> Case:
    """From a random trace, from points in the certificate, or from the auditor's table."""
    n, name = rng.choice((1, 2, 3, 3, 3, 4, 4, 4, 5)), rng.choice(list(literal.CLASSES))
    options: dict[str, Any] = {} if rng.random() < 0.2 else {"engine": "sweep"}
    fixed = {key: Fraction(rng.randrange(7), 3) for key in ("a_squared", "b") if rng.random() < 0.2}
    match rng.randrange(5):
        case 0:
            table = {"x": rng.choices(range(n), k=n), "y": rng.choices((-1, 1), k=n)}
            document = plain(certify(table, hypotheses=name, label="y", **fixed))
            options |= {"data": table, "hypotheses": name, "label": "y"}
            if rng.random() < 0.5:
                del document["source"]
        case 1:
            document = plain(certify(hypotheses="thresholds", points=n, **fixed))
        case _:
            trace = rng.sample(range(2**n), rng.randint(1, rng.choice((2**n, min(2**n, 4)))))
            document = plain(certify(trace=literal.patterns(trace, n), **fixed))
    if rng.random() < 0.3:
        bound = {"a_squared": "0", "b": str(Fraction(n, 2 * max(1, document["vc_dimension"])))}
        coin_tosses = [[1] * n for _ in range(2**n)]
        document["rule"] = {"denominator": 2, "numerators": coin_tosses, "bound": bound}
    return Case(document, options)


def mutate(case: Case, rng: Random) -> None:
    """Many changes leave the certificate true."""
    changes = [_change_trace, _change_bound, _change_bound, _change_cuts, _change_cuts, _drop]
    if "weights" in case.document or "rule" in case.document:
        changes += [_change_weights] * 4
    if "orientation" in case.document:
        changes += [_change_orientation] * 3
    if "data" in case.options or "source" in case.document:
        changes += [_change_problem] * 4
    rng.choice(changes)(case, len(case.document["trace"][0]), rng)


def _change_trace(case: Case, n: int, rng: Random) -> None:
    document, (pattern,) = case.document, literal.patterns([rng.randrange(2**n)], n)
    if rng.random() < 0.7:
        document["trace"] = sorted({*document["trace"]} ^ {pattern}) or [pattern]
    else:
        document["vc_dimension"] = abs(document["vc_dimension"] + rng.choice((-1, 1)))


def _change_weights(case: Case, n: int, rng: Random) -> None:
    section = rng.choice([case.document[key] for key in _SECTIONS[:2] if key in case.document])
    factor = rng.choice((1, 1, 1, 3, 2**28, 2**52, 2**55, 2**59, 2**62, 10**30))
    rows = section["numerators"] = [[x * factor for x in row] for row in section["numerators"]]
    one = section["denominator"] = section["denominator"] * factor
    v = rng.randrange(2**n)
    if rng.random() < 0.25:
        rows[v][rng.randrange(n)] += rng.choice((-1, 1)) * rng.choice((1, 2**32, 2**64))
        return
    for p in rng.sample(range(n), rng.randint(1, n)):
        rows[v][p] = rng.choice((one, rows[v][p] + rng.choice((-1, 1, factor))))
        rows[v ^ 1 << p][p] = one - rows[v][p]


def _change_orientation(case: Case, n: int, rng: Random) -> None:
    orientation, v, p = case.document["orientation"], rng.randrange(2**n), rng.randrange(n)
    if rng.random() < 0.15:
        orientation["outdegrees"][v] += rng.choice((-1, 1, 256, 2**64))
        return
    for end in [v] if rng.random() < 0.25 else [v, v ^ 1 << p]:
        orientation["outgoing"][end] ^= 1 << p
        orientation["outdegrees"][end] = orientation["outgoing"][end].bit_count()


def _change_bound(case: Case, n: int, rng: Random) -> None:
    bounds = [case.document[key]["bound"] for key in _SECTIONS[1:3] if key in case.document]
    bounds += [cut["refutes"] for cut in case.document.get("cuts", ()) if "refutes" in cut]
    for bound in rng.sample(bounds, min(1, len(bounds))):
        key, step = rng.choice(("a_squared", "b")), rng.choice((1, Fraction(1, n), 10**9 * _HAIR))
        bound[key] = str(abs(Fraction(bound[key]) + rng.choice((-1, 1)) * step))


def _change_cuts(case: Case, n: int, rng: Random) -> None:
    cuts, v = case.document.setdefault("cuts", []), rng.randrange(2**n)
    if not cuts or rng.random() < 0.3:
        cuts.insert(0, cut := {"vertices": rng.sample(range(2**n), v + 1)})
    else:
        cut = rng.choice(cuts)
        cut["vertices"] = sorted({*cut["vertices"]} ^ {v}) or [v]
    cut["edges"] = abs(literal.edges(cut["vertices"], n) + rng.choice((-1, 0, 0, 0, 0, 1)))


def _drop(case: Case, n: int, rng: Random) -> None:
    present = [key for key in _SECTIONS if case.document.get(key)]
    if len(present) > 1:
        del case.document[rng.choice(present)]
    if "orientation" not in case.document:
        case.document.pop("leave_one_out", None)


def _change_problem(case: Case, n: int, rng: Random) -> None:
    table, source, p = case.options.get("data"), case.document.get("source"), rng.randrange(n)
    labeled = case.document.get("leave_one_out")
    match rng.randrange(5):
        case 0 if table:
            table["y"][p] *= -1
        case 1 | 2 if labeled:
            key = rng.choice(list(labeled))
            (pattern,) = literal.patterns([rng.randrange(2**n)], n)
            labeled[key] = pattern if isinstance(labeled[key], str) else rng.randint(0, n)
        case 3:
            naming = [part for part in (case.options, source) if part and "hypotheses" in part]
            rng.choice(naming)["hypotheses"] = rng.choice(list(literal.CLASSES))
        case _ if table:
            table["x"][p] = rng.randrange(n + 1)
        case _:
            source["points"][p] = [rng.randrange(2 * n + 2) / 2]


def judge(case: Case) -> bool | None:
    """None where only the digest of a table may tell two problems with one trace apart."""
    document, table, source = case.document, case.options.get("data"), case.document.get("source")
    trace, labeled = set(document["trace"]), document.get("leave_one_out")
    claims = [literal.judge(document)]
    if table:
        name, labels = case.options["hypotheses"], "".join("-+"[y > 0] for y in table["y"])
        claims.append(trace == literal.trace_on_a_line(name, table["x"]))
        claims.append(not labeled or labeled["labels"] == labels)
        claims.append(not source or _plural(source["hypotheses"]) == name)
    elif source:
        x = [value for (value,) in source["points"]]
        claims.append(trace == literal.trace_on_a_line(_plural(source["hypotheses"]), x))
    return None if all(claims) and table and source else all(claims)


def _plural(name: str) -> str:
    return name.removesuffix("s") + "s"


def false_conclusions(case: Case, report: Report) -> Iterator[str]:
    """Single checks and the verifier's own conclusions, whatever the verdict."""
    document, checks = case.document, {check.name: check for check in report.checks}
    if "input" in checks:
        yield f"well formed, but {checks['input'].detail}"
        return
    trace, n = tuple(map(literal.vertex, document["trace"])), len(document["trace"][0])
    d = max(1, literal.vc_dimension(trace, n))
    if report.facts["d"] != d:
        yield "the wrong d"
    if six := checks.get("weights.6"):
        broken = literal.breaks_6(trace, n, literal.fractions(document["weights"]))
        if six.status != ("refuted" if broken else "holds"):
            yield "the wrong status of (6)"
        if broken and not Fraction(six.witness["left"]) > Fraction(six.witness["right"]):
            yield "a witness against (6) that meets it"
    for key in ("rule", "orientation"):
        check = checks.get(f"{key}.bound")
        if check and check.vacuous != literal.within(n, document[key]["bound"], d, 0):
            yield f"the wrong label of vacuity on the {key}"
    count = checks.get("leave_one_out")
    if report and count and count.status == "holds" and (table := case.options.get("data")):
        order = Random(0).sample(range(n), n)
        reordered = {name: [cells[i] for i in order] for name, cells in table.items()}
        again = certify(reordered, hypotheses=case.options["hypotheses"], label="y")
        if count.values["mean_errors"] != str(again.mean_errors):
            yield "a count of errors that the order of the rows changes"
    if "least" in checks:
        yield from _false_minima(trace, n, d, document["orientation"]["bound"], checks["least"])


def _false_minima(trace: Any, n: int, d: int, bound: Any, check: Any) -> Iterator[str]:
    a_squared, b = Fraction(bound["a_squared"]), Fraction(bound["b"])
    lower = Fraction(math.ceil(b * d) - 1, d)
    smaller = {
        "a_least": (a_squared - _HAIR**2, b),
        "b_least": (a_squared, lower),
        "b_forced_by_trace": (n * n, lower),
    }
    for conclusion, (x, y) in smaller.items():
        possible = min(x, y) >= 0 and literal.orientable(trace, n, {"a_squared": x, "b": y}, d)
        if check.values[conclusion] and possible:
            yield f"{conclusion}, though a smaller bound can be met"
