"""The figures of a simulation: excess risks against the rate of (1), and failures of each bound."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from flint import arb
from numpy.typing import NDArray

from oipac_verify.bounds.bagging import bagging_excess
from oipac_verify.bounds.binomial import tail_at_most
from oipac_verify.bounds.decimals import exact_text, least_decimal, round_up
from oipac_verify.bounds.enclosures import ball, upper
from oipac_verify.bounds.risk import additive_risk_bound, hoeffding_bound, threshold_charge
from oipac_verify.bounds.sizes import FINITE_LAWS
from oipac_verify.classes import resolve
from oipac_verify.formats.experiment import Design
from oipac_verify.formats.run import block_size
from oipac_verify.specification import gibbs
from oipac_verify.specification.guarantees import GUARANTEES, guarantee
from oipac_verify.specification.trials import Cell, cells_of
from oipac_verify.specification.voters import width_of

__all__ = ["CellFigures", "Coverage", "Figures", "Tally"]

STATISTICS = ("learner_mean", "learner_tail", "erm_mean", "erm_tail")

_CONTROL = "selection_naive"
"""Not valid after a selection. It is tried to show what a failing bound looks like."""

_SIGNIFICANCE = Fraction(1, 1000)
"""The chance that a simulation rejects any valid bound."""


@dataclass(frozen=True)
class Tally:
    """How a bound fared: in how many trials it was wrong, and in how many it said nothing."""

    trials: int = 0
    failures: int = 0
    vacuous: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.trials + other.trials, self.failures + other.failures, self.vacuous + other.vacuous
        )


class Coverage(NamedTuple):
    """How one bound fared, with the fields of a check. `status` is "holds", "refuted" or "note"."""

    name: str
    status: str
    detail: str
    vacuous: bool
    values: Mapping[str, int]


@dataclass(frozen=True)
class CellFigures:
    """`rate` is √(L*u/n) + u/n for u = d + ln(1/δ), rounded down. A tail is a 1 − δ quantile."""

    n: int
    best_risk: Fraction
    rate: Fraction
    excess: Mapping[str, Fraction]
    tallies: Mapping[str, Tally]


@dataclass(frozen=True)
class Figures:
    """Everything that a simulation reports, from its outcomes alone."""

    delta: Fraction
    cells: tuple[CellFigures, ...]

    @classmethod
    def of(cls, design: Design, outcomes: NDArray[Any]) -> "Figures":
        delta, blocks = Fraction(design.delta), outcomes.reshape(design.cells, design.trials, -1)
        pairs = zip(cells_of(design), blocks.tolist(), strict=True)
        return cls(delta, tuple(_cell_figures(design, cell, rows) for cell, rows in pairs))

    @property
    def constants(self) -> dict[str, Fraction]:
        """The largest ratio of each statistic to the rate, rounded up."""
        return {s: round_up(max(c.excess[s] / c.rate for c in self.cells)) for s in STATISTICS}

    @property
    def tallies(self) -> dict[str, Tally]:
        """Each bound's tally over all cells."""
        totals: dict[str, Tally] = {}
        for cell in self.cells:
            for name, tally in cell.tallies.items():
                totals[name] = totals.get(name, Tally()) + tally
        return totals

    def coverage(self) -> Iterator[Coverage]:
        """Whether each bound failed significantly more often than δ, in a cell or in all."""
        totals = self.tallies
        level = _SIGNIFICANCE / (len(totals) * (len(self.cells) + 1))
        for name, total in totals.items():
            tallies = [cell.tallies[name] for cell in self.cells if name in cell.tallies]
            rejected = any(
                tail_at_most(t.trials - t.failures, t.trials, 1 - self.delta, level)
                for t in (total, *tallies)
            )
            worst = max(tally.failures for tally in tallies)
            relation = "more often than" if rejected else "consistent with"
            detail = (
                f"wrong in {total.failures:,} of {total.trials:,} trials, at most {worst:,} of "
                f"{tallies[0].trials:,} in a cell: {relation} δ = {exact_text(self.delta)}"
            )
            status = "refuted" if rejected else "holds"
            if name == _CONTROL:
                status, detail = "note", f"{detail} (a control, not claimed to be valid)"
            vacuous = total.vacuous == total.trials
            yield Coverage(f"coverage.{name}", status, detail, vacuous, vars(total))


