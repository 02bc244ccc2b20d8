"""The paper's definitions, word for word, and a brute-force judge that uses nothing else."""

from fractions import Fraction
from functools import cache, lru_cache
from itertools import product

from hypothesis import strategies as st

CLASSES = {
    "thresholds": lambda x, s, t: x >= s,
    "intervals": lambda x, s, t: s <= x <= t,
    "stumps": lambda x, s, t: x >= s if s <= t else x < s,
}


@st.composite
def traces(draw, most=5):
    """A tuple of distinct vertices, in any order, and the number of points."""
    n = draw(st.integers(1, most))
    vertices = st.lists(st.integers(0, 2**n - 1), min_size=1, max_size=20, unique=True)
    return tuple(draw(vertices)), n


def patterns(trace, n):
    return ["".join("-+"[f >> p & 1] for p in range(n)) for f in trace]


def vertex(pattern):
    return sum(1 << p for p, sign in enumerate(pattern) if sign == "+")


def trace_on_a_line(name, xs):
    ends = product([-float("inf"), *xs, float("inf")], repeat=2)
    return {"".join("-+"[CLASSES[name](x, s, t)] for x in xs) for s, t in ends}


def members(subset, n):
    return [p for p in range(n) if subset >> p & 1]


def distance(trace, v):
    return min((v ^ f).bit_count() for f in trace)


@cache
def width(trace, n, subset):
    ps = members(subset, n)
    best = (
        max(
            sum(e * (1 if f >> p & 1 else -1) for e, p in zip(signs, ps, strict=True))
            for f in trace
        )
        for signs in product((-1, 1), repeat=len(ps))
    )
    return Fraction(sum(best), 2 ** len(ps))


def vc_dimension(trace, n):
    sizes = ((len({f & D for f in trace}), D.bit_count()) for D in range(2**n))
    return max(size for seen, size in sizes if seen == 2**size)


def weight(trace, n, v, p):
    """Equation (9)."""
    fits = [min(trace, key=lambda f: ((v ^ f) & T).bit_count()) for T in range(2**n) if ~T >> p & 1]
    return Fraction(sum((v ^ fit) >> p & 1 for fit in fits), len(fits))


def fractions(section):
    rows, denominator = section["numerators"], section["denominator"]
    return tuple(tuple(Fraction(x, denominator) for x in row) for row in rows)


def breaks_6(trace, n, w):
    return any(_breaks_6_at(trace, n, v, tuple(w[v])) for v in range(2**n))


@lru_cache(maxsize=2**10)
def _breaks_6_at(trace, n, v, row):
    rho = distance(trace, v)
    return any(sum(row[p] for p in members(D, n)) > rho + width(trace, n, D) for D in range(2**n))


def within(loss, bound, d, rho):
    gap = loss - rho - Fraction(bound["b"]) * d
    return gap <= 0 or gap**2 <= Fraction(bound["a_squared"]) * d * rho


def capacity(bound, d, rho, most):
    return next((k for k in range(most) if not within(k + 1, bound, d, rho)), most)


def edges(vertices, n):
    inside = set(vertices)
    return sum(v ^ 1 << p in inside for v in inside for p in range(n)) // 2


def orientable(trace, n, bound, d):
    """Whether every edge can be given to one of its ends, by Kuhn's augmenting paths."""
    by_distance = [capacity(bound, d, rho, n) for rho in range(n + 1)]
    room = [by_distance[distance(trace, v)] for v in range(2**n)]
    holder = {}

    def place(edge, tried):
        for seat in ((v, k) for v in edge for k in range(room[v])):
            if seat not in tried:
                tried.add(seat)
                if seat not in holder or place(holder[seat], tried):
                    holder[seat] = edge
                    return True
        return False

    cube = ((v, v | 1 << p) for v in range(2**n) for p in range(n) if ~v >> p & 1)
    return all(place(edge, set()) for edge in cube)


def judge(document):
    """Whether every claim of a well-formed cube document, in plain lists, is true."""
    trace, n = tuple(map(vertex, document["trace"])), len(document["trace"][0])
    cube, dimension = range(2**n), vc_dimension(trace, n)
    d, rho = max(1, dimension), [distance(trace, v) for v in cube]

    def fractional(w):
        pairs = product(cube, range(n))
        whole = [len(row) for row in w] == [n] * 2**n
        return whole and all(0 <= w[v][p] == 1 - w[v ^ 1 << p][p] <= 1 for v, p in pairs)

    def bounded(w, bound):
        return fractional(w) and all(within(sum(w[v]), bound, d, rho[v]) for v in cube)

    claims = [document["vc_dimension"] == dimension]
    claims.append(sorted(document["trace"]) == sorted(patterns(set(trace), n)))
    if weights := document.get("weights"):
        w = fractions(weights)
        claims.append(fractional(w) and not breaks_6(trace, n, w))
    if rule := document.get("rule"):
        claims.append(bounded(fractions(rule), rule["bound"]))
    if orientation := document.get("orientation"):
        tails = [[out >> p & 1 for p in range(n)] for out in orientation["outgoing"]]
        claims.append(bounded(tails, orientation["bound"]))
        claims.append(set(orientation["outgoing"]) <= set(cube))
        claims.append(orientation["outdegrees"] == [sum(row) for row in tails])
    if labeled := document.get("leave_one_out"):
        v = vertex(labeled["labels"])
        heads = [v ^ tails[v][p] << p for p in range(n)]
        predicted = "".join("-+"[head >> p & 1] for p, head in enumerate(heads))
        stated = labeled["predictions"], labeled["errors"], labeled["best_errors"]
        claims.append(stated == (predicted, sum(tails[v]), rho[v]))
    for cut in document.get("cuts", ()):
        count = edges(cut["vertices"], n)
        claims.append(cut["edges"] == count)
        claims.append(len(set(cut["vertices"]) & set(cube)) == len(cut["vertices"]) > 0)
        if bound := cut.get("refutes"):
            room = {r: capacity(bound, d, r, count) for r in set(rho)}
            claims.append(count > sum(room[rho[v]] for v in cut["vertices"]))
    return all(claims)
