"""The drawing of a small cube certificate: each of its claims as a view, with all that fails."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.cube import CubeCertificate, Cut, Orientation, Rule, Weights
from oipac_verify.report.blocks import Explorer
from oipac_verify.report.figures.cube_picture import CubePicture
from oipac_verify.report.figures.cube_vertices import Subset, Vertices, subsets_at
from oipac_verify.report.figures.diagram import Diagram
from oipac_verify.report.findings import figures, mark_of
from oipac_verify.report.wording import counted, whole
from oipac_verify.verifier.outcome import Report, Status

__all__ = ["MAX_SHOWN_CUTS", "cut_claim", "explorer", "shown_cuts", "vertices_of"]

MAX_SHOWN_CUTS = 6


def explorer(vertices: Vertices, report: Report) -> Explorer:
    """A view for each part of the certificate, and a panel for each vertex."""
    certificate, picture = vertices.certificate, CubePicture(vertices.geometry)
    views, own_panels = {}, {}
    if certificate.orientation:
        views["orientation"] = _arrows(picture, certificate.orientation)
    if certificate.rule:
        views["rule"] = _rule(picture, certificate.rule)
    cuts = dict(shown_cuts(certificate, report))
    for index, cut in cuts.items():
        view = picture.cut(f"Cut {index}", cut)
        views[f"cut[{index}]"] = replace(view, claim=cut_claim(index, cut, report))
        own_panels[view.name] = vertices.panels(cut)
    if certificate.weights:
        views["weights"] = _weights(picture, certificate.weights, vertices.tightest)
    views["shells"] = picture.shells(certificate.orientation)
    subject, chosen = next(pair for pair in _openings(report, cuts, views) if pair[0] in views)
    shown = list(views).index(subject)
    return Explorer([*views.values()], vertices.panels(), str(chosen), shown, (), own_panels)


def _openings(
    report: Report, cuts: dict[int, Cut], views: Iterable[str]
) -> Iterator[tuple[str, int]]:
    """Where a page might open, best first: the name of a view, and the vertex to choose in it."""
    starts = {f"cut[{index}]": int(cut.vertices[0]) for index, cut in cuts.items()}
    for check in report.checks:
        if check.status is Status.REFUTED:
            name = check.name.partition(".")[0]
            yield name, (check.witness or {}).get("vertex", starts.get(name, 0))
    for name, note in (("orientation", "orientation.own"), ("rule", "rule.least")):
        yield name, figures(report, note).get("worst", {}).get("vertex", 0)
    refuting = [f"cut[{index}]" for index, cut in reversed(cuts.items()) if cut.refutes]
    for name in (*refuting, *views):
        yield name, starts.get(name, 0)


def vertices_of(certificate: CubeCertificate, report: Report) -> Vertices:
    """At each vertex the tightest subset of (6) is shown, or else the one that the report names."""
    geometry, tightest = Geometry.of(certificate.patterns, certificate.n), []
    witness = figures(report, "weights.6")
    if weights := certificate.weights:
        for v in range(2**certificate.n):
            named = witness["subset"] if witness.get("vertex") == v else None
            subsets = subsets_at(v, weights, geometry)
            tightest.append(min(subsets, key=lambda D: (D.points != named, D.slack)))
    return Vertices(certificate, geometry, tightest)


def shown_cuts(certificate: CubeCertificate, report: Report) -> list[tuple[int, Cut]]:
    """A few cuts with their numbers. Those that fail come first."""
    failing = {c.name.partition(".")[0] for c in report.checks if c.status is Status.REFUTED}
    ordered = sorted(enumerate(certificate.cuts), key=lambda item: f"cut[{item[0]}]" not in failing)
    return ordered[:MAX_SHOWN_CUTS]


def cut_claim(index: int, cut: Cut, report: Report) -> str:
    """What a cut shows, by the verifier's counts."""
    edges = counted(figures(report, f"cut[{index}].edges")["counted"], "edge")
    if not cut.refutes:
        return f"U has {edges} inside it, and attacks no bound."
    # A report holds long integers as text.
    count = (
        f"U has {edges}, room for {whole(int(figures(report, f'cut[{index}].refutes')['right']))}"
    )
    if mark_of(report, f"cut[{index}].refutes").word == Status.HOLDS:
        return f"{count}. So no orientation exists that meets {cut.refutes}."
    return f"{count}. They fit, so it does not rule out {cut.refutes}."


