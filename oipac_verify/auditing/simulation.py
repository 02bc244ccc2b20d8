"""Measuring the excess risk of the learner and of ERM, and how often each bound fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any

import msgspec

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.decimals import float_above, float_below
from oipac_verify.classes import HypothesisClass
from oipac_verify.errors import InputError
from oipac_verify.formats.arrays import IntArray, decode_array
from oipac_verify.formats.experiment import Design, ExperimentCertificate
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.formats.tables.selection import members
from oipac_verify.learner.pac.pipeline import best_threshold, fit_scorer
from oipac_verify.results import Result, check_destination
from oipac_verify.runtime.display import report_module
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.runtime.pool import Failure, run_tasks
from oipac_verify.specification.arrangement import Draws
from oipac_verify.specification.distributions import FIXED_DIMENSIONS
from oipac_verify.specification.experiment_figures import Coverage, Figures
from oipac_verify.specification.runs import BAGS
from oipac_verify.specification.trials import ASSUMPTIONS, Cell, Learner, cells_of, facts

__all__ = ["SimulationResult", "simulate"]

_TRIALS_PER_TASK = 20


@dataclass(frozen=True, repr=False)
class SimulationResult(Result[ExperimentCertificate]):
    """`figures` has the excess risks and the constants, and `coverage` how each bound fared.

    It is true unless a bound failed significantly more often than δ.
    """

    view = "experiment"

    figures: Figures
    coverage: tuple[Coverage, ...]
    certificate: ExperimentCertificate

    @property
    def exit_code(self) -> int:
        return int(any(bound.status == "refuted" for bound in self.coverage))

    def plot(self, path: PathLike) -> None:
        """Draw mean and tail against the rate, as a .png, .svg or .pdf file."""
        report_module("figures.experiment_plot").save_plot(self, path)

    def to_json(self) -> dict[str, Any]:
        """What ``oipac simulate --json`` prints."""
        cells = [
            {"n": cell.n, "best_risk": float(cell.best_risk), "rate": float_below(cell.rate)}
            | {name: float_above(value) for name, value in cell.excess.items()}
            | {"failures": {name: tally.failures for name, tally in cell.tallies.items()}}
            for cell in self.figures.cells
        ]
        return {
            "design": facts(self.certificate.design),
            "constants": {name: float_above(c) for name, c in self.figures.constants.items()},
            "cells": cells,
            "bounds": {
                check.name.removeprefix("coverage."): {"status": check.status, **check.values}
                for check in self.coverage
            },
            "assumptions": ASSUMPTIONS,
        }


def simulate(
    family: str = "hard",
    *,
    vc_dimension: int | None = None,
    sizes: Sequence[Rational] | Rational = (100, 300, 1000, 3000),
    best_risks: Sequence[Rational] | Rational = (0, "0.05", "0.2"),
    trials: int = 100,
    delta: Rational = "0.05",
    seed: int = 0,
    rule: str = "gibbs",
    bags: int | None = None,
    cluster: str | None = None,
    resume: PathLike | None = None,
    output: PathLike | None = None,
) -> SimulationResult:
    """Fit the learner and ERM `trials` times for each of `sizes` and `best_risks`.

    Parameters
    ----------
    family, vc_dimension
        "hard", whose VC dimension is 5 unless given, "thresholds" or "intervals".
    sizes, best_risks, trials
        The values of n and of L*, and the number of samples for each pair.
    delta
        The chance with which each bound may fail.
    seed
        The same seed gives the same results anywhere.
    rule, bags
        The learner's rule: "gibbs", "cube", or "bagging" with 128 bags unless given.
    cluster, resume
        A Dask scheduler to run the trials on, and a journal that keeps the finished ones.
    output
        A .json or .npz file for the certificate.

    Returns
    -------
    SimulationResult

    Raises
    ------
    InputError
        For an impossible design; LimitError past a limit.

    Examples
    --------
    >>> found = simulate("thresholds", sizes=[30], best_risks=[0.1], trials=5)
    >>> found.figures.tallies["fitted"].failures
    0
    """
    check_destination(output, resume)
    if bags is None and rule == "bagging":
        bags = BAGS
    d = FIXED_DIMENSIONS.get(family, 5) if vc_dimension is None else vc_dimension
    fields = {
        "family": family,
        "vc_dimension": count(d, "the VC dimension"),
        "rule": rule,
        "bags": None if bags is None else count(bags, "bags"),
        "sizes": [count(n, "a size") for n in members(sizes)],
        "best_risks": [str(proportion(risk, "a best risk")) for risk in members(best_risks)],
        "trials": count(trials, "trials"),
        "seed": int(seed) if isinstance(seed, Integral) else seed,
        "delta": str(probability(delta, "delta")),
    }
    try:
        design = msgspec.convert(fields, Design)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error
    cells, numbers = cells_of(design), range(design.trials)
    tasks = [
        (c, numbers[i : i + _TRIALS_PER_TASK]) for c in cells for i in numbers[::_TRIALS_PER_TASK]
    ]
    results = run_tasks(_run, tasks, description="Simulating", cluster=cluster, resume=resume)
    outcomes = decode_array(IntArray, list(chain.from_iterable(map(_rows, results))))
    figures = Figures.of(design, outcomes)
    certificate = ExperimentCertificate(
        design,
        constants={name: str(value) for name, value in figures.constants.items()},
        failures={name: tally.failures for name, tally in figures.tallies.items()},
        outcomes=outcomes,
    )
    return SimulationResult(figures, tuple(figures.coverage()), certificate).saved_to(output)


def _run(task: tuple[Cell, range]) -> list[list[int]]:
    cell, trials = task
    return [cell.run(trial, Learner(_scores, best_threshold)) for trial in trials]


def _scores(
    cell: Cell, hypotheses: HypothesisClass, points: Points, labels: Labels, draws: Draws
) -> Scores:
    scorer = fit_scorer(points, labels, hypotheses, cell.rule, cell.bags, draws)
    return scorer.scores(cell.source.inputs)


def _rows(result: list[list[int]] | Failure) -> list[list[int]]:
    # Leaving out the trials that failed would bias every figure.
    if isinstance(result, Failure):
        kind = InputError if result.bad_input else RuntimeError
        raise kind(f"a trial failed: {result.reason}")
    return result
