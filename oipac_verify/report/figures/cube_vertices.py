"""The arithmetic at one vertex: its outdegree against its capacity, and its weights against (6)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.report.blocks import Block, Box, Cell, Code, Table
from oipac_verify.report.figures.cube_picture import pattern_of
from oipac_verify.report.wording import counted, subset

__all__ = ["Subset", "Vertices", "added", "bound_at"]


def bound_at(bound: Bound, d: int, rho: int) -> str:
    """The bound with its numbers put in.

    >>> bound_at(Bound("1/2", "1"), d=2, rho=3)
    '3 + √(1/2·2·3) + 1·2'
    """
    return f"{rho} + √({bound.a_squared}·{d}·{rho}) + {bound.b}·{d}"


def added(terms: Sequence[Fraction]) -> str:
    """A sum with its total."""
    return " + ".join(map(str, terms)) + (f" = {sum(terms)}" if len(terms) > 1 else "")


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


@dataclass(frozen=True)
class Vertices:
    """The vertices of a cube that is small enough to try every subset at each."""

    certificate: CubeCertificate
    geometry: Geometry

    def panel(self, v: int) -> Box:
        return Box(f"{self._name(v)}, vertex {v}", list(self._panel(v)))

    def table(self) -> Table:
        orientation = self.certificate.orientation
        header = ["Vertex", "Labels", "ρ"] + ["Outdegree", "Capacity"] * bool(orientation)
        header += ["Tightest subset in (6)", "Its slack"] * bool(self._tightest)
        rows = []
        for v, rho in enumerate(self.geometry.distances.tolist()):
            row: list[Cell] = [v, self._name(v), rho]
            if orientation:
                capacity = orientation.bound.floor(self.geometry.d, rho)
                row += [int(orientation.outgoing[v]).bit_count(), capacity]
            if self._tightest:
                row += [subset(self._tightest[v].points), str(self._tightest[v].slack)]
            rows.append(row)
        return Table(header, rows)

    @cached_property
    def _tightest(self) -> list[Subset]:
        vertices = range(2**self.geometry.n if self.certificate.weights else 0)
        return [min(self.subsets(v), key=lambda D: D.slack) for v in vertices]

    def subsets(self, v: int) -> Iterator[Subset]:
        """Each nonempty subset, with the whole first; none if there are no weights."""
        n, rho, weights = self.geometry.n, int(self.geometry.distances[v]), self.certificate.weights
        if weights is None:
            return
        row = [weights.at(v, p) for p in range(n)]
        for mask in reversed(range(1, 2**n)):
            points = [p for p in range(n) if mask >> p & 1]
            width = Fraction(int(self.geometry.widths[mask]), 2**n)
            yield Subset(points, [row[p] for p in points], rho, width)

    def _name(self, v: int) -> str:
        return pattern_of(v, self.geometry.n)

    def _panel(self, v: int) -> Iterator[Block]:
        certificate, d, rho = self.certificate, self.geometry.d, int(self.geometry.distances[v])
        nearest = min(certificate.patterns.tolist(), key=lambda f: (f ^ v).bit_count())
        if rho:
            yield (
                f"ρ = {rho}: a best hypothesis, {self._name(nearest)}, makes"
                f" {counted(rho, 'mistake')}."
            )
        else:
            yield "ρ = 0: these labels are in the trace, so some hypothesis makes no mistake."
        if orientation := certificate.orientation:
            out, capacity = (
                int(orientation.outgoing[v]).bit_count(),
                orientation.bound.floor(d, rho),
            )
            relation = "exceeds" if out > capacity else "fills" if out == capacity else "is below"
            yield f"Outdegree {out} {relation} the capacity:"
            yield Code([f"⌊{bound_at(orientation.bound, d, rho)}⌋ = {capacity}"])
        yield self._edges(v)
        if self._tightest:
            tightest = self._tightest[v]
            yield f"(6) is tightest on D = {subset(tightest.points)}, where {tightest.outcome}:"
            yield tightest.sides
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
