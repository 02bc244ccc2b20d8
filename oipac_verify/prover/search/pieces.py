"""Tactics that rearrange sums, products and integrals, and induction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, pairwise, permutations, product
from math import ceil

from oipac_verify.kernel.evidence import (
    Cases,
    Exponentiate,
    Induction,
    Proof,
    Replace,
    Split,
    Substitute,
    Telescope,
)
from oipac_verify.kernel.rules import infer
from oipac_verify.kernel.sequent import Sequent, is_infinite
from oipac_verify.kernel.terms import (
    BINDERS,
    ONE,
    ZERO,
    Comparison,
    Term,
    apply,
    number,
    subterms,
    variable,
)
from oipac_verify.prover.search.charts import switches
from oipac_verify.prover.search.clouds import fraction_of
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.primitives import by_gamma, smoothed
from oipac_verify.prover.search.roots import roots, simplified
from oipac_verify.prover.search.specials import reduction
from oipac_verify.runtime.deadline import Deadline

__all__ = [
    "added_by",
    "alignment",
    "binders_of",
    "change_of_variable",
    "enclosed_heads",
    "heads",
    "induction",
    "is_idle",
    "kinks",
    "known_bounds",
    "logarithms",
    "premises_of",
    "reindexing",
    "short_ranges",
]

_MAX_WRITTEN = 12
_MAX_ENCLOSED = 100_000
_SLIVER = Fraction(1, 10**6)
_UNHURRIED = 3600


def binders_of(*items: Comparison) -> list[Term]:
    """The sums, products and integrals in some comparisons, apart from those inside a body."""
    return [t for t in subterms(side for item in items for side in item.sides) if t.op in BINDERS]


def premises_of(sequent: Sequent, step: Proof) -> Sequence[Sequent]:
    """What a step that does not call z3 or Arb leaves to prove."""
    return infer(sequent, step, Deadline(_UNHURRIED)).premises


def added_by(goal: Goal, step: Proof) -> Comparison:
    """The hypothesis that a step adds."""
    return premises_of(replace(goal.sequent, hypotheses=()), step)[-1].hypotheses[-1]


def is_idle(goal: Goal, binder: Term) -> bool:
    """Whether the sign of a sum or integral seems to be all that the claim needs of it."""
    without = goal.claim.replace({binder: ZERO})
    is_weaker = binder.op != "prod" and goal.cloud.sign(goal.gap - without.gap) > 0
    return is_weaker and goal.cloud.supports(without)


def _rewriting(goal: Goal, step: Split | Exponentiate | Substitute, cost: float = 0) -> Plan:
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


def change_of_variable(goal: Goal) -> Iterator[Plan]:
    """Give one integral the range of another, along a path that its ends suggest or a line."""
    integrals = [b for b in binders_of(goal.claim) if b.op == "integral"]
    finite = [b for b in integrals if not any(map(is_infinite, b.args[:2]))]
    for model, binder in permutations(finite, 2):
        (a, b), (low, high) = model.args[:2], binder.args[:2]
        if goal.cloud.vanishes(a - low) and goal.cloud.vanishes(b - high):
            continue
        t = goal.sequent.fresh(model.binding.index)
        inner = (part for part in subterms([model.body(t)]) if t.name in part.variables)
        line = simplified(low + (t - a) * (high - low) / (b - a), None)
        for path in (high.replace({b: t}), *inner, line):
            misses = (path.substitute({t.name: p}) - q for p, q in ((a, low), (b, high)))
            if t.name in path.variables and all(map(goal.cloud.vanishes, misses)):
                step = Substitute(binder, t.name, smoothed(path, t.name), (a, b))
                yield _rewriting(goal, step, 0.5 if path is line else 0)
                break


def reindexing(goal: Goal) -> Iterator[Plan]:
    """Write a sum as another that has the same terms backwards, by telescoping partial sums."""
    sums = [b for b in binders_of(goal.claim) if b.op == "sum" and b.variables]
    for binder, model in permutations((b for b in sums if not any(map(is_infinite, b.args))), 2):
        (a, b), (c, d), i = binder.args[:2], model.args[:2], goal.sequent.fresh("i")
        mirror = simplified(c + b - i, None)
        if not goal.cloud.vanishes(b - a - d + c):
            continue
        gaps = (by_gamma(binder.body(i) - model.body(place)) for place in (mirror, i))
        is_mirror, is_same = (simplified(gap, None) is ZERO for gap in gaps)
        if is_mirror and not (is_same and goal.cloud.vanishes(a - c)):
            primitive = -model.with_args([c, mirror, *model.args[2:]])
            step = Telescope(((ONE, binder),), "==", i.name, primitive)
            weaker = goal.claim.replace({binder: added_by(goal, step).right})
            yield reduction(step, weaker, goal.hypotheses)
            return


def kinks(goal: Goal) -> Iterator[Plan]:
    """Cut a range where a min, max or abs in its body changes branch, by cases if it may not."""
    for binder in (binder for binder in binders_of(goal.claim) if binder.op != "prod"):
        index, (low, high) = goal.sequent.fresh(binder.binding.index), binder.args[:2]
        parts = [p for p in subterms([binder.body(index)]) if p.op in ("min", "max", "abs")]
        is_sum, cloud = binder.op == "sum", goal.cloud
        for switch in switches(parts if is_sum else [binder.body(index)]):
            for root in (r for r in roots(switch, index.name, cloud) if not cloud.gaps(r)):
                place = simplified(apply("floor", root), None) if is_sum else root
                if cut := _cut(goal, binder, place, 1):
                    yield _rewriting(goal, Split(binder, (cut,)), is_sum / 4)
                    return
                for a, b in ((low, place), (place, high)) if parts else ():
                    if not (is_infinite(a) or is_infinite(b)) and {1, -1} <= {*cloud.signs(b - a)}:
                        yield Plan(Cases(Comparison(a, "<=", b)), cost=0.25)
                        return


def _head_length(goal: Goal, binder: Term) -> int:
    """How many terms to add up: few, if the later ones are small beside the claim's slack."""
    for count in (10, 30, 100):
        rest = apply("abs", binder.body(number(count))) * (count * 100)
        if count > (binder.args[0].rational or 0) and goal.cloud.sign(goal.gap - rest) > 0:
            return count
    return 1000


