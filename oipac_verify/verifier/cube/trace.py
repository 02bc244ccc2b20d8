"""Claims about the trace itself: its VC dimension, and (4)."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.cube import statements
from oipac_verify.verifier.cube.instance import Cube, Place, Sweep, any_of, decided, root
from oipac_verify.verifier.outcome import Check

__all__ = ["check_trace"]


def check_trace(cube: Cube) -> Iterator[Check]:
    geometry, stated = cube.geometry, cube.certificate.vc_dimension
    values = {
        "stated": stated,
        "exact": geometry.vc_dimension,
        "largest_shattered": cube.coordinates(geometry.shattered),
    }
    claim = f"the VC dimension is exactly {stated}"
    yield decided("vc_dimension", stated == geometry.vc_dimension, claim, values)
    yield _check_widths(cube)


def _check_widths(cube: Cube) -> Check:
    geometry, constant = cube.geometry, paper_constants()["width"]
    n, d, widths = geometry.n, geometry.d, geometry.widths
    by_size = (np.flatnonzero(geometry.sizes == size) for size in range(1, n + 1))
    widest = [int(masks[widths[masks].argmax()]) for masks in by_size]

    def needed_squared(mask: int) -> Fraction:
        return Fraction(int(widths[mask]), 2**n) ** 2 / (d * mask.bit_count())

    def sweep() -> Sweep:
        cases = (statements.too_wide(n, d, constant, str(widths[D]), D.bit_count()) for D in widest)
        return Sweep({"D": worst} if needed_squared(worst) > constant**2 else None, any_of(cases))

    def sides(place: Place) -> dict[str, Any]:
        subset, left = cube.coordinates(place["D"]), Fraction(int(widths[place["D"]]), 2**n)
        return {
            "subset": subset,
            "left": str(left),
            "right": str(root(constant**2 * d * len(subset))),
        }

    worst = max(widest, key=needed_squared)
    needed = root(needed_squared(worst))
    about = f"{needed} ≈ {float(needed):.3f}"
    check = cube.settle(
        "4",
        f"(4): R_D ≤ {constant}·√(d·|D|) for every D; this trace needs {about}",
        sweep,
        lambda: statements.wide_subset(cube.certificate, d, constant),
        sides,
    )
    values = {"needed": str(needed), "full_width": str(Fraction(int(widths[-1]), 2**n))}
    return replace(check, vacuous=n <= constant**2 * d, values=values | sides({"D": worst}))
