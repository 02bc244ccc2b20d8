"""Every check of a cube certificate, in the order of the paper."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.arrays import IntArray, decode_array
from oipac_verify.formats.container import Document
from oipac_verify.formats.cube import CubeCertificate, check_vertices
from oipac_verify.verifier.constants import theorem_2_checks
from oipac_verify.verifier.cube import statements
from oipac_verify.verifier.cube.chain import check_chain
from oipac_verify.verifier.cube.cuts import Subgraph, check_cut, conclude_least
from oipac_verify.verifier.cube.geometry import Geometry
from oipac_verify.verifier.cube.instance import Cube
from oipac_verify.verifier.cube.losses import check_orientation, check_rule
from oipac_verify.verifier.cube.source import check_source
from oipac_verify.verifier.cube.subsets import check_subsets
from oipac_verify.verifier.cube.trace import check_trace
from oipac_verify.verifier.cube.weights import check_fractional
from oipac_verify.verifier.options import PIN_NAMES, Options
from oipac_verify.verifier.outcome import Check, Findings, Status

__all__ = ["PINS", "check"]

PINS = frozenset(PIN_NAMES)


def check(document: Document, options: Options) -> Findings:
    """Decide a cube certificate in about 3ⁿ steps, relying on nothing that it merely states."""
    certificate = CubeCertificate.from_document(document)
    n, source = certificate.n, certificate.source
    if options.engine == "z3" and n > statements.MAX_POINTS:
        raise LimitError(
            f"{n} points are past the limit of {statements.MAX_POINTS} for --engine z3"
        )
    supplied = [_supplied_cut(vertices, n) for vertices in options.cuts or ()]
    origin = tuple(check_source(certificate, options))
    cube = Cube(certificate, Geometry.of(certificate.patterns, n), options)
    facts: dict[str, Any] = {"points": n, "patterns": len(certificate.trace), "d": cube.geometry.d}
    if source:
        facts["class"] = source.hypotheses
    if source and source.table:
        facts["table"] = source.table.describe()
    rebuilt = any(check.name == "source.trace" for check in origin)
    given = ("the trace and any labels are the intended ones; --data rebuilds them from a table",)
    return Findings((*origin, *_checks(cube, supplied)), facts, () if rebuilt else given)


def _checks(cube: Cube, supplied: list[NDArray[Any]]) -> Iterator[Check]:
    certificate, geometry = cube.certificate, cube.geometry
    yield from check_trace(cube)
    weights = certificate.weights
    if weights and (yield from check_fractional(cube, "weights", weights)):
        yield check_subsets(cube, weights)
    else:
        weights = None
    if certificate.rule:
        yield from check_rule(cube, certificate.rule)
    oriented = (
        list(check_orientation(cube, certificate.orientation)) if certificate.orientation else []
    )
    yield from oriented
    counts = []
    cuts = [(f"cut[{i}]", cut.vertices, cut) for i, cut in enumerate(certificate.cuts)]
    for name, vertices, cut in (
        *cuts,
        *((f"your_cut[{i}]", U, None) for i, U in enumerate(supplied)),
    ):
        graph = Subgraph.of(geometry, vertices)
        counts.append((graph.edges, graph.shells))
        if cut:
            yield from check_cut(name, cut, graph, geometry.d)
        yield from check_chain(name, graph, geometry, weights)
    if certificate.orientation and all(c.status in (Status.HOLDS, Status.NOTE) for c in oriented):
        yield conclude_least(certificate.orientation.bound, counts, geometry)
    yield from theorem_2_checks(geometry.d, cube.options)
    absent = {
        "weights, (5) and (6)": not certificate.weights,
        "an orientation, (11) and (12)": not certificate.orientation,
        "cuts": not certificate.cuts,
    }
    if any(absent.values()):
        yield Check("not_claimed", Status.NOTE, "; ".join(part for part in absent if absent[part]))


def _supplied_cut(members: Any, n: int) -> NDArray[Any]:
    try:
        vertices = decode_array(
            IntArray, members if isinstance(members, np.ndarray) else [*members]
        )
        check_vertices(vertices, n)
    except (TypeError, ValueError) as error:
        raise InputError(f"your cut cannot be used: {error}") from error
    return vertices
