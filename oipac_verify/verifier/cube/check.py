"""Every check of a cube certificate, in the order of the paper."""

from collections.abc import Iterator
from typing import Any

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.container import Document
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.runtime.progress import track
from oipac_verify.verifier.constants import theorem_2_checks
from oipac_verify.verifier.cube import sweeps
from oipac_verify.verifier.cube.cuts import Subgraph, check_chain, check_cut, conclude_least
from oipac_verify.verifier.cube.instance import AS_GIVEN, Cube
from oipac_verify.verifier.cube.statements import Statements
from oipac_verify.verifier.cube.subsets import check_subsets
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status

__all__ = ["PINS", "check"]

PINS = {"data", "hypotheses", "label", "features", "ignore", "rows", "positive", "cuts"}

_NOT_CHOSEN = "the class, columns, rows and positive labels were not chosen to lower the errors"


def check(document: Document, options: Options) -> Findings:
    """Decide a cube certificate in about 3ⁿ steps, relying on nothing that it merely states."""
    certificate = CubeCertificate.from_document(document)
    n, statements = certificate.n, Statements(certificate, options.engine)
    source, points, your_cuts = Findings((), {}, (AS_GIVEN,)), None, []
    if certificate.source or options.pins:
        from oipac_verify.verifier.cube.source import check_source, read_cuts

        your_cuts = read_cuts(options.cuts, n)
        source, points = check_source(certificate, options)
    cube = Cube(certificate, Geometry.of(certificate.patterns, n), options, statements)
    checks = (*source.checks, *_checks(cube, your_cuts, points))
    facts = {"points": n, "patterns": len(certificate.trace), "d": cube.geometry.d, **source.facts}
    counted = any(c.name == "leave_one_out" and c.status is Status.HOLDS for c in checks)
    return Findings(checks, facts, source.assumptions + ((_NOT_CHOSEN,) if counted else ()))


def _checks(cube: Cube, your_cuts: list[Any], points: Any) -> Iterator[Check]:
    certificate, geometry = cube.certificate, cube.geometry
    weights, orientation = certificate.weights, certificate.orientation
    yield from sweeps.check_trace(cube)
    if weights and (yield from sweeps.check_fractional(cube, "weights", weights)):
        yield check_subsets(cube, weights)
    else:
        weights = None
    if certificate.rule:
        yield from sweeps.check_rule(cube, certificate.rule)
    oriented = list(sweeps.check_orientation(cube, orientation)) if orientation else []
    yield from oriented
    failed = {c.name for c in oriented if c.status not in (Status.HOLDS, Status.NOTE)}
    counts = []
    cuts = [(f"cut[{i}]", cut.vertices, cut) for i, cut in enumerate(certificate.cuts)]
    yours = [(f"your_cut[{i}]", vertices, None) for i, vertices in enumerate(your_cuts)]
    with track("cuts", len(cuts) + len(yours)) as advance:
        for name, vertices, cut in (*cuts, *yours):
            graph = Subgraph.of(geometry, vertices)
            if cut:
                yield from check_cut(name, cut, graph, geometry.d)
            counts.append((graph.edges, graph.shells))
            yield from check_chain(name, graph, geometry, weights)
            advance(1)
    minimal = []
    if orientation and not failed:
        yield (least := conclude_least(orientation.bound, counts, geometry))
        minimal = list(least.values.values())
    labeled = certificate.leave_one_out
    if orientation and labeled and "orientation.edges" not in failed:
        from oipac_verify.verifier.cube.labeling import check_labeling

        yield from check_labeling(cube, orientation, labeled, points, minimal)
    yield from theorem_2_checks(geometry.d, cube.options)
    if cube.options.smt2 is not None and not cube.statements.fit:
        yield Check("smt2", Status.NOTE, "only the constants were exported: the cube is too large")
    absent = {
        "weights, (5) and (6)": not certificate.weights,
        "an orientation, (11) and (12)": not orientation,
        "cuts": not certificate.cuts,
    }
    if any(absent.values()):
        yield Check("not_claimed", Status.NOTE, "; ".join(part for part in absent if absent[part]))
