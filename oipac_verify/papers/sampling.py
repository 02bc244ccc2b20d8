"""Trying a statement at many points at once. What is found here only steers the search.

A point is made from seeds: for each variable, a sign and the exponent of its distance from one of
its bounds. Constants are mostly tight in a limit, so many of those exponents are extreme.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.kernel.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Comparison,
    Statement,
    Term,
    number,
    variable,
)
from oipac_verify.papers.floats import Floats, Values
from oipac_verify.specification.claims.vocabulary import literal

__all__ = ["Sample", "summands"]

_Points: TypeAlias = dict[str, Floats]
"""A column for each variable, and one of zeros under the empty name."""

_POINTS = 3000
_MOVED = 600
_SPREADS = (0.5, 1, 2, 6, 20, 60)
_MAX_EXPONENT = 120
# An infinite exponent puts a variable on its bound.
_LANDMARKS = np.array([-np.inf, -np.inf, np.inf, 0, 0, np.log10(2), -np.log10(2), np.log10(3)])
_NOISE = 1e-14
_LEAST_MISS = 1e-9
_CLEAR_MISS = 1e-2


class _Bound(NamedTuple):
    """An assumption solved for a variable. `end` is a lower bound where `slope` is positive."""

    end: Term
    slope: Term
    is_exact: bool


class Sample:
    """Points that meet a statement's assumptions, and how its goal fares at them."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self._rng = statement, np.random.default_rng(0)
        self._bounds = _bounds(statement)
        self._exact = {name: b.end for name, own in self._bounds.items() for b in own if b.is_exact}
        shape = (len(self._bounds), _POINTS if self._bounds else 1)
        spread = self._rng.choice(_SPREADS, shape[1]) * self._rng.choice([0.3, 1], shape)
        exponents = np.where(
            self._rng.random(shape) < self._rng.choice([0.15, 0.15, 0.5], shape[1]),
            self._rng.choice(_LANDMARKS, shape),
            self._rng.normal(0, spread).clip(-_MAX_EXPONENT, _MAX_EXPONENT),
        )
        signs = self._rng.choice([-1.0, 1.0], shape)
        self._seeds, self._points = self._drawn(np.stack([exponents, signs]))
        self._own = self._misses(statement.goals[0], self._points)
        if self.miss < _CLEAR_MISS:
            self.refine(statement.goals[0], 3)

    @property
    def miss(self) -> float:
        """The most by which the goal fails, as a share of its terms; 0 if it seems to hold."""
        worst = float(self._own.max(initial=0))
        return worst if worst > _LEAST_MISS else 0.0

    @property
    def passes(self) -> bool:
        """Whether the goal has a value at some of the points, and seems to hold at them all."""
        return bool(np.isfinite(self._own).any()) and not self.miss

    def is_tight(self, item: Comparison) -> bool:
        """Whether the two sides of a comparison are equal at all the points."""
        return len(self._own) > 2 and bool((Values(self._points)(item.gap) == 0).all())

    def holds(self, goal: Comparison, share: float = 0.9) -> bool:
        """Whether another goal has a value at this share of the points, and seems to hold."""
        misses = self._misses(goal, self._points)
        defined = np.isfinite(misses).sum() >= share * np.isfinite(self._own).sum()
        return bool(defined and misses.max() <= _LEAST_MISS / 100)

    def refine(self, goal: Comparison, rounds: int) -> None:
        """Add points near those at which this goal is closest to false, or most false."""
        own = self.statement.goals[0]
        for turn in range(rounds if self._seeds.size else 0):
            misses = self._own if goal == own else self._misses(goal, self._points)
            seeds = self._seeds[:, :, self._rng.choice(np.argsort(-misses)[:40], _MOVED)]
            shape = seeds[0].shape
            steps = self._rng.normal(0, 10 ** self._rng.uniform(-1 - turn / 2, 1, _MOVED), shape)
            moved = np.nan_to_num(seeds[0], posinf=14, neginf=-14) + steps
            seeds[0] = np.where(self._rng.random(shape) < 0.5, moved, seeds[0])
            seeds, points = self._drawn(seeds)
            self._seeds = np.concatenate([self._seeds, seeds], axis=2)
            self._points = {n: np.concatenate([self._points[n], points[n]]) for n in points}
            self._own = np.concatenate([self._own, self._misses(own, points)])

    def witness(self) -> dict[str, Term]:
        """A point at which the goal fails clearly, with as few digits as keep it so."""
        enough = max(min(self.miss / 10, _CLEAR_MISS), _LEAST_MISS)
        oddness = np.abs(np.nan_to_num(self._seeds[0], posinf=1, neginf=1)).sum(axis=0)
        chosen = np.argmin(np.where(self._own >= enough, oddness, np.inf))
        point = {name: float(column[chosen]) for name, column in self._points.items()}
        for name in [n for n in reversed(self._bounds) if n not in self._exact] * 2:
            options = np.array([*_roundings(point[name]), point[name]])
            trial = {other: np.full(len(options), value) for other, value in point.items()}
            trial[name] = options
            for other, end in self._exact.items():
                trial[other] = Values(trial)(end) + trial[""]
            good = self._meets(trial) & (self._misses(self.statement.goals[0], trial) > enough / 10)
            point[name] = float(options[np.argmax(good)]) if good.any() else point[name]
        found: dict[str, Term] = {}
        for name in self._bounds:
            if name in self._exact:
                value = self._exact[name].substitute(found)
                found[name] = value if value.rational is None else literal(value.rational)
            else:
                found[name] = _written(point[name])
        return found

    def _drawn(self, seeds: Floats) -> tuple[Floats, _Points]:
        """Those seeds that give points which meet the assumptions, and those points."""
        points = {"": np.zeros(seeds.shape[2])}
        values = Values(points)
        with np.errstate(all="ignore"):
            for name, exponent, sign in zip(self._bounds, *seeds, strict=True):
                points[name] = self._placed(name, exponent, sign, values)
        met = self._meets(points)
        return seeds[:, :, met], {name: column[met] for name, column in points.items()}

    def _placed(self, name: str, exponent: Floats, sign: Floats, values: Values) -> Floats:
        """The values of a variable, given the `values` of those drawn before it."""
        low, high = np.full_like(sign, -np.inf), np.full_like(sign, np.inf)
        for bound in self._bounds[name]:
            end, slope = values(bound.end), values(bound.slope)
            low = np.where(bound.is_exact | (slope > 0), np.maximum(low, end), low)
            high = np.where(bound.is_exact | (slope < 0), np.minimum(high, end), high)
        whole = name in self.statement.integers
        low, high = (np.ceil(low), np.floor(high)) if whole else (low, high)
        size = 10 ** np.minimum(exponent, _MAX_EXPONENT)
        value = np.select(
            [np.isinf(low) & np.isinf(high), np.isinf(low), np.isinf(high), size < 1],
            [sign * size, high - size, low + size, low + (high - low) * (size / (1 + size))],
            high - (high - low) / (1 + 10**exponent),
        )
        return np.asarray(np.round(value) if whole else value, dtype=float)

    def _meets(self, points: _Points) -> NDArray[np.bool_]:
        met, values = np.ones(len(points[""]), bool), Values(points)
        for name, column in points.items():
            met &= column == (np.round(column) if name in self.statement.integers else column)
        for item in self.statement.assumptions:
            left, right = map(values, item.sides)
            if item.relation == "==":
                met &= np.isclose(left, right, rtol=_NOISE, atol=0)
            else:
                met &= RELATIONS[item.relation](left, right) & ~np.isnan(left) & ~np.isnan(right)
        return met

    def _misses(self, goal: Comparison, points: _Points) -> Floats:
        """By what share of its terms the goal fails at each point, less what rounding can cause."""
        # Rounding may have put a variable just past a bound that was computed.
        rounded = {
            name: points[name] * (1 + _NOISE)
            for name, own in self._bounds.items()
            if any(bound.end.args for bound in own)
        }
        values, noisy = Values(points), Values(points | rounded, _NOISE)
        with np.errstate(all="ignore"):
            gap = values(goal.gap)
            wrong = {"==": abs(gap), "!=": np.where(gap == 0, 1.0, -abs(gap))}.get(goal.sign, -gap)
            size = sum(abs(values(part)) for side in goal.sides for _, part in summands(side))
            share = wrong - 100 * abs(gap - noisy(goal.gap)) + points[""]
            share /= np.maximum(size if goal.sign != "!=" else 1, 1e-300)
        return np.where(np.isfinite(share), share, -np.inf)


