"""One form of a claim as a function of one variable: its slope, and where to anchor it."""

from __future__ import annotations

import random
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from flint import arb

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Monotone
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import ONE, ZERO, Term, number, subterms, variable
from oipac_verify.prover.search.clouds import Cloud
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.roots import roots
from oipac_verify.prover.search.shapes import product, shape_of

__all__ = ["Anchor", "Slide"]

#: A stationary point with a longer formula would only make the claim harder.
_MAX_PLACE = 50


class Anchor(NamedTuple):
    """A place for the variable, and the `value` or limit there of the form as `written`."""

    place: Term
    written: Term
    value: Term
    vanishing: tuple[Term, ...] = ()


class Slide:
    """The claim `form` >= 0, which is the goal's up to a positive factor, along one variable."""

    def __init__(self, goal: Goal, form: Quotient, name: str) -> None:
        self.goal, self.cloud, self.form = goal, goal.cloud, form
        self.name, self.x = name, variable(name)
        self.term = goal.shape.term(form)
        self.slope_shape = shape_of(derivative(self.term, name), goal.cloud)
        self.slope = self.slope_shape.term(self.slope_shape.value)
        self.difficulty = self.slope_shape.difficulty
        self._failures: dict[Anchor, set[int]] = {}

    @cached_property
    def bounds(self) -> list[Term]:
        """The lower and the upper bounds on the variable."""
        return self.goal.bounds(self.name, 1) + self.goal.bounds(self.name, -1)

    @cached_property
    def anchors(self) -> list[Anchor]:
        """Likely tight points at which the form does vanish, bounds, and stationary points."""
        cloud, name = self.cloud, self.name
        guesses = [ZERO, ONE, number(Fraction(1, 2)), -ONE]
        guesses += [variable(other) for other in sorted(self.term.variables - {name})]
        for part in subterms([self.term, self.goal.gap]):
            if part.op in ("log", "exp", "sin", "cos", "atan", "erfc"):
                guesses += roots(part.args[0] - int(part.op == "log"), name, cloud)
        found = [a for a in map(self.at, dict.fromkeys(guesses)) if cloud.vanishes(a.value)]
        stationary = (root for root in roots(self.slope, name, cloud) if root.size <= _MAX_PLACE)
        found += map(self.at, [*self.bounds, *stationary])
        distinct: list[Anchor] = []
        for anchor in found:
            new = not any(cloud.vanishes(anchor.place - other.place) for other in distinct)
            if new and cloud.is_defined(anchor.place):
                distinct.append(anchor)
        return distinct

    def at(self, place: Term) -> Anchor:
        """The anchor at a place, by a limit if the form has no value there."""
        direct = Anchor(place, self.term, self.term.substitute({self.name: place}))
        return direct if self.cloud.is_defined(direct.value) else self._limit(place) or direct

    def _limit(self, place: Term) -> Anchor | None:
        """Pair each log that blows up with its argument, as u*log(u), which tends to zero."""
        shape, there, top = self.goal.shape, {self.name: place}, self.form.top
        atoms = {index: shape.atom_term(index) for index in shape.moving(top, self.name)}
        logs = {
            index: atom
            for index, atom in atoms.items()
            if atom.op == "log" and self.cloud.vanishes(atom.args[0].substitute(there))
        }
        if not logs:
            return None
        summands, value = [], ZERO
        for powers, coefficient in shape.collect(top, list(logs)).items():
            rest, pairs = Quotient(coefficient, self.form.bottom), []
            for log, power in zip(logs.values(), powers, strict=True):
                rest /= shape.form(log.args[0]) ** power
                pairs.append((log.args[0] * log, power))
            if not self.cloud.is_defined(shape.term(rest).substitute(there)):
                return None
            summands.append(product([(shape.term(rest), 1), *pairs]))
            value = value if any(powers) else shape.term(rest).substitute(there)
        vanishing = tuple(log.args[0] for log in logs.values())
        return Anchor(place, sum(summands[1:], summands[0]), value, vanishing)

    def failures(self, anchor: Anchor) -> set[int]:
        """The points at which the form is negative at the anchor, or does not fall towards it."""
        if anchor not in self._failures:
            cloud, rng = self.cloud, random.Random(1)
            between = Cloud(
                [
                    {
                        **point,
                        self.name: (a + (point[self.name] - a) * arb(rng.random() ** 2)).mid(),
                    }
                    for point, a in zip(cloud.points, cloud.values(anchor.place), strict=True)
                ]
            )
            sides = cloud.signs(self.x - anchor.place)
            failing = {i for i, sign in enumerate(cloud.signs(anchor.value)) if sign == -1}
            for where, term in ((cloud, anchor.value), (between, self.term)):
                if not where.is_defined(term):
                    failing |= {i for i, value in enumerate(where.values(term)) if value.is_nan()}
            for where in (cloud, between):
                signs = where.signs(self.slope)
                failing |= {i for i, side in enumerate(sides) if side and signs[i] == -side}
            self._failures[anchor] = failing
        return self._failures[anchor]

    def rating(self, anchor: Anchor) -> float:
        """How hard the two premises of a step from the anchor look."""
        with suppress(UndecidedError):
            if not self.cloud.vanishes(anchor.value):
                return self.difficulty + shape_of(anchor.value, self.cloud).difficulty / 3
        return self.difficulty

    def step(self, anchor: Anchor, *, rising: bool) -> Plan:
        """The mean value step from the anchor."""
        goal = self.goal
        strict = goal.claim.sign == ">" and not self.cloud.sign(anchor.value, strict=True)
        fresh = next(goal.fresh([self.name.rstrip("'")[:40] + "_"]))
        rule = Monotone(self.name, fresh, anchor.place, rising, strict, anchor.vanishing)
        return goal.rewriting(self.form, goal.signed(anchor.written), Plan(rule))
