"""The least bound that an orientation of the cube can meet, and the cuts that prove it least."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import Cut, Orientation
from oipac_verify.runtime.progress import track
from oipac_verify.specification.orientation import relieve

__all__ = ["least_orientation", "least_rule_bound"]


def least_orientation(
    geometry: Geometry, *, a_squared: Fraction | None = None, b: Fraction | None = None
) -> tuple[Orientation | None, tuple[Cut, ...]]:
    """An orientation with the least bound, and the cuts that refute the next smaller ones.

    By default b is the least multiple of 1/d that the trace's own edges allow, and a the least for
    that b. Either may be fixed. If no orientation meets what was fixed, only the cut is returned.

    >>> orientation, cuts = least_orientation(Geometry.of(np.array([0b00, 0b01, 0b11]), 2))
    >>> print(orientation.bound, "and not", cuts[0].refutes)
    a² = 0, b = 1 and not a² = 4, b = 0
    """
    n, d = geometry.n, geometry.d
    outgoing = _balanced(n)
    cuts: list[Cut] = []
    if b is None:
        # With a = n only the trace's own vertices can be overloaded.
        free = Fraction(n**2) if a_squared is None else a_squared
        slacks = [Bound.of(free, Fraction(slack, d)) for slack in range(n + 1)]
        bound, cuts = _least(geometry, outgoing, slacks)
        b = Fraction(bound.b) if bound else Fraction(n)
    candidates = _root_candidates(geometry, b) if a_squared is None else [a_squared]
    bound, last = _least(geometry, outgoing, [Bound.of(a, b) for a in candidates])
    if bound is None:
        return None, (*cuts, *last)
    masks = outgoing.astype(np.min_scalar_type(2**n - 1))
    return Orientation(masks, np.bitwise_count(masks), bound), (*cuts, *last)


def least_rule_bound(geometry: Geometry, denominator: int, numerators: NDArray[Any]) -> Bound:
    """The least b, then the least a, that a fractional rule or a 0/1 orientation meets."""
    wide = np.int64 if denominator * geometry.n < 2**63 else object
    totals = geometry.worst_by_distance(numerators.sum(axis=1, dtype=wide))
    return Bound.through([Fraction(total, denominator) for _, total in totals], geometry.d)


def _balanced(n: int) -> NDArray[np.int32]:
    """The orientation in which every outdegree is within 1/2 of n/2."""
    # Neighbours differ in parity, so give one parity the even directions and the other the odd.
    outgoing = np.full(2**n, (2**n - 1) & int("01" * n, 2), dtype=np.int32)
    outgoing[np.bitwise_count(np.arange(2**n)) % 2 == 0] ^= 2**n - 1
    return outgoing


def _root_candidates(geometry: Geometry, b: Fraction) -> list[Fraction]:
    """Every a² at which a capacity steps up, as far as n, the largest outdegree."""
    n, d = geometry.n, geometry.d
    steps = {
        (capacity - rho - b * d) ** 2 / (d * rho)
        for rho in range(1, geometry.radius + 1)
        for capacity in range(n + 1)
        if capacity > rho + b * d
    }
    return sorted({Fraction(0), *steps})


def _least(
    geometry: Geometry, outgoing: NDArray[np.int32], bounds: Sequence[Bound]
) -> tuple[Bound | None, list[Cut]]:
    """The first of the increasing `bounds` that can be met, and a cut against the one before.

    Each cut rules out every bound that it refutes, so few flows are needed. The whole cube is the
    first cut, and often the last. Each flow starts from the last, and changes `outgoing`.
    """
    members = np.ones(len(outgoing), dtype=bool)
    cuts: list[Cut] = []
    index = 0
    with track("orientation"):
        while members.any():
            vertices = np.flatnonzero(members).astype(np.min_scalar_type(len(outgoing) - 1))
            # No edge points out of a cut, so its outdegrees add up to its inner edges.
            edges = int(np.bitwise_count(outgoing[members]).sum())
            shells = np.bincount(geometry.distances[members]).tolist()
            while index < len(bounds) and edges > bounds[index].total(geometry.d, shells):
                cuts = [Cut(vertices, edges, bounds[index])]
                index += 1
            if index == len(bounds):
                return None, cuts
            floors = bounds[index].capacities(geometry.d, geometry.radius)
            capacities = np.array([min(floor, geometry.n + 1) for floor in floors], np.int32)
            members = relieve(outgoing, capacities[geometry.distances])
    return bounds[index], cuts
