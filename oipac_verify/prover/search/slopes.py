"""Tactics of calculus: slide one variable to where the claim is easier, along a known slope.

The claim is first divided by something that makes its derivative simpler, such as the
coefficient of a log. Sampling picks the anchors from which the slope has the right sign.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import inf

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Cases
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.sequent import FaultyEvidenceError
from oipac_verify.kernel.terms import ZERO, Comparison, Term, number, subterms, variable
from oipac_verify.prover.search.clouds import Cloud, fraction_of, simplest_between
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.shapes import Factor
from oipac_verify.prover.search.slides import Anchor, Slide

__all__ = ["slopes"]

#: A difficulty below this means that z3 should manage alone.
_EASY = 5

_Rated = tuple[float, Plan]


def _obstacle(cloud: Cloud, anchor: Anchor) -> Term | None:
    """A term that vanishes on an edge of the region, and leaves the anchor undefined there."""
    if cloud.gaps(anchor.value) or cloud.gaps(anchor.place):
        for part in subterms([anchor.place, anchor.value]):
            if part.op in ("/", "log") and 0 in cloud.signs(part.args[-1]):
                return part.args[-1]
    return None


def _direct(slide: Slide) -> Iterator[_Rated]:
    """Plans that settle the variable on its whole range, from one anchor."""
    for anchor in slide.anchors:
        if not slide.failures(anchor):
            if obstacle := _obstacle(slide.cloud, anchor):
                yield slide.rating(anchor), split_by_sign(slide.cloud, obstacle, 0.25)
            elif side := slide.cloud.sign(slide.x - anchor.place):
                yield slide.rating(anchor), slide.step(anchor, rising=side > 0)
            else:
                steps = (slide.step(anchor, rising=True), slide.step(anchor, rising=False))
                both = Plan(Cases(Comparison(slide.x, ">=", anchor.place)), steps)
                yield slide.rating(anchor), both


def _humps(slide: Slide) -> Iterator[_Rated]:
    """The form rises and then falls, so it is least at one of the two ends."""
    signs = slide.cloud.signs(slide.slope)

    def serving(side: int) -> list[tuple[float, Plan]]:
        ends = map(slide.at, slide.goal.bounds(slide.name, side)[:2])
        good = (
            end
            for end in ends
            if slide.cloud.sign(end.value) > 0
            and all(signs[i] != side for i in slide.failures(end))
        )
        return [(slide.rating(end), slide.step(end, rising=side > 0)) for end in good]

    if {1, -1} <= set(signs) and (ups := serving(1)) and (downs := serving(-1)):
        rising = Cases(Comparison(slide.slope, ">=", ZERO))
        yield max(ups[0][0], downs[0][0]), Plan(rising, (ups[0][1], downs[0][1]), 0.5)


def _cuts_of_line(slide: Slide) -> Iterator[Term]:
    """Simple rationals that cut off a tight or open end, on which the slope keeps its sign."""
    cloud = slide.cloud
    pairs = zip(map(fraction_of, cloud.values(slide.x)), cloud.signs(slide.slope), strict=True)
    line = sorted((x, sign) for x, sign in pairs if x is not None and sign)
    for run, side in ((line, 1), (line[::-1], -1)):
        turn = next((i for i, (_, sign) in enumerate(run) if sign != run[0][1]), 0)
        ends = [slide.at(bound) for bound in slide.goal.bounds(slide.name, side)[:1]]
        grows = turn > 1 and run[0][1] != side
        finite = [end for end in ends if cloud.is_defined(end.value)]
        awkward = any(end.vanishing or cloud.vanishes(end.value) for end in finite)
        if (awkward and turn > 1) or (grows and not finite):
            low, high = sorted((run[max(0, min(turn - 3, 3 * turn // 4))][0], run[turn - 1][0]))
            yield number(simplest_between(low + (high - low) / 8, high))


def _splits(slide: Slide) -> Iterator[_Rated]:
    """Cases in one or both of which an anchor will serve."""
    cloud, x = slide.cloud, slide.x
    places = [anchor.place for anchor in slide.anchors]
    cases = [Comparison(a, ">=", b) for a, b in combinations([x, *places], 2)]
    cases += [Comparison(f.term, ">=", ZERO) for f in slide.slope_shape.factored[1] if f.count % 2]
    cases += [
        Comparison(anchor.value, ">=", ZERO) for anchor in slide.anchors if not anchor.vanishing
    ]
    for case in dict.fromkeys(cases):
        signs = cloud.signs(case.gap)
        if min(signs.count(1), signs.count(-1)) < 3 or not cloud.is_defined(case.gap):
            continue
        served = [
            slide.rating(anchor)
            for side in (1, -1)
            for anchor in [
                a for a in slide.anchors if all(signs[i] != side for i in slide.failures(a))
            ][:1]
        ]
        if served:
            bulk = case.gap.size / 4
            yield (
                max(served) + bulk,
                Plan(Cases(case), cost=0.25 if len(served) == 2 else 0.75 + (bulk > 3)),
            )


def _on_a_line(slides: list[Slide]) -> Iterator[_Rated]:
    """For one variable: split where the claim is tight, or else cut off an end."""
    for slide in slides[:1]:
        for anchor in slide.anchors:
            if slide.cloud.vanishes(anchor.value) and not slide.cloud.sign(slide.x - anchor.place):
                yield 0, Plan(Cases(Comparison(slide.x, ">=", anchor.place)))
                return
    for slide in slides:
        for cut in _cuts_of_line(slide):
            yield slide.difficulty, Plan(Cases(Comparison(slide.x, "<=", cut)), cost=0.25)


def _divisors(goal: Goal, core: Factor, name: str) -> Iterator[Quotient]:
    """What to divide by: the coefficient of a log, a whole exponential term, or nothing."""
    shape, polynomial = goal.shape, core.polynomial
    moving = shape.moving(polynomial, name)
    yield Quotient.of(1)
    for index in (i for i in moving if shape.atom_term(i).op == "log"):
        by_power = shape.collect(polynomial, [index])
        yield Quotient(by_power[max(by_power)])
    exps = [index for index in moving if shape.atom_term(index).op == "exp"]
    groups = list(shape.collect(polynomial, exps).items()) if exps else []
    for key, coefficient in groups if len(groups) < 4 else (groups[0], groups[-1]):
        yield Quotient(coefficient * shape.monomial(exps, key))
        yield Quotient(shape.monomial(exps, key))
    yield Quotient(shape.value.bottom)
    if len(goal.names) > 1:
        yield shape.form(variable(name))


def _slides(goal: Goal, core: Factor) -> tuple[list[Slide], list[Factor]]:
    """The forms worth differentiating, easiest first; and the divisors that need a sign first."""
    slides: dict[tuple[str, str], Slide] = {}
    unsigned = []
    for name in sorted(core.term.variables):
        for divisor in _divisors(goal, core, name):
            form = Quotient(core.polynomial)
            for factor in goal.shape.factorise(divisor)[1]:
                if name in factor.term.variables and goal.cloud.sign(factor.term, strict=True):
                    form /= Quotient(factor.polynomial) ** factor.count
                elif name in factor.term.variables:
                    unsigned.append(factor)
            with suppress(FaultyEvidenceError, UndecidedError):
                if (name, form.key) not in slides:
                    slides[name, form.key] = Slide(goal, form, name)
    return sorted(slides.values(), key=lambda slide: slide.difficulty), unsigned


def slopes(goal: Goal) -> Iterator[Plan]:
    """Mean value steps and the splits that prepare them, the most promising first."""
    core = goal.core
    if core is None or not goal.cloud.supports(goal.signed(core.term)):
        return
    now = max(_EASY, goal.shape.hardness(core))
    slides, unsigned = _slides(goal, core)

    def priced(plan: Plan, slide: Slide) -> Plan:
        """A slope that is no simpler than the claim may begin an endless descent."""
        excess = slide.difficulty - now
        return replace(plan, cost=plan.cost + (0 if excess < 0 else 0.5 if excess < 8 else 1.25))

    rated: list[_Rated] = []
    for position, slide in enumerate(slides, 1):
        rated += [(rating, priced(plan, slide)) for rating, plan in _direct(slide)]
        rated.sort(key=lambda pair: pair[0])
        # No later slide can be rated below its difficulty, so these plans need not wait for them.
        bar = max(_EASY, slides[position].difficulty) if slides[position:] else inf
        yield from (plan for rating, plan in rated if rating <= bar and not plan.cost)
        rated = [(rating, plan) for rating, plan in rated if rating > bar or plan.cost]
    if len(goal.names) == 1:
        rated += [
            (r, replace(plan, cost=plan.cost + bool(rated) / 2)) for r, plan in _on_a_line(slides)
        ]
    for slide in slides:
        rated += [(r, priced(plan, slide)) for r, plan in (*_humps(slide), *_splits(slide))]
    rated += [(now, split_by_sign(goal.cloud, factor.term, 0.75)) for factor in unsigned]
    seen = []
    for _, plan in sorted(rated, key=lambda pair: (pair[1].cost, pair[0])):
        if (plan.step, plan.then) not in seen:
            seen.append((plan.step, plan.then))
            yield plan
