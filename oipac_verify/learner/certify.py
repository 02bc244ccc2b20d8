"""Making a cube certificate: from a trace, or from points under a class."""

import os
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import to_vertices
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.container import check_suffix
from oipac_verify.formats.cube import CubeCertificate, LeaveOneOut
from oipac_verify.formats.patterns import to_matrix, to_strings
from oipac_verify.formats.tables import Selection
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.learner.problem import pose
from oipac_verify.learner.weights import paper_weights
from oipac_verify.runtime.files import PathLike, check_output
from oipac_verify.runtime.numbers import Rational, parse_rational

__all__ = ["certify"]

MAX_JSON_POINTS = 20


def certify(
    data: Any = None,
    *,
    hypotheses: Any = None,
    points: int | None = None,
    trace: Sequence[str] | PathLike | None = None,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    ignore: Sequence[str | int] | None = None,
    rows: str | Sequence[int] | None = None,
    positive: Sequence[Any] | None = None,
    header: bool | None = None,
    a_squared: Rational | None = None,
    b: Rational | None = None,
    output: PathLike | None = None,
) -> CubeCertificate:
    """Orient the cube of one instance, and certify the result. Takes about 3ⁿ steps.

    Give one of: `data` (a table's path, a data frame, an array or a pair `(X, y)`) with a class
    `hypotheses`; a number of `points` in general position with a class; a `trace`, as patterns or a
    file. `label` to `header` choose from the table. Labels never affect the orientation.

    The bound is the least one, with `a_squared` or `b` fixed if given. If no orientation meets
    what was fixed, the certificate has none, and its last cut shows why. It is saved to `output`,
    if given. Raises InputError for unusable input, and LimitError past 22 points.

    >>> print(certify(hypotheses="intervals", points=6).orientation.bound)
    a² = 1/2, b = 1
    >>> certify(trace=["--", "+-", "++"], a_squared=0, b=0).cuts[0].edges
    4
    """
    fixed = {"a_squared": _coefficient(a_squared, "a²"), "b": _coefficient(b, "b")}
    selection = Selection(
        label=label, features=features, ignore=ignore, rows=rows, positive=positive, header=header
    )
    problem = pose(data, hypotheses=hypotheses, points=points, trace=trace, selection=selection)
    patterns, n = to_vertices(to_matrix(problem.trace)), len(problem.trace[0])
    if output is not None:
        check_output(output, *(x for x in (data, trace) if isinstance(x, str | os.PathLike)))
        if check_suffix(output) == ".json" and n > MAX_JSON_POINTS:
            raise LimitError(f"JSON holds up to {MAX_JSON_POINTS} points; name the output .npz")
    geometry = Geometry.of(patterns, n)
    orientation, cuts = least_orientation(geometry, **fixed)
    labeled = None
    if orientation and problem.labels is not None:
        labeled = _leave_one_out(orientation.outgoing, geometry, problem.labels)
    certificate = CubeCertificate(
        trace=problem.trace,
        vc_dimension=geometry.vc_dimension,
        weights=paper_weights(patterns, n),
        orientation=orientation,
        cuts=cuts,
        leave_one_out=labeled,
        source=problem.source,
    )
    if output is not None:
        certificate.save(output)
    return certificate


def _coefficient(value: Rational | None, name: str) -> Fraction | None:
    number = None if value is None else parse_rational(value, name)
    if number is not None and number < 0:
        raise InputError(f"{name} is {value}; it cannot be negative")
    return number


def _leave_one_out(outgoing: NDArray[Any], geometry: Geometry, labels: NDArray[Any]) -> LeaveOneOut:
    """Algorithm 1: hide each label in turn, and predict the head of the edge that remains."""
    v = int(to_vertices(labels[None] > 0)[0])
    # The completion with −1 at p is the tail exactly when the head has +1 there.
    predictions = np.array([int(outgoing[v & ~(1 << p)]) >> p & 1 for p in range(geometry.n)]) > 0
    truth, predicted = to_strings(np.stack([labels > 0, predictions]))
    errors = int((predictions != (labels > 0)).sum())
    return LeaveOneOut(truth, predicted, errors, int(geometry.distances[v]))
