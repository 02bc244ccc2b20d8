"""Tactics that compare a series or integral with one whose value is cited."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Cases, Fact
from oipac_verify.kernel.functions import comparisons_at
from oipac_verify.kernel.laws import LAWS
from oipac_verify.kernel.sequent import FaultyEvidenceError
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, number, subterms
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.limits import Range
from oipac_verify.prover.search.pieces import binders_of
from oipac_verify.prover.search.primitives import by_gamma, smoothed
from oipac_verify.prover.search.roots import simplified, unbarred
from oipac_verify.prover.search.specials import law, reduction

__all__ = ["cited_series"]

_BINOMIAL = "the binomial theorem"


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
        yield law("the exponential series", ratio)
        for n in (part.args[0] for part in subterms([whole.body]) if part.op == "binomial"):
            grown = body.replace({n: n + 1}) / body * (n + 1 - i) / (n + 1) if n.variables else ONE
            yield law(_BINOMIAL, ratio / (n - i) * grown, grown, n)


def _sides(step: Fact) -> tuple[Term, Term]:
    """The series or integral of a law, and its value."""
    return comparisons_at(LAWS[step.name].show, *step.values)[0].sides


def _subtracting(whole: Range, step: Fact, weight: Term, cost: float) -> Plan:
    """Add and subtract a multiple of what a law evaluates, to be compared term by term."""
    (known, value), goal = _sides(step), whole.goal
    # The sum itself must not come back, or this would apply again.
    rest = ZERO if known is whole.binder else whole.binder - weight * known
    return reduction(
        step, goal.claim.replace({whole.binder: rest + weight * value}), goal.hypotheses, cost
    )


def _chernoff(whole: Range, step: Fact, weight: Term) -> Iterator[Plan]:
    """Bound a tail of a binomial sum by a whole one, tilted so that its mean is the cut."""
    (a, b, n), (low, high), cloud = step.values, whole.binder.args[:2], whole.goal.cloud
    if cloud.vanishes(low) == cloud.vanishes(high - n):
        return
    k = high if cloud.vanishes(low) else low
    tilt = simplified(k * b / ((n - k) * a), cloud)
    steep = Comparison(k * b, "<=" if k is high else ">=", (n - k) * a)
    tilted, weight = law(_BINOMIAL, simplified(a * tilt, cloud), b, n), weight / tilt**k
    weaker = whole.goal.claim.replace({whole.binder: weight * _sides(tilted)[1]})
    failures, flat = set(cloud.violations(weaker)), set(cloud.violations(steep))
    if len(flat) == len(cloud.points) or not failures <= flat:
        return
    if edges := [edge for edge in (k, n - k) if not cloud.sign(edge, strict=True)]:
        yield split_by_sign(cloud, edges[0], 0)
    else:
        yield Plan(Cases(steep)) if flat else _subtracting(whole, tilted, weight, 0)


def cited_series(goal: Goal) -> Iterator[Plan]:
    """Use the cited series or integral whose body is a multiple of the claim's."""
    binders = binders_of(goal.claim)
    if len(binders) != 1 or binders[0].op == "prod":
        return
    whole = Range(goal, binders[0])
    for guess in _candidates(whole):
        step = law(guess.name, *(unbarred(value, goal.cloud) for value in guess.values))
        if any(map(whole.moves, step.values)):
            continue
        known, value = _sides(step)
        weight = simplified(by_gamma(whole.body) / by_gamma(known.body(whole.index)), None)
        if whole.moves(weight):
            continue
        # Powers can often be summed or integrated without citing anything. A tail is what this
        # tactic leaves, so to start again from one must cost something.
        counting = any(t.op in ("binomial", "factorial") for t in subterms([whole.body]))
        is_free = (counting and not binders[0].args[0].variables) or (
            not whole.discrete
            and known.args[:2] == binders[0].args[:2]
            and step.values[0].variables
        )
        if step.name == _BINOMIAL and goal.cloud.violations(
            goal.claim.replace({binders[0]: weight * value})
        ):
            yield from _chernoff(whole, step, weight)
            is_free = False
        yield _subtracting(whole, step, weight, 0 if is_free else 0.25)
