"""Tactics that compare a series or integral with one whose value is cited."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Cases, Fact, Have, Replace
from oipac_verify.kernel.functions import comparisons_at
from oipac_verify.kernel.laws import LAWS
from oipac_verify.kernel.sequent import FaultyEvidenceError, is_infinite
from oipac_verify.kernel.terms import (
    INFINITY,
    ONE,
    ZERO,
    Comparison,
    Term,
    apply,
    bind,
    number,
    subterms,
)
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.limits import Range
from oipac_verify.prover.search.pieces import binders_of, is_idle
from oipac_verify.prover.search.primitives import by_gamma, smoothed
from oipac_verify.prover.search.roots import simplified, unbarred
from oipac_verify.prover.search.shapes import factors_of, holding
from oipac_verify.prover.search.specials import bounding, law, reduction

__all__ = [
    "BINOMIAL",
    "EXPONENTIAL",
    "cited_series",
    "cited_values",
    "likenesses",
    "matches",
    "sides_of",
    "single_terms",
]

BINOMIAL, EXPONENTIAL = "the binomial theorem", "the exponential series"


def _cancelled(whole: Range, term: Term) -> Term:
    """The normal form. Points of the range are drawn only if bars need their signs."""
    term = simplified(term, None)
    has_bars = any(part.op == "abs" and whole.moves(part) for part in subterms([term]))
    return simplified(term, whole.cloud) if has_bars else term


def _far(term: Term, i: Term) -> Term:
    """The limit at infinity of a term that is rational in the index."""
    return simplified(term.substitute({i.name: ONE / i}), None).substitute({i.name: ZERO})


def _candidates(whole: Range, typed: Term) -> Iterator[Fact]:
    """The cited series and integrals, at the values that the growth of the body suggests."""
    i, body = whole.index, by_gamma(typed)
    with suppress(FaultyEvidenceError):
        growth = _cancelled(whole, i * derivative(smoothed(body, i.name), i.name) / body)
        power = growth.substitute({i.name: ZERO}) + 1
        if whole.discrete:
            yield law("the series for zeta", -growth, ONE)
        else:
            for c in (1, 2):
                yield law("Euler's integral", power, (power - 1 - growth) / (i**c * c), number(c))
            yield law("the beta integral", power, (power - 1 - growth) * (ONE - i) / i + 1)
    if whole.discrete:
        ratio = body.substitute({i.name: i + 1}) / body * (i + 1)
        yield law(EXPONENTIAL, _far(ratio, i))
        for power in (part for part in factors_of(typed) if part.op == "^"):
            if apply("factorial", number(2) * i) in factors_of(typed):
                base = power.args[0]
                yield law(
                    "the series for cosh", apply("sqrt", base) if power.args[1] is i else base
                )
        others = (f for f in factors_of(typed) if not (f.op in ("^", "exp") and whole.moves(f)))
        powers = reduce(lambda term, factor: holding(term, factor, ONE), others, typed)
        for n in (part.args[0] for part in subterms([typed]) if part.op == "binomial"):
            grown = powers.replace({n: n + 1}) / powers if n.variables else ONE
            yield law(BINOMIAL, _far(ratio / (n - i) * grown, i), grown, n)


def sides_of(step: Fact) -> tuple[Term, Term]:
    """The series or integral of a law, and its value."""
    return comparisons_at(LAWS[step.name].show, *step.values)[0].sides


def likenesses(whole: Range, body: Term) -> Iterator[tuple[Fact, Term]]:
    """Each law whose body grows much as this one does, and the weight that makes them equal."""
    for guess in _candidates(whole, body):
        step = law(guess.name, *(unbarred(value, whole.goal.cloud) for value in guess.values))
        if all(not whole.moves(v) and whole.goal.cloud.is_defined(v) for v in step.values):
            known = sides_of(step)[0].body(whole.index)
            yield step, _cancelled(whole, by_gamma(body) / by_gamma(known))


def matches(whole: Range, body: Term) -> Iterator[tuple[Fact, Term]]:
    """Those of the `likenesses` whose weight lacks the index."""
    return (pair for pair in likenesses(whole, body) if not whole.moves(pair[1]))


def _subtracting(whole: Range, step: Fact, weight: Term, cost: float) -> Plan:
    """Add and subtract a multiple of what a law evaluates, to be compared term by term."""
    (known, value), goal = sides_of(step), whole.goal
    # The sum itself must not come back, or this would apply again.
    rest = ZERO if known is whole.binder else whole.binder - weight * known
    return reduction(
        step, goal.claim.replace({whole.binder: rest + weight * value}), goal.hypotheses, cost
    )


def _chernoff(whole: Range, step: Fact, weight: Term) -> Iterator[Plan]:
    """Bound a binomial or Poisson tail by a whole sum, tilted so that its mean is the cut."""
    (a, b, n), (low, high), cloud = step.values, whole.binder.args[:2], whole.goal.cloud
    is_finite = step.name == BINOMIAL
    if cloud.vanishes(low) == (cloud.vanishes(high - n) if is_finite else is_infinite(high)):
        return
    is_head = cloud.vanishes(low)
    k = high if is_head else low
    k = k.args[0] if k.op == ("floor" if is_head else "ceil") else k
    wanted, given = (k * b, (n - k) * a) if is_finite else (k, a)
    tilt = simplified(wanted / given, cloud)
    steep = Comparison(wanted, "<=" if is_head else ">=", given)
    tilted, weight = law(step.name, simplified(a * tilt, cloud), b, n), weight / tilt**k
    weaker = whole.goal.claim.replace({whole.binder: weight * sides_of(tilted)[1]})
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
    for step, weight in matches(whole, whole.body):
        known, value = sides_of(step)
        # Powers can often be summed or integrated without citing anything. A tail is what this
        # tactic leaves, so to start again from one must cost something.
        counting = any(t.op in ("binomial", "factorial") for t in subterms([whole.body]))
        is_free = (counting and not binders[0].args[0].variables) or (
            not whole.discrete
            and known.args[:2] == binders[0].args[:2]
            and step.values[0].variables
        )
        is_poisson = step.name == EXPONENTIAL and any(e.variables for e in binders[0].args[:2])
        if (is_poisson or step.name == BINOMIAL) and goal.cloud.violations(
            goal.claim.replace({binders[0]: weight * value})
        ):
            yield from _chernoff(whole, step, weight)
            is_free = False
        is_free = is_free and not (is_poisson or is_idle(goal, binders[0]))
        yield _subtracting(whole, step, weight, 0 if is_free else 0.25)


def cited_values(goal: Goal) -> Iterator[Plan]:
    """Among several series or integrals, evaluate one that is a multiple of a cited one."""
    binders = binders_of(goal.claim)
    for binder in (binder for binder in binders if binders[1:] and binder.op != "prod"):
        whole = Range(goal, binder)
        for step, weight in matches(whole, whole.body):
            known, value = sides_of(step)
            if known.args[:2] == binder.args[:2]:
                yield Plan(Replace(binder, weight * value))
                return


def single_terms(goal: Goal) -> Iterator[Plan]:
    """Bound the smaller side, if it is one term of a cited series, by that series from there on."""
    small = goal.claim.sides[goal.claim.relation[0] == ">"]
    counted = (part for part in factors_of(small) if part.op in ("binomial", "factorial"))
    for part in counted if goal.claim.sign == ">=" and not binders_of(goal.claim) else ():
        k, last = part.args[-1], part.args[0] if part.op == "binomial" else INFINITY
        if k.op == "variable" and k.name in goal.integers:
            i = goal.sequent.fresh("i")
            tail = bind("sum", small.replace({k: i}), i.name, k, last)
            whole = Range(goal, tail)
            for step, weight in matches(whole, whole.body):
                if goal.cloud.supports(goal.claim.replace({small: weight * sides_of(step)[1]})):
                    first = Comparison(small, "<=", tail)
                    yield bounding(goal, Have(first), first)
