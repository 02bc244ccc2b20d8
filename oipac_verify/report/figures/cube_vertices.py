"""The arithmetic at each vertex of a cube that is small enough to try every subset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Cut, Weights
from oipac_verify.report.blocks import Block, Box, Cell, Code, Table
from oipac_verify.report.figures.cube_picture import pattern_of
from oipac_verify.report.wording import added, counted, subset, whole

__all__ = ["Subset", "Vertices", "bound_at", "room_at", "subsets_at"]


def bound_at(bound: Bound, d: int, rho: int) -> str:
    """The bound with its numbers put in.

    >>> bound_at(Bound("1/2", "1"), d=2, rho=3)
    '3 + √(1/2·2·3) + 1·2'
    """
    return f"{rho} + √({bound.a_squared}·{d}·{rho}) + {bound.b}·{d}"


def room_at(bound: Bound, d: int, rho: int) -> Code:
    """How a vertex's room comes from the bound."""
    return Code([f"room = ⌊{bound_at(bound, d, rho)}⌋ = {bound.floor(d, rho)}"])


@dataclass(frozen=True)
class Subset:
    """One instance of (6)."""

    points: Sequence[int]
    weights: Sequence[Fraction]
    rho: int
    width: Fraction

    @property
    def slack(self) -> Fraction:
        return self.rho + self.width - sum(self.weights)

    @property
    def outcome(self) -> str:
        if self.slack < 0:
            return f"the weights are too heavy by {-self.slack}"
        return f"there is {self.slack or 'nothing'} to spare"

    @property
    def sides(self) -> Code:
        right = added([Fraction(self.rho), self.width])
        return Code([f"Σ w   = {added(self.weights)}", f"ρ + R = {right}"])


def subsets_at(v: int, weights: Weights, geometry: Geometry) -> Iterator[Subset]:
    """Each nonempty subset, with the whole first."""
    n, rho = geometry.n, int(geometry.distances[v])
    row = [weights.at(v, p) for p in range(n)]
    for mask in reversed(range(1, 2**n)):
        points = [p for p in range(n) if mask >> p & 1]
        yield Subset(points, [row[p] for p in points], rho, geometry.width(mask))


@dataclass(frozen=True)
class Vertices:
    """`tightest` holds each vertex's subset to show for (6), if the certificate has weights."""

    certificate: CubeCertificate
    geometry: Geometry
    tightest: Sequence[Subset]

    def panels(self, cut: Cut | None = None) -> dict[str, Box]:
        """A panel for each vertex: what the certificate claims there, or its part in a cut."""
        panels = {}
        for v in range(2**self.geometry.n):
            blocks = [self._distance(v), *(self._in_cut(v, cut) if cut else self._claims(v))]
            panels[str(v)] = Box(f"{self._name(v)}, vertex {v}", blocks)
        return panels

    def table(self) -> Table:
        orientation = self.certificate.orientation
        header = ["Vertex", "Labels", "ρ"] + ["Arrows out", "Room"] * bool(orientation)
        header += ["Tightest subset in (6)", "Its slack"] * bool(self.tightest)
        rows = []
        for v, rho in enumerate(self.geometry.distances.tolist()):
            row: list[Cell] = [v, self._name(v), rho]
            if orientation:
                room = orientation.bound.floor(self.geometry.d, rho)
                row += [int(orientation.outgoing[v]).bit_count(), room]
            if self.tightest:
                row += [subset(self.tightest[v].points), str(self.tightest[v].slack)]
            rows.append(row)
        return Table(header, rows)

    def _name(self, v: int) -> str:
        return pattern_of(v, self.geometry.n)

    def _distance(self, v: int) -> str:
        nearest = min(self.certificate.patterns.tolist(), key=lambda f: (f ^ v).bit_count())
        if rho := (nearest ^ v).bit_count():
            mistakes = counted(rho, "mistake")
            return f"ρ = {rho}: a best hypothesis, {self._name(nearest)}, makes {mistakes}."
        return "ρ = 0: these labels are in the trace, so some hypothesis makes no mistake."

    def _in_cut(self, v: int, cut: Cut) -> Iterator[Block]:
        members = set(cut.vertices.tolist())
        inner = counted(sum(v ^ 1 << p in members for p in range(self.geometry.n)), "neighbour")
        yield f"It is in U, with {inner} there." if v in members else "It is not in U."
        if cut.refutes:
            yield f"Under the bound that this cut attacks, {cut.refutes}:"
            yield room_at(cut.refutes, self.geometry.d, int(self.geometry.distances[v]))

    def _claims(self, v: int) -> Iterator[Block]:
        certificate, d, rho = self.certificate, self.geometry.d, int(self.geometry.distances[v])
        if orientation := certificate.orientation:
            out = counted(int(orientation.outgoing[v]).bit_count(), "arrow")
            yield f"It has {out} out and room for {whole(orientation.bound.floor(d, rho))}:"
            yield room_at(orientation.bound, d, rho)
        yield self._edges(v)
        if self.tightest:
            D = self.tightest[v]
            verb = "fails" if D.slack < 0 else "is tightest"
            yield f"(6) {verb} on D = {subset(D.points)}, where {D.outcome}:"
            yield D.sides
        if rule := certificate.rule:
            loss = added([rule.at(v, p) for p in range(certificate.n)])
            yield f"The rule's loss is {loss}; its bound is {bound_at(rule.bound, d, rho)}."

    def _edges(self, v: int) -> Table:
        certificate, points = self.certificate, range(self.certificate.n)
        columns: dict[str, list[Cell]] = {
            "Point": [*points],
            "Neighbour": [self._name(v ^ 1 << p) for p in points],
        }
        if certificate.orientation:
            tails = int(certificate.orientation.outgoing[v])
            columns["Arrow"] = ["→ out" if tails >> p & 1 else "← in" for p in points]
        for name, weights in (("Weight", certificate.weights), ("Rule", certificate.rule)):
            if weights:
                columns[name] = [str(weights.at(v, p)) for p in points]
        return Table(list(columns), list(zip(*columns.values(), strict=True)))
