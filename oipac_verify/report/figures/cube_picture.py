"""Views of a small cube: its arrows, its weights, its distance shells, and a set of vertices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from statistics import fmean

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import Cut, Orientation, Weights
from oipac_verify.report.figures.diagram import Band, Diagram, Edge, Node
from oipac_verify.report.wording import about, counted, whole

__all__ = ["MAX_DRAWN_POINTS", "CubePicture", "pattern_of"]

# Where each coordinate's edges point. The last two were searched for, so that the cube is about as
# high as it is wide, no edge touches a third vertex, and no two arrowheads overlap.
_AXES: dict[int, Sequence[complex]] = {
    1: (320,),
    2: (320, -260j),
    3: (300, -270j, 150 - 110j),
    4: (212 + 39j, -287j, 116 - 137j, 170 - 56j),
    5: (66 + 109j, 60 - 111j, 178 - 122j, 314 + 88j, 41 - 329j),
}
MAX_DRAWN_POINTS = max(_AXES)
_MARGIN = 36 + 36j
_SHELL_HEIGHT, _SHELL_SPACING, _SHELL_INDENT, _SHELL_ROW = 170, 68, 60, 8
_LONGEST_ROOM = 99

_TRACE = "The dark vertices are the trace."


def pattern_of(v: int, n: int) -> str:
    """A vertex's labels, with a true minus sign so that the two signs are equally wide."""
    return "".join("−+"[v >> p & 1] for p in range(n))


