"""Check a small cube certificate by the definitions: python checker.py CERTIFICATE.json"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from sympy import Rational


def require(holds: object, claim: str) -> None:
    if not holds:
        raise ValueError(f"it is not so that {claim}")


def fields(pairs: Any, names: str) -> list[Any]:
    section = dict(pairs)
    require(len(section) == len(pairs) and {*section} <= {*names.split()}, f"the keys are {names}")
    return [section.get(name) for name in names.split()]


def integers(values: Any, count: int, low: int, high: int) -> None:
    require(len(values) == count, f"a list has {count} entries")
    require(all(type(x) is int and low <= x <= high for x in values), f"{values} are in range")


def vertex(pattern: str, n: int) -> int:  # Bit p is set where point p is labeled +.
    require(re.fullmatch(f"[-+]{{{n}}}", pattern), f"{pattern!r} is a pattern of {n} signs")
    return sum(1 << p for p in range(n) if pattern[p] == "+")


def check(text: str | bytes) -> None:
    certificate = json.loads(text, object_pairs_hook=tuple)  # Pairs, so that repeats show.
    keys = "format version kind trace vc_dimension weights rule orientation cuts leave_one_out"
    *head, patterns, vc, weights, rule, arrows, cuts, run, _ = fields(certificate, f"{keys} source")
    require(repr(head) == "['oipac-certificate', 1, 'cube']", "this is a cube certificate")
    require(weights or rule or arrows or cuts, "something is claimed")
    require(type(patterns) is type(dict(certificate).get("cuts", [])) is list, "lists are lists")
    n = len(patterns[0])
    trace, cube, points = {vertex(pattern, n) for pattern in patterns}, range(2**n), range(n)
    require(1 <= n <= 8 and len(trace) == len(patterns), "patterns are distinct, on 1 to 8 points")
    shattered = [D for D in cube if len({f & D for f in trace}) == 2 ** D.bit_count()]
    require(type(vc) is int and vc == max(map(int.bit_count, shattered)), "the VC dimension is so")
    d, rho = max(1, vc), [min((v ^ f).bit_count() for f in trace) for v in cube]

    def within(loss: Any, bound: dict[str, str], v: int) -> bool:  # loss ≤ ρ + √(a²dρ) + bd
        texts = fields(bound, "a_squared b")
        require(all(re.fullmatch("[0-9]+(/0*[1-9][0-9]*)?", x) for x in texts), "a², b are p/q")
        gap = loss - rho[v] - Rational(texts[1]) * d
        return bool(gap <= 0 or gap**2 <= Rational(texts[0]) * d * rho[v])

    def shares(denominator: int, numerators: list[list[int]]) -> list[list[Any]]:
        require(type(denominator) is int and denominator > 0, "the denominator is positive")
        require(len(numerators) == 2**n, "every vertex has weights")
        for row in numerators:
            integers(row, n, 0, denominator)
        w = [[Rational(x, denominator) for x in row] for row in numerators]
        require(all(w[v][p] + w[v ^ 1 << p][p] == 1 for v in cube for p in points), "(5) holds")
        return w

    if weights is not None:
        w = shares(*fields(weights, "denominator numerators"))
        for D in cube:  # A set of points is a bit mask too, and so is a choice s of random signs.
            fits = (max(D.bit_count() - 2 * ((s ^ f) & D).bit_count() for f in trace) for s in cube)
            width = Rational(sum(fits), 2**n)
            loads = [sum(w[v][p] for p in points if D >> p & 1) for v in cube]
            require(all(loads[v] <= rho[v] + width for v in cube), f"(6) holds on the set {D}")
    if rule is not None:
        *table, bound = fields(rule, "denominator numerators bound")
        require(all(within(sum(w), bound, v) for v, w in enumerate(shares(*table))), "losses fit")
    if arrows is not None:
        outgoing, outdegrees, bound = fields(arrows, "outgoing outdegrees bound")
        integers(outgoing, 2**n, 0, 2**n - 1)
        integers(outdegrees, 2**n, 0, n)
        tails = shares(1, [[mask >> p & 1 for p in points] for mask in outgoing])  # One an edge.
        require(outdegrees == [sum(row) for row in tails], "the outdegrees are counted right")
        require(all(within(outdegrees[v], bound, v) for v in cube), "outdegrees meet the bound")
    for U, edges, bound in (fields(cut, "vertices edges refutes") for cut in cuts or []):
        integers(U, max(1, len(set(U))), 0, 2**n - 1)
        inner = sum(v ^ 1 << p in U for v in U for p in points) // 2
        require(type(edges) is int and edges == inner, "a cut's edges are counted right")
        if bound is not None:  # A capacity is the number of outdegrees from 1 up that fit.
            room = sum(within(k, bound, v) for v in U for k in range(1, edges + 1))
            require(edges > room, "a cut has more edges than capacity")
    if run is not None:
        labels, guesses, *errors = fields(run, "labels predictions errors best_errors")
        v = vertex(labels, n)
        require(vertex(guesses, n) == v ^ outgoing[v], "the predictions follow the arrows")
        require(repr(errors) == repr([outdegrees[v], rho[v]]), "the errors are counted right")


if __name__ == "__main__":
    try:
        require(len(sys.argv) == 2, "one certificate is named on the command line")
        check(Path(sys.argv[1]).read_bytes())
    except Exception as reason:  # Whatever goes wrong, the certificate is not accepted.
        sys.exit(f"rejected: {reason!r}")
    print("verified, for the trace as given: where it comes from is not checked")
