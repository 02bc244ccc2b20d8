"""Hall cuts: what they refute, Theorem 2's proof on them, and what they prove least."""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

import numpy as np
import sympy
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import Cut, Weights
from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.outcome import EXACT, Check, Status, decided
from oipac_verify.verifier.radicals import ball, compare

__all__ = ["Subgraph", "check_chain", "check_cut", "conclude_least"]

Line = tuple[str, sympy.Expr, str, sympy.Expr]


@dataclass(frozen=True)
class Subgraph:
    """The graph that a set U induces: for each member, its distance and D_U(v) as a bit mask.

    `shells[ρ]` counts the members at distance ρ.
    """

    vertices: NDArray[np.int64]
    distances: NDArray[np.uint8]
    directions: NDArray[np.int32]
    shells: list[int]
    edges: int

    @classmethod
    def of(cls, geometry: Geometry, members: NDArray[Any]) -> Self:
        vertices = members.astype(np.int64)
        inside = np.zeros(2**geometry.n, dtype=np.bool_)
        inside[vertices] = True
        directions = np.zeros(len(vertices), dtype=np.int32)
        for p in range(geometry.n):
            directions |= inside.take(vertices ^ 1 << p) * np.int32(1 << p)
        distances = geometry.distances[vertices]
        edges = int(np.bitwise_count(directions).sum()) // 2
        return cls(vertices, distances, directions, np.bincount(distances).tolist(), edges)


def check_cut(name: str, cut: Cut, graph: Subgraph, d: int) -> Iterator[Check]:
    """The stated count, and the claim that it exceeds the capacities of a bound."""
    claim = f"its {len(graph.vertices):,} vertices span {cut.edges:,} edges"
    counts = {"stated": cut.edges, "counted": graph.edges}
    yield decided(f"{name}.edges", cut.edges == graph.edges, claim, counts)
    if cut.refutes:
        room = cut.refutes.total(d, graph.shells)
        count = f"{graph.edges:,} edges"
        claim = (
            f"no orientation meets {cut.refutes}: {count} > capacity {room:,}"
            if graph.edges > room
            else f"the cut does not refute {cut.refutes}: {count} fit in the capacity {room:,}"
        )
        values = {
            "vertices_by_distance": graph.shells,
            "capacity_by_distance": cut.refutes.capacities(d, len(graph.shells) - 1),
            "left": graph.edges,
            "right": room,
        }
        yield decided(f"{name}.refutes", graph.edges > room, claim, values)


def check_chain(
    name: str, graph: Subgraph, geometry: Geometry, weights: Weights | None
) -> Iterator[Check]:
    """(7), and each displayed line of Theorem 2's proof. Any `weights` are known to be in range."""
    widths = Fraction(int(geometry.widths[graph.directions].sum()), 2**geometry.n)
    room = int(graph.distances.sum()) + widths
    claim = f"(7): {graph.edges:,} edges ≤ Σ (ρ + R) = {room}"
    sides = {"left": str(graph.edges), "right": str(room)}
    yield decided(f"{name}.7", graph.edges <= room, claim, sides)
    steps, lines, statuses = [], [], []
    for text, left, relation, right in _lines(graph, geometry, weights):
        statuses.append(compare(left, relation, right))
        steps.append({"line": text, "left": _written(left), "right": _written(right)})
        lines.append(f"{text}:  {float(ball(left)):.7g} {relation} {float(ball(right)):.7g}")
    status = next((s for s in (Status.REFUTED, Status.UNDECIDED) if s in statuses), Status.HOLDS)
    witness = None if status is Status.HOLDS else steps[statuses.index(status)]
    claim = "each line of Theorem 2's proof, with s = ρ + shift·d"
    claim += "" if weights else ", except those about weights"
    engine, values = "sympy radicals, compared in Arb", {"steps": steps, "lines": lines}
    yield Check(f"{name}.chain", status, claim, engine, witness=witness, values=values)


