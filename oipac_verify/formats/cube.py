"""The cube certificate. docs/cube.md says what each field claims."""

from collections import Counter
from fractions import Fraction
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from oipac_verify.classes.vertices import vertices_of
from oipac_verify.errors import LimitError
from oipac_verify.formats.arrays import FloatArray, IntArray
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.container import Certificate, Section
from oipac_verify.formats.tables import TableRecord
from oipac_verify.formats.tables.record import MAX_COLUMNS

__all__ = [
    "MAX_POINTS",
    "CubeCertificate",
    "Cut",
    "LeaveOneOut",
    "Orientation",
    "Rule",
    "Source",
    "Weights",
    "check_points",
    "check_vertices",
]

MAX_POINTS = 22
MAX_CUTS = 1000
MAX_WEIGHT_BITS = 2**33
"""The bits of a denominator times the number of its weights."""

MAX_CUT_DIGITS = 200_000
"""The length of all the bounds that cuts refute, together."""

Count = Annotated[int, Meta(ge=0)]
Pattern = Annotated[str, Meta(pattern=r"\A[-+]+\Z")]


class Weights(Section, frozen=True):
    """w(v, p) is `numerators[v][p]` over `denominator`."""

    denominator: Annotated[int, Meta(ge=1)]
    numerators: IntArray

    def __post_init__(self) -> None:
        if int(self.denominator).bit_length() * self.numerators.size > MAX_WEIGHT_BITS:
            raise LimitError(f"the weights are past the limit of {MAX_WEIGHT_BITS:,} bits in all")

    @property
    def sum_type(self) -> np.dtype[Any]:
        """A type that holds any sum of up to 128 numerators in range."""
        return np.dtype(np.int64 if self.denominator < 2**56 else object)

    def at(self, v: int, p: int) -> Fraction:
        return Fraction(int(self.numerators[v, p]), self.denominator)


class Rule(Weights, frozen=True):
    """A fractional leave-one-out rule: w(v, p) is its chance of erring at p on the labeling v."""

    bound: Bound


class Orientation(Section, frozen=True):
    """Bit p of `outgoing[v]` is 1 where v is the tail of its edge in direction p."""

    outgoing: IntArray
    outdegrees: IntArray
    bound: Bound


class Cut(Section, frozen=True):
    """A set of vertices, its count of inner edges, and a bound that cannot hold that many."""

    vertices: IntArray
    edges: Count
    refutes: Bound | None = None


class LeaveOneOut(Section, frozen=True):
    """Algorithm 1 on one labeling, and the errors of the best hypothesis on it."""

    labels: Pattern
    predictions: Pattern
    errors: Count
    best_errors: Count


class Source(Section, frozen=True):
    """Where the trace comes from: a class, on either a table's rows or the points given here."""

    hypotheses: str
    table: TableRecord | None = None
    points: FloatArray | None = None

    def __post_init__(self) -> None:
        if (self.table is None) == (self.points is None):
            raise ValueError("a source has either a table or points")
        if self.points is not None and self.points.shape[-1] > MAX_COLUMNS:
            raise LimitError(f"the points are past the limit of {MAX_COLUMNS:,} features")


class CubeCertificate(Certificate, frozen=True):
    """Claims about the Boolean cube around one trace."""

    kind = "cube"

    trace: Annotated[tuple[Pattern, ...], Meta(min_length=1)]
    vc_dimension: Count
    weights: Weights | None = None
    rule: Rule | None = None
    orientation: Orientation | None = None
    cuts: Annotated[tuple[Cut, ...], Meta(max_length=MAX_CUTS)] = ()
    leave_one_out: LeaveOneOut | None = None
    source: Source | None = None

    @property
    def n(self) -> int:
        """The number of points."""
        return len(self.trace[0])

    @property
    def patterns(self) -> NDArray[np.int64]:
        """The trace as vertices."""
        return vertices_of(self.trace)

    def __post_init__(self) -> None:
        n = self.n
        check_points(n)
        if any(len(pattern) != n for pattern in self.trace):
            raise ValueError("the trace's patterns differ in length")
        if len(set(self.trace)) < len(self.trace):
            raise ValueError(f"the trace repeats {Counter(self.trace).most_common(1)[0][0]}")
        if not (self.weights or self.rule or self.orientation or self.cuts):
            raise ValueError("nothing is claimed: give weights, a rule, an orientation or cuts")
        for name, section in (("weights", self.weights), ("rule", self.rule)):
            if section:
                _check_shape(f"{name}.numerators", section.numerators, (2**n, n))
        if self.orientation:
            _check_shape("outgoing", self.orientation.outgoing, (2**n,))
            _check_shape("outdegrees", self.orientation.outdegrees, (2**n,))
            _check_range("outgoing", self.orientation.outgoing, n)
        for cut in self.cuts:
            check_vertices(cut.vertices, n)
        bounds = (cut.refutes for cut in self.cuts if cut.refutes)
        if sum(len(bound.a_squared + bound.b) for bound in bounds) > MAX_CUT_DIGITS:
            raise LimitError(f"the cuts' bounds are past the limit of {MAX_CUT_DIGITS:,} digits")
        if sample := self.leave_one_out:
            if not self.orientation:
                raise ValueError("leave_one_out needs the orientation that predicted")
            if not len(sample.labels) == len(sample.predictions) == n:
                raise ValueError(f"leave_one_out needs {n} labels and {n} predictions")
        if self.source and self.source.points is not None:
            _check_shape("source.points", self.source.points, (n, self.source.points.shape[-1]))


def check_points(n: int, advice: str = "") -> None:
    """Refuse a cube past the limit."""
    if n > MAX_POINTS:
        raise LimitError(f"{n:,} points are past the limit of {MAX_POINTS} for a cube{advice}")


def check_vertices(vertices: NDArray[Any], n: int) -> None:
    """A cut is a nonempty list of distinct vertices."""
    if vertices.ndim != 1 or not vertices.size:
        raise ValueError("a cut is a nonempty list of vertices")
    _check_range("a cut", vertices, n)
    # Among more than 2ⁿ vertices, the first 2ⁿ + 1 already hold a repeat.
    ordered = np.sort(vertices[: 2**n + 1].astype(np.int32))
    if len(repeats := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise ValueError(f"a cut repeats the vertex {repeats[0]}")


def _check_shape(name: str, array: NDArray[Any], shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise ValueError(f"{name} has the shape {array.shape}, but the trace needs {shape}")


def _check_range(name: str, array: NDArray[Any], n: int) -> None:
    for value in (int(array.min()), int(array.max())):
        if not 0 <= value < 2**n:
            raise ValueError(f"{name} holds {value}, outside the range 0 to {2**n - 1}")
