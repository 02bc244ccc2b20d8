"""Algorithm 1 on one labeling, and whether its count of errors is a result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from oipac_verify.classes.vertices import pattern_of, vertices_of
from oipac_verify.formats.cube import LeaveOneOut, Orientation
from oipac_verify.specification.leave_one_out import PointOrder
from oipac_verify.verifier.cube.instance import Cube
from oipac_verify.verifier.cube.sweeps import paper_bound
from oipac_verify.verifier.outcome import Check, Status, decided

__all__ = ["check_labeling"]


def check_labeling(
    cube: Cube,
    orientation: Orientation,
    sample: LeaveOneOut,
    points: NDArray[Any] | None,
    least: Sequence[bool],
) -> Iterator[Check]:
    """`least` are the conclusions that prove the orientation's bound least, if it met that bound.

    A count that is true but could have been chosen is only a note.
    """
    n, d, outgoing = cube.geometry.n, cube.geometry.d, orientation.outgoing.astype(np.int64)
    v = int(vertices_of([sample.labels])[0])
    tails, rho = int(outgoing[v]), int(cube.geometry.distances[v])
    errors = tails.bit_count()
    # The head of the edge in direction p differs from v at p exactly where v is the tail.
    found = pattern_of(v ^ tails, n), errors, rho
    stated = sample.predictions, sample.errors, sample.best_errors
    values = cube.at(v) | dict(zip(("predictions", "errors", "best_errors"), found, strict=True))
    claim = (
        f"on {sample.labels}, Algorithm 1 predicts {stated[0]} and errs {stated[1]} times;"
        f" the best hypothesis errs {stated[2]} times"
    )
    check = decided("leave_one_out", found == stated, claim, values)
    if check.status is Status.HOLDS:
        order = PointOrder(cube.certificate.patterns, n, points)
        if doubt := _doubt(cube, orientation, order, points is not None, least):
            detail = f"the errors on these labels are not a result, because {doubt}"
            check = replace(check, status=Status.NOTE, detail=detail)
        else:
            mean = order.mean_errors(outgoing, v)
            aside = (
                f"; over all orders of the equal points, Algorithm 1 errs {mean} times on average"
            )
            detail = f"with the canonical orientation, {claim}{aside * (mean != errors)}"
            check = replace(check, detail=detail, values=values | {"mean_errors": str(mean)})
    yield check
    allowed = paper_bound().floor(d, rho)
    left, right = sympy.Rational(errors, n), cube.value(paper_bound(), rho) / n
    claim = f"(12) on these labels: {left} ≤ {right}"
    sides = {"left": str(left), "right": str(right)}
    check = decided("leave_one_out.12", errors <= allowed, claim, sides)
    yield replace(check, vacuous=allowed >= n)


def _doubt(
    cube: Cube, orientation: Orientation, order: PointOrder, has_points: bool, least: Sequence[bool]
) -> str | None:
    """Why the maker may have chosen the count, if so."""
    if not least or not all(least):
        return "only the canonical orientation counts, and this bound is not shown to be least"
    if not order.is_settled:
        if has_points:
            return "the order of the table's columns decides the order of some points"
        return "only the table can put these points in their canonical order; give it with --data"
    if not np.array_equal(orientation.outgoing, order.orient(cube.geometry, orientation.bound)):
        return "this orientation is not the canonical one and could be picked; certify again"
    return None
