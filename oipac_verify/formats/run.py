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
from oipac_verify.formats.forest import KINDS, Forest
from oipac_verify.formats.tables import TableRecord
from oipac_verify.formats.tables.record import listed

__all__ = [
    "RULES",
    "Labels",
    "Levels",
    "Points",
    "Rule",
    "RunCertificate",
    "Scores",
    "block_size",
    "check_seed",
    "count_scores",
    "takes_text",
]

Points: TypeAlias = NDArray[Any]
"""A row for each point: float64 features, or the ±1 predictions of a finite class."""

Labels: TypeAlias = NDArray[np.int8]
Scores: TypeAlias = NDArray[np.int64]
"""Mean votes, times a run's denominator."""

Levels: TypeAlias = tuple[tuple[str, ...] | None, ...]
"""For each feature, the names of its categories, or None if it holds numbers."""

Rule: TypeAlias = Literal["bagging", "cube", "gibbs"]

RULES = {
    "bagging": "bagging (the mean vote of voters fitted to random parts of the training rows)",
    "cube": "cube (the paper's rule, on the canonical least-bound orientation)",
    "gibbs": "gibbs (polynomial time; not the paper's rule, but it meets (13) in a checked range)",
}

_BULK = ("points", "predictions", "labels", "scores", "tally", "levels", "voters", "parameters")
_FEATURES_SHOWN = 40


class RunCertificate(Certificate, frozen=True, kw_only=True):
    """One run of the learner. A bagged run stores its voters; any other, its shuffled rows.

    Version 1 had only runs that store rows, shuffled by their place in the table. Such a run needs
    no migration: it is one whose table's record is not `canonical`.
    """

    kind = "run"
    version = 2

    hypotheses: Annotated[str, Meta(min_length=1)]
    rule: Rule
    seed: int
    table: TableRecord
    points: FloatArray | None = None
    predictions: IntArray | None = None
    labels: IntArray | None = None
    denominator: Annotated[int, Meta(ge=1, le=2**62)]
    scores: IntArray | None = None
    threshold: int | None
    validation_errors: Annotated[int, Meta(ge=0)]
    tally: IntArray | None = None
    levels: Levels | None = None
    voters: Forest | None = None
    parameters: FloatArray | None = None

    @property
    def n(self) -> int:
        """The number of rows."""
        return _count(self.table.rows)

    @property
    def k(self) -> int:
        """The number of validation rows."""
        return block_size(self.n)

    @property
    def bags(self) -> int | None:
        """The number of bags, M; None under another rule."""
        return self.denominator if self.rule == "bagging" else None

    @property
    def inputs(self) -> Points:
        """The stored points, or a finite class's predictions."""
        return np.asarray(self.predictions, np.int8) if self.points is None else self.points

    @property
    def signs(self) -> Labels:
        """The stored labels, whatever integer type they were stored in."""
        return np.asarray(self.labels, np.int8)

    @property
    def score_counts(self) -> tuple[Scores, NDArray[np.int64]]:
        """The stated scores in order, and for each the validation rows labelled −1 and +1."""
        if self.tally is None:
            labels = self.signs[2 * self.k - 1 :][: self.k]
            return count_scores(np.asarray(self.scores, np.int64), labels)
        return np.arange(-self.denominator, self.denominator + 1, 2), self.tally.astype(np.int64)

    def describe(self) -> dict[str, object]:
        """Every choice that was made before the learner ran."""
        table, k = self.table, self.k
        signs = f"+1 is {listed(table.positive)}; -1 is {listed(table.negative)}"
        unused = [name for name in table.identifiers if name not in table.features]
        return {
            "class": self.hypotheses,
            "rule": RULES[self.rule],
            **({"bags": self.bags} if self.bags else {}),
            "label": f"{table.label} ({signs})",
            "features": listed(table.features, _FEATURES_SHOWN),
            **({"left_out": f"{listed(unused)}, which only identify rows"} if unused else {}),
            "rows": f"{table.rows} of {table.total_rows}",
            "seed": self.seed,
            "split": f"{2 * k - 1} rows train, {k} validate" if k else "none, as n < 6",
        }

    def __repr__(self) -> str:
        return f"<RunCertificate {self.hypotheses}, {self.rule}: {self.n} rows>"

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if is_builtin(self.hypotheses) and resolve(self.hypotheses).name != self.hypotheses:
            raise ValueError(f"the class must be spelled {resolve(self.hypotheses).name!r}")
        if self.table.label is None:
            raise ValueError("a run needs a label column")
        if self.bags and not self.table.canonical:
            raise ValueError("a bagged run needs a canonical record of its table")
        shapes = self._shapes()
        for field in _BULK:
            found = getattr(self, field)
            if field in shapes and found is None:
                raise ValueError(f"a run of this class and rule needs the field {field}")
            if field not in shapes and found is not None:
                raise ValueError(f"a run of this class and rule has no field {field}")
            if field in shapes and (shape := _shape(found)) != shapes[field]:
                raise ValueError(
                    f"{field} has the shape {shape}, but the run needs {shapes[field]}"
                )
        self._check_values()

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        """The bulk fields that this run must have, and it may have no others."""
        n, features = self.n, len(self.table.features)
        if not self.bags:
            name = "predictions" if reads_predictions(self.hypotheses) else "points"
            return {name: (n, features), "labels": (n,), "scores": (self.k,)}
        shapes: dict[str, tuple[int, ...]] = {"tally": (self.bags + 1, 2)}
        if takes_text(self.hypotheses, self.rule):
            shapes["levels"] = (features,)
        if self.k and is_builtin(self.hypotheses):
            shapes["voters"] = (self.bags,)
        elif self.k:
            shapes["parameters"] = (self.bags, *np.asarray(self.parameters).shape[-1:])
        return shapes

    def _check_values(self) -> None:
        for field, array in (("labels", self.labels), ("predictions", self.predictions)):
            if array is not None and not ((array == 1) | (array == -1)).all():
                raise ValueError(f"{field} must hold only 1 and -1")
        scores = np.zeros(1) if self.scores is None else self.scores
        extremes = (scores.min(initial=0), scores.max(initial=0), self.threshold or 0)
        if any(abs(int(value)) > self.denominator for value in extremes):
            raise ValueError("the scores and the threshold must lie within ± the denominator")
        if self.tally is not None:
            counts = self.tally.ravel().tolist()
            if min(counts) < 0 or sum(counts) != self.k:
                raise ValueError("the tally must count each validation row once")
        if self.voters and self.voters.tests.max() >= len(KINDS) * len(self.table.features):
            raise ValueError("a voter tests a feature that the run does not have")


def count_scores(
    scores: Scores, labels: Labels, bags: int | None = None
) -> tuple[Scores, NDArray[np.int64]]:
    """The scores that occur, or every sum of so many votes; and their counts by label."""
    values = np.unique(scores) if bags is None else np.arange(-bags, bags + 1, 2)
    places = 2 * values.searchsorted(scores) + (labels > 0)
    return values, np.bincount(places, minlength=2 * len(values)).reshape(-1, 2)


def takes_text(hypotheses: str, rule: str) -> bool:
    """Whether the features may hold categories and missing values."""
    return rule == "bagging" and hypotheses in ("stumps", "trees")


def _shape(field: Any) -> tuple[int, ...]:
    return field.shape if isinstance(field, np.ndarray) else (len(field),)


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