def _cell_figures(design: Design, cell: Cell, rows: Sequence[Sequence[int]]) -> CellFigures:
    delta = Fraction(design.delta)

    def negated_rate() -> arb:
        share = (cell.d + ball(1 / delta).log()) / cell.n
        return -((ball(cell.best_risk) * share).sqrt() + share)

    excess, unit = {}, Fraction(1, cell.source.denominator)
    for name, column in (("learner", 0), ("erm", 2)):
        values = sorted(row[column] for row in rows)
        excess[f"{name}_mean"] = unit * sum(values) / len(values)
        excess[f"{name}_tail"] = unit * values[math.ceil((1 - delta) * len(values)) - 1]
    tallies: dict[str, Tally] = {}
    fixed = dict(_learner_bounds(cell, delta)), dict(_erm_bounds(cell, delta))
    for row, repeats in Counter(map(tuple, rows)).items():
        for name, wrong, vacuous in _fates(design, cell, row, *fixed):
            tally = Tally(repeats, repeats * wrong, repeats * vacuous)
            tallies[name] = tallies.get(name, Tally()) + tally
    return CellFigures(cell.n, cell.best_risk, -upper(negated_rate), excess, tallies)


def _fates(
    design: Design,
    cell: Cell,
    row: Sequence[int],
    learner_bounds: Mapping[str, Fraction],
    erm_bounds: Mapping[str, Fraction],
) -> Iterator[tuple[str, bool, bool]]:
    """Each bound's name, and whether in this trial it was wrong, and whether it was vacuous."""
    source, n, errors, delta = cell.source, cell.n, row[3], Fraction(design.delta)
    learner, erm = (cell.best_risk + Fraction(row[i], source.denominator) for i in (0, 2))
    # ERM is a model selection whose candidates are the class. A risk has reached the binomial
    # bound exactly when its tail is within the level, which is quicker to test than to invert.
    level = delta / len(source.patterns)
    yield "selection", bool(tail_at_most(errors, n, erm, level)), errors == n
    yield _CONTROL, bool(tail_at_most(errors, n, erm, delta)), errors == n
    yield "fitted", *_fitted_fate(design, block_size(n), row, learner)
    for name, risk, bound in (
        ("selection_hoeffding", erm, hoeffding_bound(errors, n, level)),
        *((name, erm, cell.best_risk + excess) for name, excess in erm_bounds.items()),
        *((name, learner, cell.best_risk + excess) for name, excess in learner_bounds.items()),
    ):
        yield name, risk > bound, bound >= 1


def _fitted_fate(design: Design, k: int, row: Sequence[int], risk: Fraction) -> tuple[bool, bool]:
    """Whether the bound on the learner's own risk was wrong, and whether it was vacuous."""
    errors, delta = row[1], Fraction(design.delta)
    if design.fitted_bound == "additive":
        bound = additive_risk_bound(errors, k, delta)
        return risk > bound, bound >= 1
    share, slack = threshold_charge(k, design.bags, row[-1])
    wrong, useful = (
        level > slack and bool(tail_at_most(errors, k, level - slack, delta * share))
        for level in (risk, Fraction(1))
    )
    return wrong, not useful


def _erm_bounds(cell: Cell, delta: Fraction) -> Iterator[tuple[str, Fraction]]:
    for name, law in FINITE_LAWS.items():
        if name == "agnostic" or cell.best_risk == 0:
            yield name, least_decimal(partial(law, len(cell.source.patterns), cell.n, delta=delta))


def _learner_bounds(cell: Cell, delta: Fraction) -> Iterator[tuple[str, Fraction]]:
    source, m = cell.source, 2 * block_size(cell.n)
    if cell.bags:
        width = width_of(resolve(source.hypotheses), source.inputs.shape[1]) or 0
        yield "bagging", bagging_excess(width, cell.bags, cell.n, delta, cell.best_risk)
        return
    for bound in map(guarantee, GUARANTEES):
        d = Fraction(cell.d)
        if bound.name == "gibbs":
            if cell.rule != "gibbs":
                continue
            size = gibbs.list_size(resolve(source.hypotheses), source.inputs.shape[1], m)
            d = gibbs.effective_complexity(size, m)
        yield bound.name, bound.excess(d, cell.n, min(delta, bound.largest_delta), cell.best_risk)
