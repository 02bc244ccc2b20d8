"""Replace each root in a homogeneous claim by a rational bound that is tight where the claim is.

Each summand with roots is written as a rational weight times y^e, for a y of degree zero that
varies little. Its bound then gains one tangent point after another, each at the sample where the
errors are largest beside the gap, until the errors are below the gap at every sample.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from math import gcd, lcm
from typing import TypeAlias

import numpy as np

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Cases, Positive, Summand
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, number, variable
from oipac_verify.prover.search.clouds import simplest_between
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.approximants import Approximant, approximant
from oipac_verify.prover.search.positivity.problems import Effort, Problem, problem_of
from oipac_verify.prover.search.positivity.radicals import by_roots
from oipac_verify.prover.search.positivity.samples import Floats, Samples
from oipac_verify.prover.search.shapes import product

__all__ = ["root_bounds"]

#: A product of polynomials and of numbers, by the exponent of each.
_Product: TypeAlias = Mapping[Term, Fraction]

_MAX_NODES = 6
_MAX_DEGREE = 64
_SHORTLIST = 8
_SLACK = Fraction(2, 25)
#: The shares of the gap that the errors may take, in one attempt after another.
_SHARES = (0.9, 0.3)


def _times(*parts: tuple[_Product, Fraction | int]) -> _Product:
    total: dict[Term, Fraction] = {}
    for part, power in parts:
        for factor, exponent in part.items():
            total[factor] = total.get(factor, 0) + exponent * power
    return {factor: exponent for factor, exponent in total.items() if exponent}


def _term(part: _Product) -> Term:
    whole = [(f, int(k)) if k.denominator == 1 else (f**k, 1) for f, k in part.items()]
    constant = product(pair for pair in whole if pair[0].rational is not None).rational
    return product((pair for pair in whole if pair[0].rational is None), constant or Fraction(1))


@dataclass(frozen=True)
class _Bound:
    """A summand as `sign` times `weight` times `base`^`exponent`, with its copies by symmetry."""

    samples: Samples
    sign: int
    copies: tuple[int, ...]
    weight: _Product
    base: _Product
    exponent: Fraction
    nodes: tuple[Fraction, ...] = ()

    @cached_property
    def degree(self) -> int:
        """What the bound adds to the degree of the claim."""
        each = sum(k * self.samples.degree(f) for f, k in self.base.items() if k > 0)
        return int(each) * len(self.nodes) * len(self.copies)

    @cached_property
    def approximant(self) -> Approximant:
        return approximant(self.exponent, self.nodes, is_upper=self.sign < 0)

    @cached_property
    def errors(self) -> Floats:
        """What each copy of the summand loses at each sample, as a share of the gap."""
        y, weight = (np.exp(self.samples.log(part)) for part in (self.base, self.weight))
        top, bottom = (np.polyval(np.array(p[::-1], float), y) for p in self.approximant[2:])
        lost = weight * abs(top / bottom - y ** float(self.exponent))
        shares = np.nan_to_num(lost[list(self.copies)] / self.samples.gap, nan=np.inf)
        return np.where(np.isfinite(self.samples.gap), shares, 0)

    def touching(self, log_base: float) -> _Bound:
        """The bound with one more tangent point, a simple one near where the base has this log."""
        root = Fraction(
            float(np.exp(np.clip(np.nan_to_num(log_base) / self.exponent.denominator, -9, 9)))
        )
        node = simplest_between(root * (1 - _SLACK), root * (1 + _SLACK))
        return replace(self, nodes=tuple(sorted((*self.nodes, node))))

    def refined(self, sample: int) -> _Bound:
        copy = self.copies[int(self.errors[:, sample].argmax())]
        log_base = self.samples.log(self.base)[copy, sample]
        # A tangent point far out would be of use to few samples, so it is drawn in.
        reach = [self.exponent.denominator * np.log(float(node)) for node in self.nodes]
        limit = 2.5 * self.exponent.denominator
        return self.touching(np.clip(log_base, min(reach) - limit, max(reach) + limit))


def _fit(bounds: list[_Bound], share: float) -> tuple[float, list[_Bound]]:
    """Refine the bounds until they lose at most this share of the gap; also say what they lose."""
    while True:
        losses = np.array([bound.errors.sum(axis=0) for bound in bounds])
        lost = 1 - (1 - losses.sum(axis=0)) / bounds[0].samples.caution
        sample = int(lost.argmax())
        worst, index = float(lost[sample]), int(losses[:, sample].argmax())
        if worst <= share or len(bounds[index].nodes) == _MAX_NODES:
            return worst, bounds
        bounds = [b.refined(sample) if i == index else b for i, b in enumerate(bounds)]


class _Summands:
    """The target divided by `scale`, a product of roots after which its degree is whole."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.samples = problem, Samples(problem)
        groups = by_roots(problem)
        usual = [Counter(column).most_common(1)[0] for column in zip(*groups, strict=True)]
        common = self._roots(tuple(k if 2 * n > len(groups) else 0 for k, n in usual))
        parts = [_times((self._roots(key), 1), (common, -1)) for key in groups]
        self.scale = _times((common, 1), (self._unit(parts), 1))
        #: Each summand's coefficient, and its product of roots.
        self.items = [
            (coefficient, _times((self._roots(key), 1), (self.scale, -1)))
            for key, coefficient in groups.items()
        ]
        values = [self.samples.of(c) * np.exp(self.samples.log(roots)) for c, roots in self.items]
        sizes = [self.samples.size(c) * np.exp(self.samples.log(roots)) for c, roots in self.items]
        against = -np.minimum(values, 0).sum(axis=0)
        self.samples.set_gap(np.sum(values, axis=0), np.sum(sizes, axis=0), against)
        self.values = values

    def _roots(self, key: tuple[int, ...]) -> _Product:
        found = {}
        for index, count in zip(self.problem.places, key, strict=True):
            if count:
                if self.problem.shape.atoms[index].op != "root":
                    raise UndecidedError("an absolute value has no rational bounds")
                atom = self.problem.shape.atom_term(index)
                found[atom.args[0]] = count * self.problem.shape.atoms[index].unit
        return found

    def _unit(self, parts: list[_Product]) -> _Product:
        """A root of the total that has the degree of a summand's roots, and their central value."""
        total, centre = self.samples.total, self.samples.centre
        if not all(parts):
            return {}
        roots = min(parts, key=lambda p: sum(self.samples.degree(f) for f in p if f is not total))
        degree = sum((k * self.samples.degree(f) for f, k in roots.items()), Fraction(0)) % 1
        values = [(f.substitute(centre).rational, k) for f, k in (*roots.items(), (total, -degree))]
        constants = (({number(value): k}, 1) for value, k in values if value not in (None, 0, 1))
        return _times(({total: degree}, 1), *constants)

    def _splits(self, whole: _Product) -> Iterator[_Product]:
        """Products of degree zero that differ from the summand by a rational factor."""
        samples, total = self.samples, self.samples.total
        roots = {f: k % 1 for f, k in whole.items() if k % 1}
        names = frozenset().union(*(factor.variables for factor in roots))
        pool = [f for f in whole if 0 < samples.degree(f) <= 4]
        pool += [*map(variable, sorted(names)), *samples.partial_totals]
        moves: list[_Product] = [{f: Fraction(k)} for f in dict.fromkeys(pool) for k in (1, -1)]
        for pair in ((whole, {}), *combinations_with_replacement([{}, *moves], 2)):
            part = _times((roots if pair[0] is not whole else {}, 1), (pair[0], 1), (pair[1], 1))
            degree = sum(k * samples.degree(f) for f, k in part.items())
            part = _times((part, 1), ({total: Fraction(1)}, -degree))
            divisors = [f for p in (part, _times((whole, 1), (part, -1))) for f in p if p[f] < 0]
            if degree % 1 == 0 and all(map(self.problem.seems_positive, divisors)):
                yield part

    def bound(self, index: int, copies: tuple[int, ...]) -> _Bound:
        """The way to bound a summand that needs the least degree."""
        samples, shape = self.samples, self.problem.shape
        coefficient, roots = self.items[index]
        constant, factors = shape.factorise(Quotient(self.problem.lifted(coefficient)))
        if any((samples.of_term(f.term) < 0).any() for f in factors):
            raise UndecidedError("a root has a coefficient that changes sign")
        rational = {f.term: Fraction(f.count) for f in factors}
        rational[number(abs(constant))] = Fraction(1)
        whole, sign = _times((rational, 1), (roots, 1)), 1 if constant > 0 else -1
        share = abs(self.values[index]) / samples.gap
        fixing = [
            i for i, row in enumerate(self.values[index]) if _same(row, self.values[index][0])
        ]
        anchor = (int(abs(self.values[index][:, samples.tightest]).argmax()), samples.tightest)
        rated: dict[object, tuple[float, int, _Bound]] = {}
        for part in self._splits(whole):
            logs = samples.log(part)
            if frozenset(part.items()) in rated or not all(_same(logs[i], logs[0]) for i in fixing):
                continue
            spread = np.cosh(np.clip(logs - logs[anchor], -40, 40))
            loss = np.log1p(share * (spread - 1 if sign < 0 else 1 - 1 / spread)).mean()
            order = lcm(*(k.denominator for k in part.values()))
            count = gcd(*(int(k * order) for k in part.values()))
            exponent = Fraction(count if count < order else 1, order)
            weight, base = _times((whole, 1), (part, -1)), _times((part, 1 / exponent))
            bound = _Bound(samples, sign, copies, weight, base, exponent, (Fraction(1),))
            rated[frozenset(part.items())] = ((0.05 + loss) * bound.degree, len(rated), bound)
        fits: list[tuple[float, int, float, int, _Bound]] = []
        for *_, bound in sorted(rated.values())[:_SHORTLIST]:
            first = replace(bound, nodes=self._exact_nodes(index, bound))
            if not first.nodes:
                first = first.touching(samples.log(bound.base)[anchor])
            worst, (fitted,) = _fit([first], _SHARES[0])
            fits.append((max(worst, _SHARES[0]), fitted.degree, worst, len(fits), fitted))
        if not fits:
            raise UndecidedError("a root cannot be brought to degree zero")
        return min(fits)[-1]

    def _exact_nodes(self, index: int, bound: _Bound) -> tuple[Fraction, ...]:
        """The rational roots of the base at those points where the claim has no slack."""
        roots = np.exp(self.samples.log(bound.base) / bound.exponent.denominator)
        found = {
            float(roots[copy, sample])
            for sample, size in self.samples.tight.items()
            for copy in bound.copies
            if abs(self.values[index][copy, sample]) > 1e-6 * size
        }
        simple = ((x, Fraction(x).limit_denominator(500)) for x in found if 1e-3 < x < 1e3)
        return tuple(sorted({node for x, node in simple if abs(node - x) < 1e-9})[:_MAX_NODES])

    def split(self) -> tuple[list[Term], list[_Bound]]:
        """The rational summands, and a bound for one summand of each orbit of the others."""
        rational, bounds, done = [], [], set[int]()
        for index, (coefficient, roots) in enumerate(self.items):
            if all(k.denominator == 1 for k in roots.values()):
                rational.append(
                    product([(self.problem.factored(coefficient), 1), (_term(roots), 1)])
                )
            elif index not in done:
                copies = {
                    other: copy
                    for copy, row in reversed(list(enumerate(self.values[index])))
                    for other, values in enumerate(self.values)
                    if _same(row, values[0])
                }
                done |= copies.keys()
                bounds.append(self.bound(index, tuple(sorted(copies.values()))))
        return rational, bounds

    def plan(self, rational: list[Term], bounds: list[_Bound]) -> Plan:
        """The target is the scale times the weaker claim's gap, plus what each bound loses."""
        goal, scale = self.problem.goal, _term(self.scale)
        scaled = () if scale is ONE else (goal.signed(scale),)
        sides: dict[int, list[Term]] = {1: list(rational), -1: []}
        summands, lemmas, signs = [], {}, []
        for bound in bounds:
            for change in (self.samples.group[copy] for copy in bound.copies):
                base, weight = (_term(p).substitute(change) for p in (bound.base, bound.weight))
                lemma = bound.approximant.lemma(base)
                claim = lemma.show.substitute(lemma.values)
                lemmas[claim] = Plan(lemma)
                sides[bound.sign].append(product([(weight, 1), (claim.right, 1)]))
                summands.append(Summand((*scaled, Comparison(weight, ">=", ZERO), claim)))
                signs += [factor.substitute(change) for factor in bound.base if factor.variables]
        large, small = (reduce(Term.__add__, sides[side] or [ZERO]) for side in (1, -1))
        summands.append(Summand((*scaled, Comparison(large, goal.claim.sign, small))))
        step = self.problem.step(summands, (Comparison(f, ">=", ZERO) for f in signs))
        named = Positive(step.facts, step.summands, step.multipliers, idea="root bounds")
        return Plan(named, keyed=lemmas)


def _same(a: Floats, b: Floats) -> bool:
    return bool(
        np.allclose(a[-20:], b[-20:], rtol=1e-7, atol=1e-9 * float(np.median(abs(a[-20:]))))
    )


def root_bounds(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Rational claims that imply the goal and hold at the samples, with ever closer bounds."""
    quietly = np.errstate(all="ignore")
    summands, tried = quietly(_Summands)(problem_of(goal)), None
    if not summands.problem.seems_positive(summands.samples.total):
        yield Plan(Cases(Comparison(summands.samples.total, ">", ZERO)))
        return
    rational, bounds = quietly(summands.split)()
    for share in _SHARES[: effort.level] if bounds else ():
        worst, bounds = quietly(_fit)(bounds, share)
        if worst < 1 and sum(bound.degree for bound in bounds) <= _MAX_DEGREE and bounds != tried:
            tried = bounds
            yield summands.plan(rational, bounds)
