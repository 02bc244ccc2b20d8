"""From the weights (9) through Hall's theorem to (11), on three points."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from msgspec import structs

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.cube import CubeCertificate, Weights
from oipac_verify.learner.certify import certify
from oipac_verify.report.blocks import Block, Box, Formula, Section, Table
from oipac_verify.report.figures.cube_explorer import explorer, vertices_of
from oipac_verify.report.figures.cube_picture import pattern_of
from oipac_verify.report.figures.cube_vertices import subsets_at
from oipac_verify.report.kinds.cube import SUBSETS
from oipac_verify.report.wording import added, subset
from oipac_verify.teaching.shelf import Shelf
from oipac_verify.verifier.constants import paper_constants

__all__ = ["chapters"]

_POINTS = 3
_VERTEX, _HIDDEN = 0b010, 2


def chapters(shelf: Shelf) -> list[Section]:
    whole = certify(hypotheses="thresholds", points=_POINTS).certificate
    certificate = structs.replace(whole, orientation=None, cuts=())
    if (weights := certificate.weights) is None:
        raise ValueError("a cube certificate has weights unless they are left out")
    geometry = Geometry.of(certificate.patterns, _POINTS)
    checked = shelf.add("three-points", certificate, "(5) and (6), at every vertex and subset")
    trace = ", ".join(pattern_of(f, _POINTS) for f in certificate.patterns.tolist())
    report = shelf.reports["three-points"]
    drawing = explorer(vertices_of(certificate, report), report)
    blocks: list[Block] = [
        "Solving the last bound for m leaves a spare factor of ln(1/ε). The paper removes it by"
        " going back to the game of chapter 1, and proving that a good orientation always exists."
        " Its plan is that of many rounding algorithms: solve a fractional problem, then round. In"
        " the fractional problem, the two ends of an edge split its one mistake, and an end's"
        f" share is its weight w. We do it for thresholds on {_POINTS} points, whose trace, in"
        f" order, is {trace}.",
        _weights(certificate),
        _subsets(weights, geometry),
        checked,
        replace(drawing, chosen=str(_VERTEX)),
        *_rounding(weights, geometry),
    ]
    return [Section("Three points, by hand", blocks)]


def _weights(certificate: CubeCertificate) -> Box:
    v, p, rows, wrong = _VERTEX, _HIDDEN, [], []
    for seen in (mask for mask in range(2**_POINTS) if not mask >> p & 1):
        _, _, fit = min(
            (((v ^ f) & seen).bit_count(), place, f)
            for place, f in enumerate(certificate.patterns.tolist())
        )
        wrong.append((v ^ fit) >> p & 1)
        points = subset(q for q in range(_POINTS) if seen >> q & 1)
        rows.append((points, pattern_of(fit, _POINTS), "yes" if wrong[-1] else "no"))
    weight = Fraction(sum(wrong), len(wrong))
    here, there = pattern_of(v, _POINTS), pattern_of(v ^ 1 << p, _POINTS)
    return Box(
        "Step 1. The weights (9)",
        [
            f"Let the truth be v = {here}, and hide point {p}. Keep each other point with chance"
            " 1/2, to get a set T. Take the first pattern of the trace that fits v best on T. The"
            " weight is the chance that this pattern is wrong at the hidden point.",
            Table(("T", "First best fit", f"Wrong at point {p}?"), rows),
            f"So the weight is {weight}. The other end of the edge, {there}, looks the same on"
            " every such T and gets the same fits. A fit is wrong for one end exactly when it is"
            f" right for the other, so that weight is {1 - weight}. They sum to 1, which is (5).",
        ],
    )


def _subsets(weights: Weights, geometry: Geometry) -> Box:
    rows = [
        (subset(D.points), added(D.weights), added([Fraction(D.rho), D.width]))
        for D in sorted(
            subsets_at(_VERTEX, weights, geometry), key=lambda D: (len(D.points), D.points)
        )
    ]
    return Box(
        "Step 2. No vertex is too heavy, (6)",
        [
            "A fit on a random half errs on the other half about as often as the best hypothesis"
            " does, plus what the class can gain by luck. That luck is the width R of a set D of"
            " points: give them random signs, and take the mean of the best pattern's agreements"
            " less its disagreements.",
            SUBSETS,
            Table(("D", f"Weights at {pattern_of(_VERTEX, _POINTS)}", "ρ + R"), rows),
        ],
    )


def _rounding(weights: Weights, geometry: Geometry) -> Iterator[Block]:
    cube = range(2**_POINTS)
    whole = [next(subsets_at(v, weights, geometry)) for v in cube]
    loads = [sum(D.weights, Fraction(0)) for D in whole]
    rows = [
        (pattern_of(v, _POINTS), D.rho, added(D.weights), math.ceil(load))
        for v, D, load in zip(cube, whole, loads, strict=True)
    ]
    yield Box(
        "Step 3. Round, by Hall's theorem",
        [
            "Take any set U of vertices. By (5), each edge inside U puts a total weight of 1 on"
            " its two ends, so U has no more inner edges than its vertices have weight. Give each"
            " vertex its total weight, rounded up, as its room. Then no set is a cut, and by"
            " chapter 1 an orientation exists.",
            Table(("Vertex", "ρ", "Total weight", "Room"), rows),
            f"As a check, the totals add up to {sum(loads)}, the number of edges.",
        ],
    )
    width, root, linear = (paper_constants()[name] for name in ("width", "root", "linear"))
    yield Box(
        "Step 4. A room that does not grow with the cube, (11)",
        [
            "In a large cube the width of all the points is large. But an edge count needs (6)"
            " only on the directions that stay inside U, and the width of k points is at most"
            f" {width}√(dk), a known fact that the paper numbers (4). That bounds the degrees in U"
            " by their own square roots. Solving this shows that no set is a cut for these rooms:",
            Formula(
                f"out(v) ≤ ρ + {root}√(dρ) + {linear}d",
                rf"\mathrm{{out}}(v) \le \rho + {root}\sqrt{{d\,\rho}} + {linear}\,d",
            ),
            f"On {_POINTS} points this is vacuous: it allows more mistakes than there are labels."
            " What matters is its shape: ρ has the coefficient 1, and the number of points does"
            " not appear.",
        ],
    )
