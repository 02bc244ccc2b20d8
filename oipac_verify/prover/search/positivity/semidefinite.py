"""Semidefinite programs in floating point, and the rounding of their matrices to rationals."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import clarabel
import numpy as np
from scipy.linalg import qr
from scipy.sparse import csc_matrix

from oipac_verify.errors import UndecidedError
from oipac_verify.prover.search.positivity.samples import Floats

__all__ = ["deepest", "pivots", "rational_kernel"]

_MAX_ITERATIONS = 50


def pivots(matrix: Floats) -> list[int]:
    """The positions of as many independent columns as possible, chosen to be far from dependent."""
    if not matrix.size or not np.isfinite(matrix).all():
        raise UndecidedError("the program is beyond floating point")
    triangle, order = qr(matrix, mode="r", pivoting=True)
    diagonal = abs(np.diag(triangle))
    return [int(i) for i in order[: int((diagonal > 1e-11 * diagonal.max(initial=0)).sum())]]


def deepest(tensors: Sequence[Floats], target: Floats) -> tuple[float, list[Floats]]:
    """Matrices X with sum(tensor . X) = target whose least eigenvalue is greatest, and that value.

    Each tensor has a symmetric matrix for each entry of the target. Clarabel is given the dual
    program, which has far fewer variables, and the matrices are its multipliers.
    """
    places = [np.tril_indices(tensor.shape[1]) for tensor in tensors]
    scales = [np.where(i == j, 1.0, np.sqrt(2)) for i, j in places]
    flat = np.hstack([t[:, i, j] * s for t, (i, j), s in zip(tensors, places, scales, strict=True)])
    identity = np.concatenate([i == j for i, j in places])
    lengths = np.linalg.norm(np.column_stack([flat, target]), axis=1)
    lengths[lengths < 1e-11 * lengths.max()] = np.inf
    flat, target = flat / lengths[:, None], target / lengths
    rows = pivots(flat.T)
    if len(pivots(np.column_stack([flat, target / abs(target).max()]).T)) > len(rows):
        raise UndecidedError("the target is no combination of these squares")
    flat, size = flat[rows], float(abs(target).max())
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, _MAX_ITERATIONS, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
    settings.chordal_decomposition_enable = False
    solution = clarabel.DefaultSolver(
        csc_matrix((len(rows), len(rows))),
        target[rows] / size,
        csc_matrix(np.vstack([flat @ identity, -flat.T])),
        np.concatenate([[1.0], np.zeros(len(identity))]),
        [clarabel.ZeroConeT(1), *(clarabel.PSDTriangleConeT(t.shape[1]) for t in tensors)],
        settings,
    ).solve()
    depth, entries = -solution.z[0], np.array(solution.z[1:])
    if not np.isfinite(entries).all():
        raise UndecidedError("the semidefinite program was not solved")
    matrices = []
    for tensor, (i, j), scale in zip(tensors, places, scales, strict=True):
        matrix = np.zeros(tensor.shape[1:])
        matrix[i, j] = matrix[j, i] = entries[: len(i)] / scale
        matrices.append(size * (matrix + depth * np.eye(len(matrix))))
        entries = entries[len(i) :]
    return depth * size, matrices


def rational_kernel(vectors: Floats, tolerance: float) -> list[list[Fraction]]:
    """Rows of simple rationals that span nearly the same space as these rows."""

    def simplest(value: float) -> Fraction:
        near = (Fraction(value).limit_denominator(2**k) for k in range(40))
        return next(fraction for fraction in near if abs(fraction - value) <= tolerance)

    reduced = np.linalg.solve(vectors[:, pivots(vectors)], vectors)
    return [[simplest(float(value)) for value in row] for row in reduced]
