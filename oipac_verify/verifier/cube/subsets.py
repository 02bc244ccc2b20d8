"""(6), for all 4ⁿ pairs of a vertex and a subset D, by branch and bound.

A node of the search is a vertex for which the last few coordinates are decided to be in D or out
of it. If k of the other, free, coordinates join D, they add at most the k largest free weights, and
R_D is at least the least width of any such D. A node is closed when these two estimates meet (6)
for every k. When no coordinate is free, they are the two sides of (6) themselves.

The estimates are poor where coordinates differ, since they set the heaviest against the narrowest.
So each coordinate has a tilt, which is subtracted from its weight and from the width of every D
that holds it. Both sides of (6) lose the same amount, so any tilts are sound. With the mean effect
of the coordinate on a width as its tilt, most vertices are closed at once.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.errors import UndecidedError
from oipac_verify.formats.cube import Weights
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.progress import track
from oipac_verify.verifier.cube.instance import Cube
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_subsets"]

_BATCH = 2**13
_STEPS = 8
"""Tilts are whole eighths, so weights and widths are multiplied by this to stay integers."""


def check_subsets(cube: Cube, weights: Weights) -> Check:
    """Check (6) on weights that are known to be in range."""
    pairs, witness = 4**cube.geometry.n, None
    claim = f"(6): Σ w(v,p) over D ≤ ρ(v) + R_D for all {pairs:,} pairs of a vertex and a subset"
    try:
        failure = _Search(cube.geometry, weights, Deadline(cube.options.timeout)).run()
    except UndecidedError:
        return Check("weights.6", Status.UNDECIDED, f"{claim}: the sweep ran out of time")
    if failure:
        v, subset, width = failure[0], cube.coordinates(failure[1]), cube.geometry.width(failure[1])
        row, at = [weights.at(v, p) for p in subset], cube.at(v)
        parts = {"subset": subset, "weights": list(map(str, row)), "width": str(width)}
        witness = {**at, **parts, "left": str(sum(row)), "right": str(at["rho"] + width)}
    return cube.settle("weights.6", claim, witness, partial(cube.statements.heavy_subset, weights))


class _Search:
    def __init__(self, geometry: Geometry, weights: Weights, deadline: Deadline) -> None:
        self.geometry, self.weights, self.deadline = geometry, weights, deadline
        n, widths = geometry.n, geometry.widths * _STEPS
        # Weights are counted in units of 1/unit, and no sum or difference of them reaches 4n.
        self.unit = weights.denominator * _STEPS
        self.dtype = np.int64 if 4 * n * self.unit < 2**63 else object
        # halves[p][:, 1] are the widths of the subsets with p, and [:, 0] of the same without p.
        halves = [widths.reshape(-1, 2, 2**p) for p in range(n)]
        effects = np.array([half[:, 1].sum() - half[:, 0].sum() for half in halves])
        # An effect sums 2ⁿ⁻¹ differences, each stored times 2ⁿ. A tilt is their mean, rounded.
        scale = 2 ** (n - 1) * 2**n
        tilts = (effects + scale // 2) // scale
        for half, tilt in zip(halves, tilts, strict=True):
            half[:, 1] -= tilt * 2**n
        # The coordinates with the least effect come last in this order, and are decided first.
        self.order = np.argsort(-effects, kind="stable")
        self.tilts = tilts[self.order].astype(self.dtype) * weights.denominator
        # least[free][chosen, k] is the least tilted width of a D made of the `chosen` decided
        # coordinates and k free ones. Axis n − 1 − p of the reshaped widths is coordinate p.
        least = [widths.reshape([2] * n).transpose(n - 1 - self.order[::-1]).reshape(-1, 1)]
        for _ in range(n):
            without, within = least[-1][0::2], least[-1][1::2]
            both = np.minimum(without[:, 1:], within[:, :-1])
            least.append(np.hstack([without[:, :1], both, within[:, -1:]]))
        # The same in the weights' units, which is ⌊least·denominator/2ⁿ⌋, in two parts that cannot
        # overflow. It is compared with integers only, so rounding it down changes no answer.
        high, low = divmod(weights.denominator, 2**n)
        self.allowed = [table.astype(self.dtype) * high + table * low // 2**n for table in least]

    def run(self) -> tuple[int, int] | None:
        """A vertex and a subset that break (6), if there are any."""
        n = self.geometry.n
        with track("(6)", 2**n) as advance:
            for start in range(0, 2**n, _BATCH):
                vertices = np.arange(start, min(start + _BATCH, 2**n))
                rho = self.geometry.distances[vertices].astype(self.dtype)
                if failure := self.descend(n, vertices, np.zeros_like(vertices), -rho * self.unit):
                    return failure
                advance(len(vertices))
        return None

    def descend(
        self, free: int, vertices: NDArray[Any], chosen: NDArray[Any], spent: NDArray[Any]
    ) -> tuple[int, int] | None:
        """Search below these nodes. `spent` is the tilted weight of the chosen ones, less ρ."""
        self.deadline.remaining()
        numerators = self.weights.numerators[vertices][:, self.order[:free]]
        rows = numerators.astype(self.dtype) * _STEPS - self.tilts[:free]
        totals = np.column_stack([spent, np.sort(rows)[:, ::-1]]).cumsum(axis=1)
        nodes = np.flatnonzero((totals > self.allowed[free][chosen]).any(axis=1))
        if len(nodes) and not free:
            members = (
                p for bit, p in enumerate(self.order.tolist()) if chosen[nodes[0]] >> bit & 1
            )
            return int(vertices[nodes[0]]), sum(2**p for p in members)
        for start in range(0, len(nodes), _BATCH // 2):
            out = nodes[start : start + _BATCH // 2]
            # Widths grow with D, so a coordinate of weight 0 never helps to break (6).
            within = out[numerators[out, -1] > 0]
            if failure := self.descend(
                free - 1,
                np.concatenate([vertices[within], vertices[out]]),
                np.concatenate([2 * chosen[within] + 1, 2 * chosen[out]]),
                np.concatenate([spent[within] + rows[within, -1], spent[out]]),
            ):
                return failure
        return None
