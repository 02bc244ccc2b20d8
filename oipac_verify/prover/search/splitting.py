"""Tactics that remove what calculus cannot handle: kinks, steps, integers, == and !=."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, floor

from oipac_verify.kernel.evidence import Algebra, Cases, Have, Instance, Replace, Rewrite
from oipac_verify.kernel.terms import (
    ONE,
    ZERO,
    Comparison,
    Relation,
    Term,
    apply,
    number,
    subterms,
    variable,
)
from oipac_verify.prover.search.clouds import fraction_of
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.shapes import is_algebraic

__all__ = ["integrality", "kinks", "relations", "steps"]

_ROUNDINGS: tuple[tuple[int, str, Relation], ...] = ((1, "ceil", ">="), (-1, "floor", "<="))


def relations(goal: Goal) -> Iterator[Plan]:
    """Reduce == and != to the normal form, or to inequalities."""
    gap = goal.gap
    if goal.claim.sign == "==":
        both = Plan(Have(Comparison(gap, "<=", ZERO)), (None, Plan(Algebra())))
        yield Plan(Have(Comparison(gap, ">=", ZERO)), (None, both), 1)
    elif goal.claim.sign == "!=":
        if sign := goal.cloud.sign(gap):
            claim = Comparison(gap, ">" if sign > 0 else "<", ZERO)
            yield Plan(Have(claim), (None, Plan(Algebra())))
        else:
            yield Plan(
                Rewrite(goal.signed(goal.shape.term(goal.shape.value)), signs=goal.shape.guessed),
                cost=1,
            )
            for item in goal.hypotheses:
                if item.sign == "!=" and not goal.cloud.sign(item.gap):
                    yield Plan(Cases(Comparison(item.gap, ">", ZERO)), cost=0.5)


def kinks(goal: Goal) -> Iterator[Plan]:
    """Choose a branch of the innermost abs, min or max, or settle the sign of a power's base."""
    cloud = goal.cloud
    for part in goal.sequent.terms:
        if part.op in ("abs", "min", "max"):
            a, b = part.args[0], part.args[-1]
            left, right, upper, lower = (a, ZERO, a, -a) if part.op == "abs" else (a, b, a, b)
            upper, lower = (lower, upper) if part.op == "min" else (upper, lower)
            first, second = Plan(Replace(part, upper)), Plan(Replace(part, lower))
            if sign := cloud.sign(left - right):
                yield first if sign > 0 else second
            yield Plan(Cases(Comparison(left, ">=", right)), (first, second), final=True)
            return
        if part.op == "^" and part.variables and part.args[1].rational is None:
            base, exponent = part.args
            if cloud.vanishes(base):
                value = number(int(cloud.vanishes(exponent)))
                settled = cloud.vanishes(exponent) or cloud.sign(exponent, strict=True)
                yield Plan(Replace(part, value)) if settled else split_by_sign(cloud, exponent, 0)
                return
            if not cloud.sign(base, strict=True):
                yield split_by_sign(cloud, base, 0)
                return
    for item in goal.hypotheses:
        relevant = item.sign == "!=" and item.variables <= goal.claim.variables
        if relevant and {1, -1} <= set(cloud.signs(item.gap)):
            yield Plan(Cases(Comparison(item.gap, ">", ZERO)))
            return


def _extremes(goal: Goal, term: Term) -> list[int]:
    """The least and the greatest value that a whole term takes on the cloud."""
    values = [fraction_of(v) for v in goal.cloud.values(term) if v.is_exact()]
    found = [int(value) for value in values if value is not None]
    return [min(found), max(found)] if found else []


def steps(goal: Goal) -> Iterator[Plan]:
    """Replace a floor or ceiling by its value, or by a variable within 1 of its argument."""
    part = next((t for t in goal.sequent.terms if t.op in ("floor", "ceil")), None)
    if part is None or not (extremes := _extremes(goal, part)):
        return
    least, most = extremes
    # Rounding keeps order, so a comparison of the arguments alone may settle the claim.
    rounded = (t for t in subterms([goal.gap]) if t.op in ("floor", "ceil"))
    bare = goal.claim.replace({t: t.args[0] for t in rounded})
    if not is_algebraic(bare.gap) and bare != goal.claim and goal.cloud.supports(bare):
        yield Plan(Instance(goal.hypotheses, bare), (None, Plan(Algebra(integers=True))))
    if goal.claim.sign == ">=" and goal.sequent.is_whole(goal.gap):
        yield Plan(Have(Comparison(goal.gap + 1, ">", ZERO)))
    if least == most:
        yield Plan(Replace(part, number(least)))
    k, inner = variable(next(goal.fresh("kj"))), part.args[0]
    low, high = (k, inner) if part.op == "floor" else (inner, k)
    near = [Comparison(low, "<=", high), Comparison(high, "<", low + 1)]
    assume = [item.replace({part: k}) for item in goal.hypotheses] + near
    show = goal.claim.replace({part: k})
    if 0 <= least < 1000:
        yield Plan(Instance((*assume, Comparison(k, ">=", number(least))), show, {k.name: part}))
    yield Plan(Instance(tuple(assume), show, {k.name: part}))
    if abs(least) < 1000 and least < most:
        edge = (
            Comparison(inner, "<", number(least + 1))
            if part.op == "floor"
            else Comparison(inner, "<=", number(least))
        )
        yield Plan(Cases(edge), (Plan(Replace(part, number(least))), None), 0.25)


def _remainders(goal: Goal) -> Iterator[Comparison]:
    """Strict inequalities between integers, from floors and ceilings of their quotients."""
    for part in goal.sequent.terms:
        if part.op in ("floor", "ceil") and part.args[0].op == "/":
            a, b = part.args[0].args
            if goal.sequent.is_whole(a) and goal.sequent.is_whole(b) and goal.cloud.sign(b) > 0:
                spare = a - part * b if part.op == "floor" else part * b - a
                yield Comparison(spare, "<", b)


def _roundings(goal: Goal) -> Iterator[tuple[Comparison, Comparison]]:
    """Inequalities that the hypotheses give for reals, each with what it says of integers."""
    for item in goal.hypotheses:
        if item.sign == ">" and goal.sequent.is_whole(item.gap):
            yield item, Comparison(item.gap, ">=", ONE)
    for x in map(variable, sorted(goal.integers)):
        for side, step, relation in _ROUNDINGS:
            for bound in (bound for bound in goal.bounds(x.name, side) if not bound.variables):
                for value in _extremes(goal, apply(step, bound))[:1]:
                    yield Comparison(x, relation, bound), Comparison(x, relation, number(value))


def integrality(goal: Goal) -> Iterator[Plan]:
    """Where a claim fails for reals: round the bounds on integers, then branch around a failure."""
    if goal.holds_for_reals:
        return
    cloud = goal.cloud
    for loose, rounded in _roundings(goal):
        if cloud.violations(rounded):
            yield Plan(Have(loose), (None, Plan(Have(rounded))), final=True)
            return
    for item in _remainders(goal):
        if item not in goal.hypotheses:
            yield Plan(Have(item))
    failures = cloud.violations(goal.claim)
    for name in sorted(goal.integers):
        values = [fraction_of(cloud.values(variable(name))[index]) for index in failures]
        broken = sorted((v for v in values if v is not None and v.denominator > 1), key=abs)
        if broken and abs(broken[0]) < 10**6:
            x, failure = variable(name), broken[0]
            above = Plan(Have(Comparison(x, ">=", number(ceil(failure)))))
            yield Plan(Cases(Comparison(x, "<=", number(floor(failure)))), (None, above), 0.2)
