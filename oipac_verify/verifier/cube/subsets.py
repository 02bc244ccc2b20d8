"""(6), for all 4ⁿ pairs of a vertex and a subset, by branch and bound.

A node is a vertex with its top coordinates decided, in D or out. If k more join D, they add at
most the k largest undecided weights, and R_D is at least the least width of such a completion. A
node closes when that settles (6) for every k. With nothing left undecided the test is (6) itself.

That test is weak where coordinates differ, as it sets the heaviest against the narrowest. So each
coordinate has a tilt, about its mean effect on the widths, which is taken off both its weight and
every width that includes it. (6) is the same whatever the tilts, but most vertices close at once.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.formats.cube import Weights
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.progress import track
from oipac_verify.verifier.cube import statements
from oipac_verify.verifier.cube.instance import Cube, Place, Sweep, any_of
from oipac_verify.verifier.outcome import Check

__all__ = ["check_subsets"]

_BATCH = 2**13
_STEPS = 8
"""Tilts are whole eighths."""


def check_subsets(cube: Cube, weights: Weights) -> Check:
    """Check (6) on weights that are known to be in range."""
    n = cube.geometry.n

    def witness(place: Place) -> dict[str, Any]:
        subset = cube.coordinates(place["D"])
        row = [weights.at(place["v"], p) for p in subset]
        width = Fraction(int(cube.geometry.widths[place["D"]]), 2**n)
        at = cube.at(place["v"])
        parts = {"subset": subset, "weights": list(map(str, row)), "width": str(width)}
        return {**at, **parts, "left": str(sum(row)), "right": str(at["rho"] + width)}

    return cube.settle(
        "weights.6",
        f"(6): Σ w(v,p) over D ≤ ρ(v) + R_D for all {4**n:,} pairs of a vertex and a subset",
        lambda: _Search(cube.geometry, weights, cube.options.timeout).run(),
        lambda: statements.heavy_subset(cube.certificate, weights),
        witness,
    )


class _Search:
    """Coordinates are renumbered so that those with the least effect on the widths come on top."""

    def __init__(self, geometry: Geometry, weights: Weights, seconds: float) -> None:
        self.geometry, self.weights, self.check_time = (
            geometry,
            weights,
            Deadline(seconds).remaining,
        )
        n, widths = geometry.n, geometry.widths * _STEPS
        # Weights are counted in units of 1/unit, and no sum or difference of them reaches 4n.
        self.unit = weights.denominator * _STEPS
        self.dtype = np.int64 if 4 * n * self.unit < 2**63 else object
        halves = [widths.reshape(-1, 2, 1 << p) for p in range(n)]
        effects = np.array([half[:, 1].sum() - half[:, 0].sum() for half in halves])
        tilts = (effects + (1 << 2 * n - 2)) >> 2 * n - 1
        for half, tilt in zip(halves, tilts, strict=True):
            half[:, 1] -= tilt << n
        self.order = np.argsort(-effects, kind="stable")
        self.tilts = tilts[self.order].astype(self.dtype) * weights.denominator
        # least[free][top, k] is the least tilted width of a D that adds k free coordinates to top.
        self.least = [widths.reshape([2] * n).transpose(n - 1 - self.order[::-1]).reshape(-1, 1)]
        for _ in range(n):
            without, within = self.least[-1][0::2], self.least[-1][1::2]
            both = np.minimum(without[:, 1:], within[:, :-1])
            self.least.append(np.hstack([without[:, :1], both, within[:, -1:]]))
        # The other terms are integers, so rounding the widths down to whole units loses nothing.
        high, low = divmod(weights.denominator, 2**n)
        self.allowed = [t.astype(self.dtype) * high + (t * low >> n) for t in self.least]
        self.tightest: dict[tuple[int, int], tuple[int, int, int, int]] = {}

    def run(self) -> Sweep:
        n, failure = self.geometry.n, None
        with track("(6)", 2**n) as advance:
            for start in range(0, 2**n, _BATCH):
                vertices = np.arange(start, min(start + _BATCH, 2**n))
                rho = self.geometry.distances[vertices].astype(self.dtype)
                failure = self.descend(n, vertices, np.zeros_like(vertices), -rho * self.unit)
                if failure:
                    break
                advance(len(vertices))
        cases = (
            statements.exceeds(_STEPS << n, self.unit, *map(statements.integer, case[1:]))
            for case in self.tightest.values()
        )
        return Sweep(failure, any_of(cases))

    def descend(
        self, free: int, vertices: NDArray[Any], tops: NDArray[Any], spent: NDArray[Any]
    ) -> Place | None:
        """Search below these nodes. `spent` is the decided tilted weight less ρ."""
        self.check_time()
        numerators = self.weights.numerators[vertices][:, self.order[:free]]
        rows = numerators.astype(self.dtype) * _STEPS - self.tilts[:free]
        totals = np.column_stack([spent, np.sort(rows)[:, ::-1]]).cumsum(axis=1)
        excess = totals - self.allowed[free][tops]
        is_open = (excess > 0).any(axis=1)
        final = np.flatnonzero(~is_open) if free else np.arange(len(vertices))
        for k, i in enumerate(final[excess[final].argmax(axis=0)] if len(final) else ()):
            rho = int(self.geometry.distances[vertices[i]])
            total = int(totals[i, k]) + rho * self.unit
            case = int(excess[i, k]), total, rho, int(self.least[free][tops[i], k])
            self.tightest[free, k] = max(case, self.tightest.get((free, k), case))
        nodes = np.flatnonzero(is_open)
        if len(nodes) and not free:
            top = int(tops[nodes[0]])
            subset = sum(1 << int(p) for bit, p in enumerate(self.order) if top >> bit & 1)
            return {"v": int(vertices[nodes[0]]), "D": subset}
        for start in range(0, len(nodes), _BATCH // 2):
            out = nodes[start : start + _BATCH // 2]
            # Widths grow with D, so a coordinate of weight 0 never helps to break (6).
            within = out[numerators[out, -1] > 0]
            failure = self.descend(
                free - 1,
                np.concatenate([vertices[within], vertices[out]]),
                np.concatenate([2 * tops[within] + 1, 2 * tops[out]]),
                np.concatenate([spent[within] + rows[within, -1], spent[out]]),
            )
            if failure:
                return failure
        return None
