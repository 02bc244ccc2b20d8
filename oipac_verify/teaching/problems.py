"""Drawing one exercise: a problem, a wrong answer to start from, and a solution."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.assignment import Exercise, Problem
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Cut, Orientation, Weights
from oipac_verify.formats.patterns import to_strings
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.learner.weights import paper_weights

__all__ = ["POINTS", "Task", "draw_task"]

POINTS = 4
"""Few enough to work by hand, and enough for thousands of different traces."""

_VERTICES = range(2**POINTS)
_Vertices: TypeAlias = NDArray[Any]
_Cube: TypeAlias = Callable[..., CubeCertificate]
"""Makes a certificate on the drawn trace from its other fields."""


@dataclass(frozen=True)
class Task:
    """The `template` is the wrong answer that a student starts from."""

    problem: Problem
    template: CubeCertificate
    solution: CubeCertificate


def draw_task(exercise: Exercise, random: Random, taken: set[tuple[str, ...]]) -> Task:
    """A task whose trace is not in `taken`, so that no classmate's answer fits it."""
    while True:
        # Smaller traces seldom have a cut that is worth looking for.
        size = 8 if exercise == "cut" else 4 + _below(5, random)
        patterns = np.array(sorted(sorted(_VERTICES, key=lambda _: random.random())[:size]))
        trace = to_strings(from_vertices(patterns, POINTS))
        if trace in taken:
            continue
        geometry = Geometry.of(patterns, POINTS)
        cube = partial(CubeCertificate, trace, geometry.vc_dimension)
        if task := _MAKERS[exercise](cube, patterns, geometry, random):
            return task


def _below(limit: int, random: Random) -> int:
    # Of Random's methods, only random() is promised to give the same numbers in every Python.
    return int(random.random() * limit)


def _forgery(cube: _Cube, patterns: _Vertices, geometry: Geometry, random: Random) -> Task | None:
    """Give a vertex of the trace one edge's whole weight, so that (6) fails on a proper subset."""
    weights = paper_weights(patterns, POINTS)
    v, p = int(patterns[_below(len(patterns), random)]), _below(POINTS, random)
    forged = weights.numerators.astype(np.int64)
    forged[v, p], forged[v ^ 1 << p, p] = weights.denominator, 0
    loads = from_vertices(np.array(_VERTICES), POINTS) @ forged[v]
    broken = loads * 2**POINTS > geometry.widths * weights.denominator
    if broken[-1] or not broken.any():
        return None
    template = cube(weights=Weights(weights.denominator, forged))
    rows = tuple(map(tuple, forged.tolist()))
    problem = Problem(template.trace, denominator=weights.denominator, numerators=rows)
    return Task(problem, template, cube(weights=weights))


def _orient(cube: _Cube, patterns: _Vertices, geometry: Geometry, random: Random) -> Task | None:
    """Meet the least bound, from arrows that overload several vertices."""
    least, _ = least_orientation(geometry)
    if least is None:
        return None
    capacities = np.array(least.bound.capacities(geometry.d, geometry.radius))[geometry.distances]
    # Every arrow points away from one vertex.
    outgoing = np.array(_VERTICES) ^ _below(len(_VERTICES), random)
    start = Orientation(outgoing, np.bitwise_count(outgoing), least.bound)
    spare = int(capacities.sum()) - POINTS * 2 ** (POINTS - 1)
    if spare > POINTS or (start.outdegrees > capacities).sum() < 3:
        return None
    template, solution = (cube(orientation=x) for x in (start, least))
    return Task(Problem(template.trace, least.bound), template, solution)


def _cut(cube: _Cube, patterns: _Vertices, geometry: Geometry, random: Random) -> Task | None:
    """Refute a bound that neither of the obvious sets refutes: the trace, and the whole cube."""
    unit = Fraction(1, geometry.d)
    bound = Bound.of(unit, unit)
    for obvious in (patterns, np.array(_VERTICES)):
        edges = (np.bitwise_count(obvious[:, None] ^ obvious) == 1).sum() // 2
        if edges > bound.total(geometry.d, np.bincount(geometry.distances[obvious]).tolist()):
            return None
    orientation, cuts = least_orientation(geometry, a_squared=unit, b=unit)
    if orientation:
        return None
    start = Cut(patterns[:1], 0, bound)
    template, solution = (cube(cuts=(cut,)) for cut in (start, cuts[-1]))
    return Task(Problem(template.trace, bound), template, solution)


_MAKERS = {"forgery": _forgery, "orient": _orient, "cut": _cut}
