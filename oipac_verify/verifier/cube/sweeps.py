"""The statements that one pass over the cube decides: (4), (5), a bound on the losses, and (11)."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import Orientation, Rule, Weights
from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.cube.instance import Cube, Witness
from oipac_verify.verifier.outcome import EXACT, Check, Status, decided
from oipac_verify.verifier.radicals import root

__all__ = ["check_fractional", "check_orientation", "check_rule", "check_trace", "paper_bound"]


def check_trace(cube: Cube) -> Iterator[Check]:
    """The VC dimension, and (4)."""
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
    witness = sides if squares[worst] > constant**2 else None
    script = partial(cube.statements.wide_subset, d, constant)
    check = cube.settle("4", f"{claim} ≈ {float(needed):.3f}", witness, script)
    figures = {"needed": str(needed), "full_width": str(geometry.width(2**n - 1)), **sides}
    yield replace(check, vacuous=n <= constant**2 * d, values=figures)


def check_fractional(cube: Cube, name: str, weights: Weights) -> Generator[Check, None, bool]:
    """Check the range, then (5). Returns whether the range holds, which all later sums rely on."""
    numerators, witness = weights.numerators, None
    if (negative := int(numerators.min()) < 0) or int(numerators.max()) > weights.denominator:
        place = numerators.argmin() if negative else numerators.argmax()
        v, p = divmod(int(place), cube.geometry.n)
        witness = {**_edge(cube, v, p), "weight": str(weights.at(v, p))}
    claim = "0 ≤ w(v,p) ≤ 1 for every vertex and coordinate"
    script = partial(cube.statements.out_of_range, weights)
    yield cube.settle(f"{name}.range", claim, witness, script)
    if witness:
        yield Check(name, Status.NOTE, "not checked further, since the range does not hold")
        return False
    yield _check_edges(cube, f"{name}.5", "(5): the two weights of every edge sum to 1", weights)
    return True


def _check_edges(cube: Cube, name: str, claim: str, weights: Weights) -> Check:
    """Check (5) on weights that are known to be in range."""
    witness = _unbalanced(cube, weights)
    return cube.settle(name, claim, witness, partial(cube.statements.unbalanced, weights))


def _unbalanced(cube: Cube, weights: Weights) -> Witness:
    for p, column in enumerate(weights.numerators.T):
        # The three axes are a vertex's bits above p, its bit p, and its bits below p.
        ends = column.astype(weights.sum_type).reshape(-1, 2, 2**p)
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


def paper_bound() -> Bound:
    """The bound of (11)."""
    constants = paper_constants()
    return Bound.of(constants["root"] ** 2, constants["linear"])


def check_rule(cube: Cube, rule: Rule) -> Iterator[Check]:
    """The range, (5), and each vertex's total weight against the bound, with no floor."""
    if (yield from check_fractional(cube, "rule", rule)):
        losses = _Losses(cube, rule)
        yield losses.against("rule.bound", "Σ w(v,p)", rule.bound)
        yield losses.summary("rule.least", "rule")


def check_orientation(cube: Cube, orientation: Orientation) -> Iterator[Check]:
    """One tail for each edge, the outdegrees, the claimed bound, (11) and (12)."""
    outgoing, n = orientation.outgoing.astype(np.int64), cube.geometry.n
    # An orientation is a rule whose weights are 0 or 1, and (5) says that each edge has one tail.
    tails = Weights(1, from_vertices(outgoing, n).view(np.uint8))
    edges = _check_edges(cube, "orientation.edges", "every edge has exactly one tail", tails)
    yield edges
    counted = np.bitwise_count(outgoing)
    v = int((counted != orientation.outdegrees).argmax())
    sides = {"stated": int(orientation.outdegrees[v]), "counted": int(counted[v])}
    claim = "each stated outdegree is the count of its vertex's tails"
    agree = sides["stated"] == sides["counted"]
    yield decided("orientation.outdegrees", agree, claim, cube.at(v) | sides)
    losses = _Losses(cube, tails)
    yield losses.against("orientation.bound", "out(v)", orientation.bound)
    yield (eleven := losses.against("11", "(11): out(v)", paper_bound()))
    if edges.status is not Status.HOLDS:
        for name in ("12", "leave_one_out") if cube.certificate.leave_one_out else ("12",):
            yield Check(name, Status.NOTE, "not checked: Algorithm 1 needs one head for each edge")
        return
    claim = "(12) for every labeling: it is (11) divided by n, as the errors are the outdegree"
    yield replace(eleven, name="12", detail=claim, values={})
    yield losses.summary("orientation.own", "orientation")


class _Losses:
    """Each vertex's total weight. Bounds depend on ρ alone, so the worst at each ρ decides."""

    def __init__(self, cube: Cube, weights: Weights) -> None:
        self.cube, self.weights = cube, weights
        totals = weights.numerators.sum(axis=1, dtype=weights.sum_type)
        self.worst = cube.geometry.worst_by_distance(totals)
        self.maxima = [Fraction(total, weights.denominator) for _, total in self.worst]
        self.own = Bound.through(self.maxima, cube.geometry.d)
        self.own_values: dict[str, Any] = {"a_squared": self.own.a_squared, "b": self.own.b}

    def against(self, name: str, loss: str, bound: Bound) -> Check:
        cube, d, witness = self.cube, self.cube.geometry.d, None
        for rho, (v, total) in enumerate(self.worst):
            if total > bound.floor(d, rho, self.weights.denominator):
                sides = {"left": str(self.maxima[rho]), "right": str(cube.value(bound, rho))}
                room = {"room": bound.floor(d, rho)} if self.weights.denominator == 1 else {}
                witness = cube.at(v) | sides | room
                break
        claim = f"{loss} ≤ ρ + √(a²·d·ρ) + b·d at every vertex, with {bound}"
        script = partial(cube.statements.over_bound, self.weights, bound, d)
        check = cube.settle(name, claim, witness, script)
        values = {"claimed": str(bound)}
        if bound.floor(d, 0) < cube.geometry.n:
            return replace(check, values=values)
        detail = f"{check.detail}; no loss can exceed it, and this instance meets {self.own}"
        return replace(check, detail=detail, vacuous=True, values=values | self.own_values)

    def summary(self, name: str, subject: str) -> Check:
        rho = max(range(len(self.maxima)), key=lambda rho: self.maxima[rho] - rho)
        at = self.cube.at(self.worst[rho][0])
        detail = (
            f"the least bound that this {subject} meets is {self.own}; its worst labeling is"
            f" {at['pattern']}, with loss {self.maxima[rho]} against the best hypothesis's {rho}"
        )
        values = self.own_values | {"worst": at, "by_distance": list(map(str, self.maxima))}
        return Check(name, Status.NOTE, detail, EXACT, values=values)
