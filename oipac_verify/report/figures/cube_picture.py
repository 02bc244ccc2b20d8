"""Views of a small cube: its arrows, its weights, its distance shells, and a set of vertices."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from statistics import fmean

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.cube import Orientation, Weights
from oipac_verify.report.figures.diagram import Band, Diagram, Edge, Node
from oipac_verify.report.wording import about

__all__ = ["MAX_DRAWN_POINTS", "CubePicture", "pattern_of"]

# Where each coordinate's edges point. The last two were searched for, so that no edge touches a
# vertex other than its own two.
_AXES: dict[int, Sequence[complex]] = {
    1: (320,),
    2: (320, -260j),
    3: (340, -290j, 160 - 110j),
    4: (237, -304j, 183 - 123j, 339 + 66j),
    5: (148 - 38j, -68 - 123j, 195 - 205j, 205 + 183j, 365 + 72j),
}
MAX_DRAWN_POINTS = max(_AXES)
_MARGIN = 40
_SHELL_HEIGHT, _SHELL_SPACING, _SHELL_INDENT = 190, 66, 70

_VERTICES = (
    "A vertex shows its labels and its distance ρ; the dark ones, with ρ = 0, are the trace."
)


def pattern_of(v: int, n: int) -> str:
    """A vertex's labels, with a true minus sign so that the two signs are equally wide."""
    return "".join("−+"[v >> p & 1] for p in range(n))


@dataclass(frozen=True)
class CubePicture:
    """`failing` holds the vertex, or the two ends of the edge, to be marked as wrong."""

    geometry: Geometry
    failing: Collection[int] = ()

    def plain(self) -> Diagram:
        """The cube and the trace, and nothing that a certificate claims."""
        n = self.geometry.n
        corners = [sum((_AXES[n][p] for p in range(n) if v >> p & 1), 0j) for v in range(2**n)]
        low = complex(min(z.real for z in corners), min(z.imag for z in corners))
        places = [z - low + _MARGIN * (1 + 1j) for z in corners]
        size = complex(max(z.real for z in places), max(z.imag for z in places))
        edges = [self._edge(u, v, places, 0) for u, v in self._pairs()]
        return Diagram("Cube", size + _MARGIN * (1 + 1j), self._nodes(places), edges, _VERTICES)

    def arrows(self, orientation: Orientation) -> Diagram:
        legend = f"{_VERTICES} The thick arrows leave the ringed vertex: they are its mistakes."
        return replace(self._oriented(self.plain(), orientation), name="Arrows", legend=legend)

    def weights(self, name: str, weights: Weights) -> Diagram:
        view = self.plain()
        edges = [
            replace(edge, labels=tuple(_short(weights.at(end, _direction(u, v))) for end in (u, v)))
            for edge, (u, v) in zip(view.edges, self._pairs(), strict=True)
        ]
        dense = self.geometry.n > 3
        whose = "the ringed vertex's edges carry" if dense else "each edge carries"
        legend = f"{_VERTICES} At each end, {whose} that end's share of the mistake."
        return replace(view, name=name, edges=edges, legend=legend, look="dense" * dense)

    def shells(self, orientation: Orientation | None) -> Diagram:
        """The same graph with a row for each distance, and the trace at the bottom."""
        n, radius = self.geometry.n, self.geometry.radius
        rows = [[v for v in range(2**n) if self._rho[v] == rho] for rho in range(radius + 1)]
        width = max(*(len(row) * _SHELL_SPACING for row in rows), 700)
        places = [0j] * 2**n
        for rho, row in enumerate(rows):
            below = {
                v: [places[v ^ 1 << p].real for p in range(n) if self._rho[v ^ 1 << p] < rho]
                for v in row
            }
            row.sort(key=lambda v: fmean(below[v] or [v.bit_count()]))
            for position, v in enumerate(row):
                x = _SHELL_INDENT + width * (position + 0.5) / len(row)
                places[v] = complex(x, (radius - rho + 0.5) * _SHELL_HEIGHT)
        edges = [
            self._edge(u, v, places, 0.8j * _SHELL_HEIGHT * (self._rho[u] == self._rho[v]))
            for u, v in self._pairs()
        ]
        bands = [
            Band(f"ρ = {rho}", (radius - rho) * _SHELL_HEIGHT + 50, _SHELL_HEIGHT - 100)
            for rho in range(radius + 1)
        ]
        size = complex(width + _SHELL_INDENT, (radius + 1) * _SHELL_HEIGHT)
        legend = (
            "The same cube, sorted by distance from the trace. No edge skips a shell: that is (3)."
        )
        view = Diagram("Shells", size, self._nodes(places), edges, legend, bands)
        return self._oriented(view, orientation) if orientation else view

    def cut(self, name: str, members: Collection[int]) -> Diagram:
        view = self.plain()
        nodes = [
            node if v in members else replace(node, look=f"{node.look} outside")
            for v, node in enumerate(view.nodes)
        ]
        edges = [
            replace(edge, look="inside" if u in members and v in members else "outside")
            for edge, (u, v) in zip(view.edges, self._pairs(), strict=True)
        ]
        legend = "The set U and its inner edges are drawn solid, and everything else dashed."
        return replace(view, name=name, nodes=nodes, edges=edges, legend=legend)

    @cached_property
    def _rho(self) -> list[int]:
        return [int(rho) for rho in self.geometry.distances]

    def _pairs(self) -> Iterator[tuple[int, int]]:
        n = self.geometry.n
        return ((u, u | 1 << p) for u in range(2**n) for p in range(n) if not u >> p & 1)

    def _nodes(self, places: Sequence[complex]) -> list[Node]:
        nodes = []
        for v, (place, rho) in enumerate(zip(places, self._rho, strict=True)):
            sign, look = ("✗ ", " failing") if v in self.failing else ("", "")
            label = pattern_of(v, self.geometry.n)
            nodes.append(Node(str(v), place, label, f"{sign}ρ {rho}", f"shell-{rho}{look}"))
        return nodes

    def _edge(self, u: int, v: int, places: Sequence[complex], sag: complex) -> Edge:
        bend = (places[u] + places[v]) / 2 + sag
        start, stop = (
            z + (bend - z) / abs(bend - z) * (Node.radius + 4) for z in (places[u], places[v])
        )
        look = "failing" if u in self.failing and v in self.failing else ""
        return Edge((str(u), str(v)), start, bend, stop, look=look)

    def _oriented(self, view: Diagram, orientation: Orientation) -> Diagram:
        """Each end that claims to be a tail gives an arrowhead at the other end."""
        tails = orientation.outgoing.tolist()
        edges = [
            replace(edge, heads=(bool(tails[v] & (u ^ v)), bool(tails[u] & (u ^ v))))
            for edge, (u, v) in zip(view.edges, self._pairs(), strict=True)
        ]
        return replace(view, edges=edges)


def _direction(u: int, v: int) -> int:
    return (u ^ v).bit_length() - 1


def _short(weight: Fraction) -> str:
    short = max(abs(weight.numerator), weight.denominator) < 1000
    return str(weight) if short else f"≈{about(weight, 2)}"
