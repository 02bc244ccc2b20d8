"""Tactics that rearrange sums, products and integrals, and induction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from math import ceil

from oipac_verify.kernel.evidence import (
    Cases,
    Exponentiate,
    Induction,
    Replace,
    Rewrite,
    Split,
    Telescope,
)
from oipac_verify.kernel.rules import infer
from oipac_verify.kernel.sequent import is_infinite
from oipac_verify.kernel.terms import BINDERS, Comparison, Term, number, subterms, variable
from oipac_verify.prover.search.clouds import fraction_of
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.roots import roots, simplified
from oipac_verify.prover.search.shapes import is_algebraic
from oipac_verify.prover.search.specials import reduction
from oipac_verify.runtime.deadline import Deadline

__all__ = [
    "added_by",
    "alignment",
    "binders_of",
    "heads",
    "induction",
    "known_bounds",
    "logarithms",
    "short_ranges",
]

_MAX_WRITTEN = 12
_UNHURRIED = 3600


def binders_of(*items: Comparison) -> list[Term]:
    """The sums, products and integrals in some comparisons, apart from those inside a body."""
    return [t for t in subterms(side for item in items for side in item.sides) if t.op in BINDERS]


def added_by(goal: Goal, step: Split | Exponentiate | Telescope) -> Comparison:
    """The hypothesis that a step adds."""
    bare = replace(goal.sequent, hypotheses=())
    return infer(bare, step, Deadline(_UNHURRIED)).premises[-1].hypotheses[-1]


def _rewriting(goal: Goal, step: Split | Exponentiate, cost: float = 0) -> Plan:
    weaker = goal.claim.replace({step.term: added_by(goal, step).right})
    return reduction(step, weaker, goal.hypotheses, cost)


def _lengths(goal: Goal, binder: Term) -> list[int]:
    """How many terms a finite sum or product has on the cloud; none are listed if that is vast."""
    low, high = binder.args[:2]
    values = [fraction_of(value) for value in goal.cloud.values(high - low + 1)]
    return [] if None in values else [round(value) for value in values if value is not None]


def short_ranges(goal: Goal) -> Iterator[Plan]:
    """Write out a range that is empty or short, by cases if it is so only at some points."""
    for binder in binders_of(goal.claim):
        low, high = binder.args[:2]
        if is_infinite(low) or is_infinite(high):
            continue
        if binder.op == "integral":
            if goal.cloud.vanishes(high - low):
                yield _rewriting(goal, Split(binder, empty=True))
            continue
        lengths = _lengths(goal, binder) or [_MAX_WRITTEN + 1]
        least, most = min(lengths), max(lengths)
        if most <= 0:
            yield _rewriting(goal, Split(binder, empty=True))
        elif least < 0 or least < most <= _MAX_WRITTEN:
            yield Plan(Cases(Comparison(high, "<", low + max(least, 0))), final=True)
        elif most <= _MAX_WRITTEN:
            places = [low, *(simplified(low + k, None) for k in range(1, most - 1)), high]
            if most > 1 or low is high:
                yield _rewriting(goal, Split(binder, tuple(pairwise(places)) if most > 1 else ()))
            else:
                yield _rewriting(goal, Split(binder, ((low, high + 1),)))
        else:
            continue
        return


def _cut(goal: Goal, binder: Term, place: Term, side: int) -> tuple[Term, Term] | None:
    """The cut after which a piece of the range has `place` for its end, if it is inside."""
    (low, high), cloud, step = binder.args[:2], goal.cloud, int(binder.op != "integral")
    other = simplified(place + (step if side else -step), None) if step else place
    other = next((e for e in (low, high) if step and cloud.vanishes(other - e)), other)
    before, after = (place, other) if side else (other, place)
    for a, b in ((low, before), (after, high)):
        room = b - a + step
        if not (is_infinite(a) or is_infinite(b)) and (
            cloud.sign(room) <= 0 or cloud.vanishes(room)
        ):
            return None
    return before, after


def alignment(goal: Goal) -> Iterator[Plan]:
    """Cut a range where another ends, so that they can be compared piece by piece."""
    for binder, other in product(binders_of(goal.claim), binders_of(goal.claim, *goal.hypotheses)):
        for side, (own, place) in enumerate(zip(binder.args[:2], other.args, strict=False)):
            if other.op != binder.op or own is place or is_infinite(place):
                continue
            if not is_infinite(own) and goal.cloud.vanishes(own - place):
                if (place.size, str(place)) < (own.size, str(own)):
                    yield Plan(Replace(own, place))
                    return
            elif cut := _cut(goal, binder, place, side):
                yield _rewriting(goal, Split(binder, (cut,)))
                return


def heads(goal: Goal) -> Iterator[Plan]:
    """Set apart the start of a range, where a bound on the body is at its worst."""
    for binder in binders_of(goal.claim):
        low, high = binder.args[:2]
        if is_infinite(low):
            if binder.op == "integral" and (cut := _cut(goal, binder, number(-8), 1)):
                yield _rewriting(goal, Split(binder, (cut,)), 0.25)
            continue
        if not (high.variables or is_infinite(high)) or low.rational is None:
            continue
        places = [1, 3, 8, 40] if binder.op == "integral" else [1, 2, 3, 20, 1000]
        if any(arg.variables for arg in binder.args):
            places = places[:2]
        for place in [
            number(p)
            for p in places
            if p > low.rational or (p == low.rational and binder.op != "integral")
        ][:1]:
            if cut := _cut(goal, binder, low if place.rational == low.rational else place, 1):
                yield _rewriting(goal, Split(binder, (cut,)), 0.125)
            elif high.variables:
                yield Plan(Cases(Comparison(high, "<", place)), cost=0.25)


def logarithms(goal: Goal) -> Iterator[Plan]:
    """Write a product as exp of a sum."""
    for binder in binders_of(goal.claim):
        if binder.op == "prod":
            yield _rewriting(goal, Exponentiate(binder), 0.25)
            return


def known_bounds(goal: Goal) -> Iterator[Plan]:
    """Put in the claim what a hypothesis says of a sum; drop such hypotheses once it has none."""
    about = [item for item in goal.hypotheses if binders_of(item)]
    own, unknown = binders_of(goal.claim), variable(next(goal.fresh("s")))
    if about and not own:
        yield reduction(None, goal.claim, [h for h in goal.hypotheses if h not in about])
    for item in about:
        others = [other for other in goal.hypotheses if other != item]
        for binder in (binder for binder in binders_of(item) if binder in own):
            for root in roots(item.gap.replace({binder: unknown}), unknown.name):
                yield reduction(None, goal.claim.replace({binder: root}), others)
    if own and len(binders_of(goal.signed(plain := simplified(goal.gap, None)))) < len(own):
        yield Plan(Rewrite(goal.signed(plain)))


def induction(goal: Goal) -> Iterator[Plan]:
    """Induction from the least value of an integer that ends a range or counts factors."""
    terms = list(subterms([goal.gap]))
    counted = [part.args[1] for part in terms if part.op in BINDERS]
    if any(
        goal.claim.variables & item.variables
        and not is_algebraic(item.gap)
        and item.gap.size > 3
        and (binders_of(item) or not counted)
        for item in goal.hypotheses
    ):
        return
    counters = counted or [part.args[0] for part in terms if part.op == "gamma"]
    for name in sorted(goal.integers):
        if any(name in end.variables for end in counters):
            for bound in goal.bounds(name, 1)[:1]:
                base = bound if bound.rational is None else number(ceil(bound.rational))
                strict = goal.cloud.sign(
                    variable(name) - base, strict=True
                ) and goal.sequent.is_whole(bound)
                base = simplified(base + 1, None) if strict else base
                fresh = next(goal.fresh([name.rstrip("'")[:40] + "_"]))
                yield Plan(Induction(name, fresh, base), cost=0 if counted else 0.5)
