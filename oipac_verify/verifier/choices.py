"""The choices in a table's record that the auditor did not pin, and that could carry labels.

Whoever sees the labels can pick rows, columns or a split of the label's values that make noise look
learnable. So a bound must pay for each such choice, or wait for the auditor to own it.
"""

from collections.abc import Iterator

from oipac_verify.formats.tables import TableRecord
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_rows"]


def check_rows(record: TableRecord, options: Options) -> Iterator[Check]:
    """No bound can pay for a choice of rows."""
    if not record.whole and options.rows is None:
        detail = "rows were left out, perhaps for their labels: if you chose so, say it with --rows"
        yield Check("rows", Status.UNDECIDED, detail)
