"""The certificate of a simulation: its design, every trial's outcome, and the figures drawn."""

from typing import Annotated, Literal

from msgspec import Meta

from oipac_verify.errors import LimitError
from oipac_verify.formats.arrays import IntArray
from oipac_verify.formats.container import Certificate, Section
from oipac_verify.runtime.numbers import RationalText

__all__ = ["MAX_CELLS", "MAX_SIZE", "MAX_TRIALS", "OUTCOMES", "Design", "ExperimentCertificate"]

MAX_CELLS = 400
MAX_SIZE = 10**6
MAX_TRIALS = 10**6

OUTCOMES = ("learner_excess", "validation_errors", "erm_excess", "erm_errors")
"""The columns of `outcomes`. An excess risk is times its distribution's denominator."""


class Design(Section, frozen=True):
    """`trials` samples in each cell: each of `sizes` with each of `best_risks`."""

    family: str
    vc_dimension: int
    rule: Literal["gibbs", "cube"]
    sizes: tuple[int, ...]
    best_risks: tuple[RationalText, ...]
    trials: int
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)]
    delta: RationalText

    def __post_init__(self) -> None:
        if not self.cells or self.trials < 1 or min(self.sizes) < 6:
            raise ValueError("give at least one trial and one best risk, and sizes of at least 6")
        if max(self.sizes) > MAX_SIZE:
            raise LimitError(f"a size is past the limit of {MAX_SIZE:,} for a simulation")
        if self.cells > MAX_CELLS or self.cells * self.trials > MAX_TRIALS:
            raise LimitError(f"the limits are {MAX_CELLS} cells, and {MAX_TRIALS:,} trials in all")

    @property
    def cells(self) -> int:
        return len(self.sizes) * len(self.best_risks)


class ExperimentCertificate(Certificate, frozen=True):
    """`outcomes` has a row for each trial: by best risk, then by size, then in order.

    `constants` bounds the ratio of each statistic of the excess risk to the rate of (1), over all
    cells. `failures` counts the trials in which each bound was wrong.
    """

    kind = "experiment"

    design: Design
    constants: dict[str, RationalText]
    failures: dict[str, int]
    outcomes: IntArray

    def __post_init__(self) -> None:
        shape = (self.design.cells * self.design.trials, len(OUTCOMES))
        if self.outcomes.shape != shape:
            raise ValueError(f"outcomes has the shape {self.outcomes.shape}, not {shape}")
