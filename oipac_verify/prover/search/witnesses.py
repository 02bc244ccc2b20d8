"""The hunt for points: counterexamples, points at which a term is undefined, and examples."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count, product
from math import inf

import z3
from flint import arb

from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Point
from oipac_verify.kernel.sequent import FALSE, FaultyEvidenceError, Sequent
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.solver import solve
from oipac_verify.kernel.terms import ONE, ZERO, Statement, Term, apply, number, subterms
from oipac_verify.prover.search.charts import Chart, Coordinate, best_chart, switches
from oipac_verify.prover.search.clouds import meets, sign_of, simplest_between
from oipac_verify.prover.search.numerics import estimator
from oipac_verify.prover.search.roots import simplified
from oipac_verify.prover.search.shapes import is_algebraic, numeric_bounds, stalls_z3, summands_of
from oipac_verify.runtime.deadline import Deadline

__all__ = ["Hunt", "plain_point"]

_DIGITS = (0, 1, 2, 4, 6, 9, 13, 20, 30)
_REACHES = (14, 5, 30, 8, 60)
_NEAR, _FARTHEST = 5.0, 200.0
_BATCH = 60
_FEW_VARIABLES = 4

_Coordinates = list[Coordinate]
_Objective = Callable[[_Coordinates], arb]


def _landmarks(sequent: Sequent) -> list[Term]:
    """Terms that vanish where the goal may be tight or may jump."""
    gap = sequent.goal.gap
    marks = [gap, *switches([gap])]
    for name in sorted(gap.variables):
        with suppress(FaultyEvidenceError):
            marks.append(derivative(simplified(gap, None), name))
    for part in subterms([gap]):
        if part.op in ("floor", "ceil"):
            marks += [part.args[0] - step for step in (1, 2)]
    return marks


def _descend(
    objective: _Objective, start: _Coordinates, free: Sequence[int], budget: int
) -> _Coordinates:
    """Nelder and Mead's simplex method on the `free` spots, until the objective is negative."""

    def at(spots: Sequence[float]) -> tuple[arb, list[float], _Coordinates]:
        moved = list(start)
        for index, spot in zip(free, spots, strict=True):
            moved[index] = Coordinate(start[index].cell, max(-_FARTHEST, min(_FARTHEST, spot)))
        return objective(moved), list(spots), moved

    def toward(a: Sequence[float], b: Sequence[float], share: float) -> list[float]:
        return [p + share * (q - p) for p, q in zip(a, b, strict=True)]

    origin = [start[index].spot for index in free]
    simplex = [at([x + (i == k) for i, x in enumerate(origin)]) for k in range(-1, len(free))]
    for _ in range(budget):
        simplex.sort(key=lambda vertex: vertex[0])
        best, worst = simplex[0], simplex[-1]
        if best[0] < 0 or max(abs(a - b) for a, b in zip(best[1], worst[1], strict=True)) < 1e-9:
            break
        centre = [sum(c) / len(free) for c in zip(*(v[1] for v in simplex[:-1]), strict=True)]
        trial = at(toward(centre, worst[1], -1))
        if trial[0] < best[0]:
            trial = min(trial, at(toward(centre, worst[1], -2)), key=lambda vertex: vertex[0])
        elif not trial[0] < simplex[-2][0]:
            trial = at(toward(centre, worst[1], 0.5))
        if trial[0] < worst[0]:
            simplex[-1] = trial
        else:
            simplex[1:] = [at(toward(best[1], vertex[1], 0.5)) for vertex in simplex[1:]]
    return min(simplex, key=lambda vertex: vertex[0])[2]


def _moderated(objective: _Objective, found: _Coordinates) -> _Coordinates:
    """A violation with its far spots drawn in, so that the numbers of the witness are short."""
    for index, share in product(range(len(found)), (0.5, 0.5, 0.5, 0.75)):
        cell, spot = found[index]
        moved = [*found[:index], Coordinate(cell, spot * share), *found[index + 1 :]]
        if _NEAR < abs(spot) < inf and objective(moved) < 0:
            found = moved
    return found


def _model_value(value: z3.ExprRef, digits: int) -> Term:
    if z3.is_algebraic_value(value):
        value = value.approx(digits + 2)
    return number(Fraction(value.as_string()))


def plain_point(statement: Statement) -> Point:
    """For each variable a simple number within its numeric bounds, and 1 if that will do."""
    point, known = {}, list(numeric_bounds(statement.assumptions))
    for name in statement.names:
        bounds = {
            side: [b.value for b in known if b.variable.name == name and b.side == side]
            for side in (1, -1)
        }
        low = max(bounds[1], default=min([*bounds[-1], Fraction(2)]) - 2)
        high = min(bounds[-1], default=max(low, Fraction(0)) + 3)
        room = (high - low) / 4
        if low < 1 < high or room <= 0:
            point[name] = ONE if room > 0 else number(low)
        else:
            point[name] = number(simplest_between(low + room, high - room))
    return point


