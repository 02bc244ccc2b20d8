"""One student's exercise sheet. It takes all three answers, and gives away no solution."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.assignment import Exercise, answer_name
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Weights
from oipac_verify.report.blocks import Block, Box, Explorer, HandIn, Section, Table
from oipac_verify.report.explanation import Explanation
from oipac_verify.report.figures.cube_picture import CubePicture, pattern_of
from oipac_verify.report.figures.cube_vertices import room_at
from oipac_verify.report.figures.diagram import Diagram
from oipac_verify.report.kinds.cube import BOUND, GAME, HALL, HOW_TO_READ, ROOM, SUBSETS
from oipac_verify.report.wording import subset
from oipac_verify.teaching.checker_copies import HOLES
from oipac_verify.teaching.problems import POINTS, Task

__all__ = ["PROBLEMS_NAME", "sheet"]

PROBLEMS_NAME = "problems.json"
"""A student's own part of the assignment, with which they can mark themselves."""

_POINTS, _VERTICES = range(POINTS), range(2**POINTS)
_SUMMARY = (
    "These cubes are yours alone. Answer three exercises on this page, then save one file and hand"
    " it in. You may save as often as you like: if any file has the right answer, it counts."
)
_FORGERY = (
    "Instead of an arrow, each edge here has a weight at each end, and the two sum to 1. They are"
    " meant to obey the rule below, which is called (6): at each vertex v, the weights of any set D"
    " of points add up to at most ρ plus a number R, the width of D. The widths are listed below"
    " the cube."
)
_REPAIR = (
    "One edge was tampered with, and now (6) fails at a vertex of the trace. Find that edge, and"
    " change its weight so that (6) holds everywhere. Click a vertex to see and change its weights."
    " Change no other edge."
)
_BREAKING = (
    f"This one is not marked by the program. weak_checker.py checks cube certificates, and has"
    f" {len(HOLES)} holes. For each, write a certificate that “python weak_checker.py FILE” accepts"
    " and “oipac verify FILE” rejects. Then say which line you would change. The three certificates"
    " beside this page, with which the exercises start, show the format."
)


def sheet(student: str, tasks: Mapping[Exercise, Task]) -> Explanation:
    """The page. A browser keeps its work apart from that of any other student or assignment."""
    problems = msgspec.json.encode([student, [task.problem for task in tasks.values()]])
    key, name = f"oipac-sheet-{hashlib.sha256(problems).hexdigest()[:24]}", answer_name(student)
    envelope = {"format": "oipac-answers", "version": 1, "student": student}
    own_marks = (
        "Hand in that file, and not this page, which holds none of your answers. If you have oipac,"
        f" “oipac verify FILE --assignment {PROBLEMS_NAME}” shows the marks that it earns."
    )
    sections = [
        Section("How to read a cube", [GAME, HOW_TO_READ, ROOM, BOUND]),
        *(_section(exercise, task.template) for exercise, task in tasks.items()),
        Section("Hand in", [HandIn(name, key, envelope), own_marks]),
        Section("Extra: break a checker", [_BREAKING]),
    ]
    return Explanation(f"Exercises for {student}", _SUMMARY, sections)


def _section(exercise: Exercise, start: CubeCertificate) -> Section:
    picture = CubePicture(Geometry.of(start.patterns, POINTS))
    trace = f"The trace is {', '.join(pattern_of(f, POINTS) for f in start.patterns.tolist())}."
    if start.weights:
        blocks = _forgery(start, start.weights, picture)
        return Section("1. Find the forgery", [_FORGERY, SUBSETS, f"{trace} {_REPAIR}", *blocks])
    if start.orientation:
        bound, view = start.orientation.bound, picture.arrows(start.orientation)
        title = "2. Orient this cube"
        words = (
            f"Turn arrows until no vertex has more arrows out than room. The bound is {bound},"
            " which leaves little to spare. Click an arrow to turn it, or reach it with Tab and"
            " press Enter. Hint: turning a whole path moves one arrow out from its start to its"
            " end."
        )
    else:
        bound, view = start.cuts[0].refutes or Bound.of(0, 0), picture.cut("Cut", start.cuts[0])
        title = "3. Give the cut"
        words = (
            f"No orientation of this cube meets {bound}, and a cut proves it. {HALL} Find such a"
            " set. Neither the trace nor the whole cube will do. Click a vertex to add it or take"
            " it out, or use the arrow keys and Enter."
        )
    d = picture.geometry.d
    panels: list[list[Block]] = [
        [f"With ρ = {rho} and d = {d}:", room_at(bound, d, rho)]
        for rho in picture.geometry.distances.tolist()
    ]
    editor = _editor(exercise, start, view, panels, rooms=picture.rooms(bound))
    return Section(title, [f"{trace} {words}", editor])


def _forgery(start: CubeCertificate, weights: Weights, picture: CubePicture) -> list[Block]:
    geometry, header = picture.geometry, ("Point", "Neighbour", "Weight")
    panels = [
        [
            Table(
                header,
                [(p, pattern_of(v ^ 1 << p, POINTS), str(weights.at(v, p))) for p in _POINTS],
            )
        ]
        for v in _VERTICES
    ]
    view = picture.weights("Weights", weights)
    view = replace(view, legend=f"{view.legend} An edge that you changed is dotted.")
    facts = {"distances": geometry.distances.tolist(), "widths": geometry.widths.tolist()}
    by_size: dict[int, list[str]] = defaultdict(list)
    for D in _VERTICES[1:]:
        points = subset(p for p in _POINTS if D >> p & 1)
        by_size[D.bit_count()].append(f"{points} has {geometry.width(D)}")
    widths = ["; ".join(parts) + "." for parts in by_size.values()]
    return [_editor("forgery", start, view, panels, **facts), Box("The widths R", widths)]


def _editor(
    exercise: Exercise,
    start: CubeCertificate,
    view: Diagram,
    panels: Sequence[Sequence[Block]],
    **facts: object,
) -> Explorer:
    """A drawing that edits the certificate `start`. `facts` go to sheet.js with it."""
    certificate = msgspec.to_builtins(start.to_document(), enc_hook=lambda array: array.tolist())
    boxes = {str(v): Box(f"{pattern_of(v, POINTS)}, vertex {v}", panels[v]) for v in _VERTICES}
    task = {"exercise": exercise, "certificate": certificate, **facts}
    return Explorer([view], boxes, str(start.patterns[0]), task=task)
