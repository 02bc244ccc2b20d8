"""The canonical least-bound orientation: one for each trace, found without any choice.

A least-bound orientation is not unique, and one picked after seeing the labels could carry them.
So every step here is part of the definition. Bit p of `outgoing[v]` is 1 where v is the tail.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry

__all__ = ["Canonical", "canonical_orientation", "orient_within", "relieve"]

Vertices = NDArray[np.int32]


class Canonical(NamedTuple):
    """An orientation whose outdegree at distance ρ is at most ρ + √(root_squared·ρ) + slack."""

    outgoing: Vertices
    root_squared: Fraction
    slack: int


@lru_cache(maxsize=256)
def canonical_orientation(patterns: tuple[int, ...], n: int) -> Canonical:
    """The orientation of the n-cube around these vertices, in about n²·2ⁿ steps.

    The slack is the least that the trace's own edges allow, and the root the least for that slack.

    >>> outgoing, root_squared, slack = canonical_orientation((0b00, 0b01, 0b11), 2)
    >>> outgoing.tolist(), root_squared, slack
    ([1, 2, 3, 0], Fraction(0, 1), 1)
    """
    distances = Geometry.of(np.array(patterns), n).distances
    start = _toward_trace(distances, n)
    shells = range(1, int(distances.max()) + 1)
    slack, _ = _first_feasible(
        start, distances, ([slack] + [n + 1] * len(shells) for slack in range(n + 1))
    )
    roots = sorted({Fraction(j * j, rho) for rho in (1, *shells) for j in range(n + 1)})
    index, outgoing = _first_feasible(
        start,
        distances,
        ([rho + isqrt(int(root * rho)) + slack for rho in (0, *shells)] for root in roots),
    )
    outgoing.flags.writeable = False
    return Canonical(outgoing, roots[index], slack)


def orient_within(distances: NDArray[np.uint8], capacities: list[int]) -> Vertices:
    """The same orientation, for a caller who already knows the least capacities by distance."""
    start = _toward_trace(distances, len(distances).bit_length() - 1)
    return _first_feasible(start, distances, [capacities])[1]


def _toward_trace(distances: NDArray[np.uint8], n: int) -> Vertices:
    """The tail is the end farther from the trace; in a tie, the end v with |v| + p even."""
    vertices = np.arange(2**n, dtype=np.int32)
    parity = np.bitwise_count(vertices) & 1
    outgoing = np.zeros_like(vertices)
    for p in range(n):
        across = distances.reshape(-1, 2, 1 << p)[:, ::-1].ravel()
        tail = (distances > across) | ((distances == across) & (parity == p % 2))
        outgoing |= tail.astype(np.int32) << p
    return outgoing


def _first_feasible(
    start: Vertices, distances: NDArray[np.uint8], candidates: Iterable[list[int]]
) -> tuple[int, Vertices]:
    """The first capacities by distance that can be met, and the orientation that `relieve` gives.

    A failed attempt leaves a set `closed` with no edge pointing out of it, so the outdegrees in it
    add up to its inner edges. Capacities that give it less room than that are skipped untried.
    """
    outgoing, closed = start, np.ones(len(start), dtype=bool)
    edges, shells = int(np.bitwise_count(start).sum()), np.bincount(distances)
    for index, capacities in enumerate(candidates):
        if edges <= shells @ capacities[: len(shells)]:
            outgoing = start.copy()
            closed = relieve(outgoing, np.array(capacities, dtype=np.int32)[distances])
            if not closed.any():
                return index, outgoing
            edges = int(np.bitwise_count(outgoing[closed]).sum())
            shells = np.bincount(distances[closed])
    raise RuntimeError("no orientation meets the last capacities")


def relieve(outgoing: Vertices, capacities: Vertices) -> NDArray[np.bool_]:
    """Reverse edges, in place, until no outdegree exceeds its vertex's capacity.

    This is Hall's theorem made to run. It returns the empty set on success. Otherwise it returns
    the vertices with no path to spare capacity. No edge leaves them, none has room and one is
    overloaded, so they cannot hold their edges.

    A round takes the layers from the farthest to layer 1, and within each the directions p from
    0. A vertex of the layer that is still overloaded reverses its edge p if that leads out to the
    layer below. The edges of one direction are disjoint, so no order among vertices is needed.
    No vertex ever moves to a nearer layer, and one that stays overloaded moves out, so this ends.
    """
    n = len(outgoing).bit_length() - 1
    excess = np.bitwise_count(outgoing) - capacities
    while (overloaded := excess > 0).any():
        depth, layers = _layers(outgoing, excess < 0, overloaded)
        if (depth[overloaded] < 0).any():
            return depth < 0
        for level in range(len(layers) - 1, 0, -1):
            active = layers[level]
            for bit in (1 << p for p in range(n)):
                active = active[excess[active] > 0]
                if not len(active):
                    break
                tails = active[(outgoing[active] & bit != 0) & (depth[active ^ bit] == level - 1)]
                heads = tails ^ bit
                outgoing[tails] ^= bit
                outgoing[heads] ^= bit
                excess[tails] -= 1
                excess[heads] += 1
    return overloaded


def _layers(
    outgoing: Vertices, spare: NDArray[np.bool_], wanted: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], list[NDArray[np.intp]]]:
    """Each vertex's steps along outgoing edges to a `spare` one, until all `wanted` are reached.

    A set of vertices is held as the bits of one integer. Shifting it by 2^p then moves all its
    members across their edges in direction p at once.
    """
    size = len(outgoing)
    tails = [_as_bits(outgoing & step != 0) for step, _ in _directions(size)]
    depth = np.where(spare, 0, -1).astype(np.int32)
    layers = [np.flatnonzero(spare)]
    seen = heads = _as_bits(spare)
    goal = _as_bits(wanted)
    while heads and seen & goal != goal:
        reached = 0
        for tail, (step, lower) in zip(tails, _directions(size), strict=True):
            reached |= tail & ((heads & lower) << step | (heads >> step) & lower)
        heads = reached & ~seen
        seen |= heads
        packed = np.frombuffer(heads.to_bytes(size // 8 + 1, "little"), np.uint8)
        layer = np.flatnonzero(np.unpackbits(packed, bitorder="little").view(np.bool_))
        depth[layer] = len(layers)
        layers.append(layer)
    return depth, layers


@lru_cache(maxsize=8)
def _directions(size: int) -> list[tuple[int, int]]:
    """For each coordinate p: 2^p, and the set of the vertices with −1 at p."""
    vertices, steps = np.arange(size, dtype=np.int32), (2**p for p in range(size.bit_length() - 1))
    return [(step, _as_bits(vertices & step == 0)) for step in steps]


def _as_bits(members: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(members, bitorder="little").tobytes(), "little")
