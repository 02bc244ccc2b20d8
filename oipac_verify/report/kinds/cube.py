"""The page of a cube certificate."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from oipac_verify.bounds.decimals import exact_text
from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.container import Document
from oipac_verify.formats.cube import CubeCertificate, Cut
from oipac_verify.report.blocks import (
    Block,
    Box,
    Cell,
    Code,
    Explorer,
    Formula,
    Mark,
    Plot,
    Section,
    Series,
    Table,
)
from oipac_verify.report.figures.cube_failures import arithmetic
from oipac_verify.report.figures.cube_picture import MAX_DRAWN_POINTS, CubePicture
from oipac_verify.report.figures.cube_vertices import Vertices
from oipac_verify.report.findings import failure_sections, figures, mark_of, statement
from oipac_verify.report.kinds.cube_answer import answer
from oipac_verify.report.wording import counted, whole
from oipac_verify.verifier.cube.losses import paper_bound
from oipac_verify.verifier.outcome import Report, Status

__all__ = [
    "BOUND",
    "HOW_TO_READ",
    "SUBSETS",
    "WEIGHTS",
    "answer",
    "counting_argument",
    "explorer",
    "sections",
]

MAX_SHOWN_CUTS = 6

BOUND = Formula(
    "out(v) ≤ ρ + √(a²·d·ρ) + b·d", r"\mathrm{out}(v) \le \rho + \sqrt{a^2\,d\,\rho} + b\,d"
)
_RULE_BOUND = Formula(
    "Σ w(v,p) ≤ ρ + √(a²·d·ρ) + b·d", r"\sum_p w_{v,p} \le \rho + \sqrt{a^2\,d\,\rho} + b\,d"
)
SUBSETS = Formula(
    "Σ over p in D of w(v,p) ≤ ρ(v) + R_D", r"\sum_{p \in D} w_{v,p} \le \rho(v) + R_D"
)
HOW_TO_READ = (
    "A vertex is one way to label the points, which are numbered from 0. The trace is the set of"
    " labelings that the class can produce, and ρ is the distance to it: the mistakes of the best"
    " hypothesis. Hide one label and two vertices remain possible, the ends of an edge. The"
    " edge's arrow points at the learner's guess. So the arrows that leave a vertex are the"
    " learner's mistakes when that vertex is the truth."
)
_HALL = (
    "Take any set U of vertices. An edge with both ends in U has its tail in U, whichever way it"
    " points. So if U has more inner edges than its vertices have capacity, some vertex is"
    " overloaded in every orientation."
)
WEIGHTS = (
    "The weights split each edge's one mistake between its two ends, which is (5). By (6), no set D"
    " of points loads a vertex with more than its distance plus the width R of D. That width is"
    " how well the trace can match random signs on D, on average."
)


def sections(document: Document, report: Report) -> list[Section]:
    certificate = CubeCertificate.from_document(document)
    geometry, d = Geometry.of(certificate.patterns, certificate.n), report.facts["d"]
    drawn = certificate.n <= MAX_DRAWN_POINTS
    found = failure_sections(report, partial(arithmetic, certificate=certificate, d=d))
    about: list[Block] = [HOW_TO_READ]
    if certificate.weights:
        about += [WEIGHTS, SUBSETS]
    if drawn:
        every = Box("Every vertex", [Vertices(certificate, geometry).table()], folded=True)
        opening = found[0] if found else Section("The cube", ())
        drawing = replace(explorer(certificate, report), remarks=opening.blocks)
        found = [Section(opening.title, [drawing, *about, every])]
    if blocks := list(_shells(certificate, geometry, report, plotted=not drawn)):
        found.append(Section("Mistakes by distance", blocks))
    if not drawn:
        size = f"This cube has {2**certificate.n:,} vertices, too many to draw."
        found.append(Section("The cube", [size, *about]))
    if certificate.cuts:
        found.append(Section("Hall cuts", list(_cuts(certificate, report))))
    if own := [c for c in report.checks if c.name.startswith("your_cut") and "lines" in c.values]:
        boxes = [Box(c.name, [c.detail, Code(c.values["lines"])], Mark(c.status)) for c in own]
        found.append(Section("Your cuts", boxes))
    if sample := certificate.leave_one_out:
        rows = [("Labels", *sample.labels), ("Guess when hidden", *sample.predictions)]
        table = Table(["Point", *map(str, range(certificate.n))], rows)
        claim = report.check("leave_one_out").detail
        box = Box(
            "Algorithm 1",
            [table, f"{claim[0].upper()}{claim[1:]}."],
            mark_of(report, "leave_one_out"),
        )
        found.append(Section("One labeling", [box]))
    return found


def explorer(certificate: CubeCertificate, report: Report) -> Explorer:
    """The drawing, opened on the first failing vertex, edge or cut, or else on the worst vertex."""
    geometry = Geometry.of(certificate.patterns, certificate.n)
    refuted = [check for check in report.checks if check.status is Status.REFUTED]
    placed = [c for c in refuted if "vertex" in (c.witness or {}) or c.name.startswith("cut")]
    witness = (placed[0].witness or {}) if placed else {}
    failing = [witness[key] for key in ("vertex", "neighbour") if key in witness]
    picture, views = CubePicture(geometry, failing), {}
    if certificate.orientation:
        views["orientation"] = picture.arrows(certificate.orientation)
    for name, weights in (("weights", certificate.weights), ("rule", certificate.rule)):
        if weights:
            views[name] = picture.weights(name.title(), weights)
    for index, cut in _shown_cuts(certificate, report):
        views[f"cut[{index}]"] = picture.cut(f"Cut {index}", set(cut.vertices.tolist()))
    views["shells"] = picture.shells(certificate.orientation)
    subject = placed[0].name.partition(".")[0] if placed else ""
    worst = figures(report, "orientation.own").get("worst", {"vertex": 0})["vertex"]
    vertices = Vertices(certificate, geometry)
    return Explorer(
        list(views.values()),
        {str(v): vertices.panel(v) for v in range(2**certificate.n)},
        chosen=str(failing[0] if failing else worst),
        shown=list(views).index(subject) if subject in views else 0,
    )


def counting_argument(name: str, cut: Cut, report: Report) -> Iterator[Block]:
    """One cut's edges against its capacities, as the verifier counted them."""
    edges = counted(figures(report, f"{name}.edges")["counted"], "inner edge")
    yield f"U has {counted(len(cut.vertices), 'vertex', 'vertices')} and {edges}."
    if not cut.refutes:
        return
    found = figures(report, f"{name}.refutes")
    # A report holds long integers as text.
    capacities, room = map(int, found["capacity_by_distance"]), int(found["right"])
    shells = zip(found["vertices_by_distance"], capacities, strict=True)
    rows: list[list[Cell]] = [
        [rho, count, capacity, count * capacity] for rho, (count, capacity) in enumerate(shells)
    ]
    rows.append(["All", len(cut.vertices), "", room])
    yield Table(("Distance ρ", "Vertices in U", "Capacity of each", "Room for"), rows)
    inside = whole(found["left"])
    if mark_of(report, f"{name}.refutes").word == Status.HOLDS:
        yield f"{inside} > {whole(room)}, so no orientation meets {cut.refutes}."
    else:
        yield f"{inside} ≤ {whole(room)}, so this cut rules nothing out."


