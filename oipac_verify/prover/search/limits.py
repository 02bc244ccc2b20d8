"""How a term behaves at an end of a range: its limit, and whether its sum or integral converges."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import islice

from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Converges, Diverges, Fade, Limit
from oipac_verify.kernel.sequent import FaultyEvidenceError, is_infinite
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, number, subterms
from oipac_verify.prover.search.clouds import Cloud, fraction_of, simplest_between
from oipac_verify.prover.search.goals import Goal, Plan, cloud_of
from oipac_verify.prover.search.numerics import estimator
from oipac_verify.prover.search.primitives import coefficients, limit_of, smoothed
from oipac_verify.prover.search.roots import roots, simplified
from oipac_verify.prover.search.shapes import factors_of, is_algebraic, summands_of

__all__ = ["End", "Range", "branch", "convergence"]

_COUNTING = ("factorial", "gamma", "binomial")
_BOUNDED = {"sin": 1, "cos": 1, "tanh": 1, "erf": 1, "atan": 2}
#: A bound is tested on this many points of the goal, at each of these steps towards the end.
_POINTS, _STEPS = 30, (0.001, 1, 30, 1e4, 1e12)
#: This many steps towards an end, no parameter on a cloud decides which branch is taken.
_VERY_FAR = 10**200


def branch(term: Term, name: str, cloud: Cloud) -> Term:
    """The term with each min, max or abs in `name` replaced by the one branch that is taken."""
    if name not in term.variables or not term.args:
        return term
    node = term.with_args(branch(arg, name, cloud) for arg in term.args)
    if node.op not in ("min", "max", "abs"):
        return node
    a, b = (node.args[0], -node.args[0]) if node.op == "abs" else node.args
    sign = cloud.sign(a - b) * (-1 if node.op == "min" else 1)
    return a if sign > 0 else b if sign else node


class Range:
    """The range of a sum, product or integral in a goal, with a name for the index and points."""

    def __init__(self, goal: Goal, binder: Term) -> None:
        self.goal, self.binder = goal, binder
        self.discrete = binder.binding.kind != "integral"
        self.index = goal.sequent.fresh(binder.binding.index)
        self.name, self.body = self.index.name, binder.body(self.index)

    @cached_property
    def cloud(self) -> Cloud:
        """Points of the goal's hypotheses with the index in the range."""
        inside = self.goal.sequent.within(self.binder, self.index)[0]
        names = tuple(sorted({*self.goal.names, self.name}))
        return cloud_of(inside.hypotheses, names, inside.integers.intersection(names))

    def change(self, term: Term) -> Term:
        """The difference or the derivative of a term in the index."""
        if self.discrete:
            return term.substitute({self.name: self.index + 1}) - term
        return derivative(term, self.name)

    def moves(self, term: Term) -> bool:
        """Whether a term depends on the index."""
        return self.name in term.variables


