"""Leave-one-out losses against their bounds: a fractional rule, an orientation, (11) and (12)."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import Orientation, Rule, Weights
from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.cube.instance import EXACT, Cube, decided
from oipac_verify.verifier.cube.weights import check_edges, check_fractional, sum_type
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_orientation", "check_rule", "paper_bound"]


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
    edges = check_edges(cube, "orientation.edges", "every edge has exactly one tail", tails)
    yield edges
    counted = np.bitwise_count(outgoing)
    v = int((counted != orientation.outdegrees).argmax())
    sides = {"stated": int(orientation.outdegrees[v]), "counted": int(counted[v])}
    claim = "each stated outdegree is the count of its vertex's tails"
    yield decided(
        "orientation.outdegrees", sides["stated"] == counted[v], claim, cube.at(v) | sides
    )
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
        totals = weights.numerators.sum(axis=1, dtype=sum_type(weights))
        self.worst = cube.geometry.worst_by_distance(totals)
        self.maxima = [Fraction(total, weights.denominator) for _, total in self.worst]
        self.own = Bound.through(self.maxima, cube.geometry.d)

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
        return replace(check, detail=detail, vacuous=True, values=values | self.own_values())

    def summary(self, name: str, subject: str) -> Check:
        rho = max(range(len(self.maxima)), key=lambda rho: self.maxima[rho] - rho)
        at = self.cube.at(self.worst[rho][0])
        detail = (
            f"the least bound that this {subject} meets is {self.own}; its worst labeling is"
            f" {at['pattern']}, with loss {self.maxima[rho]} against the best hypothesis's {rho}"
        )
        values = {**self.own_values(), "worst": at, "by_distance": list(map(str, self.maxima))}
        return Check(name, Status.NOTE, detail, EXACT, values=values)

    def own_values(self) -> dict[str, Any]:
        return {"a_squared": self.own.a_squared, "b": self.own.b}
