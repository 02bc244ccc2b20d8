"""What an audit asks of a table, in values and in words."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.selection import Metric
from oipac_verify.formats.tables import TableRecord
from oipac_verify.formats.tables.record import listed
from oipac_verify.formats.tables.selection import find_columns, members
from oipac_verify.formats.tables.table import Table
from oipac_verify.specification.audit.metrics import requirement_text

__all__ = ["DEFAULT_DELTA", "MAX_GROUPS", "Question", "column_names", "pair_of"]

DEFAULT_DELTA = "0.05"
MAX_GROUPS = 1000


@dataclass(frozen=True)
class Question:
    """The `metrics` to bound, the targets `required` of them, and two candidates to `compare`.

    The record says which columns hold candidates, scores and groups. `tried` counts all the
    candidates, or all the columns of scores. Raises InputError if the parts do not fit together.
    """

    record: TableRecord
    rows: int
    metrics: tuple[Metric, ...]
    required: dict[Metric, Fraction]
    compare: tuple[str, str] | None
    tried: int

    def __post_init__(self) -> None:
        record, metrics = self.record, set(self.metrics)
        if not 0 < len(metrics) == len(self.metrics) or not self.required.keys() <= metrics:
            raise InputError("the metrics must be listed once each, with all that are required")
        if (record.scores or metrics != {"accuracy"}) and not (record.positive or record.negative):
            raise InputError(
                f"the labels have {len(record.classes):,} classes, {listed(record.classes)}; "
                "say which is the positive one with --positive"
            )
        if bool(record.by) != bool(record.groups) or len(record.groups) == 1:
            raise InputError("--by needs a column with at least two groups")
        if len(record.groups) > MAX_GROUPS:
            raise LimitError(f"the groups of --by are past the limit of {MAX_GROUPS:,}")
        if self.compare and len({*self.compare} & {*record.features}) < 2:
            raise InputError("--compare takes two different columns of predictions")
        if self.compare and "precision" in metrics:
            raise InputError(
                "two candidates' precisions are about different rows, so they cannot be paired; "
                "use --compare for accuracy, recall or fpr"
            )
        if not (record.classes or self.plain):
            raise InputError("a table's record that lists no classes can only bound accuracy")

    @property
    def plain(self) -> bool:
        """Whether it asks only for the accuracy of the best candidate, on all the rows."""
        further = self.record.scores or self.record.by or self.compare
        return self.metrics == ("accuracy",) and not further

    @property
    def merged(self) -> bool:
        """Whether accuracy tells only the positive classes from the others, among more than two.

        When recall, precision or fpr is asked as well, the positive classes only say what that
        metric is about, and accuracy counts every class. A threshold always gives two answers.
        """
        record = self.record
        two_sided = "accuracy" in self.metrics if record.scores else self.metrics == ("accuracy",)
        return two_sided and len(record.positive) + len(record.negative) > 2

    @property
    def left_out(self) -> list[str]:
        """The columns that have no part in it, but for those that only name the rows."""
        record = self.record
        used = {*record.features, *record.identifiers, record.label, record.scores, record.by}
        return [name for name in record.columns if name not in used]

    def metric_text(self, metric: Metric) -> str:
        """A metric's name, with the classes that give it its meaning."""
        positive = listed(self.record.positive, 4)
        if metric != "accuracy":
            return f"{metric} for {positive}"
        return (
            f"accuracy with classes MERGED into {positive} and the rest" if self.merged else metric
        )

    def describe(self) -> str:
        """Every choice that the question makes, on one line."""
        parts = [", ".join(map(self.metric_text, self.metrics))]
        if self.record.by:
            parts.append(f"by {self.record.by!r}, in {len(self.record.groups):,} groups")
        if self.compare:
            parts.append("{!r} compared with {!r}".format(*self.compare))
        if self.record.scores:
            parts.append(f"at a threshold on {self.record.scores!r}")
        if self.required:
            targets = (requirement_text(*item) for item in self.required.items())
            parts.append(f"required: {', '.join(targets)}")
        return "; ".join(parts)

    def assumptions(self) -> tuple[str, ...]:
        """What the bounds rest on, in words."""
        record, noun = self.record, "score" if self.record.scores else "candidate"
        sentences = [
            "the rows are independent draws from the distribution that new data will come from, "
            f"and {record.label!r} holds the true labels",
            f"the question, δ and every {noun} were fixed before these rows were seen: no {noun} "
            "was trained or tuned on them, or proposed after another's result",
            f"no more than {self.tried:,} {noun}{'s were' if self.tried > 1 else ' was'} tried",
        ]
        if others := len(self.left_out):
            were = "columns of the table were" if others > 1 else "column of the table was"
            sentences[-1] += f"; {others:,} other {were} left out"
        if self.merged:
            sentences.append("the classes are merged: confusing two of one sign is no error")
        if not record.whole:
            sentences.append("the rows were chosen without looking at them")
        return tuple(sentences)


def pair_of(compare: object) -> list[Any]:
    """The two columns that a user asks to compare, or none."""
    pair = compare.split(",") if isinstance(compare, str) else members(compare)
    if compare is not None and len(pair) != 2:
        raise InputError("--compare takes two columns of predictions, such as A,B")
    return pair


def column_names(record: TableRecord, columns: object) -> list[str]:
    """The names of the columns that a user gives by name or position, in the order given."""
    table = Table("the table", record.columns)
    return [table.names[j] for column in members(columns) for j in find_columns(table, column)]
