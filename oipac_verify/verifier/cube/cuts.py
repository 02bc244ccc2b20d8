"""Hall cuts: their edge counts, what they refute, and whether they prove a bound least."""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import Cut
from oipac_verify.verifier.cube.instance import EXACT, decided
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["Subgraph", "check_cut", "conclude_least"]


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
    findings = [
        "no smaller a works with this b" if a_least else "the cuts do not show that a is least",
        f"no smaller multiple of 1/{d} works as b, with {'any' if b_forced else 'this'} a"
        if b_least
        else "the cuts do not show that b is least",
    ]
    values = {"a_least": a_least, "b_least": b_least, "b_forced_by_trace": b_forced}
    status = Status.HOLDS if a_least and b_least else Status.NOTE
    return Check("least", status, f"{bound}: {'; '.join(findings)}", EXACT, values=values)
