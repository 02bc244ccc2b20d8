"""Tactics that prove something more general: with fewer hypotheses, or with names for subterms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from oipac_verify.kernel.evidence import Instance
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, variable
from oipac_verify.prover.search.goals import Goal, Plan, cloud_of

__all__ = ["essential", "named_subterms"]

_MAX_NAMED = 4


def essential(goal: Goal) -> tuple[Comparison, ...]:
    """The hypotheses without those that seem to follow from shorter ones."""
    kept: list[Comparison] = []
    for item in sorted(goal.hypotheses, key=lambda item: item.gap.size):
        is_plain = item.gap.size <= 5
        if (
            is_plain
            or not (cloud := cloud_of(tuple(kept), goal.names, frozenset())).points
            or not cloud.supports(item)
        ):
            kept.append(item)
    return tuple(item for item in goal.hypotheses if item in kept)


def _repeated(goal: Goal) -> list[Term]:
    """The largest subterms that occur more than once, at least once in the claim."""
    sides = [side for item in (goal.claim, *goal.hypotheses) for side in item.sides]
    uses = Counter([*sides, *(arg for part in goal.sequent.terms for arg in part.args)])
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        is_shift = term.op in ("+", "-", "neg") and term.size <= 3
        if (
            uses[term] > 1
            and term.args
            and term.variables
            and not is_shift
            and term.op not in ("log", "exp")
        ):
            found[term] = None
        else:
            for arg in term.args:
                visit(arg)

    for side in goal.claim.sides:
        visit(side)
    return list(found)


def _orderings(goal: Goal, terms: list[Term]) -> Iterator[tuple[Term, Term, bool]]:
    """How the terms seem to lie beside 0, 1 and one another: larger, smaller, and if strictly."""
    for a, b in (*((t, c) for t in terms for c in (ONE, ZERO)), *combinations(terms, 2)):
        sign = goal.cloud.sign(a - b)
        if sign and not (b is ZERO and goal.cloud.sign(a - 1) > 0):
            strict = bool(goal.cloud.sign(a - b, strict=True))
            yield (a, b, strict) if sign > 0 else (b, a, strict)


def named_subterms(goal: Goal) -> Iterator[Plan]:
    """Give the repeated subterms names, if that rids the claim of some of its variables."""
    terms = _repeated(goal)
    if not 0 < len(terms) <= _MAX_NAMED or len(goal.names) < 2:
        return
    names = dict(zip(terms, map(variable, goal.fresh()), strict=False))
    show = goal.claim.replace(names)
    gone = goal.claim.variables - show.variables
    if (
        not gone
        or len(show.variables) > len(goal.claim.variables)
        or show.gap.size > 0.8 * goal.gap.size
    ):
        return
    assume = [item.replace(names) for item in goal.hypotheses]
    assume += [
        Comparison(names.get(a, a), ">" if strict else ">=", names.get(b, b))
        for a, b, strict in _orderings(goal, terms)
    ]
    kept = tuple(dict.fromkeys(item for item in assume if not item.variables & gone))
    yield Plan(
        Instance(kept, show, {name.name: term for term, name in names.items()}, idea="substitution")
    )
