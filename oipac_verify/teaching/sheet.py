"""One student's exercise sheet. It draws the problems, and gives away no solution."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

import msgspec

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.assignment import Exercise, answer_name
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.report.blocks import Block, Box, Explorer, Link, Section, Table
from oipac_verify.report.explanation import Explanation
from oipac_verify.report.figures.cube_picture import CubePicture, pattern_of
from oipac_verify.report.kinds.cube import BOUND, HOW_TO_READ, SUBSETS, WEIGHTS
from oipac_verify.report.wording import subset
from oipac_verify.teaching.checker_copies import HOLES
from oipac_verify.teaching.problems import POINTS, Task

__all__ = ["sheet"]

_POINTS, _VERTICES = range(POINTS), range(2**POINTS)


def sheet(student: str, tasks: Mapping[Exercise, Task]) -> Explanation:
    names = {exercise: answer_name(student, exercise) for exercise in tasks}
    start: list[Block] = [
        HOW_TO_READ,
        "A vertex's capacity is the most mistakes that this bound allows it; d is the VC"
        " dimension:",
        BOUND,
        "Each answer is a certificate. The three files beside this page are wrong as they stand."
        " Correct them, keep their names, and hand them in. “oipac verify FILE” tells you whether"
        " a certificate is true; a mark also needs the trace and the bound to be left as they are.",
        Table(
            ("Exercise", "File"), [(exercise, Link(name, name)) for exercise, name in names.items()]
        ),
    ]
    breaking: list[Block] = [
        f"weak_checker.py checks cube certificates, and has {len(HOLES)} holes. For each, write a"
        " certificate that “python weak_checker.py FILE” accepts and “oipac verify FILE” rejects."
        " Then say which line you would change.",
    ]
    sections = [
        Section("How it works", start),
        Section("1. Find the forgery", _forgery(tasks["forgery"].template, names["forgery"])),
        Section("2. Orient this cube", _orient(tasks["orient"], names["orient"])),
        Section("3. Give the cut", _cut(tasks["cut"], names["cut"])),
        Section("4. Break a checker", breaking),
    ]
    return Explanation(f"Exercises for {student}", "These cubes are yours alone.", sections)


def _geometry(certificate: CubeCertificate) -> Geometry:
    return Geometry.of(certificate.patterns, POINTS)


def _title(v: int) -> str:
    return f"{pattern_of(v, POINTS)}, vertex {v}"


def _forgery(template: CubeCertificate, name: str) -> list[Block]:
    geometry, weights = _geometry(template), template.weights
    if weights is None:
        raise ValueError("a forgery has weights")
    header = ("Point", "Neighbour", "Weight", "Numerator")
    panels = {}
    for v in _VERTICES:
        rows = [
            (p, f"vertex {v ^ 1 << p}", str(weights.at(v, p)), int(weights.numerators[v, p]))
            for p in _POINTS
        ]
        panels[str(v)] = Box(_title(v), [Table(header, rows)])
    by_size = sorted(_VERTICES[1:], key=int.bit_count)
    widths = [
        (
            subset(p for p in _POINTS if D >> p & 1),
            str(Fraction(int(geometry.widths[D]), 2**POINTS)),
        )
        for D in by_size
    ]
    return [
        WEIGHTS,
        SUBSETS,
        "Here (5) holds, but one edge was tampered with, and now (6) fails at a vertex of the"
        " trace, for some set D. The widths are listed below the cube.",
        f"Find the edge, and repair {name} by changing its two numerators alone. Row v of"
        f" “numerators” belongs to vertex v, and the denominator is {weights.denominator}.",
        Explorer([CubePicture(geometry).weights("Weights", weights)], panels, "0"),
        Box("The widths of this trace", [Table(("Points D", "Width R"), widths)], folded=True),
    ]


def _orient(task: Task, name: str) -> list[Block]:
    return [
        f"Turn arrows until no vertex is the tail of more edges than its capacity. The bound is"
        f" {task.problem.bound}, which leaves little room. Click an arrow to turn it, or reach"
        " it with Tab and press Enter. Hint: turning a whole path moves one unit of load from its"
        " start to its end.",
        _editor(task, name),
    ]


def _cut(task: Task, name: str) -> list[Block]:
    return [
        f"No orientation of this cube meets {task.problem.bound}. Prove it: choose a set U of"
        " vertices with more inner edges than the sum of its capacities. Neither the trace nor the"
        " whole cube will do. Click a vertex to add it or take it out, or use the arrow keys and"
        " Enter.",
        _editor(task, name),
    ]


def _editor(task: Task, name: str) -> Explorer:
    template, bound = task.template, task.problem.bound
    geometry = _geometry(template)
    if bound is None:
        raise ValueError("an orientation or a cut is about a bound")
    picture = CubePicture(geometry)
    if template.orientation:
        view = picture.arrows(template.orientation)
        legend = "A vertex shows its labels, then its outdegree against its capacity."
    else:
        view = picture.cut("Cut", template.cuts[0].vertices.tolist())
        legend = f"A vertex shows its labels and its capacity. {view.legend}"
    capacities = bound.capacities(geometry.d, geometry.radius)
    distances = geometry.distances.tolist()
    nodes = [
        replace(node, note=f"≤ {capacities[distances[v]]}") for v, node in enumerate(view.nodes)
    ]
    view = replace(view, nodes=nodes, legend=legend)
    panels = {
        str(v): Box(
            _title(v), [f"With ρ = {rho} and d = {geometry.d}, the capacity is {capacities[rho]}."]
        )
        for v, rho in enumerate(distances)
    }
    answer = msgspec.to_builtins(template.to_document(), enc_hook=lambda array: array.tolist())
    return Explorer([view], panels, str(template.patterns[0]), answer=answer, answer_name=name)
