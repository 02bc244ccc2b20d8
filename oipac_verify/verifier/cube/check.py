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
from oipac_verify.formats.tables.selection import members
from oipac_verify.runtime.progress import track
from oipac_verify.verifier.constants import theorem_2_checks
from oipac_verify.verifier.cube import statements
from oipac_verify.verifier.cube.chain import check_chain
from oipac_verify.verifier.cube.cuts import Subgraph, check_cut, conclude_least
from oipac_verify.verifier.cube.instance import Cube
from oipac_verify.verifier.cube.losses import check_orientation, check_rule
from oipac_verify.verifier.cube.source import check_source, unconfirmed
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
    if options.engine == "z3":
        statements.check_size(certificate)
    supplied = [_supplied_cut(vertices, n) for vertices in members(options.cuts)]
    origin = tuple(check_source(certificate, options))
    cube = Cube(certificate, Geometry.of(certificate.patterns, n), options)
    facts: dict[str, Any] = {"points": n, "patterns": len(certificate.trace), "d": cube.geometry.d}
    if source:
        facts["class"] = source.hypotheses
    if source and source.table:
        facts["table"] = source.table.describe()
    return Findings((*origin, *_checks(cube, supplied)), facts, unconfirmed(certificate, options))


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
    yours = [(f"your_cut[{i}]", vertices, None) for i, vertices in enumerate(supplied)]
    with track("cuts", len(cuts) + len(yours)) as advance:
        for name, vertices, cut in (*cuts, *yours):
            graph = Subgraph.of(geometry, vertices)
            counts.append((graph.edges, graph.shells))
            if cut:
                yield from check_cut(name, cut, graph, geometry.d)
            yield from check_chain(name, graph, geometry, weights)
            advance(1)
    if certificate.orientation and all(c.status in (Status.HOLDS, Status.NOTE) for c in oriented):
        yield conclude_least(certificate.orientation.bound, counts, geometry)
    if cube.options.smt2 is None:
        yield from _constant_checks(geometry.d, cube.options.timeout)
    else:
        yield from theorem_2_checks(geometry.d, cube.options)
    absent = {
        "weights, (5) and (6)": not certificate.weights,
        "an orientation, (11) and (12)": not certificate.orientation,
        "cuts": not certificate.cuts,
    }
    if any(absent.values()):
        yield Check("not_claimed", Status.NOTE, "; ".join(part for part in absent if absent[part]))


@lru_cache
def _constant_checks(d: int, timeout: float) -> list[Check]:
    """Nothing of a certificate but its d enters these, so a batch decides them once."""
    return theorem_2_checks(d, Options(timeout=timeout))


def _supplied_cut(given: Any, n: int) -> NDArray[Any]:
    try:
        listed = [v.item() if isinstance(v, np.generic) else v for v in given]
        vertices = decode_array(IntArray, listed)
        check_vertices(vertices, n)
    except (TypeError, ValueError) as error:
        raise InputError(f"your cut cannot be used: {error}") from error
    return vertices
