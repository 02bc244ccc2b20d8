"""Evidence at a point that needs a proof: a series or integral is too large, or has no value."""

from __future__ import annotations

import random
from collections.abc import Iterator

from oipac_verify.kernel.check import closed_obligations
from oipac_verify.kernel.evidence import Point, Proof, Refuted, Undefined
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.sequent import Sequent, wholeness
from oipac_verify.kernel.terms import ZERO, Comparison, Statement, apply
from oipac_verify.prover.search.charts import best_chart
from oipac_verify.prover.search.clouds import Cloud
from oipac_verify.prover.search.numerics import estimator
from oipac_verify.prover.search.pieces import binders_of
from oipac_verify.prover.search.prover import Prover

__all__ = ["divergence", "is_suspect", "refutation", "undefined_at"]

_POINTS = 8


def _proofs(claim: Comparison, prover: Prover, budget: float) -> tuple[Proof, ...] | None:
    sequents = closed_obligations(claim)
    if all(prover.prove(sequent, budget) for sequent in sequents):
        return tuple(prover.proofs[sequent] for sequent in sequents)
    return None


def _is_allowed(statement: Statement, point: Point) -> bool:
    whole = all(truth(wholeness(point[name])) == "true" for name in statement.integers)
    return whole and all(truth(item.substitute(point)) == "true" for item in statement.assumptions)


def is_suspect(statement: Statement, point: Point) -> bool:
    """Whether a point meets the assumptions, and estimates say that a goal with a sum fails."""
    cloud = Cloud([{name: estimator([value])({})[0] for name, value in point.items()}])
    goals = (goal for goal in statement.goals if binders_of(goal))
    return any(map(cloud.violations, goals)) and _is_allowed(statement, point)


def refutation(statement: Statement, point: Point, prover: Prover, budget: float) -> Refuted | None:
    """Prove that a goal fails at a point of which `is_suspect` holds."""
    for position, goal in enumerate(statement.goals):
        if (proofs := _proofs(goal.substitute(point).negated(), prover, budget)) is not None:
            return Refuted(point, position, proofs)
    return None


def undefined_at(statement: Statement, point: Point) -> Iterator[Undefined]:
    """What may be claimed at a point that fails a condition. It may give an index a value too."""
    witness = {name: point[name] for name in statement.names}
    yield Undefined(witness)
    for index in sorted(point.keys() - witness.keys()):
        for binder in binders_of(*statement.assumptions, *statement.goals):
            yield Undefined(witness, binder, point[index])


def divergence(
    statement: Statement, condition: Sequent, prover: Prover, budget: float
) -> Undefined | None:
    """Prove at some simple point that a series or integral fails its `condition` to converge."""
    term = condition.goal.left
    if term.op != "converges" or not term.variables <= set(statement.names):
        return None
    rng = random.Random(0)
    chart = best_chart(condition.hypotheses, statement.names, rng, statement.integers)
    draws = [*chart.edges(rng), *(chart.draw(rng, 3) for _ in range(_POINTS))]
    points = {str(point): point for draw in draws if (point := chart.exact(draw, 0)) is not None}
    for point in list(points.values())[:_POINTS]:
        claim = Comparison(term.substitute(point), "<=", ZERO)
        if _is_allowed(statement, point) and (proofs := _proofs(claim, prover, budget)) is not None:
            binder = apply(term.binding.kind, *term.args, leaf=term.leaf)
            return Undefined(point, binder, premises=proofs)
    return None
