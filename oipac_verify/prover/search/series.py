"""Tactics that evaluate or bound a sum or an integral, by comparing its body with another."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Literal

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Fact, Limit, Telescope
from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at, term_at
from oipac_verify.kernel.laws import LAWS
from oipac_verify.kernel.sequent import FaultyEvidenceError, domain_conditions, is_infinite
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, subterms, variable
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.limits import End, Range, branch
from oipac_verify.prover.search.pieces import added_by, binders_of
from oipac_verify.prover.search.primitives import antiderivative, antidifference, smoothed
from oipac_verify.prover.search.roots import simplified
from oipac_verify.prover.search.specials import bounding, law, reduction

__all__ = ["comparisons", "famous"]

#: A range that starts here adds so little that a rough bound is tried before asking sympy.
_FAR = 8
_Weighted = tuple[tuple[Term, Term], ...]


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
            weights = [simplified(derivative(gap, name.name), None) for name in names.values()]
            if all(weight.variables <= goal.gap.variables for weight in weights):
                yield tuple(zip(weights, group, strict=True))
    yield from (((ONE, binder),) for binder in binders)


def _tails(whole: Range, body: Term) -> Iterator[Term]:
    """Rough primitives of a bound on the body, for a range with an infinite end."""
    for end in (End(whole, side) for side in (0, 1) if is_infinite(whole.binder.args[side])):
        bound = end.majorant(body) if whole.discrete else smoothed(end.majorant(body), whole.name)
        with suppress(FaultyEvidenceError):
            # The tail of a function that falls fast is close to its square over its slope.
            close = simplified(bound * bound / whole.change(bound), whole.cloud)
            yield from (close * k for k in (1, -1, 2, -2))
        yield from (bound * whole.index * k for k in (1, -1, 4, -4))


def _primitives(whole: Range, body: Term) -> Iterator[Term]:
    """Terms whose change may equal the body, or lie on one side of it."""
    index, name, cloud = whole.index, whole.name, whole.cloud
    yield ZERO
    if cloud.vanishes(body):
        return
    if not whole.moves(body):
        yield body * index
        return
    if (whole.binder.args[0].rational or 0) >= _FAR:
        yield from _tails(whole, body)
    if exact := (antidifference if whole.discrete else antiderivative)(body, name, cloud):
        yield exact
        return
    ends = [End(whole, side) for side in (0, 1)]
    if whole.discrete and (curve := antiderivative(body, name, cloud)):
        yield from (curve.substitute({name: index - k}) for k in (Fraction(1, 2), 1))
        yield curve
        yield curve - body / 2
    if not any(end.is_infinite for end in ends):
        yield from (body.substitute({name: end.place}) * index for end in ends)
    yield from _tails(whole, body)


def _limits(whole: Range, primitive: Term) -> tuple[Limit | None, Limit | None] | None:
    found: list[Limit | None] = []
    for end in (End(whole, side) for side in (0, 1)):
        proper = not end.is_infinite and (whole.discrete or end.is_proper(primitive))
        needed = whole.moves(primitive) and not proper
        found.append(end.limit(primitive) if needed else None)
        if needed and found[-1] is None:
            return None
    return found[0], found[1]


def _comparison(
    goal: Goal, whole: Range, terms: _Weighted, body: Term, primitive: Term
) -> Iterator[Plan]:
    """The plan that replaces `terms` by the change of a primitive, if the claim survives that."""
    needs = (item for part in subterms([primitive]) for _, item in domain_conditions(part))
    for divisor in (item.gap for item in needs if item.sign == "!="):
        if not whole.moves(divisor) and 0 in goal.cloud.signs(divisor):
            yield split_by_sign(goal.cloud, divisor, 0)
            return
    excess = body - whole.change(primitive)
    exact, sign = whole.cloud.vanishes(excess), whole.cloud.sign(excess)
    if (
        not sign
        or whole.cloud.gaps(primitive) > whole.cloud.gaps(body)
        or (goal.claim.sign == "==" and not exact)
    ):
        return
    if (limits := _limits(whole, primitive)) is None:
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
    if not goal.cloud.violations(weaker):
        alone = not (exact or terms[1:]) and step.relation == relation
        yield (
            bounding(goal, step, Comparison(terms[0][1], relation, value))
            if alone
            else reduction(step, weaker, goal.hypotheses)
        )


def comparisons(goal: Goal) -> Iterator[Plan]:
    """Telescope a sum, integrate, or compare with something that can be summed or integrated."""
    for terms in _groups(goal):
        whole = Range(goal, terms[0][1])
        bodies = [
            binder.body(whole.index) * weight if terms[1:] else whole.body
            for weight, binder in terms
        ]
        body = branch(sum(bodies[1:], bodies[0]), whole.name, whole.cloud)
        for primitive in _primitives(whole, body):
            with suppress(FaultyEvidenceError, UndecidedError):
                yield from _comparison(goal, whole, terms, body, primitive)


def _by_gamma(term: Term) -> Term:
    """Binomial coefficients by their formula, so that the ratio of two terms cancels."""
    parts = (part for part in subterms([term]) if part.op == "binomial")
    return term.replace({p: term_at(FUNCTIONS["binomial"].forms[0][1], *p.args) for p in parts})


def _candidates(whole: Range) -> Iterator[Fact]:
    """The famous series and integrals, at the values that the growth of the body suggests."""
    i, body = whole.index, _by_gamma(whole.body)
    with suppress(FaultyEvidenceError):
        growth = simplified(i * derivative(smoothed(body, i.name), i.name) / body, None)
        if whole.discrete:
            yield law("the series for zeta", simplified(-growth, None), ONE)
        else:
            power = simplified(growth.substitute({i.name: ZERO}) + 1, None)
            yield law("Euler's integral", power, simplified(-derivative(growth, i.name), None))
    if whole.discrete:
        ratio = body.substitute({i.name: i + 1}) / body * (i + 1)
        yield law("the exponential series", simplified(ratio, None))
        for n in (part.args[0] for part in subterms([whole.body]) if part.op == "binomial"):
            grown = body.replace({n: n + 1}) / body * (n + 1 - i) / (n + 1) if n.variables else ONE
            yield law(
                "the binomial theorem",
                simplified(ratio / (n - i) * grown, None),
                simplified(grown, None),
                n,
            )


def famous(goal: Goal) -> Iterator[Plan]:
    """Add and subtract a multiple of a cited series or integral, to be compared term by term."""
    binders = binders_of(goal.claim)
    if len(binders) != 1 or binders[0].op == "prod":
        return
    whole = Range(goal, binders[0])
    for guess in _candidates(whole):
        if any(map(whole.moves, guess.values)):
            continue
        bars = (part for part in subterms(guess.values) if part.op == "abs")
        bare = {p: -p.args[0] if goal.cloud.sign(p.args[0]) < 0 else p.args[0] for p in bars}
        step = law(guess.name, *(value.replace(bare) for value in guess.values))
        known, value = comparisons_at(LAWS[step.name].show, *step.values)[0].sides
        weight = simplified(_by_gamma(whole.body) / _by_gamma(known.body(whole.index)), None)
        if not whole.moves(weight):
            # The sum itself must not come back, or this would apply again.
            rest = ZERO if known is binders[0] else binders[0] - weight * known
            weaker = goal.claim.replace({binders[0]: rest + weight * value})
            # Powers can often be summed or integrated without citing anything.
            counting = any(t.op in ("binomial", "factorial") for t in subterms([whole.body]))
            # A tail is what this leaves, so to start again from one must cost something.
            is_tail = bool(binders[0].args[0].variables)
            yield reduction(step, weaker, goal.hypotheses, 0 if counting and not is_tail else 0.25)
