"""Which tactics the search tries on a goal, and in what order."""

from __future__ import annotations

from oipac_verify.kernel.sequent import is_infinite
from oipac_verify.prover.search import (
    bodies,
    connectives,
    estimates,
    factoring,
    famous,
    generalizing,
    hypotheses,
    limits,
    pieces,
    series,
    slopes,
    specials,
    splitting,
    substitutions,
    termwise,
    tidying,
)
from oipac_verify.prover.search.goals import Goal, Tactic
from oipac_verify.prover.search.positivity.products import products
from oipac_verify.prover.search.shapes import is_algebraic, is_root

__all__ = ["tactics_for"]

_LONG, _DELAY = 400, 1.5
_PREPARING: tuple[Tactic, ...] = (
    specials.definitions,
    factoring.identities,
    tidying.equations,
    specials.duplication,
    specials.powers,
    splitting.kinks,
    splitting.steps,
)
#: Each with the least budget at which it is worth running. These need the hypotheses as typed.
_FIRST: tuple[tuple[Tactic, float], ...] = (
    (termwise.tangent_lines, 0),
    (products, 0.5),
    (famous.single_terms, 0.5),
    (generalizing.named_subterms, 0),
)
_ON_INEQUALITIES: tuple[tuple[Tactic, float], ...] = (
    (specials.inverses, 0),
    (specials.parted_powers, 0),
    (pieces.induction, 0),
    (specials.cited_bounds, 0),
    (specials.stirling_logs, 0),
    (factoring.shortening, 0),
    (estimates.rational_logs, 0),
    (tidying.plain_hypotheses, 0),
    (termwise.log_means, 0),
    (termwise.constant_bounds, 0),
    (hypotheses.multiples, 0),
    (hypotheses.logarithms, 0),
    (factoring.factors, 0),
    (estimates.boxes, 0),
    (substitutions.mergers, 0),
    (factoring.logarithms, 0),
    (factoring.squares, 0),
    (factoring.exponentials, 0),
    (slopes.slopes, 0),
    (specials.approximants, 0.75),
    (substitutions.far_ends, 0.5),
    (hypotheses.contraposition, 0),
    (termwise.halves, 0.75),
    (termwise.balances, 0.75),
    (estimates.tangents, 1),
)
#: While a hypothesis speaks of a sum, as in the step of an induction, only these are tried.
_REARRANGING: tuple[Tactic, ...] = (
    factoring.identities,
    pieces.short_ranges,
    pieces.change_of_variable,
    pieces.reindexing,
    pieces.alignment,
    pieces.known_bounds,
    tidying.equations,
)
_ON_RANGES: tuple[Tactic, ...] = (
    *_REARRANGING,
    pieces.kinks,
    bodies.inner_sums,
    bodies.moments,
    famous.cited_series,
    pieces.induction,
    series.comparisons,
    famous.cited_values,
    bodies.cited_bodies,
    pieces.enclosed_heads,
    series.further_comparisons,
    pieces.logarithms,
    pieces.heads,
)


def tactics_for(goal: Goal, budget: float) -> list[Tactic]:
    """The tactics that suit a goal and are worth running at this budget."""
    if goal.claim.left.op == "converges":
        return [limits.convergence]
    if connectives.has_connectives(goal):
        return [connectives.connectives]
    if not goal.cloud.points:
        return [hypotheses.contraposition]
    if pieces.binders_of(*goal.hypotheses):
        return list(_REARRANGING)
    binders = pieces.binders_of(goal.claim)
    # A finite sum or integral without variables is to z3 just one more constant.
    if any(binder.variables or any(map(is_infinite, binder.args)) for binder in binders):
        return [*_ON_RANGES, splitting.kinks, splitting.relations]
    return [*(_ON_RANGES if binders else ()), *_ordinary(goal, budget)]


def _ordinary(goal: Goal, budget: float) -> list[Tactic]:
    if not goal.holds_for_reals:
        return [tidying.equations, splitting.integrality]
    if goal.claim.sign in ("==", "!="):
        later = (generalizing.named_subterms, specials.inverses, hypotheses.contraposition)
        return [splitting.relations, *_PREPARING, *later]
    # On a long polynomial a tactic can take seconds, so z3 and the certificates get theirs first.
    if (
        goal.gap.size > _LONG
        and is_algebraic(goal.gap)
        and not any(map(is_root, goal.sequent.terms))
    ):
        budget -= _DELAY
    early, late = (
        [t for t, least in table if least <= budget] for table in (_FIRST, _ON_INEQUALITIES)
    )
    return [*early, *_PREPARING, *late]
