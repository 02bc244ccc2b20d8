"""What one trial of a simulation is, whichever implementation of the learner runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oipac_verify.bounds.arguments import probability, proportion
from oipac_verify.bounds.decimals import exact_text
from oipac_verify.classes import HypothesisClass, resolve
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.experiment import Design
from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.specification.arrangement import Draws
from oipac_verify.specification.distributions import Distribution, distribution
from oipac_verify.specification.runs import check_run
from oipac_verify.specification.split import blocks

__all__ = ["ASSUMPTIONS", "Cell", "Learner", "cells_of", "facts"]

MAX_SAMPLE_CELLS = 2**27
"""Rows times columns of one trial's sample; the hard family has 2^d columns."""

ASSUMPTIONS = (
    "SHAKE-256 stands in for independent random draws, and the seed was chosen before any trial",
    "the constants are observed on these trials: they bound no other distribution, and no other n",
)


class Learner(NamedTuple):
    """The two steps of the learner, in the maker's code or in the verifier's.

    `scores` fits the training rows, and scores every point of the cell's support. `threshold` takes
    the validation scores and labels, and returns the best threshold and its errors.
    """

    scores: Callable[["Cell", HypothesisClass, Points, Labels, Draws], Scores]
    threshold: Callable[[Scores, Labels, int | None], tuple[int | None, int]]


@dataclass(frozen=True)
class Cell:
    """One sample size and one best risk. Its trials do not depend on the other cells."""

    family: str
    d: int
    rule: str
    seed: int
    n: int
    best_risk: Fraction
    bags: int | None = None

    @property
    def source(self) -> Distribution:
        return distribution(self.family, self.d, self.n, self.best_risk)

    def run(self, trial: int, learner: Learner) -> list[int]:
        """A row of a certificate's outcomes. ERM sees all n points, and takes the first best."""
        source = self.source
        draw = source.draw(self.n, f"oipac trial {self.seed} {self.n} {self.best_risk} {trial}")
        training, validation = blocks(self.n)
        rows = source.inputs[draw.places[training]], draw.labels[training]
        scores = learner.scores(self, resolve(source.hypotheses), *rows, Draws(draw.key))
        held_out = scores[draw.places[validation]], draw.labels[validation]
        threshold, validation_errors = learner.threshold(*held_out, self.bags)
        positive = np.zeros(len(scores), bool) if threshold is None else scores >= threshold
        plus, minus = (
            np.bincount(draw.places[draw.labels == label], minlength=len(source.inputs))
            for label in (1, -1)
        )
        errors = plus.sum() + np.einsum("fp,p->f", source.patterns, minus - plus)
        erm_excess = source.excess(source.patterns[errors.argmin()], draw)
        row = [source.excess(positive, draw), validation_errors, erm_excess, int(errors.min())]
        # No sum of votes reaches bags + 2, so that stands for −1 everywhere.
        return [*row, self.bags + 2 if threshold is None else threshold] if self.bags else row


def cells_of(design: Design) -> list[Cell]:
    """The cells in the order of the outcomes. Raises InputError if the design is impossible."""
    probability(design.delta, "delta")
    risks = [proportion(risk, "the best risk") for risk in design.best_risks]
    n = max(design.sizes)
    for risk in risks:
        source = distribution(design.family, design.vc_dimension, n, risk)
    features = source.inputs.shape[1]
    if n * features > MAX_SAMPLE_CELLS:
        raise LimitError(
            f"a size is past the limit of {MAX_SAMPLE_CELLS // features:,} at this VC dimension"
        )
    check_run(resolve(source.hypotheses), design.rule, n, features, design.bags)
    cells = [
        Cell(design.family, design.vc_dimension, design.rule, design.seed, n, risk, design.bags)
        for risk in risks
        for n in design.sizes
    ]
    if len(set(cells)) < len(cells):
        raise InputError("a size or a best risk is given twice")
    return cells


def facts(design: Design) -> dict[str, Any]:
    """The design, as a report shows it."""
    return {
        "family": design.family,
        "vc_dimension": design.vc_dimension,
        "rule": design.rule,
        **({"bags": design.bags} if design.bags else {}),
        **({"fitted_bound": "additive"} if design.fitted_bound == "additive" else {}),
        "sizes": list(design.sizes),
        "best_risks": [exact_text(Fraction(risk)) for risk in design.best_risks],
        "trials": design.trials,
        "seed": design.seed,
        "delta": exact_text(Fraction(design.delta)),
    }
