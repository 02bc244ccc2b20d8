"""The noisy threshold on which the course runs its learners."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.auditing.simulation import simulate
from oipac_verify.formats.run import RunCertificate
from oipac_verify.learner.pac.runs import predict
from oipac_verify.report.blocks import Block, Box, Table
from oipac_verify.report.findings import statement
from oipac_verify.report.kinds.run import threshold_plot
from oipac_verify.report.wording import about
from oipac_verify.teaching.shelf import Shelf
from oipac_verify.verifier.dispatch import verify

__all__ = ["DOMAIN", "NOISE", "ROWS", "Sample", "draw", "outcome", "trials"]

ROWS, DOMAIN, NOISE = 3000, 1000, Fraction(1, 10)
_BOUNDARY, _TRIALS = 400, 10

Sample = tuple[NDArray[Any], NDArray[Any]]


def draw(seed: int) -> Sample:
    """Points below `DOMAIN`, labeled by a threshold, and each flipped with chance `NOISE`."""
    random = np.random.default_rng(seed)
    points = random.integers(DOMAIN, size=(ROWS, 1)).astype(float)
    flipped = random.integers(NOISE.denominator, size=ROWS) < NOISE.numerator
    return points, np.where((points[:, 0] >= _BOUNDARY) ^ flipped, 1, -1)


def outcome(run: RunCertificate, sample: Sample) -> Iterator[Block]:
    """A run's threshold and true risk, and the bound that the verifier gives it."""
    domain = np.arange(DOMAIN, dtype=float)
    wrong = int(((predict(run, domain[:, None]).labels == 1) != (domain >= _BOUNDARY)).sum())
    risk = NOISE + (1 - 2 * NOISE) * Fraction(wrong, DOMAIN)
    yield threshold_plot(run)
    yield (
        f"We made this distribution, so we know the classifier's true risk: {about(risk)}, where"
        f" the best possible is L* = {about(NOISE)}. The program that checks the run sees only the"
        " sample:"
    )
    yield from statement(verify(run, data=sample), "risk", "This classifier's own risk")


def trials(shelf: Shelf, name: str, rule: str, bags: int | None = None) -> Box:
    """The mean excess of many runs, as a certificate of this name."""
    found = simulate(
        "thresholds",
        sizes=(30, 100, 300),
        best_risks=[NOISE],
        trials=_TRIALS,
        seed=shelf.seed,
        rule=rule,
        bags=bags,
    )
    rows = [
        (cell.n, about(cell.excess["learner_mean"], 2), about(cell.rate, 2))
        for cell in found.figures.cells
    ]
    title = f"One run may be lucky: {_TRIALS} at each size" + f", with {bags} bags" * bool(bags)
    table = Table(("Draws n", "Mean excess", "Optimal rate"), rows)
    return shelf.add(name, found.certificate, title, table)