class End:
    """The lower (`side` 0) or the upper (1) end of a range."""

    def __init__(self, whole: Range, side: int) -> None:
        self.range, self.side, self.place = whole, side, whole.binder.args[side]
        self.is_infinite = is_infinite(self.place)

    def _towards(self, steps: Fraction | int) -> Term:
        """A point that is nearer to the end, the larger `steps` is."""
        inwards = -1 if self.side else 1
        if self.is_infinite:
            return number(-inwards * steps)
        return self.place + number(Fraction(inwards) / steps)

    def _beyond(self, start: Term, *, whole: bool = False) -> Cloud:
        """Points of the goal, with the index at several places between `start` and the end."""
        outer, name, points = self.range.goal.cloud, self.range.name, []
        places = [None] * len(outer.points) if self.is_infinite else outer.values(self.place)
        for point, first, last in islice(
            zip(outer.points, outer.values(start), places, strict=True), _POINTS
        ):
            for step in _STEPS:
                away = (1 + abs(first)) * step * (1 if self.side else -1)
                index = first + away if last is None else last + (first - last) / (1 + step)
                index = index.mid().ceil() if whole else index.mid()
                points.append({**point, name: index})
        return Cloud(points)

    @cached_property
    def _close(self) -> Cloud:
        return self._beyond(self._towards(1000), whole=self.range.discrete)

    def _magnitude(self, term: Term) -> Term:
        """The term or its negative, whichever is positive near the end."""
        if self.range.moves(term):
            return -term if sum(sign or 0 for sign in self._close.signs(term)) < 0 else term
        sign = self.range.goal.cloud.sign(term)
        return term if sign > 0 else -term if sign else apply("abs", term)

    def majorant(self, term: Term) -> Term:
        """A term that is at least as large as this one near the end, and does not oscillate."""
        op, args = term.op, term.args
        if not self.range.moves(term):
            return self._magnitude(term)
        if op in _BOUNDED:
            # Each of these but the cosine is at most twice its argument.
            there = args[0].substitute({self.range.name: self.place})
            is_small = (
                op != "cos" and not self.is_infinite and self.range.goal.cloud.vanishes(there)
            )
            return self.majorant(args[0]) * 2 if is_small else number(_BOUNDED[op])
        if op == "neg":
            return self.majorant(args[0])
        if op == "min" and all(self._close.sign(arg) > 0 for arg in args):
            return self.majorant(max(args, key=self.range.moves))
        if op == "*":
            return self.majorant(args[0]) * self.majorant(args[1])
        if op == "/":
            return self.majorant(args[0]) / self._minorant(args[1])
        if op == "^" and (not self.range.moves(args[0]) or self._close.sign(args[1]) > 0):
            base, cloud = self.majorant(args[0]), self.range.goal.cloud
            if not self.range.moves(base) and 0 in cloud.signs(base):
                # The ratio of two terms must be defined, so the base may not vanish.
                base = (base + 1) / 2 if cloud.sign(base - 1, strict=True) < 0 else base + 1
            return ONE if args[0].rational == -1 or base.rational == 1 else base ** args[1]
        if op == "erfc":
            return (
                apply("exp", -(args[0] ** 2)) if self._magnitude(args[0]) is args[0] else number(2)
            )
        if op == "-" and args[0].op == "atan" and self.is_infinite:
            return ONE / self._magnitude(args[0].args[0])
        if op in ("+", "-") and any(part.op in _BOUNDED for part in subterms([term])):
            return self.majorant(args[0]) + self.majorant(args[1])
        if op == "exp" and self.is_proper(term):
            there = term.substitute({self.range.name: self.place})
            return there if self._close.sign(there - term) > 0 else term
        return self._leading(term, 2) or self._magnitude(args[0] if op == "abs" else term)

    def _minorant(self, term: Term) -> Term:
        if term.op == "*":
            return self._minorant(term.args[0]) * self._minorant(term.args[1])
        return self._leading(term, Fraction(1, 2)) or self._magnitude(term)

    def _leading(self, term: Term, scale: Fraction | int) -> Term | None:
        """`scale` times the power that a factor such as 1 - exp(-t) seems to approach."""
        if is_algebraic(term) or term.variables != {self.range.name} or self.place.variables:
            return None
        index = self.range.index
        distance = self._magnitude(index if self.is_infinite else index - self.place)
        for power in (ONE, distance, distance**2):
            near = ((term / power).substitute({index.name: self._towards(k)}) for k in (500, 1000))
            first, second = (abs(ball) for ball in estimator(list(near))({}))
            if abs(first / second - 1) < 0.01 and (size := fraction_of(second)):
                return power * simplest_between(size * scale * 9 / 10, size * scale * 11 / 10)
        return None

    def _rates(self, slope: Term, least: int) -> Iterator[Term]:
        """Rates to try, given the rate `slope` at which the bound falls at each point."""
        whole = self.range
        if not whole.moves(slope):
            yield slope
        yield from (number(least + step) for step in (1, Fraction(1, 2), Fraction(1, 8)))
        inverted = simplified(slope.substitute({whole.name: ONE / whole.index}), None)
        near, place = (inverted, ZERO) if self.is_infinite else (slope, self.place)
        yield (near.substitute({whole.name: place}) + least) / 2

    def _leading_part(self, term: Term, scale: Fraction) -> Term:
        """The term with each sum among its factors replaced by a multiple of its leading part.

        That multiple is meant to be the larger where `scale` is above 1, and otherwise the smaller.
        """
        whole, op, args = self.range, term.op, term.args
        if not whole.moves(term):
            return term
        if op in ("*", "/", "neg", "sqrt") or (op == "^" and not whole.moves(args[1])):
            is_inverse = op == "^" and self._close.sign(args[1]) < 0
            scales = (1 / scale if is_inverse else scale, 1 / scale if op == "/" else scale)
            return term.with_args(map(self._leading_part, args, scales))
        if not self.is_infinite:
            there = term.substitute({whole.name: self.place})
            is_level = op != "exp" and whole.goal.cloud.sign(there, strict=True)
            return simplified(there * scale, None) if is_level else term
        if op in ("+", "-") and scale > 1 and (found := coefficients(term, whole.name)):
            sizes = [apply("abs", part) for part in found if part is not ZERO]
            return sum(sizes, ONE) * whole.index ** (len(found) - 1)
        return term

    def fade(self, term: Term, least: int) -> Fade | None:
        """A bound on the term that seems to fall at a rate above `least`."""
        return self._fade(term, self.majorant(term), least) or self.rough_fade(term, least)

    def rough_fade(self, term: Term, least: int) -> Fade | None:
        """The same from the leading part of the term, which depends less on the parameters."""
        last = branch(term, self.range.name, self._beyond(self._towards(_VERY_FAR)))
        rough = self._leading_part(last, Fraction(2))
        return None if rough is term else self._fade(term, self.majorant(rough), least)

    def _fade(self, term: Term, bound: Term, least: int) -> Fade | None:
        whole, outer = self.range, self.range.goal.cloud
        stepwise = whole.discrete and any(
            whole.moves(part)
            and (part.op in _COUNTING or (part.op == "^" and not whole.moves(part.args[0])))
            for part in factors_of(bound)
        )
        bound = bound if stepwise else smoothed(bound, whole.name)
        try:
            change = whole.change(bound) if stepwise else derivative(bound, whole.name)
        except FaultyEvidenceError:
            return None
        lever = whole.index if self.is_infinite else self.place - whole.index
        slope = simplified(-lever * change / bound, self._close)
        for rate in self._rates(slope, least):
            if outer.supports(Comparison(rate, ">", number(least))):
                within = Comparison(apply("abs", term), "<=", bound)
                for start in self._starts(slope - rate, term):
                    steps, line = (self._beyond(start, whole=w) for w in (whole.discrete, stepwise))
                    if line.sign(slope - rate) > 0 and not steps.violations(within):
                        return Fade(bound, start, rate, stepwise)
        return None

    def _starts(self, excess: Term, term: Term) -> Iterator[Term]:
        """Where `excess` may be positive for good: at a round number, a root, or past a kink."""
        outer, near = self.range.goal.cloud, [self._towards(steps) for steps in (1, 10, 1000)]
        found = [root for root in roots(excess, self.range.name) if not outer.gaps(root)]
        if self.is_infinite:
            found += [near[0] * (apply("abs", root) + 1) for root in found]
            parameters = [arg for arg in self.range.binder.args[2:] if arg.variables]
            large = [arg**2 for arg in parameters]
            small = [arg**-2 for arg in parameters if outer.sign(arg, strict=True)]
            found += [near[1] * sum(sizes, ONE) for sizes in (large, small, large + small)]
            turns = (p.args[0] - p.args[1] for p in subterms([term]) if p.op in ("min", "max"))
            if kinks := [apply("abs", r) for turn in turns for r in roots(turn, self.range.name)]:
                found = [start + near[0] * sum(kinks, ZERO) for start in (near[0], *found)]
        elif (other := self.range.binder.args[1 - self.side]).variables:
            found.append(simplified(self.place + (other - self.place) / 10, outer))
        for start in (*near, *found) if excess.variables <= {self.range.name} else (*found, *near):
            inwards = (
                start * near[0] if self.is_infinite else (start - self.place) * (1 - 2 * self.side)
            )
            if outer.sign(inwards, strict=True) > 0:
                yield start

    def _pieces(self, term: Term) -> list[Term]:
        """Terms that add up to this one, with the limits of erfc and atan set apart."""
        op, args, moves = term.op, term.args, self.range.moves
        if not moves(term):
            return [term]
        if op == "neg":
            return [-piece for piece in self._pieces(args[0])]
        if op in ("+", "-"):
            return [piece for part in summands_of(term) for piece in self._pieces(part)]
        if op == "*" or (op == "/" and not moves(args[1])):
            seconds = self._pieces(args[1])
            return [apply(op, a, b) for a in self._pieces(args[0]) for b in seconds]
        if op in ("erfc", "atan") and self.is_infinite:
            rising = self._magnitude(args[0]) is args[0]
            if op == "atan":
                edge = apply("pi") / (2 if rising else -2)
                return [edge, term - edge]
            return [term] if rising else [number(2), -apply("erfc", -args[0])]
        return [term]

    def limit(self, term: Term) -> Limit | None:
        """The term as a constant and parts that fade."""
        whole = self.range
        for pieces in (self._pieces(term), [term]):
            constants, parts = [piece for piece in pieces if not whole.moves(piece)], []
            for piece in filter(whole.moves, pieces):
                rest, fade = piece, self.fade(piece, 0)
                if not fade and (
                    value := limit_of(piece, whole.name, self.place, self.side, whole.cloud)
                ):
                    rest = simplified(piece - value, whole.cloud)
                    fade = self.fade(rest, 0)
                    constants.append(value)
                if not fade:
                    break
                parts.append((rest, fade))
            else:
                return Limit(simplified(sum(constants, ZERO), None), tuple(parts))
        return None

    def value(self, term: Term) -> Term | None:
        """The value of a term at the end, or failing that the power that it approaches there."""
        if self.is_proper(term):
            there = term.substitute({self.range.name: self.place})
            return (self.range.goal.cloud.vanishes(there) and self._leading(term, 1)) or there
        return self._leading(term, 1)

    def is_proper(self, term: Term) -> bool:
        """Whether a term seems to have a value at the end itself."""
        if self.is_infinite:
            return False
        cloud, there = self.range.goal.cloud, term.substitute({self.range.name: self.place})
        return not cloud.gaps(there)

    def divergences(self) -> Iterator[Diverges]:
        """Ways in which the body seems too large near the end."""
        whole = self.range
        distance = whole.index if self.is_infinite else whole.index - self.place
        for size in (number(Fraction(sign, 10**6)) for sign in (1, -1)):
            for start in map(self._towards, (2, 1000)):
                tests = {False: whole.body * distance * size, True: whole.body**2}
                for swinging in (False, True)[: 1 + whole.discrete]:
                    if (
                        self._beyond(start, whole=whole.discrete).sign(tests[swinging] - size**2)
                        > 0
                    ):
                        yield Diverges(whole.name, bool(self.side), start, size, swinging)
                        return


def convergence(goal: Goal) -> Iterator[Plan]:
    """Show that a series or integral converges, or that it does not."""
    whole = Range(goal, goal.claim.left)
    ends = [End(whole, side) for side in (0, 1)]
    powers = (p for p in subterms([whole.body]) if p.op == "^" and whole.moves(p.args[1]))
    strict = sum((apply("log", power.args[0]) for power in powers), whole.body)
    improper = [e for e in ends if e.is_infinite or not (whole.discrete or e.is_proper(strict))]
    if goal.claim.relation != ">":
        yield from (Plan(step) for end in improper for step in end.divergences())
        return
    term = whole.body - 1 if whole.binder.binding.kind == "prod" else whole.body
    least = {end: 1 if end.is_infinite else -1 for end in improper}
    fades = {end.side: end.fade(term, least[end]) for end in improper}
    if all(fades.values()):
        yield Plan(Converges(whole.name, (fades.get(0), fades.get(1))))
        rough = {end.side: end.rough_fade(term, least[end]) or fades[end.side] for end in improper}
        if rough != fades:
            yield Plan(Converges(whole.name, (rough.get(0), rough.get(1))))