def _cut(index: int, cut: Cut, report: Report) -> Box:
    name = f"cut[{index}]"
    blocks = list(counting_argument(name, cut, report))
    if lines := figures(report, f"{name}.chain").get("lines"):
        title = "Theorem 2's proof on this cut, line by line"
        blocks.append(Box(title, [Code(lines)], mark_of(report, f"{name}.chain"), folded=True))
    own = (c for c in report.checks if c.name in (f"{name}.edges", f"{name}.refutes"))
    status = next((c.status for c in own if c.status is not Status.HOLDS), Status.HOLDS)
    return Box(
        f"Cut {index}" + f", against {cut.refutes}" * bool(cut.refutes), blocks, Mark(status)
    )


def _shown_cuts(certificate: CubeCertificate, report: Report) -> list[tuple[int, Cut]]:
    """The first few, with any that fail before the rest."""
    failing = {c.name.partition(".")[0] for c in report.checks if c.status is Status.REFUTED}
    ordered = sorted(enumerate(certificate.cuts), key=lambda item: f"cut[{item[0]}]" not in failing)
    return ordered[:MAX_SHOWN_CUTS]


def _cuts(certificate: CubeCertificate, report: Report) -> Iterator[Block]:
    yield _HALL
    for index, cut in _shown_cuts(certificate, report):
        yield _cut(index, cut, report)
    if len(certificate.cuts) > MAX_SHOWN_CUTS:
        yield f"The other {len(certificate.cuts) - MAX_SHOWN_CUTS} cuts are in the list of checks."
    yield from statement(report, "least", "Is the bound the least?")


