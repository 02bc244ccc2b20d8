"""Tactics that evaluate or bound a sum or an integral, by comparing its body with another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from typing import Literal, NamedTuple

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Instance, Limit, Monotone, Positive, Summand, Telescope
from oipac_verify.kernel.sequent import FaultyEvidenceError, Sequent, domain_conditions, is_infinite
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, subterms, variable
from oipac_verify.prover.search.clouds import Cloud
from oipac_verify.prover.search.famous import matches
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.limits import End, Range, branch
from oipac_verify.prover.search.pieces import added_by, binders_of, premises_of
from oipac_verify.prover.search.primitives import (
    antiderivative,
    antidifference,
    by_gamma,
    plain_antiderivative,
    plain_antidifference,
    smoothed,
)
from oipac_verify.prover.search.roots import roots, simplified, unbarred
from oipac_verify.prover.search.shapes import factors_of, holding, summands_of, total
from oipac_verify.prover.search.specials import bounding, reduction

__all__ = ["aim_of", "comparisons", "further_comparisons", "held", "limits_of"]

#: A range that starts here, or is shorter than its reciprocal, adds so little that a rough bound
#: is tried first.
_FAR = 8
_Weighted = tuple[tuple[Term, Term], ...]
_Method = Callable[[Term, str, Cloud], Term | None]


class _Primitive(NamedTuple):
    """A candidate. For a sum it may be an antiderivative, `curve`, at the index less `lag`."""

    term: Term
    curve: Term | None = None
    lag: Fraction = Fraction(0)


def _groups(goal: Goal) -> Iterator[_Weighted]:
    """The terms with one range, weighted as in the gap if it is linear in them; then each alone."""
    binders = [binder for binder in binders_of(goal.claim) if binder.op != "prod"]
    binders.sort(
        key=lambda binder: not (binder.variables or any(map(is_infinite, binder.args[:2])))
    )
    ranges: dict[tuple[object, ...], list[Term]] = {}
    for binder in binders:
        ranges.setdefault((binder.op, *binder.args[:2]), []).append(binder)
    for group in (group for group in ranges.values() if group[1:]):
        names = dict(zip(group, map(variable, goal.fresh("s")), strict=False))
        with suppress(FaultyEvidenceError):
            gap = goal.gap.replace(names)
            slopes = (derivative(gap, name.name) for name in names.values())
            weights = [
                s if s.variables <= goal.gap.variables else simplified(s, None) for s in slopes
            ]
            if all(weight.variables <= goal.gap.variables for weight in weights):
                yield tuple(zip(weights, group, strict=True))
    yield from (((ONE, binder),) for binder in binders)


def _tails(whole: Range, body: Term) -> Iterator[Term]:
    """Rough primitives of a bound on the body, for a range with an improper end."""
    for end in (End(whole, side) for side in (0, 1)):
        if not end.is_infinite and (whole.discrete or end.is_proper(body)):
            continue
        bound = end.majorant(body) if whole.discrete else smoothed(end.majorant(body), whole.name)
        with suppress(FaultyEvidenceError):
            # The tail of a function that falls fast is close to its square over its slope.
            close = simplified(bound * bound / whole.change(bound), whole.cloud)
            yield from (close * k for k in (1, -1, 2, -2) if end.is_infinite)
        distance = whole.index if end.is_infinite else whole.index - end.place
        yield from (bound * distance * k for k in (1, -1, 4, -4))


def aim_of(goal: Goal, binder: Term) -> Term | None:
    """The value of a sum or integral at which the claim would be tight."""
    unknown = variable(next(goal.fresh("s")))
    found = roots(goal.gap.replace({binder: unknown}), unknown.name)
    return next((root for root in found if not binders_of(goal.signed(root))), None)


def held(whole: Range, body: Term) -> Iterator[Term]:
    """The body with one of several moving factors held at its value at an end of the range."""
    moving = [factor for factor in dict.fromkeys(factors_of(body)) if whole.moves(factor)]
    for factor, side in product(moving[:4] if moving[1:] else (), (0, 1)):
        if value := End(whole, side).value(factor):
            yield holding(body, factor, value)


def _powers(whole: Range, power: Term) -> Iterator[Term]:
    """For a power of a sum: that of its moving part, those of both parts, and 1 + x as exp(x)."""
    base, *exponent = power.args
    parts = summands_of(simplified(base, whole.cloud) if base.op == "log" else base)
    moving, fixed = (total([p for p in parts if whole.moves(p) == m]) for m in (True, False))
    if ZERO in (moving, fixed):
        return
    if whole.cloud.sign(moving) > 0 and whole.cloud.sign(fixed) > 0:
        first, second = (power.with_args([part, *exponent]) for part in (moving, fixed))
        yield from (first, first + second)
    if exponent and exponent[0].variables and fixed is ONE:
        yield apply("exp", moving * exponent[0])


def _stand_ins(whole: Range, body: Term) -> Iterator[Term]:
    """The body, and simpler ones that may lie on one side of it.

    They have one factor held at its value at an end, a simpler power, a tangent for a log, or
    for a square root its tangent at the mean that the claim allows, as in Cauchy-Schwarz.
    """
    yield body
    yield from held(whole, body)
    for power in (factor for factor in factors_of(body) if factor.op in ("^", "sqrt")):
        yield from (holding(body, power, other) for other in _powers(whole, power))
    if body.op == "log":
        yield from (simplified(line, None) for line in (body.args[0] - 1, ONE - ONE / body.args[0]))
    ends = [End(whole, side) for side in (0, 1)]
    if body.op == "sqrt" and not any(end.is_infinite for end in ends):
        length = ends[1].place - ends[0].place + int(whole.discrete)
        if aim := aim_of(whole.goal, whole.binder):
            mean = simplified(aim / length, whole.goal.cloud)
            yield body.args[0] / (mean * 2) + mean / 2


def _plain_primitives(whole: Range, body: Term) -> Iterator[_Primitive]:
    """Terms whose change may equal the body, or lie on one side of it, that are quick to find."""
    yield _Primitive(ZERO)
    if whole.cloud.vanishes(body):
        return
    low, high = (end.rational or 0 for end in whole.binder.args[:2])
    if max(low, -high) >= _FAR or (not whole.binder.variables and 0 < (high - low) * _FAR < 1):
        yield from map(_Primitive, _tails(whole, body))
    for simpler in _stand_ins(whole, body):
        found = _solved(whole, simpler, plain_antidifference, plain_antiderivative)
        yield from found
        if simpler is body and len(found) == 1:
            return
    yield from map(_Primitive, _rough(whole, body))


def _other_primitives(whole: Range, body: Term) -> Iterator[_Primitive]:
    """What sympy finds for the bodies that have no plain primitive, and then rough tails."""
    # No primitive is known of a binomial or Poisson term that keeps its sign.
    is_counted = any(factor.op in ("binomial", "factorial") for factor in factors_of(body))
    is_cited = is_counted and whole.cloud.sign(body) and any(matches(whole, body))
    for simpler in () if is_cited or whole.cloud.vanishes(body) else _stand_ins(whole, body):
        found = _solved(whole, simpler, plain_antidifference, plain_antiderivative)
        if not found or (simpler is body and found[1:]):
            found = _solved(whole, simpler, antidifference, antiderivative)
            yield from found
        if simpler is body and len(found) == 1:
            return
    yield from map(_Primitive, _tails(whole, body))


def _solved(whole: Range, body: Term, summing: _Method, integrating: _Method) -> list[_Primitive]:
    """One exact primitive or else, for a sum, several that compare it with an integral."""
    name, cloud = whole.name, whole.cloud
    if not whole.moves(body):
        return [_Primitive(body * whole.index)]
    if exact := (summing if whole.discrete else integrating)(body, name, cloud):
        return [_Primitive(exact)]
    if not (curve := whole.discrete and integrating(body, name, cloud)):
        return []
    lags = map(Fraction, (1, 0, 0.5))
    beside = [_Primitive(curve.substitute({name: whole.index - k}), curve, k) for k in lags]
    return [*beside, _Primitive(curve - body / 2)]


def _rough(whole: Range, body: Term) -> Iterator[Term]:
    """Hold the body, or the ratio of two terms, at an end; or move an end in the claimed value."""
    ends, cloud = whole.binder.args[:2], whole.goal.cloud
    finite = [end for end in ends if not is_infinite(end)]
    for end in finite if finite[1:] else ():
        yield body.substitute({whole.name: end}) * whole.index
    if whole.discrete:
        growth = unbarred(whole.change(by_gamma(body)) / by_gamma(body), whole.cloud)
        rates = (unbarred(growth.substitute({whole.name: end}), cloud) for end in finite)
        yield from (body / rate for rate in rates if cloud.sign(rate, strict=True))
    elif aim := aim_of(whole.goal, whole.binder):
        for end, claimed in zip(ends, (-aim, aim), strict=True):
            if end.variables and whole.moves(moved := claimed.replace({end: whole.index})):
                yield smoothed(moved, whole.name)


def _by_mean_value(whole: Range, curve: Term, lag: Fraction, shown: Sequent) -> Plan:
    """Compare a term with the area under a curve beside it, as the width of that area grows."""
    i, goal = whole.index, Goal(shown)
    width, kept = islice(map(variable, goal.fresh("h")), 2)
    places = (simplified(i + width * share, None) for share in (1 - lag, -lag))
    right, left = (curve.substitute({i.name: place}) for place in places)
    show = Comparison(shown.goal.left * width, shown.goal.relation, right - left)
    assume = (*shown.hypotheses, Comparison(width, ">=", ZERO), Comparison(width, "<=", ONE))
    growing = Plan(Monotone(width.name, kept.name, ZERO, rising=True))
    same = Plan(Positive(summands=(Summand((show.substitute({width.name: ONE}),)),)))
    return Plan(Instance(assume, show, {width.name: ONE}), (growing, same))


def limits_of(whole: Range, primitive: Term) -> tuple[Limit | None, Limit | None] | None:
    """The limit of a primitive at each end where it has no value; None if one is not found."""
    found: list[Limit | None] = []
    for end in (End(whole, side) for side in (0, 1)):
        proper = not end.is_infinite and (whole.discrete or end.is_proper(primitive))
        needed = whole.moves(primitive) and not proper
        found.append(end.limit(primitive) if needed else None)
        if needed and found[-1] is None:
            return None
    return found[0], found[1]


def _comparison(whole: Range, terms: _Weighted, body: Term, found: _Primitive) -> Iterator[Plan]:
    """The plan that replaces `terms` by the change of a primitive, if the claim survives that."""
    goal, primitive = whole.goal, found.term
    needs = (need for part in subterms([primitive]) for need in domain_conditions(part))
    for divisor in (item.gap for case, item in needs if item.sign == "!=" and not case):
        if not whole.moves(divisor) and 0 in goal.cloud.signs(divisor):
            if not goal.cloud.vanishes(divisor):
                yield split_by_sign(goal.cloud, divisor, 0)
            return
    excess = body - whole.change(primitive)
    sign = whole.cloud.sign(excess)
    exact = whole.cloud.vanishes(excess) or (not sign and simplified(excess, whole.cloud) is ZERO)
    if (
        not (sign or exact)
        or whole.cloud.gaps(primitive) > whole.cloud.gaps(body)
        or (goal.claim.sign == "==" and not exact)
    ):
        return
    if (limits := limits_of(whole, primitive)) is None:
        return
    relation: Literal["<", "<=", "==", ">=", ">"] = "==" if exact else ">=" if sign > 0 else "<="
    step = Telescope(terms, relation, whole.name, primitive, limits)
    value = added_by(goal, step).right
    if terms[1:]:
        weaker = goal.signed(goal.gap.replace({binder: ZERO for _, binder in terms}) + value)
    else:
        weaker = goal.claim.replace({terms[0][1]: value})
    if not exact and goal.claim.sign == ">" and goal.cloud.violations(weaker):
        step = Telescope(terms, ">" if sign > 0 else "<", whole.name, primitive, limits)
        weaker = Comparison(weaker.gap, ">=", ZERO)
    is_weaker = not goal.cloud.violations(Comparison(goal.gap, ">=", weaker.gap))
    if (exact or is_weaker) and not goal.cloud.violations(weaker):
        alone = not (exact or terms[1:]) and step.relation == relation
        plan = (
            bounding(goal, step, Comparison(terms[0][1], relation, value))
            if alone
            else reduction(step, weaker, goal.hypotheses)
        )
        if alone and found.curve:
            each = premises_of(goal.sequent, step)[-2]
            plan = replace(
                plan, keyed={each.goal: _by_mean_value(whole, found.curve, found.lag, each)}
            )
        yield plan


def _plans(goal: Goal, primitives: Callable[[Range, Term], Iterator[_Primitive]]) -> Iterator[Plan]:
    for terms in _groups(goal):
        whole = Range(goal, terms[0][1])
        bodies = [
            binder.body(whole.index) * weight if terms[1:] else whole.body
            for weight, binder in terms
        ]
        body = branch(sum(bodies[1:], bodies[0]), whole.name, whole.cloud)
        for primitive in primitives(whole, body):
            with suppress(FaultyEvidenceError, UndecidedError):
                yield from _comparison(whole, terms, body, primitive)


def comparisons(goal: Goal) -> Iterator[Plan]:
    """Telescope a sum, integrate, or compare with something that can be summed or integrated."""
    return _plans(goal, _plain_primitives)


def further_comparisons(goal: Goal) -> Iterator[Plan]:
    """The same with the help of sympy, which can take a second or two."""
    return _plans(goal, _other_primitives)
