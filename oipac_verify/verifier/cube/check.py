"""Every check of a cube certificate, in the order of the paper."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.errors import InputError
from oipac_verify.formats.arrays import IntArray, decode_array
from oipac_verify.formats.container import Document
from oipac_verify.formats.cube import CubeCertificate, check_vertices
from oipac_verify.runtime.progress import track
from oipac_verify.verifier.constants import theorem_2_checks
from oipac_verify.verifier.cube.chain import check_chain
from oipac_verify.verifier.cube.cuts import Subgraph, check_cut, conclude_least
from oipac_verify.verifier.cube.instance import Cube
from oipac_verify.verifier.cube.losses import check_orientation, check_rule
from oipac_verify.verifier.cube.statements import Statements
from oipac_verify.verifier.cube.subsets import check_subsets
from oipac_verify.verifier.cube.trace import check_trace
from oipac_verify.verifier.cube.weights import check_fractional
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status

__all__ = ["PINS", "check"]

_PROBLEM_PINS = frozenset({"data", "hypotheses", "label", "features", "ignore", "rows", "positive"})
PINS = _PROBLEM_PINS | {"cuts"}


def check(document: Document, options: Options) -> Findings:
    """Decide a cube certificate in about 3ⁿ steps, relying on nothing that it merely states."""
    certificate = CubeCertificate.from_document(document)
    n, source = certificate.n, certificate.source
    statements, supplied = Statements(certificate, options.engine), _supplied_cuts(options.cuts, n)
    checks: list[Check] = []
    points = record = None
    if source or any(getattr(options, pin) is not None for pin in _PROBLEM_PINS):
        from oipac_verify.verifier.cube.source import check_source

        checks, points, record = check_source(certificate, options)
    cube = Cube(certificate, Geometry.of(certificate.patterns, n), options, statements)
    checks += _checks(cube, supplied, points)
    facts: dict[str, Any] = {"points": n, "patterns": len(certificate.trace), "d": cube.geometry.d}
    if source:
        facts["class"] = source.hypotheses
    if record:
        facts["table"] = record.describe()
    return Findings(tuple(checks), facts, tuple(_assumptions(certificate, options, checks)))


def _checks(cube: Cube, supplied: list[NDArray[Any]], points: Any) -> Iterator[Check]:
    certificate, geometry = cube.certificate, cube.geometry
    weights, orientation = certificate.weights, certificate.orientation
    yield from check_trace(cube)
    if weights and (yield from check_fractional(cube, "weights", weights)):
        yield check_subsets(cube, weights)
    else:
        weights = None
    if certificate.rule:
        yield from check_rule(cube, certificate.rule)
    oriented = {c.name: c for c in check_orientation(cube, orientation)} if orientation else {}
    yield from oriented.values()
    counts = []
    cuts = [(f"cut[{i}]", cut.vertices, cut) for i, cut in enumerate(certificate.cuts)]
    yours = [(f"your_cut[{i}]", vertices, None) for i, vertices in enumerate(supplied)]
    with track("cuts", len(cuts) + len(yours)) as advance:
        for name, vertices, cut in (*cuts, *yours):
            graph = Subgraph.of(geometry, vertices)
            if cut:
                yield from check_cut(name, cut, graph, geometry.d)
            counts.append((graph.edges, graph.shells))
            yield from check_chain(name, graph, geometry, weights)
            advance(1)
    minimal = []
    if orientation and all(c.status in (Status.HOLDS, Status.NOTE) for c in oriented.values()):
        yield (least := conclude_least(orientation.bound, counts, geometry))
        minimal = list(least.values.values())
    labeled = certificate.leave_one_out
    if orientation and labeled and oriented["orientation.edges"].status is Status.HOLDS:
        from oipac_verify.verifier.cube.labeling import check_labeling

        yield from check_labeling(cube, orientation, labeled, points, minimal)
    if cube.options.smt2 is None:
        yield from _constant_checks(geometry.d, cube.options.timeout)
    else:
        yield from theorem_2_checks(geometry.d, cube.options)
        if not cube.statements.fit:
            yield Check(
                "smt2", Status.NOTE, "only the constants were exported: the cube is too large"
            )
    absent = {
        "weights, (5) and (6)": not certificate.weights,
        "an orientation, (11) and (12)": not orientation,
        "cuts": not certificate.cuts,
    }
    if any(absent.values()):
        yield Check("not_claimed", Status.NOTE, "; ".join(part for part in absent if absent[part]))


def _assumptions(
    certificate: CubeCertificate, options: Options, checks: list[Check]
) -> Iterator[str]:
    if options.data is None:
        taken = "the trace and any labels are the intended ones"
        if certificate.source and certificate.source.table:
            taken = "the trace and any labels come from the class and the table named above"
        elif certificate.source:
            taken = "the certificate's points and any labels are the intended ones"
        yield f"{taken}; --data rebuilds them from a table"
    if any(check.name == "leave_one_out" and check.status is Status.HOLDS for check in checks):
        yield "the class, columns, rows and positive labels were not chosen to lower the errors"


@lru_cache
def _constant_checks(d: int, timeout: float) -> list[Check]:
    """Nothing of a certificate but its d enters these, so a batch decides them once."""
    return theorem_2_checks(d, Options(timeout=timeout))


def _supplied_cuts(given: Any, n: int) -> list[NDArray[Any]]:
    cuts = []
    try:
        for cut in () if given is None else given:
            listed = [v.item() if isinstance(v, np.generic) else v for v in cut]
            cuts.append(decode_array(IntArray, listed))
            check_vertices(cuts[-1], n)
    except (TypeError, ValueError) as error:
        raise InputError(f"your cut cannot be used: {error}") from error
    return cuts
