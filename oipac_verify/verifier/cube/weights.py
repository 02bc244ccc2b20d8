"""The range of weights, and (5)."""

from collections.abc import Generator
from typing import Any

import numpy as np

from oipac_verify.formats.cube import Weights
from oipac_verify.verifier.cube import statements
from oipac_verify.verifier.cube.instance import Cube, Place, Sweep
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_edges", "check_fractional", "sum_type"]


def sum_type(weights: Weights) -> np.dtype[Any]:
    """A type that holds any sum of up to 128 numerators in range, or its negative."""
    return np.dtype(np.int64 if weights.denominator < 2**56 else object)


def check_fractional(cube: Cube, name: str, weights: Weights) -> Generator[Check, None, bool]:
    """Check the range, then (5). Returns whether the range holds, which all later sums rely on."""
    in_range = cube.settle(
        f"{name}.range",
        "0 ≤ w(v,p) ≤ 1 for every vertex and coordinate",
        lambda: _sweep_range(weights),
        lambda: statements.out_of_range(weights),
        lambda at: {**cube.edge(at), "weight": str(weights.at(at["v"], at["p"]))},
    )
    yield in_range
    if in_range.status is not Status.HOLDS:
        yield Check(name, Status.NOTE, "not checked further, since the range does not hold")
        return False
    yield check_edges(cube, f"{name}.5", "(5): the two weights of every edge sum to 1", weights)
    return True


def check_edges(cube: Cube, name: str, claim: str, weights: Weights) -> Check:
    """Check (5) on weights that are known to be in range."""

    def witness(place: Place) -> dict[str, Any]:
        v, p = place["v"], place["p"]
        ends = weights.at(v, p), weights.at(v ^ 1 << p, p)
        sides = {"left": str(sum(ends)), "right": "1"}
        return {**cube.edge(place), "ends": list(map(str, ends)), **sides}

    return cube.settle(
        name, claim, lambda: _sweep_edges(weights), lambda: statements.unbalanced(weights), witness
    )


def _sweep_range(weights: Weights) -> Sweep:
    numerators = weights.numerators
    low, high = int(numerators.min()), int(numerators.max())
    failure = None
    if low < 0 or high > weights.denominator:
        flat = int(numerators.argmin() if low < 0 else numerators.argmax())
        failure = dict(zip("vp", divmod(flat, numerators.shape[1]), strict=True))
    return Sweep(failure, _between(low, high, 0, weights.denominator))


def _sweep_edges(weights: Weights) -> Sweep:
    failure, extremes = None, []
    for p, column in enumerate(weights.numerators.T):
        ends = column.astype(sum_type(weights)).reshape(-1, 2, 1 << p)
        sums = ends[:, 0] + ends[:, 1]
        extremes += [int(sums.min()), int(sums.max())]
        if failure is None and extremes[-2:] != [weights.denominator] * 2:
            high, low = np.argwhere(sums != weights.denominator)[0].tolist()
            failure = {"v": high << p + 1 | low, "p": p}
    return Sweep(
        failure, _between(min(extremes), max(extremes), weights.denominator, weights.denominator)
    )


def _between(low: int, high: int, least: int, most: int) -> str:
    """Some x between the extremes found lies outside the range allowed."""
    found = f"(<= {statements.integer(low)} x {statements.integer(high)})"
    return f"(declare-const x Int)\n(assert {found})\n(assert (not (<= {least} x {most})))"