def _shells(
    certificate: CubeCertificate, geometry: Geometry, report: Report, *, plotted: bool
) -> Iterator[Block]:
    n, d, distances = certificate.n, report.facts["d"], range(geometry.radius + 1)
    paper = paper_bound().capacities(d, geometry.radius)
    parts = (("orientation", "own", certificate.orientation), ("rule", "least", certificate.rule))
    for name, note, section in parts:
        worst = [Fraction(x) for x in figures(report, f"{name}.{note}").get("by_distance", ())]
        # Losses mean nothing unless each edge's one mistake is shared out.
        balanced = mark_of(report, "orientation.edges" if name == "orientation" else "rule.5")
        if not section or not worst or balanced.word != Status.HOLDS:
            continue
        least = name == "orientation" and mark_of(report, "least").word == Status.HOLDS
        scale = 1 if name == "orientation" else 1000
        allowed = [Fraction(section.bound.floor(d, rho, scale), scale) for rho in distances]
        label = "Least bound" if least else "Claimed bound"
        loss = "Outdegree" if name == "orientation" else "Loss"
        claim = f"With {section.bound} and d = {d}, at every vertex:"
        formula = BOUND if name == "orientation" else _RULE_BOUND
        yield Box(f"The {name}'s bound", [claim, formula], mark_of(report, f"{name}.bound"))
        if plotted:
            # A claimed bound may be any size; past the paper's it is off the scale.
            curves = [
                Series(
                    f"Observed: largest {loss.lower()}", distances, [*map(float, worst)], "dots"
                ),
                Series(label, distances, [float(min(x, Fraction(2 * paper[-1]))) for x in allowed]),
            ]
            best = Series("Best hypothesis, ρ", distances, distances, "line")
            yield Plot(f"The {name}, shell by shell.", "Distance ρ", "Mistakes", [*curves, best])
            curves += [
                Series("The paper's bound (11)", distances, paper),
                Series(f"All {n} points wrong", distances, [n] * len(paper), "line"),
            ]
            yield Plot(
                "The same, beside the paper's bound.",
                "Distance ρ",
                "Mistakes (log scale)",
                curves,
                "y",
            )
        rows = [
            (
                rho,
                int((geometry.distances == rho).sum()),
                str(worst[rho]),
                exact_text(allowed[rho]),
                paper[rho],
            )
            for rho in distances
        ]
        yield Table(
            ("Distance ρ", "Vertices", f"Largest {loss.lower()}", label, "Paper's (11)"), rows
        )
        if paper[0] >= n:
            yield (
                f"The paper's bound is vacuous here: it allows {paper[0]:,} mistakes or more, and"
                f" there are only {n} labels to get wrong."
            )