def _arrows(picture: CubePicture, orientation: Orientation) -> Diagram:
    tails, rooms = orientation.outgoing.tolist(), picture.rooms(orientation.bound)
    outs = [mask.bit_count() for mask in tails]
    faults = {
        "More arrows out than room": [v for v, out in enumerate(outs) if out > rooms[v]],
        "Arrows miscounted": [v for v, out in enumerate(outs) if out != orientation.outdegrees[v]],
    }
    edges = [(u, v) for u, v, p in picture.edges() if not (tails[u] ^ tails[v]) >> p & 1]
    faults["An edge without exactly one arrowhead"] = _ends(edges)
    passing = f"With {orientation.bound}, no vertex has more arrows out than room."
    return _marked(picture.arrows(orientation), faults, edges, passing)


def _weights(picture: CubePicture, weights: Weights, tightest: Sequence[Subset]) -> Diagram:
    edges = _unbalanced(picture, weights)
    heavy = [v for v, D in enumerate(tightest) if D.slack < 0]
    faults = {"An edge not split in two shares of 1": _ends(edges), "Too heavy for (6)": heavy}
    edges += [(v & ~(1 << p), v | 1 << p) for v in heavy for p in tightest[v].points]
    passing = "Each edge's two weights sum to 1, and no vertex is too heavy."
    return _marked(picture.weights("Weights", weights), faults, edges, passing)


def _rule(picture: CubePicture, rule: Rule) -> Diagram:
    geometry, edges = picture.geometry, _unbalanced(picture, rule)
    over = [
        v
        for v, (row, rho) in enumerate(
            zip(rule.numerators.tolist(), geometry.distances, strict=True)
        )
        if sum(row) > rule.bound.floor(geometry.d, int(rho), rule.denominator)
    ]
    faults = {"An edge not split in two shares of 1": _ends(edges), "A loss over the bound": over}
    passing = f"With {rule.bound}, no vertex has a loss over the bound."
    return _marked(picture.weights("Rule", rule), faults, edges, passing)


def _unbalanced(picture: CubePicture, weights: Weights) -> list[tuple[int, int]]:
    return [
        (u, v)
        for u, v, p in picture.edges()
        if not 0 <= weights.at(u, p) == 1 - weights.at(v, p) <= 1
    ]


def _ends(edges: Iterable[tuple[int, int]]) -> list[int]:
    return sorted({end for edge in edges for end in edge})


def _marked(
    view: Diagram, faults: dict[str, list[int]], edges: Collection[tuple[int, int]], passing: str
) -> Diagram:
    """The view with a cross at each vertex that has a fault, and a claim that names them all."""
    nodes, sentences = list(view.nodes), []
    for fault, places in faults.items():
        if places:
            sentences.append(f"✗ {fault}: {', '.join(nodes[v].label for v in places)}.")
        for v in places:
            note = f"✗{view.nodes[v].note.replace(' ', '')}"
            look, spoken = f"{view.nodes[v].look} failing", f"{nodes[v].spoken}. {fault}"
            nodes[v] = replace(nodes[v], note=note, look=look, spoken=spoken)
    failing = {(str(u), str(v)) for u, v in edges}
    drawn = [replace(e, look="failing") if e.ends in failing else e for e in view.edges]
    legend = view.legend + " The edges at fault are thick and dashed." * bool(edges)
    claim = " ".join(sentences) or passing
    return replace(view, nodes=nodes, edges=drawn, legend=legend, claim=claim)