def summands(term: Term, sign: int = 1) -> Iterator[tuple[int, Term]]:
    """The parts of which a term is the sum, each with its sign."""
    if term.op in ("+", "-"):
        yield from summands(term.args[0], sign)
        yield from summands(term.args[1], sign if term.op == "+" else -sign)
    else:
        yield sign, term


def _roundings(value: float) -> Iterator[float]:
    """Plain numbers, and then the value to more and more digits."""
    yield from (1.0, 2.0, 0.5, 0.0, -1.0)
    yield from (float(f"1e{sign}{power}") for power in (1, 2, 3, 6, 12, 24) for sign in "+-")
    for digits in range(8):
        unit = 10.0 ** (np.floor(np.log10(abs(value) or 1)) - digits)
        yield from (float(f"{end(value / unit) * unit:.{digits}e}") for end in (np.floor, np.ceil))


def _written(value: float) -> Term:
    """The shortest decimal for a float, with a power of ten if it would be long without one."""
    exact = Decimal(repr(value))
    power = exact.adjusted()
    if abs(power) < 9:
        return literal(Fraction(exact))
    digits, scale = literal(Fraction(exact.scaleb(-power))), number(10) ** power
    return scale if digits is ONE else digits * scale


def _bounds(statement: Statement) -> dict[str, list[_Bound]]:
    """The variables in the order of their drawing, each with bounds in terms of earlier ones.

    Every assumption bounds at most one variable. One that bounds none is met only by chance.
    """
    bounds: dict[str, list[_Bound]] = {name: [] for name in statement.names}
    after: dict[str, list[str]] = {name: [] for name in statement.names}
    usable = [item for item in statement.assumptions if item.relation != "!="]
    for item in sorted(usable, key=lambda item: (item.relation != "==", item.gap.size)):
        for name, bound in _solutions(item, usable):
            trial = after | {name: [*after[name], *sorted(item.variables - {name})]}
            try:
                TopologicalSorter(trial).prepare()
            except CycleError:
                continue
            after = trial
            bounds[name].append(bound)
            break
    return {name: bounds[name] for name in TopologicalSorter(after).static_order()}


