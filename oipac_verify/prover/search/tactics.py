"""Which tactics the search tries on a goal, and in what order."""

from __future__ import annotations

from oipac_verify.prover.search import (
    estimates,
    factoring,
    hypotheses,
    slopes,
    splitting,
    substitutions,
    tidying,
)
from oipac_verify.prover.search.goals import Goal, Tactic

__all__ = ["tactics_for"]

_PREPARING: tuple[Tactic, ...] = (
    factoring.identities,
    tidying.equations,
    splitting.kinks,
    splitting.steps,
)
#: Each with the least budget at which it is worth running.
_ON_INEQUALITIES: tuple[tuple[Tactic, float], ...] = (
    (factoring.shortening, 0),
    (tidying.plain_hypotheses, 0),
    (hypotheses.multiples, 0),
    (hypotheses.logarithms, 0),
    (factoring.factors, 0),
    (hypotheses.shared_atoms, 0.5),
    (estimates.boxes, 0),
    (substitutions.mergers, 0),
    (factoring.logarithms, 0),
    (factoring.squares, 0),
    (factoring.exponentials, 0),
    (slopes.slopes, 0),
    (substitutions.far_ends, 0.5),
    (hypotheses.contraposition, 0),
    (estimates.tangents, 1),
)


def tactics_for(goal: Goal, budget: float) -> list[Tactic]:
    """The tactics that suit a goal and are worth running at this budget."""
    if not goal.cloud.points:
        return [hypotheses.contraposition]
    if not goal.holds_for_reals:
        return [tidying.equations, splitting.integrality]
    if goal.claim.sign in ("==", "!="):
        return [splitting.relations, *_PREPARING, hypotheses.contraposition]
    return [*_PREPARING, *(tactic for tactic, least in _ON_INEQUALITIES if least <= budget)]