class Hunt:
    """Candidate points that violate a sequent, a round at a time. The kernel confirms them."""

    def __init__(self, sequent: Sequent, names: Sequence[str]) -> None:
        self._sequent, self._names, self._rng = sequent, names, random.Random(0)
        self._charts: list[Chart] = []
        self._rounds = count()
        gap = sequent.goal.gap
        sizes = [apply("abs", part) for part in summands_of(gap)] or [ONE]
        # A gap alone tends to zero wherever all its parts do. Measured against one part, it
        # is least where the constant in front of that part is closest to being wrong.
        scales = [sum(sizes[1:], sizes[0]), *(size for size in sizes if size.variables), ONE]
        self._measure = estimator([gap, *scales])
        self._scales = len(scales)
        #: How many points met the hypotheses, and the least gap over its parts' sizes, with where.
        self.samples = 0
        self.tightest: tuple[float, dict[str, arb]] = (inf, {})

    def _chart(self, turn: int) -> Chart:
        sequent = self._sequent
        if turn < 2:
            # The first chart leaves out the zeros of the gap itself, which can be slow to find.
            marks = _landmarks(sequent)[1 - turn :]
            chart = best_chart(sequent.hypotheses, self._names, self._rng, sequent.integers, marks)
            self._charts.append(chart)
            return chart
        if turn % 4 == 3 and len(self._names) > 1 and len(self._charts) < 6:
            order = self._rng.sample(self._names, len(self._names))
            self._charts.append(
                Chart(sequent.hypotheses, order, sequent.integers, _landmarks(sequent))
            )
            return self._charts[-1]
        return self._charts[turn % len(self._charts)]

    def _relative_gap(self, chart: Chart, coordinates: _Coordinates, scale: int) -> arb:
        """Negative at a violation, infinite off the chart, and otherwise the gap over a scale."""
        point = chart.point(coordinates)
        if point is None:
            return arb.pos_inf()
        gap, *scales = self._measure(point)
        sign = sign_of(gap)
        self.samples += sign is not None
        share = float(abs(gap) / scales[0]) if sign else 0.0
        is_seen = sign or (sign == 0 and all(x == 0 or 1e-6 < abs(x) < 1e6 for x in point.values()))
        if is_seen and max(share, 1e-12) < self.tightest[0]:
            self.tightest = (max(share, 1e-12), point)
        if sign is not None and not meets(self._sequent.goal, sign):
            return arb(-1)
        ratio = (abs(gap) / scales[scale]).mid()
        return ratio if sign and ratio > 0 else arb.pos_inf()

    def _written(self, chart: Chart, coordinates: _Coordinates) -> Iterator[Point]:
        """Exact points near the coordinates. Closed forms come last, unless equations need them."""
        later, is_pinned = [], any(item.sign == "==" for item in self._sequent.hypotheses)
        for digits in _DIGITS:
            edge = 3 + 2.5 * digits
            inside = [
                Coordinate(c, max(-edge, min(edge, s)) if abs(s) == inf else s)
                for c, s in coordinates
            ]
            for point in filter(None, (chart.exact(c, digits) for c in (coordinates, inside))):
                if is_pinned or all(value.rational is not None for value in point.values()):
                    yield point
                else:
                    later.append(point)
        yield from later

    def _by_solver(self, deadline: Deadline, rounds: int) -> Iterator[Point]:
        """Models of z3. Where exp or log occurs they are mere guesses."""
        sequent = self._sequent
        for integers in (False, True) if sequent.integers else (False,):
            encoding = Encoding(sequent, integers=integers, facts=True)
            model = solve(encoding.script, deadline, range(rounds)).model
            if model is None:
                return
            values = {symbol.name(): model[symbol] for symbol in model.decls()}
            found = {n: values[s] for n, s in encoding.symbols.items() if s in values}
            for digits in (4, 30):
                point = {name: _model_value(value, digits) for name, value in found.items()}
                yield {name: point.get(name, ZERO) for name in self._names}

    def round(self, deadline: Deadline) -> Iterator[Point]:
        """Sample, then descend from the best sample. Later rounds vary the chart and the scale."""
        turn, rng = next(self._rounds), self._rng
        if not self._names:
            yield {}
            return
        is_due = turn & (turn - 1) == 0 and not stalls_z3(self._sequent.goal)
        if is_due and (turn or all(map(is_algebraic, self._sequent.terms))):
            yield from self._by_solver(deadline, 1 + turn.bit_length())
        chart, scale = self._chart(turn), rng.randrange(self._scales) if turn > 1 else 0

        def objective(coordinates: _Coordinates) -> arb:
            deadline.remaining()
            return self._relative_gap(chart, coordinates, scale)

        draws = [chart.draw(rng, _REACHES[turn % len(_REACHES)]) for _ in range(_BATCH)]
        draws.sort(key=lambda draw: sum(abs(c.spot) for c in draw if abs(c.spot) < inf))
        scored = []
        for draw in draws:
            scored.append((objective(draw), draw))
            if scored[-1][0] < 0:
                yield from self._written(chart, _moderated(objective, draw))
                if sum(value < 0 for value, _ in scored) > 2:
                    return
        usable = [pair for pair in scored if 0 < pair[0] < arb.pos_inf()]
        if not usable or self._sequent.goal == FALSE:
            return
        for pool in (usable, usable[: 1 + len(usable) // 3], [rng.choice(usable)]):
            start = min(pool, key=lambda pair: pair[0])[1]
            free = [index for index, c in enumerate(start) if abs(c.spot) < inf]
            if len(free) > 1 and rng.random() < 0.4:
                free.remove(rng.choice(free))
            if free:
                # In many variables a descent is slow, so those of the first rounds are short.
                steps = 30 * len(free)
                steps = min(steps, 4 << turn) if len(self._names) > _FEW_VARIABLES else steps
                end = _descend(objective, start, free, steps)
                if objective(end) < 0:
                    yield from self._written(chart, _moderated(objective, end))
