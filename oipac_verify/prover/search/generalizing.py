"""Tactics that prove something more general: with fewer hypotheses, or with names for subterms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Instance
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.terms import ONE, ZERO, Binding, Comparison, Term, subterms, variable
from oipac_verify.prover.search.goals import Goal, Plan, cloud_of
from oipac_verify.prover.search.pieces import binders_of

__all__ = ["essential", "named_subterms", "relevant"]

_MAX_NAMED = 4
_PLAIN_SIZE = 5
_ARITHMETIC = ("+", "-", "*", "/", "neg", "^")


def _follows(goal: Goal, item: Comparison, others: Sequence[Comparison]) -> bool:
    cloud = cloud_of(tuple(others), goal.names, goal.integers if binders_of(item) else frozenset())
    return bool(cloud.points) and cloud.supports(item)


def _opaque_parts(*items: Comparison) -> set[Term]:
    parts = subterms(side for item in items for side in item.sides)
    return {part for part in parts if part.args and part.variables and part.op not in _ARITHMETIC}


def relevant(goal: Goal) -> tuple[Comparison, ...]:
    """The hypotheses without those that seem needless, and speak of something foreign.

    That is a variable which the claim lacks, or a call such as floor(x) which occurs only there.
    """
    own = tuple(item for item in goal.hypotheses if item.variables <= goal.claim.variables)
    lean = Goal(Sequent(own, goal.claim, goal.sequent.integers))
    # The estimate of a sum or integral has gaps even where it is defined.
    is_estimated = any(isinstance(part.leaf, Binding) for part in subterms([goal.gap]))
    is_enough = own == goal.hypotheses or (
        lean.is_plausible and (is_estimated or not lean.cloud.gaps(goal.gap))
    )
    kept = list(own if is_enough else goal.hypotheses)
    for item in list(kept):
        others = [other for other in kept if other != item]
        is_foreign = _opaque_parts(item) - _opaque_parts(goal.claim, *others)
        if is_foreign and _follows(goal, item, others):
            kept = others
    return tuple(kept)


def essential(goal: Goal) -> tuple[Comparison, ...]:
    """The relevant hypotheses without those that seem to follow from shorter ones."""
    kept: list[Comparison] = []
    for item in sorted(relevant(goal), key=lambda item: item.gap.size):
        if item.gap.size <= _PLAIN_SIZE or not _follows(goal, item, kept):
            kept.append(item)
    return tuple(item for item in goal.hypotheses if item in kept)


def _repeated(goal: Goal) -> list[Term]:
    """The largest subterms that occur more than once, at least once in the claim."""
    sides = [side for item in (goal.claim, *goal.hypotheses) for side in item.sides]
    uses = Counter([*sides, *(arg for part in goal.sequent.terms for arg in part.args)])
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        is_slight = term.size <= 3 and (term.op in ("+", "-", "neg") or ONE in term.args)
        is_named = term.args and term.variables and not is_slight and term.op not in ("log", "exp")
        if uses[term] > 1 and is_named:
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
    with suppress(UndecidedError):
        # After a change of variables, names would only undo it.
        if goal.core and len(goal.core.term.variables) < len(show.variables):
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