@dataclass(frozen=True)
class CubePicture:
    """Vertex v is node v of every view, and the edges are in the order of `edges`."""

    geometry: Geometry

    def edges(self) -> Iterator[tuple[int, int, int]]:
        """Each edge's lower end, its upper end, and the point at which they differ."""
        n = self.geometry.n
        return ((u, u | 1 << p, p) for u in range(2**n) for p in range(n) if not u >> p & 1)

    def rooms(self, bound: Bound) -> list[int]:
        """The arrows that the bound lets out of each vertex."""
        by_distance = bound.capacities(self.geometry.d, self.geometry.radius)
        return [by_distance[rho] for rho in self._rho]

    def arrows(self, orientation: Orientation) -> Diagram:
        view = self._oriented(self._plain(), orientation)
        outs = [tails.bit_count() for tails in orientation.outgoing.tolist()]
        nodes = [
            replace(
                node,
                note=f"{out} {'>' if out > room else '≤'} {_short_room(room)}",
                spoken=f"{node.spoken}, {counted(out, 'arrow')} out and room for {whole(room)}",
            )
            for node, out, room in zip(view.nodes, outs, self.rooms(orientation.bound), strict=True)
        ]
        legend = (
            f"A vertex shows its labels, then its arrows out against its room. {_TRACE} The thick"
            " arrows leave the ringed vertex: they are its mistakes."
        )
        return replace(view, name="Arrows", nodes=nodes, legend=legend)

    def weights(self, name: str, weights: Weights) -> Diagram:
        view = self._plain()
        edges = [
            replace(edge, labels=(_short(weights.at(u, p)), _short(weights.at(v, p))))
            for edge, (u, v, p) in zip(view.edges, self.edges(), strict=True)
        ]
        dense = self.geometry.n > 3
        whose = "the ringed vertex's edges carry" if dense else "each edge carries"
        legend = f"{view.legend} At each end, {whose} that end's share of the mistake."
        return replace(view, name=name, edges=edges, legend=legend, look="dense" * dense)

    def cut(self, name: str, cut: Cut) -> Diagram:
        """The set with its inner edges, and each vertex's room under the bound that it attacks."""
        view, members = self._plain(), set(cut.vertices.tolist())
        nodes = list(view.nodes)
        for v, room in enumerate(self.rooms(cut.refutes) if cut.refutes else ()):
            spoken = f"{nodes[v].spoken}, room for {whole(room)}"
            nodes[v] = replace(nodes[v], note=f"≤ {_short_room(room)}", spoken=spoken)
        for v in members:
            node = nodes[v]
            nodes[v] = replace(node, look=f"{node.look} inside", spoken=f"{node.spoken}, in U")
        edges = [
            replace(edge, look="inside" if u in members and v in members else "outside")
            for edge, (u, v, _) in zip(view.edges, self.edges(), strict=True)
        ]
        legend = (
            f"A vertex shows its labels and its {'room' if cut.refutes else 'distance ρ'}. {_TRACE}"
            " The vertices of U stand on squares, and the edges inside U are solid."
        )
        return replace(view, name=name, nodes=nodes, edges=edges, legend=legend, look="set")

    def shells(self, orientation: Orientation | None) -> Diagram:
        """The same graph with a row for each distance, and the trace at the bottom."""
        n, radius = self.geometry.n, self.geometry.radius
        rows = [[v for v in range(2**n) if self._rho[v] == rho] for rho in range(radius + 1)]
        # A long row zigzags, which takes little more than half of the width.
        width = _SHELL_SPACING * max(_SHELL_ROW, *(0.55 * len(row) + 1 for row in rows))
        places = [0j] * 2**n
        for rho, row in enumerate(rows):
            below = {
                v: [places[v ^ 1 << p].real for p in range(n) if self._rho[v ^ 1 << p] < rho]
                for v in row
            }
            row.sort(key=lambda v: fmean(below[v] or [v.bit_count()]))
            zigzag = Node.radius * (len(row) > _SHELL_ROW)
            for position, v in enumerate(row):
                x = _SHELL_INDENT + width * (position + 0.5) / len(row)
                y = (radius - rho + 0.5) * _SHELL_HEIGHT + zigzag * (-1) ** position
                places[v] = complex(x, y)
        edges = [
            _edge(u, v, places, 0.6j * _SHELL_HEIGHT * (self._rho[u] == self._rho[v]))
            for u, v, _ in self.edges()
        ]
        bands = [
            Band(f"ρ = {rho}", (radius - rho) * _SHELL_HEIGHT + 22, _SHELL_HEIGHT - 44)
            for rho in range(radius + 1)
        ]
        size = complex(width + _SHELL_INDENT + 20, (radius + 1) * _SHELL_HEIGHT)
        legend = "The same cube, sorted by distance ρ. No edge skips a shell: that is (3)."
        view = Diagram("Shells", size, self._nodes(places), edges, legend, bands)
        return self._oriented(view, orientation) if orientation else view

    @cached_property
    def _rho(self) -> list[int]:
        return [int(rho) for rho in self.geometry.distances]

    def _plain(self) -> Diagram:
        """The cube and the trace, and nothing that a certificate claims."""
        n = self.geometry.n
        corners = [sum((_AXES[n][p] for p in range(n) if v >> p & 1), 0j) for v in range(2**n)]
        low = complex(min(z.real for z in corners), min(z.imag for z in corners))
        places = [z - low + _MARGIN for z in corners]
        size = complex(max(z.real for z in places), max(z.imag for z in places)) + _MARGIN
        edges = [_edge(u, v, places, 0) for u, v, _ in self.edges()]
        legend = f"A vertex shows its labels and its distance ρ. {_TRACE}"
        return Diagram("Cube", size, self._nodes(places), edges, legend)

    def _nodes(self, places: Sequence[complex]) -> list[Node]:
        nodes = []
        for v, (place, rho) in enumerate(zip(places, self._rho, strict=True)):
            label = pattern_of(v, self.geometry.n)
            spoken = f"at distance {rho}" if rho else "in the trace"
            look = f"shell-{rho}" + " long" * (len(label) == MAX_DRAWN_POINTS)
            nodes.append(Node(str(v), place, label, f"ρ {rho}", look, spoken=spoken))
        return nodes

    def _oriented(self, view: Diagram, orientation: Orientation) -> Diagram:
        """Each end that claims to be a tail gives an arrowhead at the other end."""
        tails = orientation.outgoing.tolist()
        edges = [
            replace(edge, heads=(bool(tails[v] >> p & 1), bool(tails[u] >> p & 1)))
            for edge, (u, v, p) in zip(view.edges, self.edges(), strict=True)
        ]
        return replace(view, edges=edges)


def _edge(u: int, v: int, places: Sequence[complex], sag: complex) -> Edge:
    bend = (places[u] + places[v]) / 2 + sag
    start, stop = (
        z + (bend - z) / abs(bend - z) * (Node.radius + 4) for z in (places[u], places[v])
    )
    return Edge((str(u), str(v)), start, bend, stop)


def _short(weight: Fraction) -> str:
    short = max(abs(weight.numerator), weight.denominator) < 1000
    return str(weight) if short else f"≈{about(weight, 2)}"


def _short_room(room: int) -> str:
    return str(room) if room <= _LONGEST_ROOM else f"{_LONGEST_ROOM}+"
