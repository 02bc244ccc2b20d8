"""Tactics of calculus: slide one variable to where the claim is easier, along a known slope.

The claim is first divided by something that makes its derivative simpler, such as the
coefficient of a log. Sampling picks the anchors from which the slope has the right sign.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from flint import arb

from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Cases, Monotone
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.sequent import FaultyEvidenceError, UndecidedError
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, number, subterms, variable
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.roots import roots
from oipac_verify.prover.search.samples import Cloud, fraction_of, simplest_between
from oipac_verify.prover.search.shapes import Factor, product, shape_of

__all__ = ["slopes"]

_Rated = tuple[float, Plan]


class _Slide:
    """One form of the claim, as a function of one variable."""

    def __init__(self, goal: Goal, value: Quotient, name: str) -> None:
        self.goal, self.value, self.name, self.x = goal, value, name, variable(name)
        self.cloud = goal.cloud
        self.term = goal.shape.term(value)
        self.slope = derivative(self.term, name)
        self.slope_shape = shape_of(self.slope, goal.cloud)
        self.difficulty = self.slope_shape.difficulty
        self._starts: dict[Term, tuple[Term, tuple[Term, ...], Term] | None] = {}

    @cached_property
    def stationary(self) -> list[Term]:
        found = roots(self.slope_shape.term(self.slope_shape.value), self.name, self.cloud)
        return [root for root in found if self.cloud.is_defined(root)]

    @cached_property
    def anchors(self) -> list[Term]:
        """Bounds, stationary points, and likely tight points at which the claim does vanish."""
        goal, name = self.goal, self.name
        guesses = [ZERO, ONE, number(Fraction(1, 2)), -ONE]
        guesses += [variable(other) for other in sorted(self.term.variables - {name})]
        for part in subterms([self.term, goal.gap]):
            if part.op in ("log", "exp"):
                inner = part.args[0] - 1 if part.op == "log" else part.args[0]
                guesses += roots(inner, name, self.cloud)
        tight = [
            a for a in dict.fromkeys(guesses) if (s := self.start(a)) and self.cloud.vanishes(s[2])
        ]
        bounds = goal.bounds(name, 1) + goal.bounds(name, -1)
        distinct: list[Term] = []
        for anchor in tight + bounds + self.stationary:
            if not any(self.cloud.vanishes(anchor - other) for other in distinct):
                distinct.append(anchor)
        return distinct

    def _with_limits(self, anchor: Term) -> tuple[Term, tuple[Term, ...], Term] | None:
        """The term with each log that blows up at the anchor paired as u*log(u)."""
        shape, at = self.goal.shape, {self.name: anchor}
        atoms = {i: shape.atom_term(i) for i in shape.moving(self.value.top, self.name)}
        logs = [
            index
            for index, atom in atoms.items()
            if atom.op == "log" and self.cloud.vanishes(atom.args[0].substitute(at))
        ]
        if not logs:
            return None
        inner = [atoms[index].args[0] for index in logs]
        total, start = [], ZERO
        for key, coefficient in shape.collect(self.value.top, logs).items():
            rest = Quotient(coefficient, self.value.bottom)
            for u, power in zip(inner, key, strict=True):
                rest /= shape.form(u) ** power
            pairs = [(u * atoms[i], k) for u, i, k in zip(inner, logs, key, strict=True)]
            if not self.cloud.is_defined(shape.term(rest).substitute(at)):
                return None
            total.append(product([(shape.term(rest), 1), *pairs]))
            start = start if any(key) else shape.term(rest).substitute(at)
        return sum(total[1:], total[0]), tuple(inner), start

    def start(self, anchor: Term) -> tuple[Term, tuple[Term, ...], Term] | None:
        """A way to write the term, its vanishing parts, and its value or limit at the anchor."""
        if anchor not in self._starts:
            direct = self.term.substitute({self.name: anchor})
            defined = self.cloud.is_defined(direct)
            self._starts[anchor] = (self.term, (), direct) if defined else self._with_limits(anchor)
        return self._starts[anchor]

    def failures(self, anchor: Term) -> set[int]:
        """The points from which the claim does not fall all the way to the anchor."""
        cloud, rng = self.cloud, random.Random(1)
        sides = cloud.signs(self.x - anchor)
        failing = {
            i
            for i, (s, d) in enumerate(zip(sides, cloud.signs(self.slope), strict=True))
            if s and d == -s
        }
        if 4 * len(failing) > 3 * len(sides):
            return failing
        between = Cloud(
            [
                {**point, self.name: (a + (point[self.name] - a) * arb(rng.random() ** 2)).mid()}
                for point, a in zip(cloud.points, cloud.values(anchor), strict=True)
            ]
        )
        signs, values = between.signs(self.slope), between.values(self.term)
        return failing | {
            i for i, s in enumerate(sides) if s and (signs[i] == -s or values[i].is_nan())
        }

    def step(self, anchor: Term, *, rising: bool) -> Plan | None:
        """The mean value step from the anchor, if the claim seems to hold there."""
        goal, start = self.goal, self.start(anchor)
        if start is None or self.cloud.sign(start[2]) <= 0:
            return None
        written, vanishing, value = start
        strict = goal.claim.sign == ">" and not self.cloud.sign(value, strict=True)
        fresh = next(goal.fresh([self.name.rstrip("'")[:40] + "_"]))
        rule = Monotone(self.name, fresh, anchor, rising, strict, vanishing)
        return goal.rewriting(self.value, goal.signed(written), Plan(rule))

    def rating(self, anchor: Term) -> float:
        start = self.start(anchor)
        if start is None or self.cloud.vanishes(start[2]):
            return 0
        return shape_of(start[2], self.cloud).difficulty

    def direct(self) -> Iterator[_Rated]:
        """Plans that settle the variable on its whole range, from one anchor."""
        for anchor in self.anchors:
            up, down = self.step(anchor, rising=True), self.step(anchor, rising=False)
            if up is None or down is None or self.failures(anchor):
                continue
            side = self.cloud.sign(self.x - anchor)
            both = Plan(Cases(Comparison(self.x, ">=", anchor)), (up, down))
            with suppress(UndecidedError):
                yield (
                    max(self.difficulty, self.rating(anchor)) + self.rating(anchor) / 4,
                    up if side > 0 else down if side else both,
                )

    def humps(self) -> Iterator[_Rated]:
        """The term rises and then falls, so it is least at one of the two ends."""
        signs = self.cloud.signs(self.slope)
        if not {1, -1} <= set(signs):
            return
        for low in self.goal.bounds(self.name, 1)[:2]:
            for high in self.goal.bounds(self.name, -1)[:2]:
                up, down = self.step(low, rising=True), self.step(high, rising=False)
                if up is None or down is None:
                    continue
                wrong = [signs[i] == 1 for i in self.failures(low)]
                if not any(wrong + [signs[i] == -1 for i in self.failures(high)]):
                    rising = Comparison(self.slope_shape.term(self.slope_shape.value), ">=", ZERO)
                    rating = max(self.difficulty, self.rating(low), self.rating(high))
                    yield rating + 2, Plan(Cases(rising), (up, down), 0.5)

    def _cuts_of_line(self) -> Iterator[Term]:
        """For one variable: simple rationals that cut off an end on which the slope is steady."""
        pairs = zip(
            map(fraction_of, self.cloud.values(self.x)), self.cloud.signs(self.slope), strict=True
        )
        line = sorted((x, sign) for x, sign in pairs if x is not None and sign)
        for run, side in ((line, 1), (line[::-1], -1)):
            turn = next((i for i, (_, sign) in enumerate(run) if sign != run[0][1]), 0)
            ends = self.goal.bounds(self.name, side)
            if turn > 1 and not (
                ends and self.cloud.sign(self.term.substitute({self.name: ends[0]}), strict=True)
            ):
                low, high = sorted((run[max(0, min(turn - 3, 3 * turn // 4))][0], run[turn - 1][0]))
                yield number(simplest_between(low + (high - low) / 8, high))

    def splits(self) -> Iterator[_Rated]:
        """Cases in some of which an anchor will serve."""
        cloud, x, rating = self.cloud, self.x, self.difficulty
        bounds = self.goal.bounds(self.name, 1) + self.goal.bounds(self.name, -1)
        for anchor in self.anchors:
            start = self.start(anchor)
            if not cloud.sign(x - anchor):
                yield rating + 3, Plan(Cases(Comparison(x, "<=", anchor)), cost=0.5)
            if start and anchor in self.stationary and cloud.sign(start[2]) <= 0:
                for bound in (b for b in bounds if not cloud.sign(anchor - b)):
                    yield rating + 1, Plan(Cases(Comparison(anchor, ">=", bound)), cost=0.5)
        for factor in self.slope_shape.factored[1]:
            if (
                factor.count % 2
                and not cloud.sign(factor.term)
                and self.name not in factor.term.variables
            ):
                yield rating + 2, Plan(Cases(Comparison(factor.term, ">=", ZERO)), cost=0.5)
        for first in bounds:
            for second in bounds[: bounds.index(first)]:
                if not cloud.sign(first - second):
                    yield rating + 6, Plan(Cases(Comparison(first, ">=", second)), cost=1)
        if len(self.goal.names) == 1:
            for cut in self._cuts_of_line():
                yield rating + 4, Plan(Cases(Comparison(x, "<=", cut)), cost=0.5)


def _divisors(goal: Goal, core: Factor, name: str) -> Iterator[Quotient]:
    """What to divide by: the coefficient of a log, a whole exponential term, or nothing."""
    shape, polynomial = goal.shape, core.polynomial
    moving = shape.moving(polynomial, name)
    for index in (i for i in moving if shape.atom_term(i).op == "log"):
        by_power = shape.collect(polynomial, [index])
        yield Quotient(by_power[max(by_power)])
    exps = [index for index in moving if shape.atom_term(index).op == "exp"]
    groups = list(shape.collect(polynomial, exps).items()) if exps else []
    for key, coefficient in groups if len(groups) < 4 else (groups[0], groups[-1]):
        yield Quotient(coefficient * shape.monomial(exps, key))
        yield Quotient(shape.monomial(exps, key))
    yield Quotient.of(1)
    yield Quotient(shape.value.bottom)
    if len(goal.names) > 1:
        yield shape.form(variable(name))


def slopes(goal: Goal) -> Iterator[Plan]:
    """Mean value steps and the splits that prepare them, the most promising first."""
    shape, core, cloud = goal.shape, goal.core, goal.cloud
    if core is None or not cloud.supports(goal.signed(core.term)):
        return
    now = shape.hardness(core)
    rated: list[_Rated] = []
    slides: dict[tuple[str, str], _Slide] = {}
    for name in sorted(core.term.variables):
        for divisor in _divisors(goal, core, name):
            value = Quotient(core.polynomial)
            for factor in shape.factorise(divisor)[1]:
                if name in factor.term.variables and cloud.sign(factor.term, strict=True):
                    value /= Quotient(factor.polynomial) ** factor.count
                elif name in factor.term.variables:
                    rated.append(
                        (now + shape.hardness(factor), split_by_sign(cloud, factor.term, 0.75))
                    )
            with suppress(FaultyEvidenceError, UndecidedError):
                if (name, value.key) not in slides:
                    slides[name, value.key] = _Slide(goal, value, name)
    waiting = sorted(slides.values(), key=lambda slide: slide.difficulty)
    for slide in waiting:
        for rating, plan in sorted(slide.direct(), key=lambda pair: pair[0]):
            if rating < 5:
                yield plan
            else:
                rated.append((rating, plan))
    for slide in waiting:
        rated += [*slide.humps(), *slide.splits()]
    seen = []
    for rating, plan in sorted(rated, key=lambda pair: pair[0] + 12 * pair[1].cost):
        if plan not in seen:
            seen.append(plan)
            yield replace(
                plan, cost=plan.cost + (0 if rating < now else 0.5 if rating < now + 8 else 1.5)
            )