def _solutions(item: Comparison, others: Sequence[Comparison]) -> Iterator[tuple[str, _Bound]]:
    """The comparison solved for each variable in which it is linear, the handiest first."""
    facing = {item.left: item.right, item.right: item.left}

    def awkwardness(name: str) -> tuple[bool, bool, int, str]:
        uses = sum(name in other.variables for other in others)
        return variable(name) is not item.left, variable(name) is not item.right, uses, name

    for name in sorted(item.variables, key=awkwardness):
        if slope := _slope(item.gap, name):
            end = facing.get(variable(name))
            if end is None or name in end.variables:
                end = -item.gap.substitute({name: ZERO}) / slope
            yield name, _Bound(end, slope, item.relation == "==")


def _slope(term: Term, name: str) -> Term | None:
    """The coefficient of a variable, if the term is linear in it."""
    if name not in term.variables or not term.args:
        return ONE if name in term.variables else ZERO
    fixed = [name not in arg.variables for arg in term.args]
    if term.op in ("+", "-", "neg"):
        parts = [_slope(arg, name) for arg in term.args]
    elif (term.op == "*" and any(fixed)) or (term.op == "/" and fixed[1]):
        parts = [_slope(arg, name) if name in arg.variables else arg for arg in term.args]
    else:
        return None
    return None if None in parts else term.with_args(filter(None, parts))
