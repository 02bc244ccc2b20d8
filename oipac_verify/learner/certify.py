"""Making a cube certificate: from a trace, or from points under a class."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import resolve
from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import pattern_of, to_vertices, vertices_of
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.cube import (
    MAX_POINTS,
    CubeCertificate,
    LeaveOneOut,
    Orientation,
    check_points,
)
from oipac_verify.formats.saving import check_suffix
from oipac_verify.formats.tables import Selection
from oipac_verify.learner.cube_result import CubeResult
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.learner.problem import Problem, pose, read_rows
from oipac_verify.learner.weights import paper_weights
from oipac_verify.results import check_destination
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational, parse_rational
from oipac_verify.specification.leave_one_out import PointOrder

if TYPE_CHECKING:
    from oipac_verify.learner.long_table import LocalResult

__all__ = ["certify"]

MAX_JSON_POINTS = 20


@overload
def certify(
    *,
    hypotheses: Any = None,
    points: int | None = None,
    trace: Sequence[str] | PathLike | None = None,
    a_squared: Rational | None = None,
    b: Rational | None = None,
    output: PathLike | None = None,
) -> CubeResult: ...
@overload
def certify(
    data: Any,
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
    seed: int | None = None,
    bags: int | None = None,
    cluster: str | None = None,
    output: PathLike | None = None,
) -> "CubeResult | LocalResult": ...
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
    seed: int | None = None,
    bags: int | None = None,
    cluster: str | None = None,
    output: PathLike | None = None,
) -> "CubeResult | LocalResult":
    """Orient the cube of one instance, and certify its least bound, in about 3ⁿ steps.

    A labeled table of more than 22 rows has too large a cube. Then (5), (6) and (11) are certified
    for its own labeling alone, in time near linear in the rows.

    Parameters
    ----------
    data
        A table's path, a data frame, an array or a pair `(X, y)`. Labels never affect the
        orientation. Give exactly one of `data`, `points` and `trace`.
    hypotheses
        The class: a name or your own object. A `trace` needs none.
    points
        A number of points in general position.
    trace
        Patterns such as ``"++--"``, or a file of them.
    label, features, ignore, rows, positive, header
        The part of the table to use.
    a_squared, b
        Coefficients of the bound to fix. The others are made least.
    seed, bags, cluster
        For a long table: the auditor's seed (0), an even number of bags (128), and the address of a
        Dask scheduler to fit them on.
    output
        A .json or .npz file for the certificate.

    Returns
    -------
    CubeResult or LocalResult
        It is false if no orientation meets what was fixed, and then its last cut shows why; or if
        a long table's weights break a bound.

    Raises
    ------
    InputError
        If the input cannot be used, or is past a limit.

    Examples
    --------
    >>> print(certify(hypotheses="intervals", points=6).orientation.bound)
    a² = 1/2, b = 1
    >>> certify(trace=["--", "+-", "++"], a_squared=0, b=0).cuts[0].edges
    4
    """
    fixed = {"a_squared": _coefficient(a_squared, "a²"), "b": _coefficient(b, "b")}
    selection = Selection(
        label=label, features=features, ignore=ignore, rows=rows, positive=positive, header=header
    )
    check_destination(output, data, trace)
    if data is not None and hypotheses is not None and points is None and trace is None:
        hypotheses = resolve(hypotheses)
        data = read_rows(data, hypotheses.name, selection)
        if len(data.points) > MAX_POINTS and data.labels is not None:
            from oipac_verify.learner.long_table import certify_labeling

            if set(fixed.values()) != {None}:
                raise InputError(f"--a-squared and --b are for cubes, of up to {MAX_POINTS} rows")
            result = certify_labeling(data, hypotheses, seed=seed, bags=bags, cluster=cluster)
            return result.saved_to(output)
        check_points(len(data.points), "; give --label to certify one labeling, or fewer --rows")
    if (seed, bags, cluster) != (None, None, None):
        raise InputError(f"--seed, --bags and --cluster are for over {MAX_POINTS} labeled rows")
    problem = pose(data, hypotheses=hypotheses, points=points, trace=trace, selection=selection)
    if output is not None and check_suffix(output) == ".json" and problem.n > MAX_JSON_POINTS:
        raise LimitError(f"JSON holds up to {MAX_JSON_POINTS} points; name the output .npz")
    return _certify_cube(problem, fixed).saved_to(output)


def _certify_cube(problem: Problem, fixed: dict[str, Fraction | None]) -> CubeResult:
    patterns, n = vertices_of(problem.trace), problem.n
    geometry = Geometry.of(patterns, n)
    orientation, cuts = least_orientation(geometry, **fixed)
    labeled = mean_errors = None
    if orientation and problem.labels is not None:
        v, order = int(to_vertices([problem.labels])[0]), PointOrder(patterns, n, problem.points)
        if set(fixed.values()) == {None}:
            masks = order.orient(geometry, orientation.bound).astype(orientation.outgoing.dtype)
            orientation = Orientation(masks, np.bitwise_count(masks), orientation.bound)
            mean_errors = order.mean_errors(masks, v) if order.is_settled else None
        labeled = _leave_one_out(orientation.outgoing, geometry, v)
    certificate = CubeCertificate(
        trace=problem.trace,
        vc_dimension=geometry.vc_dimension,
        weights=paper_weights(patterns, n),
        orientation=orientation,
        cuts=cuts,
        leave_one_out=labeled,
        source=problem.source,
    )
    return CubeResult(certificate, mean_errors)


def _coefficient(value: Rational | None, name: str) -> Fraction | None:
    number = None if value is None else parse_rational(value, name)
    if number is not None and number < 0:
        raise InputError(f"{name} is {value}; it cannot be negative")
    return number


def _leave_one_out(outgoing: NDArray[Any], geometry: Geometry, v: int) -> LeaveOneOut:
    """Algorithm 1: hide each label of v in turn, and predict the head of the edge that remains."""
    n = geometry.n
    # The completion with −1 at p is the tail exactly when the head has +1 there.
    predicted = sum(int(outgoing[v & ~(2**p)]) & 2**p for p in range(n))
    errors, best = (predicted ^ v).bit_count(), int(geometry.distances[v])
    return LeaveOneOut(pattern_of(v, n), pattern_of(predicted, n), errors, best)
