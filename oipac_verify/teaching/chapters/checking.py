"""Why checking is easier than finding."""

from msgspec.structs import replace

from oipac_verify.learner.certify import certify
from oipac_verify.report.blocks import Block, Section
from oipac_verify.report.figures.cube_explorer import explorer, vertices_of
from oipac_verify.report.kinds.cube import BOUND, GAME, HOW_TO_READ, counting_argument
from oipac_verify.teaching.shelf import Shelf

__all__ = ["chapters"]

_POINTS = 4


def chapters(shelf: Shelf) -> list[Section]:
    least = certify(hypotheses="thresholds", points=_POINTS)
    too_small = certify(hypotheses="thresholds", points=_POINTS, a_squared=0, b=1)
    yes = replace(least.certificate, weights=None, cuts=())
    no = replace(too_small.certificate, weights=None)
    edges = _POINTS * 2 ** (_POINTS - 1)
    cut, arrows = shelf.check("cut", no), shelf.check("orientation", yes)
    blocks: list[Block] = [
        "A certificate is an answer that comes with its own evidence, as a maximum flow comes with"
        " a minimum cut. You need not trust, or even read, the program that found it.",
        f"Here is a game. {GAME} We play it on {_POINTS} points in a row. Our hypotheses are the"
        " thresholds, which say − up to some place and + after it.",
        HOW_TO_READ,
        f"So a learner is an orientation, a choice of direction for each of the {edges} edges, and"
        f" there are {2**edges:,} of those. Give each vertex a room, or capacity: the mistakes"
        " allowed there. Our rooms come from two numbers, a² and b, by the formula below. The"
        f" number d measures how rich the class is, and is {yes.vc_dimension} here. Chapter 6"
        " defines it, and chapter 7 explains this odd form.",
        BOUND,
        "Can a learner always stay within one mistake of the best hypothesis, with room ρ + 1?",
        shelf.box(
            "cut",
            "No, and a cut proves it",
            "A cut is a set U of vertices with more edges inside it than its vertices have room."
            " Such an edge leaves a vertex of U whichever way it points, so one of them is"
            " overloaded. To check a cut, count.",
            *counting_argument(0, no.cuts[0], cut),
        ),
        explorer(vertices_of(no, cut), cut),
        shelf.box(
            "orientation",
            "With a little more room it can, and these arrows prove it",
            "To check an orientation, look at each edge once, and count the arrows that leave each"
            " vertex.",
        ),
        explorer(vertices_of(yes, arrows), arrows),
        "For given rooms there is never both an orientation and a cut: the cut's edges would"
        " have nowhere to go. And there is always one of them, which is Hall's theorem. To see"
        " why, take an overloaded vertex and follow arrows from it. If you can reach a vertex with"
        " room to spare, reverse that path, and the overload falls by one. If you cannot, the"
        " vertices that you can reach are a cut. Finding takes that search. Checking is counting.",
    ]
    return [Section("Checking and finding", blocks)]
