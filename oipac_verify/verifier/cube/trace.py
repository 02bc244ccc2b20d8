"""Claims about the trace itself: its VC dimension, and (4)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.cube.instance import Cube, decided, root
from oipac_verify.verifier.outcome import Check

__all__ = ["check_trace"]


def check_trace(cube: Cube) -> Iterator[Check]:
    geometry, stated = cube.geometry, cube.certificate.vc_dimension
    n, d, constant = geometry.n, geometry.d, paper_constants()["width"]
    shattered = cube.coordinates(geometry.shattered)
    values = {"stated": stated, "exact": len(shattered), "largest_shattered": shattered}
    claim = f"the VC dimension is exactly {stated}"
    yield decided("vc_dimension", stated == len(shattered), claim, values)

    # Among subsets of one size, the widest comes nearest to breaking (4).
    by_size = (np.flatnonzero(geometry.sizes == size) for size in range(1, n + 1))
    widest = (int(subsets[geometry.widths[subsets].argmax()]) for subsets in by_size)
    squares = {D: geometry.width(D) ** 2 / (d * D.bit_count()) for D in widest}
    worst = max(squares, key=squares.__getitem__)
    left, right = geometry.width(worst), root(constant**2 * d * worst.bit_count())
    sides = {"subset": cube.coordinates(worst), "left": str(left), "right": str(right)}
    needed = root(squares[worst])
    claim = f"(4): R_D ≤ {constant}·√(d·|D|) for every D; this trace needs {needed}"
    check = cube.settle(
        "4",
        f"{claim} ≈ {float(needed):.3f}",
        sides if squares[worst] > constant**2 else None,
        partial(cube.statements.wide_subset, d, constant),
    )
    figures = {"needed": str(needed), "full_width": str(geometry.width(2**n - 1)), **sides}
    yield replace(check, vacuous=n <= constant**2 * d, values=figures)
