"""The certificate of a simulation: its design, every trial's outcome, and the figures drawn."""

from typing import Annotated, Literal

from msgspec import Meta

from oipac_verify.errors import LimitError
from oipac_verify.formats.arrays import IntArray
from oipac_verify.formats.container import Certificate, Document, RationalText, Section
from oipac_verify.formats.run import Rule

__all__ = ["MAX_CELLS", "MAX_SIZE", "MAX_TRIALS", "Design", "ExperimentCertificate"]

MAX_CELLS = 400
MAX_SIZE = 10**6
MAX_TRIALS = 10**6


class Design(Section, frozen=True):
    """`trials` samples in each cell: each of `sizes` with each of `best_risks`."""

    family: str
    vc_dimension: int
    rule: Rule
    sizes: tuple[int, ...]
    best_risks: tuple[RationalText, ...]
    trials: int
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)]
    delta: RationalText
    bags: int | None = None
    fitted_bound: Literal["binomial", "additive"] = "binomial"
    """The form of the bound on the learner's own risk. Version 1 tested the additive one."""

    def __post_init__(self) -> None:
        if not self.cells or self.trials < 1 or min(self.sizes) < 6:
            raise ValueError("give at least one trial and one best risk, and sizes of at least 6")
        if (self.bags is None) == (self.rule == "bagging"):
            raise ValueError("give a number of bags for the rule 'bagging', and for no other")
        if max(self.sizes) > MAX_SIZE:
            raise LimitError(f"a size is past the limit of {MAX_SIZE:,} for a simulation")
        if self.cells > MAX_CELLS or self.cells * self.trials > MAX_TRIALS:
            raise LimitError(f"the limits are {MAX_CELLS} cells, and {MAX_TRIALS:,} trials in all")

    @property
    def cells(self) -> int:
        return len(self.sizes) * len(self.best_risks)

    @property
    def columns(self) -> tuple[str, ...]:
        """What a trial records. An excess risk is times its distribution's denominator."""
        names = ("learner_excess", "validation_errors", "erm_excess", "erm_errors")
        return (*names, "threshold") if self.bags else names


class ExperimentCertificate(Certificate, frozen=True):
    """`outcomes` has a row for each trial: by best risk, then by size, then in order.

    `constants` bounds the ratio of each statistic of the excess risk to the rate of (1), over all
    cells. `failures` counts the trials in which each bound was wrong.
    """

    kind = "experiment"
    version = 2

    design: Design
    constants: dict[str, RationalText]
    failures: dict[str, int]
    outcomes: IntArray

    @classmethod
    def migrate(cls, body: Document, version: int) -> Document:
        design = body.get("design")
        if not isinstance(design, dict):
            return body
        return body | {"design": design | {"fitted_bound": "additive"}}

    def __post_init__(self) -> None:
        shape = (self.design.cells * self.design.trials, len(self.design.columns))
        if self.outcomes.shape != shape:
            raise ValueError(f"outcomes has the shape {self.outcomes.shape}, not {shape}")
