"""The range of weights, and (5)."""

from collections.abc import Generator
from functools import partial
from typing import Any

import numpy as np

from oipac_verify.formats.cube import Weights
from oipac_verify.verifier.cube.instance import Cube, Witness
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_edges", "check_fractional", "sum_type"]


def sum_type(weights: Weights) -> np.dtype[Any]:
    """A type that holds any sum of up to 128 numerators in range, or its negative."""
    return np.dtype(np.int64 if weights.denominator < 2**56 else object)


def check_fractional(cube: Cube, name: str, weights: Weights) -> Generator[Check, None, bool]:
    """Check the range, then (5). Returns whether the range holds, which all later sums rely on."""
    numerators, witness = weights.numerators, None
    if (negative := int(numerators.min()) < 0) or int(numerators.max()) > weights.denominator:
        v, p = divmod(
            int(numerators.argmin() if negative else numerators.argmax()), cube.geometry.n
        )
        witness = {**_edge(cube, v, p), "weight": str(weights.at(v, p))}
    claim = "0 ≤ w(v,p) ≤ 1 for every vertex and coordinate"
    yield cube.settle(
        f"{name}.range", claim, witness, partial(cube.statements.out_of_range, weights)
    )
    if witness:
        yield Check(name, Status.NOTE, "not checked further, since the range does not hold")
        return False
    yield check_edges(cube, f"{name}.5", "(5): the two weights of every edge sum to 1", weights)
    return True


def check_edges(cube: Cube, name: str, claim: str, weights: Weights) -> Check:
    """Check (5) on weights that are known to be in range."""
    witness = _unbalanced(cube, weights)
    return cube.settle(name, claim, witness, partial(cube.statements.unbalanced, weights))


def _unbalanced(cube: Cube, weights: Weights) -> Witness:
    for p, column in enumerate(weights.numerators.T):
        # The three axes are a vertex's bits above p, its bit p, and its bits below p.
        ends = column.astype(sum_type(weights)).reshape(-1, 2, 2**p)
        wrong = ends[:, 0] + ends[:, 1] != weights.denominator
        if wrong.any():
            above, below = divmod(int(wrong.argmax()), 2**p)
            v = above * 2 ** (p + 1) + below
            pair = weights.at(v, p), weights.at(v + 2**p, p)
            sides = {"ends": list(map(str, pair)), "left": str(sum(pair)), "right": "1"}
            return _edge(cube, v, p) | sides
    return None


def _edge(cube: Cube, v: int, p: int) -> dict[str, Any]:
    return {**cube.at(v), "coordinate": p, "neighbour": v ^ 2**p}