def _head_ends(goal: Goal, binder: Term) -> list[Term]:
    """Places at which to cut a range, to set apart its start or an end that is improper."""
    (low, high), start = binder.args[:2], binder.args[0].rational
    if binder.op == "sum":
        is_long = is_infinite(high) or (high.rational or 0) > _MAX_ENCLOSED
        counts = (1, 2) if binder.variables else (_head_length(goal, binder),) if is_long else ()
        if start is None:
            return [low] if low.variables else []
        return [low if k == start else number(k) for k in counts if k >= start]
    if is_infinite(low):
        return [number(-8)]
    if is_infinite(high):
        far = (1, 8, 40) if binder.variables else (8, 40)
        return [number(k) for k in far if start is not None and k > start]
    if binder.variables or goal.cloud.sign(high - low - _SLIVER * 10) < 0:
        return []
    slivers = ((low, low + _SLIVER), (high, high - _SLIVER))
    return [simplified(place, None) for end, place in slivers if goal.cloud.gaps(binder.body(end))]


def heads(goal: Goal) -> Iterator[Plan]:
    """Set apart the part of a range where a bound on the body is at its worst."""
    for binder in binders_of(goal.claim) if goal.claim.sign in (">", ">=") else ():
        high = binder.args[1]
        for place in _head_ends(goal, binder) if binder.op != "prod" else ():
            if cut := _cut(goal, binder, place, 1):
                yield _rewriting(goal, Split(binder, (cut,)), 0.25 if place.variables else 0.125)
                break
            if high.variables:
                yield Plan(Cases(Comparison(high, "<=", place)), cost=0.25)
                break


def enclosed_heads(goal: Goal) -> Iterator[Plan]:
    """With no variables and some slack, Arb can take an integral but for its improper ends."""
    has_sum = any(binder.op != "integral" for binder in binders_of(goal.claim))
    if not (goal.names or has_sum) and goal.cloud.sign(goal.gap, strict=True) > 0:
        yield from (replace(plan, cost=0) for plan in islice(heads(goal), 1))


def logarithms(goal: Goal) -> Iterator[Plan]:
    """Write a product as exp of a sum."""
    for binder in binders_of(goal.claim):
        if binder.op == "prod":
            yield _rewriting(goal, Exponentiate(binder))
            return


def known_bounds(goal: Goal) -> Iterator[Plan]:
    """Put in the claim what a hypothesis says of a sum; or else drop such hypotheses."""
    about = [item for item in goal.hypotheses if binders_of(item)]
    own, unknown = binders_of(goal.claim), variable(next(goal.fresh("s")))
    if about:
        plain = [item for item in goal.hypotheses if item not in about]
        # After the step of an induction has failed, going on without its hypothesis seldom helps.
        shared = set(own) & set(binders_of(*about))
        yield reduction(None, goal.claim, plain, 2 if shared else 0.5 if own else 0)
    for item in about:
        others = [other for other in goal.hypotheses if other != item]
        for binder in (binder for binder in binders_of(item) if binder in own):
            for root in roots(item.gap.replace({binder: unknown}), unknown.name):
                yield reduction(None, goal.claim.replace({binder: root}), others)
    for binder in own:
        if unknown.name not in simplified(goal.gap.replace({binder: unknown}), None).variables:
            yield reduction(None, goal.claim.replace({binder: ZERO}), goal.hypotheses)
            return


def _is_counting(term: Term) -> bool:
    return term.op in ("gamma", *BINDERS) and bool(term.variables)


def induction(goal: Goal) -> Iterator[Plan]:
    """Induction from the least value of an integer that ends a range or counts factors."""
    if any(_is_counting(part) for item in goal.hypotheses for part in subterms(item.sides)):
        return  # This is likely the step of an induction already.
    parts = list(filter(_is_counting, subterms([goal.gap])))
    if any(is_infinite(arg) for part in parts for arg in part.args):
        return
    for name in sorted(goal.integers):
        n, own = variable(name), [part for part in parts if name in part.variables]
        ranges = [part for part in own if part.op in BINDERS]
        if not own or any(name in arg.variables for part in ranges for arg in part.args[2:]):
            continue
        lows = (b for b in goal.bounds(name, 1) if not b.variables or goal.sequent.is_whole(b))
        for bound in islice(lows, 1):
            base = bound if bound.rational is None else number(ceil(bound.rational))
            if goal.sequent.is_whole(bound) and goal.cloud.sign(n - base, strict=True):
                base = simplified(base + 1, None)
            fresh = next(goal.fresh([name.rstrip("'")[:40] + "_"]))
            upper = any(name in p.args[1].variables for p in ranges if p.op != "integral")
            # A sign, or two sums over one range, is better taken term by term.
            is_termwise = (bool(ranges) and is_idle(goal, ranges[0])) or any(
                a.op == "sum" and a.args[:2] == b.args[:2] for a, b in permutations(ranges, 2)
            )
            yield Plan(Induction(name, fresh, base), cost=0 if upper and not is_termwise else 0.5)
