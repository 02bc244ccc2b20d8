"""Why checking is easier than finding."""

from dataclasses import replace

from oipac_verify.learner.certify import certify
from oipac_verify.report.pages.blocks import Block, Section, Table
from oipac_verify.report.pages.findings import figures
from oipac_verify.report.pages.kinds.cube import HOW_TO_READ, explorer
from oipac_verify.teaching.shelf import Shelf

__all__ = ["chapters"]

_POINTS = 4


def chapters(shelf: Shelf) -> list[Section]:
    yes = certify(hypotheses="thresholds", points=_POINTS)
    no = certify(hypotheses="thresholds", points=_POINTS, a_squared=0, b=1)
    edges = _POINTS * 2 ** (_POINTS - 1)
    oriented = shelf.add(
        "orientation",
        yes,
        "Yes, with a little more room: an orientation",
        "To check it, look at each edge once, and count the arrows that leave each vertex.",
    )
    refuted = shelf.add(
        "cut",
        no,
        "No: a cut",
        "To check it, count the edges inside one set of vertices, and add up that set's"
        " capacities.",
    )
    cut = figures(shelf.reports["cut"], "cut[0].refutes")
    worst = figures(shelf.reports["orientation"], "orientation.own")["by_distance"]
    blocks: list[Block] = [
        "A certificate is an answer that comes with its own evidence, as a maximum flow comes with"
        " a minimum cut. You need not trust, or even read, the program that found it.",
        f"Here is a game. There are {_POINTS} points in a row, each labeled + or −. A learner sees"
        " all the labels but one, and guesses that one; then the same for each other point. It"
        " competes with a class of hypotheses: the thresholds, which say − up to some place and +"
        " after it.",
        HOW_TO_READ,
        explorer(yes, shelf.reports["orientation"]),
        f"So a learner is an orientation of {edges} edges, and there are {2**edges:,} of those."
        " Give each vertex a capacity, the mistakes allowed there. Can a learner always stay"
        " within one mistake of the best hypothesis, with capacity ρ + 1?",
        replace(
            refuted,
            blocks=[
                f"A set U of vertices has {cut['left']} edges inside it, and room for"
                f" {cut['right']}. However they point, each has its tail in U, so some vertex is"
                " overloaded.",
                *refuted.blocks,
            ],
        ),
        replace(
            oriented,
            blocks=[
                Table(("Distance ρ", "Most mistakes"), list(enumerate(worst))),
                *oriented.blocks,
            ],
        ),
        "For given capacities there is never both an orientation and a cut: the cut's edges would"
        " have nowhere to go. And there is always one of them, which is Hall's theorem. To see"
        " why, take an overloaded vertex and follow arrows from it. If you can reach a vertex with"
        " room to spare, reverse that path, and the overload falls by one. If you cannot, the"
        " vertices that you can reach are a cut. Finding takes that search. Checking is counting.",
    ]
    return [Section("Checking and finding", blocks)]
