"""The run certificate, which is also the stored model. docs/run.md says what each field claims."""

from numbers import Integral
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from oipac_verify.classes import is_builtin, reads_predictions, resolve
from oipac_verify.errors import InputError
from oipac_verify.formats.arrays import FloatArray, IntArray
from oipac_verify.formats.container import Certificate
from oipac_verify.formats.tables import TableRecord

__all__ = [
    "RULES",
    "Labels",
    "Levels",
    "Points",
    "RunCertificate",
    "Scores",
    "block_size",
    "check_seed",
]

Points: TypeAlias = NDArray[Any]
"""A row for each point: float64 features, or the ±1 predictions of a finite class."""

Labels: TypeAlias = NDArray[np.int8]
Scores: TypeAlias = NDArray[np.int64]
"""Values of (14), times a run's denominator."""

Levels: TypeAlias = tuple[tuple[str, ...] | None, ...]
"""For each feature, the names of its categories, or None if it holds numbers."""

RULES = {
    "cube": "cube (the paper's rule, on the canonical least-bound orientation)",
    "gibbs": "gibbs (polynomial time; not the paper's rule, but it meets (13) in a checked range)",
}


class RunCertificate(Certificate, frozen=True, kw_only=True):
    """One run of the learner of Theorem 1. The rows are stored in their shuffled order."""

    kind = "run"

    hypotheses: Annotated[str, Meta(min_length=1)]
    rule: Literal["cube", "gibbs"]
    seed: int
    table: TableRecord
    points: FloatArray | None = None
    predictions: IntArray | None = None
    labels: IntArray
    denominator: Annotated[int, Meta(ge=1, le=2**62)]
    scores: IntArray
    threshold: int | None
    validation_errors: Annotated[int, Meta(ge=0)]

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.labels)

    @property
    def k(self) -> int:
        """The number of validation rows."""
        return block_size(self.n)

    @property
    def inputs(self) -> Points:
        """The points, or a finite class's predictions."""
        return np.asarray(self.predictions, np.int8) if self.points is None else self.points

    @property
    def signs(self) -> Labels:
        """The labels, whatever integer type they were stored in."""
        return np.asarray(self.labels, np.int8)

    def __repr__(self) -> str:
        return f"<RunCertificate {self.hypotheses}, {self.rule}: {self.n} rows>"

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if is_builtin(self.hypotheses) and resolve(self.hypotheses).name != self.hypotheses:
            raise ValueError(f"the class must be spelled {resolve(self.hypotheses).name!r}")
        if self.table.label is None:
            raise ValueError("a run needs a label column")
        finite = reads_predictions(self.hypotheses)
        name = "predictions" if finite else "points"
        if (self.points is None, self.predictions is None) != (finite, not finite):
            raise ValueError(f"a run of this class stores its rows as {name}, and only so")
        n = _count(self.table.rows)
        shapes = {name: (n, len(self.table.features)), "labels": (n,), "scores": (block_size(n),)}
        for field, shape in shapes.items():
            if (found := getattr(self, field).shape) != shape:
                raise ValueError(f"{field} has the shape {found}, but the table needs {shape}")
        for field, array in (("labels", self.labels), ("predictions", self.predictions)):
            if array is not None and not ((array == 1) | (array == -1)).all():
                raise ValueError(f"{field} must hold only 1 and -1")
        extremes = (self.scores.min(initial=0), self.scores.max(initial=0), self.threshold or 0)
        if any(abs(int(value)) > self.denominator for value in extremes):
            raise ValueError("the scores and the threshold must lie within ± the denominator")


def _count(ranges: str) -> int:
    spans = (span.split("-") for span in ranges.split(","))
    return sum(int(span[-1]) - int(span[0]) + 1 for span in spans)


def block_size(n: int) -> int:
    """The paper's k: ⌊n/3⌋, or 0 where n < 6 and the classifier is −1 everywhere."""
    return n // 3 if n >= 6 else 0


def check_seed(seed: object) -> int:
    """A seed is an integer of at most 64 bits."""
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) < 2**64:
        raise InputError(f"the seed is {seed!r:.40}; give a whole number from 0 to 2^64 - 1")
    return int(seed)
