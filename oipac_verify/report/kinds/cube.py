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
    Formula,
    Mark,
    Plot,
    Section,
    Series,
    Table,
)
from oipac_verify.report.figures import cube_failures
from oipac_verify.report.figures.cube_explorer import (
    MAX_SHOWN_CUTS,
    cut_claim,
    explorer,
    shown_cuts,
    vertices_of,
)
from oipac_verify.report.figures.cube_picture import MAX_DRAWN_POINTS
from oipac_verify.report.figures.cube_vertices import Subset, bound_at, room_at
from oipac_verify.report.findings import failure_sections, figures, mark_of, statement
from oipac_verify.report.kinds.cube_answer import answer
from oipac_verify.verifier.cube.sweeps import paper_bound
from oipac_verify.verifier.outcome import Check, Report, Status

__all__ = [
    "BOUND",
    "GAME",
    "HALL",
    "HOW_TO_READ",
    "ROOM",
    "SUBSETS",
    "answer",
    "counting_argument",
    "sections",
]

BOUND = Formula(
    "out(v) ≤ ρ + √(a²·d·ρ) + b·d", r"\mathrm{out}(v) \le \rho + \sqrt{a^2\,d\,\rho} + b\,d"
)
_RULE_BOUND = Formula(
    "Σ w(v,p) ≤ ρ + √(a²·d·ρ) + b·d", r"\sum_p w_{v,p} \le \rho + \sqrt{a^2\,d\,\rho} + b\,d"
)
SUBSETS = Formula(
    "Σ over p in D of w(v,p) ≤ ρ(v) + R_D", r"\sum_{p \in D} w_{v,p} \le \rho(v) + R_D"
)
GAME = (
    "Some points are each labeled + or −. A learner sees all the labels but one, and guesses that"
    " one; then it does the same for each other point. Its wrong guesses are called leave-one-out"
    " mistakes. It competes with a class of hypotheses, which are fixed ways to label the points."
)
HOW_TO_READ = (
    "A vertex is one way to label the points, which are numbered from 0. The trace is the set of"
    " labelings that the class can produce, and ρ is the distance to it: the mistakes of the best"
    " hypothesis. Hide one label and two vertices remain possible, the ends of an edge; these"
    " edges form a cube. The edge's arrow points at the learner's guess. So the arrows that leave"
    " a vertex are the learner's mistakes when that vertex is the truth. Their number is its"
    " outdegree, out(v)."
)
ROOM = (
    "A bound has two coefficients, a² and b. A vertex's room, or capacity, is the most arrows out"
    " that the formula below allows it. Here d is the VC dimension, the most points that the trace"
    " labels in every possible way. If that is 0, the formula takes d = 1."
)
HALL = (
    "Take any set U of vertices. An edge with both ends in U has its tail in U, whichever way it"
    " points. So if U has more inner edges than its vertices have room, some vertex is"
    " overloaded in every orientation."
)
_WEIGHTS = (
    "The weights split each edge's one mistake between its two ends, which is (5). By (6), no set D"
    " of points loads a vertex with more than its distance plus the width R of D. That width is"
    " how well the trace can match random signs on D, on average."
)


def sections(document: Document, report: Report) -> list[Section]:
    certificate = CubeCertificate.from_document(document)
    geometry, d = Geometry.of(certificate.patterns, certificate.n), report.facts["d"]
    drawn = certificate.n <= MAX_DRAWN_POINTS
    found = failure_sections(report, partial(_arithmetic, certificate=certificate, d=d))
    about: list[Block] = [GAME, HOW_TO_READ, ROOM, BOUND]
    if certificate.weights:
        about += [_WEIGHTS, SUBSETS]
    if drawn:
        vertices = vertices_of(certificate, report)
        every = Box("Every vertex", [vertices.table()], folded=True)
        opening = found[0] if found else Section("The cube", ())
        drawing = replace(explorer(vertices, report), remarks=opening.blocks)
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


def _arithmetic(check: Check, certificate: CubeCertificate, d: int) -> list[Block]:
    """A failure in a sentence, and the sums behind it."""
    if not (sentence := cube_failures.sentence(check)):
        return []
    blocks: list[Block] = [f"{sentence[0].upper()}{sentence[1:]}."]
    found = check.witness or {}
    if check.name == "weights.6":
        weights = [Fraction(weight) for weight in found["weights"]]
        D = Subset(found["subset"], weights, found["rho"], Fraction(found["width"]))
        blocks += [D.sides, f"So {D.outcome}."]
    elif check.name == "orientation.bound" and certificate.orientation:
        blocks.append(room_at(certificate.orientation.bound, d, found["rho"]))
    elif check.name == "rule.bound" and certificate.rule:
        blocks.append(Code([f"bound = {bound_at(certificate.rule.bound, d, found['rho'])}"]))
    return blocks


def counting_argument(index: int, cut: Cut, report: Report) -> Iterator[Block]:
    """One cut's edges against its room, as the verifier counted them."""
    if cut.refutes:
        found = figures(report, f"cut[{index}].refutes")
        # A report holds long integers as text.
        rooms = map(int, found["capacity_by_distance"])
        shells = zip(found["vertices_by_distance"], rooms, strict=True)
        rows: list[list[Cell]] = [
            [rho, count, room, count * room] for rho, (count, room) in enumerate(shells)
        ]
        rows.append(["All", len(cut.vertices), "", int(found["right"])])
        yield Table(("Distance ρ", "Vertices in U", "Room at each", "Room in all"), rows)
    yield cut_claim(index, cut, report)


def _cut(index: int, cut: Cut, report: Report) -> Box:
    name = f"cut[{index}]"
    blocks = list(counting_argument(index, cut, report))
    if lines := figures(report, f"{name}.chain").get("lines"):
        title = "Theorem 2's proof on this cut, line by line"
        blocks.append(Box(title, [Code(lines)], mark_of(report, f"{name}.chain"), folded=True))
    own = (c for c in report.checks if c.name in (f"{name}.edges", f"{name}.refutes"))
    status = next((c.status for c in own if c.status is not Status.HOLDS), Status.HOLDS)
    return Box(
        f"Cut {index}" + f", against {cut.refutes}" * bool(cut.refutes), blocks, Mark(status)
    )


def _cuts(certificate: CubeCertificate, report: Report) -> Iterator[Block]:
    yield HALL
    for index, cut in shown_cuts(certificate, report):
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
            caption = "The same, beside the paper's bound."
            yield Plot(caption, "Distance ρ", "Mistakes", curves, log=True)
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
