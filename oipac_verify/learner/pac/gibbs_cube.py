"""The Gibbs rule on every labeling of a few points, as a cube certificate's `rule`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oipac_verify.classes import HypothesisClass, resolve
from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import from_vertices, to_vertices
from oipac_verify.formats.cube import CubeCertificate, Rule, Source, check_points
from oipac_verify.formats.patterns import to_matrix
from oipac_verify.formats.tables import Selection
from oipac_verify.learner.cube_result import CubeResult
from oipac_verify.learner.least_bound import least_rule_bound
from oipac_verify.learner.problem import pose
from oipac_verify.results import check_destination
from oipac_verify.runtime.files import PathLike
from oipac_verify.specification.gibbs import GRID, complexity, list_size, nearest_vote, weight_table
from oipac_verify.specification.listed import listing

__all__ = ["gibbs_certificate", "gibbs_rule", "gibbs_weights"]

_CELLS = 2**18


def gibbs_weights(
    patterns: NDArray[Any], n: int, size: int | None = None
) -> tuple[int, NDArray[Any]]:
    """The denominator, and for each labeling and point the numerator of the chance of erring.

    `patterns` is the list as vertices, and `size` its N, by default its length. Takes n·2ⁿ·N steps.
    """
    check_points(n)
    k = complexity(len(patterns) if size is None else size)
    # Row s gives the weight of a pattern by its mistakes, where the least is s.
    tables = np.array([weight_table(k, s).take(np.arange(n) - s, mode="clip") for s in range(n)])
    signs = np.where(from_vertices(patterns, n), 1, -1)
    numerators = np.empty((2**n, n), dtype=np.int32)
    for p in range(n):
        bit = 1 << p
        edges = np.flatnonzero(np.arange(2**n) & bit == 0)
        for minus in np.array_split(edges, len(edges) * len(patterns) // _CELLS + 1):
            losses = np.bitwise_count(minus[:, None] ^ (patterns & ~bit))
            weights = tables[losses.min(axis=1, keepdims=True), losses]
            votes = nearest_vote(weights @ signs[:, p], weights.sum(axis=1))
            numerators[minus, p], numerators[minus | bit, p] = GRID + votes, GRID - votes
    return 2 * GRID, numerators


def gibbs_rule(hypotheses: str | HypothesisClass, points: ArrayLike) -> tuple[int, NDArray[Any]]:
    """`gibbs_weights` for a class on these points: exactly the votes that `fit` uses."""
    found, matrix = resolve(hypotheses), _matrix(points)
    n, features = matrix.shape
    check_points(n)
    return gibbs_weights(to_vertices(listing(found, matrix)), n, list_size(found, features, n))


def gibbs_certificate(
    hypotheses: str | HypothesisClass, data: Any, *, output: PathLike | None = None, **table: Any
) -> CubeResult:
    """Certify (5) and the Gibbs rule's own least bound on every labeling, in n·2ⁿ steps a pattern.

    Parameters
    ----------
    hypotheses
        The class: a name or your own object.
    data
        The points, as an array or a table. The certificate stores them.
    output
        A .json or .npz file for the certificate.
    **table
        `label`, `features`, `ignore`, `rows`, `positive` and `header` choose from a table.

    Returns
    -------
    CubeResult
        Its `rule.bound` is the least bound.

    Raises
    ------
    InputError
        If the points do not suit the class, or are more than 22.

    Examples
    --------
    >>> from oipac_verify import verify
    >>> str(verify(gibbs_certificate("intervals", range(6))).verdict)
    'verified'
    """
    check_destination(output, data)
    problem = pose(data, hypotheses=hypotheses, selection=Selection(**table))
    points = np.asarray(problem.points, dtype=np.float64)
    denominator, numerators = gibbs_rule(hypotheses, points)
    geometry = Geometry.of(to_vertices(to_matrix(problem.trace)), problem.n)
    certificate = CubeCertificate(
        trace=problem.trace,
        vc_dimension=geometry.vc_dimension,
        rule=Rule(denominator, numerators, least_rule_bound(geometry, denominator, numerators)),
        source=Source(resolve(hypotheses).name, points=points),
    )
    return CubeResult(certificate).saved_to(output)


def _matrix(points: ArrayLike) -> NDArray[np.float64]:
    matrix = np.asarray(points, dtype=np.float64)
    return matrix[:, None] if matrix.ndim == 1 else matrix
