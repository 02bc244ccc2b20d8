"""Measuring the excess risk of the learner and of ERM, and how often each bound fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.decimals import float_above, float_below
from oipac_verify.errors import InputError
from oipac_verify.formats.arrays import IntArray, decode_array
from oipac_verify.formats.experiment import Design, ExperimentCertificate
from oipac_verify.formats.tables.selection import members
from oipac_verify.learner.pac.pipeline import train
from oipac_verify.runtime.display import report_module
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.runtime.pool import Failure, run_tasks
from oipac_verify.specification.distributions import FIXED_DIMENSIONS, Distribution, Draw
from oipac_verify.specification.trials import ASSUMPTIONS, Cell, cells_of, facts
from oipac_verify.verifier.experiment.figures import Figures
from oipac_verify.verifier.outcome import Check

__all__ = ["SimulationResult", "simulate"]

_TRIALS_PER_TASK = 20


@dataclass(frozen=True)
class SimulationResult:
    """`figures` has the excess risks and the constants; `coverage` has a check for each bound."""

    figures: Figures
    coverage: tuple[Check, ...]
    certificate: ExperimentCertificate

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
    cluster: str | None = None,
    resume: PathLike | None = None,
) -> SimulationResult:
    """Fit the learner and ERM `trials` times for each of `sizes` and `best_risks`.

    `family` is "hard", whose `vc_dimension` is 5 unless given, "thresholds" or "intervals". Trials
    run on the local cores or on the Dask `cluster`, with the same results, and finished ones are
    kept in the journal `resume`. Raises InputError for an impossible design.

    >>> found = simulate("thresholds", sizes=[30], best_risks=[0.1], trials=5)
    >>> found.figures.tallies["fitted"].failures
    0
    """
    d = FIXED_DIMENSIONS.get(family, 5) if vc_dimension is None else vc_dimension
    fields = {
        "family": family,
        "vc_dimension": count(d, "the VC dimension"),
        "rule": rule,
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
    return SimulationResult(figures, tuple(figures.coverage()), certificate)


def _run(task: tuple[Cell, range]) -> list[list[int]]:
    cell, trials = task
    return [cell.run(trial, _fit) for trial in trials]


def _fit(source: Distribution, rule: str, draw: Draw) -> tuple[NDArray[np.bool_], int]:
    model = train(source.inputs[draw.places], draw.labels, source.hypotheses, rule)
    return model.predict(source.inputs) > 0, model.validation_errors


def _rows(result: list[list[int]] | Failure) -> list[list[int]]:
    # Leaving out the trials that failed would bias every figure.
    if isinstance(result, Failure):
        kind = InputError if result.bad_input else RuntimeError
        raise kind(f"a trial failed: {result.reason}")
    return result
