"""The choices in a table's record that the auditor did not pin, and that could carry labels.

Whoever sees the labels can pick rows, columns or a split of the label's values that make noise look
learnable. So a bound must pay for each such choice, or wait for the auditor to own it.
"""

from collections.abc import Iterator

from oipac_verify.formats.tables import TableRecord
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_rows", "label_splits", "open_columns"]


def check_rows(record: TableRecord, options: Options) -> Iterator[Check]:
    """No bound can pay for a choice of rows."""
    if not record.whole and options.rows is None:
        detail = "rows were left out, perhaps for their labels: if you chose so, say it with --rows"
        yield Check("rows", Status.UNDECIDED, detail)


def open_columns(record: TableRecord, options: Options) -> int:
    """The number of columns that the features were picked from."""
    pinned = options.features is not None or options.ignore is not None
    return len(record.features) if pinned else len(record.columns) - 1


def label_splits(record: TableRecord, options: Options) -> int:
    """The number of ways to make two classes of the label's values, if it has more than two."""
    values = len(record.positive) + len(record.negative)
    return 1 if values <= 2 or options.positive is not None else (1 << values) - 2
