"""Tactics that compare a series or integral with one whose value is cited."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Cases, Fact, Replace
from oipac_verify.kernel.functions import comparisons_at
from oipac_verify.kernel.laws import LAWS
from oipac_verify.kernel.sequent import FaultyEvidenceError, is_infinite
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, number, subterms
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.limits import Range
from oipac_verify.prover.search.pieces import binders_of
from oipac_verify.prover.search.primitives import by_gamma, smoothed
from oipac_verify.prover.search.roots import simplified, unbarred
from oipac_verify.prover.search.specials import law, reduction

__all__ = ["cited_series", "cited_values"]

_BINOMIAL, _EXPONENTIAL = "the binomial theorem", "the exponential series"


def _candidates(whole: Range) -> Iterator[Fact]:
    """The cited series and integrals, at the values that the growth of the body suggests."""
    i, body = whole.index, by_gamma(whole.body)
    with suppress(FaultyEvidenceError):
        growth = simplified(i * derivative(smoothed(body, i.name), i.name) / body, None)
        power = growth.substitute({i.name: ZERO}) + 1
        if whole.discrete:
            yield law("the series for zeta", -growth, ONE)
        else:
            for c in (1, 2):
                yield law("Euler's integral", power, (power - 1 - growth) / (i**c * c), number(c))
            yield law("the beta integral", power, (power - 1 - growth) * (ONE - i) / i + 1)
    if whole.discrete:
        ratio = body.substitute({i.name: i + 1}) / body * (i + 1)
        yield law(_EXPONENTIAL, ratio)
        for n in (part.args[0] for part in subterms([whole.body]) if part.op == "binomial"):
            grown = body.replace({n: n + 1}) / body * (n + 1 - i) / (n + 1) if n.variables else ONE
            yield law(_BINOMIAL, ratio / (n - i) * grown, grown, n)


def _sides(step: Fact) -> tuple[Term, Term]:
    """The series or integral of a law, and its value."""
    return comparisons_at(LAWS[step.name].show, *step.values)[0].sides


def _matches(whole: Range) -> Iterator[tuple[Fact, Term]]:
    """Each law whose body, times a weight that lacks the index, is the body of this range."""
    for guess in _candidates(whole):
        step = law(guess.name, *(unbarred(value, whole.goal.cloud) for value in guess.values))
        if not any(map(whole.moves, step.values)):
            known = _sides(step)[0].body(whole.index)
            weight = simplified(by_gamma(whole.body) / by_gamma(known), None)
            if not whole.moves(weight):
                yield step, weight


def _subtracting(whole: Range, step: Fact, weight: Term, cost: float) -> Plan:
    """Add and subtract a multiple of what a law evaluates, to be compared term by term."""
    (known, value), goal = _sides(step), whole.goal
    # The sum itself must not come back, or this would apply again.
    rest = ZERO if known is whole.binder else whole.binder - weight * known
    return reduction(
        step, goal.claim.replace({whole.binder: rest + weight * value}), goal.hypotheses, cost
    )


def _chernoff(whole: Range, step: Fact, weight: Term) -> Iterator[Plan]:
    """Bound a binomial or Poisson tail by a whole sum, tilted so that its mean is the cut."""
    (a, b, n), (low, high), cloud = step.values, whole.binder.args[:2], whole.goal.cloud
    is_finite = step.name == _BINOMIAL
    if cloud.vanishes(low) == (cloud.vanishes(high - n) if is_finite else is_infinite(high)):
        return
    k = high if cloud.vanishes(low) else low
    wanted, given = (k * b, (n - k) * a) if is_finite else (k, a)
    tilt = simplified(wanted / given, cloud)
    steep = Comparison(wanted, "<=" if k is high else ">=", given)
    tilted, weight = law(step.name, simplified(a * tilt, cloud), b, n), weight / tilt**k
    weaker = whole.goal.claim.replace({whole.binder: weight * _sides(tilted)[1]})
    failures, flat = set(cloud.violations(weaker)), set(cloud.violations(steep))
    if len(flat) == len(cloud.points) or not failures <= flat:
        return
    margins = (k, n - k) if is_finite else (k,)
    if edges := [edge for edge in margins if not cloud.sign(edge, strict=True)]:
        yield split_by_sign(cloud, edges[0], 0)
    else:
        yield Plan(Cases(steep)) if flat else _subtracting(whole, tilted, weight, 0)


def cited_series(goal: Goal) -> Iterator[Plan]:
    """Use the cited series or integral whose body is a multiple of the claim's."""
    binders = binders_of(goal.claim)
    if len(binders) != 1 or binders[0].op == "prod":
        return
    whole = Range(goal, binders[0])
    for step, weight in _matches(whole):
        known, value = _sides(step)
        # Powers can often be summed or integrated without citing anything. A tail is what this
        # tactic leaves, so to start again from one must cost something.
        counting = any(t.op in ("binomial", "factorial") for t in subterms([whole.body]))
        is_free = (counting and not binders[0].args[0].variables) or (
            not whole.discrete
            and known.args[:2] == binders[0].args[:2]
            and step.values[0].variables
        )
        is_poisson = step.name == _EXPONENTIAL and any(e.variables for e in binders[0].args[:2])
        if (is_poisson or step.name == _BINOMIAL) and goal.cloud.violations(
            goal.claim.replace({binders[0]: weight * value})
        ):
            yield from _chernoff(whole, step, weight)
            is_free = False
        is_free = is_free and not is_poisson
        yield _subtracting(whole, step, weight, 0 if is_free else 0.25)


def cited_values(goal: Goal) -> Iterator[Plan]:
    """Among several series or integrals, evaluate one that is a multiple of a cited one."""
    binders = binders_of(goal.claim)
    for binder in (binder for binder in binders if binders[1:] and binder.op != "prod"):
        for step, weight in _matches(Range(goal, binder)):
            known, value = _sides(step)
            if known.args[:2] == binder.args[:2]:
                yield Plan(Replace(binder, weight * value))
                return
