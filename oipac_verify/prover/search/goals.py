"""What tactics work on, and what they produce."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, count, islice
from typing import TypeAlias

from oipac_verify.kernel.evidence import Cases, Proof, Rewrite
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.terms import BINDERS, ZERO, Binding, Comparison, Term, subterms, variable
from oipac_verify.prover.search.charts import best_chart
from oipac_verify.prover.search.clouds import Cloud
from oipac_verify.prover.search.level_sets import on_level_set
from oipac_verify.prover.search.roots import roots
from oipac_verify.prover.search.shapes import Factor, Shape, shape_of

__all__ = ["Goal", "Plan", "Tactic", "cloud_of", "split_by_sign"]

_POINTS = 110


@dataclass(frozen=True)
class Plan:
    """A step, with plans for its last premises; the search takes on the rest, and each None.

    `cost` is charged to the search's budget. A `final` plan loses nothing, so if it fails
    there is no use in trying another.
    """

    step: Proof
    then: tuple[Plan | None, ...] = ()
    cost: float = 0
    final: bool = False
    keyed: Mapping[Comparison, Plan] = field(default_factory=dict)

    def plans_for(self, premises: Sequence[Sequent]) -> list[Plan | None]:
        """The plan for each premise, found in `then` by its place or in `keyed` by its goal."""
        placed = [None] * (len(premises) - len(self.then)) + list(self.then)
        return [p or self.keyed.get(s.goal) for p, s in zip(placed, premises, strict=True)]


@lru_cache(maxsize=500)
def cloud_of(
    hypotheses: tuple[Comparison, ...], names: tuple[str, ...], integers: frozenset[str]
) -> Cloud:
    """Points that seem to meet the hypotheses; the same ones on every run."""
    # What a step has shown of a sum holds throughout, and estimates of it would slow each draw.
    if facts := [item for item in hypotheses if any(p.op in BINDERS for p in subterms(item.sides))]:
        wider = cloud_of(tuple(item for item in hypotheses if item not in facts), names, integers)
        if not any(map(wider.violations, facts)):
            return wider
    rng = random.Random(0)
    chart = best_chart(hypotheses, names, rng, integers)
    draws = (chart.draw(rng) for _ in range(5 * _POINTS if names else 1))
    points = map(chart.point, chain(islice(chart.edges(rng), _POINTS // 4), draws))
    found = list(islice((point for point in points if point is not None), _POINTS))
    equations = [item for item in hypotheses if item.sign == "==" and not item.connective]
    if integers or not equations or len({str(point) for point in found}) > _POINTS // 3:
        return Cloud(found)
    # The chart cannot solve some equation. It may be an identity, or have to be solved by numbers.
    hardest = max(equations, key=lambda item: item.gap.size)
    wider = cloud_of(tuple(item for item in hypotheses if item != hardest), names, integers)
    if wider.supports(hardest):
        return wider
    return Cloud([*found, *on_level_set(wider, hardest.gap, hypotheses)])


def split_by_sign(cloud: Cloud, term: Term, cost: float) -> Plan:
    """Cases after which `term` is positive, negative or zero throughout."""
    seen = set(cloud.signs(term))
    if {1, -1} <= seen:
        zero = Plan(Cases(Comparison(term, "<", ZERO)))
        return Plan(Cases(Comparison(term, ">", ZERO)), (None, zero), cost)
    return Plan(Cases(Comparison(term, "<" if -1 in seen else ">", ZERO)), cost=cost)


class Goal:
    """A sequent, with what sampling and algebra say about it."""

    def __init__(self, sequent: Sequent) -> None:
        self.sequent, self.claim, self.gap = sequent, sequent.goal, sequent.goal.gap
        self.hypotheses = sequent.hypotheses
        self.names = tuple(sorted(sequent.names))
        self.integers = sequent.integers.intersection(self.names)

    @cached_property
    def cloud(self) -> Cloud:
        """Points of the hypotheses, with integer variables relaxed to reals if they can be."""
        leaves = (term.leaf for term in self.sequent.terms)
        has_sum = any(isinstance(leaf, Binding) and leaf.kind != "integral" for leaf in leaves)
        return cloud_of(self.hypotheses, self.names, self.integers if has_sum else frozenset())

    @cached_property
    def holds_for_reals(self) -> bool:
        """Whether no point of the cloud violates the claim."""
        return not self.cloud.violations(self.claim)

    @cached_property
    def is_plausible(self) -> bool:
        """Whether sampling finds no violation."""
        if self.holds_for_reals or not self.integers:
            return self.holds_for_reals
        return not cloud_of(self.hypotheses, self.names, self.integers).violations(self.claim)

    @property
    def shape(self) -> Shape:
        """The normal form of the gap."""
        return shape_of(self.gap, self.cloud)

    @cached_property
    def core(self) -> Factor | None:
        """The hardest of the factors that decide the sign of the gap."""
        odd = [f for f in self.shape.factored[1] if f.count > 0 and f.count % 2]
        return max(odd, key=self.shape.hardness, default=None)

    def signed(self, term: Term) -> Comparison:
        """The claim's kind of comparison, between `term` and zero."""
        return Comparison(term, self.claim.sign, ZERO)

    def rewriting(
        self, value: Quotient, to: Comparison, then: Plan | None, cost: float = 0
    ) -> Plan:
        """Pass to `to`, whose gap has the normal form `value`, and go on with `then`."""
        factor = self.shape.term(self.shape.value / value)
        return Plan(Rewrite(to, factor, self.shape.guessed), (then,), cost)

    def fresh(self, stems: Iterable[str] = "tuvw") -> Iterator[str]:
        """Names that the sequent does not use."""
        names = (f"{stem}{index or ''}" for index in count() for stem in stems)
        return (name for name in names if name not in self.names)

    def bounds(self, name: str, side: int) -> list[Term]:
        """Terms that hypotheses put below (`side` 1) or above (-1) a variable, tightest first."""
        found = dict.fromkeys(
            root for item in self.hypotheses for root in roots(item.gap, name, self.cloud)
        )
        x, cloud = variable(name), self.cloud
        valid = [b for b in found if cloud.is_defined(b) and cloud.sign(x - b) == side]
        return sorted(
            valid, key=lambda b: sum(cloud.sign(o - b) == side for o in valid if o is not b)
        )


Tactic: TypeAlias = Callable[[Goal], Iterable[Plan]]