def _lines(graph: Subgraph, geometry: Geometry, weights: Weights | None) -> Iterator[Line]:
    """Each sum is over the cut's vertices, and is named for its term: `deg_s` is Σ deg/√s."""
    d = geometry.d
    constants = {key: sympy.Rational(value) for key, value in paper_constants().items()}
    width, shift, slope, ratio = (constants[key] for key in ("width", "shift", "slope", "ratio"))
    c, two = 2 + 1 / (constants["lipschitz"] * d), constants["root"] / width
    degrees = np.bitwise_count(graph.directions)
    roots = [sympy.sqrt(rho + shift * d) for rho in range(len(graph.shells))]

    def over_roots(values: NDArray[Any]) -> sympy.Expr:
        fits = int(values.max()) * len(values) < 2**63
        sums = np.zeros(len(roots), dtype=np.int64 if fits else object)
        np.add.at(sums, graph.distances, values.astype(sums.dtype))
        return sympy.Add(*(total / root for total, root in zip(sums.tolist(), roots, strict=True)))

    edges, rhos = sympy.Integer(graph.edges), int(graph.distances.sum())
    root_s = sympy.Add(*(count * root for count, root in zip(graph.shells, roots, strict=True)))
    counts = np.bincount(degrees).tolist()
    root_deg = sympy.Add(*(count * sympy.sqrt(deg) for deg, count in enumerate(counts)))
    deg_s = over_roots(degrees)
    by_width = rhos + width * sympy.sqrt(d) * root_deg
    by_slope = rhos + shift * d * len(degrees) + slope * 2 * edges
    yield f"Σ (ρ + {width}√(d·deg)) ≤ Σ (s + {slope}·deg)", by_width, "≤", by_slope
    if weights:
        rows = weights.numerators.take(graph.vertices, axis=0)
        rows *= from_vertices(graph.directions, geometry.n)
        inner = rows.sum(axis=1, dtype=weights.sum_type)
        total = sympy.Rational(int(inner.sum(dtype=object)), weights.denominator)
        w_s = over_roots(inner) / weights.denominator
        yield "|E| = Σ w", edges, "=", total
        yield f"Σ w ≤ Σ (ρ + {width}√(d·deg))", total, "≤", by_width
        yield f"Σ deg/√s ≤ c·Σ w/√s, for c = {c}", deg_s, "≤", c * w_s
        yield f"Σ w/√s ≤ Σ (√s + {slope}·deg/√s)", w_s, "≤", root_s + slope * deg_s
    yield f"(1 − {slope}·c)·Σ deg/√s ≤ c·Σ √s", (1 - slope * c) * deg_s, "≤", c * root_s
    yield f"Σ deg/√s < {ratio}·Σ √s", deg_s, "<", ratio * root_s
    yield "(Σ √deg)² ≤ Σ deg/√s · Σ √s", root_deg**2, "≤", deg_s * root_s
    yield f"Σ √deg < {two}·Σ √s", root_deg, "<", two * root_s
    yield f"|E| ≤ Σ (ρ + {width}√(d·deg))", edges, "≤", by_width
    last = rhos + constants["root"] * sympy.sqrt(d) * root_s
    yield f"Σ (ρ + {width}√(d·deg)) < Σ (ρ + {constants['root']}√(d·s))", by_width, "<", last


@lru_cache(maxsize=2**12)
def _written(term: sympy.Expr) -> str:
    """A sum term by term, since sympy prints slowly and most terms recur."""
    if term.is_Add:
        return " + ".join(map(_written, term.args))
    return str(sympy.sstr(term, order="none"))


def conclude_least(
    bound: Bound, cuts: Sequence[tuple[int, list[int]]], geometry: Geometry
) -> Check:
    """Which coefficients of a verified bound cannot be lowered, by each cut's edges and shells."""
    n, d, radius = geometry.n, geometry.d, geometry.radius
    a_squared, b = bound.coefficients

    def impossible(capacities: Sequence[int]) -> bool:
        room = [min(capacity, n) for capacity in capacities]
        return any(edges > sum(map(operator.mul, shells, room)) for edges, shells in cuts)

    # Any smaller a loses a unit of capacity at each ρ > 0 where the bound is exactly an integer.
    just_below = bound.capacities(d, radius)
    for rho in range(1, radius + 1):
        root = just_below[rho] - rho - b * d
        if root >= 0 and root**2 == a_squared * d * rho:
            just_below[rho] -= 1
    a_least = not a_squared or impossible(just_below)
    # This is d times the next multiple of 1/d below b.
    slack = max(math.ceil(b * d) - 1, 0)
    b_least = not b or impossible(Bound.of(a_squared, Fraction(slack, d)).capacities(d, radius))
    b_forced = not b or impossible([slack] + [n] * radius)
    step = "whole number" if d == 1 else f"multiple of 1/{d}"
    findings = [
        "no smaller a works with this b" if a_least else "the cuts do not show that a is least",
        f"no smaller {step} works as b, with {'any' if b_forced else 'this'} a"
        if b_least
        else "the cuts do not show that b is least",
    ]
    values = {"a_least": a_least, "b_least": b_least, "b_forced_by_trace": b_forced}
    status = Status.HOLDS if a_least and b_least else Status.NOTE
    return Check("least", status, f"{bound}: {'; '.join(findings)}", EXACT, values=values)
