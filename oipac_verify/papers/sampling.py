"""Trying a statement at many points at once, in floats. No verdict rests on what is found here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.kernel.terms import RELATIONS, Comparison, Statement, Term
from oipac_verify.specification.claims.vocabulary import literal

__all__ = ["Sample"]

Floats: TypeAlias = NDArray[np.float64]
Points: TypeAlias = dict[str, Floats]

_POINTS = 1000
_MAX_TERMS = 40
_NOISE = 1e-14
_LEAST_MISS = 1e-9
_LANDMARKS = np.array([-np.inf, -np.inf, np.inf, 0, 0, np.log10(2), -np.log10(2), np.log10(3)])
_NUMPY: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power},
    **{"neg": np.negative, "min": np.minimum, "max": np.maximum},
    **{
        name: getattr(np, name)
        for name in ["sqrt", "log", "exp", "abs", "floor", "ceil", "sin", "cos", "tan"]
    },
    **{
        name: getattr(np, name)
        for name in ["asin", "acos", "atan", "sinh", "cosh", "tanh", "atanh"]
    },
    **{"and": np.minimum, "or": np.maximum, "pi": lambda: np.pi, "e": lambda: np.e},
    **{str(relation): test for relation, test in RELATIONS.items()},
}


@cache
def _special() -> dict[str, Callable[..., Any]]:
    from scipy import special

    return {
        **{name: getattr(special, name) for name in ("gamma", "digamma", "erf", "erfc")},
        "factorial": lambda n: special.gamma(n + 1),
        "binomial": special.binom,
        "lambertw": lambda x: np.where(x >= -1 / np.e, special.lambertw(x).real, np.nan),
        "kl": lambda p, q: special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q),
    }


def _values(
    term: Term, points: Mapping[str, Floats], done: dict[Term, Floats], noise: float
) -> Floats:
    """The term at each point; NaN where it is undefined, or out of the reach of floats.

    With `noise`, each result is moved by about that share, which shows what rounding can do.
    """
    if term.op == "variable":
        return points[term.name]
    if term not in done:
        value: Any = np.nan
        args = [_values(arg, points, done, noise) for arg in term.args]
        if term.rational is not None and abs(term.rational) < 10**300:
            return np.asarray(float(term.rational))
        if term.op in ("sum", "prod") and "#0" not in points:
            low, high, *rest = np.broadcast_arrays(*map(np.atleast_1d, args))
            index = low + np.arange(_MAX_TERMS)[:, None]
            inner = {f"#{k}": column for k, column in enumerate((index, *rest))}
            parts = np.where(
                index <= high, _values(term.binding.template, inner, {}, noise), term.op == "prod"
            )
            value = np.where(high - low < _MAX_TERMS, getattr(np, term.op)(parts, axis=0), np.nan)
        elif term.leaf is None and (
            function := _NUMPY.get(term.op) or (term.args and _special().get(term.op))
        ):
            value = np.asarray(function(*args), dtype=float)
            if term.op in ("exp", "^"):
                value = np.where((abs(value) < 1e-290) & (args[0] != 0), np.nan, value)
        if noise and term.op not in ("floor", "ceil"):
            shift = noise * (len(done) * 0.618 % 1 + 0.5) * (-1) ** len(done)
            value = value + shift * (abs(value) + (term.op == "kl"))
        done[term] = np.where(np.isfinite(value), value, np.nan)
    return done[term]


class Sample:
    """Points that meet a statement's assumptions, drawn towards where its goal is closest to false.

    `miss` is the most by which the goal fails, as a share of its two sides: from 0 to 1.
    """

    def __init__(self, statement: Statement) -> None:
        self.statement, self._rng = statement, np.random.default_rng(0)
        self._bounds, self._order = _plan(statement)
        shape = (len(self._order), _POINTS if self._order else 1)
        scale = self._rng.choice([0.5, 1, 2, 6], (1, shape[1])) * self._rng.choice([0.3, 1], shape)
        seeds = np.where(
            self._rng.random(shape) < 0.15,
            self._rng.choice(_LANDMARKS, shape),
            self._rng.normal(0, scale),
        )
        self._seeds = np.stack([seeds, self._rng.choice([-1.0, 1.0], shape)])
        self._measure()
        self.refine(statement.goals[0], 3)

    @property
    def passes(self) -> bool:
        """Whether the goal has a value at some of the points, and seems to hold at them all."""
        return bool(np.isfinite(self._misses).any()) and not self.miss

    @property
    def is_pinched(self) -> bool:
        """Whether inequalities leave no room: one of them is an equation at all points met."""
        weak = (item.gap for item in self.statement.assumptions if item.sign == ">=")
        with np.errstate(all="ignore"):
            tight = (_values(gap, self._points, {}, 0) == 0 for gap in weak)
            return self._met.sum() > 2 and any((zero | ~self._met).all() for zero in tight)

    @property
    def miss(self) -> float:
        """0 if the goal seems to hold."""
        worst = float(self._misses.max())
        return worst if worst > _LEAST_MISS else 0.0

    def holds(self, goal: Comparison, share: float = 0.9) -> bool:
        """Whether another goal has a value at this share of the points, and seems to hold."""
        misses = _misses(goal, self._points, self._met)
        defined = np.isfinite(misses).sum() >= share * np.isfinite(self._misses).sum()
        return bool(defined and misses.max() <= _LEAST_MISS / 100)

    def refine(self, goal: Comparison, rounds: int) -> None:
        """Add points near those at which this goal is closest to false, or most false."""
        for turn in range(rounds if self._order else 0):
            best = np.argsort(-_misses(goal, self._points, self._met))[:20]
            moved = self._seeds[:, :, self._rng.choice(best, _POINTS // 2)]
            shape = moved[0].shape
            steps = self._rng.normal(
                0, 10 ** self._rng.uniform(-1 - turn / 2, 0.7, shape[1]), shape
            )
            moved[0] = np.clip(moved[0], -14, 14) + steps * (self._rng.random(shape) < 0.6)
            self._seeds = np.concatenate([self._seeds, moved], axis=2)
            self._measure()

    def _measure(self) -> None:
        self._points = {"": np.zeros(self._seeds.shape[2])}
        with np.errstate(all="ignore"):
            for name, size, sign in zip(self._order, *self._seeds, strict=True):
                self._points[name] = self._draw(name, size, sign)
        self._met = self._meets(self._points)
        self._misses = _misses(self.statement.goals[0], self._points, self._met)

    def _draw(self, name: str, exponent: Floats, sign: Floats) -> Floats:
        low, high = np.full_like(sign, -np.inf), np.full_like(sign, np.inf)
        for relation, other in self._bounds[name]:
            end = _values(other, self._points, {}, 0)
            low = np.maximum(low, end) if relation != "<" else low
            high = np.minimum(high, end) if relation != ">" else high
        whole = name in self.statement.integers
        low, high = (np.ceil(low), np.floor(high)) if whole else (low, high)
        size = 10 ** np.where(
            np.isinf(exponent) & (exponent < 0), exponent, np.clip(exponent, -14, 14)
        )
        inside = np.where(exponent == np.inf, high, low + (high - low) * (size / (1 + size)))
        one_sided = np.where(np.isinf(low), high - size, low + size)
        value = np.where(
            np.isinf(low) & np.isinf(high),
            sign * size,
            np.where(np.isinf(high - low), one_sided, inside),
        )
        return np.asarray(np.round(value) if whole else value, dtype=float)

    def _meets(self, points: Points) -> NDArray[np.bool_]:
        met, done = np.ones(len(points[""]), bool), dict[Term, Floats]()
        with np.errstate(all="ignore"):
            for item in self.statement.assumptions:
                left, right = (_values(side, points, done, 0) for side in item.sides)
                met &= RELATIONS[item.relation](left, right) & ~np.isnan(left + right)
        return met

    def witness(self) -> dict[str, Term]:
        """A point at which the goal fails clearly, with as few digits as keep it so."""
        goal = self.statement.goals[0]
        misses = self._misses
        enough = max(misses.max() / 10, _LEAST_MISS)
        plainness = np.abs(np.where(np.isinf(self._seeds[0]), 1, self._seeds[0])).sum(axis=0)
        chosen = np.argmin(np.where(misses >= enough, plainness, np.inf))
        point = {name: float(column[chosen]) for name, column in self._points.items()}
        pinned = {
            n: other for n in self._order for relation, other in self._bounds[n] if relation == "="
        }
        for name in [n for n in self._order[::-1] if n not in pinned] * 2:
            options = np.array([*_roundings(point[name]), point[name]])
            trial = {other: np.full(len(options), value) for other, value in point.items()} | {
                name: options
            }
            with np.errstate(all="ignore"):
                for other, value in pinned.items():
                    trial[other] = _values(value, trial, {}, 0) + trial[""]
            good = _misses(goal, trial, self._meets(trial)) >= enough / 10
            good &= (options % 1 == 0) | (name not in self.statement.integers)
            point[name] = float(options[np.argmax(good)]) if good.any() else point[name]
        exact: dict[str, Term] = {}
        for name in self._order:
            value = literal(Fraction(Decimal(repr(point[name]))))
            exact[name] = pinned[name].substitute(exact) if name in pinned else value
        return exact


def _roundings(value: float) -> Iterator[float]:
    yield from (1.0, 2.0, 0.5, 0.0, -1.0)
    for digits in range(8):
        unit = 10.0 ** (np.floor(np.log10(abs(value) or 1)) - digits)
        yield from (float(f"{end(value / unit) * unit:.{digits}e}") for end in (np.floor, np.ceil))


def _misses(goal: Comparison, points: Points, met: NDArray[np.bool_]) -> Floats:
    """By what share of its sides the goal fails at each point, less what rounding could cause."""
    with np.errstate(all="ignore"):
        done: dict[Term, Floats] = {}
        left, right, gap = (_values(term, points, done, 0) for term in (*goal.sides, goal.gap))
        error = 100 * abs(gap - _values(goal.gap, points, {}, _NOISE))
        wrong = {"==": abs(gap), "!=": np.where(gap == 0, 1.0, -abs(gap))}.get(goal.sign, -gap)
        # Where one side is 0 every share is 1, so the share is of the parts of the other.
        parts = sum(abs(_values(part, points, done, 0)) for part in _summands(goal.sides))
        share = (wrong - error) / np.maximum(parts if goal.sign != "!=" else 1, 1e-300)
        return np.where(met & np.isfinite(share + left + right), share, -np.inf)


def _summands(terms: Sequence[Term]) -> Iterator[Term]:
    for term in terms:
        yield from _summands(term.args) if term.op in ("+", "-") else [term]


def _plan(statement: Statement) -> tuple[dict[str, list[tuple[str, Term]]], list[str]]:
    """Each variable's bounds in terms of those drawn before it, and that order."""
    bounds: dict[str, list[tuple[str, Term]]] = {name: [] for name in statement.names}
    after: dict[str, set[str]] = {name: set() for name in statement.names}
    for item in sorted(statement.assumptions, key=lambda item: item.relation != "=="):
        sign = item.relation[0]
        turned = {"<": ">", ">": "<"}.get(sign, sign)
        for side, relation, other in (
            (item.left, sign, item.right),
            (item.right, turned, item.left),
        ):
            if side.op == "variable" and sign != "!":
                trial = after | {side.name: after[side.name] | other.variables}
                try:
                    TopologicalSorter(trial).prepare()
                except CycleError:
                    continue
                after = trial
                bounds[side.name].append((relation, other))
                break
    return bounds, list(TopologicalSorter({k: sorted(v) for k, v in after.items()}).static_order())
